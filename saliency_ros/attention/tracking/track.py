"""One remembered thing, as a value that never changes."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.sensing.observations import Observation, Source
from saliency_ros.base.smoothing import between
from saliency_ros.motion.view import View

CALM = 1.5  # seconds at rest, after which moving again is news
AT_REST = np.zeros(3)
_SETTLED = 0.3  # seconds for which a thing must have been seen, to be more than a flicker
_GRACE = 0.45  # seconds for which a head or a shown thing may be missed, and count as in sight
_STANDING = 0.7  # its own sizes a second
_BELIEFS = (0.5, 0.9)  # in a doubtful head, and in a clear one
_LEAST_CREDENCE = 0.2
_HEAD = 0.21  # metres: the mean of the width and height of an adult's head
_DEPTH_HOLDS = 1.0  # seconds


class Mark(NamedTuple):
    """Another node's word on a thing: its weight, and the time until which that holds."""

    weight: float
    until: float


NO_MARKS: Mapping[Source, Mark] = {}


class Box(NamedTuple):
    """A centre and a size in pixels."""

    u: float
    v: float
    width: float
    height: float

    @property
    def rectangle(self) -> tuple[float, float, float, float]:
        """Its left, top, width and height."""
        left = self.u + 0.5 - self.width / 2
        top = self.v + 0.5 - self.height / 2
        return left, top, self.width, self.height


class Place(NamedTuple):
    """Where a ray lies in the present frame."""

    pixel: Sequence[float] = (math.nan, math.nan)  # (u, v) of the input
    cell: int = 0  # the flat index in the grid, held to its edge
    in_view: bool = True


class Covariance(NamedTuple):
    """The uncertainty of a direction and its velocity along any one axis, as it was at `time`."""

    time: float = 0.0
    direction: float = 0.0
    mixed: float = 0.0
    velocity: float = 0.0


class Track(NamedTuple):
    """Times are seconds by the frames' clock, and angles are radians."""

    id: int
    source: Source  # the one that says where it is
    last: Observation  # from that source, with what is noisy in it smoothed
    born: float
    seen: float
    ray: np.ndarray  # a unit vector in the optical frame
    velocity: np.ndarray = AT_REST  # of that ray, beyond the camera's own movement
    covariance: Covariance = Covariance()
    place: Place = Place()
    missed: float = 0.0  # seconds for which it was looked for in vain, since it was seen
    belief: float = 1.0  # the running mean of a head's scores
    range: float = math.nan  # metres as last known,
    ranged: float = -math.inf  # and when depth last gave them
    moved: float = -math.inf  # when a thing was last seen moving,
    excited: float = -math.inf  # when that was enough to draw attention,
    onset: float = -math.inf  # and when it last appeared, or began to move so
    marks: Mapping[Source, Mark] = NO_MARKS

    @property
    def confirmed(self) -> bool:
        """Whether it has been seen for long enough. Until then it is tentative."""
        return self.seen - self.born >= _SETTLED

    @property
    def abandoned(self) -> bool:
        """Whether only another node had shown it, and no longer does."""
        return not self.marks and Source.HEAD < self.source < Source.REGION

    @property
    def lost(self) -> bool:
        """Whether it was looked for and is not there."""
        if self.source is Source.HEAD or self.source is Source.SHOWN:
            return self.missed > (_GRACE if self.seen > self.born else 0)
        return self.missed > 0 or self.abandoned

    @property
    def in_sight(self) -> bool:
        """Whether it is in view, and not lost."""
        return self.place.in_view and not self.lost

    @property
    def person(self) -> bool:
        """Whether it is a head, and not known to be a mere picture of one."""
        return self.source is Source.HEAD and self.last.solid >= 0.5

    @property
    def credence(self) -> float:
        """How far it counts as a head, from nearly 0 for a doubtful one to 1."""
        return max(between(self.belief, *_BELIEFS), _LEAST_CREDENCE)

    @property
    def pace(self) -> float:
        """How many times its own size it moves in a second."""
        return math.hypot(*self.velocity.tolist()) / (self.last.size + 1e-9)

    @property
    def standing(self) -> bool:
        """Whether it is known to stay in one place."""
        return self.confirmed and not self.missed and self.pace < _STANDING

    def restless(self, now: float) -> bool:
        """Tell whether it has moved a moment ago."""
        return now - self.moved < CALM

    def distance(self, now: float) -> float:
        """Return the metres to a head, by depth or else by its size."""
        if now - self.ranged <= _DEPTH_HOLDS:
            return self.range
        return _HEAD / max(self.last.size, 1e-3)

    def box(self, view: View) -> Box:
        """Return its box in the input's pixels."""
        u, v = self.place.pixel
        across, down = view.magnification[self.place.cell]
        return Box(u, v, 2 * self.last.extent[0] * across, 2 * self.last.extent[1] * down)
