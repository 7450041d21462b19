"""sRGB to CIE Lab in true units, in arithmetic that vectorises.

Two minimax fits replace the powers of the exact conversion: a cubic for the gamma, and a ratio
of quadratics for the cube root. They stay within 1 unit of L and 3 of a and b. Both are monic,
with their leading factors folded into constants, which saves multiplications.
"""

import numpy as np
from numpy import float32 as f32

from saliency_ros.base.jit import contiguous, inline, kernel

UNIT = 128  # steps to one Lab unit in 16-bit form; any difference of two colours still fits

_GAMMA_FACTOR = 0.42549089 / 255**3
_ROOT_OFFSET = 1.65157053
# The rows of the sRGB to XYZ matrix, for blue, green and red, divided by the D65 white.
_X = (0.189828, 0.376219, 0.433953)
_Y = (0.072169, 0.715160, 0.212671)
_Z = (0.872765, 0.109477, 0.017758)


@inline
def _linear(value: f32) -> f32:
    """Undo the sRGB gamma of a value in [0, 255], up to _GAMMA_FACTOR."""
    return value * ((value + f32(323.5805)) * value + f32(6936.901))


@inline
def _mix(b: f32, g: f32, r: f32, row: tuple[float, float, float]) -> f32:
    """Apply a row of the matrix, up to its green entry."""
    return g + f32(row[0] / row[1]) * b + f32(row[2] / row[1]) * r


@inline
def _root(mix: f32, row: tuple[float, float, float]) -> f32:
    """Return Lab's cube root with its linear toe, less _ROOT_OFFSET, times 500·UNIT."""
    white, gain = 1 / (row[1] * _GAMMA_FACTOR), 500 * UNIT
    above = f32(-1.39849584 * white * gain) * mix + f32(-0.06432666 * white * white * gain)
    return above / ((mix + f32(1.19722094 * white)) * mix + f32(0.04243010 * white * white))


@inline
def _to_int16(value: f32) -> np.int32:
    """The clamp never acts, but with it narrowing is one instruction instead of three."""
    return min(max(np.int32(value), np.int32(-32768)), np.int32(32767))


@kernel
def convert_run(bgr: np.ndarray, xyz: np.ndarray, lab: np.ndarray) -> None:
    """Convert planar 8-bit colours (3, N) to int16 Lab times UNIT; `xyz` is float32 scratch."""
    # As one loop this runs out of vector registers and is a quarter slower.
    for i in range(lab.shape[1]):
        b, g, r = _linear(f32(bgr[0, i])), _linear(f32(bgr[1, i])), _linear(f32(bgr[2, i]))
        xyz[0, i], xyz[1, i], xyz[2, i] = _mix(b, g, r, _X), _mix(b, g, r, _Y), _mix(b, g, r, _Z)
    for i in range(lab.shape[1]):
        x, y, z = _root(xyz[0, i], _X), _root(xyz[1, i], _Y), _root(xyz[2, i], _Z)
        lab[0, i] = _to_int16(f32(116 / 500) * y + f32((116 * _ROOT_OFFSET - 16) * UNIT))
        lab[1, i] = _to_int16(x - y)
        lab[2, i] = _to_int16(f32(200 / 500) * (y - z))


def to_lab(bgr: np.ndarray) -> np.ndarray:
    """Convert an 8-bit BGR image to float32 planes of shape (3, H, W)."""
    lab = np.empty((3, *bgr.shape[:2]), f32)
    _convert_rows(contiguous(bgr, np.uint8).reshape(len(bgr), -1), lab)
    return lab


@kernel
def _convert_rows(rows: np.ndarray, lab: np.ndarray) -> None:
    shape = (3, lab.shape[2])
    planes, xyz, fixed = np.empty(shape, np.uint8), np.empty(shape, f32), np.empty(shape, np.int16)
    for y in range(len(rows)):
        for x in range(shape[1]):
            for channel in range(3):
                planes[channel, x] = rows[y, 3 * x + channel]
        convert_run(planes, xyz, fixed)
        for channel in range(3):
            for x in range(shape[1]):
                lab[channel, y, x] = f32(fixed[channel, x]) * f32(1 / UNIT)
