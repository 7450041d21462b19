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
