"""Random centre-surround saliency as printed by Vikram, Tscherepanow and Wrede (2011)."""

import cv2
import numpy as np
from numpy import uint64 as u64

from saliency_ros.base.errors import InputError
from saliency_ros.base.jit import contiguous, inline, kernel
from saliency_ros.maps.lab import to_lab
from saliency_ros.parameters.settings import SampledSettings

MAX_PAIRS = 4 * 10**9  # per channel: the paper's Δ on a 1920×1080 frame


def rcs_sampled(bgr: np.ndarray, settings: SampledSettings) -> np.ndarray:
    """Return the norm of the three channels' median-filtered sums. Cost is quadratic in pixels."""
    height, width = bgr.shape[:2]
    delta1, delta2 = (max(1, round(d * height * width)) for d in (settings.delta1, settings.delta2))
    if delta1 * delta2 > MAX_PAIRS:
        raise InputError(
            f"rcs_sampled would visit {delta1 * delta2:.1e} pairs of pixels, over its limit of "
            f"{MAX_PAIRS:.0e}: lower max_side or the deltas, or use rcs"
        )
    random = np.random.RandomState(settings.seed)
    keypoints = _keypoints(bgr) if settings.receptors == "sift" else []
    squares = np.zeros((height, width), np.float32)
    for channel in to_lab(cv2.GaussianBlur(bgr, (settings.gaussian,) * 2, 0)):
        receptors = contiguous(random.choice(keypoints or height * width, delta1), np.int64)
        seed = int(random.randint(2**31))
        sums = _accumulate(channel, receptors, delta2, seed, settings.distance_weighting)
        squares += _median(sums, settings.median) ** 2
    return np.sqrt(squares)


def _keypoints(bgr: np.ndarray) -> list[int]:
    """Return the flat indices of the SIFT keypoints; a featureless image has none."""
    found = cv2.SIFT_create().detect(bgr, None)  # type: ignore[attr-defined]
    return sorted(int(point.pt[1]) * bgr.shape[1] + int(point.pt[0]) for point in found)


def _median(sums: np.ndarray, side: int) -> np.ndarray:
    if side <= 5:
        return cv2.medianBlur(sums, side)
    # OpenCV has wider medians only for 8 bits.
    step = max(float(sums.max()), 1e-9) / 255
    return cv2.medianBlur(cv2.convertScaleAbs(sums, alpha=1 / step), side) * np.float32(step)


@inline
def _splitmix(counter: u64) -> u64:
    """Hash a counter to 64 random bits (SplitMix64), with no state to share between threads."""
    bits = counter * u64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return bits ^ (bits >> u64(31))


@kernel
def _accumulate(
    channel: np.ndarray, receptors: np.ndarray, draws: int, seed: int, weighted: bool
) -> np.ndarray:
    """For each receptor p, add eq. 1, |I(p) - I(q)| / ‖p - q‖, at `draws` random pixels q."""
    height, width = channel.shape
    sums = np.zeros((height, width), np.float32)
    counter = u64(seed) << u64(32)
    for receptor in receptors:
        py, px = receptor // width, receptor % width
        stimulus = channel[py, px]
        for _ in range(draws):
            counter += u64(1)
            bits = _splitmix(counter)
            qy = (bits >> u64(32)) * u64(height) >> u64(32)
            qx = (bits & u64(0xFFFFFFFF)) * u64(width) >> u64(32)
            squared = (np.int64(qy) - py) ** 2 + (np.int64(qx) - px) ** 2
            if squared > 0:
                distance = np.sqrt(np.float32(squared)) if weighted else np.float32(1)
                sums[qy, qx] += abs(stimulus - channel[qy, qx]) / distance
    return sums
