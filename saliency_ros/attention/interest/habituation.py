"""What never changes loses interest. The living blink, turn and sway; a poster does not.

A face's own changes count wherever it can be read. Sway counts only while the camera stays in
place, since from a camera that travels a poster too moves against the room.
"""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.interest.cue import Cue, Moment, Reading
from saliency_ros.attention.sensing.templates import match, template_of
from saliency_ros.attention.tracking.track import Box, Track
from saliency_ros.base.smoothing import between

BORED = 18.0  # seconds without a change, after which nothing is left of a thing's novelty
_PATIENCE = 4.0  # seconds before it begins to fade
_SWAY = 0.02  # of a head's size, which is half a centimetre
_NOISE = 0.4  # pixels
_SLIP = 0.1  # of the camera's turn, which its estimate may be off by
_NEARER = 3.0  # a head may be this many times as near as the usual thing, and shift as much more
_STEADY = math.radians(2)  # after a larger turn of the camera, the comparison begins anew
_IN_PLACE = 0.003  # as after more travel than this, in the usual range of the room
_SPAN = 2.0  # seconds after which it does so anyway, since a slow drift adds up
_FRESH = 1.0  # seconds after a sign of life, in which no other is sought
_NEAR = 3.0  # metres
_CLEAR_NEAR, _CLEAR_FAR = 0.75, 0.96  # beliefs in a head that needs no sign of life,
_CLEAR_FOR = 1.5  # and the seconds for which a far one must have been seen
_SAME = 0.8  # correlation below which a head has changed its look


class _Anchor(NamedTuple):
    """A head as it was a moment ago."""

    template: np.ndarray
    box: Box
    ray: np.ndarray
    orientation: np.ndarray
    travel: np.ndarray
    time: float


class _Memo(NamedTuple):
    anchor: _Anchor
    still: float = 0.0  # seconds for which it has been watched without a change
    stirred: float = -math.inf  # when it last changed
    credible: bool = False  # it has stirred once, or looked unmistakably like a head


def is_credible(reading: Reading) -> bool:
    """Tell whether a head is more than a far or doubtful shape that has never moved."""
    return reading.memo.credible


def _read(head: Track, moment: Moment, last: Reading) -> Reading:
    scene = moment.scene
    memo = last.memo or _Memo(_anchor(head, moment))
    if scene.now - memo.stirred < _FRESH:
        return last
    turn = float(np.linalg.norm(scene.orientation - memo.anchor.orientation)) / math.sqrt(2)
    travel = math.dist(scene.travel, memo.anchor.travel)
    stayed = turn <= _STEADY and travel <= _IN_PLACE
    comparable = bool(last.memo) and stayed and scene.steady
    face = moment.face
    since = scene.now - min(moment.seconds, _SPAN)
    if face.stirred >= since or (comparable and _has_stirred(head, moment, memo.anchor, turn)):
        memo = _Memo(_anchor(head, moment), stirred=scene.now, credible=True)
    elif comparable or face.compared >= since:
        memo = memo._replace(still=memo.still + scene.now - since)
    if not comparable or scene.now - memo.anchor.time > _SPAN:
        memo = memo._replace(anchor=_anchor(head, moment))
    near = head.distance(scene.now) <= _NEAR and head.belief >= _CLEAR_NEAR
    if near or (head.belief >= _CLEAR_FAR and head.seen - head.born >= _CLEAR_FOR):
        memo = memo._replace(credible=True)
    return Reading(1 - between(memo.still, _PATIENCE, BORED), memo)


def _anchor(head: Track, moment: Moment) -> _Anchor:
    scene = moment.scene
    box = head.box(scene.view)
    return _Anchor(
        template=template_of(scene.bgr, box),
        box=box,
        ray=head.ray,
        orientation=scene.orientation,
        travel=scene.travel,
        time=scene.now,
    )


def _has_stirred(head: Track, moment: Moment, anchor: _Anchor, turn: float) -> bool:
    """The camera's travel shifts a poster along one line, and the further the nearer it is."""
    scene = moment.scene
    if_far = scene.orientation @ anchor.orientation.T @ anchor.ray
    way = scene.orientation @ (anchor.travel - scene.travel)
    way -= if_far * (way @ if_far)
    u, v = scene.view.camera.pixels(if_far)[0].tolist()
    found = match(scene.bgr, scene.view.camera, anchor.template, anchor.box._replace(u=u, v=v))
    nearness = min(max((found.ray - if_far) @ way / (way @ way + 1e-18), 0), _NEARER)
    least = head.last.size * (_SWAY + _NOISE / anchor.box.height) + _SLIP * turn
    # On a bare wall the estimate of the turn creeps, so keeping its pixel is keeping still too.
    shift = min(math.dist(found.ray, if_far + nearness * way), math.dist(found.ray, anchor.ray))
    return found.likeness < _SAME or shift > least


CUE = Cue("novelty", weight=0.0, read=_read)  # it scales engagement, and adds nothing to it
