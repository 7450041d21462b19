"""Asks the policies in their order. The first that answers decides where to look."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from saliency_ros.attention.choosing.bearings import within
from saliency_ros.attention.choosing.follow import FollowPolicy
from saliency_ros.attention.choosing.glance import GlancePolicy
from saliency_ros.attention.choosing.hint import HintPolicy
from saliency_ros.attention.choosing.people import PeoplePolicy
from saliency_ros.attention.choosing.request import RequestPolicy
from saliency_ros.attention.choosing.rest import RestPolicy
from saliency_ros.attention.choosing.search import SearchPolicy
from saliency_ros.attention.choosing.situation import Choice, Policy, Situation
from saliency_ros.attention.choosing.speaker import SpeakerPolicy
from saliency_ros.attention.choosing.strongest import StrongestPolicy
from saliency_ros.attention.choosing.things import ThingsPolicy
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Track
from saliency_ros.attention.tracking.tracker import Ids
from saliency_ros.attention.tracking.updating import towards
from saliency_ros.frames.frame import Reach

_MAX_STEP = math.radians(6)  # by which the fixation moves in one frame without a shift
_REACH_HOLDS = 0.5  # seconds
_WHOLE = 0.75  # of its dwell, for which a thing must be held to count as visited


class Decision(NamedTuple):
    """A choice, and whether it is a new one."""

    choice: Choice
    shift: bool


class Chooser:
    """Remembers what has attention, and what has had it."""

    def __init__(self, ids: Ids) -> None:
        self.follow = FollowPolicy()
        speaker = SpeakerPolicy()
        self._policies: tuple[Policy, ...] = (
            RequestPolicy(),
            self.follow,
            HintPolicy(),
            StrongestPolicy(),
            GlancePolicy(speaker),
            speaker,
            PeoplePolicy(),
            ThingsPolicy(),
            SearchPolicy(ids),
            RestPolicy(ids),
        )
        self._last: Choice | None = None
        self._since = -math.inf
        self.visits: dict[int, float] = {}  # replaced at each shift, and never changed
        self._reach: tuple[float, Reach | None] = (0.0, None)

    @property
    def attended(self) -> int | None:
        """The id that has attention."""
        return self._last and self._last.id

    def set_reach(self, reach: Reach, now: float) -> None:
        """Note how far the head can turn."""
        self._reach = now, reach

    def choose(
        self, scene: Scene, tracks: Sequence[Track], candidates: list[Candidate]
    ) -> Decision | None:
        """Decide for one frame."""
        told, reach = self._reach
        reach = reach if scene.now - told <= _REACH_HOLDS else None
        last = self._last
        if last:
            last = last._replace(ray=scene.movement.camera.rotation @ last.ray)
        situation = Situation(
            scene=scene,
            tracks={track.id: track for track in tracks},
            candidates=[c for c in candidates if _can_turn_to(c, scene, reach)],
            last=last,
            since=self._since,
            visits=self.visits,
            reach=reach,
        )
        choice = next(filter(None, (policy.propose(situation) for policy in self._policies)), None)
        shift = choice is not None and not situation.is_attending(choice.id)
        if shift:
            self._note_visit(situation)
            self._since = scene.now
        elif choice and last and choice.track and choice.reason != "request":
            choice = choice._replace(ray=towards(last.ray, choice.ray, limit=_MAX_STEP))
        self._last = choice
        return choice and Decision(choice, shift)

    def _note_visit(self, situation: Situation) -> None:
        """A look that is cut short, while the head is still turning, inhibits nothing."""
        self.visits = {id_: at for id_, at in self.visits.items() if id_ in situation.tracks}
        if situation.last:
            current = situation.current
            needed = min(situation.dwell, situation.turn(current)) if current else situation.dwell
            whole = situation.held >= _WHOLE * needed
            self.visits[situation.last.id] = situation.now - (0 if whole else situation.inhibition)


def _can_turn_to(candidate: Candidate, scene: Scene, reach: Reach | None) -> bool:
    """A face is worth turning to even part of the way, and so is what another node points out."""
    track = candidate.track
    if reach is None:
        return track.place.in_view
    if not (track.person or candidate.favoured):
        return within(reach, track.ray, scene.roll)
    return track.place.in_view or within(reach, track.ray, scene.roll, min(scene.view.field) / 2)
