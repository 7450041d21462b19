"""A frame by which later ones are placed, and its corners."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from saliency_ros.motion.corners import Corners, find_corners
from saliency_ros.motion.sight import Sight

_BACKGROUND = 0.5  # movers give no corners, as long as this share of the view stands still
_WITNESSES = 4  # corners of the room that can show that the camera stands still
_MOVED = 0.4  # the share of those that changes, at the least, if it moves


@dataclass(frozen=True)
class Reference:
    """On the grid, `usable` is 0 on the image itself, and `room` is False on people and movers."""

    sight: Sight
    usable: np.ndarray | None
    room: np.ndarray

    @cached_property
    def corners(self) -> Corners:
        """Someone before a bare wall has most of them, and must not speak for the camera."""
        usable, room = self.usable, self.room
        if _BACKGROUND * room.size < np.count_nonzero(room) < room.size:
            usable = room * (np.float32(1) if usable is None else usable)
        return find_corners(self.sight.texture, usable)

    @cached_property
    def _witnesses(self) -> tuple[np.ndarray, np.ndarray]:
        _, cells, strengths, _ = self.corners
        kept = self.room.take(cells)
        return (cells[kept], strengths[kept]) if kept.sum() >= _WITNESSES else (cells, strengths)

    def holds(self, sight: Sight) -> bool:
        """Tell whether most corners, and most of their strength, are unchanged in a later frame."""
        changed = sight.changes_from(self.sight)
        if not cv2.countNonZero(changed):
            return True
        cells, strengths = self._witnesses
        moved = cv2.dilate(changed, None).take(cells) > 0  # type: ignore[call-overload]
        few = np.count_nonzero(moved) < _MOVED * len(moved)
        return bool(few and strengths @ moved < _MOVED * strengths.sum())
