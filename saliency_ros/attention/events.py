"""What happens, as a behaviour wants to hear it: who arrives, engages, disengages and leaves."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from saliency_ros.attention.interest.engagement import UNSCORED, Scores
from saliency_ros.attention.tracking.track import Track

Kind = Literal["arrived", "engaged", "disengaged", "left"]

_WATCHED = 0.7  # seconds for which a head must have been seen,
_BELIEVED = 0.8  # and the belief in it, before it has arrived


class Event(NamedTuple):
    """One thing that has happened to the person with this id."""

    kind: Kind
    id: int

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"


class Events:
    """Each person's events are: arrived, any number of pairs of engaged and disengaged, left."""

    def __init__(self) -> None:
        self._engaged: dict[int, bool] = {}  # for everyone who has arrived and not left

    def of(self, tracks: Iterable[Track], scores: Mapping[int, Scores]) -> list[Event]:
        """Return what has happened since the last frame."""
        present = {
            head.id: head.person and scores.get(head.id, UNSCORED).engaged
            for head in tracks
            if head.id in self._engaged or _has_arrived(head)
        }
        events = []
        for id_ in {**self._engaged, **present}:
            if id_ not in self._engaged:
                events.append(Event("arrived", id_))
            engaged = present.get(id_, False)
            if engaged != self._engaged.get(id_, False):
                events.append(Event("engaged" if engaged else "disengaged", id_))
            if id_ not in present:
                events.append(Event("left", id_))
        self._engaged = present
        return events


def _has_arrived(head: Track) -> bool:
    return head.person and head.seen - head.born >= _WATCHED and head.belief >= _BELIEVED
