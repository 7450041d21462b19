"""From a method's own units to [0, 1], without blowing a blank wall's noise up to 1."""

import numpy as np
from numpy import float32 as f32

from saliency_ros.base.bands import in_bands
from saliency_ros.base.jit import kernel
from saliency_ros.base.resize import taps

_CELLS = 80  # along the longer side of the coarse lattice


def normalise(raw: np.ndarray, cells: np.ndarray, top: float, threads: int = 1) -> None:
    """Stretch a contiguous float32 map to [0, top] in place, by the range of its coarse cells.

    A lone pixel beyond that range is clipped, and so cannot dim the rest of the map.
    """
    low, high = float(cells.min()), float(cells.max())
    gain = 1 / (high - low) if high - low > 1e-4 * high else 0.0
    in_bands(
        lambda first, end: _stretch(raw[first:end].ravel(), low, gain, top), raw.shape, threads
    )


def sampled_median(grid: np.ndarray) -> float:
    """Return the median of every third cell each way."""
    values = grid[::3, ::3].flatten()
    values.partition(len(values) // 2)
    return float(values[len(values) // 2])


def ramp(grid: np.ndarray, start: float) -> np.ndarray:
    """Rise from 0 at `start` to 1 at twice that."""
    return np.minimum(np.maximum(grid * np.float32(1 / max(start, 1e-6)) - 1, 0), 1)


def visibility(contrast: np.ndarray, minimum: float) -> float:
    """Return 1 for a coarse grid with something to see, fading to 0 at half the minimum contrast.

    Noise and an even texture have contrast too, but nothing in them rises above the rest.
    """
    peak = float(contrast.max())
    seen = min(peak, 1.25 * (peak - sampled_median(contrast)))
    return 1.0 if seen >= minimum else max(2 * seen / minimum - 1, 0.0) ** 2


@kernel
def _stretch(values: np.ndarray, low: float, gain: float, top: float) -> None:
    slope, offset = f32(gain * top), f32(-low * gain * top)
    for i in range(len(values)):
        values[i] = min(max(values[i] * slope + offset, f32(0)), f32(top))


def coarse(contrast: np.ndarray) -> np.ndarray:
    """Return means of four pixels spread over each cell of a lattice, which noise hardly lifts."""
    height, width = contrast.shape
    step = max(1, max(height, width) // _CELLS)
    cells = np.empty((max(1, height // step), max(1, width // step)), f32)
    _average_taps(contrast, taps(height, len(cells), 2), taps(width, cells.shape[1], 2), cells)
    return cells


@kernel
def _average_taps(
    image: np.ndarray, down: np.ndarray, across: np.ndarray, cells: np.ndarray
) -> None:
    for row in range(len(down)):
        upper, lower = down[row, 0], down[row, 1]
        for column in range(len(across)):
            left, right = across[column, 0], across[column, 1]
            total = (
                image[upper, left] + image[upper, right] + image[lower, left] + image[lower, right]
            )
            cells[row, column] = total * f32(0.25)
