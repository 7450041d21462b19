"""Time as the frames' stamps tell it, so that a replay at any speed behaves alike."""

NOMINAL_STEP = 1 / 30  # seconds, taken for a frame whose stamp is zero or repeats
_DISORDER = 10**8  # nanoseconds; going back by no more is jitter, and counts as a repeat
_TICKS = 2**30  # a second
_START = 10**9  # a first stamp below this continues one of zero, as in a video


class FrameClock:
    """Turns stamps into seconds that always increase."""

    def __init__(self) -> None:
        self.now = 0.0
        self._stamp = 0
        self._assumed = 0.0  # time already counted for frames since the stamp last moved

    def tick(self, stamp: int) -> float | None:
        """Advance to a stamp in nanoseconds; return the step, or None if the stamps went back."""
        step: float | None
        if not stamp or 0 <= self._stamp - stamp <= _DISORDER:
            step, stamp = NOMINAL_STEP, self._stamp
            self._assumed += step
        elif not self._stamp and (stamp > _START or not self.now):
            step, self._assumed = NOMINAL_STEP, 0.0
        else:
            moved = (stamp - self._stamp) / 1e9
            self._assumed -= NOMINAL_STEP * (not self._stamp)  # the frame at 0 began the count
            step = max(moved - self._assumed, 1e-3) if moved > 0 else None
            self._assumed = 0.0
        self._stamp = stamp
        # In whole ticks, differences of times are exact, and so the same after a bag has looped.
        self.now += round((step or NOMINAL_STEP) * _TICKS) / _TICKS
        return step
