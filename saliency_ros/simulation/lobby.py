"""A real room with cut-out people in it, seen through a camera that turns."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.geometry.camera import Camera
from saliency_ros.geometry.rotations import head_rotation, yaw_pitch
from saliency_ros.simulation.figures import EYE_LEVEL, Actor

_PANORAMA = (2048, 1024)  # the least width and height at which a room is kept
_WALLS = 7.0  # metres to the walls, for depth
_LATTICE = 8  # pixels between the rays that are traced; the rest are interpolated
_DEPTH_STEP = 2  # depth has half the size of the image
_EXPOSURE = 0.008  # seconds, which blurs a saccade
_NOISE = 2.0  # grey levels
_DEPTH_NOISE = 0.002  # metres at 1 m; it grows with the square of the depth, as in stereo
_SPARE_ROWS = 256  # of noise, so that each frame gets another part of it


class TrueHead(NamedTuple):
    """Where a head really is, whether it is in view or not."""

    ray: np.ndarray  # a unit vector in the optical frame
    distance: float  # metres
    radius: float  # radians: half of its height
    box: tuple[float, float, float, float] | None  # left, top, width, height, if it is in view
    hidden: bool  # someone stands before its middle


class Shot(NamedTuple):
    """A frame with its ground truth."""

    bgr: np.ndarray
    depth: np.ndarray | None  # float32 metres along the optical axis
    heads: dict[str, TrueHead]  # of all who are in the room, by name


class Lobby:
    """The camera is a pinhole in the middle of an equirectangular panorama."""

    def __init__(
        self, panorama: np.ndarray, actors: Sequence[Actor], camera: Camera, seed: int = 0
    ) -> None:
        height, width = panorama.shape[:2]
        if abs(width / height - 2) > 0.02:
            raise InputError(f"a room must be twice as wide as high, not {width}×{height}")
        if width < _PANORAMA[0]:
            panorama = cv2.resize(panorama, _PANORAMA, interpolation=cv2.INTER_CUBIC)
        self.actors = list(actors)
        self.camera = camera
        self._panorama = panorama
        self._depth_camera = camera.resized(tuple(side // _DEPTH_STEP for side in camera.shape))
        self._random = np.random.RandomState(seed)
        noise = self._random.normal(0, 1, (camera.height + _SPARE_ROWS, camera.width, 3))
        self._noise = (noise * _NOISE).round().astype(np.int8)
        self._depth_noise = (noise[:, : self._depth_camera.width, 0] * _DEPTH_NOISE).astype("f4")
        # The lattice has a margin of one cell, since resizing does not extrapolate.
        rows, columns = (math.ceil(side / _LATTICE) + 2 for side in camera.shape)
        pixels = (np.indices((rows, columns))[::-1].reshape(2, -1).T - 0.5) * _LATTICE - 0.5
        self._lattice = camera.rays(pixels).reshape(rows, columns, 3)
        self._last_room: tuple[tuple[float, float], np.ndarray] | None = None

    def shot(
        self,
        time: float,
        yaw: float = 0.0,
        pitch: float = 0.0,
        *,
        turning: np.ndarray | tuple[float, float] = (0.0, 0.0),
        depth: bool = False,
    ) -> Shot:
        """Render a frame. Angles are radians to the left and down, and `turning` their speeds."""
        to_camera = head_rotation(yaw, pitch).T
        bgr = self._room(yaw, pitch).copy()
        depths = self._room_depth(pitch) if depth else None
        present = [actor for actor in self.actors if actor.arrives <= time < actor.leaves]
        planes = [(actor, to_camera @ actor.plane(time)) for actor in present]
        planes.sort(key=lambda entry: -np.linalg.norm(_head_place(*entry)))
        heads = {}
        for index, (actor, plane) in enumerate(planes):
            _draw(bgr, self.camera, actor, plane)
            if depths is not None:
                _draw_depth(depths, self._depth_camera, actor, plane)
            heads[actor.name] = self._true_head(actor, plane, planes[index + 1 :])

        smear = np.abs(turning) * _EXPOSURE * self.camera.intrinsics[0]
        if smear.max() >= 2:
            bgr = cv2.blur(bgr, [2 * int(length / 2) + 1 for length in smear])
        top = self._random.randint(_SPARE_ROWS)
        bgr = cv2.add(bgr, self._noise[top : top + len(bgr)], dtype=cv2.CV_8U)
        if depths is not None:
            depths += depths * depths * self._depth_noise[top : top + len(depths)]
        return Shot(bgr, depths, heads)

    def _room(self, yaw: float, pitch: float) -> np.ndarray:
        if self._last_room is None or self._last_room[0] != (yaw, pitch):
            # The yaw is added last, which keeps the panorama's seam out of the interpolation.
            yaws, pitches = yaw_pitch(self._lattice @ head_rotation(0, pitch).T)
            height, width = self._panorama.shape[:2]
            x = (0.5 - (yaws + yaw) / math.tau) * width - 0.5
            y = (0.5 + pitches / math.pi) * height - 0.5
            x, y = (_between_lattice(values, self.camera, _LATTICE) for values in (x, y))
            room = cv2.remap(self._panorama, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
            self._last_room = (yaw, pitch), room
        return self._last_room[1]

    def _room_depth(self, pitch: float) -> np.ndarray:
        x, y, z = np.moveaxis(self._lattice @ head_rotation(0, pitch).T, -1, 0)
        nearness = np.maximum(np.hypot(x, z) / _WALLS, np.abs(y) / EYE_LEVEL)
        depths = self._lattice[..., 2] / nearness
        return _between_lattice(depths, self._depth_camera, _LATTICE // _DEPTH_STEP)

    def _true_head(
        self, actor: Actor, plane: np.ndarray, nearer: list[tuple[Actor, np.ndarray]]
    ) -> TrueHead:
        figure = actor.figure
        place = _head_place(actor, plane)
        distance = float(np.linalg.norm(place))
        box = None
        middle = self.camera.pixels(place)[0]
        if place[2] > 0 and (middle >= 0).all() and (middle < self.camera.shape[::-1]).all():
            half = np.divide(figure.head_size, 2 * figure.pixel)
            sides = figure.head + half * ((-1, 0), (1, 0), (0, -1), (0, 1))
            outline = self.camera.pixels(np.c_[sides, np.ones(4)] @ plane.T)
            left, top = outline.min(0) + 0.5
            width, height = np.ptp(outline, axis=0)
            box = (float(left), float(top), float(width), float(height))
        return TrueHead(
            ray=place / distance,
            distance=distance,
            radius=math.atan(figure.head_size[1] / 2 / distance),
            box=box,
            hidden=any(_covers(other, its_plane, place) for other, its_plane in nearer),
        )


def _between_lattice(values: np.ndarray, camera: Camera, step: int) -> np.ndarray:
    whole = cv2.resize(values.astype(np.float32), None, fx=step, fy=step)
    return whole[step : step + camera.height, step : step + camera.width]


def _head_place(actor: Actor, plane: np.ndarray) -> np.ndarray:
    return plane @ (*actor.figure.head, 1)


def _covers(actor: Actor, plane: np.ndarray, ray: np.ndarray) -> bool:
    x, y, scale = np.linalg.solve(plane, ray)
    height, width = actor.figure.bgra.shape[:2]
    if not (0 <= x < width * scale and 0 <= y < height * scale):
        return False
    return bool(actor.figure.bgra[int(y / scale), int(x / scale), 3] > 127)


def _footprint(
    camera: Camera, actor: Actor, plane: np.ndarray
) -> tuple[tuple[slice, slice], tuple[int, int], np.ndarray] | None:
    """Return the part of the image that a figure covers, its size, and the homography into it."""
    height, width = actor.figure.bgra.shape[:2]
    outline = np.array([(x, y, 1) for x in (-1, width) for y in np.linspace(-1, height, 9)])
    places = outline @ plane.T
    places = places[places[:, 2] > 0.05]
    if not len(places):
        return None
    pixels = camera.pixels(places)
    left, top = np.maximum(pixels.min(0) - 1, 0).astype(int).tolist()
    right, bottom = np.minimum(pixels.max(0) + 2, camera.shape[::-1]).astype(int).tolist()
    if right <= left or bottom <= top:
        return None
    fx, fy, cx, cy = camera.intrinsics
    homography = np.array([[fx, 0, cx - left], [0, fy, cy - top], [0, 0, 1]]) @ plane
    return np.s_[top:bottom, left:right], (right - left, bottom - top), homography


def _draw(bgr: np.ndarray, camera: Camera, actor: Actor, plane: np.ndarray) -> None:
    if footprint := _footprint(camera, actor, plane):
        part, size, homography = footprint
        figure = actor.figure
        distance = float(np.linalg.norm(_head_place(actor, plane)))
        reduction = distance / (figure.pixel * camera.intrinsics[0])
        level = min(max(math.floor(math.log2(reduction) + 0.25), 0), len(figure.pyramid) - 1)
        scale = np.diag([2.0**level, 2.0**level, 1])
        drawn = cv2.warpPerspective(figure.pyramid[level], homography @ scale, size)
        clear = cv2.cvtColor(255 - drawn[..., 3], cv2.COLOR_GRAY2BGR)
        behind = cv2.multiply(bgr[part], clear, scale=1 / 255)
        bgr[part] = cv2.add(behind, cv2.cvtColor(drawn, cv2.COLOR_BGRA2BGR))


def _draw_depth(depths: np.ndarray, camera: Camera, actor: Actor, plane: np.ndarray) -> None:
    if footprint := _footprint(camera, actor, plane):
        part, size, homography = footprint
        figure = actor.figure
        y, x = np.indices(figure.relief.shape, np.float32)
        own = (plane[2, 0] * x + plane[2, 1] * y + plane[2, 2] - figure.relief).astype(np.float32)
        own[figure.bgra[..., 3] <= 127] = 0
        drawn = cv2.warpPerspective(own, homography, size, flags=cv2.INTER_NEAREST)
        np.copyto(depths[part], drawn, where=drawn > 0)
