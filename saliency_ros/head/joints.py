"""What the joint states say about the head, and when they cannot be believed."""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.head.joint_history import JointHistory
from saliency_ros.parameters.gaze_settings import GazeSettings, Pan, Tilt

_BEYOND = math.pi / 2  # a joint may stand outside the limits set here, but not by this much
_RECENT = 0.2  # seconds over which rest and scatter are judged
_REST = 0.005  # radians, a few steps of a coarse encoder
_SLOPE = 0.03  # seconds over which velocity is measured


class Reading(NamedTuple):
    """The head's latest state. `scatter` is how far recent samples lie off a smooth path."""

    position: np.ndarray
    velocity: np.ndarray
    age: float
    scatter: np.ndarray
    at_rest: bool


class Joints:
    """The histories of the head's joints, by name."""

    def __init__(self) -> None:
        self._histories: dict[str, JointHistory] = defaultdict(JointHistory)

    def add(
        self,
        now: float,
        stamp: float,
        names: Sequence[str],
        positions: Sequence[float],
        wanted: Collection[str],
    ) -> None:
        """Take the `wanted` joints from a JointState, which may hold any of them or none."""
        for name, position in zip(names, positions, strict=False):
            if name in wanted:
                self._histories[name].add(now, stamp, position)

    def position(self, name: str, now: float, settings: GazeSettings) -> float:
        """Return a joint's latest position, or raise InputError if it cannot be believed."""
        if (history := self._histories.get(name)) is None:
            raise InputError(f"joint_states has no position for '{name}'")
        check_age(f"joint state of '{name}'", history.stamp, now, settings)
        if not abs(history.position) < 1e6:
            raise InputError(f"the position of '{name}' is {history.position:g}")
        if abs(now - history.jumped) < max(settings.timeout, _RECENT):
            raise InputError(f"'{name}' jumps: has joint_states two publishers for it?")
        return history.position

    def read(self, now: float, settings: GazeSettings) -> Reading:
        """Return the state of pan and tilt, or raise InputError if it cannot be believed."""
        for name in settings.joint_names:
            self.position(name, now, settings)
        columns = []
        for axis in settings.axes:
            history = self._histories[axis.joint]
            _check_range(axis, history.position)
            stamps, positions = history.since(history.stamp - _RECENT).T
            earlier = np.interp(stamps[-1] - _SLOPE, stamps, positions)
            bends = np.abs(np.diff(positions, 2)) / 2
            velocity = (history.position - earlier) / _SLOPE
            age, travel = max(now - history.stamp, 0), np.ptp(positions)
            columns.append((history.position, velocity, age, bends.max(initial=0), travel))
        position, velocity, ages, scatter, travels = np.array(columns).T
        return Reading(position, velocity, ages.max(), scatter, travels.max() < _REST)

    def at(self, stamps: np.ndarray, settings: GazeSettings) -> np.ndarray:
        """Interpolate (pan, tilt) at each stamp, along a new last axis."""
        tables = (self._histories[axis.joint].since(stamps.min()) for axis in settings.axes)
        return np.stack([np.interp(stamps, *table.T) for table in tables], -1)

    def span(self, now: float, settings: GazeSettings) -> tuple[float, float]:
        """Return the first and last stamp that both joints cover, within `timeout` of now."""
        histories = [self._histories[axis.joint] for axis in settings.axes]
        first = max(history.since(now - settings.timeout)[0, 0] for history in histories)
        return first, min(history.stamp for history in histories)

    def reported(self, seconds: float, settings: GazeSettings) -> list[np.ndarray]:
        """Return, for pan and for tilt, every position that a publisher has lately claimed."""
        return [np.array(self._histories[axis.joint].reported(seconds)) for axis in settings.axes]


def corners(pans: np.ndarray, tilts: np.ndarray) -> np.ndarray:
    """Return the four corners of the box that holds these positions."""
    return np.array(list(itertools.product(*((a.min(), a.max()) for a in (pans, tilts)))))


def check_age(what: str, stamp: float, now: float, settings: GazeSettings) -> None:
    """Refuse an input whose stamp is more than `timeout` from now."""
    if abs(now - stamp) <= settings.timeout:
        return
    if not stamp:
        raise InputError(f"the {what} has a zero stamp: its source must stamp its messages")
    raise InputError(
        f"the {what} is stale: its stamp is {now - stamp:.1f} s from this node's clock (check that "
        "its source runs, and use_sim_time; or raise `timeout` for a slow source)"
    )


def _check_range(axis: Pan | Tilt, position: float) -> None:
    if not axis.min - _BEYOND <= position <= axis.max + _BEYOND:
        raise InputError(
            f"the position of '{axis.joint}' is {position:g}, far outside its limits of "
            f"{axis.min:g} to {axis.max:g}: check them, and that joint_states is in radians"
        )
