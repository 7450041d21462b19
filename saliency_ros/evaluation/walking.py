"""Clips with depth and true poses: false motion, the camera's rotation, and places in the room."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from saliency_ros.attention.result import Fixation
from saliency_ros.base.errors import InputError
from saliency_ros.evaluation.behaviour import played
from saliency_ros.evaluation.columns import read_rows
from saliency_ros.frames.depth_values import in_metres
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.camera import Camera
from saliency_ros.geometry.transforms import pose_matrix
from saliency_ros.motion.egomotion import angle
from saliency_ros.parameters.settings import Settings
from saliency_ros.recordings.photo_files import read_pixels
from saliency_ros.recordings.photos import photos_in, read_photo

_MOVING = 0.25
_NEAR = 0.15  # metres
_WALKER = (0.45, 1.0, 2.5, 1.4)  # width, height and range in metres, and metres a second
_ENTERS = 1.0  # seconds
_SOON = 0.3  # seconds
_UNITS = (1, 1e-3, 1e-6, 1e-9)  # seconds
_RATES = (1.5, 250.0)  # frames a second
_LONGEST_GAP = 10.0  # seconds


class Walk:
    """A folder with images/, depth/, camera.csv and poses.csv."""

    def __init__(self, folder: Path, depth_scale: float = 0.0) -> None:
        self._depth_scale = depth_scale
        self._images = photos_in(folder / "images")
        self._depths = photos_in(folder / "depth")
        names = ("stamp", "x", "y", "z", "qx", "qy", "qz", "qw")
        rows = [row for _, row in read_rows(folder / "poses.csv", names)]
        cameras = [row for _, row in read_rows(folder / "camera.csv", ("fx", "fy", "cx", "cy"))]
        if len(cameras) != 1 or not len(rows) == len(self._images) == len(self._depths) > 1:
            raise InputError(f"{folder} needs one camera, and a depth and a pose for each image")
        self._intrinsics = cameras[0]
        self.stamps = _seconds(np.array([row[0] for row in rows]), folder / "poses.csv")
        if any(abs(math.hypot(*row[4:]) - 1) > 0.05 for row in rows):
            raise InputError(f"{folder / 'poses.csv'}: each qx, qy, qz, qw must be of length 1")
        self.poses = [pose_matrix((*r[1:4], *np.divide(r[4:], math.hypot(*r[4:])))) for r in rows]

    def frames(self, depth: bool = False, pose: bool = False, first: int = 0) -> Iterator[Frame]:
        """Yield the frames, with as much as a robot might know about them."""
        for n in range(first, len(self.stamps)):
            bgr = read_photo(self._images[n])
            frame = Frame(
                bgr,
                round(self.stamps[n] * 1e9),
                Camera.from_intrinsics(bgr.shape, self._intrinsics),
                depth=read_pixels(self._depths[n])[0] if depth else None,
                pose=self.poses[n] if pose else None,
            )
            if frame.depth is not None:
                frame.depth = in_metres(frame.depth, self._depth_scale)
            yield frame

    def rotation_error(self, rotations: list[np.ndarray]) -> float:
        """Return the mean degrees by which the frames' rotations are off after one second."""
        turned = list(itertools.accumulate(rotations, lambda total, step: step @ total))
        rooms = [pose[:3, :3] @ total for pose, total in zip(self.poses, turned, strict=True)]
        later = np.searchsorted(self.stamps, self.stamps + 0.99).tolist()
        errors = [angle(rooms[n].T @ rooms[m]) for n, m in enumerate(later) if m < len(rooms)]
        return math.degrees(np.mean(errors))


