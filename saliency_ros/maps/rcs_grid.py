"""The coarse half of `rcs`: how much of each colour level surrounds each place.

Per Lab channel, S(q) = Σp |I(p) - I(q)| / ‖p - q‖ is close to Σk w_k(q) · |level_k - I(q)| for a
few well-placed levels, and the weights w_k are smooth in q. This module finds the levels, and the
weights at the nodes of a grid, from a fixed number of samples.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from saliency_ros.base.jit import kernel
from saliency_ros.maps.blur import blur_row
from saliency_ros.maps.lab import UNIT, convert_run

LEVELS = 6
WEIGHT_UNIT = 24_000  # a weight of 1 in 16-bit form, with room for a little more
_CELLS = 12  # between the grid's nodes, along the longer side
_PATCHES = 16  # in which samples are pooled, along the longer side
_SIDE = 4  # samples along the side of a patch
_BINS = 512  # half a Lab unit each, from -128


class Grid(NamedTuple):
    """In 16 bits: levels (3, LEVELS) and weights (rows, columns, 3, LEVELS), `cell` px apart."""

    levels: np.ndarray
    weights: np.ndarray
    cell: int


def surround_grid(bgr: np.ndarray) -> Grid:
    """Weights sum to 1 per channel at the image's centre, so that S is a mean contrast there."""
    rows, columns, nearness, cell = _layout(*bgr.shape[:2])
    (height, width), (down, across, patches) = bgr.shape[:2], nearness.shape
    colours = np.empty((3, _SIDE**2 * patches), np.uint8)
    scratch = np.empty((2, 3 * width + 6), np.uint8), np.empty((3, width), np.uint8)
    _sample(bgr.reshape(height, -1), rows, columns, *scratch, colours)
    samples, levels = np.empty(colours.shape, np.int16), np.empty((3, LEVELS), np.int16)
    convert_run(colours, np.empty(colours.shape, f32), samples)
    _place_levels(samples, np.zeros((3, _BINS), f32), levels)
    weights, counts = (
        np.empty((down, across, 3, LEVELS), np.int16),
        np.zeros((3, LEVELS, patches), f32),
    )
    counts[:, 0] = _SIDE**2
    _weigh(samples.reshape(3, -1, patches), levels, nearness, counts, weights)
    return Grid(levels, weights, cell)


@lru_cache(maxsize=8)
def _layout(height: int, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Where to sample, patch by patch, and 1/r from every node to every patch."""
    longer = max(height, width)
    down, across = (max(1, round(_PATCHES * side / longer)) for side in (height, width))
    # A fixed jitter keeps the samples from locking on to tiles, stripes or a Bayer pattern.
    jitter = np.random.RandomState(0).rand
    tall, wide = down * _SIDE, across * _SIDE
    rows = ((np.arange(tall) + jitter(tall)) * height / tall).astype(np.int64)
    columns = ((np.arange(wide) + jitter(tall, wide)) * width / wide).astype(np.uint32)

    cell = 4 * -(-longer // (4 * _CELLS))  # so that four rows lie in one cell
    patch_y, patch_x = np.indices((down, across)) + 0.5
    centres = patch_y * height / down + 1j * patch_x * width / across
    node_y, node_x = np.indices((-(-height // cell) + 1, -(-width // cell) + 1)) * cell

    def nearness(places: np.ndarray) -> np.ndarray:
        softening = 0.25 * longer / _PATCHES
        return 1 / np.hypot(np.abs(places[..., None] - centres.ravel()), softening)

    total = nearness(np.array(height / 2 + 1j * width / 2)).sum() * _SIDE**2
    table = (nearness(node_y + 1j * node_x) / total).astype(f32)
    return rows.reshape(down, _SIDE), columns.reshape(down, _SIDE, across, _SIDE), table, cell


@kernel
def _sample(
    interleaved: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    scratch: np.ndarray,
    planes: np.ndarray,
    colours: np.ndarray,
) -> None:
    """Fill in the blurred image's colours (3, samples of a patch · patches)."""
    down, _, across, _ = columns.shape
    for patch_y in range(down):
        for step_y in range(_SIDE):
            blur_row(interleaved, rows[patch_y, step_y], scratch, planes)
            for patch_x in range(across):
                for step_x in range(_SIDE):
                    x = columns[patch_y, step_y, patch_x, step_x]
                    at = ((step_y * _SIDE + step_x) * down + patch_y) * across + patch_x
                    for channel in range(3):
                        colours[channel, np.uint64(at)] = planes[channel, x]


@kernel
def _place_levels(samples: np.ndarray, histograms: np.ndarray, levels: np.ndarray) -> None:
    """Space the levels by the square root of the histogram, which evens out the error."""
    for channel in range(len(levels)):
        density = histograms[channel]
        for value in samples[channel]:
            density[np.uint64(2 * value // UNIT + _BINS // 2)] += f32(1)
        total = f32(0)
        for i in range(_BINS):
            density[i] = np.sqrt(density[i])
            total += density[i]
        i, passed = 0, f32(0)
        for k in range(levels.shape[1]):
            wanted = total * (0.05 + 0.9 * k / (LEVELS - 1))
            while passed + density[i] < wanted:
                passed += density[i]
                i += 1
            levels[channel, k] = (i + (wanted - passed) / density[i] - _BINS // 2) * UNIT / 2


@kernel
def _weigh(
    samples: np.ndarray,
    levels: np.ndarray,
    nearness: np.ndarray,
    counts: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Share each sample between the two levels around it, and sum over the patches by 1/r."""
    down, across, patches = nearness.shape
    channels, count = levels.shape  # as constants, these would unroll and slow the compiler
    for channel in range(channels):
        values = samples[channel]
        for k in range(1, count):
            below = f32(levels[channel, k - 1])
            slope = f32(1) / max(f32(levels[channel, k]) - below, f32(1))
            for i in range(len(values)):
                for patch in range(patches):
                    rise = (f32(values[i, patch]) - below) * slope
                    counts[channel, k, patch] += min(max(rise, f32(0)), f32(1))
            for patch in range(patches):
                counts[channel, k - 1, patch] -= counts[channel, k, patch]
    for y in range(down):
        for x in range(across):
            for channel in range(channels):
                for k in range(count):
                    total = f32(0)
                    for patch in range(patches):
                        total += nearness[y, x, patch] * counts[channel, k, patch]
                    weights[y, x, channel, k] = total * WEIGHT_UNIT
