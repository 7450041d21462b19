"""Without inhibition there are no turns, and attention stays on the strongest target."""

from saliency_ros.attention.choosing.situation import Choice, Situation

MUCH_STRONGER = 1.6  # a rival this many times as strong interrupts the dwell
_STRONGER = 1.15  # once the dwell is over, a rival must lead by this


class StrongestPolicy:
    """Answers only while `attention.inhibition` is 0, and there is no task."""

    def propose(self, situation: Situation) -> Choice | None:
        """Change only to a rival that has a clear lead."""
        if situation.inhibition or situation.task:
            return None
        best = next((c for c in situation.candidates if c.track.place.in_view), None)
        current = situation.current
        if not best or not current or not current.track.place.in_view:
            return best and situation.choose(best)
        lead = _STRONGER if situation.held >= situation.dwell else MUCH_STRONGER
        wins = best.strength >= lead * current.strength
        may_leave = situation.held >= situation.shortest
        return situation.choose(best if wins and may_leave else current)
