"""What has moved between two frames, and carrying rays and maps along with it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.motion.egomotion import STILL, Egomotion, angle
from saliency_ros.motion.view import View


@dataclass(frozen=True)
class Movement:
    """All that has moved in `seconds`. Flow leads back, in cells of the view's grid."""

    view: View
    seconds: float
    camera: Egomotion = STILL
    flow: np.ndarray | None = None  # beyond the camera's own

    @cached_property
    def turn(self) -> float:
        """The radians by which the camera has turned."""
        return angle(self.camera.rotation)

    def carry(self, rays: np.ndarray, ranges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return where still things lie now. A range is metres, or NaN where it is not known."""
        nearness = np.full(len(rays), self.camera.median_inverse_range)
        if self.camera.metric:
            np.divide(1, ranges, out=nearness, where=ranges > 0)
        rays = self.camera.moved(rays, nearness)
        growth = np.sqrt(np.einsum("ij,ij->i", rays, rays)) + 1e-12
        return rays / growth[:, None], ranges * growth

    def velocities(self, rays: np.ndarray) -> np.ndarray:
        """Return how fast the flow turns each of the rays (N, 3), in radians a second."""
        if self.flow is None or not len(rays):
            return np.zeros_like(rays)
        _, cells, inside = self.view.locate(rays)
        grid = self.view.grid
        ahead = grid.rays(grid.pixels(rays) - self.flow.reshape(-1, 2)[cells])
        return np.where(np.reshape(inside, (-1, 1)), (ahead - rays) / self.seconds, 0)

    @cached_property
    def own(self) -> np.ndarray:
        """The flow of the camera's own movement, on the view's lattice."""
        return self.view.flow(self.camera, self.camera.median_inverse_range)

    @cached_property
    def _sources(self) -> np.ndarray:
        sources = self.view.cells + resized(self.own, self.view.grid.shape)
        return sources if self.flow is None else sources + self.flow

    def warp(self, grid: np.ndarray) -> np.ndarray:
        """Carry a map along. What comes into view is 0."""
        if self.camera is STILL and self.flow is None:
            return grid
        return cv2.remap(grid, self._sources, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]

    def warp_labels(self, labels: np.ndarray) -> np.ndarray:
        """Carry a grid of regions' numbers along. What comes into view is -1."""
        if self.camera is STILL and self.flow is None:
            return labels
        return cv2.remap(labels, self._sources, None, cv2.INTER_NEAREST, borderValue=-1)  # type: ignore[call-overload]
