"""FairFace's faces, pasted into views so that every skin and age is seen at every size."""

import csv
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from saliency_ros.evaluation.splits import split_of
from training.photos import found

_KEPT_SIDE = 96  # pixels; a larger head gets its face from the file


def groups_of(checkouts: Path, split: str) -> dict[str, list[Path]]:
    """Return the files of one split, for each of the set's groups."""
    (table,) = found(checkouts, "EthnicityDetection/fairface_label_train.csv")
    groups = defaultdict(list)
    with table.open() as file:
        for row in csv.DictReader(file):
            path = table.parent / "fair_face" / row["file"]
            if split_of(path.name) == split and path.exists():
                groups[row["race"]].append(path)
    return groups


class Faces:
    """Draws each of the set's groups equally often. The groups are used for nothing else."""

    def __init__(self, checkouts: Path) -> None:
        self._groups = list(groups_of(checkouts, "train").values())
        self._kept: dict[Path, np.ndarray] = {}

    def draw(self, side: float, random: np.random.Generator) -> np.ndarray:
        """Return a square from the forehead to the chin, with detail enough for `side` pixels."""
        group = self._groups[random.integers(len(self._groups))]
        path = group[random.integers(len(group))]
        if side > _KEPT_SIDE:
            return cv2.imread(str(path))
        if path not in self._kept:
            size = (_KEPT_SIDE, _KEPT_SIDE)
            self._kept[path] = cv2.resize(cv2.imread(str(path)), size, interpolation=cv2.INTER_AREA)
        return self._kept[path]


def swap_face(bgr: np.ndarray, head: np.ndarray, faces: Faces, random: np.random.Generator) -> None:
    """Put another face on a real head (left, top, width, height) that is seen from the front."""
    left, top, width, height = head[:4]
    face = faces.draw(height, random)
    box = np.array([left + 0.02 * width, top + 0.16 * height, 0.96 * width, 0.86 * height])
    _paste(bgr, face, outline(len(face), roundness=2, softness=0.3), box)


def paste_person(
    bgr: np.ndarray, head: np.ndarray, face: np.ndarray, random: np.random.Generator
) -> int:
    """Draw a face in the box (left, top, width, height), mostly with hair and on shoulders.

    Return -1 if it was mirrored, or else 1.
    """
    left, top, width, height = head[:4]
    middle = left + width / 2
    if random.random() < 0.85:
        skin = np.median(face[len(face) // 2, len(face) // 4 : -len(face) // 4], axis=0)
        _ellipse(bgr, (middle, top + height), (0.25 * width, 0.4 * height), 0.85 * skin)
        _shoulders(bgr, head, random)
    if random.random() < 0.5:
        hair = random.uniform(5, 70) * np.array([0.8, 0.9, 1.1]) * random.choice((1, 1, 1, 2.5))
        length = random.uniform(0.4, 0.55) * height
        _ellipse(bgr, (middle, top + length), (random.uniform(0.5, 0.6) * width, length), hair)
        head = np.array([left, top + 0.15 * height, width, 0.85 * height])
    margin = round(random.uniform(0, 0.1) * len(face))
    way = random.choice((-1, 1))
    face = face[:, margin : len(face) - margin][:, ::way]
    roundness = random.choice((2, 2, 2, 3, 8))
    _paste(bgr, face, outline(48, roundness, softness=random.uniform(0.04, 0.3)), head)
    return way


def paste_decoy(
    bgr: np.ndarray, box: np.ndarray, source: np.ndarray, random: np.random.Generator
) -> None:
    """Paste an oval that is no face, so that the seam of a pasted face tells nothing."""
    side = random.integers(8, min(source.shape[:2]) // 2)
    top, left = (random.integers(length - side) for length in source.shape[:2])
    patch = source[top : top + side, left : left + side]
    if random.random() < 0.3:
        patch = np.full_like(patch, random.integers(0, 256, 3))
    elif random.random() < 0.3:
        _shoulders(bgr, box, random)
    roundness = random.choice((2, 2, 2, 3, 8))
    _paste(bgr, patch, outline(48, roundness, softness=random.uniform(0.04, 0.3)), box)


def _shoulders(bgr: np.ndarray, head: np.ndarray, random: np.random.Generator) -> None:
    left, top, width, height = head[:4]
    middle = left + width * random.normal(0.5, 0.08)
    half = random.uniform(0.9, 1.5) * width
    rise = random.uniform(0.4, 1.3) * height
    level = top + random.uniform(0.95, 1.2) * height + rise
    cloth = random.uniform(0, 1) * random.uniform(60, 255, 3)
    _ellipse(bgr, (middle, level), (half, rise), cloth)
    corners = np.rint(
        [(middle - half, level), (middle + half, level + random.uniform(0, 4) * height)]
    )
    cv2.rectangle(bgr, *corners.astype(int).tolist(), cloth.tolist(), cv2.FILLED)


def _ellipse(
    bgr: np.ndarray, centre: tuple[float, float], radii: tuple[float, float], colour: np.ndarray
) -> None:
    cv2.ellipse(bgr, (centre, (2 * radii[0], 2 * radii[1]), 0), colour.tolist(), -1, cv2.LINE_AA)


def outline(side: int, roundness: float, softness: float) -> np.ndarray:
    """Return the opacity of an oval, or of a squarer shape for a `roundness` over 2."""
    along = np.abs(np.linspace(-1, 1, side, dtype=np.float32)) ** roundness
    radius = (along[:, None] + along) ** (1 / roundness)
    return ((1 - radius) / softness + 0.3).clip(0, 1).astype(np.float32)


def _paste(bgr: np.ndarray, patch: np.ndarray, opacity: np.ndarray, box: np.ndarray) -> None:
    left, top, width, height = (round(value) for value in box[:4].tolist())
    x0, y0 = max(left, 0), max(top, 0)
    x1, y1 = min(left + width, bgr.shape[1]), min(top + height, len(bgr))
    if x1 <= x0 or y1 <= y0:
        return
    visible = np.s_[y0 - top : y1 - top, x0 - left : x1 - left]
    method = cv2.INTER_AREA if height < len(patch) else cv2.INTER_LINEAR
    patch = cv2.resize(patch, (width, height), interpolation=method)[visible]
    opacity = cv2.resize(opacity, (width, height))[visible]
    bgr[y0:y1, x0:x1] = cv2.blendLinear(patch, bgr[y0:y1, x0:x1], opacity, 1 - opacity)
