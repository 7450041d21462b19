"""The priority as a source of things: whatever stands out or moves, and is no part of a person."""

from collections.abc import Sequence

import numpy as np

from saliency_ros.attention.sensing.observations import Observation, Report, Source
from saliency_ros.attention.sensing.priority import Priority
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Track


def report_regions(
    scene: Scene, priority: Priority, tracks: Sequence[Track], seconds: float
) -> tuple[Report, dict[int, float]]:
    """Return the regions that are things of their own, `seconds` after the last such report.

    The rest are parts of people, or of what another node has pointed out. For each of those, by
    id, the highest priority among its parts is returned too.
    """
    view = scene.view
    centres = np.array([region.centre for region in priority.regions]).reshape(-1, 2)
    cells = np.rint(centres).tolist()
    free = [True] * len(cells)
    levels = {}
    for track in tracks:
        if area := _area(scene, track):
            rows, columns = area
            strongest = 0.0
            for number, (x, y) in enumerate(cells):
                if rows.start <= y < rows.stop and columns.start <= x < columns.stop:
                    free[number] = False
                    strongest = max(strongest, priority.regions[number].strength)
            here = priority.grid.item(track.place.cell)
            levels[track.id] = max(here, track.credence * strongest * track.person)
    observations = [
        Observation(
            ray=ray,
            extent=(region.radius * view.cell,) * 2,
            score=region.strength,
            appearance=np.array(region.colour),
            moving=region.moving,
            exciting=region.exciting,
            changed=region.changed,
            at_frame_edge=region.at_frame_edge,
        )
        for region, ray, own in zip(priority.regions, view.grid.rays(centres), free, strict=True)
        if own
    ]
    numbers = np.append(np.where(free, np.cumsum(free, dtype=int) - 1, -1), -1)
    return Report(Source.REGION, observations, seconds, numbers.take(priority.labels)), levels


def _area(scene: Scene, track: Track) -> tuple[slice, slice] | None:
    """Return the cells that belong to a box in view, or to a person even if the head is not."""
    if track.lost or track.source < Source.HEAD or track.source is Source.REGION:
        return None
    if track.source is Source.HEAD:
        counts = track.marks or (track.person and scene.settings.people.weight > 0)
        return scene.body(track) if counts and track.place.in_view else None
    if not track.place.in_view:
        return None
    row, column = divmod(track.place.cell, scene.view.grid.width)
    across, down = (round(extent / scene.view.cell) + 1 for extent in track.last.extent)
    return slice(row - down, row + down + 1), slice(column - across, column + across + 1)
