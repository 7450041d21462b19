"""What one frame gives."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from saliency_ros.attention.events import Event
from saliency_ros.attention.interest.engagement import Scores
from saliency_ros.attention.interest.face import Face
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.priority import Priority
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.sensing.senses import Survey
from saliency_ros.attention.targets import Fixation, Person, Target, people_of, targets_of
from saliency_ros.attention.tracking.track import Track
from saliency_ros.base.resize import resized
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.compute import compute_map
from saliency_ros.parameters.settings import Settings


@dataclass(frozen=True)
class Result:
    """Lists, maps and images are made only when they are asked for, and are the caller's own."""

    frame: Frame
    fixation: Fixation | None
    events: list[Event]  # what has happened in this frame
    source: np.ndarray  # the image that the map is made from
    following: str  # in words: the id that is followed, or why that has ended
    slow_maps: Mapping[str, Callable[[], np.ndarray]]  # by method: those that are due, as mono8
    stamp_doubted: bool  # whether the frame's stamp is too far off to be believed yet
    _scene: Scene = field(repr=False)
    _survey: Survey = field(repr=False)
    _tracks: tuple[Track, ...] = field(repr=False)
    _scores: Mapping[int, Scores] = field(repr=False)
    _faces: Mapping[int, Face] = field(repr=False)
    _candidates: list[Candidate] = field(repr=False)
    _visits: Mapping[int, float] = field(repr=False)

    @property
    def time(self) -> float:
        """Seconds by the frames' stamps, which always increase."""
        return self._scene.now

    @property
    def camera(self) -> Camera:
        """The geometry that the rays were made with."""
        return self._scene.view.camera

    @property
    def roll(self) -> float:
        """The camera's roll in this frame, as `camera.roll`."""
        return self._scene.roll

    @property
    def settings(self) -> Settings:
        """The parameters of this frame."""
        return self._scene.settings

    @cached_property
    def targets(self) -> list[Target]:
        """All that is in view and worth a look, best first, and always the fixation's target."""
        return targets_of(self._scene, self._candidates, self.fixation)

    @cached_property
    def people(self) -> list[Person]:
        """Everyone who is known, the most engaged first."""
        return people_of(self._scene, self._tracks, self._scores, self._faces, self._candidates)

    @cached_property
    def rotation(self) -> np.ndarray:
        """The 3×3 matrix that takes a direction in the last frame to this one."""
        return self._scene.movement.camera.rotation.copy()

    @cached_property
    def motion(self) -> np.ndarray:
        """What moves by itself, in [0, 1] on the grid."""
        return self.frame.widened(self._carried(self._survey.motion).copy())

    @property
    def priority(self) -> Priority:
        """The joined cues, as the last survey found them."""
        return self._survey.priority

    @cached_property
    def values(self) -> np.ndarray:
        """The chosen method's map at the working size."""
        if self._survey.whole_map and self._survey.time == self.time:
            return self.priority.cues.saliency.values
        return compute_map(self.source, self.settings, self._scene.roll).values

    @cached_property
    def map(self) -> np.ndarray:
        """The chosen method's map at the frame's size."""
        return self.frame.widened(resized(self.values, self.frame.bgr.shape))

    def map_image(self) -> np.ndarray:
        """Return the map as mono8 at the frame's size."""
        return to_mono8(self.values, self.frame)

    def priority_image(self) -> np.ndarray:
        """Return the joined cues, with inhibited things dimmed, as mono8 at the frame's size."""
        grid, labels = self.priority.grid, self.priority.labels
        since = self.time - self.settings.attention.inhibition
        attended = self.fixation and self.fixation.id
        visited = [
            labels.item(c.track.place.cell)
            for c in self._candidates
            if c.track.in_sight and c.id != attended and self._visits.get(c.id, -math.inf) > since
        ]
        inhibited = (np.isin(labels, visited) & (labels >= 0)).astype(np.uint8)
        grid = grid / max(float(grid.max()), 1.0)
        grid[cv2.dilate(inhibited, np.ones((3, 3), np.uint8)) > 0] *= 0.15
        return to_mono8(self._carried(grid), self.frame)

    def _carried(self, grid: np.ndarray) -> np.ndarray:
        """Bring a grid from the last survey's frame to this one."""
        span = self._scene.span
        return span.movement.warp(grid) if span and self._survey.time < self.time else grid


def to_mono8(values: np.ndarray, frame: Frame) -> np.ndarray:
    """Turn values in [0, 1] into bytes at the size of a frame's input."""
    return frame.widened(resized(cv2.convertScaleAbs(values, alpha=255), frame.bgr.shape))
