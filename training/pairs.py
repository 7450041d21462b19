"""What the reader learns from: two frames of one face, between which it may or may not move.

All else does change: the crop, the room behind, bands of light, noise and compression.
"""

from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.people import reader
from saliency_ros.people.crops import crop
from training.degrading import compressed, degraded
from training.faces import outline
from training.miming import Mime, mimed
from training.portraits import SIDE, Portrait

# How often each kind of portrait is drawn.
_SHARES = {"FairFace": 0.58, "photo": 0.24, "posed": 0.18}
_RARITY = 4.0  # a face's odds grow by this for each square unit that it points off the usual way
_USUAL = (0, 0.2)  # right and down; most faces in photos point a little down
_ALONE = 0.2  # of the still faces are compared with themselves, as a first picture is
_SYLLABLE = 0.016  # of the face's height: lips that move this far are answered with 1 - 1/e
_CLOSED = 0.02  # lips that lie this near may chew, which is no speech
_BLINK = (0, 0.25)  # the share of their gap that lids keep in a blink,
_SQUINT = (0.65, 1.3)  # and in what is none
_TURN = 1.2  # and so is a nose that moves by this many pixels
_ALONG = np.arange(reader.SIDE, dtype=np.float32)
_OVALS = [outline(SIDE, roundness, softness=0.06) for roundness in (2, 2.5, 3)]


class Pair(NamedTuple):
    """Two pictures of a face, and the right answers."""

    pictures: list[np.ndarray]
    direction: np.ndarray
    changes: reader.Changes
    mouth: np.ndarray  # its place from the middle, in half sides, or NaN


class Pairs:
    """Draws batches. A batch depends only on its seed, so that training can resume anywhere."""

    def __init__(
        self,
        groups: dict[str, list[Portrait]],
        in_photos: list[Portrait],
        posed: list[Portrait],
        rooms: list[np.ndarray],
    ) -> None:
        kinds = [
            ([one for one in group if one.face], _SHARES["FairFace"] / len(groups), _RARITY)
            for group in groups.values()
        ]
        kinds += [(in_photos, _SHARES["photo"], 1.0), (posed, _SHARES["posed"], 0.0)]
        self._portraits = [one for portraits, _, _ in kinds for one in portraits]
        self._cumulative = np.concatenate([_odds(*kind) for kind in kinds]).cumsum()
        self._rooms = rooms

    def batch(self, size: int, seed: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Return the network's planes (N, 2, side, side), and the rest of each pair in a row."""
        random = np.random.default_rng(seed)
        chosen = self._cumulative[:-1].searchsorted(random.random(size))
        pairs = [self.draw(self._portraits[index], random) for index in chosen]
        planes = [reader.compared(*pair.pictures) for pair in pairs]
        return np.array(planes), np.array([np.hstack(pair[1:]) for pair in pairs], np.float32)

    def draw(self, portrait: Portrait, random: np.random.Generator) -> Pair:
        """Return two pictures of a portrait, between which it may have moved."""
        moments, changes = _moments(portrait, random)
        if random.random() < 0.35:
            moments = _before(self._backdrop(random), moments, random)
        centre, axes = _framing(portrait, random)
        pictures = _filmed(_cut(moments, centre, axes, random), random)
        if not any(changes) and random.random() < _ALONE:
            pictures[1] = pictures[0]
        order, way = random.choice((-1, 1), 2)

        right, down, towards = portrait.direction
        turned = np.array((right, np.nan_to_num(down))) @ axes / np.linalg.norm(axes[0])
        direction = np.array((way * turned[0], turned[1] + 0 * down, towards))
        mouth = portrait.face.mouth[:2] if portrait.face else np.full(2, np.nan)
        mouth = 2 * np.linalg.solve(axes, mouth - centre) * (way, 1)
        return Pair([one[:, ::way].copy() for one in pictures[::order]], direction, changes, mouth)

    def _backdrop(self, random: np.random.Generator) -> np.ndarray:
        side = SIDE + 8
        if random.random() < 0.3:
            across, down = np.arange(side) * random.normal(0, 0.45, (2, 1))
            is_light = np.sin(across + down[:, None], dtype=np.float32) > 0
            return np.where(is_light, *random.integers(0, 256, 2, np.uint8))
        room = self._rooms[random.integers(len(self._rooms))]
        return _grey(crop(room, random.uniform(0.2, 0.8, 2) * room.shape[1::-1], side, 0, side))


def _odds(portraits: list[Portrait], share: float, rarity: float) -> np.ndarray:
    """Few people are photographed in profile, and fewer with a tilt, so those count more."""
    right, down = np.nan_to_num(np.array([one.direction[:2] for one in portraits]) - _USUAL).T
    odds = 1 + rarity * (right**2 + 4 * down**2)
    return share * odds / odds.sum()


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
    if (
        face.mouth.gap < _CLOSED * face.height
        and second.lips == face.mouth.gap
        and random.random() < 0.5
    ):
        second = second._replace(chew=tuple(random.normal(0, (0.6, 1.5)).tolist()))
    if random.random() < 0.3:
        second = second._replace(
            lids=random.uniform(*(_BLINK if random.random() < 0.5 else _SQUINT))
        )
    if random.random() < 0.45:
        second = second._replace(turn=tuple(random.normal(0, (1.3, 1.0)).tolist()))
    shade = random.uniform(0.2, 0.8)
    changes = reader.Changes(
        lips=1 - np.exp(-abs(second.lips - first.lips) / face.height / _SYLLABLE),
        lids=float(second.lids <= _BLINK[1]),
        pose=1 - np.exp(-np.square(second.turn).sum() / _TURN**2),
    )
    return [mimed(grey, face, mime, shade) for mime in (first, second)], changes


def _framing(portrait: Portrait, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return a picture's centre, and its sides as columns. A tracker's box is always a bit off."""
    centre, side = portrait.framing
    roll = random.normal(0, 0.16)
    turn = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
    return centre + side * random.normal(0, (0.07, 0.085)), side * np.exp(
        random.normal(0.02, 0.14)
    ) * turn


def _cut(
    moments: list[np.ndarray], centre: np.ndarray, axes: np.ndarray, random: np.random.Generator
) -> list[np.ndarray]:
    """Cut out each a little differently, through a camera whose pixels fall anywhere."""
    pixels = int(random.integers(20, 64)) if random.random() < 0.6 else 96
    method = cv2.INTER_NEAREST if random.random() < 0.08 else cv2.INTER_LINEAR
    unrest = random.uniform(0.1, 1)
    images = []
    for grey in moments:
        strain = np.eye(2) * random.normal(1, 0.02 * unrest) + random.normal(
            0, 0.015 * unrest, (2, 2)
        )
        own = axes @ strain / pixels
        corner = centre + SIDE * random.normal(0, 0.025 * unrest, 2) - own.sum(1) * pixels / 2
        flags = method | cv2.WARP_INVERSE_MAP
        matrix = np.column_stack([own, corner])
        image = cv2.warpAffine(grey, matrix, (pixels, pixels), None, flags, cv2.BORDER_REPLICATE)
        middle = pixels / 2 + random.uniform(-0.5, 0.5, 2)
        images.append(crop(image, middle, pixels, roll=0, side=reader.SIDE))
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
    if random.random() < 0.35:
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
