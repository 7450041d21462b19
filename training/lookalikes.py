"""What is taken for a head without being one: the mapper's mistakes, hands, clothes and objects."""

import cv2
import numpy as np
from tqdm import tqdm

from saliency_ros.base.resize import resized
from saliency_ros.maps import network
from saliency_ros.people.crops import crop
from saliency_ros.people.looks import Window, heads_in
from training.degrading import degraded
from training.mediapipe_files import Model
from training.photos import HEADS, OBJECTS, Photo

_LOOKS = {"crowd": 6, "room": 2, "people": 2}  # that the mapper takes at a photo; 1 for the rest
_MOST_MISTAKES = 8  # of one look
_PROPOSED = 0.005  # the mapper knows these photos, so its faintest mistakes are the useful ones
_WITH_HANDS = ("people", "osie", "crowd", "shelf")
_HAND = 1.3  # its size, in those of its palm
_PALM_GRIDS = ((24, 2), (12, 6))  # of the palm detector: cells along a side, and boxes a cell
_PALM_CENTRES = np.vstack(
    [(np.indices((n, n))[::-1].reshape(2, -1).T.repeat(k, 0) + 0.5) / n for n, k in _PALM_GRIDS]
)
_BELOW_HEAD = ((0, 1.4), (-0.9, 1.3), (0.9, 1.3), (0, 2.5))  # chest, shoulders, belly


def lookalikes_in(photos: list[Photo], mapper: str, seed: int) -> list[dict[str, np.ndarray]]:
    """Return each photo's boxes of each kind, where it is known to show no head."""
    random = np.random.default_rng(seed)
    palms = Model("palm_detection/palm_detection_lite")
    found = []
    for photo in tqdm(photos, "lookalikes", mininterval=5):
        looks = [_mistakes(photo, mapper, random) for _ in range(_LOOKS.get(photo.kind, 1))]
        mistakes = "mistake among people" if len(photo.heads) else "mistake"
        boxes = {mistakes: np.vstack(looks), "clothes": _headless(photo, _clothes(photo))}
        if photo.kind in _WITH_HANDS:
            boxes["hand"] = _headless(photo, _hands(photo, palms))
        if photo.kind in ("asd", "ecssd") and not len(photo.taught):
            boxes["object"] = _headless(photo, _salient_object(photo))
        found.append(boxes)
    return found


def _mistakes(photo: Photo, model: str, random: np.random.Generator) -> np.ndarray:
    zoom = random.uniform(0.5, 1.15)
    shape = network.input_shape(photo.bgr.shape, round(zoom**2 * photo.bgr[..., 0].size))
    image = resized(photo.bgr, shape)
    logits = network.run(degraded(image, random) if random.random() < 0.4 else image, model, 1)
    window = Window(0, 0, photo.bgr.shape[1], len(photo.bgr), shape)
    boxes = heads_in(window, logits, _PROPOSED, known=photo.heads)[:, :4]
    return _headless(photo, boxes)[:_MOST_MISTAKES]


def _hands(photo: Photo, palms: Model) -> np.ndarray:
    size = np.array(photo.bgr.shape[1::-1])
    rows, logits = palms.run(crop(photo.bgr, size / 2, size.max(), 0, palms.side))
    scale = size.max() / palms.side
    centres = size / 2 + (_PALM_CENTRES - 0.5) * size.max() + scale * rows[:, :2]
    extents = _HAND * scale * rows[:, 2:4]
    return np.c_[centres - extents / 2, extents][logits[:, 0] > 0]


def _clothes(photo: Photo) -> np.ndarray:
    heads = np.vstack([photo.heads[:, :4], photo.taught])
    heads = heads[heads[:, 3] > 24]
    return np.vstack([heads + heads[:, 3:] * (*offset, 0, 0) for offset in _BELOW_HEAD])


def _salient_object(photo: Photo) -> np.ndarray:
    """Many of these are flowers."""
    mask = (photo.labels[..., OBJECTS] > 0.5).astype(np.uint8)
    return 2.0 * np.array([cv2.boundingRect(mask)])


def _headless(photo: Photo, boxes: np.ndarray) -> np.ndarray:
    return boxes[[_is_empty(photo, box) for box in boxes]]


def _is_empty(photo: Photo, box: np.ndarray) -> bool:
    """Tell whether the labels show no head in the middle of a box."""
    left, top = ((box[:2] + 0.35 * box[2:4]) / 2).clip(0).astype(int)
    right, bottom = ((box[:2] + 0.65 * box[2:4]) / 2).clip(-1).astype(int) + 1
    middle = photo.labels[top:bottom, left:right, HEADS]
    return bool(box[2:].min() > 0 and middle.size and middle.max() < 0.1)
