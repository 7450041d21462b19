"""How near someone is, by depth or by the size of the head."""

import math

from saliency_ros.attention.interest.cue import Cue, Moment, Reading
from saliency_ros.attention.tracking.track import Track
from saliency_ros.base.smoothing import between

_NEAR, _FAR = 0.9, 6.0  # metres


def _read(head: Track, moment: Moment, _last: Reading) -> Reading:
    metres = head.distance(moment.scene.now)
    return Reading(1 - between(math.log(metres), math.log(_NEAR), math.log(_FAR)))


CUE = Cue("nearness", weight=0.55, read=_read)
