"""A direction in which someone may be, such as that of a voice."""

import math
from dataclasses import dataclass

from saliency_ros.attention.choosing.situation import Choice, Situation
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.observations import Source
from saliency_ros.attention.tracking.track import Track
from saliency_ros.geometry.bearings import apart, bearing

_ERROR = math.radians(16)  # by which a hint's bearing may miss the face that it means
_SEARCHING = 0.9  # seconds for which the place must be in view, for the network to have looked
_LONGEST = 3.0  # seconds, for a head that is slow or cannot turn so far
_STAYING = 2.4  # seconds with the person who was found, after the last hint or the finding
_IGNORED = 8.0  # seconds after a glance that found nobody, so that a loudspeaker cannot hold it


@dataclass
class _Errand:
    """What has come of one hint so far."""

    hint: int  # its id
    began: float
    watched: float = 0.0  # seconds for which its place has been in view
    person: int = 0  # who was found there,
    found: float = math.inf  # and when


class HintPolicy:
    """Goes to the face that lies that way. If none is known, it glances there to find one."""

    def __init__(self) -> None:
        self._errand: _Errand | None = None
        self._done: dict[int, float] = {}  # for each hint, the time after which it counts again

    def propose(self, situation: Situation) -> Choice | None:
        """Act on the latest hint, once the one before has had a dwell or its whole glance."""
        self._done = {id_: at for id_, at in self._done.items() if id_ in situation.tracks}
        choice = self._pursue(self._errand, situation) if self._errand else None
        errand = self._errand if choice else None
        if errand and situation.now - errand.found < situation.dwell:
            return choice
        hints = [track for track in situation.tracks.values() if self._is_open(track, situation)]
        latest = max(hints, key=lambda track: track.seen, default=None)
        if latest and not (errand and errand.hint == latest.id):
            self._errand = errand = _Errand(latest.id, situation.now)
            choice = self._pursue(errand, situation)
        self._errand = errand if choice else None
        return choice

    def _is_open(self, track: Track, situation: Situation) -> bool:
        """A place where nobody was found counts again as soon as someone is known there."""
        if track.source is not Source.HINT or situation.now - track.seen >= _STAYING:
            return False
        done = self._done.get(track.id, -math.inf)
        if track.seen > done:
            return True
        return done > situation.now and any(c.novel for c in _people_at(track, situation))

    def _pursue(self, errand: _Errand, situation: Situation) -> Choice | None:
        now = situation.now
        hint = situation.tracks.get(errand.hint)
        if hint is None:
            return None
        people = _people_at(hint, situation)
        fruitful = any(person.novel for person in people)
        if people:
            person = people[0]
            errand.person = person.id
            errand.found = min(errand.found, now)
            # A face that never stirs gets one stay, however long the voice goes on.
            if now - max(errand.found, hint.seen if fruitful else -math.inf) < _STAYING:
                return Choice.of(person.track, "hint")
        elif not errand.person:
            errand.watched += situation.scene.movement.seconds * hint.place.in_view
            if errand.watched < _SEARCHING and now - errand.began < _LONGEST:
                return Choice.of(hint, "hint")
        self._done[hint.id] = now + (0 if fruitful else _IGNORED)
        return None


def _people_at(hint: Track, situation: Situation) -> list[Candidate]:
    """Return who may be meant, the likeliest first. A microphone array knows no height."""
    roll = situation.scene.roll
    wanted = bearing(hint.ray, roll)[0]

    def miss(candidate: Candidate) -> float:
        return apart(bearing(candidate.track.ray, roll)[0], wanted)

    people = [c for c in situation.candidates if c.track.person and miss(c) <= _ERROR]
    return sorted(people, key=lambda candidate: (not candidate.novel, miss(candidate)))
