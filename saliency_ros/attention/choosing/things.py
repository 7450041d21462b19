"""A tour of the things that stand out, for as long as they are new."""

from saliency_ros.attention.choosing.search import SearchPolicy, can_search
from saliency_ros.attention.choosing.situation import Choice, Situation
from saliency_ros.attention.choosing.strongest import MUCH_STRONGER
from saliency_ros.attention.interest.rating import Candidate

_EVENT = 4  # dwells for which a thing that appeared or began to move holds up a search


class ThingsPolicy:
    """Each gets one dwell, strongest first, and is then inhibited."""

    def __init__(self, search: SearchPolicy) -> None:
        self._search = search

    def propose(self, situation: Situation) -> Choice | None:
        """Stay for the dwell, unless something much stronger or newly moving interrupts."""
        things = [thing for thing in situation.ordinary if _is_wanted(thing, situation)]
        if self._search.is_overdue(situation):
            things = [thing for thing in things if thing.track.person or thing.track.marks]
        rivals = situation.queue(things)
        free = [rival for rival in rivals if situation.is_free(rival)]
        current = situation.current
        if all(thing is not current for thing in things):
            chosen = next(
                iter(free if can_search(situation.reach, situation.scene) else rivals), None
            )
            return chosen and situation.choose(chosen)
        assert current
        if situation.held < situation.shortest:
            return situation.choose(current)
        for rival in filter(situation.is_unvisited, free):
            starts = situation.is_news(rival) and rival.track.last.exciting
            lead = 1 / MUCH_STRONGER if starts else MUCH_STRONGER
            if rival.strength >= lead * current.strength:
                return situation.choose(rival)
        over = situation.held >= situation.turn(current)
        return situation.choose(free[0] if free and over else current)


def _is_wanted(thing: Candidate, situation: Situation) -> bool:
    """A head that can search for people leaves that only for something that happens."""
    if can_search(situation.reach, situation.scene) and not (
        thing.track.person or thing.track.marks
    ):
        return situation.now - thing.track.onset < _EVENT * situation.dwell
    return thing.novel
