"""The frame in its own colours, with the targets, the fixation and its reason, and a small map."""

import itertools
import math
from collections.abc import Sequence

import cv2
import numpy as np

from saliency_ros.attention.interest.speaking import SPEAKING
from saliency_ros.attention.result import Result
from saliency_ros.attention.targets import Person
from saliency_ros.base.resize import resized
from saliency_ros.results.pointing import in_image

Colour = tuple[int, int, int]

_TRAIL = 1  # shifts; the arrows of earlier ones would cross faces
_TRAIL_SECONDS = 5.0
_LEVELS = np.arange(256, dtype=np.uint8).reshape(256, 1)
_HEAT = cv2.applyColorMap(_LEVELS, cv2.COLORMAP_INFERNO)
_INSET = 5  # the frame is this many times as wide as the map in its corner
_LABELLED = 12  # things
_DESCRIBED = 4  # people, the most engaged; in a crowd more labels would hide one another

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_WHITE = (255, 255, 255)
_BLACK = (0, 0, 0)
_DARK = (30, 30, 30)
_GREEN = (90, 255, 90)
_GREY = (170, 190, 170)
_AMBER = (60, 200, 255)


class Overlay:
    """Draws the results of one camera. The path is kept as rays, so it stays on the scene."""

    def __init__(self) -> None:
        self._trail: list[tuple[float, np.ndarray]] = []
        self._inset: tuple[np.ndarray, np.ndarray] | None = None  # a map, and its picture

    def follow(self, result: Result) -> None:
        """Note a result; every one must come here, also those that are not drawn."""
        recent = [item for item in self._trail if result.time - item[0] < _TRAIL_SECONDS]
        rotation = result.rotation
        self._trail = [(time, rotation @ ray) for time, ray in recent]
        if result.fixation:
            earlier = self._trail if result.fixation.shift else self._trail[:-1]
            self._trail = [*earlier[-_TRAIL:], (result.time, result.fixation.ray)]

    def draw(self, result: Result) -> np.ndarray:
        """Return a new BGR image at the frame's size. Marks stand beside faces, not on them."""
        image = result.frame.whole.copy()
        scale = max(max(result.camera.shape) / 640, 0.7)
        radius = 24 * scale
        self._draw_inset(image, result)
        rays = [ray for _, ray in self._trail if result.camera.depths(ray) > 0.2]
        if result.fixation and len(rays) > 1:
            pixels = result.camera.pixels(np.array(rays))
            pixels[:, 0] += result.frame.left
            _draw_trail(image, pixels, radius)
        things = [target for target in result.targets if not target.person]
        for thing in things[:_LABELLED]:
            x, y = _whole((thing.u, thing.v))
            half = round(2 * scale)
            for colour, side in ((_BLACK, half + 1), (_WHITE, half)):
                cv2.rectangle(image, (x - side, y - side), (x + side, y + side), colour, cv2.FILLED)
            draw_text(image, str(thing.id), (x + 2 * half, y - 8 * half), 0.7 * scale)
        for rank, person in reversed(list(enumerate(result.people))):
            label = _description(person) if rank < _DESCRIBED else str(person.id)
            colour = _GREEN if person.in_view else _GREY
            corner = (person.u, person.v - radius - 20 * scale)
            draw_text(image, label, corner, 0.8 * scale, colour, centred=True)
            if person.in_view and rank < _DESCRIBED:
                _draw_direction(image, person, result.roll, radius)
        if fixation := result.fixation:
            draw_ring(image, (fixation.u, fixation.v), radius)
            corner = (fixation.u, fixation.v + radius + 4 * scale)
            draw_text(image, fixation.reason, corner, scale, _AMBER, centred=True)
        return image

    def _draw_inset(self, image: np.ndarray, result: Result) -> None:
        """Put the map that attention last used in the bottom right corner, where faces are rare."""
        height, width = (math.ceil(side / _INSET) for side in result.camera.shape)
        values = result.priority.cues.saliency.values
        if self._inset is None or self._inset[0] is not values:
            mono = cv2.convertScaleAbs(resized(values, (height, width)), alpha=255)
            self._inset = values, cv2.applyColorMap(mono, _HEAT)
        image[-height:, -width:] = resized(self._inset[1], (height, width))


