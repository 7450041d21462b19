"""Finding a target again by its pixels, on every frame and more finely than any source does."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Box, Track
from saliency_ros.base.resize import sampled
from saliency_ros.geometry.camera import Camera

_SAME, _ALIKE, _GONE = 0.93, 0.6, 0.3  # correlations
_SHIFT = 0.4  # cells; a smaller shift of a thing is noise
_SIDE = 14  # pixels to which a target is reduced
_REACH = 9  # of those pixels that are searched each way
_INNER = 0.75  # of a head's box
_OUTLINE = 1.6  # a thing's template is this much wider than the thing, to hold its outline
# Along a straight edge every place fits equally, and then the nearest is taken.
_DETOUR = 0.002 * np.hypot(*np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1], dtype=np.float32)


class Match(NamedTuple):
    """The place nearby that is most like a template, and its correlation."""

    ray: np.ndarray
    likeness: float


class Check(NamedTuple):
    """What has become of a thing."""

    shifted_to: np.ndarray | None = None
    gone: bool = False


def template_of(bgr: np.ndarray, box: Box, border: int = 0) -> np.ndarray:
    """Return a box in grey, reduced, with more pixels on each side."""
    side = _SIDE + 2 * border
    # It is sampled twice as finely and then averaged, against aliasing.
    across = box.width / _SIDE / 2
    down = box.height / _SIDE / 2
    x = box.u + across * (0.5 - side)
    y = box.v + down * (0.5 - side)
    matrix = np.array([(across, 0, x), (0, down, y)])
    fine = sampled(bgr, matrix, 2 * side)
    return cv2.resize(cv2.cvtColor(fine, cv2.COLOR_BGR2GRAY), (side, side))


def inner(box: Box) -> Box:
    """Return the part of a head's box that shows little of the room behind it."""
    return Box(box.u, box.v, _INNER * box.width, _INNER * box.height)


def match(bgr: np.ndarray, camera: Camera, template: np.ndarray, box: Box) -> Match:
    """Look for a template around a box of the size that it was made from."""
    likeness = cv2.matchTemplate(template_of(bgr, box, _REACH), template, cv2.TM_CCOEFF_NORMED)
    column, row = cv2.minMaxLoc(likeness - _DETOUR)[3]
    u = box.u + box.width * (_summit(likeness[row], column) - _REACH) / _SIDE
    v = box.v + box.height * (_summit(likeness[:, column], row) - _REACH) / _SIDE
    return Match(camera.rays(np.array((u, v)))[0], likeness.item(row, column))


def find_head(scene: Scene, head: Track, tracks: Iterable[Track]) -> np.ndarray | None:
    """Return the ray on which a head looks as the network last saw it, if there is one nearby."""
    # The template of a hidden head would slide onto whatever hides it.
    if head.last.template is None or head.missed or _is_covered(head, tracks):
        return None
    found = match(scene.bgr, scene.view.camera, head.last.template, inner(head.box(scene.view)))
    return found.ray if found.likeness >= _ALIKE else None


def _is_covered(head: Track, tracks: Iterable[Track]) -> bool:
    """Tell whether a head touches a larger one in sight, which is taken to be the nearer."""
    size = head.last.size
    return any(
        other.person
        and other.in_sight
        and other.last.size > size
        and math.dist(other.ray, head.ray) < (size + other.last.size) / 2
        for other in tracks
    )


def check_thing(scene: Scene, thing: Track, last: Scene, before: Track) -> Check:
    """Compare a thing with how it looked `before`, in the `last` scene.

    Its outline holds much of the room, so it counts as shifted only on a nearly perfect match.
    """
    template = template_of(last.sight.bgr, _outline(before, last))
    found = match(scene.sight.bgr, scene.view.small, template, _outline(thing, scene))
    if found.likeness >= _SAME and math.dist(found.ray, thing.ray) > _SHIFT * scene.view.cell:
        return Check(shifted_to=found.ray)
    return Check(gone=found.likeness < _GONE)


def _outline(track: Track, scene: Scene) -> Box:
    """Return the box around a thing in the small frame."""
    small = scene.view.small
    u, v = scene.view.camera.pixel_in(small, track.place.pixel)
    width, height = (max(2 * _OUTLINE * e * small.intrinsics[0], 7) for e in track.last.extent)
    return Box(u, v, width, height)


def _summit(profile: np.ndarray, peak: int) -> float:
    """Return the top of the parabola through a peak and its neighbours."""
    if not 0 < peak < len(profile) - 1:
        return peak
    before, top, after = profile[peak - 1 : peak + 2].tolist()
    return peak + (after - before) / (2 * max(2 * top - before - after, abs(after - before), 0.01))
