"""Asks the policies in their order. The first that answers decides where to look."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.choosing.follow import FollowPolicy
from saliency_ros.attention.choosing.hint import HintPolicy
from saliency_ros.attention.choosing.patience import PatiencePolicy
from saliency_ros.attention.choosing.request import RequestPolicy
from saliency_ros.attention.choosing.rest import RestPolicy
from saliency_ros.attention.choosing.search import SearchPolicy, can_search, sceptical
from saliency_ros.attention.choosing.share import SharePolicy
from saliency_ros.attention.choosing.situation import Choice, Policy, Situation
from saliency_ros.attention.choosing.strongest import StrongestPolicy
from saliency_ros.attention.choosing.task import TaskPolicy
from saliency_ros.attention.choosing.things import ThingsPolicy
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.observations import Source
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Track
from saliency_ros.attention.tracking.tracker import Ids
from saliency_ros.frames.frame import Reach
from saliency_ros.geometry.bearings import bearing, towards
from saliency_ros.geometry.camera import Camera

_MAX_STEP = math.radians(6)  # by which the fixation moves in one frame without a shift
_REACH_HOLDS = 0.5  # seconds
_SLACK = math.radians(2.5)  # a thing that lies this far past a limit is still looked at


class Decision(NamedTuple):
    """A choice, and whether it is a new one."""

    choice: Choice
    shift: bool


class Chooser:
    """Remembers what has attention, and what has had it."""

    def __init__(self, ids: Ids, follow: FollowPolicy) -> None:
        self._search = SearchPolicy(ids)
        self._policies: tuple[Policy, ...] = (
            RequestPolicy(),
            follow,
            TaskPolicy(),
            PatiencePolicy(),
            HintPolicy(),
            StrongestPolicy(),
            SharePolicy(),
            ThingsPolicy(self._search),
            self._search,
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

    @property
    def resting(self) -> bool:
        """Whether nothing has attention because the search has ended."""
        return self._last is None and self._search.resting

    def set_reach(self, reach: Reach, now: float) -> None:
        """Note how far the head can turn."""
        self._reach = now, reach

    def in_range(self, scene: Scene, tracks: Sequence[Track]) -> list[Track]:
        """Return the tracks that are in view, or that the head could bring into view."""
        reach = self._present_reach(scene.now)
        width, height = scene.field
        return [
            track
            for track in tracks
            if track.place.in_view
            or track.source is Source.TASK
            or (reach and _within(reach, track.ray, scene.roll, slack=(0.4 * width, 0.4 * height)))
        ]

    def _present_reach(self, now: float) -> Reach | None:
        told, reach = self._reach
        return reach if now - told <= _REACH_HOLDS else None

    def choose(
        self, scene: Scene, tracks: Sequence[Track], candidates: list[Candidate], blank: bool
    ) -> Decision | None:
        """Decide for one frame. A face or a box is worth turning to even part of the way."""
        reach = self._present_reach(scene.now)
        if reach:
            candidates = [
                c
                for c in candidates
                if c.favoured or c.track.person or _can_reach(c.track, scene, reach)
            ]
        if can_search(reach, scene):
            candidates = list(map(sceptical, candidates))
        last = self._last
        if last:
            last = last._replace(ray=scene.movement.camera.rotation @ last.ray)
        situation = Situation(
            scene=scene,
            tracks={track.id: track for track in tracks},
            candidates=candidates,
            last=last,
            since=self._since,
            visits=self.visits,
            reach=reach,
            blank=blank,
        )
        self._search.follow(situation)
        choice = next(filter(None, (policy.propose(situation) for policy in self._policies)), None)
        choice = choice and _on_visible_part(choice, scene.view.camera)
        shift = choice is not None and not situation.is_attending(choice.id)
        if shift:
            self._note_visit(situation)
            self._since = scene.now
        elif choice and last and choice.track and choice.reason not in ("request", "task"):
            choice = choice._replace(ray=towards(last.ray, choice.ray, limit=_MAX_STEP))
        self._last = choice
        return choice and Decision(choice, shift)

    def _note_visit(self, situation: Situation) -> None:
        """What slips out of the view at once has not had its look."""
        self.visits = {id_: at for id_, at in self.visits.items() if id_ in situation.tracks}
        left = situation.last and situation.tracks.get(situation.last.id)
        if left and (left.place.in_view or situation.held >= situation.shortest):
            self.visits[left.id] = situation.now


def _on_visible_part(choice: Choice, camera: Camera) -> Choice:
    """A head whose middle lies just past the frame's edge is looked at on that edge."""
    track = choice.track
    if not (track and track.source is Source.HEAD and track.place.in_view):
        return choice
    pixel = camera.nearest_pixel(track.place.pixel)
    if pixel == tuple(track.place.pixel):
        return choice
    return choice._replace(ray=camera.rays(np.array(pixel))[0])


def _can_reach(thing: Track, scene: Scene, reach: Reach) -> bool:
    """An axis about which the head cannot turn at all rules nothing out."""
    across = _SLACK if reach.left + reach.right > _SLACK else math.inf
    up = _SLACK if reach.up + reach.down > _SLACK else math.inf
    return _within(reach, thing.ray, scene.roll, slack=(across, up))


def _within(reach: Reach, ray: np.ndarray, roll: float, slack: tuple[float, float]) -> bool:
    """Tell whether the head can turn to a ray, or to within some radians of it across and up."""
    left, up = bearing(ray, roll)
    across = -reach.right - slack[0] <= left <= reach.left + slack[0]
    return across and -reach.down - slack[1] <= up <= reach.up + slack[1]
