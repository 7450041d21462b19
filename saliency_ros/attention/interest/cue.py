"""What a cue is: a function from a head and its last reading to a new reading."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from saliency_ros.attention.interest.face import Face
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Track


class Reading(NamedTuple):
    """A score in [0, 1], and whatever the cue wants to be handed next time."""

    score: float = 0.0
    memo: Any = None


class Moment(NamedTuple):
    """What a cue may read beside the head."""

    scene: Scene
    motion: np.ndarray  # on the grid
    face: Face  # as it was last read; only the few most engaged are
    most_speech: float  # of any face
    seconds: float = math.inf  # since this cue last read this head, if it has


class Cue(NamedTuple):
    """Cues read the heads in sight whenever the network has run."""

    name: str
    weight: float  # its share of engagement
    read: Callable[[Track, Moment, Reading], Reading]
    with_faces: bool = False  # it reads only the few most engaged, but whenever a face is read


def smoothed(last: float, new: float, seconds: float, time_constant: float) -> float:
    """Return a value that has followed a new one for some seconds."""
    return new + (last - new) * math.exp(-seconds / time_constant)


def between(value: float, low: float, high: float) -> float:
    """Rise from 0 at `low` to 1 at `high`."""
    return min(max((value - low) / (high - low), 0.0), 1.0)
