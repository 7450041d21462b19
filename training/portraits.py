"""Faces of FairFace and of the photos, with what the mesh and the labels say of each."""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from saliency_ros.people.crops import crop
from saliency_ros.people.direction import UNKNOWN, Direction, direction_at
from saliency_ros.people.reader import SPAN, centre_of_face
from training.directions import BEHIND, DIRECTION, FRONT, LEFT
from training.faces import groups_of
from training.mesh import Face, Mesh
from training.photos import Photo

SIDE = 96  # pixels
_MARGIN = 1.4  # a portrait from a photo is this many times as wide as the reader's picture
_SPAN = 1.1  # and that picture this many times as high as the mesh
_AHEAD = 0.13  # of its side, by which its middle lies before the mesh's in profile
_FACE = (0.5, 0.53)  # where the middle of the face lies, in a portrait's sides
_FACE_SIZE = 0.8
_MOST = {"train": 4000, "test": 200}  # of each group
_LEAST_HEAD = 26  # pixels of a photo
_SURE = 0.8  # the chance from which a teacher's word on a head's side is taken


class Portrait(NamedTuple):
    """A square from the forehead to the chin. The mesh finds no `face` in many profiles."""

    bgr: np.ndarray
    face: Face | None
    direction: Direction  # each part may be NaN

    @property
    def framing(self) -> tuple[np.ndarray, float]:
        """The centre and the side of the picture that the reader would take."""
        if self.face:
            side = _SPAN * self.face.height
            return self.face.centre + np.array((_AHEAD * side * self.direction[0], 0)), side
        return np.full(2, SIDE / 2), SIDE / _MARGIN


def read_portraits(checkouts: Path, split: str) -> dict[str, list[Portrait]]:
    """Return about equally many of each of FairFace's groups."""
    mesh = Mesh()
    return {
        group: [
            _portrait(cv2.imread(str(path)), mesh)
            for path in tqdm(paths[: _MOST[split]], group, mininterval=5)
        ]
        for group, paths in sorted(groups_of(checkouts, split).items())
    }


def portraits_in(photos: list[Photo], heads: list[np.ndarray]) -> list[Portrait]:
    """Cut out each head that is large enough, and of which it is known where it points."""
    mesh = Mesh()
    portraits = []
    for photo, rows in zip(photos, heads, strict=True):
        for row in rows[rows[:, 3] >= _LEAST_HEAD]:
            direction = _direction_of(row)
            if not math.isnan(direction[0]):
                centre = centre_of_face(row[:2] + row[2:4] / 2, row[3], direction, roll=0)
                bgr = crop(photo.bgr, centre, _MARGIN * SPAN * row[3], 0, SIDE)
                face = _portrait(bgr, mesh).face if np.isfinite(row[DIRECTION]).all() else None
                portraits.append(Portrait(bgr, face, direction))
    return portraits


def _direction_of(row: np.ndarray) -> Direction:
    """A head in which the mesh finds no face may still be known to be a back or a profile."""
    if np.isfinite(row[DIRECTION]).all():
        return row[DIRECTION].tolist()
    if row[BEHIND] >= _SURE:
        return 0.0, math.nan, -1.0
    if 1 - row[FRONT] - row[BEHIND] >= _SURE and max(row[LEFT], 1 - row[LEFT]) >= _SURE:
        return math.copysign(1, 0.5 - row[LEFT]), math.nan, 0.0
    return UNKNOWN


def _portrait(bgr: np.ndarray, mesh: Mesh) -> Portrait:
    face = mesh.read(bgr, np.multiply(_FACE, len(bgr)), _FACE_SIZE * len(bgr))
    small = cv2.resize(bgr, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    if face is None:
        return Portrait(small, None, UNKNOWN)
    return Portrait(small, face.scaled(SIDE / len(bgr)), direction_at(face.yaw, face.pitch))
