"""What the reader learns from: two frames of one face, between which it may or may not move.

All else does change: the crop, the room behind, bands of light, noise and compression.
"""

import cv2
import numpy as np

from saliency_ros.people import reader
from saliency_ros.people.crops import crop
from training.degrading import compressed, degraded
from training.faces import outline
from training.miming import Mime, mimed
from training.photos import Photo
from training.portraits import SIDE, Portrait

_NO_FACE = 0.05  # the share of pairs that show the back of a head
_PROFILES = 0.3  # and of those that are drawn from the faces turned by more than this:
_PROFILE = 0.75  # radians
_SYLLABLE = 0.016  # of the face's height: lips that move this far are answered with 1 - 1/e
_TURN = 1.2  # and so is a nose that moves by this many pixels
_ALONG = np.arange(reader.SIDE, dtype=np.float32)
_OVALS = [outline(SIDE, roundness, softness=0.06) for roundness in (2, 2.5, 3)]


class Pairs:
    """Draws batches. A batch depends only on its seed, so that training can resume anywhere."""

    def __init__(self, portraits: dict[str, list[Portrait]], photos: list[Photo]) -> None:
        self._groups = [[one for one in group if one.face] for group in portraits.values()]
        self._profiles = [
            [one for one in group if abs(one.face.yaw) > _PROFILE] for group in self._groups
        ]
        self._rooms = [photo.bgr for photo in photos if photo.kind == "room"]
        self._backs = [
            Portrait(crop(photo.bgr, head[:2] + head[2:4] / 2, head[3], 0, SIDE), None)
            for photo in photos
            for head in photo.heads[(photo.heads[:, 4] == 0) & (photo.heads[:, 3] > 24)]
        ]

    def batch(self, size: int, seed: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Return the network's planes (N, 2, side, side), and the right answers (N, 3)."""
        random = np.random.default_rng(seed)
        pairs = [self.draw(self._portrait(random), random) for _ in range(size)]
        planes = [reader.compared(*pictures) for pictures, _ in pairs]
        return np.array(planes), np.array([changes for _, changes in pairs], np.float32)

    def draw(
        self, portrait: Portrait, random: np.random.Generator
    ) -> tuple[list[np.ndarray], reader.Changes]:
        """Return two pictures of a portrait, and what has moved between them."""
        moments, changes = _moments(portrait, random)
        if random.random() < 0.45:
            moments = _before(self._backdrop(random), moments, random)
        pictures = _framed(moments, random)
        order, way = random.choice((-1, 1), 2)
        return [one[:, ::way].copy() for one in _filmed(pictures, random)[::order]], changes

    def _portrait(self, random: np.random.Generator) -> Portrait:
        groups = self._profiles if random.random() < _PROFILES else self._groups
        group = self._backs if random.random() < _NO_FACE else groups[random.integers(len(groups))]
        return group[random.integers(len(group))]

    def _backdrop(self, random: np.random.Generator) -> np.ndarray:
        side = SIDE + 8
        if random.random() < 0.3:
            across, down = np.arange(side) * random.normal(0, 0.45, (2, 1))
            is_light = np.sin(across + down[:, None], dtype=np.float32) > 0
            return np.where(is_light, *random.integers(0, 256, 2, np.uint8))
        room = self._rooms[random.integers(len(self._rooms))]
        return _grey(crop(room, random.uniform(0.2, 0.8, 2) * room.shape[1::-1], side, 0, side))


def _grey(bgr: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)


def _moments(
    portrait: Portrait, random: np.random.Generator
) -> tuple[list[np.ndarray], reader.Changes]:
    """Return a face before and after it has perhaps spoken, blinked or turned."""
    grey, face = _grey(portrait.bgr), portrait.face
    if face is None:
        return [grey, grey], reader.Changes()
    first = Mime(face.mouth.gap + (random.random() < 0.2) * random.uniform(0, 0.04) * face.height)
    second = first
    if random.random() < 0.42:
        step = face.height * np.exp(random.uniform(np.log(0.006), np.log(0.06)))
        closes = step < first.lips and random.random() < 0.7
        second = second._replace(lips=first.lips + float(-step if closes else step))
    if random.random() < 0.2:
        second = second._replace(lids=random.uniform(0, 0.6))
    if random.random() < 0.45:
        second = second._replace(turn=tuple(random.normal(0, (1.3, 1.0)).tolist()))
    shade = random.uniform(0.2, 0.8)
    changes = reader.Changes(
        lips=1 - np.exp(-abs(second.lips - first.lips) / face.height / _SYLLABLE),
        lids=min(1.6 * (1 - second.lids), 1),
        pose=1 - np.exp(-np.square(second.turn).sum() / _TURN**2),
    )
    return [mimed(grey, face, mime, shade) for mime in (first, second)], changes


def _framed(moments: list[np.ndarray], random: np.random.Generator) -> list[np.ndarray]:
    """Crop each as a tracker would, whose box is always a little off, through a coarse camera."""
    pixels = int(random.integers(20, 48)) if random.random() < 0.35 else 96
    method = cv2.INTER_NEAREST if random.random() < 0.08 else cv2.INTER_LINEAR
    size = SIDE * np.exp(random.normal(0.12, 0.13))
    roll = random.normal(0, 0.13)
    axes = size / pixels * np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
    centre = SIDE * random.normal((0.5, 0.53), 0.07)
    unrest = random.uniform(0.1, 1)
    images = []
    for grey in moments:
        own = axes @ (
            np.eye(2) * random.normal(1, 0.02 * unrest) + random.normal(0, 0.015 * unrest, (2, 2))
        )
        corner = centre + SIDE * random.normal(0, 0.025 * unrest, 2) - own.sum(1) * pixels / 2
        flags = method | cv2.WARP_INVERSE_MAP
        matrix = np.column_stack([own, corner])
        image = cv2.warpAffine(grey, matrix, (pixels, pixels), None, flags, cv2.BORDER_REPLICATE)
        images.append(cv2.resize(image, (reader.SIDE, reader.SIDE)))
    return images


def _before(
    backdrop: np.ndarray, images: list[np.ndarray], random: np.random.Generator
) -> list[np.ndarray]:
    """Let a room pass behind the face."""
    oval = _OVALS[random.integers(len(_OVALS))]
    return [
        cv2.blendLinear(image, backdrop[y:, x:][: len(oval), : len(oval)], oval, 1 - oval)
        for image, (x, y) in zip(
            images, 4 + random.integers(-4, 5, (2, 2)) // random.choice((1, 4)), strict=True
        )
    ]


def _filmed(images: list[np.ndarray], random: np.random.Generator) -> list[np.ndarray]:
    """Both frames share their light and lens, but not their bands, blur, noise or blocks."""
    if random.random() < 0.3:
        both = cv2.cvtColor(np.vstack(images), cv2.COLOR_GRAY2BGR)
        images = np.vsplit(_grey(degraded(both, random, zoom=0.5)), 2)
    depth = random.uniform(0, 0.2) if random.random() < 0.3 else 0
    pitch = np.exp(random.uniform(np.log(0.03), np.log(0.8)))  # radians a row
    rows = _ALONG[:, None] if random.random() < 0.8 else _ALONG  # or the camera is on its side
    noise = np.float32(random.uniform(0, 0.06) * cv2.meanStdDev(images[0])[1].mean())
    is_compressed = random.random() < 0.12
    filmed = []
    for image in images:
        if random.random() < 0.15:
            image = cv2.GaussianBlur(
                image, (5, 5), random.uniform(0.3, 0.9), None, random.uniform(0.3, 0.9)
            )
        light = 1 + depth * np.sin(pitch * rows + random.uniform(0, 2 * np.pi))
        grain = (random.random(image.shape, np.float32) - 0.5) * 3.5 * noise
        image = cv2.convertScaleAbs(image * light + grain)
        filmed.append(_grey(compressed(image, random)) if is_compressed else image)
    return filmed
