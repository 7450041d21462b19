"""With nobody about, a calm look over all that the head can reach."""

import math
from collections import Counter, deque

from saliency_ros.attention.choosing.situation import Choice, Situation
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.tracker import Ids
from saliency_ros.frames.frame import Reach
from saliency_ros.geometry.bearings import ray_at

_NARROWEST = 0.1  # radians of reach
_SPACING = 0.8  # of the view's width, between two stops
_INSET = 0.2  # of the view's width, from the last stop to the limit
_RAISED = 0.2  # of the view's height; every other look at a stop is this much higher
_SWEEP = math.radians(150)  # that the head may turn in one `search.period`
_HEAD_START = 0.4  # of that, which it may turn at once
_FARTHEST = math.radians(150)  # a ray further round would be reached the other way
_HOLDS = 5  # in one `search.period`, at the most
_ARRIVAL = 1.5  # seconds in which the head turns to a stop and the network looks at it
_NEARBY = 0.25  # of the view's width; a thing this close to a stop may get a look on the way
_CALM_SHIFTS, _CALM_SECONDS = 5, 20.0  # but only after fewer shifts than this in that time


def can_search(reach: Reach | None, scene: Scene) -> bool:
    """Tell whether an idle head would search."""
    return bool(reach and scene.settings.search.period and reach.left + reach.right > _NARROWEST)


def sceptical(candidate: Candidate) -> Candidate:
    """A search meets many shapes like far heads, and stops for one only once it has stirred."""
    if candidate.scores.credible or candidate.track.marks:
        return candidate
    return candidate._replace(favoured=False, novel=False, weight=min(candidate.weight, 1.0))


class SearchPolicy:
    """Goes to the stop that has been out of sight for longest.

    Stops are bearings from the middle of the reach, so they do not drift, even on a bare wall.
    """

    def __init__(self, ids: Ids) -> None:
        self._ids = ids
        self._id = 0
        self._thing = 0  # the id of what is looked at beside the stop
        self._stop = 0
        self._until = 0.0  # when the look at that stop may end
        self._chosen: dict[int, float] = {}  # when the head last set out for each stop
        self._looks: Counter[int] = Counter()
        self._credit = _HEAD_START * _SWEEP  # radians that it may turn
        self._shifts: deque[float] = deque(maxlen=_CALM_SHIFTS)

    def propose(self, situation: Situation) -> Choice | None:
        """Hold a stop for its share of the period, and until the next turn has been earned."""
        reach = situation.reach
        if not reach or not can_search(reach, situation.scene):
            return None
        now = situation.now
        period = situation.scene.settings.search.period
        width, height = situation.scene.field
        here = (reach.right - reach.left) / 2
        ways = [stop - here for stop in _stops(reach, width)]
        earned = situation.scene.movement.seconds * _SWEEP / period
        self._credit = min(self._credit + earned, max(_HEAD_START * _SWEEP, *map(abs, ways)))

        stops = range(len(ways))
        goal = min(stops, key=lambda n: (self._chosen.get(n, -math.inf), abs(ways[n])))
        wait = max(self._until - now, (abs(ways[goal]) - self._credit) * period / _SWEEP)
        under_way = situation.is_attending(self._id) or situation.is_attending(self._thing)
        if not under_way or self._stop not in stops:
            nearest = min(stops, key=lambda n: abs(ways[n]))
            self._set_out(nearest, ways[nearest], now, seconds=_ARRIVAL)
        elif wait <= 0:
            self._set_out(goal, ways[goal], now, seconds=period / min(len(ways), _HOLDS))
        elif choice := self._thing_nearby(situation, wait, width):
            return choice
        level = (reach.up - reach.down) / 2
        raised = 0 if self._looks[self._stop] % 2 else _RAISED * height
        left = min(max(ways[self._stop], -_FARTHEST), _FARTHEST)
        ray = ray_at(left, min(level + raised, reach.up), situation.scene.roll)
        return Choice(self._id, ray, "search")

    def _set_out(self, stop: int, way: float, now: float, seconds: float) -> None:
        self._id = self._ids.new()
        self._thing = 0
        self._stop = stop
        self._until = now + seconds
        self._chosen[stop] = now
        self._looks[stop] += 1
        self._credit -= abs(way)
        self._shifts.append(now)

    def _thing_nearby(self, situation: Situation, wait: float, width: float) -> Choice | None:
        """Spend what is left of a stop on the most salient thing there."""
        now = situation.now
        if self._thing and situation.last:  # the head stays, even if the thing's outline does not
            return situation.last._replace(track=situation.tracks.get(self._thing))
        calm = len(self._shifts) < _CALM_SHIFTS or now - self._shifts[0] > _CALM_SECONDS
        arrived = situation.held >= _ARRIVAL and situation.scene.steady
        if not calm or not arrived or wait < situation.dwell:
            return None
        for thing in situation.ordinary:
            angle = math.acos(min(thing.track.ray[2], 1))
            if angle < _NEARBY * width and thing.track.confirmed and not thing.track.person:
                self._thing = thing.id
                self._credit -= angle
                self._shifts.append(now)
                return Choice.of(thing.track, "salient")
        return None


def _stops(reach: Reach, width: float) -> list[float]:
    """Return their bearings to the left of the reach's middle, in rising order."""
    half = (reach.left + reach.right) / 2
    last = max(half - _INSET * width, half / 2)
    gaps = math.ceil(2 * last / (_SPACING * width))
    return [last * (2 * n / gaps - 1) for n in range(gaps + 1)]
