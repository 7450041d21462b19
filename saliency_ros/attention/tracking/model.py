"""The one model of a track: a Kalman filter of constant velocity, and the odds of a match.

    covariance(t) = F(t) covariance F(t)ᵀ + agility² Q(t) + wander² t, for t up to `COASTING`
    S = covariance(t).direction + noise²
    log odds = prior - tail(distance² / S) - log(S / scale²) - unlikeness

An observation continues a track if those odds, against its being something new, are above 1.
"""

from collections.abc import Sequence

import numpy as np

from saliency_ros.attention.sensing.observations import Observation, Report, Source
from saliency_ros.attention.tracking.track import Covariance, Track
from saliency_ros.geometry.bearings import towards

COASTING = 1.5  # seconds for which a thing that is not seen is taken to keep its velocity
_FREEDOM = 8.0  # degrees of freedom of the distance's t distribution, since people can turn at once
_TRUST = 40.0  # seconds for which a track is kept at the most, for each second that it was watched,
_BRIEFLY = 0.5  # beyond these


class Model:
    """Lengths are in a track's scale, which is its size plus `margin` radians."""

    margin = 0.0
    noise = 0.2  # the deviation of an observation's place,
    speed = 0.0  # of a new track's velocity,
    agility = 0.0  # of a velocity's change in a second,
    wander = 0.0  # and of the place's change in a second beside that, as by the bob of a walk
    prior = 2.0  # the log odds of a match that is exact, and was expected to within one scale
    certainty = 0.0  # the share of all odds for an observation that a confirmed match needs
    flow_below = 0.0  # how far below a track its flow is taken
    overhang = 0.0  # how far past the frame's edge its middle may lie, and it is still in view
    patience = 1.0  # seconds for which a track is kept while it is looked for in vain,
    memory = 12.0  # and while it is out of view

    def may_continue(self, track: Track, source: Source) -> bool:
        """Tell whether this source's observations can be about a track at all."""
        return track.source is source

    def log_odds(self, tracks: Sequence[Track], report: Report, now: float) -> np.ndarray:
        """Return a row for each track, and a column for each observation."""
        rays = np.array([track.ray for track in tracks])
        squares = 2 - 2 * rays @ np.array([seen.ray for seen in report.observations]).T
        scales = np.array([[self.scale(track) ** 2] for track in tracks])
        expected = np.array([[self.covariance(track, now).direction] for track in tracks])
        variances = expected + self.noise**2 * scales
        tail = (1 + _FREEDOM / 2) * np.log1p(squares / variances / _FREEDOM)
        return self.prior - tail - np.log(variances / scales)

    def scale(self, track: Track) -> float:
        """Return the radians in which lengths are counted."""
        return track.last.size + self.margin + 1e-9

    def covariance(self, track: Track, now: float) -> Covariance:
        """Return a track's uncertainty, as it has grown since it was last measured."""
        time, direction, mixed, velocity = track.covariance
        t = min(now - time, COASTING)
        q = (self.agility * self.scale(track)) ** 2
        return Covariance(
            now,
            direction
            + 2 * mixed * t
            + velocity * t**2
            + q * t**3 / 3
            + t * (self.wander * self.scale(track)) ** 2,
            mixed + velocity * t + q * t**2 / 2,
            velocity + q * t,
        )

    def begun(self, track: Track) -> Track | None:
        """Complete a track that has only its first observation, or refuse it."""
        scale = self.scale(track)
        doubt = Covariance(track.born, (self.noise * scale) ** 2, 0, (self.speed * scale) ** 2)
        return track._replace(covariance=doubt)

    def measured(self, track: Track, ray: np.ndarray, now: float, noise: float) -> Track:
        """Correct a track by a ray whose deviation is `noise`."""
        _, direction, mixed, velocity = self.covariance(track, now)
        total = direction + (noise * self.scale(track)) ** 2
        gain, velocity_gain = direction / total, mixed / total
        return track._replace(
            ray=towards(track.ray, ray, gain),
            velocity=track.velocity + velocity_gain * (ray - track.ray),
            covariance=Covariance(
                now, direction * (1 - gain), mixed * (1 - gain), velocity - velocity_gain * mixed
            ),
        )

    def updated(self, track: Track, seen: Observation, now: float) -> Track | None:
        """Return a track after an observation, here taken at its word, or None to refuse that."""
        return track._replace(
            ray=seen.ray,
            range=seen.range if seen.range > 0 else track.range,
            last=seen,
            covariance=Covariance(now, velocity=(self.speed * self.scale(track)) ** 2),
            seen=now,
            missed=0.0,
        )

    def coasting(self, tracks: Sequence[Track], report: Report, now: float) -> list[Track]:
        """Return the tracks that are there, but that no observation places."""
        return []

    def pinned(self, track: Track, ray: np.ndarray, now: float) -> Track:
        """Return a track whose template has been found on a ray."""
        return track._replace(ray=ray)

    def needs_flow(self, track: Track, now: float) -> bool:
        """Tell whether the flow knows better than a track how fast it moves."""
        return track.source > Source.HEAD

    def carried(self, track: Track, velocity: np.ndarray, now: float) -> Track:
        """Return a track that moves as the flow does."""
        return track._replace(velocity=velocity)

    def stays(self, track: Track, now: float, recall: float) -> bool:
        """Tell whether a track is kept. What was seen only briefly is soon forgotten."""
        away = 0.0 if track.place.in_view else now - track.seen
        if max(track.missed, away) > _BRIEFLY + _TRUST * (track.seen - track.born):
            return False
        return track.missed <= self.patience and away <= max(self.memory, recall)


def pair_up(
    log_odds: np.ndarray, certainties: Sequence[float]
) -> tuple[dict[int, int], np.ndarray]:
    """Return the row that each column continues, and the claims of the rows that are left.

    A row's claim to a column is its odds there, against all else that could have become of it. The
    likeliest pair is made first, if its share of all claims to its column is its row's certainty.
    """
    odds = np.exp(log_odds)
    claims = odds / (1 + odds.sum(1, keepdims=True) - odds)
    rows, columns = np.nonzero(log_odds > 0)
    pairs: dict[int, int] = {}
    for index in np.argsort(-log_odds[rows, columns], kind="stable").tolist():
        row, column = rows.item(index), columns.item(index)
        claim = column not in pairs and claims.item(row, column)
        if claim and claim >= certainties[row] * claims[:, column].sum():
            pairs[column] = row
            claims[row] = 0
    return pairs, claims
