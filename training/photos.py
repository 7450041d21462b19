"""The training photos, with what is known about each: gaze, objects and heads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.evaluation.columns import by_image
from saliency_ros.evaluation.splits import split_of

GAZE, OBJECTS, HEADS = range(3)
_SIDE = 480  # photos are kept at this longer side, except crowds, whose heads are small
_GAZE_SIGMA = 0.018  # of the longer side
_ROOMS = 900
_ANIMAL = re.compile(r"n0(1[4-9]|2[0-5])")  # ImageNet's synsets of animals


@dataclass
class Photo:
    """`labels` (H/2, W/2, 3) hold gaze with a mean of 1, objects and heads; NaN is unknown."""

    kind: str
    bgr: np.ndarray
    labels: np.ndarray


def load_photos(data: Path, unlabelled: Path, split: str = "train") -> list[Photo]:
    """Read one split of the labelled sets and, for training, the unlabelled photos."""
    photos = [
        photo
        for kind in ("osie", "crowd", "ecssd", "asd")
        for folder in _found(data, f"{kind}*")
        for photo in _labelled(kind, folder, split)
    ]
    return [*photos, *_unlabelled(unlabelled)] if split == "train" else photos


def _found(folder: Path, pattern: str) -> list[Path]:
    if paths := sorted(folder.glob(pattern)):
        return paths
    raise InputError(f"{folder} holds no {pattern}: docs/methods.md lists what training needs")


def _read(kind: str, path: Path) -> tuple[Photo, float]:
    """Return the photo without labels, and the size of a pixel of the file in label cells."""
    bgr = cv2.imread(str(path))
    if bgr is None:
        raise InputError(f"{path} is not a photo")
    scale = min((640 if kind == "crowd" else _SIDE) / max(bgr.shape), 1)
    width, height = (2 * round(side * scale / 2) for side in bgr.shape[1::-1])
    bgr = cv2.resize(bgr, (width, height), interpolation=cv2.INTER_AREA)
    return Photo(kind, bgr, np.full((height // 2, width // 2, 3), np.nan, np.float32)), scale / 2


def _rows(table: Path, *columns: str) -> dict[str, list[list[float]]]:
    return by_image(table, columns) if table.exists() else {}


def _labelled(kind: str, folder: Path, split: str) -> Iterator[Photo]:
    fixations = _rows(folder / "fixations.csv", "x", "y", "order")
    heads = _rows(folder / "heads.csv", "x", "y", "width", "height")
    masks = {path.stem: path for path in folder.glob("masks/*")}
    for path in _found(folder, "images/*"):
        if split_of(path.name) != split:
            continue
        photo, scale = _read(kind, path)
        shape = photo.labels.shape[:2]
        if rows := fixations.get(path.name):
            points = [(x, y) for x, y, order in rows if order]
            photo.labels[..., GAZE] = _density(np.array(points, float) * scale, shape)
        if boxes := heads.get(path.name):
            photo.labels[..., HEADS] = _blobs(np.array(boxes, float) * scale, shape)
        if path.stem in masks:
            mask = (cv2.imread(str(masks[path.stem]), cv2.IMREAD_GRAYSCALE) > 127).astype("f4")
            photo.labels[..., OBJECTS] = cv2.resize(mask, shape[::-1], interpolation=cv2.INTER_AREA)
        yield photo


def _density(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    counts = np.histogram2d(*points.T[::-1], shape, [(0, side) for side in shape])[0]
    density = cv2.GaussianBlur(counts, (0, 0), _GAZE_SIGMA * max(shape))
    return density / density.mean()


def _blobs(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Draw each head as a hill, 0.5 high at 3/4 of its radius, so that touching heads part."""
    y, x = np.indices(shape) + 0.5
    blobs = np.zeros(shape)
    for left, top, width, height in boxes:
        across, down = (
            (x - left - width / 2) / max(width, 6),
            (y - top - height / 2) / max(height, 6),
        )
        blobs = np.maximum(blobs, 0.5 ** ((np.hypot(across, down) / 0.375) ** 3))
    return blobs


def _unlabelled(folder: Path) -> Iterator[Photo]:
    """Rooms for sale and photos of animals show no heads, and COCO none outside its people."""
    rooms = [path for path in _found(folder, "Houses*/*/*.jpg") if "frontal" not in path.name]
    for path in rooms[:: max(len(rooms) // _ROOMS, 1)][:_ROOMS]:
        photo, _ = _read("room", path)
        photo.labels[..., HEADS] = 0
        yield photo
    for path in _found(folder, "imagen/imagen/*.jpg"):
        photo, _ = _read("imagen", path)
        if _ANIMAL.match(path.name):
            photo.labels[..., HEADS] = 0
        yield photo
    for path in _found(folder, "coco128_yolo/images/*/*.jpg"):
        photo, _ = _read("coco", path)
        heads = photo.labels[..., HEADS]
        heads[:] = 0
        boxes = path.parents[2] / "object_detection/labels" / path.parent.name / f"{path.stem}.txt"
        for line in boxes.read_text().splitlines() if boxes.exists() else ():
            category, x, y, width, height = map(float, line.split())
            if category == 0:
                corners = np.add((y, x), np.outer((-0.55, 0.55), (height, width))).clip(0, 1)
                (top, left), (bottom, right) = np.rint(corners * heads.shape).astype(int)
                heads[top:bottom, left:right] = np.nan
        yield photo
