"""One remembered thing, as a value that never changes."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.sensing.observations import Observation, Source
from saliency_ros.motion.view import View

SETTLED = 0.3  # seconds for which a thing must have been seen, to be more than a flicker
CALM = 1.5  # seconds at rest, after which moving again is news
DRIFT = 0.12  # of the camera's turn, which its estimate may be off by
STROLLING = 0.5  # its own sizes a second, from which a thing moves by itself
_GRACE = 0.45  # seconds for which the network may miss a head that still counts as in sight
_STANDING = 0.7  # its own sizes a second
_HEAD = 0.21  # metres: the mean of the width and height of an adult's head
_DEPTH_HOLDS = 1.0  # seconds
AT_REST = np.zeros(3)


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
    """Where a thing is expected in the present frame."""

    ray: np.ndarray  # a unit vector in the optical frame
    range: float  # metres as last known, or NaN
    # The tracker works these out from the ray:
    pixel: Sequence[float] = (math.nan, math.nan)  # (u, v) of the input
    cell: int = 0  # the flat index in the grid, held to its edge
    in_view: bool = True


class Track(NamedTuple):
    """Times are seconds by the frames' clock, and angles are radians."""

    id: int
    source: Source  # the one that says where it is
    place: Place
    last: Observation  # from that source, with what is noisy in it smoothed
    born: float
    seen: float
    sure: float  # when it was last seen beyond doubt
    velocity: np.ndarray = AT_REST  # of its ray, beyond the camera's own movement
    course: np.ndarray = AT_REST  # that velocity when it was last seen beyond doubt
    missed: float = 0.0  # seconds for which it was looked for in vain, since it was seen
    drift: float = 0.0  # by which the camera's turning since then may have misplaced it
    found: float = -math.inf  # when a head was last found, also by its template
    moved: float = -math.inf  # when it was last seen moving
    excited: float = -math.inf  # and when it last moved enough to draw attention
    onset: float = -math.inf  # when it last appeared, or began to move
    ranged: float = -math.inf  # when depth last gave its range
    marks: Mapping[Source, Mark] = NO_MARKS

    @property
    def ray(self) -> np.ndarray:
        """Its direction."""
        return self.place.ray

    @property
    def confirmed(self) -> bool:
        """Whether it has been seen for long enough. Until then it is tentative."""
        return self.seen - self.born >= SETTLED

    @property
    def abandoned(self) -> bool:
        """Whether only another node had shown it, and no longer does."""
        return self.source in (Source.DETECTION, Source.BIAS) and not self.marks

    @property
    def lost(self) -> bool:
        """Whether it was looked for and is not there."""
        excused = self.source is Source.HEAD and self.seen > self.born
        return self.abandoned or self.missed > (_GRACE if excused else 0)

    @property
    def in_sight(self) -> bool:
        """Whether it is in view, and not lost."""
        return self.place.in_view and not self.lost

    @property
    def person(self) -> bool:
        """Whether it is a head, and not known to be a mere picture of one."""
        return self.source is Source.HEAD and self.last.solid >= 0.5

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
            return self.place.range
        return _HEAD / max(self.last.size, 1e-3)

    def box(self, view: View) -> Box:
        """Return its box in the input's pixels."""
        u, v = self.place.pixel
        across, down = view.magnification[self.place.cell]
        width = 2 * self.last.extent[0] * across
        height = 2 * self.last.extent[1] * down
        return Box(u, v, width, height)
