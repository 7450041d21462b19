"""A frame with all that is known about it, which every source and cue reads."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.tracking.track import Track
from saliency_ros.motion.movement import Movement
from saliency_ros.motion.odometry import Span
from saliency_ros.motion.sight import Sight
from saliency_ros.motion.view import View
from saliency_ros.parameters.settings import Settings

_STEADY = math.radians(15)  # a second


class Scene(NamedTuple):
    """`now` is in seconds by the frames' clock."""

    now: float
    bgr: np.ndarray  # at the camera's own size
    small: np.ndarray  # at the view's small size
    holes: np.ndarray | None
    roll: float  # as `camera.roll`
    orientation: np.ndarray  # all the camera's turns so far, as one rotation; it drifts slowly
    sight: Sight
    movement: Movement  # since the last frame
    span: Span | None  # since the last frame whose regions were found
    settings: Settings
    left: int = 0  # the input's column at which `bgr` begins, in a stereo frame
    travel: np.ndarray = np.zeros(3)  # all the camera's steps so far, in the room's usual range

    @property
    def view(self) -> View:
        """The camera's geometry."""
        return self.movement.view

    @property
    def field(self) -> tuple[float, float]:
        """The radians that the view spans from side to side and upwards, as the robot stands."""
        across, down = self.view.field
        return (down, across) if abs(math.sin(self.roll)) > 0.7 else (across, down)

    @property
    def steady(self) -> bool:
        """Whether the camera turns too slowly to blur a face."""
        return self.movement.turn <= _STEADY * self.movement.seconds

    @property
    def unchanged(self) -> bool:
        """Whether this frame shows just what the last survey saw."""
        return self.span is not None and self.span.unchanged

    def cells_around(
        self, head: Track, left: float, top: float, right: float, bottom: float
    ) -> tuple[slice, slice]:
        """Return the grid's part beside a head, given in its sizes and as the person stands."""
        view = self.view
        column, row = view.camera.pixel_in(view.grid, head.place.pixel)
        size = head.last.size * view.magnification[head.place.cell][0]
        size *= view.grid.width / view.camera.width
        cos = math.cos(self.roll) * size
        sin = math.sin(self.roll) * size
        x, half_width = (left + right) / 2, (right - left) / 2
        y, half_height = (top + bottom) / 2, (bottom - top) / 2
        return (
            _around(row - sin * x + cos * y, abs(sin) * half_width + abs(cos) * half_height),
            _around(column + cos * x + sin * y, abs(cos) * half_width + abs(sin) * half_height),
        )

    def body(self, head: Track) -> tuple[slice, slice]:
        """Return the grid's part that a head's person takes up."""
        return self.cells_around(head, left=-1.75, top=-0.9, right=1.75, bottom=7)

    def bodies(self, tracks: Iterable[Track]) -> np.ndarray:
        """Return True in the cells of the people in sight."""
        cells = np.zeros(self.view.grid.shape, bool)
        for track in tracks:
            if track.person and track.in_sight:
                cells[self.body(track)] = True
        return cells


def _around(middle: float, reach: float) -> slice:
    return slice(max(round(middle - reach), 0), max(round(middle + reach) + 1, 0))
