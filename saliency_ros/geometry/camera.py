"""Pixels to rays in the optical frame (x right, y down, z forward), and back."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.base.jit import contiguous
from saliency_ros.geometry.lens import EQUIRECTANGULAR, FISHEYE, PINHOLE, project, unproject

_COEFFICIENTS = 14
_FISHEYE_NAMES = ("equidistant", "-equi", "fisheye", "kannala", "kb4")
# The whole name must be made of these, since `omni-radtan` and `ds-none` are other projections.
_PINHOLE_NAME = re.compile(
    "(plumb|bob|rational|polynomial|modified|inverse|brown|conrady|radtan|radial|tangential"
    "|pinhole|opencv|none|distortion|model|k|[^a-z])*"
)
_OFF_CENTRE = 0.15  # of the image's side: a principal point further out is not this image's


@dataclass(frozen=True)
class Camera:
    """The geometry of frames of one size. Pixel (0, 0) is the centre of the first pixel."""

    width: int
    height: int
    intrinsics: tuple[float, float, float, float]  # fx, fy, cx, cy
    distortion: tuple[float, ...] = (0.0,) * _COEFFICIENTS
    projection: int = PINHOLE

    @classmethod
    def from_fov(cls, width: int, height: int, horizontal_fov: float) -> "Camera":
        """Assume a pinhole with square pixels, centred."""
        focal = width / 2 / math.tan(horizontal_fov / 2)
        return cls(width, height, (focal, focal, (width - 1) / 2, (height - 1) / 2))

    @classmethod
    def from_intrinsics(cls, shape: tuple[int, ...], intrinsics: Any) -> "Camera":
        """Make a pinhole from a user's (fx, fy, cx, cy), or raise InputError."""
        with suppress(TypeError, ValueError, OverflowError):
            values = np.array(intrinsics, float)
            if values.shape == (4,) and _plausible(tuple(values)):
                fx, fy, cx, cy = values.tolist()
                return cls(shape[1], shape[0], (fx, fy, cx, cy))
        raise InputError(f"intrinsics must be (fx, fy, cx, cy) in pixels, not {intrinsics!r:.120}")

    @property
    def shape(self) -> tuple[int, int]:
        """(height, width), as of an array."""
        return self.height, self.width

    @cached_property
    def _lens(self) -> tuple[np.ndarray, np.ndarray, int]:
        return np.array(self.intrinsics, float), np.array(self.distortion, float), self.projection

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Return unit rays (N, 3) for pixels (N, 2) or (2,)."""
        rays = np.empty((pixels.size // 2, 3))
        unproject(contiguous(pixels, float).reshape(-1, 2), *self._lens, rays)
        return rays

    def pixels(self, rays: np.ndarray) -> np.ndarray:
        """Return pixels (N, 2) for rays (N, 3) or (3,); they mean little far out of view."""
        pixels = np.empty((rays.size // 3, 2))
        project(contiguous(rays, float).reshape(-1, 3), *self._lens, pixels)
        if self.projection != EQUIRECTANGULAR:
            return pixels
        middle = ((self.width - 1) / 2, 0)
        return middle + self.shortest(pixels - middle)

    def nearest_pixel(self, pixel: Sequence[float]) -> tuple[float, float]:
        """Return the place within the frame that is nearest to a pixel."""
        u, v = pixel
        return min(max(u, 0.0), self.width - 1.0), min(max(v, 0.0), self.height - 1.0)

    def shortest(self, steps: np.ndarray) -> np.ndarray:
        """Return steps (..., 2) between pixels, which in a panorama go the shorter way round."""
        if self.projection != EQUIRECTANGULAR:
            return steps
        circle = math.tau * self.intrinsics[0]
        return steps - np.rint(steps / circle) * (circle, 0)

    def depths(self, points: np.ndarray) -> np.ndarray:
        """Return what a depth image of this camera holds for points or rays (..., 3).

        That is z. A panorama looks every way, so its depth is the range.
        """
        if self.projection == EQUIRECTANGULAR:
            return np.linalg.norm(points, axis=-1)
        return points[..., 2]

    def pixel_in(self, other: "Camera", pixel: Sequence[float]) -> tuple[float, float]:
        """Return where one of this camera's pixels lies in the same view at another size."""
        u, v = pixel
        return (
            (u + 0.5) * other.width / self.width - 0.5,
            (v + 0.5) * other.height / self.height - 0.5,
        )

    def resized(self, shape: tuple[int, ...]) -> "Camera":
        """Return the same view at another (height, width)."""
        across, down = shape[1] / self.width, shape[0] / self.height
        fx, fy, cx, cy = self.intrinsics
        intrinsics = (fx * across, fy * down, (cx + 0.5) * across - 0.5, (cy + 0.5) * down - 0.5)
        return replace(self, width=shape[1], height=shape[0], intrinsics=intrinsics)

    def one_eye(self) -> tuple["Camera", str]:
        """Return the camera of either half of these frames, and a note if its centre is assumed.

        The principal point may be given in either half.
        """
        width = self.width // 2
        fx, fy, given, cy = self.intrinsics
        cx, note = given % (self.width - width), ""
        if abs(cx / width - 0.5) > 2 * _OFF_CENTRE:
            cx = (width - 1) / 2
            note = (
                f"the principal point at u = {given:g} is not that of one eye, so the middle of "
                "the half is used: calibrate the eye that camera.stereo names"
            )
        return replace(self, width=width, intrinsics=(fx, fy, cx, cy)), note


