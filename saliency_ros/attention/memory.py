"""Objects remembered as directions in the world, so that they outlast a turn of the head."""

import math
from dataclasses import dataclass

import numpy as np

from saliency_ros.attention.priority import Candidate, Priority
from saliency_ros.geometry.camera import Camera

_MAX_TRACKS = 64
_MARGIN = 3.0  # cells beyond its radius within which a thing is found again
_ALIKE = 30.0  # distance in 8-bit BGR within which two colours may be one thing's
_WANDER = 0.4  # radians a second that a mover may have covered while it was not seen
_CALM = 1.5  # seconds seen at rest, after which moving again is news
_GRACE = 0.3  # seconds that an unvisited thing is kept after it was last seen


@dataclass(eq=False)
class Track:
    """One object. Its ray is in the present camera frame, and turns as the camera does."""

    ray: np.ndarray
    last: Candidate
    colour: list[float]
    born: float
    seen: float
    visited: float = -math.inf  # when attention last left it
    onset: float = -math.inf  # when it last began to move or to be favoured
    rested: float = math.inf  # seconds that it has been seen without either
    region: int = -1  # its candidate in this frame, if any

    def resembles(self, candidate: Candidate) -> bool:
        """Tell whether a candidate has this thing's colour."""
        return math.dist(self.colour, candidate.colour) < _ALIKE

    def passing(self, now: float) -> bool:
        """Tell whether it is just entering or leaving the view, where it cannot be recognised."""
        return self.last.at_frame_edge and (now - self.born < _GRACE or self.rested < _CALM)


class Memory:
    """Keeps a track for each candidate, and for each visited thing that is out of sight."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []

    def turn(self, rotation: np.ndarray) -> None:
        """Follow the camera's rotation."""
        for track in self.tracks:
            track.ray = rotation @ track.ray

    def observe(self, priority: Priority, camera: Camera, now: float, step: float) -> list[Track]:
        """Return one track for each candidate, in their order; `camera` is the grid's."""
        candidates = priority.candidates
        for track in self.tracks:
            track.region = -1
        if not candidates:
            return []
        rays = camera.rays(np.array([candidate.centre for candidate in candidates]))
        owners = self._match(priority, rays, camera, now) if self.tracks else {}
        for index, candidate in enumerate(candidates):
            if index not in owners:
                owners[index] = Track(rays[index], candidate, candidate.colour, now, now)
                self.tracks.append(owners[index])
            track = owners[index]
            track.ray, track.last, track.seen, track.region = rays[index], candidate, now, index
            if not candidate.at_frame_edge:
                track.colour = candidate.colour
            if candidate.excited and track.rested > _CALM:
                track.onset, track.visited = now, -math.inf
            if candidate.excited:
                track.rested = 0.0
            elif not candidate.at_frame_edge:
                track.rested += step
        return [owners[index] for index in range(len(candidates))]

    def forget(self, now: float, span: float, keep: Track | None) -> None:
        """Drop what is out of sight, unless it was visited within `span` seconds."""
        alive = [
            track
            for track in self.tracks
            if track is keep or now - track.seen <= _GRACE or now - track.visited <= span
        ]
        alive.sort(key=lambda track: (track is not keep, -track.seen))
        self.tracks = alive[:_MAX_TRACKS]

    def _match(
        self, priority: Priority, rays: np.ndarray, camera: Camera, now: float
    ) -> dict[int, Track]:
        """Pair tracks with candidates, nearest first. One left over joins that which it lies in."""
        tracks, margin = self.tracks, _MARGIN / camera.intrinsics[0]
        known = np.array([track.ray for track in tracks])
        angles, pixels = np.arccos(np.minimum(known @ rays.T, 1)).tolist(), camera.pixels(known)
        pairs, inside = [], []
        for i, track in enumerate(tracks):
            inside.append(cell_at(priority.labels, pixels[i], -1) if track.ray[2] > 0 else -1)
            near = margin * (1 + track.last.radius / _MARGIN)
            far = near + margin + _WANDER * min(now - track.seen, 1) * (track.rested < _CALM)
            for region, angle in enumerate(angles[i]):
                if angle < far or region == inside[i]:
                    alike = track.resembles(priority.candidates[region])
                    cost = angle / (far if alike else near)
                    if cost < 1 or region == inside[i]:
                        # A track that has only just begun gives way to an older one.
                        rank = 2 * (not alike) + (now - track.born < _GRACE) + min(cost, 0.99)
                        pairs.append((rank, i, region))
        owners: dict[int, Track] = {}
        for _, i, region in sorted(pairs):
            if region not in owners and tracks[i].region < 0:
                owners[region], tracks[i].region = tracks[i], region
        for i, (track, region) in enumerate(zip(tracks, inside, strict=True)):
            if track.region < 0 <= region:
                track.region = region
                if angles[i][region] < margin and track.resembles(priority.candidates[region]):
                    track.ray = rays[region]  # two tracks of one thing must not part
        return owners


def cell_at(grid: np.ndarray, pixel: np.ndarray, outside: int) -> int:
    """Read the cell nearest to (x, y)."""
    x, y = pixel.tolist()
    if -0.5 <= x < grid.shape[1] - 0.5 and -0.5 <= y < grid.shape[0] - 0.5:
        return grid.item(int(y + 0.5), int(x + 0.5))
    return outside
