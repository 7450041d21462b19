"""Where the fixated target is and how it moves, in the joints' own radians.

A driver that stamps frames on arrival makes a still target seem to move with the head. The delay
of the stamps is therefore measured: it is the one under which the target's path is smoothest.
"""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.head.joints import Joints
from saliency_ros.head.kinematics import centring
from saliency_ros.head.planning import State
from saliency_ros.parameters.gaze_settings import GazeSettings

DELAYS = np.linspace(0, 0.4, 21)  # seconds by which a stamp may be later than the exposure
_MEMORY = 1.0  # seconds of fixations that are kept
_SPACING = 0.015  # seconds; of faster fixations, only some are kept
_FIT = 0.2  # seconds of fixations that give the velocity
_JUMP = 0.04  # radians by which a fixation may move on one object
_FASTEST = 1.5  # radians a second at which a target may move
_TRAVEL = 0.02  # radians within _FIT, below which a target counts as still
_NOISE = 0.005  # radians by which the fixation on a still target may scatter
_LEARNING = 0.02  # weight of each fixation in the running roughness
_ROUGHEST = 0.02**2  # square radians, so that one jump of a target does not count for long


class Sightings(NamedTuple):
    """Upright rays to one target, and the joints at each stamp less each of DELAYS."""

    stamps: np.ndarray
    rays: np.ndarray
    joints: np.ndarray

    def since(self, stamp: float) -> "Sightings":
        """Keep those from this stamp on."""
        kept = self.stamps >= stamp
        return Sightings(self.stamps[kept], self.rays[kept], self.joints[:, kept])

    @property
    def unchanged(self) -> bool:
        """Whether the last few rays are the very same, as in a picture that is frozen."""
        return bool(np.ptp(self.rays[-5:], axis=0).max() < 1e-6)

    def paths(self, settings: GazeSettings) -> np.ndarray:
        """Return the joints that centre the target, for each delay and each stamp."""
        return np.unwrap(centring(self.joints, self.rays, settings), axis=-2)


class Target:
    """Follows the fixations since the last shift. `delay` is kept from one target to the next."""

    def __init__(self) -> None:
        self.sightings: Sightings | None = None
        self.number = 0  # counts the targets
        self._delay, self._roughness = 0, np.zeros(len(DELAYS))
        self._shift = -math.inf

    @property
    def delay(self) -> float:
        """Seconds by which the frames' stamps seem to be late."""
        return float(DELAYS[self._delay])

    def forget(self) -> None:
        """Drop the target."""
        self.sightings, self._shift = None, -math.inf

    def shift(self, stamp: float) -> None:
        """Note that the fixation with this stamp, which may come before or after, is a new one."""
        self._shift = stamp

    def add(self, stamp: float, ray: np.ndarray, joints: Joints, settings: GazeSettings) -> None:
        """Take an upright unit ray."""
        new = Sightings(np.array([stamp]), ray[None], joints.at(stamp - DELAYS[:, None], settings))
        if (old := self.sightings) is not None and _continues(old, new, settings):
            crowded = len(old.stamps) > 1 and old.stamps[-1] - old.stamps[-2] < _SPACING
            kept = slice(-1 if crowded else None)
            new = Sightings(
                np.append(old.stamps[kept], stamp),
                np.vstack([old.rays[kept], ray]),
                np.hstack([old.joints[:, kept], new.joints]),
            )
        else:
            self.number += 1
        if new.stamps[0] < self._shift <= stamp:
            new, self.number = new.since(self._shift), self.number + 1
        self.sightings = new.since(stamp - _MEMORY)
        self._measure_delay(self.sightings, settings)

    def state(self, now: float, settings: GazeSettings) -> State:
        """Return where the target will be once a command from now has reached the joints."""
        assert self.sightings is not None
        stamps = self.sightings.stamps
        recent = self.sightings.since(min(stamps[-1] - _FIT - 1e-3, stamps[-4:][0]))
        path = recent.paths(settings)[self._delay]
        if len(path) >= 4 and not recent.unchanged:
            velocity, scatter = line_fit(recent.stamps, path)
            if np.hypot(*velocity) * np.ptp(recent.stamps) > max(_TRAVEL, 8 * scatter):
                ahead = now - stamps[-1] + self.delay + settings.servo_lag
                return State(path[-1] + velocity * ahead, velocity)
        return State(path[-1])

    def _measure_delay(self, sightings: Sightings, settings: GazeSettings) -> None:
        if len(sightings.stamps) < 4 or np.ptp(sightings.joints, axis=(0, 1)).max() < _TRAVEL:
            return
        paths = sightings.paths(settings)
        spread = np.sqrt(paths.var(axis=1).sum(-1))
        if spread[self._delay] > _NOISE and spread.min() < min(_NOISE, 0.5 * spread[self._delay]):
            # The target is still, which shows the delay within a single move.
            self._delay = int(np.argmax(spread <= 1.05 * spread.min() + 1e-4))
        if len(sightings.stamps) < 8:
            return
        # One that moves does so more smoothly than the head, which shows over several moves.
        curves = np.linalg.qr(np.vander(sightings.stamps - sightings.stamps.mean(), 4))[0]
        roughness = ((paths - curves @ (curves.T @ paths)) ** 2).sum(-1).mean(-1)
        self._roughness += _LEARNING * (np.minimum(roughness, _ROUGHEST) - self._roughness)
        if self._roughness[self._delay] > 1.3 * self._roughness.min() + 1e-7:
            self._delay = int(self._roughness.argmin())


def line_fit(stamps: np.ndarray, paths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit steady movement to paths of shape (…, stamps, 2); return velocities and RMS residuals."""
    times = (stamps - stamps.mean())[:, None]
    centred = paths - paths.mean(-2, keepdims=True)
    velocity = (times * centred).sum(-2, keepdims=True) / (times**2).sum()
    return velocity[..., 0, :], np.sqrt(((centred - times * velocity) ** 2).sum(-1).mean(-1))


def _continues(old: Sightings, new: Sightings, settings: GazeSettings) -> bool:
    """Tell whether a fixation can be on the same target, since a shift may be lost or not sent."""
    seconds = new.stamps[0] - old.stamps[-1]
    turned = np.linalg.norm(new.joints[:, 0] - old.joints[:, -1], axis=-1).max()
    moved = math.dist(new.rays[0], old.rays[-1])
    return 0 < seconds <= settings.timeout and moved <= _JUMP + turned + _FASTEST * seconds
