"""From one small frame to the next: how the camera moved, and what moved by itself."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.motion import egomotion
from saliency_ros.motion.corners import find_corners, follow_corners, texture_of
from saliency_ros.motion.egomotion import STILL, Egomotion
from saliency_ros.motion.flow import Flow
from saliency_ros.motion.view import View

_MAX_STEP = 1.0  # seconds; frames further apart are not compared
_MIN_STEP = 0.025  # seconds; from a faster camera, flow would be lost in noise
_CALM_STEP = 0.05  # seconds between comparisons while nothing moves,
_CALM_TURN = math.radians(1)  # unless the camera has turned this far
_MEMORY = 0.18  # seconds in which the trace of a motion fades to 1/e
_FULL = 3.0  # cells a second beyond the noise that count as full motion, unless more is seen
_MOVER = 0.1  # motion from which a place gives no corners,
_BACKGROUND = 0.5  # as long as this share of the view stands still
_LOST = math.radians(3)  # corners that miss a known turn by more have not been followed
_USUAL_RANGE = 3.0  # metres, assumed where a pose has come without depth

_LOG = np.rint(115 * np.log1p(np.arange(256) / 32)).astype(np.uint8)


@dataclass(frozen=True)
class Movement:
    """All that has moved since the last frame. Flow leads back, in cells of the view's grid."""

    view: View
    camera: Egomotion = STILL
    flow: np.ndarray | None = None  # beyond the camera's own

    def carry(
        self, rays: np.ndarray, ranges: np.ndarray, movers: list[bool] | bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return where things lie now. A range is metres, or NaN where it is not known.

        Only `movers` follow the flow, which would drag still things along with a passer-by.
        """
        nearness = np.full(len(rays), self.camera.usual)
        if self.camera.metric:
            np.divide(1, ranges, out=nearness, where=ranges > 0)
        rays = self.camera.moved(rays, nearness)
        growth = np.sqrt(np.einsum("ij,ij->i", rays, rays)) + 1e-12
        rays /= growth[:, None]
        if self.flow is not None and np.any(movers):
            cells, inside = self.view.locate(rays)
            inside &= movers
            flow, grid = self.flow.reshape(-1, 2)[cells[inside]], self.view.grid
            rays[inside] = grid.rays(grid.pixels(rays[inside]) - flow)
        return rays, ranges * growth

    @cached_property
    def own(self) -> np.ndarray:
        """The flow of the camera's own movement, on the view's lattice."""
        return self.view.flow(self.camera, self.camera.usual)

    @cached_property
    def _sources(self) -> np.ndarray:
        sources = self.view.cells + resized(self.own, self.view.grid.shape)
        return sources if self.flow is None else sources + self.flow

    def warp(self, grid: np.ndarray) -> np.ndarray:
        """Carry a map along. What comes into view is 0."""
        if self.camera is STILL and self.flow is None:
            return grid
        return cv2.remap(grid, self._sources, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]


class Sight(NamedTuple):
    """A small frame, and what else is known about it."""

    bgr: np.ndarray
    usable: np.ndarray | None = None  # 0 in the grid's cells that belong to the image itself
    inverse_depth: np.ndarray | None = None
    pose: np.ndarray | None = None


class _Reference:
    """A frame that later ones are compared with."""

    def __init__(
        self, sight: Sight, logs: np.ndarray, texture: np.ndarray, motion: np.ndarray
    ) -> None:
        self.logs, self.texture, self.pose = logs, texture, sight.pose
        self.inverse_depth, self._usable = sight.inverse_depth, sight.usable
        self.background = motion < _MOVER
        self.moved, self.elapsed = STILL, 0.0  # since then

    @cached_property
    def corners(self) -> tuple[np.ndarray, float]:
        """A person before a bare wall has most of them, and must not speak for the camera."""
        usable, still = self._usable, self.background
        if _BACKGROUND * still.size < np.count_nonzero(still) < still.size:
            usable = still * (np.float32(1) if usable is None else usable)
        return find_corners(self.texture, usable)


class MotionDetector:
    """Follows the frames of one size. `motion` is what moves by itself, in [0, 1] on the grid."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.motion: np.ndarray = np.zeros(shape, np.float32)
        self._flow, self._stirring = Flow(), False
        self._reference: _Reference | None = None
        self._pose: np.ndarray | None = None

    def update(self, view: View, sight: Sight, step: float, wanted: bool = True) -> Movement:
        """Take a frame that came `step` seconds after the last. Unless `wanted`, motion is 0."""
        logs = cv2.LUT(sight.bgr, _LOG)
        texture = texture_of(logs)
        movement, reference = Movement(view), self._reference
        if reference is None or step > _MAX_STEP:
            reference, wanted = None, False
        else:
            moved, followed = self._egomotion(view, reference, texture, sight.pose)
            since = moved if reference.moved is STILL else moved.since(reference.moved)
            movement = Movement(view, since)
            reference.moved, reference.elapsed = moved, reference.elapsed + step
            calm = not self._stirring and egomotion.angle(moved.rotation) < _CALM_TURN
            if reference.elapsed < (_CALM_STEP if calm else _MIN_STEP):
                self.motion = movement.warp(self.motion) if self._stirring else self.motion
            else:
                if wanted and followed:
                    whole = self._trace(view, reference, logs, sight)
                    movement = whole if since is moved else replace(movement, flow=whole.flow)
                reference, wanted = None, wanted and followed
        if not wanted:
            self.motion = np.zeros_like(self.motion)
        self._reference = reference or _Reference(sight, logs, texture, self.motion)
        if sight.pose is not None and self._pose is not None:
            usual = movement.camera.usual if movement.camera.metric else 1 / _USUAL_RANGE
            movement = replace(movement, camera=egomotion.between(self._pose, sight.pose, usual))
        self._pose = sight.pose
        return movement

    def prepare(self, people: Iterable[tuple[slice, slice]]) -> None:
        """Find the corners for the next frame, outside these parts of the grid."""
        if self._reference:
            for box in people:
                self._reference.background[box] = False
            _ = self._reference.corners

    def _egomotion(
        self, view: View, reference: _Reference, texture: np.ndarray, pose: np.ndarray | None
    ) -> tuple[Egomotion, bool]:
        """Return the movement that the pixels show, which is finer than a robot's odometry.

        If a known pose contradicts it, return that of the pose, and False.
        """
        camera, (points, share), known, moved = view.small, reference.corners, None, STILL
        if pose is not None and reference.pose is not None:
            known = egomotion.between(reference.pose, pose, 1 / _USUAL_RANGE)
        if len(points):
            guess = camera.pixels(known.moved(camera.rays(points), 0)) if known else points
            before, after = follow_corners(reference.texture, texture, points, guess)
            start, nearness = camera.rays(before), None
            if reference.inverse_depth is not None:
                x, y = before.astype(int).T
                nearness = reference.inverse_depth[y, x] * start[:, 2]
            end = camera.rays(after)
            moved = egomotion.estimate(start, end, nearness, view.cell / 2, share)
        if known and (moved is STILL or egomotion.angle(moved.since(known).rotation) > _LOST):
            return known, egomotion.angle(known.rotation) <= _LOST
        return moved, True

    def _trace(self, view: View, reference: _Reference, logs: np.ndarray, sight: Sight) -> Movement:
        """Carry the motion along, add what is fresh, and return all movement since `reference`."""
        moved, kept = reference.moved, math.exp(-reference.elapsed / _MEMORY)
        own = view.flow(moved, moved.usual)
        found = self._flow.compare(view, reference.logs, logs, moved, own, sight.inverse_depth)
        flow, speed = found or (None, np.zeros_like(self.motion))
        if sight.usable is not None:
            speed *= cv2.erode(sight.usable, np.ones((7, 7), np.uint8))
        fresh = np.minimum(speed / max(_FULL * reference.elapsed, 0.8 * float(speed.max())), 1)
        # One comparison alone must not make a mover, however long it spans.
        share = 1 - kept if self._stirring else min(1 - kept, 1.5 * _MOVER)
        movement = Movement(view, moved, flow)
        self.motion = cv2.addWeighted(movement.warp(self.motion), kept, fresh, share, 0)
        self._stirring = self.motion.max() >= _MOVER
        return movement
