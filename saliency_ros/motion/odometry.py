"""How the camera has moved since the last frame, by the pixels and by its pose."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.motion import egomotion
from saliency_ros.motion.corners import find_corners, follow_corners
from saliency_ros.motion.egomotion import STILL, Egomotion
from saliency_ros.motion.movement import Movement
from saliency_ros.motion.sight import Sight
from saliency_ros.motion.view import View

_MAX_STEP = 1.0  # seconds; frames further apart are not compared
_USUAL_RANGE = 3.0  # metres, assumed where a pose has come without depth
_TOP_SPEED = 3.0  # metres a second; without depth, pixels cannot refute slower travel
_TREMOR = math.radians(0.1)  # of the pose of a camera at rest
_AGREEMENT = math.radians(1)  # pose and pixels may differ by this, and by half of the movement
_ASTRAY = 0.7  # where a smaller share of the corners is found again, a fast turn is suspected
_SUPPORT = 0.6  # share of the corners that must be found again, for the pixels to refute a pose
_SPREAD = 0.2  # share of the view that they must span, since one thing may move with the camera


class Span(NamedTuple):
    """From the reference frame to the present one. Their pixels can be compared if `aligned`."""

    reference: Sight
    movement: Movement
    aligned: bool
    unchanged: bool = False  # neither the picture nor the pose is any different


class Travel(NamedTuple):
    """The movement since the last frame, and since the reference if there is one."""

    movement: Movement
    span: Span | None
    pose_error: float = 0.0  # radians by which the pixels have refuted the pose


class _Fit(NamedTuple):
    """A movement, and the corners that show it."""

    moved: Egomotion
    start: np.ndarray  # their rays in the reference
    end: np.ndarray
    convincing: bool


class Odometer:
    """Compares frames of one size with a reference, which the caller renews now and then.

    Against a reference that is some frames old, a fast camera's tiny steps do not drown in noise.
    """

    def __init__(self) -> None:
        self._reference: Sight | None = None
        self._corners: tuple[np.ndarray, float] = (np.empty((0, 2), np.float32), 0.0)
        self._moved = STILL  # from the reference to the last frame
        self._elapsed = 0.0

    def renew(self, sight: Sight, background: np.ndarray | None) -> None:
        """Make the last frame the reference. `background` is 1 in the cells that stand still."""
        self._reference = sight
        self._corners = find_corners(sight.texture, background)
        self._moved = STILL
        self._elapsed = 0.0

    def follow(self, view: View, sight: Sight, step: float) -> Travel:
        """Take a frame that came `step` seconds after the last."""
        reference = self._reference
        if reference is None:
            return Travel(Movement(view, step), None)
        self._elapsed += step
        posed = None
        if sight.pose is not None and reference.pose is not None:
            posed = egomotion.between(reference.pose, sight.pose, 1 / _USUAL_RANGE)
        if step > _MAX_STEP:
            return Travel(self._advance(view, posed or STILL, step), None)
        if sight.looks_like(reference) and (posed is None or _is_slight(posed)):
            span = Span(reference, Movement(view, self._elapsed), aligned=True, unchanged=True)
            return Travel(self._advance(view, posed or STILL, step), span)

        fit = self._fit(view, reference, sight, posed)
        if not posed and len(fit.start) < _ASTRAY * len(self._corners[0]):
            guided = self._fit(view, reference, sight, _rough_turn(view, reference, sight))
            fit = max(fit, guided, key=lambda each: len(each.start))
        believed, shown, aligned, error = fit.moved, fit.moved, True, 0.0
        if posed:
            if not fit.convincing:  # a wrong pose sends the search for corners astray
                unguided = self._fit(view, reference, sight, None)
                fit = unguided if unguided.convincing else fit
            error = self._disagreement(fit, posed)
            if error and fit.convincing:
                believed = shown = fit.moved
            else:
                # A pose does not drift, but the pixels are finer, which is what flow needs.
                believed = posed._replace(usual=fit.moved.usual) if fit.moved.metric else posed
                lost = bool(error) or fit.moved is STILL
                shown = posed if lost else fit.moved
                aligned = not lost or egomotion.angle(posed.rotation) <= 3 * _AGREEMENT
                error = 0.0
        span = Span(reference, Movement(view, self._elapsed, shown), aligned)
        return Travel(self._advance(view, believed, step), span, error)

    def _advance(self, view: View, moved: Egomotion, step: float) -> Movement:
        since = moved if self._moved is STILL else moved.since(self._moved)
        self._moved = moved
        return Movement(view, step, since)

    def _fit(self, view: View, reference: Sight, sight: Sight, guide: Egomotion | None) -> _Fit:
        camera = view.small
        points, share = self._corners
        if not len(points):
            return _Fit(STILL, np.empty((0, 3)), np.empty((0, 3)), convincing=False)
        guesses = camera.pixels(guide.moved(camera.rays(points), 0)) if guide else points
        before, after = follow_corners(reference.texture, sight.texture, points, guesses)
        start = camera.rays(before)
        end = camera.rays(after)
        nearness = None
        if reference.inverse_depth is not None:
            x, y = before.astype(int).T
            nearness = reference.inverse_depth[y, x] * camera.depths(start)
        moved = egomotion.estimate(start, end, nearness, view.cell / 2, share)
        convincing = (
            sight.pose is not None
            and len(before) >= _SUPPORT * len(points)
            and np.ptp(before, axis=0).max() >= _SPREAD * max(camera.shape)
            and _typical_gap(moved.moved(start, moved.usual), end) <= view.cell
        )
        return _Fit(moved, start, end, bool(convincing))

    def _disagreement(self, fit: _Fit, posed: Egomotion) -> float:
        """Return the radians by which the pose misses the corners, or 0 if it is about right."""
        if not len(fit.start):
            return 0.0
        leap = math.hypot(*posed.translation) > _TOP_SPEED * self._elapsed
        nearness = fit.moved.usual if fit.moved.metric else leap / _USUAL_RANGE
        miss = _typical_gap(posed.moved(fit.start, nearness), fit.end)
        return miss if miss > _AGREEMENT + _typical_gap(fit.start, fit.end) / 2 else 0.0


def _is_slight(posed: Egomotion) -> bool:
    """A picture can also stay the same because it shows a bare wall, or because it has frozen."""
    return egomotion.angle(posed.rotation) + posed.usual * math.hypot(*posed.translation) <= _TREMOR


def _rough_turn(view: View, before: Sight, after: Sight) -> Egomotion:
    """Return the turn that shifts the whole picture best, which blur does not spoil."""
    shape = view.grid.shape
    first, second = (
        resized(sight.texture, shape).astype(np.float32) - 128 for sight in (before, after)
    )
    shift, _ = cv2.phaseCorrelate(first, second, cv2.createHanningWindow(shape[::-1], cv2.CV_32F))
    x, y = np.multiply(shift, view.cell).tolist()
    return STILL._replace(rotation=cv2.Rodrigues(np.array((-y, x, 0)))[0])


def _typical_gap(points: np.ndarray, rays: np.ndarray) -> float:
    """Return the median of the angles between points (N, 3) and unit rays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points)) + 1e-12
    cosine = egomotion.median(np.einsum("ij,ij->i", points, rays) / lengths)
    return math.acos(min(max(cosine, -1), 1))
