"""One remembered thing."""

import math
from dataclasses import dataclass, field

import numpy as np

from saliency_ros.attention.marks import Kind

SETTLED = 0.3  # seconds for which a thing must have been seen, to be more than a flicker
CALM = 1.5  # seconds seen at rest, after which moving again is news


@dataclass(eq=False)
class Track:
    """Its ray lies in the present optical frame. Times are seconds by the frames' clock."""

    id: int
    ray: np.ndarray
    born: float
    seen: float
    extent: tuple[float, float] = (0.0, 0.0)  # half its width and height in radians
    range: float = math.nan  # metres
    look: np.ndarray | None = None  # the pixels of its head, as the network last found it
    colour: list[float] | None = None  # its mean, in 8-bit BGR
    spot: list[float] | None = None  # the colour at its centre
    person: bool = False
    marks: dict[Kind, tuple[float, float]] = field(default_factory=dict)  # score, and until when
    visited: float = -math.inf  # when attention last left it
    believed: float = -math.inf  # when it was last found as a head beyond doubt
    onset: float = -math.inf  # when it last began to move
    rested: float = math.inf  # seconds that it has been seen without moving

    # In this frame:
    in_view: bool = True
    at_frame_edge: bool = False
    region: int = -1  # the region that it is, or lies in
    cell: int = 0  # the flat index in the grid of where it was expected
    level: float = 0.0  # the priority there
    strength: float = 0.0  # its priority, or 0 if it is not seen
    weight: float = 1.0  # its claim to time
    favoured: bool = False  # a person, or pointed out by another node

    def passing(self, now: float) -> bool:
        """Tell whether it is just entering or leaving the view, where it cannot be recognised."""
        return self.at_frame_edge and (now - self.born < SETTLED or self.rested < CALM)

    def may_move(self, now: float) -> bool:
        """Tell whether it is likely to be moving by itself."""
        if self.marks:
            return Kind.REQUEST not in self.marks
        return self.rested < CALM and now - self.seen < SETTLED

    def approach(self, goal: np.ndarray, share: float, limit: float = 2.0) -> None:
        """Turn the ray by a share of the way to another, but by no more than `limit` radians."""
        self.ray = towards(self.ray, goal, share, limit)


def towards(ray: np.ndarray, goal: np.ndarray, share: float, limit: float) -> np.ndarray:
    """Return the unit ray that lies a share of the way to `goal`, and within `limit` radians."""
    x, y, z = ray.tolist()
    u, v, w = goal.tolist()
    share = min(share, limit / (math.hypot(u - x, v - y, w - z) + 1e-12))
    x, y, z = x + share * (u - x), y + share * (v - y), z + share * (w - z)
    length = math.hypot(x, y, z)
    return np.array((x / length, y / length, z / length)) if length else goal


def pair_up(costs: np.ndarray) -> dict[int, int]:
    """Give each column a row of its own, cheapest pair first. Infinite costs never pair."""
    rows, columns = np.nonzero(costs < np.inf)
    pairs: dict[int, int] = {}
    for _, row, column in sorted(
        zip(costs[rows, columns].tolist(), rows.tolist(), columns.tolist(), strict=True)
    ):
        if column not in pairs and row not in pairs.values():
            pairs[column] = row
    return pairs
