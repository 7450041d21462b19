"""A drawn room with two people, who are cut out of photos that scikit-image ships."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.recordings.photos import read_photo
from saliency_ros.simulation.scene import Diorama, Guest, Thing, drawn_scene, photo_scene, plaster

HEADS = ((12.0, -4.0), (-11.0, -3.0))  # the people's yaw and pitch in degrees
_TINT = np.array([0.65, 0.82, 1.15])  # for the photo that is grey
_DESK = 650  # the row of the panorama at which a long desk begins
# For each photo: its scale, the middle of the head, and the outline's x and y in turn.
_PEOPLE = {
    "astronaut": (
        0.55,
        (226, 110),
        "24 511 24 340 50 270 112 205 122 175 150 152 184 148 178 130 155 98 155 58 185 38 205 18 "
        "245 16 280 35 300 70 296 108 272 135 256 170 288 200 304 235 342 268 362 335 385 511",
    ),
    "camera": (
        0.62,
        (215, 135),
        "0 511 0 262 30 215 75 148 128 124 162 106 180 76 208 64 245 76 270 110 262 138 325 140 "
        "332 200 305 232 302 275 250 312 206 296 142 385 150 511",
    ),
}
_THINGS = (Thing(32, 11, 4.5, (70, 165, 45), 6), Thing(-31, -12, 3.5, (50, 50, 215), 48))


def room_scene() -> Diorama:
    """Stand the people behind a desk, between a door, a window and two plain things."""
    places = zip(_PEOPLE, HEADS, strict=True)
    guests = tuple(_guest(name, pitch, ((0.0, yaw),)) for name, (yaw, pitch) in places)
    return Diorama(Diorama(_empty_room(), guests=guests).panorama(0.0), _THINGS)


def visit_scene() -> Diorama:
    """The same room is empty at first. A visitor and a bystander come, and a card is held up."""
    # They walk in from beyond the panorama, which ends at 90°.
    visitor = _guest("astronaut", pitch=-4.0, course=((4.5, 110.0), (8.5, -2.0)))
    visitor = replace(visitor, lifts=((23.0, 20.0), (23.7, 2.0), (28.0, 2.0), (28.7, 20.0)))
    bystander = _guest("camera", pitch=1.0, course=((14.0, 110.0), (17.5, 20.0)), size=0.65)
    return Diorama(_empty_room(), _THINGS, (bystander, visitor))


def _empty_room() -> np.ndarray:
    room = plaster(np.random.RandomState(0))
    cv2.rectangle(room, (280, 260), (450, _DESK - 1), (120, 140, 165), cv2.FILLED)
    for left, top in ((1330, 300), (1430, 300), (1330, 420), (1430, 420)):
        cv2.rectangle(room, (left, top), (left + 90, top + 110), (235, 215, 190), cv2.FILLED)
    room[_DESK:] = room[_DESK:] * (0.62, 0.74, 0.86)
    return room


def _guest(
    name: str, pitch: float, course: tuple[tuple[float, float], ...], size: float = 1.0
) -> Guest:
    """A `size` under 1 stands someone further back."""
    whole, (x, y) = cut_out(name)
    scale = _PEOPLE[name][0] * size
    bgra = cv2.resize(whole, None, None, scale, scale, cv2.INTER_AREA)
    return Guest(bgra, (x * scale, y * scale), pitch, course, hidden_below=_DESK)


def cut_out(name: str) -> tuple[np.ndarray, tuple[float, float]]:
    """Return the `astronaut` or the `camera` man as BGRA, and the middle of their head."""
    try:
        from skimage import data
    except ImportError:
        raise InputError("the room needs scikit-image, which holds its photos") from None
    _, head, outline = _PEOPLE[name]
    photo = getattr(data, name)()
    bgr = photo[..., ::-1] if photo.ndim == 3 else cv2.convertScaleAbs(photo[..., None] * _TINT)
    mask = np.zeros(photo.shape[:2], np.uint8)
    cv2.fillPoly(mask, [np.array(outline.split(), np.int32).reshape(-1, 2)], (255,))
    return np.dstack([bgr, mask]), head


def named_scene(name: str, seed: int = 0) -> Diorama:
    """Return `visit`, `room`, `drawn`, or the photo at a path."""
    if name == "drawn":
        return drawn_scene(seed)
    if name == "visit":
        return visit_scene()
    return room_scene() if name == "room" else photo_scene(read_photo(Path(name)))
