"""One weighted fair share of the time, among people, boxes, shown things and the robot's task.

The heaviest take turns. All others, and the ordinary things, share one light account for glances.

    d owed / dt = weight / sum of the weights - (1 while it has attention)

At the end of a turn comes a glance if one is owed, and then the turn of whoever is owed most.
Only a newcomer or news comes sooner.
"""

import random
from collections import defaultdict

from saliency_ros.attention.choosing import glances
from saliency_ros.attention.choosing.floor import Floor
from saliency_ros.attention.choosing.situation import SHORTEST, Choice, Situation
from saliency_ros.attention.interest.rating import Candidate

_GLANCES = 0  # the id of their account,
_GLANCE_WEIGHT = 0.55  # its weight, against one person's 3,
_WHILE_LISTENING = 0.15  # and the share of that which is left while someone speaks
_HEAVY = 0.3  # of the greatest weight, from which a candidate takes turns
_LONGEST_TURN = 4.0  # dwells
_BRIEF = 0.5  # dwells of a glance while someone speaks
_SHORTEST_SHARE = 0.6  # of its full length; each turn is cut at random, so that none is foreseeable
_BEFORE = 0.15  # of nearness, which is a quarter of the distance
_TRAVEL = 1.4  # seconds that a glance may take longer, to reach someone out of view


class SharePolicy:
    """After a glance, the turn that it has interrupted goes on."""

    def __init__(self) -> None:
        self._floor = Floor()
        self._random = random.Random(0)
        self._weights: dict[int, float] = {}  # of those who take turns
        self._owed: dict[int, float] = defaultdict(float)  # seconds
        self._partner = 0  # who has the turn,
        self._turn_left = 0.0  # and for how many more seconds
        self._glance = 0  # who has a glance,
        self._glance_left = 0.0  # and for how many more seconds in view

    def propose(self, situation: Situation) -> Choice | None:
        """Go on with a glance or a turn, or begin the next."""
        speaker = None if situation.task else self._floor.holder(situation)
        self._weights = _heavy(situation, speaker)
        if not self._weights:
            return None
        self._account(situation, speaker)
        current = situation.current
        if current and self._holds(situation, current, speaker):
            return situation.choose(current)
        self._glance = 0
        return situation.choose(self._next(situation, speaker))

    def _account(self, situation: Situation, speaker: Candidate | None) -> None:
        """Glances keep their share however many take turns. A bias on the things may lower it."""
        seconds, current = situation.scene.movement.seconds, situation.current
        weights = self._weights
        aside = _GLANCE_WEIGHT * max((thing.weight for thing in situation.ordinary), default=1.0)
        aside *= sum(weights.values()) / max(weights.values())
        aside *= _WHILE_LISTENING if speaker else 1
        total = sum(weights.values()) + aside
        served = current and (current.id if current.id in weights else _GLANCES)
        most = _LONGEST_TURN * situation.dwell
        owed = defaultdict(float)
        for id_, weight in (*weights.items(), (_GLANCES, aside)):
            balance = self._owed[id_] + seconds * (weight / total - (id_ == served))
            owed[id_] = min(max(balance, -most), situation.dwell if id_ == _GLANCES else most)
        self._owed = owed
        self._turn_left -= seconds * (served == self._partner)
        self._glance_left -= seconds * bool(current and current.track.place.in_view)

    def _holds(self, situation: Situation, current: Candidate, speaker: Candidate | None) -> bool:
        """Tell whether the present look may not end yet."""
        if current.id == self._glance:
            return self._glance_left > 1e-6 and situation.held < situation.dwell + _TRAVEL
        if current.id in self._weights and current.id != self._partner:
            self._begin(situation, current, glance=0)  # an earlier policy has led there
            self._turn_left -= situation.held
        least = _glance_length(situation, speaker)
        return situation.held < (least if current.id == self._partner else min(SHORTEST, least))

    def _next(self, situation: Situation, speaker: Candidate | None) -> Candidate:
        owed = self._owed[_GLANCES]
        glance = _glance_length(situation, speaker)
        others = situation.queue(situation.favoured)
        partner = situation.find(self._partner) if self._partner in self._weights else None
        turn_is_over = partner is None or self._turn_left <= 1e-6
        if partner and partner is situation.current:
            if urgent := glances.urgent(situation, others, self._weights, speaker, owed):
                return self._begin(situation, urgent, glance)
            is_due = turn_is_over and owed >= glance / 2
            if is_due and (next_ := glances.longest(situation, others, self._weights, speaker)):
                return self._begin(situation, next_, glance)
        if partner and not turn_is_over:
            return partner
        heavy = [c for c in (*others, situation.current) if c and c.id in self._weights]
        return self._begin(situation, max(heavy, key=lambda c: self._owed[c.id]), glance)

    def _begin(self, situation: Situation, chosen: Candidate, glance: float) -> Candidate:
        """Give a heavy candidate a turn that follows its weight, and any other a glance."""
        if weight := self._weights.get(chosen.id):
            greatest = max(self._weights.values())
            dwells = min(max(greatest, 1), _LONGEST_TURN) * weight / greatest
            dwells *= self._random.uniform(_SHORTEST_SHARE, 1)
            self._partner, self._turn_left = chosen.id, max(dwells, 1) * situation.dwell
        else:
            self._glance, self._glance_left = chosen.id, glance
        return chosen


def _glance_length(situation: Situation, speaker: Candidate | None) -> float:
    """Return the seconds of a glance, which no turn falls short of."""
    return situation.dwell * (_BRIEF if speaker else 1)


def _heavy(situation: Situation, speaker: Candidate | None) -> dict[int, float]:
    """Return the weights of those who take turns. A speaker has all people's, and a task all."""
    if task := situation.task:
        return {task.id: task.weight}
    favoured = situation.favoured
    weights = {c.id: c.weight for c in favoured if not (speaker and _listens(c, speaker))}
    if speaker:
        weights[speaker.id] = max(c.weight for c in favoured if c.track.person)
    least = _HEAVY * max(weights.values(), default=0.0)
    return {id_: weight for id_, weight in weights.items() if weight >= least}


def _listens(candidate: Candidate, speaker: Candidate) -> bool:
    """Someone engaged who stands well before the speaker may be no part of that conversation."""
    lead = candidate.scores.of("nearness") - speaker.scores.of("nearness")
    return candidate.track.person and not (candidate.scores.engaged and lead >= _BEFORE)
