"""How the camera has moved since the last frame, by the pixels and by its pose."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.motion import egomotion
from saliency_ros.motion.corners import follow_corners
from saliency_ros.motion.egomotion import STILL, Egomotion
from saliency_ros.motion.movement import Movement
from saliency_ros.motion.reference import Reference
from saliency_ros.motion.sight import Sight
from saliency_ros.motion.view import View

_MAX_STEP = 1.0  # seconds; frames further apart are not compared
_FORESEEN = 0.05  # seconds, in which the camera moves much as it did in the step before
_ONSET = 0.1  # seconds
_USUAL_RANGE = 3.0  # metres, assumed where a pose has come without depth
_TOP_SPEED = 3.0  # metres a second; without depth, pixels cannot refute slower travel
_TREMOR = math.radians(0.1)  # of the pose of a camera at rest
_CREEP = math.radians(0.03)  # between two references, up to which the camera may be at rest
_AGREEMENT = math.radians(1)  # pose and pixels may differ by this, and by half of the movement
_CLOSE = math.radians(0.25)  # and by this, for the pose to go unchecked until the next survey
_DRIFT = math.radians(0.5)  # the most that can have added up before the anchor's corners change
_ASTRAY = 0.7  # where a smaller share of the corners is found again, a fast turn is suspected
_SUPPORT = 0.6  # share of the corners that must be found again, for the pixels to refute a pose
_SPREAD = 0.2  # share of the view that they must span, since one thing may move with the camera


class Span(NamedTuple):
    """From the reference frame to the present one. Their pixels can be compared if `aligned`."""

    reference: Sight
    movement: Movement
    aligned: bool
    changed: np.ndarray | None = None  # the cells that differ, if the camera has stood still
    unchanged: bool = False  # there are none
    rough: bool = False  # the movement is that of the pose, which is too coarse for flow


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
    Once the camera stands, no corner is sought until those of the frame in which it came to
    rest, the anchor, have changed. A slow drift therefore adds up until it shows.
    """

    def __init__(self) -> None:
        self._reference: Reference | None = None
        self._anchor: Reference | None = None
        self._moved = STILL  # from the reference to the last frame
        self._last_step = STILL
        self._standing = False
        self._unchanged = False  # the last frame looked like the reference
        self._trusted = False  # the pose agreed with the pixels when they were last compared
        self._median_inverse_range = 1 / _USUAL_RANGE
        self._elapsed = 0.0  # since the reference

    def renew(self, sight: Sight, usable: np.ndarray | None, room: np.ndarray) -> None:
        """Make the last frame the reference.

        `usable` is 0 in the cells that belong to the image itself, and `room` is False on people
        and movers.
        """
        self._reference = Reference(sight, usable, room)
        if not self._standing:
            self._anchor = self._reference if self._moved.size <= _CREEP else None
            self._reference.corners  # noqa: B018 (found now, so that the next frame need not wait)
        self._moved = STILL
        self._elapsed = 0.0

    def follow(self, view: View, sight: Sight, step: float) -> Travel:
        """Take a frame that came `step` seconds after the last."""
        stood, self._standing = self._standing, False
        if self._reference is None:
            return Travel(Movement(view, step), None)
        reference = self._reference.sight
        # What happens after an unchanged frame cannot have begun long ago.
        self._elapsed = step + (min(self._elapsed, _ONSET) if self._unchanged else self._elapsed)
        self._unchanged = False
        posed = self._posed(sight)
        if step > _MAX_STEP:
            return Travel(self._advance(view, posed or STILL, step), None)
        if self._anchor and _is_slight(posed) and self._anchor.holds(sight):
            changed = sight.changes_from(reference)
            self._standing = True
            self._unchanged = not cv2.countNonZero(changed)
            span = Span(reference, Movement(view, self._elapsed), True, changed, self._unchanged)
            return Travel(self._advance(view, posed or STILL, step), span)
        foreseen = self._last_step.after(self._moved) if step <= _FORESEEN else None
        if posed and foreseen and self._trusted and posed.since(foreseen).size <= _AGREEMENT:
            span = Span(reference, Movement(view, self._elapsed, posed), aligned=True, rough=True)
            return Travel(self._advance(view, posed, step), span)
        believed, span, error = self._compared(view, sight, posed, foreseen)
        movement = self._advance(view, believed, step)
        if stood and not posed and self._anchor and self._anchor is not self._reference:
            drift = self._fit(view, self._anchor, reference, None).moved
            if drift.size <= _DRIFT:
                movement = Movement(view, step, movement.camera.after(drift))
        return Travel(movement, span, error)

    def refined(self, view: View, sight: Sight) -> Span:
        """Return the last frame's span by its pixels, where that was rough."""
        return self._compared(view, sight, self._posed(sight), None)[1]

    def _posed(self, sight: Sight) -> Egomotion | None:
        before = self._reference.sight.pose if self._reference else None
        if sight.pose is None or before is None:
            return None
        return egomotion.between(before, sight.pose, self._median_inverse_range)

    def _advance(self, view: View, moved: Egomotion, step: float) -> Movement:
        self._last_step = moved if self._moved is STILL else moved.since(self._moved)
        self._moved = moved
        return Movement(view, step, self._last_step)

    def _compared(
        self, view: View, sight: Sight, posed: Egomotion | None, foreseen: Egomotion | None
    ) -> tuple[Egomotion, Span, float]:
        """Return the movement that is believed, the span, and the error of a refuted pose."""
        assert self._reference
        reference = self._reference.sight
        fit = self._fit(
            view, self._reference, sight, posed or foreseen, narrow=bool(foreseen and not posed)
        )
        if not posed and len(fit.start) < _ASTRAY * len(self._reference.corners.points):
            guided = self._fit(view, self._reference, sight, _rough_turn(view, reference, sight))
            fit = max(fit, guided, key=lambda each: len(each.start))
        believed, shown, aligned, error = fit.moved, fit.moved, True, 0.0
        if posed:
            if not fit.convincing:  # a wrong pose sends the search for corners astray
                unguided = self._fit(view, self._reference, sight, None)
                fit = unguided if unguided.convincing else fit
            error = self._disagreement(fit, posed)
            close = fit.moved is STILL or posed.since(fit.moved).size <= _CLOSE
            self._trusted = close and not error
            self._median_inverse_range = (
                fit.moved.median_inverse_range if fit.moved.metric else 1 / _USUAL_RANGE
            )
            if error and fit.convincing:
                believed = shown = fit.moved
            else:
                # A pose does not drift, but the pixels are finer, which is what flow needs.
                believed = posed._replace(median_inverse_range=self._median_inverse_range)
                lost = bool(error) or fit.moved is STILL
                shown = posed if lost else fit.moved
                aligned = not lost or egomotion.angle(posed.rotation) <= 3 * _AGREEMENT
                error = 0.0
        stands = shown.size <= _CREEP and _is_slight(posed)
        changed = sight.changes_from(reference) if stands else None
        span = Span(reference, Movement(view, self._elapsed, shown), aligned, changed)
        return believed, span, error

    def _fit(
        self,
        view: View,
        before: Reference,
        sight: Sight,
        guide: Egomotion | None,
        narrow: bool = False,
    ) -> _Fit:
        """Seek the corners where a guide puts them. A `narrow` search trusts its travel too."""
        camera, reference = view.small, before.sight
        points, _, _, share = before.corners
        if not len(points):
            return _Fit(STILL, np.empty((0, 3)), np.empty((0, 3)), convincing=False)
        rays = camera.rays(points)
        guesses = points
        if guide:
            guesses = camera.pixels(guide.moved(rays, guide.median_inverse_range if narrow else 0))
        kept, after = follow_corners(reference.texture, sight.texture, points, guesses, narrow)
        start = rays[kept]
        end = camera.rays(after)
        nearness = None
        if reference.inverse_depth is not None:
            x, y = points[kept].astype(int).T
            nearness = reference.inverse_depth[y, x] * camera.depths(start)
        moved = egomotion.estimate(start, end, nearness, view.cell / 2, share)
        convincing = (
            sight.pose is not None
            and len(kept) >= _SUPPORT * len(points)
            and np.ptp(points[kept], axis=0).max() >= _SPREAD * max(camera.shape)
            and _typical_gap(moved.moved(start, moved.median_inverse_range), end) <= view.cell
        )
        return _Fit(moved, start, end, bool(convincing))

    def _disagreement(self, fit: _Fit, posed: Egomotion) -> float:
        """Return the radians by which the pose misses the corners, or 0 if it is about right."""
        if not len(fit.start):
            return 0.0
        leap = math.hypot(*posed.translation) > _TOP_SPEED * self._elapsed
        nearness = fit.moved.median_inverse_range if fit.moved.metric else leap / _USUAL_RANGE
        miss = _typical_gap(posed.moved(fit.start, nearness), fit.end)
        return miss if miss > _AGREEMENT + _typical_gap(fit.start, fit.end) / 2 else 0.0


def _is_slight(posed: Egomotion | None) -> bool:
    """A picture can also stay the same because it shows a bare wall, or because it has frozen."""
    return posed is None or posed.size <= _TREMOR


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
