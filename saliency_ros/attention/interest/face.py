"""What a face does over time: how its lips move, and when it last blinked or turned."""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Box, Track
from saliency_ros.people.direction import angles_of
from saliency_ros.people.reader import Changes, changes_between, picture_of

_EVERY = 0.075  # seconds between two comparisons
_SHORTEST = 0.028  # seconds between the two pictures of one at the least,
LONGEST = 0.25  # and at the most, beyond which a syllable or a blink is over
_SMALLEST = 24  # pixels of a head's height below which lips cannot be seen
_IN_VIEW = 0.35  # of that height, from its middle, must lie within the frame
_RESIZE = 1.2  # boxes jitter and heads do not, so a picture keeps its scale within this factor
_TURNED_AWAY = math.radians(110)
# These are signs of life, which a photo does not give however the camera moves.
_BLINK = 0.95  # of `Changes.lids`
_TURNING = 0.34  # of the running mean of `Changes.pose`,
_NEWEST = 0.3  # in which the last comparison has this share


class Picture(NamedTuple):
    """A face, as `picture_of` gives it."""

    grey: np.ndarray
    time: float
    height: float  # pixels that the head was taken to measure


class Face(NamedTuple):
    """The last picture of a face, and what the last comparison found."""

    picture: Picture | None = None  # unless it cannot be read
    changes: Changes | None = None
    span: float = LONGEST  # seconds in which those happened
    compared: float = -math.inf
    turning: float = 0.0
    stirred: float = -math.inf  # when it last gave a sign of life


def watched(face: Face, head: Track, scene: Scene) -> Face:
    """Take a new picture of a face, and compare it with the last if that is due.

    None is taken while the camera turns fast, since blur would pass for movement.
    """
    now = scene.now
    last = face.picture
    if not scene.steady or (last and now - last.time < _SHORTEST):
        return face
    box = head.box(scene.view)
    yaw, _ = angles_of(head.last.direction)
    if abs(yaw) > _TURNED_AWAY or not _is_clear(box, scene):
        return Face(stirred=face.stirred)
    height = max(box.width, box.height)
    if last and now - last.time <= LONGEST and 1 / _RESIZE < height / last.height < _RESIZE:
        height = last.height
    else:
        last = None
    centre = (box.u + 0.5, box.v + 0.5)
    grey = picture_of(scene.bgr, centre, height, 0 if math.isnan(yaw) else yaw, scene.roll)
    picture = Picture(grey, now, height)
    if last is None:
        return Face(picture, stirred=face.stirred)
    if now - face.compared < _EVERY:
        return face._replace(picture=picture)
    changes = changes_between(last.grey, grey)
    turning = face.turning + _NEWEST * (changes.pose - face.turning)
    stirred = now if changes.lids >= _BLINK or turning >= _TURNING else face.stirred
    return Face(picture, changes, now - last.time, now, turning, stirred)


def _is_clear(box: Box, scene: Scene) -> bool:
    """Tell whether a face is large enough, and not cut by the frame."""
    height = max(box.width, box.height)
    rows, columns = scene.view.camera.shape
    margin = min(box.u, columns - box.u, box.v, rows - box.v)
    return height >= _SMALLEST and margin >= _IN_VIEW * height
