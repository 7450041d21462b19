"""What moves by itself: the optical flow that the camera's own movement does not explain."""

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.scaling import sampled_median
from saliency_ros.motion import egomotion

MIN_SIDE = 32  # pixels; OpenCV's flow needs a few patches each way
_MAX_STEP = 1.0  # seconds; frames further apart are not compared
_MIN_STEP = 0.025  # seconds; from a faster camera, flow would be lost in noise
_MEMORY = 0.18  # seconds in which the trace of a motion fades to 1/e
_NOISE = 0.08  # pixels of flow that a still scene shows
_SLIP = 0.05  # of the camera's own flow: what blur adds to that
_FULL = 0.3  # pixels beyond the noise that count as full motion, unless more is seen
_CHANGE = 1.5  # grey levels by which a place must change, beyond the usual, to count as moved
_LATTICE = 8  # pixels between the points at which the camera's flow is computed

# In logarithms a change of exposure is an offset, which the high-pass in _texture removes.
_LOG = np.rint(80 * np.log1p(np.arange(256) / 12)).astype(np.uint8)


class MotionDetector:
    """Compares the small frames of one camera, whose sides are even and MIN_SIDE or more."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        height, width = camera.shape
        rows, columns = height // _LATTICE, width // _LATTICE
        self._lattice = (_coordinates(rows, columns) + 0.5) * (width / columns, height / rows) - 0.5
        self._rays = camera.rays(self._lattice)
        self._pixels = _coordinates(height, width)
        self._cells = _coordinates(height // 2, width // 2)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._flow.setGradientDescentIterations(5)
        self._last: np.ndarray | None = None
        # The frame that flow is taken from, and the camera's movement and the time since then.
        self._reference: np.ndarray = np.zeros((height, width, 3), np.uint8)
        self._homography: np.ndarray = np.eye(3)
        self._elapsed = 0.0
        self._none = self._trace = np.zeros((height // 2, width // 2), np.float32)

    def update(self, bgr: np.ndarray, step: float, wanted: bool) -> tuple[np.ndarray, np.ndarray]:
        """Take a frame that came `step` seconds after the last.

        Returns the camera's rotation since then, and motion in [0, 1] at half the frame's size,
        which is zero unless `wanted`.
        """
        before, after = self._last, _texture(bgr)
        self._last = cv2.cvtColor(after, cv2.COLOR_BGR2GRAY)
        if before is None or step > _MAX_STEP:
            moved, wanted = egomotion.STILL, False
        else:
            moved = egomotion.estimate(before, self._last, self._camera)
        self._homography, self._elapsed = moved.homography @ self._homography, self._elapsed + step
        if not wanted:
            self._trace = self._none
            self._restart(after)
        elif self._elapsed >= _MIN_STEP:
            self._trace = self._traced(after)
            self._restart(after)
        return moved.rotation, self._trace

    def resume(self, other: "MotionDetector") -> None:
        """Go on from where a detector of the same size stopped, as when a lens zooms."""
        self._last, self._trace = other._last, other._trace
        self._restart(other._reference)

    def _restart(self, reference: np.ndarray) -> None:
        self._reference, self._homography, self._elapsed = reference, np.eye(3), 0.0

    def _traced(self, after: np.ndarray) -> np.ndarray:
        """Carry the trace along the flow from the reference frame, and add the fresh motion."""
        back = self._camera.pixels(self._rays @ cv2.invert(self._homography)[1].T)
        own = (back.reshape(self._lattice.shape) - self._lattice).astype(np.float32)
        # What was out of view keeps the new frame's pixels, and so shows no motion.
        source = self._pixels + resized(own, after.shape)
        aligned = cv2.remap(  # type: ignore[call-overload]
            self._reference, source, None, cv2.INTER_LINEAR, after.copy(), cv2.BORDER_TRANSPARENT
        )
        shape = self._trace.shape
        # Flow needs one channel. In grey a yellow ball can vanish: take the most changed.
        changes = cv2.split(resized(cv2.absdiff(after, aligned), shape))
        channel = int(np.argmax([cv2.norm(change) for change in changes]))
        pair = (cv2.extractChannel(image, channel) for image in (after, aligned))
        flow = resized(self._flow.calc(*pair, None), shape)  # type: ignore[call-overload]
        speed: np.ndarray = cv2.magnitude(*cv2.split(flow))
        speed -= (
            _NOISE
            + _SLIP * sampled_median(np.hypot(own[..., 0], own[..., 1]))
            + 1.5 * sampled_median(speed)
        )
        # Flow is guesswork on a blank surface, so it counts only where the picture changed.
        change = cv2.boxFilter(changes[channel], cv2.CV_32F, (3, 3))
        speed = np.maximum(speed, 0) * ramp(change, 1.75 * sampled_median(change) + _CHANGE)
        fresh = np.minimum(speed / max(_FULL, 0.8 * float(speed.max())), 1)
        source = cv2.scaleAdd(flow + resized(own, shape), 0.5, self._cells)
        kept = cv2.remap(self._trace, source, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]
        share = float(np.exp(-self._elapsed / _MEMORY))
        return cv2.addWeighted(kept, share, fresh, 1 - share, 0)


def ramp(grid: np.ndarray, start: float) -> np.ndarray:
    """Rise from 0 at `start` to 1 at twice that."""
    return np.minimum(np.maximum(grid * np.float32(1 / max(start, 1e-6)) - 1, 0), 1)


def _coordinates(height: int, width: int) -> np.ndarray:
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)


def _texture(bgr: np.ndarray) -> np.ndarray:
    logs = cv2.LUT(bgr, _LOG)
    return cv2.addWeighted(logs, 1.0, cv2.blur(logs, (25, 25)), -1.0, 128)
