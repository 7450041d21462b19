"""Whether someone speaks, by the movement of their mouth."""

from typing import NamedTuple

import numpy as np

from saliency_ros.attention.interest.cue import Cue, Moment, Reading, smoothed
from saliency_ros.attention.interest.nearness import distance
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Track
from saliency_ros.people.speaking import Patch, crop, mouth_movement

_SMOOTHING = 0.6  # seconds
_SPEECH = 0.5  # the smoothed movement that scores 1
_EVERY = 0.09  # seconds between two measurements, each on a pair of frames
_APART = 0.028  # seconds between those frames, at the least
_FARTHEST = 4.0  # metres; further off, a step or a nod passes for speech
_WALKING = 1.2  # head sizes a second
_FACE = 0.45  # of a head's box, from its middle
_TURNED_AWAY = 0.1  # facing


class _Memo(NamedTuple):
    measured: float  # when the last measurement ended
    patch: Patch | None = None  # with which the next has begun,
    taken: float = 0.0  # when,
    orientation: np.ndarray = np.eye(3)  # and where the camera pointed then


def _read(head: Track, moment: Moment, last: Reading) -> Reading:
    scene = moment.scene
    now = scene.now
    step = scene.movement.seconds
    if not scene.steady:  # blur would pass for speech
        return Reading(last.score)
    memo = last.memo or _Memo(measured=now - _EVERY)
    waited = now - memo.measured
    due = now - memo.taken >= _APART if memo.patch else waited + max(step, _APART) >= _EVERY
    if not due:
        return last
    if not _shows_its_mouth(head, scene) or head.pace > _WALKING:
        return Reading(smoothed(last.score, 0, waited, _SMOOTHING), _Memo(measured=now))
    patch = crop(scene.bgr, head.box(scene.view).rectangle, scene.roll, memo.patch)
    if memo.patch is None or patch.side != memo.patch.side:
        return Reading(last.score, _Memo(memo.measured, patch, now, scene.orientation))
    behind = scene.view.camera.pixels(memo.orientation @ scene.orientation.T @ head.ray)[0]
    room_shift = (head.place.pixel - behind).tolist()
    movement = mouth_movement(memo.patch, patch, now - memo.taken, room_shift) / _SPEECH
    score = min(smoothed(last.score, movement, min(waited, 2 * _EVERY), _SMOOTHING), 1.0)
    # From a slow camera, the picture that ends one measurement begins the next.
    return Reading(score, _Memo(now, patch if 2 * step > _EVERY else None, now, scene.orientation))


def _shows_its_mouth(head: Track, scene: Scene) -> bool:
    """A face that the frame's edge cuts changes its outline whenever it moves."""
    box = head.box(scene.view)
    height, width = scene.view.camera.shape
    across = min(box.u, width - box.u) / box.width
    down = min(box.v, height - box.v) / box.height
    near = distance(head, scene.now) <= _FARTHEST
    return near and min(across, down) >= _FACE and not head.last.facing < _TURNED_AWAY


CUE = Cue("speaking", weight=0.1, read=_read, every_frame=True)
