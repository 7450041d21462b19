"""The parameters of the gaze node."""

import difflib
import math
import re
from dataclasses import dataclass

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.parameters.definitions import definitions, parameter

_ANGLES = (-2 * math.pi, 2 * math.pi)


@dataclass(frozen=True)
class Pan:
    """The joint that turns the head left and right."""

    joint: str = parameter("head_pan_joint", "Name of the pan joint")
    sign: int = parameter(1, "1 if positive turns left, -1 if right", choices=(1, -1))
    centre: float = parameter(0.0, "Position at which it faces forward, in radians", _ANGLES)
    min: float = parameter(-1.0, "Lowest position to command, in radians", _ANGLES)
    max: float = parameter(1.0, "Highest position to command, in radians", _ANGLES)


@dataclass(frozen=True)
class Tilt:
    """The joint that rides on the pan joint and turns the head up and down."""

    joint: str = parameter("head_tilt_joint", "Name of the tilt joint")
    sign: int = parameter(1, "1 if positive looks down, -1 if up", choices=(1, -1))
    centre: float = parameter(0.0, "Position at which it looks level, in radians", _ANGLES)
    min: float = parameter(-0.5, "Lowest position to command, in radians", _ANGLES)
    max: float = parameter(0.5, "Highest position to command, in radians", _ANGLES)


@dataclass(frozen=True)
class GazeSettings:
    """The head's joints and limits, and when it moves."""

    pan: Pan = Pan()
    tilt: Tilt = Tilt()
    enabled: bool = parameter(True, "Whether it commands the head; `~/enable` sets this too")
    max_speed: float = parameter(1.5, "Radians a second, for both joints together", (0.01, 20))
    dead_band: float = parameter(0.008, "Radians of error that start no move", (0, 0.5))
    timeout: float = parameter(0.5, "Seconds after which an input is stale", (0.01, 5))
    patience: float = parameter(3.0, "Seconds at a limit before the head turns back", (0.1, 3600))

    def __post_init__(self) -> None:
        for name, axis in (("pan", self.pan), ("tilt", self.tilt)):
            if axis.min > axis.max:
                raise InputError(f"{name}.min ({axis.min}) is above {name}.max ({axis.max})")
        if self.pan.joint == self.tilt.joint:
            raise InputError(f"pan.joint and tilt.joint are both '{self.pan.joint}'")

    @property
    def axes(self) -> tuple[Pan, Tilt]:
        """Both joints, in the order of every array of positions."""
        return self.pan, self.tilt

    def check_centre(self) -> None:
        """Refuse to move by a wrong centre. Setting one is allowed, as limits come one by one."""
        if abs(self.forward()[1] - self.tilt.centre) > math.pi / 2:
            raise InputError(
                f"tilt.min and tilt.max are over 90° from tilt.centre ({self.tilt.centre}): "
                "set that to the position at which the camera looks level"
            )

    def limited(self, joints: np.ndarray) -> np.ndarray:
        """Return the nearest (pan, tilt) within the limits."""
        return np.clip(joints, (self.pan.min, self.tilt.min), (self.pan.max, self.tilt.max))

    def forward(self) -> np.ndarray:
        """Return the (pan, tilt) within the limits that comes nearest to facing forward."""
        return self.limited(np.array([self.pan.centre, self.tilt.centre]))


def may_be_a_limit(name: str) -> bool:
    """Tell a slip in one of these names from another node's parameter in a shared file."""
    name, known = name.lower(), definitions(GazeSettings)
    if name.startswith(tuple(f"{ours}_" for ours in known)):  # such as Nav2's max_speed_xy
        return False
    limit = re.fullmatch(r"(pan|tilt)(\..*|_(min|max|lim).*)|max_?(speed|vel|velocity)", name)
    return bool(limit or difflib.get_close_matches(name, known, cutoff=0.85))
