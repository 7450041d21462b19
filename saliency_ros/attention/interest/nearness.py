"""How near someone is, by depth or by the size of the head."""

import math

from saliency_ros.attention.interest.cue import Cue, Moment, Reading, between
from saliency_ros.attention.tracking.track import Track

_HEAD = 0.21  # metres: the mean of the width and height of an adult's head
_NEAR, _FAR = 0.9, 6.0  # metres
_DEPTH_HOLDS = 1.0  # seconds


def distance(head: Track, now: float) -> float:
    """Return the metres to a head."""
    if now - head.ranged <= _DEPTH_HOLDS:
        return head.place.range
    return _HEAD / max(head.last.size, 1e-3)


def _read(head: Track, moment: Moment, _last: Reading) -> Reading:
    metres = distance(head, moment.scene.now)
    return Reading(1 - between(math.log(metres), math.log(_NEAR), math.log(_FAR)))


CUE = Cue("nearness", weight=0.55, read=_read)
