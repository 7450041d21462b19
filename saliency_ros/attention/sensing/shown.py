"""Things that people show: what stands out beside them, in colours that were not there.

A backdrop holds the colours of all that has stood still, people included. A colour is foreign if
the backdrop has none like it nearby, and if it is not that of the person's face or chest, as hands
and sleeves are. A foreign thing joins the backdrop once it has been still for a while.
The body of someone who is still arriving joins it at once, and is watched anew from then on.
"""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from saliency_ros.attention.sensing.foreignness import measure_foreignness
from saliency_ros.attention.sensing.observations import Observation, Report, Source
from saliency_ros.attention.sensing.priority import Cues
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Track
from saliency_ros.base.resize import resized
from saliency_ros.maps.scaling import ramp
from saliency_ros.motion.detector import MOVER
from saliency_ros.motion.egomotion import STILL
from saliency_ros.motion.movement import Movement
from saliency_ros.people.direction import facing_of

# In the sizes of the head: left, top, right and bottom.
_REACH = (-3.0, -1.5, 3.0, 3.0)  # where a thing can be held up
_HEAD = (-0.7, -0.7, 0.7, 0.6)
_FACE = (-0.3, -0.25, 0.3, 0.4)
_CHEST = (-0.9, 0.6, 0.9, 2.5)
_BODY = (-1.5, -1.0, 1.5, 3.0)  # with the strip of the room that a step uncovers
_WALKER = (-3.0, -1.0, 3.0, 8.0)  # someone who passes behind, whose head may be hidden
_NEARBY = 0.25  # head sizes
_PATCH = 0.7  # head sizes: the side of a square,
_FILLED = 0.28  # and the share of it that a thing's foreign colours fill
_FOREIGN = 4.0  # levels of Lab from which a colour begins to count; at twice that it does in full
_LIGHT = 0.5  # the weight of lightness in that
_STANDS_OUT = 0.2  # in the map, which runs from 0 to 1

_SHOWING = 3  # people, the nearest
_FARTHEST = 3.5  # metres
_WALKING, _AT_REST = 1.2, 0.2  # head sizes a second
_FACING = 0.15  # from which someone can be showing a thing to the robot
_LEARNING = 0.7  # seconds for which a place and a person must have been watched
_SETTLED = 0.25  # seconds for which a cell must be still, to join the backdrop,
_PUT_DOWN = 5.0  # and if it belongs to a shown thing
_SAMPLES = 16  # of a shown thing's colours
_WIDEN = np.ones((5, 5), np.uint8)  # a plain thing shows motion only at its outline
_UNKNOWN = 1000.0  # a level that is like no colour


