"""The teacher of faces: MediaPipe's face mesh, which gives 468 points in three dimensions."""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.people.crops import crop
from training.mediapipe_files import Model

_MARGIN = 1.5  # the side of the mesh's input, in the sizes of the face
_SURE = 2.0  # the logit from which the mesh has found a face
_AGREED = math.radians(14)  # two looks at one face must give directions this near
# Points of the mesh. Pairs run from the image's left to its right, or from top to bottom.
_ACROSS = ((33, 263), (133, 362), (61, 291), (234, 454), (127, 356))
_UPRIGHT = (10, 152)
_MOUTH = (13, 14, 78, 308)
_EYES = ((159, 145, 33, 133), (386, 374, 362, 263))
# The mesh understates every turn. These are fitted to the training people of Pointing'04.
_YAW_GAINS = (0.4, 0, 1.08, 0)  # a polynomial in radians
_PITCH_GAIN = 1.5
_DROOP = 0.11  # radians too far down that it puts a face, for each square radian of yaw
# By that fit the people of ordinary photos look 11° down on average. Photographers tend to stand
# a little higher than their subjects, so only half of that is taken for the mesh's own bias.
_PITCH_BIAS = math.radians(5.5)


class Slit(NamedTuple):
    """The opening of a mouth or an eye, in pixels."""

    x: float
    top: float
    gap: float
    half_width: float


class Face(NamedTuple):
    """What the mesh says of a face, in the image's pixels."""

    yaw: float  # radians to the image's left
    pitch: float  # and down
    centre: np.ndarray
    height: float  # from the top of the forehead to the chin
    mouth: Slit
    eyes: tuple[Slit, ...]

    def scaled(self, factor: float) -> "Face":
        """Return it for an image of another size."""
        mouth, *eyes = (Slit(*(factor * x for x in slit)) for slit in (self.mouth, *self.eyes))
        return Face(*self[:2], factor * self.centre, factor * self.height, mouth, tuple(eyes))


class Mesh:
    """Reads faces whose place is roughly known."""

    def __init__(self) -> None:
        self._model = Model("face_landmark/face_landmark")

    def read(self, bgr: np.ndarray, centre: np.ndarray, size: float) -> Face | None:
        """Find the face, and look again, directly and in a mirror. None means no sure face."""
        first, _ = self._points(bgr, centre, size, roll=0)
        x, y, _ = _across(first)
        place = _middle(first), np.ptp(first[:, :2], axis=0).max(), -math.atan2(y, x)
        points, logit = self._points(bgr, *place)
        mirrored, _ = self._points(bgr, *place, way=-1)
        forward, second = _forward(points), -_forward(mirrored)  # a mirror swaps left and right
        if logit < _SURE or forward @ second < math.cos(_AGREED):
            return None
        x, y, z = ((forward + second) / 2).tolist()
        yaw = math.atan2(-x, -z)
        return Face(
            yaw=float(np.polyval(_YAW_GAINS, yaw)),
            pitch=_PITCH_GAIN * math.asin(y) - _DROOP * yaw**2 - _PITCH_BIAS,
            centre=_middle(points),
            height=math.dist(*points[list(_UPRIGHT)]),
            mouth=_slit(points, _MOUTH),
            eyes=tuple(_slit(points, eye) for eye in _EYES),
        )

    def _points(
        self, bgr: np.ndarray, centre: np.ndarray, size: float, roll: float, way: int = 1
    ) -> tuple[np.ndarray, float]:
        side = self._model.side
        points, logit = self._model.run(crop(bgr, centre, _MARGIN * size, roll, side)[:, ::way])
        points = (points.reshape(-1, 3) - (side / 2, side / 2, 0)) * _MARGIN * size / side
        points[:, 0] *= way
        cos, sin = math.cos(roll), math.sin(roll)
        points[:, :2] = centre + points[:, :2] @ [[cos, -sin], [sin, cos]]
        return points, logit.item()


def _middle(points: np.ndarray) -> np.ndarray:
    return (points[:, :2].min(0) + points[:, :2].max(0)) / 2


def _across(points: np.ndarray) -> np.ndarray:
    return np.diff(points[np.array(_ACROSS)], axis=1).sum((0, 1))


def _forward(points: np.ndarray) -> np.ndarray:
    """Return where the face points, with x to the right, y down and z away from the camera."""
    top, bottom = points[list(_UPRIGHT)]
    normal = np.cross(bottom - top, _across(points))
    return normal / np.linalg.norm(normal)


def _slit(points: np.ndarray, numbers: tuple[int, ...]) -> Slit:
    upper, lower, left, right = points[list(numbers), :2].tolist()
    gap = max(lower[1] - upper[1], 0.0)
    return Slit((left[0] + right[0]) / 2, upper[1], gap, max(math.dist(left, right) / 2, 1.0))
