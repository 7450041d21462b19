"""A depth image's values as metres, without its holes and without readings that cannot be true."""

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.base.resize import fitted, picked
from saliency_ros.frames.frame import Frame

NEAREST = 0.05  # metres; no depth camera reads less
FARTHEST = 50.0  # metres; more is noise, or a simulator's far plane
# Integers in tenths of a millimetre make a room seem ten times its size. A real scene hardly ever
# has nothing that is near and its median far away.
_NEAR = 5.0  # metres
_FAR = 15.0  # metres
_FEW = 0.02  # of the readings, which may be noise
_SATURATED = 65535  # some drivers' mark for no reading
_HALF_SIDE = 80  # attention reads depth at twice this along the longer side


def small_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    """Return the (height, width) at which depth is kept for frames of this shape."""
    rows, columns = fitted(shape, _HALF_SIDE)
    return 2 * rows, 2 * columns


def thinned(depth: np.ndarray, frame: Frame) -> np.ndarray:
    """Leave out the readings beyond those that are kept for this frame."""
    return picked(depth, tuple(map(min, depth.shape, small_shape(frame.bgr.shape))))


def in_metres(depth: np.ndarray, scale: float) -> np.ndarray:
    """Return float32 metres with 0 for no reading, or raise InputError if the unit is in doubt.

    `scale` is metres for each unit. With 0, uint16 is millimetres and floats are metres (REP 118).
    """
    whole_numbers = depth.dtype == np.uint16
    unit = scale or (0.001 if whole_numbers else 1.0)
    near, far = (_NEAR, _FAR) if whole_numbers and not scale else (FARTHEST, FARTHEST)
    with np.errstate(over="ignore", invalid="ignore"):
        metres = np.multiply(depth, unit, dtype=np.float32)
        plausible = (metres >= NEAREST) & (metres <= FARTHEST) & (depth != _SATURATED)
        count = np.count_nonzero(plausible & (metres <= near))
        # The first test spares the usual image the work of the second.
        if count < _FEW * depth.size:
            read = metres[_is_reading(depth)]
            if count < _FEW * len(read) and not NEAREST <= np.median(read) <= far:
                raise InputError(
                    f"depth puts the scene {np.median(read):.4g} m away, at {unit:g} m for each "
                    "unit: give the true unit as depth.scale, which is 0.001 for millimetres and "
                    "0.0001 for tenths of one"
                )
    return np.where(plausible, metres, np.float32(0))


def _is_reading(depth: np.ndarray) -> np.ndarray:
    """A driver that turns millimetres into metres may turn its mark for no reading with them."""
    marked = (depth == _SATURATED) | (np.abs(depth - _SATURATED / 1000) < 1e-3)
    return np.isfinite(depth) & (depth > 0) & ~marked


def settle_depth(frame: Frame, scale: float) -> None:
    """Bring a frame's aligned depth to metres, or take it away and say why in the frame's notes."""
    if frame.depth is not None:
        try:
            frame.depth = in_metres(thinned(frame.depth, frame), scale)
        except InputError as error:
            go_without_depth(frame, error)


def go_without_depth(frame: Frame, cause: InputError) -> None:
    """Note why a frame has no depth."""
    frame.depth = None
    frame.notes["depth"] = f"{cause}; attention goes on without depth"
