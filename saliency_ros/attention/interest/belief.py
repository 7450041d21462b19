"""How sure the networks have lately been that this is a head."""

from saliency_ros.attention.interest.cue import Cue, Moment, Reading, between, smoothed
from saliency_ros.attention.tracking.track import Track

_DOUBTFUL, _CLEAR = 0.5, 0.9  # scores
_LEAST = 0.2
_SMOOTHING = 0.6  # seconds


def _read(head: Track, moment: Moment, last: Reading) -> Reading:
    belief = max(between(head.last.score, _DOUBTFUL, _CLEAR), _LEAST)
    return Reading(smoothed(last.score, belief, moment.seconds, _SMOOTHING))


CUE = Cue("belief", weight=0.0, read=_read)  # it scales engagement, and adds nothing to it
