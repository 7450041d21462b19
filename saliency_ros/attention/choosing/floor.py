"""Who has the floor in a conversation."""

import math

from saliency_ros.attention.choosing.situation import Situation
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.interest.speaking import SPEAKING

_LEAD = 0.2  # by which a rival's score must be higher, to take the floor
_PAUSE = 3.5  # seconds for which a speaker keeps the floor in silence, at the most
_PATIENCE = 3.0  # seconds of such silence that a second of speech earns
_FARTHER = 0.3  # of nearness; someone that much behind the nearest is not in the conversation


class Floor:
    """A twitch earns only a short pause, and speech a long one."""

    def __init__(self) -> None:
        self._id = 0
        self._until = -math.inf  # when the floor falls free, if nobody speaks

    def holder(self, situation: Situation) -> Candidate | None:
        """Move on to the next frame, and return the speaker if there is one."""
        now = situation.now
        people = [candidate for candidate in situation.favoured if candidate.track.person]
        holder = next((c for c in people if c.id == self._id and now < self._until), None)
        nearest = max((c.scores.of("nearness") for c in people), default=0.0)
        near = [c for c in people if c.scores.of("nearness") >= nearest - _FARTHER]
        rival = max(near, key=_speech, default=None)
        if rival and _speech(rival) >= SPEAKING:
            earned = (1 + _PATIENCE) * situation.scene.movement.seconds
            self._until = min(max(self._until, now) + earned, now + _PAUSE)
            if not holder or _speech(rival) >= _speech(holder) + _LEAD:
                holder = rival
        self._id = holder.id if holder else 0
        return holder


def _speech(candidate: Candidate) -> float:
    return candidate.scores.of("speaking")
