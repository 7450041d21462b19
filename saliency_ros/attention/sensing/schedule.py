"""When motion is measured, and when things are sought. The cost follows what changes.

| What has changed since the last survey | Motion | Things |
|---|---|---|
| Something beside the known people | At once | At once |
| The whole picture, as the camera moves | At once | Now and then, or at once if anything moves |
| Only the known people | Now and then | Now and then |
| Nothing | | Seldom |
"""

import math

import cv2
import numpy as np

from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.sensing.senses import Senses
from saliency_ros.motion.detector import MOVER
from saliency_ros.parameters.settings import Settings

# Seconds between two surveys:
_AT_ONCE = 0.04
_IN_PURSUIT = 0.025  # of a moving thing; in less, flow is lost in noise
_NOW_AND_THEN = 0.19
_CONFIRMING = 0.16  # while the picture settles; two of these confirm a thing
_SELDOM = 1.0
_SETTLING = 1.1  # seconds after a change, in which its motion fades and what has gone is forgotten
_TURN = math.radians(1)  # motion is due sooner once the camera has turned this far


class Schedule:
    """Remembers the last survey."""

    def __init__(self) -> None:
        self._sought = -math.inf  # when things were last sought,
        self._settings: Settings | None = None  # with which settings,
        self._bias: np.ndarray | None = None  # and with which bias
        self._changed = -math.inf  # when the picture last did
        self._room: np.ndarray | bool = True  # the cells beside the known people
        self._eventful = False  # whether something moved or appeared there

    def hurry(self, now: float) -> None:
        """Have things sought as if the picture had just changed."""
        self._settings = None
        self._changed = now

    def motion_is_due(
        self, scene: Scene, senses: Senses, bias: np.ndarray | None, pursuing: bool
    ) -> bool:
        """Tell whether it is time for a survey."""
        span = scene.span
        if span is None:
            return True
        if not (span.changed is None or self.things_are_due(scene, bias)):
            return False
        # What stirs during a turn may be only its blur, which a shorter span tells apart.
        turn = _TURN / 2 if senses.stirring else _TURN
        step = _IN_PURSUIT if pursuing else _AT_ONCE
        return span.movement.seconds >= step or span.movement.turn >= turn

    def things_are_due(self, scene: Scene, bias: np.ndarray | None) -> bool:
        """Tell whether a survey is to seek things too."""
        urgent = scene.span is None or self._eventful or self._room_changed(scene)
        return urgent or self._is_overdue(scene, bias)

    def note_motion(self, scene: Scene, senses: Senses, bodies: np.ndarray) -> None:
        """Take a survey's motion. `bodies` is True on the cells of the people in sight."""
        self._room = ~bodies
        if not scene.unchanged:
            self._changed = scene.now
        happening = senses.motion >= MOVER
        if senses.changes is not None:
            # Single cells change along any outline that does not quite line up.
            happening |= cv2.erode(senses.changes, np.ones((2, 3), np.uint8)) > 0
        self._eventful = bool((happening & self._room).any())

    def note_things(self, scene: Scene, bias: np.ndarray | None) -> float:
        """Note that things are sought, and return for how long a missing one may have been gone."""
        seconds = min(scene.now - self._sought, max(scene.movement.seconds, _NOW_AND_THEN))
        self._sought, self._settings, self._bias = scene.now, scene.settings, bias
        return seconds

    def _room_changed(self, scene: Scene) -> bool:
        span = scene.span
        if span is None or span.changed is None or span.unchanged:
            return False
        return bool(span.changed.any(where=self._room))

    def _is_overdue(self, scene: Scene, bias: np.ndarray | None) -> bool:
        if bias is not self._bias or scene.settings != self._settings:
            return True
        step = _NOW_AND_THEN
        if scene.unchanged:
            step = _SELDOM if self._sought - self._changed >= _SETTLING else _CONFIRMING
        return scene.now - self._sought >= step
