"""LGOH's local term, eq. 1–6: the variance of gradient histograms on rings around each pixel."""

import cv2
import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64

from saliency_ros.base.jit import contiguous, kernel
from saliency_ros.parameters.settings import LgohSettings

# Added to each histogram's length, in Lab units a pixel: flat areas give 0 instead of 0/0.
FLAT = 0.5


def stride_for(settings: LgohSettings) -> int:
    """Return how far apart histograms may lie: the narrowest Gaussian's σ."""
    return max(1, int(settings.radius / settings.rings / 2 + 0.5))


def local_saliency(channel: np.ndarray, settings: LgohSettings, stride: int) -> np.ndarray:
    """Return eq. 4 for one Lab channel, at every `stride`-th pixel.

    Sums and squares are gathered ring by ring; the N·M·K descriptor itself is never built.
    """
    orientations = _orientation_maps(contiguous(channel, f32), settings.bins, stride)
    means = np.zeros_like(orientations)
    squares, total = np.zeros((2, *orientations.shape[1:]), f32)
    angles = 2 * np.pi * np.arange(settings.points) / settings.points
    blurred = 0.0
    for ring in range(1, settings.rings + 1):
        radius = settings.radius * ring / settings.rings / stride
        more, blurred = ((radius / 2) ** 2 - blurred**2) ** 0.5, radius / 2
        side = 2 * int(np.ceil(3 * more)) + 1
        for plane in orientations:
            cv2.GaussianBlur(plane, (side, side), more, plane)
        offsets = np.rint(radius * np.stack([np.sin(angles), np.cos(angles)], 1)).astype(np.int64)
        _add_ring(
            _histograms(orientations, int(np.abs(offsets).max())), offsets, means, squares, total
        )
    # Eq. 5 with weights that sum to 1 is the mean square less the square of the mean.
    total = np.maximum(total * settings.points, 1e-9)
    variance = squares / total - np.einsum("kyx,kyx->yx", means, means) / total**2
    return np.maximum(variance, 0) / settings.bins


@kernel
def _orientation_maps(channel: np.ndarray, bins: int, stride: int) -> np.ndarray:
    """Return DAISY's maps, the positive part of each directional derivative, in block means."""
    height, width = channel.shape
    maps = np.zeros((bins, -(-height // stride), -(-width // stride)), f32)
    dx, dy = np.zeros(width, f32), np.zeros(width, f32)
    pooled = np.zeros((bins, maps.shape[2] * stride), f32)
    for block in range(maps.shape[1]):
        pooled[:] = 0
        for y in range(block * stride, min((block + 1) * stride, height)):
            here, below = channel[y], channel[min(y + 1, height - 1)]
            for x in range(width - 1):
                dx[x] = here[x + 1] - here[x]
            for x in range(width):
                dy[x] = below[x] - here[x]
            for k in range(bins):
                cos, sin = f32(np.cos(2 * np.pi * k / bins)), f32(np.sin(2 * np.pi * k / bins))
                for x in range(width):
                    pooled[k, x] += max(cos * dx[x] + sin * dy[x], f32(0))
        for k in range(bins):
            for i in range(stride):
                for x in range(maps.shape[2]):
                    maps[k, block, x] += pooled[k, u64(x * stride + i)] * f32(1 / stride**2)
    return maps


@kernel
def _histograms(orientations: np.ndarray, margin: int) -> np.ndarray:
    """Return the K normalised bins, their sum and their squared length, with repeated edges."""
    bins, height, width = orientations.shape
    out = np.empty((height, bins + 2, width + 2 * margin), f32)
    scale = np.empty(width, f32)
    for y in range(height):
        inner = out[y, bins, margin:], out[y, bins + 1, margin:]
        scale[:] = 0
        for k in range(bins):
            for x in range(width):
                scale[x] += orientations[k, y, x] ** 2
        for x in range(width):
            squared, scale[x] = scale[x], f32(1) / (np.sqrt(scale[x]) + f32(FLAT))
            inner[0][x], inner[1][x] = 0, squared * scale[x] ** 2
        for k in range(bins):
            for x in range(width):
                out[y, k, u64(x + margin)] = value = orientations[k, y, x] * scale[x]
                inner[0][x] += value
        for k in range(bins + 2):
            out[y, k, :margin] = out[y, k, margin]
            out[y, k, margin + width :] = out[y, k, margin + width - 1]
    return out


@kernel
def _add_ring(
    histograms: np.ndarray,
    offsets: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    total: np.ndarray,
) -> None:
    """Add one ring's sums to the running ones, weighted by the ring's mass (eq. 6)."""
    bins, height, width = means.shape
    margin = (histograms.shape[2] - width) // 2
    ring = np.empty((bins + 2, width), f32)
    for y in range(height):
        ring[:] = 0
        for m in range(len(offsets)):
            row, left = u64(min(max(y + offsets[m, 0], 0), height - 1)), u64(margin + offsets[m, 1])
            for k in range(bins + 2):
                for x in range(u64(width)):
                    ring[k, x] += histograms[row, k, left + x]
        for k in range(bins):
            for x in range(width):
                means[k, y, x] += ring[bins, x] * ring[k, x]
        for x in range(width):
            squares[y, x] += ring[bins, x] * ring[bins + 1, x]
            total[y, x] += ring[bins, x]
