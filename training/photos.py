"""The training photos, with what is known about each: gaze, objects and heads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.evaluation.columns import by_image
from saliency_ros.evaluation.splits import split_of

GAZE, OBJECTS, HEADS = range(3)
FEATURES = 48  # principal components of the teacher's features, which the network also learns
_SIDE = 480  # photos are kept at this longer side, except crowds, whose heads are small
_CROWD_SIDE = 640
_GAZE_SIGMA = 0.018  # of the longer side
_FACING = {"front": 1.0, "side": 0.3, "away": 0.0}
_EVERY_SHELF = 5  # the shop's photos are much alike
_OPEN_IMAGES = re.compile(r"[0-9a-f]{16}")


@dataclass
class Photo:
    """`labels` (H/2, W/2, 3) hold gaze with a mean of 1, objects and heads; NaN is unknown.

    `heads` has rows of left, top, width and height in pixels, and facing in [0, 1] or NaN.
    `taught` has such rows, without facing, for the heads that the teacher drew.
    `features` are the teacher's, on a coarse grid over the photo.
    """

    kind: str
    bgr: np.ndarray
    labels: np.ndarray
    heads: np.ndarray = field(default_factory=lambda: np.zeros((0, 5)))
    taught: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))
    features: np.ndarray = field(default_factory=lambda: np.zeros((0, 0, 0), np.float32))


def load_photos(data: Path, checkouts: Path, split: str = "train") -> list[Photo]:
    """Read one split of every set."""
    photos = [
        photo
        for kind in ("osie", "crowd", "ecssd", "asd")
        for folder in found(data, f"{kind}*")
        for photo in _benchmark(kind, folder, split)
    ]
    for read in (_people, _masks, _helmets, _rooms, _shelves):
        photos.extend(read(checkouts, split))
    return photos


def found(folder: Path, pattern: str, split: str | None = None) -> list[Path]:
    """Return the paths that match, all or those of one split."""
    if paths := sorted(folder.glob(pattern)):
        return [path for path in paths if split in (None, split_of(path.name))]
    raise InputError(f"{folder} holds no {pattern}: docs/network.md lists what training needs")


def hills(boxes: np.ndarray, shape: tuple[int, ...], least: float) -> np.ndarray:
    """Draw each head as a hill, 0.5 high at 3/4 of its radius, so that touching heads part.

    `boxes` are in cells of the grid. No hill is drawn narrower than `least` cells.
    """
    rows = np.arange(shape[0], dtype=np.float32)[:, None] + 0.5
    columns = np.arange(shape[1], dtype=np.float32) + 0.5
    nearest = np.full(shape[:2], 4, np.float32)
    for left, top, width, height in boxes[:, :4].tolist():
        across = (columns - left - width / 2) / max(width, least)
        down = (rows - top - height / 2) / max(height, least)
        nearest = np.minimum(nearest, across**2 + down**2)
    return np.exp2(-np.minimum((np.sqrt(nearest) / 0.375) ** 3, 30))


def _read(path: Path) -> np.ndarray:
    bgr = cv2.imread(str(path))
    if bgr is None:
        raise InputError(f"{path} is not a photo")
    return bgr


def _photo(kind: str, bgr: np.ndarray) -> tuple[Photo, float]:
    """Return the photo without labels, and the factor by which it was reduced."""
    scale = min((_CROWD_SIDE if kind == "crowd" else _SIDE) / max(bgr.shape), 1)
    width, height = (2 * round(side * scale / 2) for side in bgr.shape[1::-1])
    bgr = cv2.resize(bgr, (width, height), interpolation=cv2.INTER_AREA)
    return Photo(kind, bgr, np.full((height // 2, width // 2, 3), np.nan, np.float32)), scale


def _set_heads(photo: Photo, boxes: np.ndarray, facing: list[float] | None = None) -> None:
    photo.heads = np.c_[boxes, facing or np.full(len(boxes), np.nan)]
    photo.labels[..., HEADS] = hills(boxes / 2, photo.labels.shape, least=6)


def _benchmark(kind: str, folder: Path, split: str) -> Iterator[Photo]:
    table = folder / "fixations.csv"
    fixations = by_image(table, ("x", "y", "order")) if table.exists() else {}
    heads = _crowd_heads(folder / "heads.csv") if kind == "crowd" else {}
    masks = {path.stem: path for path in folder.glob("masks/*")}
    for path in found(folder, "images/*", split):
        photo, scale = _photo(kind, _read(path))
        shape = photo.labels.shape[:2]
        if rows := fixations.get(path.name):
            points = np.array([(x, y) for x, y, order in rows if order], float)
            photo.labels[..., GAZE] = _density(points * scale / 2, shape)
        if rows := heads.get(path.name):
            _set_heads(photo, np.array(rows)[:, :4] * scale, [row[4] for row in rows])
        if path.stem in masks:
            mask = (_read(masks[path.stem])[..., 0] > 127).astype(np.float32)
            photo.labels[..., OBJECTS] = cv2.resize(mask, shape[::-1], interpolation=cv2.INTER_AREA)
        yield photo


def _crowd_heads(table: Path) -> dict[str, list[list[float]]]:
    heads: dict[str, list[list[float]]] = {}
    for line in table.read_text().splitlines()[1:]:
        name, *box, facing = line.split(",")
        heads.setdefault(name, []).append([*map(float, box), _FACING[facing]])
    return heads


def _density(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    counts = np.histogram2d(*points.T[::-1], shape, [(0, side) for side in shape])[0]
    density = cv2.GaussianBlur(counts, (0, 0), _GAZE_SIGMA * max(shape))
    return density / density.mean()


def _people(checkouts: Path, split: str) -> Iterator[Photo]:
    """Open Images does not box everyone, so it is left to the teacher to say where heads are."""
    for path in found(checkouts, "OIDv4/OID/Dataset/images/*.jpg", split):
        yield _photo("people", _read(path))[0]


def _voc_boxes(path: Path) -> np.ndarray:
    """Return left, top, width and height of everything in a Pascal VOC file but whole bodies."""
    corners = np.array(
        [
            [
                float(item.findtext(f"bndbox/{edge}", ""))
                for edge in ("xmin", "ymin", "xmax", "ymax")
            ]
            for item in ElementTree.parse(path).iter("object")
            if item.findtext("name") != "person"
        ]
    ).reshape(-1, 4)
    return np.c_[corners[:, :2], corners[:, 2:] - corners[:, :2]]


def _masks(checkouts: Path, split: str) -> Iterator[Photo]:
    """Only faces are labelled here, so the rest of a photo may hold the backs of heads."""
    for path in found(checkouts, "mask-detection-dataset/data/images/*.png", split):
        photo, scale = _photo("mask", _read(path))
        left, top, width, height = _voc_boxes(path.parents[1] / "xml" / f"{path.stem}.xml").T
        heads = np.c_[left - 0.1 * width, top - 0.35 * height, 1.2 * width, 1.35 * height]
        _set_heads(photo, heads * scale)
        labels = photo.labels[..., HEADS]
        labels[labels < 0.02] = np.nan
        yield photo


def _helmets(checkouts: Path, split: str) -> Iterator[Photo]:
    """These photos were made square with mirrored borders, which are cut off again."""
    for path in found(checkouts, "helmet-detection-tensorflow/images/*.png", split):
        bgr = _read(path)
        top = _mirrored_rows(bgr)
        left = _mirrored_rows(bgr.swapaxes(0, 1))
        photo, scale = _photo("helmet", bgr[top : len(bgr) - top, left : bgr.shape[1] - left])
        boxes = _voc_boxes(path.parents[1] / "annotations" / f"{path.stem}.xml") - (left, top, 0, 0)
        centres = boxes[:, :2] + boxes[:, 2:] / 2
        inside = ((centres > 0) & (centres < photo.bgr.shape[1::-1])).all(1)
        _set_heads(photo, boxes[inside] * scale)
        yield photo


def _mirrored_rows(bgr: np.ndarray) -> int:
    """Return how many rows at the top, and as many at the bottom, mirror those next to them."""
    grey = bgr[:, ::4, 1].astype(np.float32)
    rows = np.arange(6, len(grey) // 3)
    errors = np.array(
        [
            sum(
                np.abs(side[row - 6 : row] - side[row : row + 6][::-1]).mean()
                for side in (grey, grey[::-1])
            )
            for row in rows
        ]
    )
    return int(rows[errors.argmin()]) if errors.min() < 0.5 * np.median(errors) else 0


def _rooms(checkouts: Path, split: str) -> Iterator[Photo]:
    """One room in ten shows a person, so its heads are unknown. Only Open Images' are open."""
    for path in found(checkouts, "DoorDetect-Dataset/images/*.jpg", split):
        if _OPEN_IMAGES.fullmatch(path.stem):
            yield _photo("room", _read(path))[0]


def _shelves(checkouts: Path, split: str) -> Iterator[Photo]:
    """Round fruit and hands are what is most like a head without being one."""
    for path in found(checkouts, "GroceryStoreDataset/dataset/train/**/*.jpg", split)[
        ::_EVERY_SHELF
    ]:
        photo, _ = _photo("shelf", _read(path))
        photo.labels[..., HEADS] = 0
        yield photo
