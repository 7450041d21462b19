"""Whether someone is coming closer."""

import math

from saliency_ros.attention.interest.cue import Cue, Moment, Reading
from saliency_ros.attention.tracking.track import Track
from saliency_ros.base.smoothing import between, smoothed

_SPAN = 1.0  # seconds over which the distance is compared
_NOISE, _WALK = 0.08, 0.25  # shares of the distance that are covered in that time


def _read(head: Track, moment: Moment, last: Reading) -> Reading:
    """The memo is the logarithm of the distance a while ago."""
    present = math.log(head.distance(moment.scene.now))
    earlier = present if last.memo is None else smoothed(last.memo, present, moment.seconds, _SPAN)
    return Reading(between(earlier - present, _NOISE, _WALK), earlier)


CUE = Cue("approach", weight=0.1, read=_read)
