"""Whoever speaks has the floor."""

import math

from saliency_ros.attention.choosing.situation import Choice, Situation
from saliency_ros.attention.interest.rating import Candidate

SPEAKING = 0.36  # the score from which a mouth's movement counts as speech
_LEAD = 1.15  # a rival takes the floor with this many times the score,
_MARGIN = 0.2  # and this much more
_PAUSE = 3.5  # seconds for which a speaker keeps the floor in silence, at the most
_PATIENCE = 3.0  # seconds of such silence that a second of speech earns
_FARTHER = 0.3  # of nearness; someone that much behind the nearest is not in the conversation


def takes_part(candidate: Candidate, situation: Situation) -> bool:
    """Tell whether someone is near enough to be in the conversation."""
    nearest = max(c.scores.of("nearness") for c in situation.favoured)
    return candidate.scores.of("nearness") >= nearest - _FARTHER


def _speakers(situation: Situation) -> list[Candidate]:
    """Return those who speak, the likeliest first. What another node points out keeps its turns."""
    if not all(principal.track.person for principal in situation.principals):
        return []
    found = [c for c in situation.favoured if c.scores.of("speaking") >= SPEAKING]
    found = [candidate for candidate in found if takes_part(candidate, situation)]
    return sorted(found, key=lambda candidate: -candidate.scores.of("speaking"))


class SpeakerPolicy:
    """A turn lasts at least one dwell. A twitch earns only a short pause, and speech a long one."""

    def __init__(self) -> None:
        self._id = 0
        self._until = -math.inf  # when the floor falls free, if nobody speaks

    def is_listening(self, situation: Situation) -> bool:
        """Tell whether anyone speaks, or has only just paused."""
        return situation.now < self._until or bool(_speakers(situation))

    def propose(self, situation: Situation) -> Choice | None:
        """Stay with the speaker through a pause, and change to a rival who clearly leads."""
        now = situation.now
        holder = situation.find(self._id) if now < self._until else None
        if found := _speakers(situation):
            earned = (1 + _PATIENCE) * situation.scene.movement.seconds
            self._until = min(max(self._until, now) + earned, now + _PAUSE)
            rival = found[0]
            needed = _LEAD * holder.scores.of("speaking") + _MARGIN if holder else 0
            may_leave = situation.held >= situation.dwell or rival is situation.current
            if rival.scores.of("speaking") >= needed and may_leave:
                holder = rival
        self._id = holder.id if holder else 0
        return holder and situation.choose(holder)
