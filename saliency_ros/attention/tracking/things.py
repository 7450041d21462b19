"""Regions of the priority, and other nodes' boxes. Their velocity comes from the flow."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from saliency_ros.attention.sensing.clothes import colour_distances, mixed_colours
from saliency_ros.attention.sensing.observations import Observation, Report, Source
from saliency_ros.attention.tracking.model import Model
from saliency_ros.attention.tracking.track import AT_REST, CALM, Covariance, Track
from saliency_ros.base.smoothing import share_of
from saliency_ros.geometry.bearings import towards

# Log odds that are added for a track that may match at all:
_INSIDE = 2.0  # if it lies in the observation,
_CONFIRMED = 4.0  # if it is no flicker,
_HEAD = 12.0  # and if it is a head, since a box around a person is about the head in it


def inside(tracks: Sequence[Track], report: Report) -> np.ndarray:
    """Tell for each track and each observation whether the one lies in the other."""
    if report.labels is not None:
        labels = [report.labels.item(t.place.cell) if t.place.in_view else -1 for t in tracks]
        return np.equal.outer(labels, range(len(report.observations)))
    rays = np.array([track.ray for track in tracks])
    observed = np.array([seen.ray for seen in report.observations])
    extents = np.array([seen.extent for seen in report.observations])
    # Far to the side, z tells apart what x no longer does.
    limits = np.c_[extents, np.hypot(*extents.T)]
    return (np.abs(rays[:, None] - observed) < limits).all(2) & (rays @ observed.T > 0)


def _ranked(tracks: Sequence[Track], near: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Outlines change from frame to frame, so lying in one is enough for a track in sight."""
    within = within & [[not track.lost] for track in tracks]
    ranks = [[_CONFIRMED * t.confirmed + _HEAD * (t.source is Source.HEAD)] for t in tracks]
    return (np.maximum(near, 0) + _INSIDE * within + ranks) * (within | (near > 0))


class BoxModel(Model):
    """A box marks whatever lies in it, and is a thing of its own where nothing does."""

    margin = 0.1
    speed = 1.5

    def may_continue(self, track: Track, source: Source) -> bool:
        """A box may be about anything in sight, or continue one that a detector has missed."""
        return track.source is source or (
            track.in_sight and Source.HEAD <= track.source <= Source.REGION
        )

    def log_odds(self, tracks: Sequence[Track], report: Report, now: float) -> np.ndarray:
        """What a box has not marked before must lie in it."""
        own = [[report.source in (track.source, *track.marks)] for track in tracks]
        near = np.where(own, super().log_odds(tracks, report, now), 0)
        return _ranked(tracks, near, inside(tracks, report))


class ShownModel(Model):
    """A shown thing is brought or moved, and may then be held still."""

    margin = 0.1
    speed = 3.0

    def begun(self, track: Track) -> Track | None:
        """What has not moved was not brought."""
        return super().begun(track) if track.last.moving else None


class RegionModel(Model):
    """A region stands still until it is seen to move, and is known by its colour."""

    margin = 0.18
    speed = 1.5
    colour = 10.0  # 8-bit levels of difference, for each of which the odds fall to 1/e
    matched = 0.6  # of another's strength; a weaker thing that it passes is simply covered
    easing = 0.5  # seconds in which its colour, and the point on a still one, follow the region
    flicker = 0.15  # of its size, by which a changing outline may move a still one's centre

    def may_continue(self, track: Track, source: Source) -> bool:
        """A thing keeps its id once its box has gone."""
        return track.source is source or track.abandoned

    def log_odds(self, tracks: Sequence[Track], report: Report, now: float) -> np.ndarray:
        """A still thing does not lie in what has just come to hide it."""
        regions = report.observations
        colours = colour_distances([track.last for track in tracks], regions) / self.colour
        near = super().log_odds(tracks, report, now) - colours
        still = [[not track.restless(now)] for track in tracks]
        hidden = (colours > self.prior) & still & [region.changed for region in regions]
        return _ranked(tracks, near, inside(tracks, report) & ~hidden)

    def begun(self, track: Track) -> Track | None:
        """What comes into being as its place changes has appeared."""
        seen = track.last
        track = self.updated(track, seen, track.born)
        return track._replace(onset=track.born) if seen.changed else track

    def updated(self, track: Track, seen: Observation, now: float) -> Track:
        """Ease the point on a still thing, which trails by no more than a flicker explains."""
        share = share_of(now - track.seen, self.easing)
        flicker = 0 if seen.moving or seen.changed else self.flicker * seen.size
        gain = max(share, 1 - flicker / (math.dist(track.ray, seen.ray) + 1e-9))
        began = seen.exciting and now - track.excited >= CALM
        moved = now if seen.moving else track.moved
        may_move = now - moved < CALM or seen.changed
        return track._replace(
            ray=towards(track.ray, seen.ray, gain),
            velocity=track.velocity if may_move else AT_REST,
            covariance=Covariance(now, velocity=may_move * (self.speed * self.scale(track)) ** 2),
            last=seen._replace(appearance=mixed_colours(track.last, seen, share)),
            seen=now,
            missed=0.0,
            moved=moved,
            excited=now if seen.exciting else track.excited,
            onset=now if began else track.onset,
        )

    def needs_flow(self, track: Track, now: float) -> bool:
        """The flow would drag a still thing along with whatever passes it."""
        return track.restless(now)

    def coasting(self, tracks: Sequence[Track], report: Report, now: float) -> list[Track]:
        """While one thing passes another that stands still, their region's centre is neither's."""
        assert report.labels is not None
        sharing = defaultdict(list)
        for track in tracks:
            if track.confirmed and track.in_sight:
                sharing[report.labels.item(track.place.cell)].append(track)
        sharing.pop(-1, None)
        passing = []
        for group in sharing.values():
            least = self.matched * max(track.last.score for track in group)
            equals = [track for track in group if track.last.score >= least]
            if len({track.restless(now) for track in equals}) > 1:
                passing += equals
        return [track._replace(seen=now) for track in passing]