def _seconds(stamps: np.ndarray, table: Path) -> np.ndarray:
    """Return stamps as seconds from 1 on. Only one unit makes them a camera's frame times."""
    steps = np.diff(stamps)
    if (steps <= 0).any():
        n = int((steps <= 0).argmax())
        raise InputError(
            f"{table}: the stamp of pose {n + 2}, {stamps[n + 1]:.15g}, is not later than the one "
            "before. If a spreadsheet has rounded the stamps, save them with all their digits"
        )
    step = float(np.median(steps))
    unit = next((unit for unit in _UNITS if _RATES[0] <= 1 / (step * unit) <= _RATES[1]), None)
    if unit is None:
        raise InputError(
            f"{table}: stamps {step:g} apart are not those of a camera at {_RATES[0]:.0f} to "
            f"{_RATES[1]:.0f} Hz, in seconds, milliseconds, microseconds or nanoseconds"
        )
    if steps.max() * unit > _LONGEST_GAP:
        raise InputError(
            f"{table}: pose {steps.argmax() + 2} comes {steps.max() * unit:g} s after the one "
            "before; split the clip there"
        )
    seconds = 1 + (stamps - stamps[0]) * unit
    if seconds[-1] < 2:
        raise InputError(f"{table} covers {seconds[-1] - 1:.2f} s, and a clip needs at least 1 s")
    return seconds


def score_walk(walk: Walk, settings: Settings) -> dict[str, float]:
    """Run the clip with the camera alone, with depth, and with depth and poses."""
    moving, people, alone = zip(
        *(
            (r.motion.max() > _MOVING, any(target.person for target in r.targets), r.rotation)
            for r in played(walk.frames(), settings)
        ),
        strict=True,
    )
    with_depth = [result.rotation for result in played(walk.frames(depth=True), settings)]
    misses = [
        _miss(result.fixation, result.frame)
        for result in played(walk.frames(depth=True, pose=True), settings)
        if result.fixation
    ]
    starts = np.searchsorted(walk.stamps, np.arange(walk.stamps[0], walk.stamps[-1] - 2)).tolist()
    delays = [_notice(walk, first, settings) for first in starts]
    return {
        "frames with motion": float(np.mean(moving)),
        "frames with a head": float(np.mean(people)),
        "°/s off, alone": walk.rotation_error(list(alone)),
        "°/s off, depth": walk.rotation_error(with_depth),
        "within 15 cm": float(np.mean([miss <= _NEAR for miss in misses if miss >= 0] or [False])),
        **({"walker in 0.3 s": float(np.mean(np.less(delays, _SOON + 1e-3)))} if delays else {}),
    }


def _miss(fixation: Fixation, frame: Frame) -> float:
    """Return the metres to the surface at the fixation's own pixel, or NaN in a hole.

    The true pose moves both points alike, so their distance in the room is that along the ray.
    """
    assert frame.depth is not None
    scale = np.divide(frame.depth.shape, frame.bgr.shape[:2])
    row, column = (np.add((fixation.v, fixation.u), 0.5) * scale).astype(int)
    depth = frame.depth[row, column]
    return abs((fixation.range or math.inf) - depth / fixation.ray[2]) if depth > 0 else math.nan


def _notice(walk: Walk, first: int, settings: Settings) -> float:
    """Let a piece of another frame cross the view, and time the first fixation on it."""
    source = next(walk.frames(first=(first + len(walk.stamps) // 2) % len(walk.stamps)))
    assert source.camera
    height, width = source.camera.shape
    pixels = source.camera.intrinsics[0] / _WALKER[2]
    across, down = (min(round(m * pixels), min(height, width) // 2) for m in _WALKER[:2])
    top = (height - down) // 2
    middle = (width - across) // 2
    patch = source.bgr[top : top + down, middle : middle + across][::-1]
    places = {}

    def pasted() -> Iterator[Frame]:
        for frame in walk.frames(first=first):
            time = frame.stamp / 1e9 - walk.stamps[first] - _ENTERS
            left = round(width / 10 + time * _WALKER[3] * pixels)
            if time > 2 * _SOON or left + across > width:
                return
            if time >= 0:
                frame.bgr[top : top + down, left : left + across] = patch
                places[frame.stamp] = time, left
            yield frame

    for result in played(pasted(), settings):
        if (at := result.fixation) and result.frame.stamp in places:
            time, left = places[result.frame.stamp]
            if left <= at.u < left + across and top <= at.v < top + down:
                return time
    return math.inf
