"""Whom a glance is for. `others` are the favoured without attention, longest unvisited first."""

import math
from collections.abc import Container

from saliency_ros.attention.choosing.situation import Situation
from saliency_ros.attention.interest.rating import Candidate

_ATTENTIVE = 1.5  # dwells of a turn, before a newcomer cuts it short
_NEWS_ADVANCE = 1  # dwells that a glance at news may take before they are owed,
_NEWCOMER_ADVANCE = 3  # and one at a newcomer
_LATER = 2.0  # seconds after a speaker was first seen, from which someone is a newcomer to them
_BELIEVED = 0.6  # the belief in a head that is worth a glance,
_CLEAR = 0.85  # and worth one away from a speaker
_SLIGHTEST = 0.2  # the weight of a box that a bias has not all but forbidden


def urgent(
    situation: Situation,
    others: list[Candidate],
    heavy: Container[int],
    speaker: Candidate | None,
    owed: float,
) -> Candidate | None:
    """Return a newcomer or news, which cut a turn short. Glances are `owed` some seconds."""
    dwell = situation.dwell
    strangers = [other for other in others if situation.visited(other) == -math.inf]
    if situation.held >= _ATTENTIVE * dwell:
        for stranger in (c for c in strangers if _is_worth_a_glance(c, speaker)):
            affordable = stranger.id in heavy or owed > -_NEWCOMER_ADVANCE * dwell
            if affordable and (not speaker or stranger.track.born > speaker.track.born + _LATER):
                return stranger
    if speaker or owed <= -_NEWS_ADVANCE * dwell:
        return None
    return next((thing for thing in situation.ordinary if situation.is_news(thing, dwell)), None)


def longest(
    situation: Situation, others: list[Candidate], heavy: Container[int], speaker: Candidate | None
) -> Candidate | None:
    """Return a bystander who has had no glance lately. Else, unless someone speaks, anything."""
    bystanders = [c for c in others if c.id not in heavy and _is_worth_a_glance(c, speaker)]
    unvisited = list(filter(situation.is_unvisited, bystanders))
    if unvisited or speaker:
        return next(iter(unvisited), None)
    things = situation.queue(list(filter(situation.is_free, situation.ordinary)))
    in_view = [c for c in bystanders if c.track.place.in_view]
    return next(iter(in_view if situation.task else things or in_view), None)


def _is_worth_a_glance(candidate: Candidate, speaker: Candidate | None) -> bool:
    if candidate.track.person:
        least = _CLEAR if speaker else _BELIEVED
        return candidate.track.confirmed and candidate.track.belief >= least
    return candidate.weight >= _SLIGHTEST
