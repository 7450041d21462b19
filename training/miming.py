"""Moving the mouth, the lids and the pose of a photographed face, by known amounts."""

from typing import NamedTuple

import cv2
import numpy as np

from training.mesh import Face, Slit
from training.portraits import SIDE

_ALONG = np.arange(SIDE, dtype=np.float32) + 0.5
_COLUMNS, _ROWS = np.meshgrid(_ALONG - 0.5, _ALONG - 0.5)
_UPPER_LIP = 0.2  # its share of the mouth's opening
_UPPER_LID = 0.85


class Mime(NamedTuple):
    """What to make of a portrait."""

    lips: float  # pixels between them
    lids: float = 1.0  # times their gap
    turn: tuple[float, float] = (0.0, 0.0)  # pixels by which the nose moves against the outline
    chew: tuple[float, float] = (0.0, 0.0)  # and the jaw with closed lips, right and down


def mimed(grey: np.ndarray, face: Face, mime: Mime, shade: float) -> np.ndarray:
    """Return the portrait moved. What comes to light in the mouth is darkened by `shade`."""
    if mime == Mime(face.mouth.gap):
        return grey
    rows, columns = _ROWS.copy(), _COLUMNS
    light = None
    if mime.lips != face.mouth.gap:
        inside = _part(rows, face.mouth, mime.lips, _UPPER_LIP, reaches=(0.7, 8))
        light = 1 - shade * (1 - face.mouth.gap / max(mime.lips, face.mouth.gap)) * inside
    if mime.lids != 1:
        for eye in face.eyes:
            _part(rows, eye, mime.lids * eye.gap, _UPPER_LID, reaches=(0.9, 0.5))
    if any(mime.turn):
        relief = _relief(face)
        columns = columns - mime.turn[0] * relief
        rows -= mime.turn[1] * relief
    if any(mime.chew):
        jaw = _bump(face, below=0.08, width=0.06, height=0.025)
        columns = columns - mime.chew[0] * jaw
        rows -= mime.chew[1] * jaw
    grey = cv2.remap(grey, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return grey if light is None else cv2.multiply(grey, light, dtype=cv2.CV_8U)


def _relief(face: Face) -> np.ndarray:
    """Return how far each pixel stands out: a dome, and on it a nose that is 1 high."""
    return 0.75 * _bump(face, -0.15, 0.15, 0.35) + 0.25 * _bump(face, -0.15, 0.008, 0.015)


def _bump(face: Face, below: float, width: float, height: float) -> np.ndarray:
    """Return a hill below the mouth. It falls to 1/e at those squares of the face's height."""
    across = ((_ALONG - face.mouth.x) / face.height) ** 2
    down = ((_ALONG - face.mouth.top) / face.height - below) ** 2
    return np.outer(np.exp(-down / height), np.exp(-across / width))


def _part(
    rows: np.ndarray, slit: Slit, gap: float, upper: float, reaches: tuple[float, float]
) -> np.ndarray:
    """Shift the rows that pixels are taken from, so that a slit gets a new gap. Return its mask.

    The skin above and below goes along, as far as `reaches` in the slit's half widths.
    """
    down = _ALONG[:, None] - slit.top
    spread = slit.half_width + np.maximum(down - gap, 0)  # a jaw is wider than its mouth
    opening = (gap - slit.gap) * np.maximum(1 - ((_ALONG - slit.x) / spread) ** 2, 0)
    below_top = down + upper * opening
    width = np.maximum(slit.gap + opening, 0.01)
    through = (below_top / width).clip(0, 1)
    above, below = (reach * slit.half_width for reach in reaches)
    fading = np.maximum(1 - np.maximum(-below_top / above, (below_top - width) / below), 0)
    rows += opening * (upper - through) * np.minimum(fading, 1)
    return (np.minimum(below_top, width - below_top) + 0.3).clip(0, 1) * (opening > 0)
