"""How far the head may aim ahead of a target.

Aiming ahead makes up for delay while a target keeps going, but magnifies every movement that turns
back. So the head never aims past the place at which the target last turned, until the target has
passed it too, nor past the place at which a slowing target will stand. A target that has only just
set off may be a sway's first swing, so it earns its lead by keeping on. The swing outlasts a
target, since a sway may be the robot's own.
"""

import numpy as np

from saliency_ros.head.trajectory import interpolated

_MEMORY = 5.5  # seconds, over a period of the slowest sway
_TURNED = 0.015  # radians that a target must come back to have turned, well above the noise
_SHORT = 0.6  # of the way to the last turn, since a plan coasts on past its aim
_BOLDNESS = 3.0  # radians ahead for each that the target has gone past its last turn
_TRUSTED = 0.18  # seconds of going one way, after which a target may go on for twice as long
_BRISK = 0.5  # radians a second; a faster start earns no more, as it is likely to be a shake
_BRAKING = 0.6  # seconds of sightings that show whether a target slows
_CUBIC = 6  # sightings, of fewer than which a cubic would fit the noise
_FORESEEN = np.linspace(0, 1, 51)  # seconds ahead
_SHAKES = 4  # crossings of its own trend, which a stop, a start or a turn does not make


class Swing:
    """Joins the movements of all targets into one path of (yaw, pitch), without the shifts."""

    def __init__(self) -> None:
        self._stamps: np.ndarray = np.zeros(0)
        self._path: np.ndarray = np.zeros((0, 2))
        self._number = -1  # of the target that the path ends with

    def extend(self, number: int, stamps: np.ndarray, path: np.ndarray) -> None:
        """Take the recent path of the target with this number. Ours then ends at zero."""
        kept = (self._stamps < stamps[0]) & (self._stamps > stamps[-1] - _MEMORY)
        seam: np.ndarray = np.zeros(2)
        if number == self._number:
            seam = interpolated(stamps[0], self._stamps, self._path)
        elif kept.any():
            seam = self._path[kept][-1]
        self._stamps = np.append(self._stamps[kept], stamps)
        self._path = np.vstack([self._path[kept] - seam + path[0], path]) - path[-1]
        self._number = number

    def room(self, rates: np.ndarray) -> np.ndarray:
        """Return the radians of yaw and pitch by which to aim ahead at most, going this way."""
        path = self._path * np.sign(rates)
        lowest_before = np.minimum.accumulate(path)
        lowest_since = np.minimum.accumulate(path[::-1])[::-1]
        turned = path > np.maximum(lowest_before, lowest_since) + _TURNED
        farthest = np.where(turned, path, -np.inf).max(0)
        return np.maximum(_SHORT * farthest, -_BOLDNESS * farthest)


def expected_travel(stamps: np.ndarray, angles: np.ndarray, rate: float) -> float:
    """Return the radians that an angle which changes at this rate can be trusted to go on."""
    onward = angles * np.sign(rate)
    start = _start_of_run(onward)
    seconds = stamps[-1] - stamps[start]
    earned = min(abs(rate), _BRISK) * seconds * (1 + seconds / _TRUSTED)
    # In mid-swing a sway does not slow yet, so only a cubic foresees its turn.
    first = min(max(start, int(stamps.searchsorted(stamps[-1] - _BRAKING))), len(stamps) - 4)
    times = stamps[first:] - stamps[-1]
    curve = np.polyfit(times, onward[first:], 3 if len(times) >= _CUBIC else 2)
    return min(earned, np.polyval(curve, _FORESEEN).max() - curve[-1])


def _start_of_run(angles: np.ndarray) -> int:
    """Return the index at which a rising angle last turned or set off."""
    lowest_since = np.minimum.accumulate(angles[::-1])[::-1]
    falling = np.flatnonzero(angles > lowest_since + _TURNED)
    lowest = lowest_since[falling[-1] if len(falling) else 0]
    return int(np.flatnonzero(angles < lowest + _TURNED / 3)[-1])


def shakes(residuals: np.ndarray) -> bool:
    """Tell whether an angle goes to and fro about its trend too quickly to be followed."""
    clear = np.abs(residuals) > max(0.4 * np.abs(residuals).max(), _TURNED / 3)
    return np.count_nonzero(np.diff(np.sign(residuals[clear]))) >= _SHAKES
