"""Robots' descriptions for tests, with slow and obvious kinematics that share no code with ours."""

from xml.etree import ElementTree

import numpy as np
from head_rig import Rig

from saliency_ros.simulation.head import Neck

OPTICAL = (-np.pi / 2, 0, -np.pi / 2)  # the roll, pitch and yaw of an upright optical frame
X, Y, Z = np.eye(3)


def joint(name, axis=Z, limits=(-1, 1), xyz=(0, 0, 0.1), rpy=(0, 0, 0), **more):
    """Describe a joint. `more` may hold its `kind`, its `speed` and `extra` XML."""
    lower, upper = limits
    limit = f'<limit lower="{lower}" upper="{upper}" effort="1" velocity="{more.get("speed", 5)}"/>'
    inside = f'<axis xyz="{spaced(axis)}"/>{limit}{more.get("extra", "")}'
    return name, more.get("kind", "revolute"), xyz, rpy, inside


def spaced(numbers):
    return " ".join(str(float(number)) for number in numbers)


def urdf(*joints, camera=(0.08, 0.02, 0.1), rpy=OPTICAL):
    """Put joints in series up to the frame `camera`. A `chest_camera` sits on the root."""
    rows = [("base", "chest_camera", ("chest", "fixed", (0.15, 0.05, -0.3), OPTICAL, ""))]
    parent = "base"
    for each in joints:
        rows.append((parent, f"{each[0]}_link", each))
        parent = f"{each[0]}_link"
    rows.append((parent, "camera", ("mount", "fixed", camera, rpy, "")))
    parts = [
        f'<link name="{child}"/><joint name="{name}" type="{kind}"><parent link="{parent}"/>'
        f'<child link="{child}"/><origin xyz="{spaced(xyz)}" rpy="{spaced(turn)}"/>{inside}</joint>'
        for parent, child, (name, kind, xyz, turn, inside) in rows
    ]
    head = '<?xml version="1.0" encoding="utf-8"?><robot name="test"><link name="base"/>'
    return f"{head}{''.join(parts)}</robot>"


PAN_TILT = urdf(joint("pan", Z, (-1.2, 1.2)), joint("tilt", -Y, (-0.7, 0.5)))


def random_robot(random, count=None):
    """Return a description, and its joints' names. Axes lean, and point either way."""
    layouts = ("z", "zy", "yz", "zyx", "xyz", "zyy", "zzy", "zyzy", "xyzyxzy")
    layout = random.choice([axes for axes in layouts if count in (None, len(axes))])
    joints = [
        joint(
            f"j{index}",
            axis=np.eye(3)["xyz".index(axis)] * random.choice([-1, 1]),
            limits=random.uniform(0.45, 1.6 if axis == "z" else 0.8, 2) * (-1, 1),
            xyz=random.uniform((-0.04, -0.03, 0), (0.04, 0.03, 0.12)),
            rpy=random.uniform(-0.15, 0.15, 3) / len(layout),
            speed=random.choice([0.4, 1, 5, 100]),
        )
        for index, axis in enumerate(layout)
    ]
    sideways = (0, np.pi / 2, 0) if random.rand() < 0.3 else OPTICAL
    text = urdf(*joints, camera=random.uniform((0, -0.05, 0), (0.1, 0.05, 0.18)), rpy=sideways)
    return text, [each[0] for each in joints]


def turn(axis, angle):
    cross = np.cross(np.eye(3), axis / np.linalg.norm(axis))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def numbers(element, tag, attribute):
    found = element.find(tag)
    return np.array(({} if found is None else found.attrib).get(attribute, "0 0 0").split(), float)


class Kinematics:
    def __init__(self, text):
        self._joints = {}
        for each in ElementTree.fromstring(text).findall("joint"):
            roll, pitch, yaw = numbers(each, "origin", "rpy")
            origin = np.eye(4)
            origin[:3, :3] = turn(Z, yaw) @ turn(Y, pitch) @ turn(X, roll)
            origin[:3, 3] = numbers(each, "origin", "xyz")
            self._joints[each.find("child").get("link")] = each, origin

    def pose(self, frame, positions):
        if frame not in self._joints:
            return np.eye(4)
        each, origin = self._joints[frame]
        position = positions.get(each.get("name"), 0)
        if (mimic := each.find("mimic")) is not None:
            position = positions.get(mimic.get("joint"), 0) * float(mimic.get("multiplier"))
        motion = np.eye(4)
        if position and each.get("type") == "prismatic":
            motion[:3, 3] = numbers(each, "axis", "xyz") * position
        elif position:
            motion[:3, :3] = turn(numbers(each, "axis", "xyz"), position)
        return self.pose(each.find("parent").get("link"), positions) @ origin @ motion


class DescribedRig(Rig):
    """The target's (yaw, pitch) count from where the aimed frame looks with all joints at zero."""

    def __init__(self, text, joints, target=None, settings=None, frame="camera", **more):
        settings = {"joints": joints, **(settings or {})}
        count = len(settings.get("command_joints") or joints)
        start, neck = more.pop("start", [0] * count), more.pop("neck", Neck)
        self.truth = Kinematics(more.pop("truth", text))
        super().__init__(target, settings, start, neck, **more)
        self.gaze.body.describe(text)
        self.frame = self.gaze.fixations.image_frame = frame
        self.aimed = self.settings.aim_frame or frame
        self.metres = 2.0
        self.claimed_metres = None  # the range that a camera without depth gives instead
        self.others = {}  # the positions of joints that are no part of a command
        self._zero = self.truth.pose(self.aimed, {})

    def report(self, positions):
        super().report(positions)
        self.gaze.see_joints(self.stamp, [*self.others], [*self.others.values()], self.settings)

    def pose(self, frame=None, joints=None):
        positions = zip(self.names, self.neck.joints if joints is None else joints, strict=True)
        return self.truth.pose(frame or self.aimed, {**self.others, **dict(positions)})

    def seen_from(self, frame, place):
        yaw, pitch = np.add(place, bearings(self._zero))
        point = self._zero[:3, 3] + self.metres * turn(Z, yaw) @ turn(Y, pitch) @ X
        return (np.linalg.inv(self.pose(frame)) @ [*point, 1])[:3]

    def sight(self, place):
        point = self.seen_from(self.frame, place)
        return point * self.claimed_metres / np.linalg.norm(point) if self.claimed_metres else point

    def error(self):
        """Return the degrees by which the aimed frame misses the target."""
        place = self.target(self.time) if callable(self.target) else self.target
        x, y, z = self.seen_from(self.aimed, place)
        return np.degrees(np.arctan2(np.hypot(x, y), z))


def bearings(pose):
    x, y, z = pose[:3, 2]
    return np.array([np.arctan2(y, x), -np.arcsin(z)])
