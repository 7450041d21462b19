"""Finding everyone: an overview and roving closer looks propose heads, and each is checked."""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.base.resize import fitted
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.heads import LIKELY, SURE
from saliency_ros.maps.network import Logits, probability
from saliency_ros.parameters.settings import Settings
from saliency_ros.people.checker import check, size_of
from saliency_ros.people.direction import UNKNOWN
from saliency_ros.people.looks import Window, heads_in, look_through, whole
from saliency_ros.people.roving import Rover
from saliency_ros.people.staleness import CELLS, Staleness

__all__ = ["LIKELY", "SURE", "Finder", "Sighting"]

_LONGEST_WAIT = 10  # calls, after which even an unchanged view gets an overview
_PROPOSED = 0.15  # the height of a hill from which it is worth checking
_MAX_NEW = 24  # proposals that are checked in one call, beside the expected heads
_DOUBT = 4.6  # the odds against a new head grow by this over its hill's height
_CLEAR = 0.95  # the score of a head in the middle of its box
# How far a person reaches from the middle of the head, in its sizes:
_HAIR, _SHOULDERS, _NECK, _WAIST = 0.55, 1.1, 0.6, 4.0
_LONGEST = 1.4  # a head's longer side, in its shorter
_SAME_PROPOSAL = 0.35  # as `_SAME`, but smaller, since the checker may yet tell two apart
_SAME = 0.5  # two boxes whose centres lie within this share of their size show one head
_UNLIKE = 2  # unless one is this many times as large, as a far bust is that passes for a head
_OWN_LOOK = (128, 128)  # at which a user's model sees an expected head, six heads wide
_NONE = np.zeros((0, 4))

_Look = tuple[Window, Logits]


class Sighting(NamedTuple):
    """What one call found, in the input's pixels and orientation.

    `heads` has rows of left, top, width, height, a score from `LIKELY` to 1, and a `Direction`
    that may be unknown, the best first. `gaze`, with a peak of 1, and the probabilities `objects`
    are grids over the whole frame.
    """

    heads: np.ndarray
    gaze: np.ndarray
    objects: np.ndarray


class Finder:
    """Finds the heads in the frames of one camera. It needs no clock, and is deterministic."""

    def __init__(self) -> None:
        self._rover = Rover()
        self._cells = Staleness((1, 1), _LONGEST_WAIT)  # as the overview has seen them

    @property
    def is_owing(self) -> bool:
        """Whether a part of the view still needs a look, even if nothing changes."""
        return bool(self._cells.due.any()) or self._rover.is_owing

    def look(
        self,
        bgr: np.ndarray,
        camera: Camera,
        roll: float,
        expected: np.ndarray,
        motion: np.ndarray,
        settings: Settings,
    ) -> Sighting:
        """Look over a frame if it has changed, closely at a part, and at every box in `expected`.

        `roll` is in radians, as `camera.roll`. `expected` has rows of left, top, width and
        height, and `motion` is a grid over the frame in [0, 1].
        """
        expected = _in_view(np.reshape(expected, (-1, 4)), bgr.shape)
        camera = camera.resized(bgr.shape)
        looks = []
        if self._overview_is_due(bgr, roll, expected) or settings.learned.model:
            overview = whole(bgr.shape)
            logits = look_through(overview, bgr, roll, settings)
            looks.append((overview, logits))
            self._maps = logits.gaze_map(), probability(logits.objects)
        effort = settings.people.effort if settings.people.weight else 0
        for tile in self._rover.next_tiles(bgr, camera, roll, expected, motion, effort):
            looks.append((tile, look_through(tile, bgr, roll, settings)))
        confirmed = _unchecked if settings.learned.model else _checked
        heads = confirmed(bgr, roll, expected, looks, settings)
        if np.count_nonzero(heads[:, 4] >= SURE) > len(expected):  # each may bare a neighbour
            self._cells.look_again()
            self._rover.look_again()
        return Sighting(heads, *self._maps)

    def _overview_is_due(self, bgr: np.ndarray, roll: float, expected: np.ndarray) -> bool:
        grid = fitted(bgr.shape, CELLS)
        if self._cells.waited.shape != grid:
            self._cells = Staleness(grid, _LONGEST_WAIT)
        self._cells.compare(bgr, expected, roll)
        if is_due := bool(self._cells.due.any()):
            self._cells.see()
        return is_due


