"""Where the closer looks go: wherever a head is likeliest to have come unseen, within a budget."""

import math

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.network import PIXELS
from saliency_ros.people.looks import Window
from saliency_ros.people.staleness import CELLS, Staleness
from saliency_ros.people.tiling import Tiling, tiling_of

_SWEEP = 14  # calls in which the tiles could cover a large frame, at an effort of 1
_LONGEST_WAIT = 40  # calls, after which even an unchanged cell is looked at
_MOTION = 4.0  # a cell in which something moves counts this much more
_LEVEL = 2.0  # unfound heads that lie level with the known ones, for each that lies anywhere
_STATURE = 1.5  # head sizes by which people's heights differ


class Rover:
    """A cell is worth the time that it has waited, times the chance of a far head there.

    A look goes where it covers the greatest worth, unless nothing there has changed. What that
    saves, up to one sweep, is spent at twice the pace when the view does change.
    """

    def __init__(self) -> None:
        self._tiling: Tiling | None = None

    @property
    def is_owing(self) -> bool:
        """Whether a cell needs a look."""
        return self._tiling is not None and bool(self._cells.due.any())

    def _start(self, tiling: Tiling, shape: tuple[int, int]) -> None:
        self._tiling = tiling
        cells = np.multiply(shape, CELLS / max(shape))
        self._block = np.ceil(cells / tiling.counts).astype(int)  # the cells of one tile
        rows, columns = (self._block * tiling.counts).tolist()
        self._cells = Staleness((rows, columns), _LONGEST_WAIT)
        self._credit = float(math.prod(tiling.counts))

    def next_tiles(
        self,
        bgr: np.ndarray,
        camera: Camera,
        roll: float,
        heads: np.ndarray,
        motion: np.ndarray,
        effort: float,
    ) -> list[Window]:
        """Return this call's closer looks, given the known boxes and a grid of motion in [0, 1]."""
        sideways = abs(math.sin(roll)) > abs(math.cos(roll))
        tiling = tiling_of(camera, effort, sideways)
        if tiling is None:
            self._tiling = None
            return []
        if tiling != self._tiling:
            self._start(tiling, camera.shape)
        cells = self._cells
        cells.compare(bgr, heads, roll)
        grid = cells.waited.shape

        pace = effort * _usual_pixels(camera) / math.prod(tiling.seen_at)  # tiles a call
        self._credit = min(self._credit + pace, math.prod(tiling.counts))
        chance = 1 + _LEVEL * _level_with(heads, camera.shape, grid, axis=int(sideways))
        chance = chance * (1 + _MOTION * resized(motion, grid))
        tiles: list[Window] = []
        while len(tiles) < min(int(self._credit), max(round(2 * pace), 1)) and cells.due.any():
            worth = self._sums((1 + cells.waited * chance) * cells.due)
            corner = np.array(np.unravel_index(worth.argmax(), worth.shape))
            cells.see(tuple(map(slice, corner, corner + self._block)))
            share = corner / np.maximum(np.subtract(worth.shape, 1), 1)
            top, left = np.rint(share * np.subtract(camera.shape, tiling.size)).astype(int).tolist()
            tiles.append(Window(left, top, *tiling.size[::-1], tiling.seen_at))
        self._credit -= len(tiles)
        return tiles

    def look_again(self) -> None:
        """Note that the last closer looks are worth repeating."""
        if self._tiling:
            self._cells.look_again()

    def _sums(self, grid: np.ndarray) -> np.ndarray:
        """Return the sum over a tile's cells, for each cell at which a tile can begin."""
        total = cv2.integral(grid.astype(float))
        rows, columns = self._block
        bands = total[rows:] - total[:-rows]
        return bands[:, columns:] - bands[:, :-columns]


def _usual_pixels(camera: Camera) -> float:
    """Return what one call may spend on average at an effort of 1."""
    tiling = tiling_of(camera, effort=1)
    sweep = math.prod(tiling.counts) * math.prod(tiling.seen_at) if tiling else 0
    return max(sweep / _SWEEP, PIXELS / 2)


def _level_with(
    heads: np.ndarray, shape: tuple[int, int], grid: tuple[int, ...], axis: int
) -> np.ndarray:
    """Return where along an axis the horizon may lie, as a density with a mean of about 1.

    All far heads lie near the horizon. The smaller a known head is, the better it shows where.
    """
    if not len(heads):
        return np.zeros((1, 1))
    sizes = heads[:, 3 - axis] / shape[axis]
    levels = heads[:, 1 - axis] / shape[axis] + sizes / 2
    horizon = np.average(levels, weights=sizes**-2)
    variance = np.average((levels - horizon) ** 2 + (_STATURE * sizes) ** 2, weights=sizes**-2)
    along = (np.arange(grid[axis]) + 0.5) / grid[axis]
    density = np.exp(-((along - horizon) ** 2) / (2 * variance)) / math.sqrt(math.tau * variance)
    return np.expand_dims(density, 1 - axis)
