"""Where the closer looks go: tiles over the frame, which take turns within a budget."""

import math
from functools import lru_cache

import cv2
import numpy as np

from saliency_ros.base.resize import reduced
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.network import PIXELS, STRIDE
from saliency_ros.people.looks import Window

# These hold at an effort of 1, and count pixels as the network sees them.
_FRAME_PIXELS = 1280 * 720  # a larger frame is reduced to this
_FOCAL = 800  # and a narrower lens to this, at which a head is 16 px high at 11 m
_TILE_PIXELS = 352 * 256
_SWEEP = 12  # calls in which the tiles cover a frame that keeps changing

_OVERLAP = 24  # the overview finds a head that is too large to lie whole in some tile
_WIDE_FOCAL = 400  # a wider lens is enlarged towards this, since its heads are tiny
_MAX_ZOOM = 1.5  # more than this shows the network nothing new
_LEAST_GAIN = 1.2  # a closer look must enlarge the overview by this much
_MOTION = 1.0  # a tile in which something moves waits less by this factor plus one
_LOOKS = 2  # at a tile that has changed; the second finds the neighbours of what the first found
_LONGEST_WAIT = 40  # calls, after which even an unchanged tile is looked at
_THUMBNAIL = 80  # the longer side at which change is measured
_CHANGE = 0.2  # of the frame's deviation, in any pixel of the thumbnail
_NOISE = 3  # grey levels


class Rover:
    """Picks the tiles that have waited longest, and sooner those in which something moves.

    A tile that has not changed is passed over. What that saves, up to one sweep, is spent at
    twice the pace when the view does change.
    """

    def __init__(self) -> None:
        self._start((), (1, 1))

    def _start(self, tiles: tuple[Window, ...], shape: tuple[int, int]) -> None:
        self._tiles = tiles
        self._waited = np.array([1 + _nearness_to_centre(tile, shape) for tile in tiles])
        self._owed = np.full(len(tiles), _LOOKS)
        self._last_seen = [np.zeros((1, 1), np.uint8)] * len(tiles)
        self._credit = float(len(tiles))

    def next_tiles(
        self, bgr: np.ndarray, camera: Camera, motion: np.ndarray, effort: float
    ) -> list[Window]:
        """Return this call's closer looks. `motion` is a grid over the frame, in [0, 1]."""
        tiles = tiles_for(camera.shape, _zoom(camera, effort))
        if not tiles:
            return []
        if tiles != self._tiles:
            self._start(tiles, camera.shape)
        thumbnail = cv2.cvtColor(reduced(bgr, _THUMBNAIL), cv2.COLOR_BGR2GRAY)
        parts = [_part(thumbnail, tile, camera.shape) for tile in tiles]
        least = _CHANGE * cv2.meanStdDev(thumbnail)[1].item() + _NOISE
        for index, (part, before) in enumerate(zip(parts, self._last_seen, strict=True)):
            if part.shape != before.shape or cv2.norm(part, before, cv2.NORM_INF) > least:
                self._owed[index] = _LOOKS

        pace = effort * _usual_pixels(camera) / math.prod(tiles[0].seen_at)  # tiles a call
        self._credit = min(self._credit + pace, len(tiles))
        stirring = np.array([_part(motion, tile, camera.shape).max() for tile in tiles])
        order = np.argsort(-self._waited * (1 + _MOTION * stirring), kind="stable")
        is_due = (self._owed > 0) | (self._waited > _LONGEST_WAIT)
        chosen = order[is_due[order]][: min(int(self._credit), max(round(2 * pace), 1))]
        self._credit -= len(chosen)
        self._owed[chosen] -= 1
        self._waited[chosen] = 0
        self._waited += 1
        for index in chosen:
            self._last_seen[index] = parts[index]
        return [tiles[index] for index in chosen]


def _usual_pixels(camera: Camera) -> float:
    """Return what one call may spend on average at an effort of 1."""
    tiles = tiles_for(camera.shape, _zoom(camera, effort=1))
    return max(len(tiles) / _SWEEP, 0.5) * math.prod(tiles[0].seen_at) if tiles else PIXELS / 2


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


def _nearness_to_centre(tile: Window, shape: tuple[int, int]) -> float:
    down = (tile.top + tile.height / 2) / shape[0] - 0.5
    across = (tile.left + tile.width / 2) / shape[1] - 0.5
    return 0.5 - 0.5 * math.hypot(down, across)


def _part(grid: np.ndarray, tile: Window, shape: tuple[int, int]) -> np.ndarray:
    """Return a tile's cells of a grid that lies over the whole frame."""
    down = len(grid) / shape[0]
    across = grid.shape[1] / shape[1]
    rows = slice(int(tile.top * down), math.ceil((tile.top + tile.height) * down))
    columns = slice(int(tile.left * across), math.ceil((tile.left + tile.width) * across))
    return grid[rows, columns]