def _description(person: Person) -> str:
    label = f"{person.id}: {person.engagement:.2f}"
    return f"{label} speaking" if person.speaking >= SPEAKING else label


def _draw_direction(image: np.ndarray, person: Person, roll: float, radius: float) -> None:
    """Draw a dial beside a head, whose needle is where it points. From behind it is hollow."""
    if (way := in_image(person, roll)) is None:
        return
    right, down, towards = way
    size = 0.45 * radius
    centre = np.array((person.u + radius + 1.4 * size, person.v))
    tip = _whole(centre + size * np.array((right, down)))
    colour = _GREEN if towards > 0 else _GREY
    cv2.circle(image, _whole(centre), round(1.15 * size), _DARK, cv2.FILLED, cv2.LINE_AA)
    cv2.line(image, _whole(centre), tip, colour, math.ceil(size / 8), cv2.LINE_AA)
    stroke = cv2.FILLED if towards > 0 else 1
    cv2.circle(image, tip, round(0.3 * size), colour, stroke, cv2.LINE_AA)


def _draw_trail(image: np.ndarray, points: np.ndarray, gap: float) -> None:
    """Join points with arrows that stop `gap` pixels short of each."""
    for start, end in itertools.pairwise(points):
        length = math.hypot(*(end - start))
        if length > 3 * gap:
            inward = (end - start) * gap / length
            ends = _whole(start + inward), _whole(end - inward)
            for colour, width in _strokes(image, 1):
                cv2.arrowedLine(image, *ends, colour, width, cv2.LINE_AA, 0, gap / 2 / length)


def draw_path(image: np.ndarray, points: Sequence[Sequence[float]]) -> None:
    """Join points (x, y) with lines, and mark all but the last."""
    for start, end in itertools.pairwise(points):
        for colour, width in _strokes(image, 1):
            cv2.line(image, _whole(start), _whole(end), colour, width, cv2.LINE_AA)
        draw_ring(image, start, max(image.shape) / 160)


def draw_ring(image: np.ndarray, centre: Sequence[float], radius: float) -> None:
    """Draw a ring that shows on any background."""
    for colour, width in _strokes(image, 2):
        cv2.circle(image, _whole(centre), round(radius), colour, width, cv2.LINE_AA)


def draw_text(
    image: np.ndarray,
    text: str,
    corner: Sequence[float],
    scale: float = 1.0,
    colour: Colour = _WHITE,
    centred: bool = False,
) -> None:
    """Write on a dark label with its top left, or top middle, at `corner`, but inside the image."""
    stroke = max(round(scale), 1)
    (width, height), _ = cv2.getTextSize(text, _FONT, 0.45 * scale, stroke)
    margin = round(4 * scale)
    width += 2 * margin
    height += 2 * margin
    left, top = _whole((corner[0] - (width / 2 if centred else 0), corner[1]))
    left = max(min(left, image.shape[1] - width), 0)
    top = max(min(top, image.shape[0] - height), 0)
    cv2.rectangle(image, (left, top), (left + width, top + height), _DARK, cv2.FILLED)
    start = (left + margin, top + height - margin - 1)
    cv2.putText(image, text, start, _FONT, 0.45 * scale, colour, stroke, cv2.LINE_AA)


def _strokes(image: np.ndarray, width: int) -> list[tuple[Colour, int]]:
    width = max(1, round(width * max(image.shape) / 640))
    return [(_BLACK, width + 2), (_WHITE, width)]


def _whole(point: Sequence[float] | np.ndarray) -> tuple[int, int]:
    x, y = (round(min(max(value, -30000), 30000)) for value in point)
    return x, y
