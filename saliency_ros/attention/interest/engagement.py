"""The cues that are read for each person, and how they add up."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.interest import (
    approach,
    engaged,
    facing,
    habituation,
    nearness,
    speaking,
    waving,
)
from saliency_ros.attention.interest.cue import Cue, Moment, Reading
from saliency_ros.attention.interest.face import UNSEEN, Face, watched
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Track

CUES = (
    nearness.CUE,
    facing.CUE,
    approach.CUE,
    waving.CUE,
    speaking.CUE,
    habituation.CUE,
    engaged.CUE,
)
_WATCHED = 4  # people whose faces are read
_STALE = 1.0  # seconds
_NEVER_READ = (-math.inf, Reading())
_UNREAD: Mapping[str, float] = {}


class Scores(NamedTuple):
    """A person's score for each cue by name, and the weighted mean times belief and novelty."""

    named: Mapping[str, float] = _UNREAD
    engagement: float = 0.0
    novelty: float = 1.0
    credible: bool = True

    @property
    def engaged(self) -> bool:
        """Whether they are near and face the robot. A poster is not, once it is recognised."""
        return self.of(engaged.CUE.name) > 0 and self.novelty > 0

    def of(self, name: str) -> float:
        """Return one cue's score, which is 0 until it has been read."""
        return self.named.get(name, 0.0)


UNSCORED = Scores()


class Engagement:
    """Keeps each person's readings for as long as the track lasts."""

    def __init__(self) -> None:
        self.scores: dict[int, Scores] = {}
        self.faces: dict[int, Face] = {}  # replaced on each frame, and never changed
        self._readings: dict[int, dict[str, tuple[float, Reading]]] = {}

    def read(self, scene: Scene, tracks: Sequence[Track], motion: np.ndarray, looked: bool) -> None:
        """Read the cues for the people in sight. `looked` says that the network has just run."""
        people = [track for track in tracks if track.person]
        self._readings = {head.id: self._readings.get(head.id, {}) for head in people}
        self.scores = {head.id: self.scores.get(head.id, UNSCORED) for head in people}
        in_sight = [head for head in people if head.in_sight]
        in_sight.sort(key=lambda head: (-self.scores[head.id].engagement, -head.last.size))
        self.faces = {
            head.id: watched(self.faces.get(head.id, UNSEEN), head, scene)
            for head in in_sight[:_WATCHED]
        }
        most_speech = max((face.speech for face in self.faces.values()), default=0.0)
        any_read = any(face.read == scene.now for face in self.faces.values())
        for head in in_sight:
            is_watched = any_read and head.id in self.faces
            is_found = looked and head.seen == scene.now
            if cues := [cue for cue in CUES if (is_watched if cue.with_faces else is_found)]:
                moment = Moment(scene, motion, self.faces.get(head.id, UNSEEN), most_speech)
                self._read(head, cues, moment)
        for head in people:
            self._drop_stale(head, scene.now)

    def _read(self, head: Track, cues: list[Cue], moment: Moment) -> None:
        readings = self._readings[head.id]
        now = moment.scene.now
        for cue in cues:
            time, last = readings.get(cue.name, _NEVER_READ)
            readings[cue.name] = now, cue.read(head, moment._replace(seconds=now - time), last)
        self._add_up(head)

    def _drop_stale(self, head: Track, now: float) -> None:
        """What a face showed does not hold once it is no longer read."""
        readings = self._readings[head.id]
        for cue in CUES:
            if cue.with_faces and cue.name in readings and now - readings[cue.name][0] > _STALE:
                del readings[cue.name]
                self._add_up(head)

    def _add_up(self, head: Track) -> None:
        id_ = head.id
        named = {name: reading.score for name, (_, reading) in self._readings[id_].items()}
        total = sum(cue.weight * named.get(cue.name, 0.0) for cue in CUES)
        engagement = total / sum(cue.weight for cue in CUES)
        engagement *= head.credence
        if habituation.CUE.name not in named:
            self.scores[id_] = Scores(named, engagement)
            return
        _, habit = self._readings[id_][habituation.CUE.name]
        credible = habituation.is_credible(habit)
        self.scores[id_] = Scores(named, engagement * habit.score, habit.score, credible)
