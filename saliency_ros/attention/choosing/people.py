"""Turns among the most engaged people, and among what other nodes have pointed out."""

import math

from saliency_ros.attention.choosing.situation import Choice, Situation
from saliency_ros.attention.interest.rating import Candidate

_GREETING = 2 / 3  # a turn shrinks to this share while someone has not been looked at yet
_RETURN = 0.75  # dwells that are spent with the partner after any glance, at the least


class PeoplePolicy:
    """The partner is whoever has the turn. Attention comes back to them after any glance."""

    def __init__(self) -> None:
        self._partner = 0
        self._spent = 0.0  # seconds of the partner's turn

    def propose(self, situation: Situation) -> Choice | None:
        """Stay with the partner until the turn is over."""
        principals = situation.principals
        if not principals:
            return None
        current = situation.current
        # Attention stays with one of them whom a hint, a follow or their voice has led it to.
        led = situation.last and situation.last.reason in ("hint", "follow")
        stays = led or situation.held > 2 * situation.dwell
        if stays and current and current.id != self._partner and situation.is_principal(current):
            self._begin(current)
        partner = situation.find(self._partner)
        if partner and partner is current:
            self._spent += situation.scene.movement.seconds
        if not partner or not partner.favoured or self._is_over(partner, situation):
            partner = self._next(partner, situation)
            self._begin(partner)
        return situation.choose(partner)

    def _begin(self, partner: Candidate) -> None:
        self._partner = partner.id
        self._spent = 0.0

    def _is_over(self, partner: Candidate, situation: Situation) -> bool:
        if partner is not situation.current:
            over = self._spent + situation.scene.movement.seconds + 1e-6 >= situation.turn(partner)
            return over or not situation.is_principal(partner)
        rivals = situation.queue(situation.principals)
        waiting = bool(rivals) and situation.visited(rivals[0]) == -math.inf
        turn = situation.turn(partner) * (_GREETING if waiting else 1)
        return self._spent + 1e-6 >= turn and situation.held >= _RETURN * situation.dwell

    def _next(self, partner: Candidate | None, situation: Situation) -> Candidate:
        rivals = situation.queue(situation.principals)
        if not partner or not situation.is_foremost(partner):
            rivals = list(filter(situation.is_foremost, rivals))
        return next(iter(rivals or filter(situation.is_foremost, situation.principals)))
