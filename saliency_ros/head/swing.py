"""How far the head may aim ahead of a target.

Aiming ahead makes up for delay while a target keeps going, but magnifies every movement that turns
back. So the head never aims past the place at which the target last turned, until the target has
passed it too, nor past the place at which a slowing target will stand. The swing outlasts a target,
since a sway may be the robot's own.
"""

import numpy as np

from saliency_ros.head.trajectory import interpolated

_MEMORY = 5.5  # seconds, over a period of the slowest sway
_TURNED = 0.015  # radians that a target must come back to have turned, well above the noise
_SHORT = 0.6  # of the way to the last turn, since a plan coasts on past its aim
_BOLDNESS = 3.0  # radians ahead for each that the target has gone past its last turn
_BRAKING = 0.35  # seconds of sightings that show whether a target slows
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


def stopping_distance(stamps: np.ndarray, path: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Return the radians of yaw and pitch after which a target that slows as it does will stand."""
    recent = slice(min(stamps.searchsorted(stamps[-1] - _BRAKING), len(stamps) - 4), None)
    bend, velocity, _ = np.polyfit(stamps[recent] - stamps[-1], path[recent], 2) * np.sign(rates)
    return np.maximum(velocity, 0) ** 2 / np.maximum(-4 * bend, 1e-9)


def shakes(residuals: np.ndarray) -> bool:
    """Tell whether an angle goes to and fro about its trend too quickly to be followed."""
    clear = np.abs(residuals) > max(0.4 * np.abs(residuals).max(), _TURNED / 3)
    return np.count_nonzero(np.diff(np.sign(residuals[clear]))) >= _SHAKES
