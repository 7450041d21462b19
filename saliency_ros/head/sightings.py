"""Fixations on one target, placed in the room.

A driver's stamps may be late or early, so the camera's pose is kept for each of several delays.
"""

from dataclasses import dataclass

import numpy as np

from saliency_ros.head.linkage import bearings, turn_nearest

DELAYS = np.arange(-15, 21) / 50  # seconds by which a stamp may be later than the exposure
EXACT = 15  # the place of zero among them


@dataclass(frozen=True, eq=False)
class Sightings:
    """`points` are in upright optical axes. `poses` have the shape (delays, stamps, 4, 4).

    The poses' origin is the place that the camera has in the natural posture.
    """

    stamps: np.ndarray
    points: np.ndarray
    poses: np.ndarray

    def __len__(self) -> int:
        return len(self.stamps)

    def __getitem__(self, kept: slice | np.ndarray) -> "Sightings":
        return Sightings(self.stamps[kept], self.points[kept], self.poses[:, kept])

    def __add__(self, later: "Sightings") -> "Sightings":
        return Sightings(
            stamps=np.append(self.stamps, later.stamps),
            points=np.vstack([self.points, later.points]),
            poses=np.hstack([self.poses, later.poses]),
        )

    def since(self, stamp: float, at_least: int = 0) -> "Sightings":
        """Keep those from this stamp on, or else the last few."""
        first = min(int(self.stamps.searchsorted(stamp)), max(len(self) - at_least, 0))
        return self[first:]

    @property
    def rays(self) -> np.ndarray:
        """The points' unit directions in the picture."""
        return self.points / np.linalg.norm(self.points, axis=1, keepdims=True)

    @property
    def axes(self) -> np.ndarray:
        """Where the camera pointed, for each delay and each stamp."""
        return self.poses[..., :3, 2]

    @property
    def turn(self) -> float:
        """About how many radians the camera turned meanwhile."""
        return float(np.ptp(self.axes, axis=(0, 1)).max())

    @property
    def unchanged(self) -> bool:
        """Whether the last few rays are the very same, as in a picture that is frozen."""
        return bool(np.ptp(self[-5:].rays, axis=0).max() < 1e-6)

    def speeds(self, delay: int) -> np.ndarray:
        """Return the radians a second at which the camera turned, under one of DELAYS."""
        later = min(delay, len(DELAYS) - 2)
        turns = np.linalg.norm(self.axes[later] - self.axes[later + 1], axis=-1)
        return turns / (DELAYS[1] - DELAYS[0])

    def places(self, delay: int | slice = slice(None)) -> np.ndarray:
        """Return the target's places under one of DELAYS, or under each."""
        poses = self.poses[delay]
        return np.einsum("...ij,...j->...i", poses[..., :3, :3], self.points) + poses[..., :3, 3]

    def paths(self, delay: int | slice = slice(None)) -> np.ndarray:
        """Return the (yaw, pitch) of those places, each within half a turn of the first."""
        angles = bearings(self.places(delay))
        return turn_nearest(angles, angles[..., :1, :])


def line_fit(stamps: np.ndarray, paths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit steady movement to paths of shape (…, stamps, 2); return velocities and RMS residuals."""
    times = (stamps - stamps.mean())[:, None]
    centred = paths - paths.mean(-2, keepdims=True)
    velocity = (times * centred).sum(-2, keepdims=True) / (times**2).sum()
    return velocity[..., 0, :], np.sqrt(((centred - times * velocity) ** 2).sum(-1).mean(-1))
