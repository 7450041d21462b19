"""The parameters of the gaze node."""

import difflib
import math
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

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
    on_tilt: bool = parameter(False, "Whether it rides on the tilt joint, instead of carrying it")


@dataclass(frozen=True)
class Tilt:
    """The joint that turns the head up and down."""

    joint: str = parameter("head_tilt_joint", "Name of the tilt joint")
    sign: int = parameter(1, "1 if positive looks down, -1 if up", choices=(1, -1))
    centre: float = parameter(0.0, "Position at which it looks level, in radians", _ANGLES)
    min: float = parameter(-0.5, "Lowest position to command, in radians", _ANGLES)
    max: float = parameter(0.5, "Highest position to command, in radians", _ANGLES)


@dataclass(frozen=True)
class Mounting:
    """How the camera sits in the head."""

    roll: float = parameter(
        0.0,
        "Radians about the optical axis; at 1.5708 the image's top is the robot's right",
        _ANGLES,
    )
    frame: str = parameter("", "The only frame_id that a fixation may have; empty for the images'")


@dataclass(frozen=True)
class GazeSettings:
    """The head's joints and limits, and when it moves."""

    pan: Pan = Pan()
    tilt: Tilt = Tilt()
    camera: Mounting = Mounting()
    command: str = parameter(
        "joint_trajectory",
        "The kind of message that the controller takes",
        choices=("joint_trajectory", "position_array", "joint_state"),
    )
    command_joints: str = parameter(
        "", "All of the controller's joints in its order, with commas; empty for pan, tilt"
    )
    enabled: bool = parameter(True, "Whether it commands the head; `~/enable` sets this too")
    max_speed: float = parameter(1.5, "Radians a second, for both joints together", (0.01, 20))
    dead_band: float = parameter(0.008, "Radians of error that start no move", (0, 0.5))
    timeout: float = parameter(0.5, "Seconds after which an input is stale", (0.01, 5))
    patience: float = parameter(
        3.0, "Seconds at a limit, or with no fixation, before the head turns back", (0.1, 3600)
    )
    servo_lag: float = parameter(0.1, "Seconds by which the joints trail their command", (0, 2))

    @property
    def axes(self) -> tuple[Pan, Tilt]:
        """Both joints, in the order of every array of positions."""
        return self.pan, self.tilt

    @cached_property
    def joint_names(self) -> tuple[str, ...]:
        """The joints of a command, in its order."""
        return tuple(re.findall(r"[^,\s]+", self.command_joints)) or (
            self.pan.joint,
            self.tilt.joint,
        )

    @property
    def streams(self) -> bool:
        """Whether the controller takes bare positions, so that a move is a stream of them."""
        return self.command != "joint_trajectory"

    @property
    def controller(self) -> tuple[object, ...]:
        """All that says to whom commands go."""
        return self.command, self.pan.joint, self.tilt.joint, self.joint_names

    @cached_property
    def conflict(self) -> str:
        """How the values contradict each other, if they do. They may while being set one by one."""
        for name, axis in (("pan", self.pan), ("tilt", self.tilt)):
            if axis.min > axis.max:
                return f"{name}.min ({axis.min}) is above {name}.max ({axis.max})"
            if axis.joint not in self.joint_names:
                return f"command_joints lacks {name}.joint ('{axis.joint}')"
        if self.pan.joint == self.tilt.joint:
            return f"pan.joint and tilt.joint are both '{self.pan.joint}'"
        if len(set(self.joint_names)) < len(self.joint_names):
            return f"command_joints names a joint twice: {self.command_joints}"
        if abs(self.forward()[1] - self.tilt.centre) > math.pi / 2:
            return (
                f"tilt.min and tilt.max are over 90° from tilt.centre ({self.tilt.centre}): "
                "set that to the position at which the camera looks level"
            )
        return ""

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
    if name.startswith(("command", "camera")) and not re.fullmatch(r"camera.rol+", name):
        return False  # many nodes have such names, and none of ours is a limit
    limit = re.fullmatch(r"(pan|tilt)(\..*|_(min|max|lim).*)|max_?(speed|vel|velocity)", name)
    return bool(limit or difflib.get_close_matches(name, known, cutoff=0.85))
