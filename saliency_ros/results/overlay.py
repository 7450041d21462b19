"""The frame with its heat map, the targets, the fixation, and the path of recent fixations."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from saliency_ros.attention.result import Result, Target
from saliency_ros.frames.arrays import convert

_TRAIL = 6  # targets
_TRAIL_SECONDS = 5.0
_LEVELS = np.arange(256, dtype=np.uint8).reshape(256, 1)
_HEAT = cv2.convertScaleAbs(cv2.applyColorMap(_LEVELS, cv2.COLORMAP_INFERNO), alpha=0.6)
_LABELLED = 12  # targets
_WHITE, _BLACK, _GREEN = (255, 255, 255), (0, 0, 0), (90, 255, 90)


class Overlay:
    """Draws the results of one camera. The path is kept as rays, so it stays on the scene."""

    def __init__(self) -> None:
        self._trail: list[tuple[float, np.ndarray]] = []

    def follow(self, result: Result) -> None:
        """Note a result; every one must come here, also those that are not drawn."""
        recent = [item for item in self._trail[-_TRAIL:] if result.time - item[0] < _TRAIL_SECONDS]
        self._trail = [(time, result.rotation @ ray) for time, ray in recent]
        if result.fixation:
            earlier = self._trail if result.fixation.shift else self._trail[:-1]
            self._trail = [*earlier, (result.time, result.fixation.ray)]

    def draw(self, result: Result) -> np.ndarray:
        """Return a new BGR image at the frame's size."""
        image = heat_over(result.frame.bgr, result.map_image())
        for target in result.targets[:_LABELLED]:
            _draw_target(image, target)
        if result.fixation:
            rays = np.array([ray for _, ray in self._trail if ray[2] > 0.2] or result.fixation.ray)
            draw_path(image, result.camera.pixels(rays).tolist())
            draw_ring(image, (result.fixation.u, result.fixation.v), max(image.shape) / 36)
        return image


def _draw_target(image: np.ndarray, target: Target) -> None:
    """Mark a target with a square and its id, in green if it is a person."""
    scale, colour = max(max(image.shape) / 640, 0.7), _GREEN if target.person else _WHITE
    x, y = _whole((target.u, target.v))
    reach, width = round(3 * scale), round(scale)
    cv2.rectangle(image, (x - reach, y - reach), (x + reach, y + reach), colour, width)
    corner, font = (x + 2 * reach, y - 2 * reach), cv2.FONT_HERSHEY_SIMPLEX
    for ink, stroke in ((_BLACK, width + 2), (colour, width)):
        cv2.putText(image, str(target.id), corner, font, 0.4 * scale, ink, stroke, cv2.LINE_AA)


def heat_over(bgr: np.ndarray, mono: np.ndarray) -> np.ndarray:
    """Blend a coloured map into the frame in grey; blue under orange heat would look blank."""
    image = convert(convert(bgr, cv2.COLOR_BGR2GRAY) // 2, cv2.COLOR_GRAY2BGR)
    return cv2.add(image, cv2.applyColorMap(mono, _HEAT), image)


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


def draw_text(image: np.ndarray, text: str, corner: Sequence[float]) -> None:
    """Write on a dark label whose top left is at `corner`."""
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, 0.45
    (width, height), _ = cv2.getTextSize(text, font, scale, 1)
    x, y = _whole(corner)
    cv2.rectangle(image, (x, y), (x + width + 8, y + height + 9), (30, 30, 30), cv2.FILLED)
    cv2.putText(image, text, (x + 4, y + height + 3), font, scale, _WHITE, 1, cv2.LINE_AA)


def _strokes(image: np.ndarray, width: int) -> list[tuple[tuple[int, int, int], int]]:
    width = max(1, round(width * max(image.shape) / 640))
    return [(_BLACK, width + 2), (_WHITE, width)]


def _whole(point: Sequence[float]) -> tuple[int, int]:
    x, y = (round(min(max(value, -30000), 30000)) for value in point)
    return x, y
