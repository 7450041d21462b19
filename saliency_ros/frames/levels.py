"""A camera's 16-bit pixels as 8 bits, at a brightness that stays steady from frame to frame.

No message says how many of the 16 bits a sensor fills, and a thermal or depth camera uses only a
narrow band of them. So a window of values is chosen from the stream itself, as auto-exposure would.
"""

import cv2
import numpy as np

from saliency_ros.base.resize import reduced
from saliency_ros.frames.arrays import as_bgr, full_scale, lattice

_BRIGHT = 0.98  # the share of a frame that sets its white; a lamp or an LED is in the rest
_DEAD = 0.001  # the share of dead pixels, and of hot ones
_HEADROOM = 1.5  # white, over that bright value
_MAX_NOISE = 3  # grey levels that the noise may be stretched to
_GRAIN, _BLOTCH = 2, 8  # pixels over which a demosaic, and a denoiser, make noise alike
_MAX_STRETCH = 64  # times; a thermal sensor's own shading must stay faint
_EASING = 0.03  # the share of the way to a frame's own window that the stream's moves
_MAX_HOLES = 2 / 3  # of a frame; more is the black ground of a picture, and stays black
_FILL_SIDE = 160


class Levels:
    """The brightness of one camera. Frames of 8 bits pass unchanged."""

    def __init__(self) -> None:
        self._restart(())

    def convert(self, pixels: np.ndarray, camera: str = "") -> tuple[np.ndarray, np.ndarray | None]:
        """Return grey or BGR pixels as 8-bit BGR, and the mask of their holes if they are depth."""
        if pixels.dtype == np.uint8:
            return as_bgr(pixels), None
        if self._stream != (camera, pixels.shape):
            self._restart((camera, pixels.shape))
        depth = pixels.ndim == 2 and self._is_depth(lattice(pixels))
        holes = _no_reading(pixels) if depth else None
        if holes is not None and 0 < cv2.countNonZero(holes) < _MAX_HOLES * holes.size:
            pixels = _filled(pixels, holes)
        gain, offset = self._follow(pixels)
        return as_bgr(cv2.addWeighted(pixels, gain, pixels, 0, offset, dtype=cv2.CV_8U)), holes

    def _restart(self, stream: tuple[object, ...]) -> None:
        self._stream, self._full_scale = stream, 0
        self._zeros = self._near_zeros = 0
        self._line: np.ndarray | None = None  # gain and offset

    def _is_depth(self, samples: np.ndarray) -> bool:
        """A picture's shadows fade into 0, while depth has a gap between 0 and its readings."""
        readings = samples[_no_reading(samples) == 0]
        self._zeros += np.count_nonzero(samples == 0)
        if len(readings) and self._zeros:
            self._near_zeros += np.count_nonzero(readings < _quantiles(readings, _BRIGHT)[0] / 50)
        return 50 * self._near_zeros < self._zeros

    def _follow(self, pixels: np.ndarray) -> list[float]:
        """Fade towards this frame's window, or jump if most of the frame is far out of range."""
        dark, median, bright, top = _quantiles(lattice(pixels), _DEAD, 0.5, _BRIGHT, 1 - _DEAD)
        self._full_scale = max(self._full_scale, full_scale(top))
        grey = pixels.ndim == 2
        span = _HEADROOM * bright
        if grey:
            narrowest = max(bright / _MAX_STRETCH, _quiet_span(pixels, _BLOTCH))
            span = min(span, max(2 * (bright - dark), narrowest))
        span = min(max(span, 255, _quiet_span(pixels, _GRAIN)), self._full_scale)
        black = max((dark + bright - span) / 2, 0) if grey and span < self._full_scale else 0
        wanted = np.array([1, -black]) * 255 / span
        if self._line is None or abs(self._line @ (median, 1) - 128) > 192:
            self._line = wanted
        self._line = self._line + _EASING * (wanted - self._line)
        return self._line.tolist()


def _quantiles(values: np.ndarray, *shares: float) -> list[int]:
    ranks = [round(share * (values.size - 1)) for share in shares]
    return np.sort(values, None, kind="stable")[ranks].tolist()  # a radix sort, for 16 bits


def _quiet_span(pixels: np.ndarray, apart: int) -> float:
    """Return the window that shows the noise between pixels so far apart at _MAX_NOISE.

    Its σ comes from the quietest quarter of second differences, which shading leaves alone.
    """
    rows, columns = (side - 2 * apart for side in pixels.shape[:2])
    if min(rows, columns) < 1:
        return 0.0
    before, at, after = (lattice(pixels[n:, n:][:rows, :columns]) for n in (0, apart, 2 * apart))
    bends = cv2.absdiff(cv2.addWeighted(before, 0.5, after, 0.5, 0), at)
    sigma = _quantiles(bends, 0.25)[0] / 0.39  # that quantile, for normal noise of σ = 1
    return 255 * sigma / _MAX_NOISE


def _no_reading(depth: np.ndarray) -> np.ndarray:
    return ((depth - np.uint16(1)) >= 65534).view(np.uint8)  # 0 or 65535


def _filled(depth: np.ndarray, holes: np.ndarray) -> np.ndarray:
    """Give each hole the nearest reading on a coarse grid, so that it has no outline."""
    size = reduced(holes, _FILL_SIDE).shape[::-1]
    coarse = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST)
    missing = _no_reading(coarse)
    if missing.all():
        return depth
    _, nearest = cv2.distanceTransformWithLabels(
        missing, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    coarse = coarse[missing == 0][nearest - 1]  # labels count the readings row by row, from 1
    fill = cv2.resize(coarse, depth.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return cv2.copyTo(fill, holes, depth.copy())
