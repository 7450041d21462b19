"""A small frame, and what else is known about it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.motion.corners import texture_of

_LOG = np.rint(115 * np.log1p(np.arange(256) / 32)).astype(np.uint8)
_NOISE = 4  # levels by which the colour of a cell may differ, and still be the same


@dataclass(frozen=True)
class Sight:
    """The frame has the view's small size. What follows from it is made only if it is needed."""

    bgr: np.ndarray
    inverse_depth: np.ndarray | None = None
    pose: np.ndarray | None = None

    @cached_property
    def logs(self) -> np.ndarray:
        """The frame in logarithms, where exposure and mains flicker are offsets."""
        return cv2.LUT(self.bgr, _LOG)

    @cached_property
    def texture(self) -> np.ndarray:
        """Its grey detail."""
        return texture_of(self.logs)

    @cached_property
    def cells(self) -> np.ndarray:
        """The frame on the view's grid."""
        return resized(self.bgr, (len(self.bgr) // 2, self.bgr.shape[1] // 2))

    def changes_from(self, other: "Sight") -> np.ndarray:
        """Return 255 in the cells that differ by more than noise, and 0 in the others."""
        return differing(self.cells, other.cells, _NOISE)


def differing(first: np.ndarray, second: np.ndarray, least: int) -> np.ndarray:
    """Return 255 where two images differ by more than some levels in any channel, or else 0."""
    return 255 - cv2.inRange(cv2.absdiff(first, second), (0,) * 3, (least,) * 3)  # type: ignore[call-overload]
