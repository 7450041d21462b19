"""Recognising the remembered things in a frame's priority."""

import math

import numpy as np

from saliency_ros.attention.marks import Kind
from saliency_ros.attention.memory import WANDER, Memory
from saliency_ros.attention.priority import Priority, Region
from saliency_ros.attention.track import CALM, SETTLED, Track, pair_up
from saliency_ros.attention.weighing import weigh_marked
from saliency_ros.motion.view import View
from saliency_ros.parameters.settings import Settings

_MARGIN = 3.0  # cells beyond its radius within which a thing is found again
_ALIKE = 30.0  # distance in 8-bit BGR within which two colours may be one thing's
_HIDDEN = 2 * _ALIKE
_EASING = 0.25  # seconds in which the point on a still thing follows its region's centre
_HURRY = 4.0  # it follows twice as fast once it trails by its radius divided by this
_FADING = 0.1  # priority down to which the attended thing is held without a region


def observe(
    memory: Memory,
    priority: Priority,
    view: View,
    step: float,
    held: Track | None,
    settings: Settings,
) -> list[Track]:
    """Return the things that are seen, strongest first. `held` is the one that has attention."""
    tracks = list(memory.tracks)
    rays = np.array([track.ray for track in tracks]).reshape(-1, 3)
    cells, in_view = view.locate(rays)
    labels = np.where(in_view, priority.labels.take(cells), -1)
    levels = (priority.grid.take(cells) * in_view).tolist()
    places = zip(cells.tolist(), labels.tolist(), in_view.tolist(), levels, strict=True)
    for track, place in zip(tracks, places, strict=True):
        track.cell, track.region, track.in_view, track.level = place
        track.strength, track.favoured = 0.0, False
    taken = weigh_marked(tracks, priority, view, settings)
    free = [track for track in tracks if not (track.marks or track.person)]
    if held in free and (part := _own_part(held, free, priority, view, memory.now)):
        free.remove(held)
        held.ray, held.seen = view.grid.rays(np.array(part))[0], memory.now
        centre = priority.regions[held.region].centre
        taken[held.region] |= math.dist(part, centre) <= held.extent[0] / view.cell
    _recognise(memory, free, priority, view, step, held, np.flatnonzero(~taken))
    if held and not held.strength and priority.regions and held.in_view:
        held.strength = held.level if held.level >= _FADING else 0.0
    seen = [track for track in memory.tracks if track.strength]
    return sorted(seen, key=lambda track: (Kind.REQUEST not in track.marks, -track.strength))


def _recognise(
    memory: Memory,
    tracks: list[Track],
    priority: Priority,
    view: View,
    step: float,
    held: Track | None,
    numbers: np.ndarray,
) -> None:
    """Give each of the numbered regions to the track that it continues, or to a new one."""
    regions, now = [priority.regions[n] for n in numbers], memory.now
    if not regions:
        return
    rays = view.grid.rays(np.array([region.centre for region in regions]))
    colours, weights = priority.cues.bgr, priority.cues.weights
    spots = colours.reshape(-1, 3)[[track.cell for track in tracks]].tolist()
    # A still thing whose place has changed its colour is hidden, and is not what hides it.
    tracks = [
        track
        for track, spot in zip(tracks, spots, strict=True)
        if track.region < 0
        or track.may_move(now)
        or math.dist(track.spot or spot, spot) < _HIDDEN
        or math.dist(track.colour or spot, priority.regions[track.region].colour) < _ALIKE
    ]
    pairs = pair_up(_costs(tracks, regions, numbers, rays, view.cell, now, held)) if tracks else {}
    for n, (number, region, ray) in enumerate(zip(numbers.tolist(), regions, rays, strict=True)):
        track = tracks[pairs[n]] if n in pairs else memory.add(ray)
        track.extent = (region.radius * view.cell,) * 2
        track.colour = track.colour if region.at_frame_edge and track.colour else region.colour
        # The further it trails, the faster it follows, so that a slow mover is kept up with.
        hurry = 1 + (_HURRY * math.dist(track.ray, ray) / track.extent[0]) ** 2
        easing = track.region == number and not region.excited
        track.approach(ray, 1 - math.exp(-step * hurry / _EASING) * easing)
        # Where things have merged into one region, a visit to any counts, unless it moved since.
        visits = [t.visited for t in tracks if t.region == number and t.visited > track.onset]
        track.visited = max([track.visited, *visits])
        track.region, track.seen, track.at_frame_edge = number, now, region.at_frame_edge
        track.strength = region.strength
        x, y = map(round, region.centre)
        track.spot = colours[y, x].tolist()
        track.weight = 1.0 if weights is None else weights.item(y, x)
        if region.excited and track.rested > CALM:
            track.onset, track.visited = now, -math.inf
        track.rested = 0.0 if region.excited else track.rested + step * (not region.at_frame_edge)


def _costs(
    tracks: list[Track],
    regions: list[Region],
    numbers: np.ndarray,
    rays: np.ndarray,
    cell: float,
    now: float,
    held: Track | None,
) -> np.ndarray:
    """A track may continue as the region that it lies in, or as one of its colour nearby."""
    table = np.array(
        [
            (
                *track.ray.tolist(),
                *(track.colour or (math.nan,) * 3),
                track.region,
                track.extent[0]
                + 2 * _MARGIN * cell
                + WANDER * min(now - track.seen, 1) * (track.rested < CALM),
                (now - track.born < SETTLED) - 3 * (track is held),  # the young give way
            )
            for track in tracks
        ]
    )
    costs = np.arccos(np.minimum(table[:, :3] @ rays.T, 1)) / table[:, 7:8]
    shades = table[:, None, 3:6] - [region.colour for region in regions]
    alike = np.einsum("ijk,ijk->ij", shades, shades) < _ALIKE**2
    inside = table[:, 6:7] == numbers
    ranks = np.minimum(costs, 0.99) + 2 * ~alike + 0.5 * ~inside + table[:, 8:] * inside
    return np.where(inside | (alike & (costs < 1)), ranks, np.inf)


def _own_part(
    track: Track, tracks: list[Track], priority: Priority, view: View, now: float
) -> tuple[float, float] | None:
    """Return the cell of a thing's own colour in a region that it has come to share, else None."""
    if track.colour is None or track.region < 0:
        return None
    colours, region, reach = priority.cues.bgr, priority.regions[track.region], track.extent[0]
    touching = [
        other
        for other in tracks
        if other.region == track.region
        and other.seen - other.born > SETTLED
        and math.dist(other.ray, track.ray) > reach
        and math.dist(other.colour or (math.inf,) * 3, colours.reshape(-1, 3)[other.cell]) < _ALIKE
    ]
    if not touching and (track.may_move(now) or math.dist(track.colour, region.colour) < _ALIKE):
        return None
    (y, x), cells = divmod(track.cell, view.grid.width), round(reach / view.cell) + 1
    left, top = max(x - cells, 0), max(y - cells, 0)
    shades = colours[top : y + cells + 1, left : x + cells + 1] - np.array(track.colour)
    rows, columns = np.nonzero(np.einsum("ijk,ijk->ij", shades, shades) < _ALIKE**2)
    if len(rows) < cells**2 / 2:
        return None
    for other in touching:
        other.seen = now
    return left + float(columns.mean()), top + float(rows.mean())
