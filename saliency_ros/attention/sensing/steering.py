"""Other nodes as sources: their boxes and points, brought from their stamps to the present."""

from collections import deque
from dataclasses import replace

import numpy as np

from saliency_ros.attention.sensing.bias import BiasWeights
from saliency_ros.attention.sensing.observations import (
    Observation,
    Report,
    Source,
    best_in_view,
    from_boxes,
)
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.base.errors import InputError
from saliency_ros.frames.frame import Bias, Detections, Hint, Request, Task
from saliency_ros.motion.movement import Movement

_CERTAIN = 4.0  # the weight of a detection with a score of 1, as of a bias of 255
_POINT = (0.03, 0.03)  # radians around a point that belong to it
_MAX_DELAY = 5.0  # seconds for which movements are kept
_ROUNDING = 1e-3  # seconds by which a stamp may have changed on its way
_HINT_KEPT = 8.0  # seconds for which a direction counts as the same hint, when it is repeated


class Steerer:
    """Keeps the bias, and the last seconds' movements."""

    def __init__(self) -> None:
        self._history: deque[tuple[float, Movement]] = deque(maxlen=1024)
        self._flows: deque[tuple[float, Movement]] = deque(maxlen=256)
        self._bias: BiasWeights | None = None

    def note_turn(self, scene: Scene) -> None:
        """Note the camera's movement that led to a frame."""
        self._history.append((scene.now, scene.movement))
        while self._history[0][0] < scene.now - _MAX_DELAY:
            self._history.popleft()

    def note_flow(self, movement: Movement, seconds: float) -> None:
        """Keep the last frame's flow for as long as a box of that frame would be taken."""
        now, _ = self._history[-1]
        self._flows.append((now, replace(movement)))  # without the maps that it has cached
        while self._flows[0][0] < now - seconds:
            self._flows.popleft()

    def report(self, item: Bias | Detections | Request | Hint, age: float, scene: Scene) -> Report:
        """Return what an item that is `age` seconds old says about a frame, or raise InputError."""
        timeout = scene.settings.bias.timeout
        if isinstance(item, Bias | Detections) and age > timeout:
            raise InputError(
                f"saliency/{type(item).__name__.lower()} is stamped {age:.2f} s before the frame, "
                f"and so has expired: raise bias.timeout ({timeout:g} s), "
                "or check the sender's clock"
            )
        if isinstance(item, Bias):
            self._bias = BiasWeights(item.image, scene.now - age)
            boxes = from_boxes(self._bias.boxes(scene.view.camera.shape), scene.view)
            report = Report(Source.BIAS, boxes, timeout - age)
        elif isinstance(item, Detections):
            rows = best_in_view(item.boxes, scene.view)
            rows[:, 4] = np.maximum(_CERTAIN * np.minimum(rows[:, 4], 1), 1)
            report = Report(Source.DETECTION, from_boxes(rows, scene.view), timeout)
        elif isinstance(item, Request):
            metres = float(np.linalg.norm(item.point))
            point = Observation(item.point / metres, _POINT, 1.0, range=metres)
            source = Source.TASK if isinstance(item, Task) else Source.REQUEST
            report = Report(source, [point], scene.settings.look_at.timeout)
        else:
            direction = Observation(item.direction / np.linalg.norm(item.direction), _POINT, 1.0)
            report = Report(Source.HINT, [direction], _HINT_KEPT)
        return self._caught_up(report, age, scene.now) if age and report.observations else report

    def weights(self, scene: Scene) -> np.ndarray | None:
        """Return the bias on the grid, unless there is none or it has expired."""
        if self._bias is None or scene.now - self._bias.born > scene.settings.bias.timeout:
            return None
        return self._bias.weights(scene.view.grid.shape)

    def _caught_up(self, report: Report, age: float, now: float) -> Report:
        """Boxes move along with the flow, and points stay where they are in the room."""
        rays = np.array([observation.ray for observation in report.observations])
        ranges = np.array([observation.range for observation in report.observations])
        flows = dict(self._flows) if report.source >= Source.DETECTION else {}
        for reached, turn in self._history:
            since = age - (now - reached)
            if since > _ROUNDING:
                rays, ranges = turn.carry(rays, ranges)
                if flow := flows.get(reached):
                    rays += flow.velocities(rays) * min(flow.seconds, since)
        carried = zip(report.observations, rays, ranges.tolist(), strict=True)
        return report._replace(
            observations=[seen._replace(ray=ray, range=metres) for seen, ray, metres in carried]
        )
