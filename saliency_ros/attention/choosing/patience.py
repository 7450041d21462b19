"""The longest wait. Whoever else has the time, the engaged and what they show get a look."""

import math

from saliency_ros.attention.choosing.situation import Choice, Situation
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.observations import Source

LONGEST_WAIT = 6.0  # seconds
_NOD = 0.36  # seconds of such a look,
_MOST = 0.5  # of which all together take no more than this share of the time
_PATIENT = 10  # the heaviest, for whom this holds
_TRAVEL = 1.4  # seconds that a look may take longer, to reach someone out of view


class PatiencePolicy:
    """A thing that is newly shown does not wait at all. During a task, only such a thing counts."""

    def __init__(self) -> None:
        self._id = 0
        self._left = 0.0  # seconds for which it must still be in view

    def propose(self, situation: Situation) -> Choice | None:
        """Go on with such a look, or begin one."""
        current = situation.current
        if current and current.id == self._id:
            self._left -= situation.scene.movement.seconds * current.track.place.in_view
            if self._left > 1e-6 and situation.held < self._left + _NOD + _TRAVEL:
                return situation.choose(current)
        self._id = 0
        if not situation.inhibition:
            return None
        others = situation.queue(situation.favoured)
        shown = [other for other in others if other.track.source is Source.SHOWN]
        if shown and situation.visited(shown[0]) == -math.inf:
            return self._begin(situation, shown[0], 2 * _NOD)
        waiting = shown + [other for other in others if other.scores.engaged]
        if situation.task or not waiting:
            return None
        waiting = sorted(waiting, key=lambda other: -other.weight)[:_PATIENT]
        nod = min(_NOD, _MOST * LONGEST_WAIT / len(waiting))
        overdue = _overdue(situation, waiting, nod)
        return overdue and self._begin(situation, overdue, nod)

    def _begin(self, situation: Situation, chosen: Candidate, seconds: float) -> Choice:
        self._id, self._left = chosen.id, seconds
        return situation.choose(chosen)


def _overdue(situation: Situation, waiting: list[Candidate], nod: float) -> Candidate | None:
    """Return who has waited longest, once any delay would make someone wait too long."""
    since = [max(situation.visited(other), other.track.born) for other in waiting]
    slot = nod + situation.scene.movement.seconds
    for place, time in enumerate(sorted(since), 1):
        if situation.now + place * slot >= time + LONGEST_WAIT:
            return waiting[since.index(min(since))]
    return None
