"""Pipeline, gaze and the simulated head in one loop, with no ROS and no wall clock."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.rotations import head_rotation, yaw_pitch
from saliency_ros.head.gaze import Gaze
from saliency_ros.parameters.gaze_settings import GazeSettings
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.head import Head, HeadSettings
from saliency_ros.simulation.scene import distance_to_walls

RATE = 30
EPOCH = 100.0
# A minimum-jerk move averages half of its top speed. This head crosses the view within one dwell.
LIMITS = GazeSettings(max_speed=3.0, servo_lag=0.03)
SERVO = HeadSettings(max_speed=4.0, lag=0.03)


class Sample(NamedTuple):
    """One frame. Angles are degrees; `target` indexes the scene's things, or is None."""

    time: float
    head: np.ndarray
    target: int | None
    fixated: bool
    shift: bool
    visible: set
    result: object
    range: float | None  # the true metres along the fixation's ray


def place(pose, ray):
    """Return the point on the room's walls."""
    ray = pose[:3, :3] @ ray
    return pose[:3, 3] + ray * distance_to_walls(pose[:3, 3], ray)


def thing_at(scene, time, pose, ray):
    direction = np.degrees(yaw_pitch(place(pose, ray)))
    for index, thing in enumerate(scene.things):
        if np.hypot(*(direction - thing.place(time))) <= thing.radius:
            return index
    return None


def wholly_visible(scene, time, joints, camera):
    found = set()
    for index, thing in enumerate(scene.things):
        ray = head_rotation(*joints).T @ head_rotation(*np.radians(thing.place(time)))[:, 2]
        u, v = camera.pixels(ray)[0]
        margin = 1.3 * np.radians(thing.radius) * camera.intrinsics[0]
        if margin < u < camera.width - margin and margin < v < camera.height - margin:
            found.add(index)
    return found


def run(*arguments, **options):
    return list(play(*arguments, **options))


def play(
    scene, seconds, image_delay=3, command_delay=0, *, spoil=None, steer=None, walk=0, knows=()
):
    """Yield the samples. Delays are in frames. `spoil` changes each image, and `steer` maps a
    time and a pose to steering. `knows` may hold "depth" and "pose"."""
    head, pipeline = Head(scene, replace(SERVO, walk=walk)), Pipeline()
    gaze, limits = Gaze(), LIMITS
    names = (limits.pan.joint, limits.tilt.joint)
    frames, moves = deque(), deque([None] * command_delay)
    for tick in range(round(seconds * RATE)):
        now = tick / RATE
        head.advance(now)
        gaze.see_joints(EPOCH + now, names, head.joints, limits)
        image = spoil(head.look()) if spoil else head.look()
        known = {name: getattr(head, name)() for name in knows}
        frame = Frame(image, round((EPOCH + now) * 1e9), **known)
        frames.append((now, head.joints, head.pose(), frame))
        if len(frames) <= image_delay:
            continue
        time, joints, pose, frame = frames.popleft()
        result = pipeline.step(frame, Settings(), steer(time, pose) if steer else ())
        fixation = result.fixation
        if fixation:
            gaze.see_fixation(EPOCH + time, fixation.ray)
            if fixation.shift:
                gaze.see_shift(EPOCH + time)
        moves.append(gaze.step(EPOCH + now, limits))
        if move := moves.popleft():
            head.command(move)
        target = fixation and thing_at(scene, time, pose, fixation.ray)
        shift = bool(fixation and fixation.shift)
        visible = wholly_visible(scene, time, joints, head.camera)
        metres = fixation and np.linalg.norm(place(pose, fixation.ray) - pose[:3, 3])
        yield Sample(
            time, np.degrees(joints), target, bool(fixation), shift, visible, result, metres
        )
