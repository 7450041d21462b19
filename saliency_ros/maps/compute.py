"""The one door to all methods: reduce the frame, run the method, scale its map."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

import numpy as np

from saliency_ros.base.resize import reduced, resized
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.rotations import quarter_turned
from saliency_ros.maps.exposure import brightened, noise_contrast
from saliency_ros.maps.rcs import rcs
from saliency_ros.maps.scaling import coarse, normalise, visibility
from saliency_ros.parameters.definitions import updated
from saliency_ros.parameters.methods import METHODS
from saliency_ros.parameters.settings import Settings

_DEFAULTS = Settings()
_CONTRAST_SIDE = 160
_module = cache(import_module)


class Map(NamedTuple):
    """One method's answer."""

    values: np.ndarray  # in [0, 1], at the working size or smaller
    contrast: np.ndarray  # a coarse grid in Lab units, lowered where the frame is noisy
    salient: bool = True  # whether anything reaches `fixation.min_contrast`


def compute_map(bgr: np.ndarray, settings: Settings, roll: float | None = None) -> Map:
    """Run the chosen method on 8-bit BGR, reduced to `max_side`. `roll` overrides `camera.roll`."""
    given = reduced(bgr, settings.max_side)
    bgr = brightened(given)
    method = METHODS[settings.method]
    function = getattr(_module(f"saliency_ros.maps.{method.module}"), settings.method)
    arguments = [getattr(settings, name) for name in method.settings]
    roll = settings.camera.roll if roll is None else roll
    turn = roll if method.upright else 0.0
    values = quarter_turned(function(quarter_turned(bgr, turn), *arguments), -turn)
    cells = coarse(values)
    contrast = cells if method.lab_units else coarse(rcs(reduced(bgr, _CONTRAST_SIDE)))
    minimum = settings.fixation.min_contrast
    if bgr is not given and (noise := noise_contrast(bgr)) > minimum > 0:
        contrast = contrast * np.float32(minimum / noise)
    seen = visibility(contrast, minimum)
    normalise(values, cells, seen, settings.threads)
    return Map(values, contrast, seen == 1)


def saliency_map(image: np.ndarray, method: str = "rcs", **parameters: object) -> np.ndarray:
    """Return the float32 (H, W) saliency in [0, 1] of a BGR, BGRA or grey array.

    The array may be 8-bit, 16-bit, or float in [0, 1]. Keywords are the node's parameters, as in
    `max_side=0` or `**{"lgoh.radius": 20}`. Bad input raises InputError, a ValueError.
    """
    bgr = Frame(image).bgr
    settings = updated(_DEFAULTS, {"method": method, **parameters})
    return resized(compute_map(bgr, settings).values, bgr.shape)
