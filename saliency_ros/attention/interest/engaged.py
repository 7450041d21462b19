"""Whether someone is engaged: near, facing the robot and alive, and not just for a moment."""

import math

from saliency_ros.attention.interest.cue import Cue, Moment, Reading
from saliency_ros.attention.interest.face import direction_of
from saliency_ros.attention.tracking.track import Track
from saliency_ros.people.direction import facing_of

# Each pair is for becoming engaged, and for staying so.
_METRES = (3.0, 3.6)
_FACING = (0.75, 0.5)  # about 45° and 65° from the camera
_SECONDS = (0.5, 1.5)  # for which the other state must have held


def _read(head: Track, moment: Moment, last: Reading) -> Reading:
    """The memo is the time since when the state has seemed wrong."""
    now = moment.scene.now
    engaged = bool(last.score)
    direction = direction_of(head, moment.face, now)
    faces = facing_of(direction) >= _FACING[engaged] or math.isnan(direction[0])
    if (faces and head.distance(now) <= _METRES[engaged]) == engaged:
        return Reading(last.score)
    since = now if last.memo is None else last.memo
    return (
        Reading(float(not engaged))
        if now - since >= _SECONDS[engaged]
        else Reading(last.score, since)
    )


CUE = Cue("engaged", weight=0.0, read=_read)
