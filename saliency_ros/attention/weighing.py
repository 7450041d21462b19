"""The weight and strength of marked things, and the regions of the priority that belong to them."""

import math

import numpy as np

from saliency_ros.attention.marks import Kind
from saliency_ros.attention.priority import Priority
from saliency_ros.attention.track import Track
from saliency_ros.motion.view import View
from saliency_ros.parameters.settings import Settings

_BODY = (3.5, 14.0)  # half the width and the length of a body, in half widths of its head
_DOUBTFUL = 0.1  # the least strength of a marked thing
_CONVINCING = 0.5  # the score of a head that is not doubtful
_SLIGHT = 1 / 8  # of the greatest weight; a lighter thing takes no turns of its own


def weigh_marked(
    tracks: list[Track], priority: Priority, view: View, settings: Settings
) -> np.ndarray:
    """Set the tracks that have marks, and return a mask of the regions that are parts of them."""
    people = settings.people.weight
    marked = [track for track in tracks if track.marks and _weigh(track, priority, people)]
    if not marked:
        return np.zeros(len(priority.regions), bool)
    table = np.array([(*region.centre, region.strength) for region in priority.regions])
    (x, y, strengths), boxes = table.reshape(-1, 3).T, np.array([box_of(t, view) for t in marked])
    left, top, right, bottom = boxes.T[..., None]
    parts = (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
    heaviest = max(track.weight for track in marked)
    for track, part in zip(marked, (parts * strengths).max(1, initial=0).tolist(), strict=True):
        sureness = track.strength / track.weight
        track.strength += max(track.level, part * sureness, _DOUBTFUL)
        track.favoured &= track.weight >= _SLIGHT * heaviest
    # Where strength alone decides, a doubtful head must not hide the body from the contest.
    least = 0 if settings.attention.inhibition else _CONVINCING
    return parts[[track.marks.get(Kind.HEAD, (1,))[0] >= least for track in marked]].any(0)


def _weigh(track: Track, priority: Priority, people: float) -> bool:
    """Set a thing's weight and strength, and tell whether it is a target in view."""
    marks, weights = track.marks, priority.cues.weights
    if Kind.REQUEST in marks:
        track.weight = track.strength = 1.0
        return track.in_view
    bias = 1.0 if weights is None else weights.item(track.cell)
    head = Kind.HEAD in marks and people > 0 and priority.cues.saliency.salient
    if not (track.in_view and bias and (head or marks.keys() - {Kind.HEAD})):
        return False
    own = (people if head else 1.0) * marks.get(Kind.DETECTION, (1.0,))[0]
    track.weight = own * marks.get(Kind.BIAS, (bias,))[0]
    track.strength = track.weight * (marks[Kind.HEAD][0] if head else 1.0)
    track.favoured, track.at_frame_edge = own > 1 or Kind.BIAS in marks, False
    return True


def box_of(track: Track, view: View) -> tuple[float, float, float, float]:
    """Return a thing's left, top, right and bottom in cells. A head has a body beneath it."""
    y, x = divmod(track.cell, view.grid.width)
    across, down = (extent / view.cell + 1 for extent in track.extent)
    if Kind.HEAD not in track.marks:
        return x - across, y - down, x + across, y + down
    size = math.sqrt(track.extent[0] * track.extent[1]) / view.cell
    return x - _BODY[0] * size, y - 1.5 * down, x + _BODY[0] * size, y + _BODY[1] * size