def _checked(
    bgr: np.ndarray, roll: float, expected: np.ndarray, looks: list[_Look], settings: Settings
) -> np.ndarray:
    """Check the expected heads, and then the best proposals that those do not explain."""
    known = check(bgr, expected, roll, settings.threads)
    believed = known[known[:, 4] >= SURE]
    hills = [heads_in(*look, _PROPOSED, believed, roll) for look in looks]
    proposals = np.vstack([np.zeros((0, 5)), *hills])
    proposals = _distinct(_head_shaped(proposals), within=_SAME_PROPOSAL)[:_MAX_NEW]
    new = check(bgr, proposals, roll, settings.threads)
    hopeful = _fused(new[:, 4], proposals[:, 4]) >= LIKELY
    again = check(bgr, new[hopeful], roll, settings.threads, mirrored=True)
    new[hopeful] = (new[hopeful] + again) / 2
    new[:, 4] = _fused(new[:, 4], proposals[:, 4])
    # Where a walker was expected, the checker may see the edge of a head that has moved on.
    surer = np.minimum(new[:, 4], _CLEAR) > known[:, 4, None]
    overtaken = (surer & _same(known, new, within=1)).any(1)
    heads = np.vstack([known[~overtaken], new])
    heads = _distinct(heads[heads[:, 4] >= LIKELY])
    return heads[~_are_parts(heads, heads[heads[:, 4] >= SURE], roll)]


def _are_parts(boxes: np.ndarray, heads: np.ndarray, roll: float) -> np.ndarray:
    """Tell which boxes lie on the person of a much larger head, as a hand or a lock of hair does.

    A head so much smaller would be farther away, and could not be seen there.
    """
    centres = [rows[:, :2] + rows[:, 2:4] / 2 for rows in (boxes, heads)]
    sizes = size_of(heads)
    x, y = np.moveaxis((centres[0][:, None] - centres[1]) / sizes[:, None], 2, 0)
    across = np.abs(x * math.cos(roll) - y * math.sin(roll))
    below = x * math.sin(roll) + y * math.cos(roll)
    on_head = np.hypot(across, below) < _HAIR
    on_body = (across < _SHOULDERS) & (below > _NECK) & (below < _WAIST)
    return ((on_head | on_body) & (sizes >= _UNLIKE * size_of(boxes)[:, None])).any(1)


def _fused(scores: np.ndarray, hills: np.ndarray) -> np.ndarray:
    """Both networks must believe in a new head, or the checker be very sure of it."""
    return 1 / (1 + (1 / scores - 1) * _DOUBT / hills)


def _head_shaped(boxes: np.ndarray) -> np.ndarray:
    """Shorten each box that is too long for one head, as that of a row of them is."""
    sizes = np.minimum(boxes[:, 2:4], _LONGEST * boxes[:, 2:4].min(1, keepdims=True))
    return np.column_stack([boxes[:, :2] + (boxes[:, 2:4] - sizes) / 2, sizes, boxes[:, 4]])


def _unchecked(
    bgr: np.ndarray, roll: float, expected: np.ndarray, looks: list[_Look], settings: Settings
) -> np.ndarray:
    """Take a user's model at its word, and run it around each expected head that it missed."""
    heads = np.vstack([heads_in(*look, LIKELY, _NONE) for look in looks])
    for box in expected[~_same(expected, heads[heads[:, 4] >= SURE]).any(1)]:
        window = _around(box, bgr.shape)
        close = heads_in(window, look_through(window, bgr, roll, settings), LIKELY, _NONE)
        close = close[(size_of(close) < _UNLIKE * size_of(box)) & _near(close, box[None], 1)[:, 0]]
        heads = np.vstack([heads[~_near(heads, close, 1).any(1)], close])  # the closer look wins
    heads = _distinct(heads)
    return np.hstack([heads, np.tile(UNKNOWN, (len(heads), 1))])


def _around(box: np.ndarray, shape: tuple[int, ...]) -> Window:
    size = np.array(shape[1::-1])
    sides = np.minimum(np.ceil(6 * box[2:].max()), size)
    corner = np.clip(box[:2] + (box[2:] - sides) / 2, 0, size - sides)
    left, top, width, height = map(int, (*corner, *sides))
    return Window(left, top, width, height, _OWN_LOOK)


def _in_view(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    boxes = boxes[np.isfinite(boxes).all(1) & (boxes[:, 2:] > 0).all(1)]
    return boxes[((boxes[:, :2] < shape[1::-1]) & (boxes[:, :2] + boxes[:, 2:] > 0)).all(1)]


def _same(first: np.ndarray, second: np.ndarray, within: float = _SAME) -> np.ndarray:
    """Tell for each pair of boxes whether they show one head."""
    ratios = size_of(first)[:, None] / size_of(second)
    return _near(first, second, within) & (ratios < _UNLIKE) & (ratios > 1 / _UNLIKE)


def _near(first: np.ndarray, second: np.ndarray, within: float) -> np.ndarray:
    """Tell for each pair of boxes whether their centres are near, for the larger one's size."""
    centres = [boxes[:, :2] + boxes[:, 2:4] / 2 for boxes in (first, second)]
    offsets = (centres[0][:, None] - centres[1]) / np.maximum(first[:, None, 2:4], second[:, 2:4])
    return (offsets**2).sum(2) < within**2


def _distinct(heads: np.ndarray, within: float = _SAME) -> np.ndarray:
    """Keep the best of the rows that show one head, and sort them by falling score."""
    heads = heads[np.argsort(-heads[:, 4], kind="stable")]
    same = _same(heads, heads, within)
    kept = np.zeros(len(heads), bool)
    for index in range(len(heads)):
        kept[index] = not (same[index] & kept).any()
    return heads[kept]
