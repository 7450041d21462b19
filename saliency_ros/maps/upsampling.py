"""Joint bilateral upsampling (Kopf et al. 2007), from a grid of pixels or superpixels."""

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64

from saliency_ros.base.jit import contiguous, kernel


def upsample(
    values: np.ndarray, colours: np.ndarray, guide: np.ndarray, sigma: float, reach: int = 1
) -> np.ndarray:
    """Bring values (C, h, w) of elements with Lab colours (3, h, w) to a Lab guide (3, H, W).

    A pixel takes the mean of the elements within `reach` cells, weighted by a tent in position
    and by (1 + Δ²/σ²)⁻² in colour, so the result's edges are the guide's.
    """
    source = contiguous(np.concatenate([colours, values]), f32)
    rows, row_weights = _taps(source.shape[1], guide.shape[1], reach)
    columns, column_weights = _taps(source.shape[2], guide.shape[2], reach)
    return _blend(
        source, contiguous(guide, f32), float(sigma), rows, row_weights, columns, column_weights
    )


def _taps(coarse: int, fine: int, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the coarse indices and tent weights (2·reach, fine) for each fine index."""
    at = (np.arange(fine) + 0.5) * coarse / fine - 0.5
    index = np.floor(at) + np.arange(1 - reach, 1 + reach)[:, None]
    weight = 1 - np.abs(index - at) / reach
    return np.clip(index, 0, coarse - 1).astype(np.uint32), weight.astype(f32)


@kernel
def _blend(
    source: np.ndarray,
    guide: np.ndarray,
    sigma: float,
    rows: np.ndarray,
    row_weights: np.ndarray,
    columns: np.ndarray,
    column_weights: np.ndarray,
) -> np.ndarray:
    planes, taps, (_, height, width) = len(source), len(rows), guide.shape
    out = np.zeros((planes - 3, height, width), f32)
    # The source rows in use, repeated to the guide's width so that the loops below vectorise.
    wide, held = np.empty((taps, taps, planes, width), f32), np.full(taps, -1)
    weights, total = np.empty(width, f32), np.empty(width, f32)
    sharpness = f32(1 / sigma**2)
    for y in range(height):
        total[:] = 0
        for i in range(taps):
            row, slot = rows[i, y], u64(rows[i, y] % taps)
            if held[slot] != row:
                held[slot] = row
                for j in range(taps):
                    for plane in range(planes):
                        for x in range(width):
                            wide[slot, j, plane, x] = source[plane, row, columns[j, x]]
            for j in range(taps):
                for x in range(width):
                    squared = f32(0)
                    for channel in range(3):
                        squared += (guide[channel, y, x] - wide[slot, j, channel, x]) ** 2
                    unlike = (f32(1) + squared * sharpness) ** 2
                    weights[x] = row_weights[i, y] * column_weights[j, x] / unlike
                    total[x] += weights[x]
                for plane in range(planes - 3):
                    for x in range(width):
                        out[plane, y, x] += weights[x] * wide[slot, j, plane + 3, x]
        for plane in range(planes - 3):
            for x in range(width):
                out[plane, y, x] /= total[x]
    return out
