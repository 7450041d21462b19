"""Who has the floor in a conversation. It passes on once the evidence against its holder adds up.

    d evidence / dt = log(the best rival's speech / the holder's), and it never falls below 0

A holder who is silent thus yields at once, and one who is merely talked over does not.
"""

import math

from saliency_ros.attention.choosing.situation import Situation
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.interest.speaking import SPEAKING

_ENOUGH = 0.5  # of that evidence
_SILENCE = 0.01  # a score that is only noise
_PAUSE = 3.5  # seconds for which a speaker keeps the floor in silence, at the most
_PATIENCE = 3.0  # seconds of such silence that a second of speech earns
_FARTHER = 0.3  # of nearness; someone that much behind the nearest is not in the conversation


class Floor:
    """A twitch earns only a short pause, and speech a long one."""

    def __init__(self) -> None:
        self._id = 0
        self._evidence = 0.0
        self._until = -math.inf  # when the floor falls free, if nobody speaks

    def holder(self, situation: Situation) -> Candidate | None:
        """Move on to the next frame, and return the speaker if there is one."""
        now = situation.now
        people = [candidate for candidate in situation.favoured if candidate.track.person]
        holder = next((c for c in people if c.id == self._id and now < self._until), None)
        nearest = max((c.scores.of("nearness") for c in people), default=0.0)
        near = [c for c in people if c.scores.of("nearness") >= nearest - _FARTHER]
        seconds = situation.scene.movement.seconds
        rival = max((_speech(c) for c in near if c is not holder), default=0.0)
        if holder:
            lead = math.log((rival + _SILENCE) / (_speech(holder) + _SILENCE))
            self._evidence = min(max(self._evidence + lead * seconds, 0), _ENOUGH)
        first = max(near, key=_speech, default=None)
        if first and _speech(first) >= SPEAKING:
            self._until = min(max(self._until, now) + (1 + _PATIENCE) * seconds, now + _PAUSE)
            if not holder or (first is not holder and self._evidence == _ENOUGH):
                holder, self._evidence = first, 0.0
        self._id = holder.id if holder else 0
        return holder


def _speech(candidate: Candidate) -> float:
    return candidate.scores.of("speaking")
