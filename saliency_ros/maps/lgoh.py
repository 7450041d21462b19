"""LGOH saliency (Lin et al.): global rarity of colour, raised where gradients vary locally."""

import numpy as np

from saliency_ros.base.resize import fitted, reduced, resized
from saliency_ros.maps.gradient_histograms import local_saliency, stride_for
from saliency_ros.maps.lab import to_lab
from saliency_ros.maps.saliency_filters import COMPACTNESS, SIGMA_EDGE, TUNED, saliency_filters
from saliency_ros.maps.superpixels import superpixels
from saliency_ros.maps.upsampling import upsample
from saliency_ros.parameters.settings import LgohSettings

SCALES = (400, 252, 159, 100, 63, 40)  # superpixels, from the finest scale to the coarsest
GLOBAL_SIDE = 160  # the longer side at the finest scale


def lgoh(bgr: np.ndarray, settings: LgohSettings) -> np.ndarray:
    """Return the fourth root of eq. 9, whose own fourth power would leave little in 8 bits."""
    lab = to_lab(bgr)
    channels = _global_saliency(bgr, lab)
    if settings.local_weight:
        local = np.stack([local_saliency(one, settings, stride_for(settings)) for one in lab])
        local *= settings.local_weight / max(local.max(), 1e-9)
        for channel, gain in zip(channels, np.exp(local), strict=True):
            channel *= resized(gain, channel.shape)  # eq. 8
    return saturated(np.sqrt(channels.sum(0)))


def _global_saliency(bgr: np.ndarray, lab: np.ndarray) -> np.ndarray:
    """Return eq. 7 for each channel: Saliency Filters summed over six scales, and squared."""
    small = reduced(bgr, GLOBAL_SIDE)
    guide = to_lab(small)
    total = np.zeros_like(guide)
    for count in SCALES:
        shape = fitted(small.shape, max(small.shape[:2]) * (count / SCALES[0]) ** 0.5)
        elements = superpixels(to_lab(resized(small, shape)), count, COMPACTNESS)
        total += saliency_filters(elements, guide, TUNED, per_channel=True)
    channels = upsample(total, guide, lab, SIGMA_EDGE)
    return np.square(channels, out=channels)


def saturated(values: np.ndarray) -> np.ndarray:
    """Clip the top 3% of pixels, by at most half, so that one hot spot does not dim its object."""
    ceiling = max(float(np.quantile(values[::4, ::4], 0.97)), float(values.max()) / 2)
    return np.minimum(values, np.float32(ceiling))
