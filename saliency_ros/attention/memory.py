"""Things remembered as points or directions in the room, so that they outlast a look away."""

import itertools
from collections.abc import Iterator

import numpy as np

from saliency_ros.attention.marks import Kind, Marks
from saliency_ros.attention.track import SETTLED, Track, pair_up
from saliency_ros.maps.heads import SURE
from saliency_ros.motion.detector import Movement

_MAX_TRACKS = 256
_GRACE = 1.0  # seconds that an unvisited thing is kept while it is in view but not seen
_BELIEF = 20.0  # seconds for which doubtful heads keep up one that was believed
_MARGIN = 0.05  # radians beyond its own size within which a mark is found again
WANDER = 0.4  # radians a second that a mover may have covered unnoticed


class Memory:
    """Keeps a track for each thing in sight, and for those that were seen a while ago."""

    def __init__(self, ids: Iterator[int] | None = None) -> None:
        self.tracks: list[Track] = []
        self.now = 0.0
        self.ids = ids or itertools.count(1)

    def add(self, ray: np.ndarray) -> Track:
        """Begin a track."""
        self.tracks.append(Track(next(self.ids), ray, self.now, self.now))
        return self.tracks[-1]

    def advance(self, now: float, movement: Movement) -> None:
        """Move on to the next frame."""
        self.now = now
        if not self.tracks:
            return
        rays = np.array([track.ray for track in self.tracks])
        ranges = np.array([track.range for track in self.tracks])
        movers = [track.may_move(now) for track in self.tracks]
        rays, ranges = movement.carry(rays, ranges, movers)
        for track, ray, metres in zip(self.tracks, rays, ranges.tolist(), strict=True):
            track.ray, track.range = ray, metres
            if track.marks:
                track.marks = {kind: mark for kind, mark in track.marks.items() if mark[1] >= now}

    def mark(self, kind: Kind, marks: Marks, until: float) -> None:
        """Put marks on the things that they point at. Those from outside replace their kind."""
        known = list(self.tracks)
        pairs = pair_up(self._costs(kind, marks)) if known and len(marks.rays) else {}
        for track in known:
            if kind is not Kind.HEAD:
                track.marks.pop(kind, None)
            elif kind in track.marks:  # if it is missed, it keeps its turn but not its strength
                track.marks[kind] = (0.0, track.marks[kind][1])
        for n, (ray, extent, score, metres) in enumerate(zip(*marks[:4], strict=True)):
            found = known[pairs[n]] if n in pairs else None
            doubtful = kind is Kind.HEAD and score < SURE
            if doubtful and not (found and self.now - found.believed <= _BELIEF):
                continue
            track = found or self.add(ray)
            track.marks[kind], track.seen = (float(score), until), self.now
            if kind is Kind.HEAD:
                track.person, track.look = True, marks.looks[n]
                track.believed = track.believed if doubtful else self.now
            if kind is min(track.marks):
                track.ray, track.extent = ray, (float(extent[0]), float(extent[1]))
                track.range = float(metres) if metres > 0 else track.range

    def _costs(self, kind: Kind, marks: Marks) -> np.ndarray:
        """A mark prefers the head in its box, then the thing that it marked last, then any."""
        tracks = self.tracks
        angles = np.arccos((np.array([t.ray for t in tracks]) @ marks.rays.T).clip(-1, 1))
        sizes = marks.extents.max(1)
        had = np.array([kind in t.marks or (t.person and kind is Kind.HEAD) for t in tracks])
        lost = np.array([min(self.now - t.seen, 0.5) for t in tracks])
        reach = np.where(had[:, None], sizes + _MARGIN + WANDER * lost[:, None], sizes * 0.7)
        costs = np.where(angles < reach, angles + ~had[:, None], np.inf)
        if kind is Kind.HEAD:  # not a still thing that it passes; one in sight before one lost
            still = [not (t.person or t.may_move(self.now)) for t in tracks]
            costs[still] = np.inf
            return costs + _MARGIN * np.array([[kind not in track.marks] for track in tracks])
        for n, track in enumerate(tracks if kind is not Kind.REQUEST else ()):
            if Kind.HEAD in track.marks:
                apart = np.abs(marks.rays[:, :2] - track.ray[:2])
                costs[n] = np.where((apart < marks.extents).all(1), angles[n] - 1, np.inf)
        return costs

    def forget(self, span: float, keep: set[Track | None]) -> None:
        """Drop what has not been seen for `span` seconds, and sooner what has simply gone."""

        def stays(track: Track) -> bool:
            if track in keep or track.marks or self.now - track.visited <= span:
                return True
            unseen = self.now - track.seen
            if track.seen - track.born < SETTLED:
                return unseen <= SETTLED
            return unseen <= (_GRACE if track.in_view and not track.person else span)

        self.tracks = list(filter(stays, self.tracks))
        if len(self.tracks) > _MAX_TRACKS:
            self.tracks.sort(key=lambda t: (t not in keep, -max(t.seen, t.visited)))
            del self.tracks[_MAX_TRACKS:]
