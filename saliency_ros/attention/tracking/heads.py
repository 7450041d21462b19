"""Heads walk, are told apart by their size and clothes, and are remembered for long."""

import math
from collections.abc import Sequence

import numpy as np

from saliency_ros.attention.sensing.clothes import colour_distances, mixed_colours
from saliency_ros.attention.sensing.observations import Observation, Report
from saliency_ros.attention.tracking.model import COASTING, Model
from saliency_ros.attention.tracking.track import Track
from saliency_ros.base.smoothing import share_of, smoothed
from saliency_ros.people.finder import SURE


class HeadModel(Model):
    """The lower a head's score, the less it says. It may extend a track, but never start one."""

    noise = 0.08
    speed = 6.0
    agility = 0.8
    wander = 0.4
    prior = 10.0
    certainty = 0.9
    flow_below = 1.5  # on the chest, since a head is too small for the flow's patches
    overhang = 0.1
    patience = 3.0
    memory = 40.0
    # The odds of a match fall to 1/e for each of these:
    growth = 0.2  # of the logarithm of its size,
    colour = 4.0  # levels of its colours,
    fading = 1.5  # and seconds for which it has been missed
    tentative = 2.5  # log odds against a track that is not yet confirmed
    covered = 7.0  # and against a held thing's hiding the clothes of one who was seen just now
    smoothing = 0.3  # seconds in which its size, colours and direction follow the network's,
    believing = 2.0  # and its belief the scores
    least_belief = 0.25  # below which it no longer counts as seen
    vague = 0.18  # the deviation of its place from which its template is sought
    strolling = 0.7  # the pace from which it may walk off

    def log_odds(self, tracks: Sequence[Track], report: Report, now: float) -> np.ndarray:
        """Beside its place, weigh its size, colours and score, and whether it is still there."""
        heads = report.observations
        ratios = np.array([[track.last.size] for track in tracks]) / [head.size for head in heads]
        colours = colour_distances([track.last for track in tracks], heads) / self.colour
        covered = [[self.covered * (1 + (now - t.seen) / self.fading)] for t in tracks]
        unlikeness = np.abs(np.log(ratios)) / self.growth + np.minimum(colours, covered)
        absence = [[t.missed / self.fading + self.tentative * (not t.confirmed)] for t in tracks]
        doubt = -np.log([head.score for head in heads])
        return super().log_odds(tracks, report, now) - unlikeness - absence - doubt

    def is_vague(self, track: Track, now: float) -> bool:
        """Tell whether a head may no longer be where it is expected."""
        return self.covariance(track, now).direction > (self.vague * self.scale(track)) ** 2

    def begun(self, track: Track) -> Track | None:
        """Begin only with a head that is believed."""
        score = track.last.score
        return super().begun(track._replace(belief=score)) if score >= SURE else None

    def updated(self, track: Track, seen: Observation, now: float) -> Track | None:
        """Smooth what is noisy in it."""
        last, seconds = track.last, now - track.seen
        watched = min(now - track.born, self.believing) + 1e-9
        belief = smoothed(track.belief, seen.score, seconds, watched)
        if belief < self.least_belief:
            return None
        share = share_of(seconds, self.smoothing) * seen.score
        before = (*last.extent, last.solid, *last.direction)
        after = (*seen.extent, seen.solid, *seen.direction)
        width, height, solid, *direction = (
            new if math.isnan(old) else old + share * (new - old)
            for old, new in zip(before, after, strict=True)
        )
        colours = mixed_colours(last, seen, share)
        last = seen._replace(
            extent=(width, height), appearance=colours, direction=direction, solid=solid
        )
        track = self.measured(track, seen.ray, now, self.noise / seen.score)
        return track._replace(last=last, belief=belief, seen=now, missed=0.0)

    def pinned(self, track: Track, ray: np.ndarray, now: float) -> Track:
        """A template is about as exact as the network."""
        return self.measured(track, ray, now, self.noise)

    def needs_flow(self, track: Track, now: float) -> bool:
        """Until its velocity is measured, a camera that follows it would leave a head behind."""
        return track.covariance.velocity > (self.speed * self.scale(track) / 2) ** 2

    def carried(self, track: Track, velocity: np.ndarray, now: float) -> Track:
        """A head is measured so often that it has had this velocity ever since."""
        ray = track.ray + (velocity - track.velocity) * (now - track.covariance.time)
        return track._replace(ray=ray / np.linalg.norm(ray), velocity=velocity)

    def stays(self, track: Track, now: float, recall: float) -> bool:
        """Whoever walks out of the view is not where they left it."""
        walked_off = now - track.seen >= COASTING and track.pace > self.strolling
        return super().stays(track, now, recall=0) and (track.place.in_view or not walked_off)
