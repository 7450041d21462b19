"""Whether someone speaks, by how much their lips keep moving."""

from saliency_ros.attention.interest.cue import Cue, Moment, Reading, smoothed
from saliency_ros.attention.interest.face import LONGEST
from saliency_ros.attention.interest.nearness import distance
from saliency_ros.attention.tracking.track import Track

_SMOOTHING = 0.5  # seconds
_NODDING = 0.18  # the weight of the head's own turns, which go with speech
_FRAME = 0.04  # seconds; over another span, changes grow about as its square root
_WALKING = 1.2  # head sizes a second, from which steps pass for speech
_FARTHEST = 4.0  # metres, beyond which a nod does
_SPEECH = 0.34  # the smoothed movement that scores 1


def _read(head: Track, moment: Moment, last: Reading) -> Reading:
    if not moment.scene.steady:  # a speaker keeps the floor while the head turns
        return last
    face = moment.face
    movement = 0.0
    if face.changes and head.pace <= _WALKING and distance(head, moment.scene.now) <= _FARTHEST:
        movement = (face.changes.lips + _NODDING * face.changes.pose) * (_FRAME / face.span) ** 0.5
    movement = smoothed(last.memo or 0.0, movement, min(moment.seconds, LONGEST), _SMOOTHING)
    return Reading(min(movement / _SPEECH, 1.0) ** 2, movement)


CUE = Cue("speaking", weight=0.1, read=_read, every_frame=True)
