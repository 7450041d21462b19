"""The one door to all methods: reduce the frame, run the method, scale its map."""

from importlib import import_module
from typing import NamedTuple

import numpy as np

from saliency_ros.base.resize import reduced, resized
from saliency_ros.frames.frame import Frame
from saliency_ros.maps.rcs import rcs
from saliency_ros.maps.scaling import coarse, normalise, visibility
from saliency_ros.parameters.definitions import updated
from saliency_ros.parameters.methods import METHODS
from saliency_ros.parameters.settings import Settings

_DEFAULTS = Settings()


class Map(NamedTuple):
    """Values in [0, 1] at the working size, and a coarse grid of contrast in Lab units."""

    values: np.ndarray
    contrast: np.ndarray


def compute_map(bgr: np.ndarray, settings: Settings) -> Map:
    """Run the chosen method on 8-bit BGR, reduced to `max_side`."""
    bgr = reduced(bgr, settings.max_side)
    method = METHODS[settings.method]
    function = getattr(import_module(f"saliency_ros.maps.{method.module}"), settings.method)
    values = function(bgr, *(getattr(settings, name) for name in method.settings))
    cells = coarse(values)
    contrast = cells if method.lab_units else coarse(rcs(reduced(bgr, 160)))
    normalise(values, cells, visibility(contrast, settings.fixation.min_contrast), settings.threads)
    return Map(values, contrast)


def saliency_map(image: np.ndarray, method: str = "rcs", **parameters: object) -> np.ndarray:
    """Return the float32 (H, W) saliency in [0, 1] of a BGR, BGRA or grey array.

    The array may be 8-bit, 16-bit, or float in [0, 1]. Keywords are the node's parameters, as in
    `max_side=0` or `**{"lgoh.radius": 20}`. Bad input raises InputError, a ValueError.
    """
    bgr = Frame(image).bgr
    settings = updated(_DEFAULTS, {"method": method, **parameters})
    return resized(compute_map(bgr, settings).values, bgr.shape)
