"""How large a closer look is, and how many of them cover a frame."""

import math
from functools import lru_cache
from typing import NamedTuple

from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.network import PIXELS, STRIDE

# These hold at an effort of 1, and count pixels as the network sees them.
_FRAME_PIXELS = 1280 * 720  # a larger frame is reduced to this
_FOCAL = 800  # and a narrower lens to this, at which a head is 16 px high at 11 m
_TILE_PIXELS = 352 * 256
_FLAT = 0.25  # a tile's height in its widths, at the most, since far heads lie side by side

_OVERLAP = 24  # the overview finds a head that is too large to lie whole in some tile
_WIDE_FOCAL = 400  # a wider lens is enlarged towards this, since its heads are tiny
_MAX_ZOOM = 1.5  # more than this shows the network nothing new
_LEAST_GAIN = 1.2  # a closer look must enlarge the overview by this much


class Tiling(NamedTuple):
    """Each is a pair, for down and across."""

    counts: tuple[int, int]
    size: tuple[int, int]  # of a tile, in the frame's pixels
    seen_at: tuple[int, int]  # and in those of the network


def tiling_of(camera: Camera, effort: float, sideways: bool = False) -> Tiling | None:
    """Return None if the overview sees as much. A camera that lies `sideways` gets tall tiles."""
    focal = camera.intrinsics[0]
    useful = min(max(_WIDE_FOCAL / focal, 1), _FOCAL / focal)
    affordable = math.sqrt(_FRAME_PIXELS / (camera.width * camera.height))
    zoom = min(math.sqrt(effort) * min(useful, affordable), _MAX_ZOOM)
    if not sideways:
        return _upright_tiling(camera.height, camera.width, zoom)
    tiling = _upright_tiling(camera.width, camera.height, zoom)
    return tiling and Tiling(*(pair[::-1] for pair in tiling))


@lru_cache(maxsize=16)
def _upright_tiling(height: int, width: int, zoom: float) -> Tiling | None:
    """`zoom` is the size of a pixel of the frame in pixels of a closer look."""
    if zoom**2 * height * width < _LEAST_GAIN**2 * PIXELS or zoom * min(height, width) < STRIDE:
        return None
    rows = columns = 1
    while True:
        seen_height = _side(zoom * height, rows)
        seen_width = _side(zoom * width, columns)
        if seen_height * seen_width <= _TILE_PIXELS:
            break
        if seen_height > _FLAT * seen_width:
            rows += 1
        else:
            columns += 1
    size = (
        _covering(height, rows, seen_height / zoom, _OVERLAP / zoom),
        _covering(width, columns, seen_width / zoom, _OVERLAP / zoom),
    )
    return Tiling((rows, columns), size, (seen_height, seen_width))


def _side(length: float, count: int) -> int:
    """Return the side, as the network needs it, of `count` tiles that overlap along `length`."""
    return STRIDE * max(round((length + (count - 1) * _OVERLAP) / count / STRIDE), 1)


def _covering(length: int, count: int, side: float, overlap: float) -> int:
    """Return a tile's side in the frame, lengthened if rounding it would leave a gap."""
    return min(math.ceil(max(side, (length + (count - 1) * overlap) / count)), length)
