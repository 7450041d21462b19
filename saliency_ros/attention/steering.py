"""What other nodes ask for, brought from the time of its stamp to the present frame."""

import numpy as np

from saliency_ros.attention.bias import BiasWeights
from saliency_ros.attention.marks import History, Kind, Marks, from_boxes
from saliency_ros.attention.memory import Memory
from saliency_ros.frames.frame import Bias, Detections, Frame, Request, Steering
from saliency_ros.geometry.camera import Camera
from saliency_ros.motion.detector import Movement
from saliency_ros.parameters.settings import Settings

_CERTAIN = 4.0  # the weight of a detection with a score of 1, as of a bias of 255
_POINT = 0.03  # radians around a requested point that belong to it


class Steerer:
    """Keeps the bias, and marks targets in the memory."""

    def __init__(self) -> None:
        self._history = History()
        self._bias: BiasWeights | None = None

    def follow(self, stamp: int, movement: Movement) -> None:
        """Note the movement that led to a frame."""
        self._history.add(stamp, movement)

    def take(
        self, item: Steering, frame: Frame, camera: Camera, memory: Memory, settings: Settings
    ) -> None:
        """Act on an item, or say in the frame's notes that it came too late."""
        if not isinstance(item, Bias | Detections | Request):
            return
        age = max(frame.stamp - item.stamp, 0) / 1e9 if item.stamp else 0.0
        now, timeout = memory.now, settings.bias.timeout
        if isinstance(item, Bias | Detections) and age > timeout:
            name = "bias" if isinstance(item, Bias) else "detections"
            frame.notes[name] = (
                f"saliency/{name} is stamped {age:.2f} s before the frame, and so has expired: "
                f"raise bias.timeout ({timeout:g} s), or check the sender's clock"
            )
            return
        if isinstance(item, Bias):
            self._bias = BiasWeights(item.image, now - age)
            kind, marks, until = Kind.BIAS, self._bias.marks(camera), now - age + timeout
        elif isinstance(item, Detections):
            marks = from_boxes(item.boxes, camera)
            marks = marks._replace(scores=np.maximum(_CERTAIN * np.minimum(marks.scores, 1), 1))
            kind, until = Kind.DETECTION, now + timeout
        else:
            length = np.linalg.norm(item.point[None], axis=1)
            marks = Marks(item.point[None] / length, np.full((1, 2), _POINT), np.ones(1), length)
            kind, until = Kind.REQUEST, now + settings.look_at.timeout
        memory.mark(kind, self._history.caught_up(marks, item.stamp), until)

    def weights(self, shape: tuple[int, ...], now: float, timeout: float) -> np.ndarray | None:
        """Return the bias on a grid, unless there is none or it has expired."""
        if self._bias is None or now - self._bias.born > timeout:
            return None
        return self._bias.weights(shape)
