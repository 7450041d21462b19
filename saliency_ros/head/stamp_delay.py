"""By how much the frames' stamps are late.

A driver that stamps frames on arrival makes a still target seem to move with the head. The delay
is the one under which the target's path is smoothest. But a head that follows a swaying target
moves much as that target does, so some delay always explains the sway away. Evidence is therefore
only what the target's movement has not caused: a turn to something off centre, and jolts.
"""

import math

import numpy as np

from saliency_ros.head.sightings import DELAYS, Sightings, line_fit

_EVIDENT = 1.3  # seconds from a move's start for which it is evidence
_REST = 0.003  # radians within which a camera has stood still over all of DELAYS
_OFF_CENTRE = 0.05  # radians
_TRAVEL = 0.02  # radians that the camera must turn
_NOISE = 0.004  # radians by which the fixation on a still target may scatter
_BETTER = 0.4  # of the present delay's residual
_SMOOTH = 6  # terms of a curve that takes in a second of any sway that the head follows
_LEARNING = 0.02  # the weight of each fixation in the running roughness
_ROUGHEST = 0.01  # radians, so that one jump of a target does not count for long
_POLISHED = 0.0005  # radians of roughness that any path may keep
_ROUGHER = 1.5  # times the best delay's roughness, at which the present one is given up
_FLUKES = 12  # fixations that a delay may smooth by chance
_FEWEST = 4  # sightings


class StampDelay:
    """`index` is the delay's place in DELAYS."""

    def __init__(self) -> None:
        self.index = 0
        self._onset = -math.inf
        self._roughness = np.zeros(len(DELAYS))
        self._judged = 0  # the fixations that have gone into the roughness

    @property
    def seconds(self) -> float:
        """The delay itself."""
        return float(DELAYS[self.index])

    def measure(self, sightings: Sightings) -> None:
        """Take the sightings of the present target, after each new one."""
        self._measure_turn(sightings)
        self._measure_jolts(sightings.since(sightings.stamps[-1] - 1))

    def _measure_turn(self, sightings: Sightings) -> None:
        """Judge the start of a move to a target that is new, or has been seen from rest."""
        stamp = sightings.stamps[-1]
        latest = sightings[-1:]
        off_centre = math.hypot(*latest.rays[0, :2]) > _OFF_CENTRE
        if off_centre and (len(sightings) == 1 or latest.turn < _REST):
            self._onset = stamp
        seen = sightings.since(self._onset - 0.3)
        if stamp > self._onset + _EVIDENT or len(seen) < _FEWEST or seen.turn < _TRAVEL:
            return
        paths = seen.paths()
        spreads = np.sqrt(paths.var(axis=1).sum(-1))
        if spreads.min() < _NOISE:
            # A target that stands still shows the delay early in a move, and may then not pass it.
            self._adopt(spreads)
        elif stamp - seen.stamps[0] > 2 * DELAYS[-1]:
            self._adopt(line_fit(seen.stamps, paths)[1])

    def _measure_jolts(self, seen: Sightings) -> None:
        """A target moves more smoothly than a head that pursues it, which shows over seconds."""
        if len(seen) < _SMOOTH + 3 or np.ptp(seen.stamps) < 0.8 or seen.turn < _TRAVEL:
            return
        paths = seen.paths()
        curves = np.linalg.qr(np.vander(seen.stamps - seen.stamps.mean(), _SMOOTH))[0]
        residuals = paths - curves @ (curves.T @ paths)
        roughness = (residuals**2).sum(-1).mean(-1)
        # The best delay must leave only noise, of which neighbours differ by twice its variance.
        jitter = (np.diff(residuals[roughness.argmin()], axis=0) ** 2).sum(-1).mean()
        if roughness.min() > jitter + _POLISHED**2:
            return
        self._roughness += _LEARNING * (np.minimum(roughness, _ROUGHEST**2) - self._roughness)
        self._judged += 1
        rougher = self._roughness[self.index] > _ROUGHER * self._roughness.min() + 1e-7
        if rougher and self._judged > _FLUKES:
            self.index = int(self._roughness.argmin())

    def _adopt(self, residuals: np.ndarray) -> None:
        present = residuals[self.index]
        if present > _NOISE and residuals.min() < _BETTER * present:
            self.index = int(np.argmax(residuals <= 1.05 * residuals.min() + 1e-4))
