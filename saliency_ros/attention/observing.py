"""Recognising the remembered things in a frame's priority, and weighing them."""

import math

import numpy as np

from saliency_ros.attention.marks import Kind
from saliency_ros.attention.memory import WANDER, Memory
from saliency_ros.attention.priority import Priority, Region
from saliency_ros.attention.track import CALM, SETTLED, Track, pair_up
from saliency_ros.motion.view import View
from saliency_ros.parameters.settings import Settings

_MARGIN = 3.0  # cells beyond its radius within which a thing is found again
_ALIKE = 30.0  # distance in 8-bit BGR within which two colours may be one thing's
_BODY = (3.5, 14.0)  # half the width and the length of a body, in half widths of its head
_CORE = 0.85  # of a region's peak; a point that is still this high follows its centre gently
_EASING = 0.25  # seconds in which the point on a still thing follows its region's centre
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
    centres = np.array([region.centre for region in priority.regions]).reshape(-1, 2)
    taken = np.zeros(len(centres), bool)
    for track in tracks:
        if track.marks and _weigh(track, priority, settings):
            own = _covered(track, divmod(track.cell, view.grid.width), centres, view.cell)
            taken |= own
            parts = [
                region.strength for region, mine in zip(priority.regions, own, strict=True) if mine
            ]
            track.strength += max([track.level, *parts])
    free = [track for track in tracks if not (track.marks or track.person)]
    if held in free and (part := _own_part(held, free, priority, view, memory.now)):
        free.remove(held)
        held.ray, held.seen = view.grid.rays(np.array(part))[0], memory.now
        taken[held.region] |= math.dist(part, centres[held.region]) <= held.extent[0] / view.cell
    _recognise(memory, free, priority, view, step, held, np.flatnonzero(~taken))
    if held and not held.strength and priority.regions and held.in_view:
        held.strength = held.level if held.level >= _FADING else 0.0
    seen = [track for track in memory.tracks if track.strength]
    return sorted(seen, key=lambda track: (Kind.REQUEST not in track.marks, -track.strength))


def _weigh(track: Track, priority: Priority, settings: Settings) -> bool:
    """Set a marked thing's weight and strength, and tell whether it is a target at all."""
    marks, weights = track.marks, priority.cues.weights
    bias = 1.0 if weights is None else weights.item(track.cell)
    if Kind.REQUEST in marks:
        track.weight = track.strength = 1.0
        return track.in_view
    if bias and Kind.BIAS in marks:
        bias = marks[Kind.BIAS][0]
    head = Kind.HEAD in marks and settings.people.weight > 0
    steered = Kind.BIAS in marks or Kind.DETECTION in marks
    if not (track.in_view and bias and (steered or (head and priority.cues.saliency.salient))):
        return False
    own = (settings.people.weight if head else 1.0) * marks.get(Kind.DETECTION, (1.0,))[0]
    track.weight, track.favoured, track.at_frame_edge = (
        own * bias,
        own > 1 or Kind.BIAS in marks,
        False,
    )
    track.strength = track.weight * (marks[Kind.HEAD][0] if head else 1.0)
    return True


def _covered(track: Track, at: tuple[int, int], centres: np.ndarray, cell: float) -> np.ndarray:
    """Mark the regions that are part of a marked thing; the body beneath a head is."""
    across, down = (extent / cell + 1 for extent in track.extent)
    x, y = centres[:, 0] - at[1], centres[:, 1] - at[0]
    if Kind.HEAD in track.marks:
        size = math.sqrt(track.extent[0] * track.extent[1]) / cell
        return (np.abs(x) <= _BODY[0] * size) & (y >= -1.5 * down) & (y <= _BODY[1] * size)
    return (np.abs(x) <= across) & (np.abs(y) <= down)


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
    pairs = pair_up(_costs(tracks, regions, numbers, rays, view.cell, now, held)) if tracks else {}
    weights = priority.cues.weights
    for n, (number, region, ray) in enumerate(zip(numbers.tolist(), regions, rays, strict=True)):
        track = tracks[pairs[n]] if n in pairs else memory.add(ray)
        track.extent = (region.radius * view.cell,) * 2
        track.colour = track.colour if region.at_frame_edge and track.colour else region.colour
        on_core = track.region == number and track.level >= _CORE * region.strength
        easing = on_core and not region.excited
        track.approach(ray, 1 - math.exp(-step / _EASING) * easing)
        # Where things have merged into one region, the latest visit to any of them counts.
        track.visited = max([track.visited, *(t.visited for t in tracks if t.region == number)])
        track.region, track.seen, track.at_frame_edge = number, now, region.at_frame_edge
        track.strength = region.strength
        x, y = region.centre
        track.weight = 1.0 if weights is None else weights.item(round(y), round(x))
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
    if not touching and math.dist(track.colour, region.colour) < _ALIKE:
        return None
    (y, x), cells = divmod(track.cell, view.grid.width), round(reach / view.cell) + 1
    left, top = max(x - cells, 0), max(y - cells, 0)
    shades = colours[top : y + cells + 1, left : x + cells + 1] - np.array(track.colour)
    rows, columns = np.nonzero(np.einsum("ijk,ijk->ij", shades, shades) < _ALIKE**2)
    if len(rows) < cells**2 / 2:
        return None
    centre = left + float(columns.mean()), top + float(rows.mean())
    for other in touching:
        other.seen = now
    return centre if touching or math.dist(centre, region.centre) > cells / 2 else None
