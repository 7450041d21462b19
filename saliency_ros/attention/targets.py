"""Targets, people and the fixation as users get them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.choosing.chooser import Decision
from saliency_ros.attention.choosing.situation import Reason
from saliency_ros.attention.interest.engagement import UNSCORED, Scores
from saliency_ros.attention.interest.face import UNSEEN, Face, direction_of
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.observations import Source
from saliency_ros.attention.sensing.ranges import ranges_of
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.heads import HeadModel
from saliency_ros.attention.tracking.track import Track
from saliency_ros.people.direction import angles_of, facing_of

_RANGE_HOLDS = 0.3  # seconds for which a range bridges a hole in depth


class Target(NamedTuple):
    """Something worth a look. Its id lasts for as long as the thing is remembered."""

    u: float  # a pixel of the input; the nearest one, if the target lies out of view
    v: float
    ray: np.ndarray  # a unit vector in the optical frame
    strength: float  # in [0, 1]
    id: int
    person: bool
    range: float | None  # metres along the ray, with depth


class Fixation(NamedTuple):
    """The target that has attention, whether it has only just got it, and why."""

    u: float
    v: float
    ray: np.ndarray
    strength: float
    shift: bool
    id: int
    person: bool
    range: float | None
    reason: Reason


class Person(NamedTuple):
    """Someone who is in view or remembered. `facing`, `speaking` and `engagement` lie in [0, 1]."""

    u: float
    v: float
    ray: np.ndarray
    strength: float
    id: int
    person: bool
    range: float | None
    in_view: bool
    facing: float
    speaking: float
    engagement: float
    head_yaw: float  # radians from facing the camera, to the upright image's left; NaN if unknown
    head_pitch: float  # and down


def fixation_of(scene: Scene, candidates: list[Candidate], decision: Decision) -> Fixation:
    """Describe a decision. A bare place is strong if it was asked for, and otherwise faint."""
    choice = decision.choice
    bare = 1.0 if choice.reason in ("request", "follow", "hint") else 0.1
    strength = next((c.strength for c in candidates if c.id == choice.id), bare)
    (pixel,) = scene.view.camera.pixels(choice.ray).tolist()
    target = _target(scene, choice.id, choice.ray, pixel, choice.track, strength)
    return Fixation(**target._asdict(), shift=decision.shift, reason=choice.reason)


def targets_of(
    scene: Scene, candidates: list[Candidate], fixation: Fixation | None
) -> list[Target]:
    """Describe what is in view, and the fixation's target wherever it lies."""
    in_view = [candidate for candidate in candidates if candidate.track.place.in_view]
    targets = [_target_of(scene, c.track, c.strength) for c in in_view]
    if fixation is None:
        return targets
    attended = Target._make(getattr(fixation, name) for name in Target._fields)
    if any(target.id == attended.id for target in targets):
        return [attended if target.id == attended.id else target for target in targets]
    return [attended, *targets] if fixation.reason == "request" else [*targets, attended]


def people_of(
    scene: Scene,
    tracks: Iterable[Track],
    scores: Mapping[int, Scores],
    faces: Mapping[int, Face],
    candidates: list[Candidate],
) -> list[Person]:
    """Describe everyone who is known, the most engaged first. That fades while one is hidden."""
    strengths = {candidate.id: candidate.strength for candidate in candidates}
    people = []
    for head in tracks:
        if head.person and (head.confirmed or not head.lost):
            own = scores.get(head.id, UNSCORED)
            presence = max(1 - head.missed / HeadModel.patience, 0.0) if head.lost else 1.0
            direction = direction_of(head, faces.get(head.id, UNSEEN), scene.now)
            yaw, pitch = angles_of(direction)
            person = Person(
                *_target_of(scene, head, strengths.get(head.id, 0.0)),
                in_view=head.in_sight,
                facing=facing_of(direction),
                speaking=own.of("speaking"),
                engagement=own.engagement * presence,
                head_yaw=yaw,
                head_pitch=pitch,
            )
            people.append(person)
    return sorted(people, key=lambda person: -person.engagement)


def _target_of(scene: Scene, track: Track, strength: float) -> Target:
    return _target(scene, track.id, track.ray, track.place.pixel, track, strength)


def _target(
    scene: Scene,
    id_: int,
    ray: np.ndarray,
    pixel: Sequence[float],
    track: Track | None,
    strength: float,
) -> Target:
    u, v = scene.view.camera.nearest_pixel(pixel)
    metres = _range(scene, track, ray) if track else None
    person = bool(track and track.person)
    return Target(scene.left + u, v, ray.copy(), min(strength, 1.0), id_, person, metres)


def _range(scene: Scene, track: Track, ray: np.ndarray) -> float | None:
    """Return what depth shows now. Only what is out of sight keeps an older range for long."""
    if scene.sight.inverse_depth is None:
        return None
    metres = track.range
    if track.in_sight and track.source >= Source.HEAD:
        (measured,) = ranges_of(scene, ray[None], [track.last])
        if measured > 0 or scene.now - track.ranged > _RANGE_HOLDS:
            metres = measured
    return metres if metres > 0 else None
