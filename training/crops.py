"""What the checker learns from: crops around heads, and around what the mapper takes for one."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.maps import network
from saliency_ros.people import checker
from saliency_ros.people.crops import crop
from training import directions
from training.degrading import degraded
from training.directions import BEHIND, DIRECTION, head_row
from training.faces import Faces, paste_decoy, paste_person, swap_face
from training.hair import paint_hair
from training.photos import Photo
from training.portraits import Portrait

# A right answer has the checker's columns, and then the chances of `training/directions.py`.
IS_FRONT, IS_BEHIND, IS_LEFT = range(checker.COLUMNS, checker.COLUMNS + 3)

# How often each kind of crop is drawn.
_SHARES = {
    "crowd": 0.19,
    "mask": 0.025,
    "helmet": 0.035,
    "taught": 0.08,  # a head that the teacher drew
    "back": 0.04,  # any of those that is seen from behind
    "long hair": 0.03,  # or that has hair painted over it
    "posed": 0.03,
    "pasted": 0.075,
    "decoy": 0.015,
    "wig": 0.01,  # such hair on no body
    "shapes": 0.02,
    "beside": 0.06,  # near a head of a crowd, or at a wrong size
    "mistake": 0.18,  # proposed in a photo without labelled people
    "mistake among people": 0.13,
    "hand": 0.025,
    "clothes": 0.025,
    "object": 0.015,
    "anywhere": 0.015,
}
_MADE_UP = ("pasted", "decoy", "wig", "shapes", "anywhere")
_MISTAKES = ("mistake", "mistake among people")
_BOXED = ("crowd", "mask", "helmet")  # the other sets' boxes are too rough to learn from
_OF_OBJECTS = ("asd", "ecssd")  # here the teacher also draws fruit and pets, so a face must show
_LEAST_HEAD = 9  # pixels of a photo
_LEAST_PAINTED = 24
_NEAR = 0.5  # a head this near to a box's centre, in the larger's size, is the box's head
_FAR = 0.62  # and one this far is not; the crops between do not count
_LIKE = 0.6  # the same for the log of the ratio of their sizes
_UNLIKE = 0.9
_NO_HEADS = np.zeros((0, directions.COLUMNS))


class Place(NamedTuple):
    """A box (left, top, width, height) in an image, and the rows of all its heads."""

    bgr: np.ndarray
    box: np.ndarray
    heads: np.ndarray = _NO_HEADS
    is_exact: bool = True  # whether the heads' boxes are


class Crops:
    """Draws batches. A batch depends only on its seed, so that training can resume anywhere."""

    def __init__(self, faces: Faces, portraits: dict[str, list[Portrait]]) -> None:
        self._faces = faces
        self._portraits = list(portraits.values())
        self._empty: list[np.ndarray] = []
        self._places: dict[str, list[Place]] = {kind: [] for kind in _SHARES}
        self._places["beside"] = self._places["crowd"]
        self._cumulative: dict[str, np.ndarray] = {}

    def add(self, photo: Photo, heads: np.ndarray, lookalikes: dict[str, np.ndarray]) -> None:
        """Take a photo with the rows of its heads, and the boxes of what is no head."""
        whole = Place(photo.bgr, np.zeros(4), heads, photo.kind in _BOXED)
        for kind, boxes in lookalikes.items():
            self._places[kind] += [whole._replace(box=box) for box in boxes]
        if photo.kind in ("room", "shelf"):
            self._empty.append(photo.bgr)
        if photo.kind in _OF_OBJECTS:
            heads = heads[np.isfinite(heads[:, DIRECTION]).all(1)]
        for head in heads[heads[:, 3] >= _LEAST_HEAD]:
            place = whole._replace(box=head[:4])
            self._places[photo.kind if len(photo.heads) else "taught"].append(place)
            if photo.kind != "posed" and head[3] >= _LEAST_PAINTED:
                self._places["long hair"].append(place)
            if head[BEHIND] > 0.5:
                self._places["back"].append(place)

    def mistakes(self) -> Iterator[tuple[str, list[Place]]]:
        """Yield each kind of mistake with its places."""
        return ((kind, self._places[kind]) for kind in _MISTAKES)

    def favour(self, kind: str, scores: np.ndarray) -> None:
        """From now on, draw more often the mistakes that the checker too takes for heads.

        The odds are capped, since the highest scores are of real heads that nobody labelled.
        """
        odds = np.minimum(scores, 0.4).astype(float) + 0.04
        self._cumulative[kind] = odds.cumsum() / odds.sum()

    def batch(self, size: int, seed: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Return images (N, 3, side, side) and right answers, in which NaN is unknown."""
        random = np.random.default_rng(seed)
        kinds = random.choice(list(_SHARES), size, p=list(_SHARES.values()))
        images, answers = zip(*(self.draw(kind, random) for kind in kinds), strict=True)
        return np.concatenate([network.standardised(bgr) for bgr in images]), np.stack(answers)

    def draw(self, kind: str, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return one crop of a kind, with the right answer."""
        bgr, box, heads, is_exact = self._scene(kind, random)
        shift, spread = (0.5, 0.6) if kind == "beside" else (0.15, 0.22)
        if kind in _MISTAKES:
            shift, spread = 0.1, 0.25
        size = checker.size_of(box) * np.exp(random.normal(0, spread))
        centre = box[:2] + box[2:4] / 2 + checker.size_of(box) * random.normal(0, shift, 2)
        roll = random.normal(0, 0.3 if random.random() < 0.25 else 0.06)
        answer = _answer(heads, centre, size, roll)
        if not is_exact:
            answer[checker.RIGHT : checker.POINTS_RIGHT] = np.nan
        image = _filmed(bgr, centre, size, roll, random)
        if random.random() < 0.5:
            image = cv2.flip(image, 1)
            answer[[checker.RIGHT, checker.POINTS_RIGHT]] *= -1
            answer[IS_LEFT] = 1 - answer[IS_LEFT]
        return image, answer

    def _scene(self, kind: str, random: np.random.Generator) -> Place:
        if kind in _MADE_UP:
            return self._made_up(kind, random)
        if kind in self._cumulative:
            index = self._cumulative[kind][:-1].searchsorted(random.random())
        else:
            index = random.integers(len(self._places[kind]))
        place = self._places[kind][index]
        if kind == "long hair":
            return _from_behind(place, random)
        is_own = (place.heads[:, :4] == place.box).all(1)
        if (
            kind == "crowd"
            and place.heads[is_own, directions.FRONT].all()
            and random.random() < 0.1
        ):
            bgr = place.bgr.copy()
            swap_face(bgr, place.box, self._faces, random)
            return Place(bgr, place.box, np.array([head_row(head) for head in place.heads]))
        return place

    def _made_up(self, kind: str, random: np.random.Generator) -> Place:
        room, other = (self._empty[index] for index in random.integers(len(self._empty), size=2))
        size = np.array(room.shape[1::-1])
        span = size.min() * random.uniform(0.1, 1)
        centre = span / 2 + (size - span) * random.random(2)
        bgr = crop(room, centre, span, roll=0, side=96)
        width = 32 * random.uniform(0.72, 1)
        box = np.array([48 - width / 2, 32, width, 32])
        if kind == "pasted":
            group = self._portraits[random.integers(len(self._portraits))]
            portrait, face, _ = group[random.integers(len(group))]
            way = paste_person(bgr, box, portrait, random)
            head = head_row(box, way * face.yaw, face.pitch) if face else head_row(box)
            return Place(bgr, box, head[None])
        if kind == "decoy":
            paste_decoy(bgr, box, other, random)
        elif kind == "wig":
            paint_hair(bgr, box, random)
        elif kind == "shapes":
            _draw_shapes(bgr, random)
        return Place(bgr, box)


def _from_behind(place: Place, random: np.random.Generator) -> Place:
    """Keep a real body, and cover its head with hair."""
    box = place.box
    bgr = crop(place.bgr, box[:2] + box[2:] * (0.5, 0.75), 3.5 * box[3], roll=0, side=112)
    width = 32 * np.clip(box[2] / box[3], 0.75, 1)
    box = np.array([56 - width / 2, 32, width, 32])
    paint_hair(bgr, box, random)
    head = head_row(box)
    head[[directions.FRONT, BEHIND]] = 0, 1
    return Place(bgr, box, head[None])


def _draw_shapes(bgr: np.ndarray, random: np.random.Generator) -> None:
    """Draw discs, rings and bars around the middle, like lamps, signs, clocks and pillars."""
    if random.random() < 0.6:
        bgr[:] = random.integers(0, 256, 3)
    for _ in range(random.integers(1, 4)):
        centre = random.normal(len(bgr) / 2, 3, 2).astype(int).tolist()
        colour = random.integers(0, 256, 3).tolist()
        thickness = cv2.FILLED if random.random() < 0.6 else int(random.integers(1, 8))
        radius = int(random.integers(5, 24))
        if random.random() < 0.3:
            top = (centre[0], centre[1] - int(random.integers(30)))
            cv2.line(bgr, top, (centre[0], len(bgr)), colour, radius, cv2.LINE_AA)
        else:
            cv2.circle(bgr, centre, radius, colour, thickness, cv2.LINE_AA)


def _answer(heads: np.ndarray, centre: np.ndarray, size: float, roll: float) -> np.ndarray:
    answer = np.full(IS_LEFT + 1, np.nan, np.float32)
    sizes = checker.size_of(heads).clip(1)
    offsets = heads[:, :2] + heads[:, 2:4] / 2 - centre
    distances = np.hypot(*offsets.T) / np.maximum(sizes, size)
    unlikeness = np.abs(np.log(sizes / size))
    own = np.flatnonzero((distances < _NEAR) & (unlikeness < _LIKE))
    if len(own):
        index = own[distances[own].argmin()]
        turn = np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]])
        shift = turn @ offsets[index] / size
        head = heads[index].copy()
        head[DIRECTION][:2] = turn @ head[DIRECTION][:2]
        answer[:] = 1, *shift, *np.log(head[2:4] / size), *head[4:]
    elif not ((distances < _FAR) & (unlikeness < _UNLIKE)).any():
        answer[checker.HEAD] = 0
    return answer


def _filmed(
    bgr: np.ndarray, centre: np.ndarray, size: float, roll: float, random: np.random.Generator
) -> np.ndarray:
    """Return the crop as a camera would give it: with few pixels, and cut by the frame's edges."""
    side = checker.SIDE
    pixels = (
        min(checker.CONTEXT * size, side) if random.random() < 0.7 else random.uniform(24, side)
    )
    image = checker.around(bgr, centre, size, roll, side=max(round(pixels), 16))
    if random.random() < 0.75:
        image = degraded(image, random, zoom=random.uniform(0.3, 1))
    image = cv2.resize(image, (side, side))
    if random.random() < 0.2:
        fills_frame = random.random() < 0.25
        is_cut = fills_frame | (random.random(4) < (0.6, 0.3, 0.3, 0.3))
        margins = random.integers((4, 10, 8, 8), (26, 33, 26, 26)) * is_cut
        top, bottom, left, right = margins.tolist()
        inside = image[top : side - bottom, left : side - right]
        image = cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_REPLICATE)
    return image
