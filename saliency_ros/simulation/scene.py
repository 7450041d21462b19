"""What the simulated head sees: a panorama over yaw and pitch, in degrees."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from saliency_ros.base.resize import fitted

PIXELS_PER_DEGREE = 10
ROOM = np.array([2.5, 1.3, 3.0], np.float32)  # metres from its middle: right, down and ahead
_SHAPE = (100 * PIXELS_PER_DEGREE, 180 * PIXELS_PER_DEGREE)
_COLOURS = ((50, 50, 215), (70, 165, 45), (205, 110, 40), (20, 185, 245), (165, 60, 160))
_ORBIT = 3.5  # degrees
_ORBIT_RATE = 3.5  # radians a second, which makes 12° a second
_ARM = -13.0  # degrees from a head to what its person holds up
_SWAY = 0.5  # degrees
_SWAY_RATE = 1.7  # radians a second


@dataclass(frozen=True)
class Thing:
    """A polygon, or a disc if it has many corners. It circles from `starts` seconds on."""

    yaw: float
    pitch: float
    radius: float
    colour: tuple[int, int, int]
    corners: int
    starts: float = math.inf

    def place(self, time: float) -> tuple[float, float]:
        """Return its (yaw, pitch) in degrees."""
        phase = _ORBIT_RATE * max(time - self.starts, 0)
        return self.yaw + _ORBIT * math.sin(phase), self.pitch + _ORBIT * (1 - math.cos(phase))


@dataclass(frozen=True, eq=False)
class Guest:
    """A cut-out person who walks along a course of (seconds, yaw), and sways as the living do."""

    bgra: np.ndarray
    head: tuple[float, float]  # in the picture's pixels
    pitch: float
    course: tuple[tuple[float, float], ...]
    hidden_below: int  # a row of the panorama
    lifts: tuple[tuple[float, float], ...] = ()  # a course of (seconds, pitch), for a thing

    def place(self, time: float) -> tuple[float, float]:
        """Return the (yaw, pitch) of the head in degrees."""
        times, yaws = zip(*self.course, strict=True)
        sway = _SWAY * math.sin(_SWAY_RATE * time)
        return float(np.interp(time, times, yaws)) + sway, self.pitch

    def holding_up(self, time: float) -> Thing:
        """Return the thing that they lift beside them, where it is at a time."""
        times, pitches = zip(*self.lifts, strict=True)
        yaw = self.place(time)[0] + _ARM + _ORBIT / 3 * math.sin(_ORBIT_RATE * time)
        return Thing(yaw, float(np.interp(time, times, pitches)), 4.0, _COLOURS[2], 4)


def distance_to_walls(origin: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """Return the metres along unit rays from a point to the box that the panorama is painted on."""
    nearness = np.maximum(rays / (ROOM - origin), -rays / (ROOM + origin))
    return 1 / np.maximum(np.maximum(nearness[..., 0], nearness[..., 1]), nearness[..., 2])


class Diorama:
    """A backdrop with things and people before it, as seen from the middle of the room."""

    def __init__(
        self,
        backdrop: np.ndarray,
        things: tuple[Thing, ...] = (),
        guests: tuple[Guest, ...] = (),
        has_depth: bool = False,
    ) -> None:
        """Depth shows only the walls, so a scene with faces has none: they would be posters."""
        self.has_depth = has_depth
        self.things = things
        self.guests = guests
        self._backdrop = backdrop
        self._canvas = backdrop.copy()
        self._painted: list[tuple[slice, slice]] = []

    def to_pixels(self, yaw: np.ndarray | float, pitch: np.ndarray | float) -> np.ndarray:
        """Return (x, y) in the panorama along a last axis."""
        height, width = self._canvas.shape[:2]
        x = width / 2 - yaw * PIXELS_PER_DEGREE
        y = height / 2 + pitch * PIXELS_PER_DEGREE
        return np.stack([x, y], -1)

    def panorama(self, time: float) -> np.ndarray:
        """Return the scene at a time in seconds. The array is reused by the next call."""
        for box in self._painted:
            self._canvas[box] = self._backdrop[box]
        self._painted = []
        for thing in self.things:
            self._paint_thing(thing, time, self._canvas)
        for guest in self.guests:
            self._paint(guest, time)
            if guest.lifts:
                self._paint_thing(guest.holding_up(time), time, self._canvas[: guest.hidden_below])
        return self._canvas

    def _paint_thing(self, thing: Thing, time: float, canvas: np.ndarray) -> None:
        turns = (np.arange(thing.corners) + 0.5) * 2 * np.pi / thing.corners
        yaw, pitch = thing.place(time)
        outline = self.to_pixels(
            yaw + thing.radius * np.sin(turns), pitch + thing.radius * np.cos(turns)
        )
        points = np.rint(outline * 16).astype(np.int32)
        cv2.fillConvexPoly(canvas, points, thing.colour, cv2.LINE_AA, shift=4)
        left, top = np.maximum(outline.min(0).astype(int) - 3, 0)
        right, bottom = outline.max(0).astype(int) + 4
        self._painted.append(np.s_[top:bottom, left:right])

    def _paint(self, guest: Guest, time: float) -> None:
        corner = self.to_pixels(*guest.place(time)) - guest.head
        left, top = np.maximum(corner, 0).astype(int)
        right = min(int(corner[0]) + guest.bgra.shape[1], self._canvas.shape[1])
        if left < right:
            box = np.s_[top : guest.hidden_below, left:right]
            behind = self._canvas[box]
            shift = np.c_[np.eye(2), corner - (left, top)]
            bgra = cv2.warpAffine(guest.bgra, shift, behind.shape[1::-1])
            cover = bgra[..., 3] / np.float32(255)
            bgr = cv2.cvtColor(bgra, cv2.COLOR_BGRA2BGR)
            behind[:] = cv2.blendLinear(bgr, behind, cover, 1 - cover)
            self._painted.append(box)


def plaster(random: np.random.RandomState) -> np.ndarray:
    """Return a panorama of bare wall, with just enough texture to track."""
    relief = sum(
        cv2.resize(
            random.randn(*fitted(_SHAPE, cells)), _SHAPE[::-1], interpolation=cv2.INTER_CUBIC
        )
        * depth
        for cells, depth in ((20, 1.5), (110, 2.5))
    )
    return np.clip(np.asarray(relief)[..., None] + (188, 196, 202), 0, 255).astype(np.uint8)


def drawn_scene(seed: int = 0, mover_starts: float = 0.0) -> Diorama:
    """Put five things on a plastered wall, too far apart for one view. One of them moves."""
    random = np.random.RandomState(seed)
    wall = plaster(random)
    mover = random.randint(5)
    colours = random.permutation(5)
    things = tuple(
        Thing(
            yaw=17 * (2 - i) + random.uniform(-1.5, 1.5),
            pitch=random.uniform(-9, 9) - _ORBIT * (i == mover),
            radius=random.uniform(2.6, 3.8),
            colour=_COLOURS[colours[i]],
            corners=(48, 4, 6, 48, 5)[colours[i]],
            starts=mover_starts if i == mover else math.inf,
        )
        for i in range(5)
    )
    return Diorama(wall, things, has_depth=True)


def photo_scene(bgr: np.ndarray) -> Diorama:
    """Spread a photo over 100° of the view."""
    height, width = fitted(bgr.shape, 100 * PIXELS_PER_DEGREE)
    return Diorama(cv2.resize(bgr, (width, height), interpolation=cv2.INTER_AREA))
