"""A small frame, and what else is known about it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.motion.corners import texture_of

_LOG = np.rint(115 * np.log1p(np.arange(256) / 32)).astype(np.uint8)
_NOISE = 4  # levels of those logarithms in a cell, which is less than flow can see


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
        """Its logarithms on the view's grid."""
        return resized(self.logs, (len(self.bgr) // 2, self.bgr.shape[1] // 2))

    def looks_like(self, other: "Sight") -> bool:
        """Tell whether no cell differs by more than noise."""
        return cv2.norm(self.cells, other.cells, cv2.NORM_INF) <= _NOISE
