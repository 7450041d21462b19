"""Whole objects: `rcs` joined with enclosure and compactness, over a graph of superpixels.

A figure is cut off from the border by a colour barrier, has contrast, and has a colour that is
not spread over the view. The product of these cues is smoothed between alike neighbours and
pushed apart at Otsu's threshold. Corners then mark where on the figure there is most to see.
"""

from collections.abc import Collection

import cv2
import numpy as np
from numpy import float32 as f32

from saliency_ros.base.resize import reduced, resized
from saliency_ros.maps.barrier import barrier_distance
from saliency_ros.maps.lab import to_lab
from saliency_ros.maps.rcs import rcs
from saliency_ros.maps.superpixels import (
    Superpixels,
    colour_spread,
    means,
    smooth,
    squared_distances,
    superpixels,
)
from saliency_ros.maps.upsampling import upsample

PARTS = ("barrier", "border", "rcs", "compactness", "smoothing", "sharpening", "detail")

_SIDE = 128  # the longer side at which the cues are found
_EDGE_SIDE = 320  # and up to which their edges are restored
_SUPERPIXELS = 300
_ALIKE = 9.0  # Lab units: the width of every Gaussian on colour
_FOREIGN = 20.0  # Lab units from the other sides' colours, beyond which a border is not ground


def figure_ground(bgr: np.ndarray, without: Collection[str] = ()) -> np.ndarray:
    """Return the map at the image's size. `without` names PARTS to leave out, for an ablation."""
    small = reduced(bgr, _SIDE)
    lab = to_lab(small)
    elements = superpixels(lab, _SUPERPIXELS, compactness=10, rounds=3)
    squares = squared_distances(elements.colours)

    figure = np.ones(len(squares))
    if "barrier" not in without:
        entry = _border_cost(elements, squares) * ("border" not in without)
        barrier = barrier_distance(to_lab(cv2.medianBlur(small, 5)), entry[elements.labels])
        figure *= (_unit(means(elements, barrier.sum(0))) + 0.05) ** 0.8
    if "rcs" not in without:
        figure *= (_unit(means(elements, rcs(small))) + 0.05) ** 0.3
    if "compactness" not in without:
        figure *= np.exp(-_unit(np.sqrt(colour_spread(elements, _ALIKE))))
    if "smoothing" not in without:
        links = cv2.exp(np.maximum(squares * f32(-0.5 / _ALIKE**2), f32(-40))) * f32(6) + f32(0.06)
        figure = smooth(elements.labels, links, figure)
    figure = _unit(figure) if "sharpening" in without else _sharpened(_unit(figure), elements)

    shape = (-1, *elements.grid)
    values = upsample(figure.reshape(shape), elements.colours.reshape(shape), lab, _ALIKE, reach=2)
    if "detail" not in without:
        values = (values + _unit(_detail(small) * (values + 0.2))) / 2
    values = upsample(values, lab, to_lab(reduced(bgr, _EDGE_SIDE)), _ALIKE)
    return resized(values[0], bgr.shape)


def _border_cost(elements: Superpixels, squares: np.ndarray) -> np.ndarray:
    """Return how surely each superpixel is not ground, whose colours show on several sides.

    That is the median over the four sides of the distance to the side's nearest colours. A path
    that starts there pays this, so an object that an edge or a corner cuts is not lost.
    """
    labels = elements.labels
    sides = (labels[0], labels[-1], labels[:, 0], labels[:, -1])
    nearest = [np.sqrt(np.sort(squares[:, np.unique(side)])[:, :3]).mean(1) for side in sides]
    return np.maximum(np.sort(nearest, 0)[1:3].mean(0) - f32(_FOREIGN), f32(0))


def _sharpened(figure: np.ndarray, elements: Superpixels) -> np.ndarray:
    levels = (figure * 255).astype(np.uint8)[elements.labels]
    threshold = cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0] / 255
    return _unit(0.2 * figure + 0.8 / (1 + np.exp(12 * (threshold - figure))))


def _detail(bgr: np.ndarray) -> np.ndarray:
    corners = cv2.cornerMinEigenVal(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), 3)
    return cv2.GaussianBlur(np.sqrt(np.maximum(corners, 0)), (0, 0), 2.5)


def _unit(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / max(np.ptp(values), 1e-9)
