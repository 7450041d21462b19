"""The colours of someone's head and clothes, which tell them from the next person for a while.

They stay in memory, are never published or saved, and go when the track does.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from saliency_ros.attention.sensing.observations import Observation
from saliency_ros.attention.tracking.track import Box

_BANDS = ((-0.35, 0.35, 0.3), (0.8, 1.6, 0.55), (1.6, 2.6, 0.55))  # top, bottom and half width
_SIDE = 8  # samples each way in a band
_RANKS = (12, 32, 51)  # of those samples: a dark, a middle and a light one in each channel
# In logarithms, shade changes only the brightness, so differences of hue count three times.
_LOG = 80 * np.log(np.arange(20, 276, dtype=np.float32))
_OPPONENTS = np.c_[np.full(3, 1 / 3), 3 * (np.eye(3) - 1 / 3)].astype(np.float32)
_STEPS = (np.arange(_SIDE) + 0.5) / _SIDE
_POINTS = np.array(
    [
        [(half * (2 * x - 1), top + (bottom - top) * y) for x in _STEPS for y in _STEPS]
        for top, bottom, half in _BANDS
    ],
    np.float32,
)


def colours_of(bgr: np.ndarray, box: Box, roll: float) -> np.ndarray:
    """Return levels of a head and the two bands below it. A band out of view gives NaN."""
    size = math.sqrt(box.width * box.height)
    cos = math.cos(roll) * size
    sin = math.sin(roll) * size
    matrix = np.array([(cos, sin, box.u), (-sin, cos, box.v)])
    points = cv2.transform(_POINTS, matrix)
    samples = cv2.remap(bgr, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    levels = _LOG[np.sort(samples, axis=1, kind="stable").take(_RANKS, 1)] @ _OPPONENTS
    height, width = bgr.shape[:2]
    for band, (top, bottom, _) in enumerate(_BANDS):
        middle = (top + bottom) / 2
        if not (0 <= box.u + sin * middle <= width and 0 <= box.v + cos * middle <= height):
            levels[band] = np.nan
    return levels.ravel()


def colour_distances(known: Sequence[Observation], seen: Sequence[Observation]) -> np.ndarray:
    """Return the mean difference of the levels that both have, for each known and each seen."""
    new = np.array([one.appearance for one in seen])
    old = np.array([new[0] * np.nan if one.appearance is None else one.appearance for one in known])
    differences = np.abs(old[:, None] - new)
    shared = differences >= 0
    return differences.sum(2, where=shared) / np.maximum(shared.sum(2), 1)


def mixed_colours(known: Observation, seen: Observation, share: float) -> np.ndarray | None:
    """Go a share of the way to new levels. Those that only one has are taken from that one."""
    old, new = known.appearance, seen.appearance
    if old is None or new is None:
        return new
    mixed = old + share * (new - old)
    return np.where(np.isnan(mixed), np.fmax(old, new), mixed)
