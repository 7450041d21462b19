"""Depth as one camera measured it, redrawn as another camera beside it would see it."""

import math

import numpy as np

from saliency_ros.base.jit import kernel
from saliency_ros.geometry.camera import Camera
from saliency_ros.geometry.lens import pixel_of

_NEAR = 0.4  # metres from which things at the view's edge get depth despite their parallax
_MAX_MARGIN = 0.25  # of the view's side, that is read around it for that
_SPACING = 1.4  # pixels between the readings that are moved; each covers 2×2, so no cracks open
_SAME_RAY = math.cos(math.radians(1))


class Reprojection:
    """What depends only on the two cameras is worked out once. Each image then takes two steps."""

    def __init__(self, source: Camera, target: Camera, pose: np.ndarray) -> None:
        """`pose` is 4×4, from the source's optical frame to the target's."""
        self._target = target
        self._offset = pose[:3, 3].copy()
        self._same_origin = not self._offset.any()
        rays = target.rays(self._lattice())
        source_rays = rays @ pose[:3, :3]
        pixels = source.pixels(source_rays)
        columns, rows = np.floor(pixels + 0.5).T
        seen = (columns >= 0) & (columns < source.width) & (rows >= 0) & (rows < source.height)
        # Far out of view a lens model can fold back into the image.
        seen[seen] = (source.rays(pixels[seen]) * source_rays[seen]).sum(1) > _SAME_RAY
        seen &= source_rays[:, 2] > 0
        self._places = np.flatnonzero(seen)
        self._sources = (rows * source.width + columns)[seen].astype(np.intp)
        self._directions = rays[seen] / source_rays[seen, 2:]  # to the points at a depth of 1

    @property
    def overlaps(self) -> bool:
        """Whether the two cameras see anything in common."""
        return len(self._places) > 0

    def readings(self, depth: np.ndarray) -> np.ndarray:
        """Pick from the source's image the few values that `redrawn` needs."""
        return depth.take(self._sources)

    def redrawn(self, metres: np.ndarray) -> np.ndarray:
        """Return the target's image of those readings in float32 metres. 0 means no reading."""
        image = np.zeros(self._target.shape, np.float32)
        if self._same_origin:
            image.ravel()[self._places] = metres * self._directions[:, 2]
        else:
            _draw_nearest(metres, self._directions, self._offset, *self._target.lens, image)
        return image

    def _lattice(self) -> np.ndarray:
        """Return the target's pixels (N, 2) along whose rays the source is read."""
        spacing = 1 if self._same_origin else _SPACING
        parallax = max(self._target.intrinsics[:2]) * np.linalg.norm(self._offset) / _NEAR
        axes = []
        for side in (self._target.width, self._target.height):
            margin = min(parallax, _MAX_MARGIN * side)
            axes.append(np.arange(-margin, side + margin, spacing))
        return np.dstack(np.meshgrid(*axes)).reshape(-1, 2)


def warm_up_reprojection() -> None:
    """Compile or load the kernel."""
    camera = Camera.from_fov(2, 2, 1.0)
    nothing = np.zeros(0, np.float32)
    image = np.zeros(camera.shape, np.float32)
    _draw_nearest(nothing, np.zeros((0, 3)), np.zeros(3), *camera.lens, image)


@kernel
def _draw_nearest(
    metres: np.ndarray,
    directions: np.ndarray,
    offset: np.ndarray,
    intrinsics: np.ndarray,
    d: np.ndarray,
    fisheye: bool,
    image: np.ndarray,
) -> None:
    """Draw each point on the four pixels around it in a zeroed image. The nearest hides others."""
    height, width = image.shape
    for i in range(len(metres)):
        x = directions[i, 0] * metres[i] + offset[0]
        y = directions[i, 1] * metres[i] + offset[1]
        z = directions[i, 2] * metres[i] + offset[2]
        if metres[i] <= 0 or z <= 0:
            continue
        u, v = pixel_of(x, y, z, intrinsics, d, fisheye)
        if not (-1 < u < width and -1 < v < height):
            continue
        right = int(u + 1)
        bottom = int(v + 1)
        for row in range(max(bottom - 1, 0), min(bottom + 1, height)):
            for column in range(max(right - 1, 0), min(right + 1, width)):
                if image[row, column] == 0 or z < image[row, column]:
                    image[row, column] = z
