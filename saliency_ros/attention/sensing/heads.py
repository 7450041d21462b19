"""The network as a source of heads, and of a map of what people would look at."""

import math
from collections.abc import Sequence

import numpy as np

from saliency_ros.attention.pace import Pace
from saliency_ros.attention.sensing.clothes import colours_of
from saliency_ros.attention.sensing.observations import Report, Source, from_boxes
from saliency_ros.attention.sensing.ranges import is_solid, ranges_of
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.sensing.templates import inner, template_of
from saliency_ros.attention.tracking.track import Box, Track
from saliency_ros.base.resize import resized
from saliency_ros.parameters.settings import Settings
from saliency_ros.people.finder import Finder

_SELDOM = 1.0  # seconds
_GAZE = 0.3  # the share of an object's interest that depends on gaze
_LOOSE = 0.5  # the interest of gaze that lies on no whole object, such as a sign


class Heads:
    """Looks at `learned.rate`, and seldom at an empty view that stays the same."""

    def __init__(self) -> None:
        self._finder = Finder()
        self._pace = Pace()
        self._looked = -math.inf
        self._changed = True  # whether any frame has since then

    @staticmethod
    def are_wanted(settings: Settings) -> bool:
        """Tell whether the network runs at all."""
        return settings.learned.weight > 0 or settings.people.weight > 0

    def is_due(self, scene: Scene, tracks: Sequence[Track]) -> bool:
        """Tell whether the network is to run on this frame. Ask once a frame."""
        settings = scene.settings
        self._changed |= not scene.unchanged
        if not (self.are_wanted(settings) and self._pace.is_due(scene.now, settings.learned.rate)):
            return False
        nobody = not any(track.source is Source.HEAD for track in tracks)
        idle = nobody and not self._changed and not self._finder.is_owing
        return not idle or scene.now - self._looked >= _SELDOM

    def look(
        self, scene: Scene, tracks: Sequence[Track], motion: np.ndarray
    ) -> tuple[Report, np.ndarray]:
        """Return the heads, and the interest of each cell of the grid in [0, 1]."""
        view = scene.view
        self._looked, self._changed = scene.now, False
        known = [track for track in tracks if track.source is Source.HEAD and track.place.in_view]
        expected = np.array([track.box(view).rectangle for track in known]).reshape(-1, 4)
        found = self._finder.look(
            scene.bgr, view.camera, scene.roll, expected, motion, scene.settings
        )
        interest = np.maximum(found.objects * (1 - _GAZE + _GAZE * found.gaze), _LOOSE * found.gaze)

        heads = from_boxes(found.heads[:, :5], view)
        ranges = ranges_of(scene, np.array([head.ray for head in heads]).reshape(-1, 3), heads)
        observations = []
        for head, metres, row in zip(heads, ranges, found.heads.tolist(), strict=True):
            left, top, width, height, _, *direction = row
            box = Box(left + width / 2 - 0.5, top + height / 2 - 0.5, width, height)
            head = head._replace(
                appearance=colours_of(scene.bgr, box, scene.roll),
                range=metres,
                direction=direction,
                template=template_of(scene.bgr, inner(box)),
            )
            observations.append(head._replace(solid=float(is_solid(scene, head))))
        seconds = max(1 / scene.settings.learned.rate, scene.movement.seconds)
        return Report(Source.HEAD, observations, seconds), resized(interest, view.grid.shape)
