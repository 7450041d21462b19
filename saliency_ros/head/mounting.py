"""Noticing that moves do not bring the target nearer, and finding the likely cause.

Under the true mounting of the camera, a target's path stays straight however the head speeds up or
slows down. Each wrong mounting gets a vote whenever it explains a move far better than the
settings do. A target that merely outruns the head gives none.
"""

import math

import numpy as np

from saliency_ros.head.kinematics import roll_matrix
from saliency_ros.head.target import Sightings, line_fit
from saliency_ros.parameters.gaze_settings import GazeSettings

_VOTES = 2  # which convict a cause
_EVIDENT = 0.008  # radians off a straight path, well above the noise of a fixation
_BETTER = 0.3  # of the other explanation's residual
_TRAVEL = 0.03  # radians of the head's movement that must show in a live picture
_ROLLS = np.radians([90, -90, 180, 60, -60, 120, -120, 150, -150])
_MIRRORS = {
    "pan.sign is wrong": np.diag([-1.0, 1, 1]),
    "tilt.sign is wrong": np.diag([1.0, -1, 1]),
    "pan.joint and tilt.joint are swapped": np.array([[0.0, -1, 0], [-1, 0, 0], [0, 0, 1]]),
    "camera.roll and a sign are both wrong": np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 1]]),
}
_MOUNTINGS = np.array([np.eye(3), *map(roll_matrix, _ROLLS), *_MIRRORS.values()])
_FROZEN = "the picture is frozen, or the camera or its target does not turn as the joints do"


class MountingCheck:
    """`cause` is empty until moves have failed twice in the same way."""

    def __init__(self) -> None:
        self.cause = ""
        self._votes = np.zeros(len(_MOUNTINGS) - 1, int)
        self._frozen_votes = 0
        self._judged = -math.inf  # the stamp up to which the sightings have been voted on
        self._first: tuple[np.ndarray, np.ndarray] | None = (
            None  # a ray, and where it was first seen
        )

    @property
    def frozen(self) -> bool:
        """Whether the cause is one that may pass by itself."""
        return self.cause == _FROZEN

    @property
    def suspicious(self) -> bool:
        """Whether one more failed move would convict a cause."""
        return max(self._votes.max(), self._frozen_votes) >= _VOTES - 1

    @property
    def confirmed(self) -> bool:
        """Whether a move has gone as the settings predict."""
        return bool(self._votes.min() < 0)

    def retry(self) -> None:
        """Allow one more move."""
        self.cause, self._frozen_votes = "", _VOTES - 1

    def judge(self, sightings: Sightings, settings: GazeSettings) -> bool:
        """Weigh the latest sightings, and return whether they show a failed move."""
        if sightings.stamps[-1] < self._judged:  # the clock has been reset
            self._judged = -math.inf
        if not (self._stands_still(sightings) or self._misfits(sightings, settings)):
            return False
        if self._frozen_votes >= _VOTES:
            self.cause = _FROZEN
        self._judged, self._first = sightings.stamps[-1], None
        return self.suspicious

    def _stands_still(self, sightings: Sightings) -> bool:
        """Vote if the head has turned, however slowly, and the ray has not changed at all."""
        ray, joints = sightings.rays[-1], sightings.joints[:, -1]
        if self._first is None or math.dist(ray, self._first[0]) > 1e-6:
            self._first = ray, joints[0]
        stands = np.linalg.norm(joints - self._first[1], axis=1).min() > _TRAVEL
        self._frozen_votes += int(stands)
        return bool(stands)

    def _misfits(self, sightings: Sightings, settings: GazeSettings) -> bool:
        """Vote if another mounting, or a ray that ignores the head, explains the move."""
        seen = sightings.since(self._judged)
        if len(seen.stamps) < 5 or np.ptp(seen.joints, axis=(0, 1)).max() < _TRAVEL:
            return False
        rays = (seen.rays @ _MOUNTINGS.transpose(0, 2, 1))[:, None]
        residuals = line_fit(seen.stamps, seen._replace(rays=rays).paths(settings))[1].min(-1)
        ours, others = residuals[0], residuals[1:]
        if (refuted := (others > _EVIDENT) & (ours < _BETTER * others)).any():
            self._votes[refuted], self._frozen_votes = -1, 0
        if ours < _EVIDENT:
            return False
        shown, better = math.sqrt(seen.rays.var(0).sum()), others < _BETTER * ours
        if shown < 0.1 * ours:
            self._frozen_votes += 1
            return True
        self._votes[better] += 1
        if (convicted := np.flatnonzero(self._votes >= _VOTES)).size:
            self.cause = _named(convicted, others, settings)
        return bool(better.any())


def _named(convicted: np.ndarray, residuals: np.ndarray, settings: GazeSettings) -> str:
    """Name the best roll and the best mirror: moves along one line cannot tell them apart."""
    ranked = sorted(convicted, key=lambda index: residuals[index])
    causes = []
    for roll in [_ROLLS[index] for index in ranked if index < len(_ROLLS)][:1]:
        how = {90: "on its side", 180: "upside down"}.get(abs(round(math.degrees(roll))), "rolled")
        right = math.remainder(settings.camera.roll + roll, 2 * math.pi)
        causes.append(f"the camera is {how} (set camera.roll to {right:.4f})")
        causes += ["both signs are wrong"] * (how == "upside down")
    mirrors = [list(_MIRRORS)[index - len(_ROLLS)] for index in ranked if index >= len(_ROLLS)]
    first = ranked[0] >= len(_ROLLS)
    return ", or ".join(mirrors[:1] + causes if first else causes + mirrors[:1])
