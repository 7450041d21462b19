"""The small frame on which motion is measured, and the grid of half its size."""

from collections.abc import Iterable
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.base.resize import fitted, resized
from saliency_ros.geometry.camera import Camera
from saliency_ros.motion.egomotion import Egomotion

_CELLS = 80  # along the grid's longer side
_MIN_CELLS = 16  # OpenCV's flow needs a few patches each way
_LATTICE = 4  # cells between the points at which the camera's own flow is computed


class Locations(NamedTuple):
    """Where each of some rays lies."""

    pixels: list[list[float]]  # (u, v) of the input, which mean little far out of view
    cells: list[int]  # flat indices in the grid, held to its edge
    in_view: list[bool]


def grid_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    """Return the size of the grid on which targets are chosen, for frames of this shape."""
    rows, columns = fitted(shape, _CELLS)
    return max(rows, _MIN_CELLS), max(columns, _MIN_CELLS)


class View:
    """What depends on a camera's geometry alone. Flow is (x, y) in cells of the grid."""

    def __init__(self, camera: Camera) -> None:
        rows, columns = grid_shape(camera.shape)
        self.camera = camera
        self.grid = camera.resized((rows, columns))
        self.small = camera.resized((2 * rows, 2 * columns))
        self.cell = 1 / self.grid.intrinsics[0]  # radians
        self.cells = _coordinates(rows, columns)
        self._pixels = _coordinates(2 * rows, 2 * columns)
        down, across = rows // _LATTICE, columns // _LATTICE
        self._lattice = (_coordinates(down, across) + 0.5) * (columns / across, rows / down) - 0.5
        self._rays = self.grid.rays(self._lattice)

    @cached_property
    def forward(self) -> np.ndarray:
        """Each cell's depth, as a share of its range."""
        along = self.grid.depths(self._rays).reshape(self._lattice.shape[:2])
        return resized(along.astype(np.float32), self.grid.shape)

    @cached_property
    def magnification(self) -> list[list[float]]:
        """For each cell by its flat index, the input's pixels for a radian across and down."""
        rays = self.grid.rays(self.cells).reshape(*self.grid.shape, 3)
        angles = [np.linalg.norm(np.gradient(rays, axis=axis), axis=2) for axis in (1, 0)]
        pixels = np.divide(self.camera.shape, self.grid.shape)[::-1]
        return (pixels / np.dstack(angles).clip(self.cell / 20)).reshape(-1, 2).tolist()

    @cached_property
    def field(self) -> tuple[float, float]:
        """The radians that the view spans across and down."""
        right, bottom = self.grid.width - 0.5, self.grid.height - 0.5
        x, y = right / 2, bottom / 2
        rays = self.grid.rays(np.array([(-0.5, y), (right, y), (x, -0.5), (x, bottom)]))
        across, down = np.arccos(rays[:, 2].clip(-1, 1)).reshape(2, 2).sum(1).tolist()
        return across, down

    def flow(self, moved: Egomotion, nearness: float) -> np.ndarray:
        """Return, on a coarse lattice, the way back to where still things lay before a movement."""
        back = self.grid.pixels((self._rays - nearness * moved.translation) @ moved.rotation)
        steps = self.grid.shortest(back.reshape(self._lattice.shape) - self._lattice)
        return steps.astype(np.float32)

    def warped(
        self, image: np.ndarray, flow: np.ndarray, behind: np.ndarray, smooth: bool = True
    ) -> np.ndarray:
        """Carry a grid or a small frame along a flow; `behind` shows where it does not reach."""
        scale = len(image) // len(self.cells)
        base = self.cells if scale == 1 else self._pixels
        source = cv2.scaleAdd(resized(flow, image.shape), scale, base)
        method = cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
        return cv2.remap(image, source, None, method, behind.copy(), cv2.BORDER_TRANSPARENT)  # type: ignore[call-overload]

    def locate(self, rays: np.ndarray, margins: Iterable[float] = repeat(0.0)) -> Locations:
        """Find where rays (N, 3) lie. Each is in view up to its margin in radians past the edge.

        There are only a few, so a loop is faster than NumPy.
        """
        rows, columns = self.grid.shape
        found = Locations(self.camera.pixels(rays).tolist(), [], [])
        for pixel, ahead, margin in zip(found.pixels, rays[:, 2].tolist(), margins, strict=False):
            x, y = self.camera.pixel_in(self.grid, pixel)
            column = _nearest_index(x, columns)
            row = _nearest_index(y, rows)
            found.cells.append(row * columns + column)
            inside = max(abs(x - column), abs(y - row)) < 0.51 + margin / self.cell
            # Far out of view a lens model can fold back into the image.
            found.in_view.append(inside and ahead >= self._widest)
        return found

    @cached_property
    def _widest(self) -> float:
        """The least z of a ray in view, which lies on its left or right edge."""
        down = np.linspace(-0.5, self.grid.height - 0.5, 33)
        edges = np.dstack(np.meshgrid((-0.5, self.grid.width - 0.5), down))
        return float(self.grid.rays(edges)[:, 2].min()) - 0.01


def _nearest_index(place: float, count: int) -> int:
    if 0 < place < count - 1:
        return int(place + 0.5)
    return count - 1 if place > 0 else 0


def _coordinates(height: int, width: int) -> np.ndarray:
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
