"""The tracker: it predicts where things are, takes reports of them, and forgets."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from saliency_ros.attention.sensing.observations import Observation, Report, Source
from saliency_ros.attention.tracking.directions import HintModel, RequestModel, TaskModel
from saliency_ros.attention.tracking.heads import HeadModel
from saliency_ros.attention.tracking.model import COASTING, Model, pair_up
from saliency_ros.attention.tracking.things import BoxModel, RegionModel, ShownModel
from saliency_ros.attention.tracking.track import AT_REST, Mark, Place, Track
from saliency_ros.geometry.bearings import ray_at
from saliency_ros.motion.egomotion import STILL
from saliency_ros.motion.movement import Movement
from saliency_ros.motion.view import View

_HEADS = HeadModel()
MODELS: Mapping[Source, Model] = {
    Source.REQUEST: RequestModel(),
    Source.TASK: TaskModel(),
    Source.HINT: HintModel(),
    Source.HEAD: _HEADS,
    Source.DETECTION: BoxModel(),
    Source.BIAS: BoxModel(),
    Source.REGION: RegionModel(),
    Source.SHOWN: ShownModel(),
}
_MAX_TRACKS = 512
_STEP = 0.1  # seconds for which an error in a thing's parallax keeps its direction


class Ids:
    """Counts from 1. No id is ever given twice."""

    def __init__(self) -> None:
        self.last = 0

    def new(self) -> int:
        """Return the next id."""
        self.last += 1
        return self.last


class Tracker:
    """Keeps a track for each thing in sight, and for those that were seen a while ago."""

    def __init__(self, ids: Ids) -> None:
        self._ids = ids
        self._tracks: dict[int, Track] = {}
        self._now = 0.0
        self._view: View | None = None

    @property
    def tracks(self) -> tuple[Track, ...]:
        """All that is known, oldest first."""
        return tuple(self._tracks.values())

    def get(self, id_: int | None) -> Track | None:
        """Return the track with this id, unless it has been forgotten."""
        return self._tracks.get(id_ or 0)

    def predict(self, now: float, movement: Movement) -> None:
        """Move on to the next frame. While the camera stands, only what moves needs any work."""
        self._now = now
        if movement.seconds > _HEADS.patience:  # anyone may have changed places in such a gap
            self.drop(Source.HEAD)
        for track in [track for track in self._tracks.values() if track.marks]:
            self._unmark(
                track, [source for source, mark in track.marks.items() if mark.until < now]
            )
        still = movement.camera is STILL and movement.view is self._view
        self._view = movement.view
        coasting = {
            track.id
            for track in self._tracks.values()
            if track.velocity is not AT_REST and now - track.seen <= COASTING
        }
        tracks = [t for t in self._tracks.values() if not still or t.id in coasting]
        if not tracks:
            return
        velocities = np.array([t.velocity if t.id in coasting else AT_REST for t in tracks])
        rays = np.array([track.ray for track in tracks]) + velocities * movement.seconds
        rays, ranges = movement.carry(rays, np.array([track.range for track in tracks]))
        velocities = velocities @ movement.camera.rotation.T
        # No observation would ever correct a velocity along the ray.
        velocities -= rays * np.einsum("ij,ij->i", velocities, rays)[:, None]
        # The camera's travel shifts each thing by its own range, which is seldom the usual one.
        doubt = movement.camera.parallax**2 * _STEP / max(movement.seconds, 1e-3)
        places = self._places(tracks, rays)
        for track, ray, velocity, metres, place in zip(
            tracks, rays, velocities, ranges.tolist(), places, strict=True
        ):
            self._tracks[track.id] = track._replace(
                ray=ray,
                velocity=velocity if track.id in coasting else track.velocity,
                covariance=track.covariance._replace(direction=track.covariance.direction + doubt),
                place=place,
                range=metres,
            )

    def update(self, report: Report) -> None:
        """Continue the tracks that a source has seen, begin new ones, and note those it missed."""
        model = MODELS[report.source]
        tracks = [track for track in self.tracks if model.may_continue(track, report.source)]
        log_odds = np.zeros((len(tracks), len(report.observations)))
        if log_odds.size:
            log_odds = model.log_odds(tracks, report, self._now)
        pairs, claims = pair_up(log_odds, [model.certainty * t.confirmed for t in tracks])
        # An observation that may be any of several in sight is none of them, and nothing new.
        contested = model.certainty * claims[[not track.lost for track in tracks]].sum(0) > 1
        found = {}
        for column, seen in enumerate(report.observations):
            if column in pairs:
                track = self._continued(tracks[pairs[column]], report.source, seen)
            else:
                track = None if contested[column] else self._begun(report.source, seen)
            if track:
                found[track.id] = _marked(
                    track, report, Mark(seen.score, self._now + report.seconds)
                )
        found |= {track.id: track for track in model.coasting(tracks, report, self._now)}
        self._store(list(found.values()))
        for track in tracks:
            if track.id not in found:
                self._miss(track, report)

    def vague_heads(self) -> list[Track]:
        """Return the heads in sight that may no longer be where they are expected."""
        heads = [t for t in self._tracks.values() if t.source is Source.HEAD and t.in_sight]
        return [head for head in heads if _HEADS.is_vague(head, self._now)]

    def pin(self, track: Track, ray: np.ndarray) -> None:
        """Correct a track by where its template has been found."""
        self._store([MODELS[track.source].pinned(track, ray, self._now)])

    def follow_flow(self, movement: Movement, roll: float) -> None:
        """Let the flow say how fast those in sight move, whose models ask for that."""
        tracks = [
            t for t in self.tracks if t.in_sight and MODELS[t.source].needs_flow(t, self._now)
        ]
        if tracks:
            down = ray_at(left=0, up=-math.pi / 2, roll=roll)
            rays = [t.ray + MODELS[t.source].flow_below * t.last.size * down for t in tracks]
            velocities = movement.velocities(rays / np.linalg.norm(rays, axis=1, keepdims=True))
            pairs = zip(tracks, velocities, strict=True)
            self._store([MODELS[t.source].carried(t, velocity, self._now) for t, velocity in pairs])

    def set_ranges(self, ranges: Mapping[int, float]) -> None:
        """Take the metres that depth shows, by id."""
        for id_, metres in ranges.items():
            self._tracks[id_] = self._tracks[id_]._replace(range=metres, ranged=self._now)

    def forget(self, recall: float) -> None:
        """Drop what has gone. A thing out of view is kept for `recall` seconds at the least."""
        kept = [t for t in self.tracks if t.marks or MODELS[t.source].stays(t, self._now, recall)]
        if len(kept) > _MAX_TRACKS:
            kept.sort(key=lambda track: (track.source > Source.HEAD, -track.seen))
        self._tracks = {track.id: track for track in kept[:_MAX_TRACKS]}

    def drop(self, source: Source) -> None:
        """Forget the tracks of a source that has not been looking, and so cannot miss them."""
        self._tracks = {track.id: track for track in self.tracks if track.source is not source}

    def _begun(self, source: Source, seen: Observation) -> Track | None:
        first = Track(0, source, seen, self._now, self._now, seen.ray, range=seen.range)
        track = MODELS[source].begun(first)
        return track and track._replace(id=self._ids.new())

    def _continued(self, track: Track, source: Source, seen: Observation) -> Track | None:
        if source > track.source and not track.abandoned:  # another says better where it is
            return track
        updated = MODELS[source].updated(track, seen, self._now)
        return updated and updated._replace(source=source)

    def _miss(self, track: Track, report: Report) -> None:
        if not report.marks:
            if track.place.in_view:
                self._tracks[track.id] = track._replace(missed=track.missed + report.seconds)
        elif report.source is not Source.HINT:
            # Another node's message replaces its last. Hints are many, and each has its own time.
            self._unmark(track, [report.source])

    def _unmark(self, track: Track, ended: Collection[Source]) -> None:
        """A direction ends with its mark, and a box stays a moment to be continued."""
        marks = {source: mark for source, mark in track.marks.items() if source not in ended}
        if track.source < Source.HEAD and not marks:
            del self._tracks[track.id]
        elif len(marks) < len(track.marks):
            source = (
                Source.HEAD if track.source is Source.HEAD else min(marks, default=track.source)
            )
            self._tracks[track.id] = track._replace(marks=marks, source=source)

    def _store(self, tracks: Sequence[Track]) -> None:
        """Keep tracks whose rays have changed."""
        places = self._places(tracks, np.array([track.ray for track in tracks]).reshape(-1, 3))
        for track, place in zip(tracks, places, strict=True):
            self._tracks[track.id] = track._replace(place=place)

    def _places(self, tracks: Sequence[Track], rays: np.ndarray) -> Iterator[Place]:
        assert self._view
        margins = [MODELS[track.source].overhang * track.last.size for track in tracks]
        return map(Place, *self._view.locate(rays, margins))


def _marked(track: Track, report: Report, mark: Mark) -> Track:
    return track._replace(marks={**track.marks, report.source: mark}) if report.marks else track
