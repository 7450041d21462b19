"""The optical flow that the camera's own movement does not explain."""

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.maps.scaling import ramp, sampled_median
from saliency_ros.motion.levelling import level_rows
from saliency_ros.motion.odometry import Span
from saliency_ros.motion.parallax import Parallax
from saliency_ros.motion.sight import Sight

_NOISE = 0.04  # cells of flow that a still scene shows
_SLIP = 0.1  # of the camera's own flow: what blur and a rolling shutter add to that
_CHANGE = 2.0  # levels by which a place must change, beyond the usual, to count as moved
_SLOPE = 4  # a change counts up to the contrast around it, divided by this
_RIM = 2  # cells
_UNDER_WAY = 0.5  # cells of flow


class Flow:
    """Compares small frames in logarithms, where exposure and mains flicker are offsets."""

    def __init__(self) -> None:
        self._dense = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._last: np.ndarray | None = None
        self._parallax = Parallax()
        self._dense.setFinestScale(0)
        self._dense.setGradientDescentIterations(3)
        self._dense.setPatchStride(6)

    def compare(self, span: Span, sight: Sight) -> tuple[np.ndarray, np.ndarray] | None:
        """Return the flow beyond the camera's, and the cells of it that no still thing makes.

        Returns None if the picture has not changed.
        """
        movement = span.movement
        self._parallax.follow(movement)
        last, self._last = self._last, None
        if span.unchanged:
            return None
        view = movement.view
        own = movement.own
        shape = view.grid.shape
        # What was out of view keeps the new frame's pixels, and so shows no motion.
        now = resized(sight.logs, shape)
        then = resized(view.warped(span.reference.logs, own, sight.logs), shape)
        changes = cv2.absdiff(now, level_rows(then, now))
        # Flow needs one channel. In grey a yellow ball can vanish: take the most changed.
        means, deviations = cv2.meanStdDev(changes)
        channel = int(np.argmax(means**2 + deviations**2))
        now, then, change = (cv2.extractChannel(image, channel) for image in (now, then, changes))
        # Flow is guesswork on a blank surface, so it counts only where an outline has changed.
        slope = cv2.morphologyEx(now, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        change = cv2.boxFilter(cv2.min(change, slope // _SLOPE), cv2.CV_32F, (3, 3))
        changed = ramp(change, 1.75 * sampled_median(change) + _CHANGE)
        _clear_rim(changed, own)
        if not cv2.countNonZero(changed):
            return None
        # The search also tries what each place did last, or else that it stays put in the image,
        # as a thing does that the head follows.
        start = -resized(own, shape)
        if last is not None:
            np.putmask(start, np.abs(last) > _UNDER_WAY, last)
        flow = self._dense.calc(now, then, start)
        wanted = changed > 0
        # What most of the view shows is an error of the camera's movement, unless that stands.
        wanted[::3, ::3] |= span.changed is None
        speed = self._parallax.unexplained(movement, flow, now, sight.inverse_depth, wanted)
        own_speed = sampled_median(np.hypot(own[..., 0], own[..., 1]))
        speed -= _NOISE + _SLIP * own_speed + 1.5 * sampled_median(speed)
        near_change = cv2.dilate(changed, np.ones((5, 5), np.uint8))
        self._last = flow * cv2.merge([near_change] * 2)
        return self._last, np.maximum(speed, 0) * changed


def _clear_rim(grid: np.ndarray, own: np.ndarray) -> None:
    """Clear the frame's rim and what has just come into view, where flow has nothing to go by."""
    x, y = own[..., 0], own[..., 1]
    reaches = (
        -min(y[0].tolist()),
        max(y[-1].tolist()),
        -min(x[:, 0].tolist()),
        max(x[:, -1].tolist()),
    )
    top, bottom, left, right = (_RIM + round(min(max(reach, 0), 99)) for reach in reaches)
    grid[:top] = grid[-bottom:] = grid[:, :left] = grid[:, -right:] = 0
