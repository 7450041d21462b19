"""Where the closer looks go: tiles over the frame, which take turns within a budget."""

import math
from functools import lru_cache

import numpy as np

from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.network import PIXELS, STRIDE
from saliency_ros.people.looks import Window

# These hold at an effort of 1, and count pixels as the network sees them.
_FRAME_PIXELS = 1280 * 720  # a larger frame is reduced to this
_FOCAL = 800  # and a narrower lens to this, at which a head is 16 px high at 11 m
_TILE_PIXELS = 352 * 256
_SWEEP = 6  # calls in which the tiles cover the frame once

_OVERLAP = 24  # the overview finds a head that is too large to lie whole in some tile
_WIDE_FOCAL = 400  # a wider lens is enlarged towards this, since its heads are tiny
_MAX_ZOOM = 1.5  # more than this shows the network nothing new
_LEAST_GAIN = 1.2  # a closer look must enlarge the overview by this much
_MOTION = 1.0  # a tile in which something moves waits less by this factor plus one


class Rover:
    """Picks the tiles that have waited longest, and sooner those in which something moves."""

    def __init__(self) -> None:
        self._tiles: tuple[Window, ...] = ()
        self._waited = np.zeros(0)
        self._credit = 0.0

    def next_tiles(self, camera: Camera, motion: np.ndarray, effort: float) -> list[Window]:
        """Return this call's closer looks. `motion` is a grid over the frame, in [0, 1]."""
        tiles = tiles_for(camera.shape, _zoom(camera, effort))
        if not tiles:
            return []
        if tiles != self._tiles:
            self._tiles = tiles
            self._waited = 1 + _nearness_to_centre(tiles, camera.shape)
            self._credit = 0.0
        size = math.prod(tiles[0].seen_at)
        self._credit += min(effort * _usual_pixels(camera) / size, len(tiles))
        count = int(self._credit)
        self._credit -= count
        stirring = np.array([_motion_in(tile, motion, camera.shape) for tile in tiles])
        chosen = np.argsort(-self._waited * (1 + _MOTION * stirring), kind="stable")[:count]
        self._waited[chosen] = 0
        self._waited += 1
        return [tiles[index] for index in chosen]


def _usual_pixels(camera: Camera) -> float:
    """Return what one call may spend at an effort of 1."""
    tiles = tiles_for(camera.shape, _zoom(camera, effort=1))
    return max(len(tiles) / _SWEEP, 1) * math.prod(tiles[0].seen_at) if tiles else PIXELS


def _zoom(camera: Camera, effort: float) -> float:
    """Return the size of a pixel of the frame in pixels of a closer look."""
    focal = camera.intrinsics[0]
    useful = min(max(_WIDE_FOCAL / focal, 1), _FOCAL / focal)
    affordable = math.sqrt(_FRAME_PIXELS / (camera.width * camera.height))
    return min(math.sqrt(effort) * min(useful, affordable), _MAX_ZOOM)


@lru_cache(maxsize=16)
def tiles_for(shape: tuple[int, int], zoom: float) -> tuple[Window, ...]:
    """Cover a frame with equal tiles, or with none if the overview sees as much."""
    height, width = shape
    if zoom**2 * height * width < _LEAST_GAIN**2 * PIXELS or zoom * min(shape) < STRIDE:
        return ()
    # The longer side of a tile is divided until the tile is small enough.
    rows = columns = 1
    while True:
        seen_height = _side(zoom * height, rows)
        seen_width = _side(zoom * width, columns)
        if seen_height * seen_width <= _TILE_PIXELS:
            break
        if seen_height > 0.8 * seen_width:
            rows += 1
        else:
            columns += 1
    tile_height = _covering(height, rows, seen_height / zoom, _OVERLAP / zoom)
    tile_width = _covering(width, columns, seen_width / zoom, _OVERLAP / zoom)
    return tuple(
        Window(round(left), round(top), tile_width, tile_height, (seen_height, seen_width))
        for top in np.linspace(0, height - tile_height, rows).tolist()
        for left in np.linspace(0, width - tile_width, columns).tolist()
    )


def _side(length: float, count: int) -> int:
    """Return the side, as the network needs it, of `count` tiles that overlap along `length`."""
    return STRIDE * max(round((length + (count - 1) * _OVERLAP) / count / STRIDE), 1)


def _covering(length: int, count: int, side: float, overlap: float) -> int:
    """Return a tile's side in the frame, lengthened if rounding it would leave a gap."""
    return min(math.ceil(max(side, (length + (count - 1) * overlap) / count)), length)


def _nearness_to_centre(tiles: tuple[Window, ...], shape: tuple[int, int]) -> np.ndarray:
    centres = np.array([(tile.top + tile.height / 2, tile.left + tile.width / 2) for tile in tiles])
    return 0.5 - 0.5 * np.hypot(*(centres / shape - 0.5).T)


def _motion_in(tile: Window, motion: np.ndarray, shape: tuple[int, int]) -> float:
    down = len(motion) / shape[0]
    across = motion.shape[1] / shape[1]
    rows = slice(int(tile.top * down), math.ceil((tile.top + tile.height) * down))
    columns = slice(int(tile.left * across), math.ceil((tile.left + tile.width) * across))
    return float(motion[rows, columns].max())