def same_proportions(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Tell whether two shapes could be one view, apart from rounding."""
    return abs(one[1] / one[0] * other[0] / other[1] - 1) <= 0.02


def from_info(
    info: Any, shape: tuple[int, ...], rectified: bool, stereo: bool = False
) -> tuple[Camera, str]:
    """Read a ROS 2 or ROS 1 CameraInfo for frames of this shape, or raise InputError.

    Also returns a note on anything that had to be assumed. With `stereo`, the camera is that of
    half such a frame, and the CameraInfo may have the size of the half or of the whole.
    """
    if not stereo:
        return _calibrated(info, shape, rectified, centred=True)
    size = (info.roi.height or info.height, info.roi.width or info.width)
    if all(size) and not same_proportions(size, shape):
        return _calibrated(info, (shape[0], shape[1] // 2), rectified, centred=True)
    whole, note = _calibrated(info, shape, rectified, centred=False)
    camera, assumed = whole.one_eye()
    return camera, "; ".join(filter(None, (note, assumed)))


def _calibrated(
    info: Any, shape: tuple[int, ...], rectified: bool, centred: bool
) -> tuple[Camera, str]:
    """`centred` says that the principal point should lie near the image's middle."""
    k, p, d = (
        [float(value) for value in getattr(info, name if hasattr(info, name) else name.upper())]
        for name in "kpd"
    )
    from_k, from_p = (k[0], k[4], k[2], k[5]), (p[0], p[5], p[2], p[6])
    order = (from_p, from_k) if rectified else (from_k, from_p)
    chosen = next((values for values in order if _plausible(values)), None)
    panorama = "equirect" in info.distortion_model.lower()
    # A K by which the frame would go round more than once is a placeholder.
    if panorama and not (chosen and chosen[0] * math.tau > 0.98 * (info.width or shape[1])):
        return _whole_circle(shape)
    if chosen is None:
        raise InputError("CameraInfo has no usable focal length in K or P")

    # As in image_geometry: the region is cut from the full sensor first, and then binned.
    roi, bin_x, bin_y = info.roi, max(info.binning_x, 1), max(info.binning_y, 1)
    (fx, fy, cx, cy), notes = chosen, list[str]()
    cropped = roi.x_offset or roi.y_offset or ((roi.width or roi.height) and not info.width)
    if centred and not (cropped or panorama):
        sensor = (info.width or shape[1] * bin_x, info.height or shape[0] * bin_y)
        (fx, fy, cx, cy), notes = _for_size(chosen, *sensor)
    camera = Camera(
        (roi.width or info.width) // bin_x or shape[1],
        (roi.height or info.height) // bin_y or shape[0],
        (fx / bin_x, fy / bin_y, (cx - roi.x_offset) / bin_x, (cy - roi.y_offset) / bin_y),
    )
    if panorama:
        camera = replace(camera, projection=EQUIRECTANGULAR)
    elif not rectified:
        lens, note = _with_lens(camera, info.distortion_model, d)
        camera = lens if chosen is from_k else camera
        notes += [note] if note else []
    if camera.shape == shape[:2]:
        return camera, "; ".join(notes)
    sizes = f"CameraInfo is for {camera.width}×{camera.height}, frames are {shape[1]}×{shape[0]}"
    if (roi.x_offset or roi.y_offset) and not (roi.width or roi.height):
        camera = replace(camera, width=shape[1], height=shape[0])  # a region without its size
    elif not same_proportions(camera.shape, shape):
        notes.append(f"{sizes}: taken as stretched, so rays are wrong if they were cropped")
    return camera.resized(shape), "; ".join(notes)


def _whole_circle(shape: tuple[int, ...]) -> tuple[Camera, str]:
    """Return a panorama of 360°, with square pixels unless it would then reach past the poles."""
    height, width = shape[:2]
    fx = width / math.tau
    intrinsics = (fx, max(fx, height / math.pi), (width - 1) / 2, (height - 1) / 2)
    camera = Camera(width, height, intrinsics, projection=EQUIRECTANGULAR)
    if same_proportions(shape, (1, 2)):
        return camera, ""
    return camera, "the equirectangular CameraInfo has no usable K: the frame is taken to span 360°"


def _for_size(
    intrinsics: tuple[float, float, float, float], width: int, height: int
) -> tuple[tuple[float, float, float, float], list[str]]:
    """Scale a calibration made at another resolution, which twice its principal point shows."""
    fx, fy, cx, cy = intrinsics
    across, down = (2 * cx + 1) / width, (2 * cy + 1) / height
    about = f"CameraInfo's principal point ({cx:g}, {cy:g}) is far from the centre of "
    about += f"{width}×{height}"
    if min(across, down) > 0.1 and 0.9 < across / down < 1.11 and abs(across + down - 2) > 0.3:
        # A real principal point is a little off centre, and resolutions are in simple ratios.
        ratio = (across + down) / 2
        simple = Fraction(max(ratio, 1 / ratio)).limit_denominator(2) ** (1 if ratio > 1 else -1)
        ratio = float(simple) if abs(simple / ratio - 1) < 0.05 else ratio
        scaled = (fx / ratio, fy / ratio, cx / ratio, cy / ratio)
        size = f"{width * ratio:.0f}×{height * ratio:.0f}"
        return scaled, [f"{about}: taken as a calibration for {size}, and scaled"]
    if max(abs(across - 1), abs(down - 1)) > 2 * _OFF_CENTRE:
        raise InputError(f"{about}, so it is for another size; fill in its roi if it is cropped")
    return intrinsics, []


def _plausible(intrinsics: tuple[float, ...]) -> bool:
    """A focal length of 1 comes from the identity, which some drivers send as a placeholder."""
    return all(1 < f < 1e7 for f in intrinsics[:2]) and all(abs(c) < 1e6 for c in intrinsics[2:])


def _with_lens(camera: Camera, model: str, d: list[float]) -> tuple[Camera, str]:
    name = model.lower()
    if not all(abs(value) < 1e6 for value in d):
        raise InputError("CameraInfo has distortion coefficients that are not finite or are huge")
    fisheye = any(word in name for word in _FISHEYE_NAMES)
    known = fisheye or _PINHOLE_NAME.fullmatch(name)
    if any(d[_COEFFICIENTS:]) or not known:
        return camera, (
            f"distortion model '{model:.40}' with {len(d)} values is unknown, so the lens is "
            "taken for a pinhole: use plumb_bob, rational_polynomial, equidistant or "
            "equirectangular"
        )
    distortion = tuple((d + [0.0] * _COEFFICIENTS)[:_COEFFICIENTS])
    return replace(camera, distortion=distortion, projection=FISHEYE if fisheye else PINHOLE), ""
