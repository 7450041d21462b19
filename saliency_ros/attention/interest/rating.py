"""Each track's claim to attention."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.interest.engagement import UNSCORED, Engagement, Scores
from saliency_ros.attention.interest.habituation import BORED
from saliency_ros.attention.sensing.observations import Source
from saliency_ros.attention.sensing.priority import Priority
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Track

_RIVALRY = 0.11  # of engagement; someone who lacks this much of the greatest has 1/e of the weight
_STEERING = 0.2  # of engagement, that each doubling of a person's weight by another node is worth
_LEAST = 0.1  # of `people.weight`, which even the least engaged keeps
_TASK_WEIGHT = 4.0
_FAINT = 0.1  # the least strength of a head or a box, and of an attended thing without a region
_TURNING = math.radians(5)  # a second; a faster camera brings new things into view


class Candidate(NamedTuple):
    """A track that could get attention."""

    track: Track
    weight: float  # its claim to time, which is 1 for an ordinary thing
    strength: float  # its priority
    favoured: bool  # a person, or pointed out by another node
    novel: bool  # it has not yet been the same for too long
    scores: Scores = UNSCORED

    @property
    def id(self) -> int:
        """Its track's id."""
        return self.track.id


class Rater:
    """Keeps what surveys have found, and rates the tracks by it on every frame."""

    def __init__(self) -> None:
        self.engagement = Engagement()
        self.priority: Priority | None = None
        self._levels: Mapping[int, float] = {}
        self._changed: dict[int, float] = {}  # when each thing last changed
        self._view_changed = -math.inf

    def note_survey(
        self, scene: Scene, tracks: Sequence[Track], priority: Priority, levels: Mapping[int, float]
    ) -> None:
        """Take a new priority, and the level that it gives each head and box."""
        self.priority = priority
        self._levels = levels
        span = scene.span
        if span is None or span.movement.turn > _TURNING * span.movement.seconds:
            self._view_changed = scene.now
        # A region that comes and goes in an unchanging view is no newer than that view.
        self._changed = {
            track.id: max(
                self._changed.get(track.id, self._view_changed),
                track.seen if track.last.changed else track.onset,
            )
            for track in tracks
        }

    def rate(
        self, scene: Scene, tracks: Sequence[Track], bias: np.ndarray | None, attended: int | None
    ) -> list[Candidate]:
        """Return the things in sight and the people who are remembered, strongest first."""
        lacks = self._lacks(tracks, bias)
        candidates = []
        for track in tracks:
            weight = self._bias_at(track, bias)
            candidate: Candidate | None = None
            if track.source is Source.TASK:
                candidate = Candidate(track, _TASK_WEIGHT, 1.0, favoured=True, novel=True)
            elif track.source < Source.HEAD or not weight:
                continue
            elif track.source is Source.SHOWN:
                candidate = _shown(scene, track, weight)
            elif track.source is Source.REGION:
                candidate = self._thing(scene, track, weight, track.id == attended)
            else:
                candidate = self._pointed_out(scene, track, weight, lacks.get(track.id, 1.0))
            if candidate:
                candidates.append(candidate)
        return sorted(candidates, key=lambda candidate: -candidate.strength)

    def _lacks(self, tracks: Sequence[Track], bias: np.ndarray | None) -> dict[int, float]:
        """Return by how much each person trails the most engaged one, with steering counted in."""
        people = [track for track in tracks if track.person and not track.lost]
        claims = {}
        for head in people:
            if steering := self._bias_at(head, bias) * _detected(head):
                engagement = self.engagement.scores.get(head.id, UNSCORED).engagement
                claims[head.id] = engagement + _STEERING * math.log2(steering)
        greatest = max(claims.values(), default=0.0)
        return {id_: greatest - claim for id_, claim in claims.items()}

    def _bias_at(self, track: Track, bias: np.ndarray | None) -> float:
        """Return the bias at a track, which is 0 where it is forbidden or on the image itself."""
        if not track.place.in_view:
            return 1.0
        usable = self.priority and self.priority.cues.usable
        if usable is not None and not usable.item(track.place.cell):
            return 0.0
        if mark := track.marks.get(Source.BIAS):
            return mark.weight
        return 1.0 if bias is None else bias.item(track.place.cell)

    def _thing(self, scene: Scene, track: Track, weight: float, attended: bool) -> Candidate | None:
        """Rate a region. The attended one is held while it is too faint to be one."""
        strength = track.last.score
        if not track.in_sight:
            if not (attended and track.place.in_view and self.priority and self.priority.regions):
                return None
            strength = self.priority.grid.item(track.place.cell)
            if strength < _FAINT or self.priority.labels.item(track.place.cell) >= 0:
                return None
        novel = scene.now - self._changed.get(track.id, scene.now) < BORED
        return Candidate(track, weight, strength, favoured=False, novel=novel)

    def _pointed_out(
        self, scene: Scene, track: Track, bias: float, lack: float
    ) -> Candidate | None:
        """Rate a head or a box. `lack` is by how much a person trails the most engaged one."""
        scores = self.engagement.scores.get(track.id, UNSCORED)
        people = scene.settings.people.weight
        visible = self.priority is None or self.priority.cues.saliency.salient
        person = track.person and people > 0 and (visible or not track.place.in_view)
        if track.lost or not (person or (track.marks and track.place.in_view)):
            return None
        own = (people if person else 1.0) * _detected(track)
        sureness = track.credence * (not track.missed) if person else 1.0
        strength = own * bias * sureness + max(self._levels.get(track.id, 0.0), _FAINT)
        novel = bool(track.marks) or scores.novelty > 0
        favoured = novel and (own > 1 or Source.BIAS in track.marks)
        if person and favoured:
            own *= max(math.exp(-((lack / _RIVALRY) ** 2)), _LEAST)
        weight = own * bias if novel else min(own, 1.0) * bias
        return Candidate(track, weight, strength, favoured, novel, scores)


def _shown(scene: Scene, track: Track, bias: float) -> Candidate | None:
    """A shown thing weighs as much as a person, once it is more than a flicker."""
    weight = scene.settings.people.weight * bias
    if not (track.in_sight and track.confirmed and weight):
        return None
    return Candidate(track, weight, weight * track.last.score, favoured=True, novel=True)


def _detected(track: Track) -> float:
    """Return the weight that a detector gives a track, or 1."""
    mark = track.marks.get(Source.DETECTION)
    return mark.weight if mark else 1.0
