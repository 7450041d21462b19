"""Whether someone stands before a head, so that its pixels may be theirs."""

import math
from collections.abc import Iterable

from saliency_ros.attention.sensing.observations import Source
from saliency_ros.attention.tracking.track import Track

_OVERLAP = 0.5  # of two heads' sizes together: the distance at which they touch


def is_covered(head: Track, tracks: Iterable[Track]) -> bool:
    """Tell whether a head touches a larger one in sight, which is taken to be the nearer."""
    size = head.last.size
    return any(
        other.source is Source.HEAD
        and other.in_sight
        and other.last.size > size
        and math.dist(other.ray, head.ray) < _OVERLAP * (size + other.last.size)
        for other in tracks
    )
