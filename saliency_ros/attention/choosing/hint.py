"""A direction in which someone may be, such as that of a voice."""

import math

from saliency_ros.attention.choosing.bearings import apart, bearing
from saliency_ros.attention.choosing.situation import Choice, Situation
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.observations import Source
from saliency_ros.attention.tracking.track import Track

_ERROR = math.radians(16)  # by which a hint's bearing may miss the face that it means
_SEARCHING = 0.9  # seconds for which the place must be in view, for the network to have looked
_LONGEST = 3.0  # seconds, for a head that is slow or cannot turn so far
_STAYING = 2.4  # seconds with the person who was found, after the last hint or the finding
_IGNORED = 8.0  # seconds after a glance that found nobody, so that a loudspeaker cannot hold it


class HintPolicy:
    """Goes to the face that lies that way. If none is known, it glances there to find one."""

    def __init__(self) -> None:
        self._hint = 0  # the id of the hint that is acted on
        self._began = 0.0
        self._watched = 0.0  # seconds for which its place has been in view
        self._found: float | None = None  # when a person was first known there
        self._fruitless: dict[int, float] = {}  # when the glance at each hint ended

    def propose(self, situation: Situation) -> Choice | None:
        """Act on the latest hint."""
        hints = [track for track in situation.tracks.values() if track.source is Source.HINT]
        if not hints:
            return None
        hint = max(hints, key=lambda track: track.seen)
        now = situation.now
        self._fruitless = {id_: at for id_, at in self._fruitless.items() if now - at < _IGNORED}
        if hint.id != self._hint:
            if now - hint.seen > _STAYING:  # it has come while something more urgent was held
                return None
            self._begin(hint, now)
        if person := _person_at(hint, situation):
            self._found = now if self._found is None else self._found
            if now - max(hint.seen, self._found) < _STAYING:
                return Choice.of(person.track, "hint")
        elif hint.id not in self._fruitless and (self._found is None or hint.seen > self._found):
            self._watched += situation.scene.movement.seconds * hint.place.in_view
            if self._watched < _SEARCHING and now - self._began < _LONGEST:
                return Choice.of(hint, "hint")
            self._fruitless[hint.id] = now
        if now - hint.seen > _STAYING or hint.id in self._fruitless:
            self._hint = 0
        return None

    def _begin(self, hint: Track, now: float) -> None:
        self._hint = hint.id
        self._began = now
        self._watched = 0.0
        self._found = None


def _person_at(hint: Track, situation: Situation) -> Candidate | None:
    """Only the bearing counts, since a microphone array knows no height."""
    roll = situation.scene.roll
    wanted = bearing(hint.ray, roll)[0]

    def miss(candidate: Candidate) -> float:
        return apart(bearing(candidate.track.ray, roll)[0], wanted)

    people = [c for c in situation.candidates if c.track.person and miss(c) <= _ERROR]
    return min(people, key=lambda c: (not c.novel, miss(c)), default=None)
