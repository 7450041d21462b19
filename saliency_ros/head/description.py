"""A robot's joints and frames, from its URDF and from the frames that `/tf_static` adds."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np
from urdf_parser_py.urdf import URDF

from saliency_ros.base.errors import InputError
from saliency_ros.geometry.transforms import pose_matrix
from saliency_ros.head.linkage import Joint, rigid

MAX_CHARACTERS = 2**24
_KINEMATICS = ("parent", "child", "origin", "axis", "limit", "safety_controller", "mimic")
_MOVING = ("revolute", "continuous", "prismatic")

StaticFrames = Mapping[str, tuple[str, tuple[float, ...]]]  # each child's parent, and pose in it


class Path(NamedTuple):
    """The moving joints from the root to a frame, and that frame's pose after the last of them."""

    joints: list[Joint]
    tip: np.ndarray


class Range(NamedTuple):
    """A joint's limits; infinite where the description gives none."""

    lower: float = -math.inf
    upper: float = math.inf
    speed: float = math.inf


class Description:
    """A parsed URDF."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InputError("robot_description is over the limit of 16 MiB")
        try:
            joints = URDF.from_xml_string(_only_kinematics(text)).joints
        except Exception as error:  # The parser raises plain Exception and AssertionError.
            cause = " ".join(str(error).split())
            raise InputError(f"robot_description is not valid URDF: {cause:.300}") from None
        self._by_name = {joint.name: joint for joint in joints}
        self._by_child = {joint.child: joint for joint in joints}
        self._links = {*self._by_child, *(joint.parent for joint in joints)}

    def __contains__(self, joint: str) -> bool:
        return joint in self._by_name

    def range(self, name: str) -> Range:
        """Return the range in which a joint, and each one that mimics it, keeps its limits."""
        if name not in self._by_name:
            return Range()
        lower, upper, speed = _own_range(self._by_name[name])
        for follower in self._by_name.values():
            leader, multiplier, offset = _drive(follower)
            if not (follower.mimic and leader == name and multiplier):
                continue
            own = _own_range(follower)
            if own.lower < own.upper:  # Exporters leave zeros for a joint that nobody commands.
                ends = (own.lower - offset) / multiplier, (own.upper - offset) / multiplier
                lower = max(lower, min(ends))
                upper = min(upper, max(ends))
                speed = min(speed, own.speed / abs(multiplier))
        return Range(lower, upper, speed)

    def anchor(self, frame: str, static: StaticFrames) -> tuple[str, np.ndarray]:
        """Return the nearest link of the description above a frame, and the frame's pose in it."""
        link, pose = frame, np.eye(4)
        for _ in range(len(static) + 1):
            if link in self._links:
                return link, pose
            if link not in static:
                break
            link, step = static[link]
            pose = pose_matrix(step) @ pose
        likely = [name for name in sorted(self._links) if "optical" in name or "cam" in name]
        raise InputError(
            f"the frame '{frame}' is not in robot_description, and /tf_static does not join it to "
            f"a link there (the cameras' links may be: {', '.join(likely[:12]) or 'none'})"
        )

    def path(self, frame: str, static: StaticFrames) -> Path:
        """Return the way from the root to a frame, with fixed joints folded into the others."""
        link, mount = self.anchor(frame, static)
        upwards: list[Any] = []
        while joint := self._by_child.get(link):
            if len(upwards) > len(self._by_child):
                raise InputError(f"robot_description has a loop at '{joint.name}'")
            upwards.append(joint)
            link = joint.parent
        joints, pose = [], np.eye(4)
        for joint in reversed(upwards):
            pose = pose @ _origin(joint)
            if joint.type in _MOVING:
                joints.append(_moving(joint, pose))
                pose = np.eye(4)
        return Path(joints, pose @ mount)


def _only_kinematics(text: str) -> str:
    """Drop all else, because the parser refuses transmissions that robots really have."""
    robot = ElementTree.Element("robot", name="robot")
    for joint in ElementTree.fromstring(text.strip()).findall("{*}joint"):
        for part in joint:
            part.tag = part.tag.rpartition("}")[2]  # Some xacro files leave a default namespace.
        kept = ElementTree.SubElement(robot, "joint")
        kept.attrib = {key: joint.attrib[key] for key in ("name", "type") if key in joint.attrib}
        kept.extend([part for part in joint if part.tag in _KINEMATICS])
    return ElementTree.tostring(robot, "unicode")


def _own_range(joint: Any) -> Range:
    """Return the narrower of a joint's hard and soft limits."""
    if joint.limit is None:
        return Range()
    # The parser gives zeros for absent soft limits, and exporters write 0 or -1 for a speed.
    lower, upper = joint.limit.lower, joint.limit.upper
    if joint.type == "continuous":
        lower, upper = -math.inf, math.inf
    soft = joint.safety_controller
    if soft and soft.soft_lower_limit < soft.soft_upper_limit:
        lower = max(lower, soft.soft_lower_limit)
        upper = min(upper, soft.soft_upper_limit)
    return Range(lower, upper, joint.limit.velocity if joint.limit.velocity > 0 else math.inf)


def _drive(joint: Any) -> tuple[str, float, float]:
    """Return the joint whose position sets this one's, with the multiplier and the offset."""
    if not (mimic := joint.mimic):
        return joint.name, 1.0, 0.0
    return mimic.joint, 1.0 if mimic.multiplier is None else mimic.multiplier, mimic.offset or 0.0


def _origin(joint: Any) -> np.ndarray:
    if joint.origin is None:
        return np.eye(4)
    if not np.isfinite([*joint.origin.rpy, *joint.origin.xyz]).all():
        raise InputError(f"the origin of '{joint.name}' in robot_description is not finite")
    roll, pitch, yaw = (
        cv2.Rodrigues(turn)[0] for turn in np.diag(np.array(joint.origin.rpy, float))
    )
    return rigid(yaw @ pitch @ roll, joint.origin.xyz)


def _moving(joint: Any, origin: np.ndarray) -> Joint:
    axis = np.array(joint.axis or (1, 0, 0), float)
    if axis.shape != (3,) or not 1e-9 < np.linalg.norm(axis) < math.inf:
        raise InputError(f"the axis of '{joint.name}' in robot_description has no direction")
    name, multiplier, offset = _drive(joint)
    return Joint(
        name=name,
        origin=origin,
        axis=axis / np.linalg.norm(axis),
        slides=joint.type == "prismatic",
        multiplier=multiplier,
        offset=offset,
    )
