"""FairFace's faces with what the mesh says of each."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from training.faces import groups_of
from training.mesh import Face, Mesh

SIDE = 96  # pixels
_FACE = (0.5, 0.53)  # where the middle of the face lies, in a photo's sides
_FACE_SIZE = 0.8
_MOST = {"train": 2400, "test": 200}  # of each group


class Portrait(NamedTuple):
    """A square from the forehead to the chin. The mesh finds no `face` in many profiles."""

    bgr: np.ndarray
    face: Face | None


def read_portraits(checkouts: Path, split: str) -> dict[str, list[Portrait]]:
    """Return about equally many of each group."""
    mesh = Mesh()
    return {
        group: [_portrait(path, mesh) for path in tqdm(paths[: _MOST[split]], group, mininterval=5)]
        for group, paths in sorted(groups_of(checkouts, split).items())
    }


def _portrait(path: Path, mesh: Mesh) -> Portrait:
    bgr = cv2.imread(str(path))
    face = mesh.read(bgr, np.multiply(_FACE, len(bgr)), _FACE_SIZE * len(bgr))
    small = cv2.resize(bgr, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return Portrait(small, face and face.scaled(SIDE / len(bgr)))
