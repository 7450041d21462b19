"""What every policy is given, and what it may answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import numpy as np

from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.observations import Source
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Track
from saliency_ros.frames.frame import Reach

SHORTEST = 0.15  # seconds
NEWS = 0.3  # seconds for which the start of a movement is news
RECALL = 4  # visits are remembered for this many inhibition times, to take turns fairly

Reason = Literal[
    "request",
    "follow",
    "task",
    "hint",
    "person",
    "detection",
    "bias",
    "shown",
    "motion",
    "salient",
    "search",
    "rest",
]


class Choice(NamedTuple):
    """A target and the reason for it. A bare direction has no track, and an id of its own."""

    id: int
    ray: np.ndarray
    reason: Reason
    track: Track | None = None

    @classmethod
    def of(cls, track: Track, reason: Reason) -> "Choice":
        """Choose a track."""
        return cls(track.id, track.ray, reason, track)


@dataclass(frozen=True)
class Situation:
    """One frame, as the policies see it."""

    scene: Scene
    tracks: Mapping[int, Track]  # all that is known, by id
    candidates: list[Candidate]  # all that may be chosen, strongest first
    last: Choice | None  # of the frame before
    since: float  # when that was first chosen
    visits: Mapping[int, float]  # when attention last left each id
    reach: Reach | None
    blank: bool  # the picture shows nothing, so that what seems to move in it is noise

    @property
    def now(self) -> float:
        """Seconds by the frames' clock."""
        return self.scene.now

    @property
    def dwell(self) -> float:
        """`attention.dwell`."""
        return self.scene.settings.attention.dwell

    @property
    def shortest(self) -> float:
        """The seconds for which any target is held, however strong its rivals."""
        return min(SHORTEST, self.dwell)

    @property
    def inhibition(self) -> float:
        """`attention.inhibition`."""
        return self.scene.settings.attention.inhibition

    @property
    def held(self) -> float:
        """The seconds for which the last choice has been held."""
        return self.now - self.since + 1e-6

    @cached_property
    def current(self) -> Candidate | None:
        """The last choice, if it is still a candidate."""
        return self.find(self.last.id) if self.last else None

    @cached_property
    def favoured(self) -> list[Candidate]:
        """The people, what they show, what other nodes have pointed out, and the task."""
        return [candidate for candidate in self.candidates if candidate.favoured]

    @cached_property
    def task(self) -> Candidate | None:
        """The point that the robot's own work needs in view."""
        return next((c for c in self.favoured if c.track.source is Source.TASK), None)

    @cached_property
    def ordinary(self) -> list[Candidate]:
        """All else that is in sight, unless a bias all but forbids it."""
        things = [c for c in self.candidates if not c.favoured and c.track.place.in_view]
        return [thing for thing in things if self.turn(thing) >= self.shortest]

    @cached_property
    def _top_ordinary_weight(self) -> float:
        return max((c.weight for c in self.candidates if not c.favoured), default=1.0)

    def find(self, id_: int | None) -> Candidate | None:
        """Return the candidate with an id."""
        return next((candidate for candidate in self.candidates if candidate.id == id_), None)

    def is_attending(self, id_: int | None) -> bool:
        """Tell whether the last choice had this id."""
        return self.last is not None and self.last.id == id_

    def turn(self, thing: Candidate) -> float:
        """Return the seconds of a look at an ordinary thing, which follow its weight."""
        return self.dwell * thing.weight / self._top_ordinary_weight

    def visited(self, candidate: Candidate) -> float:
        """Return when attention last left a candidate. Starting to move undoes a visit."""
        time = self.visits.get(candidate.id, -math.inf)
        return time if time > candidate.track.onset or candidate.favoured else -math.inf

    def is_unvisited(self, candidate: Candidate) -> bool:
        """Tell whether a candidate has had no attention lately."""
        return self.visited(candidate) <= self.now - RECALL * self.inhibition

    def is_news(self, candidate: Candidate, wait: float = 0.0) -> bool:
        """Tell whether a thing has just appeared or begun to move, since the last shift.

        It may have had to `wait` some seconds more, for a look to end.
        """
        earliest = max(self.since, self.now - NEWS - wait)
        return candidate.track.onset > earliest and self.is_free(candidate)

    def is_free(self, candidate: Candidate) -> bool:
        """Tell whether a thing is neither inhibited, nor half hidden as it crosses the edge."""
        track = candidate.track
        crossing = track.last.at_frame_edge and not track.confirmed
        return self.now - self.visited(candidate) >= self.inhibition and not crossing

    def queue(self, candidates: list[Candidate]) -> list[Candidate]:
        """Return all but the current one, longest unvisited first and then strongest."""

        def last_visit(candidate: Candidate) -> float:
            forgotten = not candidate.favoured and self.is_unvisited(candidate)
            return -math.inf if forgotten else self.visited(candidate)

        return sorted((c for c in candidates if c is not self.current), key=last_visit)

    def choose(self, candidate: Candidate) -> Choice:
        """Choose a candidate for what it is."""
        track = candidate.track
        if track.source is Source.TASK:
            return Choice.of(track, "task")
        if track.source is Source.SHOWN:
            return Choice.of(track, "shown")
        if Source.DETECTION in track.marks:
            return Choice.of(track, "detection")
        if Source.BIAS in track.marks:
            return Choice.of(track, "bias")
        if track.person:
            return Choice.of(track, "person")
        return Choice.of(track, "motion" if track.restless(self.now) else "salient")


class Policy(Protocol):
    """One reason to look somewhere. It is asked only if no earlier policy has answered."""

    def propose(self, situation: Situation) -> Choice | None:
        """Return where to look, or None to leave that to the next policy."""
