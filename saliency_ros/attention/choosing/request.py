"""A point that another node has asked for."""

from saliency_ros.attention.choosing.situation import Choice, Situation
from saliency_ros.attention.sensing.observations import Source


class RequestPolicy:
    """A request is a place with an id of its own, whatever stands there."""

    def propose(self, situation: Situation) -> Choice | None:
        """Hold the point until it expires."""
        for track in situation.tracks.values():
            if track.source is Source.REQUEST:
                return Choice.of(track, "request")
        return None
