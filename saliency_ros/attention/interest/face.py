"""What a face does over time: where it points, how its lips move, and when it last showed life."""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Box, Track
from saliency_ros.people.direction import UNKNOWN, Direction, angles_of
from saliency_ros.people.reader import Changes, picture_of, read

_EVERY = 0.075  # seconds between two readings of the lips,
_SELDOM = 0.35  # and of the direction alone
_LONGEST = 0.25  # seconds between two pictures, beyond which a syllable or a blink is over
_SMALLEST = 24  # pixels of a head's height below which lips cannot be seen
_IN_VIEW = 0.35  # of that height, from its middle, must lie within the frame
_RESIZE = 1.2  # boxes jitter and heads do not, so a picture keeps its scale within this factor
_FARTHEST = 4.0  # metres, beyond which lips are not read,
_WALKING = 1.2  # nor from this many head sizes a second
_TURNED_AWAY = math.radians(110)

_HOLDS = 0.5  # seconds after a reading, from which the checker's rougher direction is better
_STEADYING = 0.1  # seconds in which the direction follows the readings,
_LISTENING = 0.4  # and speech the lips
_FRAME = 0.04  # seconds; over another span, changes grow about as its square root

# These are signs of life, which a photo does not give however the camera moves.
_BLINK = 0.95  # of `Changes.lids`
_TURNING = 0.38  # of the running mean of `Changes.pose`,
_NEWEST = 0.3  # in which the last reading has this share


class Face(NamedTuple):
    """The last picture of a face, and what the readings so far have found."""

    picture: np.ndarray | None = None
    height: float = math.nan  # pixels that the head was taken to measure in it
    read: float = -math.inf  # when it was taken,
    compared: float = -math.inf  # and when one was last compared with the one before
    direction: Direction = UNKNOWN
    speech: float = 0.0  # the running mean of its lips' movement
    turning: float = 0.0
    stirred: float = -math.inf  # when it last gave a sign of life


UNSEEN = Face()


def direction_of(head: Track, face: Face, now: float) -> Direction:
    """Return where a head points. A user's model gives no direction, and so gets none."""
    rough = head.last.direction
    return face.direction if now - face.read <= _HOLDS and not math.isnan(rough[0]) else rough


def watched(face: Face, head: Track, scene: Scene) -> Face:
    """Read a face if that is due.

    None is read while the camera turns fast, since blur would pass for movement.
    """
    now = scene.now
    seconds = now - face.read
    converses = head.pace <= _WALKING and head.distance(now) <= _FARTHEST
    if seconds < (_EVERY if converses else _SELDOM) or not scene.steady:
        return face
    box = head.box(scene.view)
    yaw, _ = angles_of(head.last.direction)
    if abs(yaw) > _TURNED_AWAY or not _is_clear(box, scene):
        return Face(stirred=face.stirred)

    height = max(box.width, box.height)
    before = None
    if seconds <= _LONGEST and 1 / _RESIZE < height / face.height < _RESIZE:
        before = face.picture
        height = face.height
    centre = np.array((box.u + 0.5, box.v + 0.5))
    picture = picture_of(scene.bgr, centre, height, head.last.direction, scene.roll)
    direction, changes = read(picture if before is None else before, picture)
    if seconds <= _HOLDS:
        kept = math.exp(-seconds / _STEADYING)
        pairs = zip(face.direction, direction, strict=True)
        direction = [new + kept * (old - new) for old, new in pairs]
    if before is None:
        face = _changed(face, Changes(), now)
    else:
        face = _changed(face, changes, now)._replace(compared=now)
    return face._replace(picture=picture, height=height, read=now, direction=direction)


def _changed(face: Face, changes: Changes, now: float) -> Face:
    """Take in what has moved since the last reading."""
    seconds = min(now - face.read, _SELDOM)
    lips = changes.lips * math.sqrt(_FRAME / seconds)
    turning = face.turning + _NEWEST * (changes.pose - face.turning)
    lives = changes.lids >= _BLINK or turning >= _TURNING
    return face._replace(
        speech=lips + math.exp(-seconds / _LISTENING) * (face.speech - lips),
        turning=turning,
        stirred=now if lives else face.stirred,
    )


def _is_clear(box: Box, scene: Scene) -> bool:
    """Tell whether a face is large enough, and not cut by the frame."""
    height = max(box.width, box.height)
    rows, columns = scene.view.camera.shape
    margin = min(box.u, columns - box.u, box.v, rows - box.v)
    return height >= _SMALLEST and margin >= _IN_VIEW * height