class Shown:
    """Keeps the backdrop while anyone is near."""

    def __init__(self) -> None:
        self._backdrop: np.ndarray = np.empty((0, 0, 3), np.float32)
        # For each cell, the seconds of being watched and those of being still:
        self._ages: np.ndarray = np.empty((0, 0, 2), np.float32)
        self._arrived: set[int] = set()  # who has once stood and faced the camera
        # Some colours of what was last shown, and when that was:
        self._last_shown: tuple[np.ndarray, float] = np.empty((0, 3), np.float32), -math.inf

    def follow(self, movement: Movement) -> None:
        """Carry the backdrop along with the camera's own movement."""
        view = movement.view
        if self._backdrop.shape[:2] == view.grid.shape and movement.camera is not STILL:
            unknown = np.full_like(self._backdrop, _UNKNOWN)
            self._backdrop = view.warped(self._backdrop, movement.own, unknown, smooth=False)
            self._ages = view.warped(self._ages, movement.own, 0 * self._ages, smooth=False)

    def look(self, scene: Scene, cues: Cues, tracks: Sequence[Track], seconds: float) -> Report:
        """Return the shown things, `seconds` after the last look."""
        people = [t for t in tracks if t.person and t.in_sight]
        people = [head for head in people if head.distance(scene.now) <= _FARTHEST]
        people = sorted(people, key=lambda head: -head.last.size)[:_SHOWING]
        shape = cues.bgr.shape[:2] if people else (0, 0)
        if self._backdrop.shape[:2] != shape:
            self._backdrop = np.full((*shape, 3), _UNKNOWN, np.float32)
            self._ages = np.zeros((*shape, 2), np.float32)
        if not people or cues.motion is None:
            return Report(Source.SHOWN, [], seconds)
        colours = cv2.cvtColor(cues.bgr, cv2.COLOR_BGR2Lab) * np.array((_LIGHT, 1, 1), np.float32)
        self._arrived &= {track.id for track in tracks}
        self._arrived |= {head.id for head in people if _can_show(head) and head.pace < _AT_REST}
        self._learn_arrivals(scene, colours, people)
        foreignness = self._foreignness(scene, colours, people)
        for track in tracks:
            if track.marks and track.in_sight and not track.person:  # it is a target already
                foreignness[scene.cells_around(track, *_HEAD)] = 0
            elif track.person and track.place.in_view and (track.missed or track.pace > _WALKING):
                foreignness[scene.cells_around(track, *_WALKER)] = 0
        side = 2 * max(round((_PATCH * people[0].last.size / scene.view.cell - 1) / 2), 1) + 1
        filled = cv2.blur(ramp(foreignness, _FOREIGN), (side, side), borderType=cv2.BORDER_CONSTANT)
        patches = (filled >= _FILLED).view(np.uint8)
        things = list(_things(scene, cues, cues.motion, patches))
        if things:
            samples = colours[(patches > 0) & (foreignness > 0)]
            self._last_shown = samples[:: len(samples) // _SAMPLES + 1].copy(), scene.now
        self._learn(scene, colours, cues.motion, patches, seconds)
        return Report(Source.SHOWN, things, seconds)

    def _learn_arrivals(self, scene: Scene, colours: np.ndarray, people: Sequence[Track]) -> None:
        """Take in their bodies, except where someone who has arrived could hold a thing up."""
        bodies = np.zeros(colours.shape[:2], bool)
        for head in people:
            if not _can_show(head):
                bodies[scene.cells_around(head, *_BODY)] = True
        for head in people:
            if head.id in self._arrived:
                bodies[scene.cells_around(head, *_REACH)] = False
        self._backdrop[bodies] = colours[bodies]
        self._ages[bodies, 0] = 0

    def _learn(
        self,
        scene: Scene,
        colours: np.ndarray,
        motion: np.ndarray,
        patches: np.ndarray,
        seconds: float,
    ) -> None:
        """A turn of the head hides motion, so colours that were just shown are held back too."""
        watched, still = self._ages[..., 0], self._ages[..., 1]
        watched += seconds
        still[:] = (still + seconds) * (cv2.dilate(motion, _WIDEN) < MOVER)
        held_back = cv2.dilate(patches, _WIDEN) > 0
        samples, time = self._last_shown
        if scene.now - time < _PUT_DOWN:
            unlike = np.ones(held_back.shape, np.float32)
            measure_foreignness(
                colours, np.full_like(colours, _UNKNOWN), 0, samples, 2 * _FOREIGN, unlike
            )
            held_back |= unlike == 0
        settled = still > np.where(held_back, _PUT_DOWN, _SETTLED)
        self._backdrop[settled] = colours[settled]

    def _foreignness(
        self, scene: Scene, colours: np.ndarray, people: Sequence[Track]
    ) -> np.ndarray:
        """Return how foreign the colours are within reach of those who stand, and 0 elsewhere."""
        foreignness = np.zeros(colours.shape[:2], np.float32)
        familiar = []
        for head in people:
            if _can_show(head):
                reach = scene.cells_around(head, *_REACH)
                foreignness[reach] = self._ages[..., 0][reach] >= _LEARNING
        for head in people:
            foreignness[scene.cells_around(head, *_HEAD)] = 0
            familiar.append(colours[scene.cells_around(head, *_FACE)])
            familiar.append(self._backdrop[scene.cells_around(head, *_CHEST)][::2, ::2])
        samples = np.vstack([patch.reshape(-1, 3) for patch in familiar])
        cells = people[0].last.size / scene.view.cell
        radius = max(round(_NEARBY * cells), 1)
        measure_foreignness(colours, self._backdrop, radius, samples, _FOREIGN, foreignness)
        return foreignness


def _can_show(head: Track) -> bool:
    turned_here = facing_of(head.last.direction) >= _FACING
    return head.standing and turned_here and head.seen - head.born >= _LEARNING


def _things(
    scene: Scene, cues: Cues, motion: np.ndarray, patches: np.ndarray
) -> Iterator[Observation]:
    """Yield each patch that stands out."""
    if not cv2.countNonZero(patches):
        return
    saliency = resized(cues.saliency.values, patches.shape)
    count, labels, boxes, centres = cv2.connectedComponentsWithStats(patches)
    for label in range(1, count):
        cells = labels == label
        if (strength := float(saliency[cells].mean())) >= _STANDS_OUT:
            width, height = ((boxes[label, 2:4] + 2) * scene.view.cell / 2).tolist()
            ray = scene.view.grid.rays(centres[label])[0]
            yield Observation(ray, (width, height), strength, moving=motion[cells].max() >= MOVER)
