"""Work that is done on some frames only, at a rate of its own."""


class Pace:
    """Counts in the frames' time, so that the same frames are always the ones that are due."""

    def __init__(self) -> None:
        self._due = 0.0

    def is_due(self, now: float, rate: float) -> bool:
        """Tell whether the frame at `now` seconds is to be worked on, to keep to `rate` Hz."""
        period = 1 / rate
        self._due = min(self._due, now + period)  # the rate may have been raised
        if now < self._due - 1e-6:
            return False
        late = now - self._due >= period or not self._due
        self._due = (now if late else self._due) + period
        return True
