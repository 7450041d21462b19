"""With nobody about, a calm look over all that the head can reach."""

import math
from collections import Counter, deque

from saliency_ros.attention.choosing.bearings import ray_at
from saliency_ros.attention.choosing.situation import Choice, Situation
from saliency_ros.attention.tracking.tracker import Ids
from saliency_ros.frames.frame import Reach

_SPACING = 0.8  # of the view's width, between two stops
_INSET = 0.3  # of the view's width, from the last stop to the limit
_RAISED = 0.2  # of the view's height; every other look at a stop is this much higher
_SWEEP = math.radians(150)  # that the head may turn in one `search.period`
_HEAD_START = 0.5  # of that, which it may turn at once
_HOLDS = 5  # in one `search.period`, at the most
_ARRIVAL = 1.5  # seconds in which the head turns to a stop and the network looks at it
_NEARBY = 0.25  # of the view's width; a thing this close to a stop may get a look on the way
_CALM = (5, 20.0)  # it gets one only after fewer than this many shifts in these seconds


def is_searching(situation: Situation) -> bool:
    """Tell whether an idle head would search."""
    reach = situation.reach
    return bool(reach and situation.scene.settings.search.period and reach.left + reach.right > 0.1)


class SearchPolicy:
    """Goes to the stop that has been out of sight for longest.

    Stops are bearings from the middle of the reach, so they do not drift, even on a bare wall.
    """

    def __init__(self, ids: Ids) -> None:
        self._ids = ids
        self._id = 0
        self._thing = 0  # the id of what is looked at beside the stop
        self._stop = 0
        self._left_at = 0.0  # when the head set out for that stop
        self._seen: dict[int, float] = {}  # when each stop was last in view
        self._looks: Counter[int] = Counter()
        self._credit = _HEAD_START * _SWEEP  # radians
        self._asked = -math.inf
        self._shifts: deque[float] = deque(maxlen=_CALM[0])

    def propose(self, situation: Situation) -> Choice | None:
        """Hold a stop for its share of the period, and until the next turn has been earned."""
        reach = situation.reach
        if not reach or not is_searching(situation):
            return None
        now = situation.now
        period = situation.scene.settings.search.period
        width, height = _upright_field(situation)
        stops = _stops(reach, width)
        here = (reach.right - reach.left) / 2
        nearest = min(range(len(stops)), key=lambda n: abs(stops[n] - here))
        if situation.scene.steady and abs(stops[nearest] - here) < width / 4:
            self._seen[nearest] = now
        self._credit += min(now - self._asked, period) * _SWEEP / period
        self._credit = min(self._credit, max(_HEAD_START * _SWEEP, reach.left + reach.right))
        if self._asked == -math.inf:
            self._credit = _HEAD_START * _SWEEP
        self._asked = now

        goal = min(range(len(stops)), key=lambda n: (self._seen.get(n, -1), abs(stops[n] - here)))
        hold = period / min(len(stops), _HOLDS)
        earned_in = (abs(stops[goal] - here) - self._credit) * period / _SWEEP
        wait = max(self._left_at + hold - now, earned_in)
        resumed = not (situation.is_attending(self._id) or situation.is_attending(self._thing))
        if resumed or wait <= 0 or self._stop >= len(stops):
            self._set_out(goal if earned_in <= 0 else nearest, stops, here, now)
        elif choice := self._thing_nearby(situation, wait, width):
            return choice
        level = (reach.up - reach.down) / 2
        raised = _RAISED * height * (self._looks[self._stop] % 2 == 0)
        ray = ray_at(stops[self._stop] - here, min(level + raised, reach.up), situation.scene.roll)
        return Choice(self._id, ray, "search")

    def _set_out(self, stop: int, stops: list[float], here: float, now: float) -> None:
        self._id = self._ids.new()
        self._thing = 0
        self._stop = stop
        self._left_at = self._seen[stop] = now  # also if the head never gets there
        self._looks[stop] += 1
        self._credit -= abs(stops[stop] - here)
        self._shifts.append(now)

    def _thing_nearby(self, situation: Situation, wait: float, width: float) -> Choice | None:
        """Spend what is left of a stop on the most salient thing there."""
        if self._thing:
            track = situation.tracks.get(self._thing)
            return track and Choice.of(track, "salient")
        calm = len(self._shifts) < _CALM[0] or situation.now - self._shifts[0] > _CALM[1]
        if not calm or situation.now - self._left_at < _ARRIVAL or wait < situation.dwell:
            return None
        for thing in situation.ordinary:
            angle = math.acos(min(thing.track.ray[2], 1))
            if angle < _NEARBY * width and thing.track.confirmed and not thing.track.person:
                self._thing = thing.id
                self._credit -= angle
                self._shifts.append(situation.now)
                return Choice.of(thing.track, "salient")
        return None


def _upright_field(situation: Situation) -> tuple[float, float]:
    """Return the radians that the view spans from side to side and upwards, as the robot stands."""
    across, down = situation.scene.view.field
    return (down, across) if abs(math.sin(situation.scene.roll)) > 0.7 else (across, down)


def _stops(reach: Reach, width: float) -> list[float]:
    """Return their bearings to the left of the reach's middle, in rising order."""
    half = (reach.left + reach.right) / 2
    last = max(half - _INSET * width, half / 2)
    gaps = math.ceil(2 * last / (_SPACING * width))
    return [last * (2 * n / gaps - 1) for n in range(gaps + 1)]
