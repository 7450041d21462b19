"""What one frame gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.attention.priority import Priority
from saliency_ros.base.resize import resized
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.compute import Map, compute_map
from saliency_ros.parameters.settings import Settings


class Target(NamedTuple):
    """Something worth a look. Its id lasts for as long as the thing is remembered."""

    u: float  # a pixel of the input; the nearest one, if a request lies out of view
    v: float
    ray: np.ndarray  # a unit vector in the optical frame
    strength: float  # in [0, 1]
    id: int
    person: bool
    range: float | None  # metres along the ray, with depth


class Fixation(NamedTuple):
    """The target that has attention, and whether it has only just got it."""

    u: float
    v: float
    ray: np.ndarray
    strength: float
    shift: bool
    id: int
    person: bool
    range: float | None


@dataclass(frozen=True)
class Result:
    """Maps and images are made only when they are asked for."""

    frame: Frame
    time: float  # seconds by the frames' stamps; always increases
    fixation: Fixation | None
    targets: list[Target]  # best first
    camera: Camera
    rotation: np.ndarray  # takes a direction in the last frame to this one
    motion: np.ndarray
    priority: Priority
    inhibited: list[int]  # regions of the priority
    source: np.ndarray  # the image that the map is made from
    settings: Settings
    made_map: Map | None  # if choosing has needed the whole map already
    slow_maps: Mapping[str, Callable[[], np.ndarray]]  # by method: those that are due, as mono8

    @cached_property
    def values(self) -> np.ndarray:
        """The chosen method's map at the working size."""
        return (self.made_map or compute_map(self.source, self.settings)).values

    @cached_property
    def map(self) -> np.ndarray:
        """The chosen method's map at the frame's size."""
        return resized(self.values, self.frame.bgr.shape)

    def map_image(self) -> np.ndarray:
        """Return the map as mono8 at the frame's size."""
        return to_mono8(self.values, self.frame.bgr.shape)

    def priority_image(self) -> np.ndarray:
        """Return the joined cues, with inhibited things dimmed, as mono8 at the frame's size."""
        grid = self.priority.grid / max(float(self.priority.grid.max()), 1.0)
        inhibited = np.isin(self.priority.labels, self.inhibited).astype(np.uint8)
        grid[cv2.dilate(inhibited, np.ones((3, 3), np.uint8)) > 0] *= 0.15
        return to_mono8(grid, self.frame.bgr.shape)


def to_mono8(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Turn values in [0, 1] into bytes at another size."""
    return resized(cv2.convertScaleAbs(values, alpha=255), shape)
