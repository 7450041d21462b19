"""Whether someone who stays in one place moves a hand beside their head."""

from saliency_ros.attention.interest.cue import Cue, Moment, Reading
from saliency_ros.attention.tracking.track import Track
from saliency_ros.base.smoothing import between, smoothed
from saliency_ros.people.direction import facing_of

_BESIDE = ((-3.0, -1.5, -1.0, 1.5), (1.0, -1.5, 3.0, 1.5))  # left, top, right, bottom in head sizes
_NOISE, _WAVE = 0.02, 0.12  # mean motion in such a place
_STANDING, _WALKING = 0.5, 1.5  # head sizes a second
_FACING = 0.5  # whoever faces elsewhere is not waving to the robot
_SMOOTHING = 0.6  # seconds


def _read(head: Track, moment: Moment, last: Reading) -> Reading:
    sides = [moment.motion[moment.scene.cells_around(head, *side)] for side in _BESIDE]
    most = max(float(side.sum()) / max(side.size, 1) for side in sides)
    waving = between(most, _NOISE, _WAVE) * (1 - between(head.pace, _STANDING, _WALKING))
    if facing_of(head.last.direction) < _FACING:
        waving = 0.0
    return Reading(smoothed(last.score, waving, min(moment.seconds, _SMOOTHING), _SMOOTHING))


CUE = Cue("waving", weight=0.15, read=_read)
