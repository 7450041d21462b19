"""SLIC superpixels (Achanta et al. 2012): k-means in colour and position, seeded on a grid."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64

from saliency_ros.base.jit import contiguous, kernel


class Superpixels(NamedTuple):
    """Labels (H, W), and per superpixel its mean Lab (3, N), mean (y, x) (2, N) and area (N).

    Positions are shares of the longer side. Superpixels keep the order of their seeds, so N
    reshapes to the (rows, columns) of `grid`.
    """

    labels: np.ndarray
    colours: np.ndarray
    positions: np.ndarray
    areas: np.ndarray
    grid: tuple[int, int]


def superpixels(lab: np.ndarray, count: int, compactness: float, rounds: int = 4) -> Superpixels:
    """Cut Lab planes (3, H, W) into about `count`; one seed spacing costs `compactness` in Lab."""
    height, width = lab.shape[1:]
    spacing = max(1.0, (height * width / count) ** 0.5)
    rows = min(max(1, round(height / spacing)), count)
    columns = min(max(1, round(width / spacing)), count)
    seed_y, seed_x = np.arange(height) * rows // height, np.arange(width) * columns // width
    labels = (seed_y[:, None] * columns + seed_x).astype(np.int32)
    centres = np.zeros((6, rows * columns), f32)
    lab = contiguous(lab, f32)
    _recentre(lab, labels, centres)
    for _ in range(rounds):
        _assign(lab, centres, spacing, (compactness / spacing) ** 2, labels)
        _recentre(lab, labels, centres)
    positions = centres[3:5] / f32(max(height, width))
    return Superpixels(labels, centres[:3], positions, centres[5], (rows, columns))


def affinity(features: np.ndarray, sigma: float, areas: np.ndarray) -> np.ndarray:
    """Return Gaussian weights (N, N) between features (F, N), by area; each row sums to 1."""
    exponent = squared_distances(features)
    exponent *= f32(-0.5 / sigma**2)
    # The floor keeps out subnormal numbers, which are slow to multiply.
    weights = cv2.exp(np.maximum(exponent, f32(-40), out=exponent))
    weights *= areas + f32(1e-3)
    weights /= weights.sum(1, keepdims=True)
    return weights


@kernel
def squared_distances(features: np.ndarray) -> np.ndarray:
    """Return the squared distance (N, N) between each two columns of features (F, N)."""
    count = features.shape[1]
    squares = np.zeros((count, count), f32)
    for i in range(count):
        for f in range(len(features)):
            for j in range(count):
                squares[i, j] += (features[f, i] - features[f, j]) ** 2
    return squares


def means(elements: Superpixels, values: np.ndarray) -> np.ndarray:
    """Return the mean of an image (H, W) over each superpixel."""
    sums = np.bincount(elements.labels.ravel(), values.ravel(), len(elements.areas))
    return sums / np.maximum(elements.areas, 1)


def colour_spread(elements: Superpixels, sigma: float) -> np.ndarray:
    """Return, for each superpixel, the variance of the positions where its colour occurs."""
    alike, positions = affinity(elements.colours, sigma, elements.areas), elements.positions
    centres = np.einsum("ij,aj->ai", alike, positions)
    return np.maximum(np.einsum("ij,j->i", alike, (positions**2).sum(0)) - (centres**2).sum(0), 0)


@kernel
def _assign(
    lab: np.ndarray, centres: np.ndarray, reach: float, stiffness: float, labels: np.ndarray
) -> None:
    """Give each pixel to the nearest of the centres that lie within `reach` along both axes."""
    height, width = labels.shape
    best = np.full((height, width), np.inf, f32)
    for k in range(centres.shape[1]):
        light, a, b = centres[0, k], centres[1, k], centres[2, k]
        cy, cx = centres[3, k], centres[4, k]
        left, right = max(int(np.ceil(cx - reach)), 0), min(int(cx + reach) + 1, width)
        top, bottom = max(int(np.ceil(cy - reach)), 0), min(int(cy + reach) + 1, height)
        for y in range(u64(top), u64(bottom)):
            for x in range(u64(left), u64(right)):
                distance = f32(stiffness) * ((f32(y) - cy) ** 2 + (f32(x) - cx) ** 2)
                distance += (lab[0, y, x] - light) ** 2 + (lab[1, y, x] - a) ** 2
                distance += (lab[2, y, x] - b) ** 2
                labels[y, x] = np.int32(k) if distance < best[y, x] else labels[y, x]
                best[y, x] = min(distance, best[y, x])


@kernel
def _recentre(lab: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> None:
    """Move each centre (L, a, b, y, x, area) to its pixels' mean; one without pixels stays."""
    sums = np.zeros((centres.shape[1], 6), f32)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            k = u64(labels[y, x])
            for channel in range(3):
                sums[k, channel] += lab[channel, y, x]
            sums[k, 3] += f32(y)
            sums[k, 4] += f32(x)
            sums[k, 5] += f32(1)
    for i in range(len(sums)):
        centres[5, i] = sums[i, 5]
        if sums[i, 5] > 0:
            for feature in range(5):
                centres[feature, i] = sums[i, feature] / sums[i, 5]


@kernel
def smooth(labels: np.ndarray, links: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Minimise Σ (x_i - values_i)² + Σ links_ij (x_i - x_j)² over superpixels that touch."""
    count = len(values)
    touching = np.zeros((count, count), np.bool_)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            here = u64(labels[y, x])
            for other in (u64(labels[max(y - 1, 0), x]), u64(labels[y, max(x - 1, 0)])):
                touching[here, other] = touching[other, here] = True
    neighbours, degrees = np.empty((count, count), u64), np.zeros(count, np.int64)
    for i in range(count):
        for j in range(count):
            if touching[i, j] and i != j:
                neighbours[i, degrees[i]] = j
                degrees[i] += 1
    smoothed = values.copy()
    for _ in range(30):  # over-relaxed Gauss-Seidel
        for i in range(count):
            pull, total = values[i], 1.0
            for n in range(degrees[i]):
                link = links[i, neighbours[i, n]]
                pull, total = pull + link * smoothed[neighbours[i, n]], total + link
            smoothed[i] += 1.6 * (pull / total - smoothed[i])
    return smoothed
