"""Whether someone speaks, by the movement of their mouth."""

from typing import NamedTuple

from saliency_ros.attention.interest.cue import Cue, Moment, Reading, smoothed
from saliency_ros.attention.tracking.track import Track
from saliency_ros.people.speaking import Patch, crop, mouth_movement

_SMOOTHING = 0.6  # seconds
_SPEECH = 0.5  # the smoothed movement that scores 1
_EVERY = 0.09  # seconds between two measurements, each on a pair of frames that follow one another
_SMALLEST = 24  # pixels of a head in which a mouth can be seen
_WALKING = 1.2  # head sizes a second
_TURNED_AWAY = 0.1  # facing


class _Memo(NamedTuple):
    patch: Patch | None  # from the last frame, if a measurement has begun
    measured: float  # when the last one ended


def _read(head: Track, moment: Moment, last: Reading) -> Reading:
    scene = moment.scene
    step = scene.movement.seconds
    memo = last.memo or _Memo(None, scene.now - _EVERY)
    waited = scene.now - memo.measured
    if memo.patch is None and waited + step < _EVERY:
        return last
    if not scene.steady:  # blur would pass for speech
        return Reading(last.score, _Memo(None, scene.now - _EVERY))
    box = head.box(scene.view)
    if (
        max(box.width, box.height) < _SMALLEST
        or head.last.facing < _TURNED_AWAY
        or head.pace > _WALKING
    ):
        return Reading(smoothed(last.score, 0, waited, _SMOOTHING), _Memo(None, scene.now))
    patch = crop(scene.bgr, box.rectangle, scene.roll, memo.patch)
    if memo.patch is None or patch.side != memo.patch.side:
        return Reading(last.score, memo._replace(patch=patch))
    movement = mouth_movement(memo.patch, patch, moment.seconds) / _SPEECH
    score = min(smoothed(last.score, movement, min(waited, 2 * _EVERY), _SMOOTHING), 1.0)
    return Reading(score, _Memo(patch if 2 * step > _EVERY else None, scene.now))


CUE = Cue("speaking", weight=0.1, read=_read, every_frame=True)
