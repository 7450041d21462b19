"""Places that other nodes ask for. They are no things, and last only as long as their marks."""

from saliency_ros.attention.sensing.observations import Observation
from saliency_ros.attention.tracking.model import Model
from saliency_ros.attention.tracking.track import Covariance, Track
from saliency_ros.base.smoothing import share_of
from saliency_ros.geometry.bearings import towards


class RequestModel(Model):
    """A request that is repeated may move along."""

    margin = 0.1
    speed = 1.0


class TaskModel(Model):
    """There is one task, wherever its point moves."""

    margin = 10.0


class HintModel(RequestModel):
    """A streamed bearing jitters about a place that stands still."""

    margin = 0.24
    speed = 0.0
    smoothing = 0.4  # seconds

    def updated(self, track: Track, seen: Observation, now: float) -> Track:
        """Average the bearings, which leaves the place as sure as it was at first."""
        share = share_of(max(now - track.seen, 1e-3), self.smoothing)
        doubt = Covariance(now, (self.noise * self.scale(track)) ** 2)
        return track._replace(ray=towards(track.ray, seen.ray, share), covariance=doubt, seen=now)
