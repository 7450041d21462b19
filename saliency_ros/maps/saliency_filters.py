"""Saliency Filters (Perazzi et al. 2012): colours that are unique and not spread out."""

from typing import NamedTuple

import numpy as np

from saliency_ros.maps.superpixels import Superpixels, affinity, colour_spread
from saliency_ros.maps.upsampling import upsample

SIGMA_POSITION = 0.25  # of the longer side
SIGMA_EDGE = 24.0  # Lab units, in upsampling
COMPACTNESS = 20.0


class Constants(NamedTuple):
    """Saliency is U^power · exp(-k·D), with D over colours alike within sigma_colour."""

    power: float
    k: float
    sigma_colour: float


PUBLISHED = Constants(1.0, 3.0, 20.0)
TUNED = Constants(0.5, 4.0, 12.0)  # the root puts uniqueness in Lab units


def saliency_filters(
    elements: Superpixels, guide: np.ndarray, constants: Constants, *, per_channel: bool
) -> np.ndarray:
    """Return (3, H, W) maps, one for each Lab channel, or (1, H, W), at the Lab guide's size.

    The channels share one distribution and one scale: apart, a channel that holds only noise
    would count as much as the others.
    """
    colours = elements.colours
    near = affinity(elements.positions, SIGMA_POSITION, elements.areas)
    uniqueness = np.einsum("cij,ij->ci", (colours[:, :, None] - colours[:, None]) ** 2, near)
    if not per_channel:
        uniqueness = uniqueness.sum(0, keepdims=True)
    spread = colour_spread(elements, constants.sigma_colour)
    distribution = (spread - spread.min()) / max(np.ptp(spread), 1e-9)
    values = uniqueness**constants.power * np.exp(-constants.k * distribution)
    values /= max(values.sum(0).max(), 1e-9)
    shape = (-1, *elements.grid)
    return upsample(values.reshape(shape), colours.reshape(shape), guide, SIGMA_EDGE, reach=2)
