"""Whether someone speaks, by how much their lips keep moving.

People take turns, so lips that move less than someone else's are more likely to smile or chew.
"""

from saliency_ros.attention.interest.cue import Cue, Moment, Reading
from saliency_ros.attention.tracking.track import Track

SPEAKING = 0.36  # the score from which a mouth's movement counts as speech
_SPEECH = 0.29  # the movement that scores 1


def _read(_head: Track, moment: Moment, _last: Reading) -> Reading:
    own = moment.face.speech
    if not own:
        return Reading()
    return Reading(min(own * own / moment.most_speech / _SPEECH, 1.0))


CUE = Cue("speaking", weight=0.1, read=_read, with_faces=True)
