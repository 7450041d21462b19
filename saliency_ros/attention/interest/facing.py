"""Whether someone faces the camera."""

from saliency_ros.attention.interest.cue import Cue, Moment, Reading
from saliency_ros.attention.interest.face import direction_of
from saliency_ros.attention.tracking.track import Track
from saliency_ros.people.direction import facing_of


def _read(head: Track, moment: Moment, _last: Reading) -> Reading:
    return Reading(facing_of(direction_of(head, moment.face, moment.scene.now)))


CUE = Cue("facing", weight=0.2, read=_read)
