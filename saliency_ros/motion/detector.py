"""What moves by itself, as a trace that fades."""

import math
from dataclasses import replace

import cv2
import numpy as np

from saliency_ros.motion.flow import Flow
from saliency_ros.motion.movement import Movement
from saliency_ros.motion.odometry import Span
from saliency_ros.motion.sight import Sight

MOVER = 0.1  # motion from which a place is not still
_MEMORY = 0.18  # seconds in which the trace of a motion fades to 1/e
_FULL = 3.0  # cells a second beyond the noise that count as full motion, unless more is seen


class MotionDetector:
    """Follows the frames of one size. `motion` is in [0, 1] on the grid, and is never changed."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.motion: np.ndarray = np.zeros(shape, np.float32)
        self.stirring = False  # whether anything moves
        self._flow = Flow()

    def reset(self) -> None:
        """Forget all motion, since two frames could not be compared."""
        self.motion = np.zeros_like(self.motion)
        self.stirring = False

    def compare(self, span: Span, sight: Sight, usable: np.ndarray | None) -> Movement:
        """Carry the motion along, add what is fresh, and return the span's movement with its flow.

        `usable` is 0 in the cells that belong to the image itself.
        """
        movement = span.movement
        found = self._flow.compare(span, sight)
        flow, speed = found or (None, np.zeros_like(self.motion))
        if usable is not None:
            speed *= cv2.erode(usable, np.ones((7, 7), np.uint8))
        fresh = np.minimum(speed / max(_FULL * movement.seconds, 0.8 * float(speed.max())), 1)
        kept = math.exp(-movement.seconds / _MEMORY)
        # One comparison alone must not make a mover, however long it spans.
        share = 1 - kept if self.stirring else min(1 - kept, 1.5 * MOVER)
        movement = movement if flow is None else replace(movement, flow=flow)
        self.motion = cv2.addWeighted(movement.warp(self.motion), kept, fresh, share, 0)
        self.stirring = bool(self.motion.max() >= MOVER)
        return movement
