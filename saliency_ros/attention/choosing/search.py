"""With nobody about, the head looks wherever it is likely enough to find someone.

`unseen` says what a look in each direction may gain, and the best is taken once that outweighs
the cost of turning there. Gains grow more slowly as `alertness` fades, until the head rests.
"""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.choosing.alertness import Alertness
from saliency_ros.attention.choosing.heading import Heading
from saliency_ros.attention.choosing.situation import Choice, Situation
from saliency_ros.attention.choosing.unseen import YAWS, Unseen, turns_from
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.tracker import Ids
from saliency_ros.frames.frame import Reach
from saliency_ros.geometry.bearings import ray_at

# Costs are in the units of a gain, which is 1 for a view that holds one unseen person.
_LOOK_COST = 0.0055
_TURN_COST = 0.0135  # for each radian
_PERSISTENCE = 300.0  # at first, what is left to find in the present look counts so many times more
_FADING = 1.0  # seconds in which that falls to 1/e, since a head may never quite get there
_OVERDUE = 0.02  # a look that gains this much more than it costs comes before any thing

_NARROWEST = 0.1  # radians of reach
_RAISED = 0.2  # of the view's height; every other look at a place is this much higher
_FARTHEST = math.radians(150)  # a ray further round would be reached the other way
_IDLE = 0.5  # periods at one place, after which the gaze moves on to a thing there
_NEARBY = 0.25  # of the view's width, within which that thing must lie


def can_search(reach: Reach | None, scene: Scene) -> bool:
    """Tell whether an idle head would search."""
    return bool(reach and scene.settings.search.period and reach.left + reach.right > _NARROWEST)


def sceptical(candidate: Candidate) -> Candidate:
    """A search meets many shapes like far heads, and stops for one only once it has stirred."""
    if candidate.scores.credible or candidate.track.marks:
        return candidate
    return candidate._replace(favoured=False, novel=False, weight=min(candidate.weight, 1.0))


class _Look(NamedTuple):
    """A direction in the room."""

    id: int
    cell: int  # of `YAWS`
    pitch: float
    began: float


class SearchPolicy:
    """Must `follow` every frame, since looks for any other reason count too."""

    def __init__(self, ids: Ids) -> None:
        self._ids = ids
        self._heading = Heading()
        self._alertness = Alertness()
        self._unseen = Unseen()
        self._look = _Look(id=0, cell=0, pitch=0.0, began=0.0)
        self._raised = np.ones(len(YAWS), bool)  # whether the last look at each place was
        self._thing = 0  # the id of what is looked at while there is time

    @property
    def resting(self) -> bool:
        """Whether the room has been empty for so long that there is no fixation."""
        return self._alertness.resting

    def follow(self, situation: Situation) -> None:
        """Move on to the next frame."""
        scene, reach = situation.scene, situation.reach
        if not reach or not can_search(reach, scene):
            self._alertness = Alertness()
            return
        self._heading.follow(situation, reach)
        self._alertness.follow(situation, self._heading)
        self._unseen.follow(situation, self._heading, reach, self._alertness.level)

    def is_overdue(self, situation: Situation) -> bool:
        """Tell whether someone may have been waiting for too long."""
        reach = situation.reach
        if not reach or not can_search(reach, situation.scene):
            return False
        return bool(self._profits(reach).max() > _OVERDUE)

    def propose(self, situation: Situation) -> Choice | None:
        """Stay until another look gains more than it costs, and more than is left to find here."""
        scene, reach = situation.scene, situation.reach
        if not reach or not can_search(reach, scene) or self.resting:
            return None
        profits = self._profits(reach)
        best = int(profits.argmax())
        under_way = situation.is_attending(self._look.id) or situation.is_attending(self._thing)
        if not under_way or profits[best] > self._worth_staying(scene, reach):
            self._set_out(best, scene)
        elif thing := self._thing_nearby(situation):
            return thing
        left = min(max(self._way(reach), -_FARTHEST), _FARTHEST)
        up = min(self._look.pitch - self._heading.pitch, reach.up)
        return Choice(self._look.id, ray_at(left, up, scene.roll), "search")

    def _worth_staying(self, scene: Scene, reach: Reach) -> float:
        """Return what is left to gain from the present look, which counts more while it is new."""
        persistence = 1 + _PERSISTENCE * math.exp((self._look.began - scene.now) / _FADING)
        return persistence * self._unseen.gain_at(self._heading.yaw + self._way(reach))

    def _way(self, reach: Reach) -> float:
        """Return the turn to the present look, or to the limit if the body has turned from it."""
        return min(max(self._turns(reach).item(self._look.cell), -reach.right), reach.left)

    def _turns(self, reach: Reach) -> np.ndarray:
        """Return the radians to the left to each direction, by way of the middle of the reach."""
        middle = (reach.left - reach.right) / 2
        return middle + turns_from(self._heading.yaw + middle)

    def _profits(self, reach: Reach) -> np.ndarray:
        """Return by how much a look in each direction gains more than it costs."""
        turns = self._turns(reach)
        profits = self._unseen.gains - _LOOK_COST - _TURN_COST * np.abs(turns)
        return np.where((-reach.right <= turns) & (turns <= reach.left), profits, -math.inf)

    def _set_out(self, cell: int, scene: Scene) -> None:
        width, height = scene.field
        raised = not self._raised[cell]
        self._raised[np.abs(turns_from(YAWS[cell])) < width / 2] = raised
        self._look = _Look(self._ids.new(), cell, raised * _RAISED * height, scene.now)
        self._thing = 0

    def _thing_nearby(self, situation: Situation) -> Choice | None:
        """Spend the rest of a long wait on the most salient thing there."""
        scene = situation.scene
        if self._thing and situation.last:  # the head stays, even if the thing's outline does not
            return situation.last._replace(track=situation.tracks.get(self._thing))
        if situation.held < _IDLE * scene.settings.search.period:
            return None
        for thing in situation.ordinary:
            nearby = thing.track.ray[2] > math.cos(_NEARBY * scene.field[0])
            if nearby and thing.track.confirmed and not thing.track.person:
                self._thing = thing.id
                return Choice.of(thing.track, "salient")
        return None
