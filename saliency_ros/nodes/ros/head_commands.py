"""A head's commands as messages, for each value of the `command` parameter."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from saliency_ros.base.errors import InputError
from saliency_ros.head.trajectory import Trajectory
from saliency_ros.parameters.gaze_settings import GazeSettings

COMMAND_TYPES = {
    "joint_trajectory": JointTrajectory,
    "position_array": Float64MultiArray,
    "joint_state": JointState,
}


def command_message(
    command: Trajectory, settings: GazeSettings, held: Mapping[str, float], now: Callable[[], Any]
) -> Any:
    """Wrap a command. The controller's other joints stay at their positions in `held`."""
    names = list(settings.joint_names)

    def ordered(ours: np.ndarray, others: Mapping[str, float]) -> list[float]:
        values = {**others, settings.pan.joint: ours[0], settings.tilt.joint: ours[1]}
        return [float(values[name]) for name in names]

    if settings.command == "position_array":
        return Float64MultiArray(data=ordered(command.goal, held))
    if settings.command == "joint_state":
        state = JointState(name=names, position=ordered(command.goal, held))
        state.header.stamp = now()
        return state
    points = []
    for index, time in enumerate(command.times):
        sec, nanosec = divmod(round(time * 1e9), 10**9)
        point = JointTrajectoryPoint(time_from_start=Duration(sec=sec, nanosec=nanosec))
        point.positions = ordered(command.positions[index], held)
        if command.velocities is not None:
            point.velocities = ordered(command.velocities[index], dict.fromkeys(names, 0.0))
        points.append(point)
    # The stamp stays zero, which means now; with the image's, the move would end in the past.
    return JointTrajectory(joint_names=names, points=points)


def read_trajectory(message: JointTrajectory, joints: list[str]) -> Trajectory:
    """Unwrap a trajectory for these joints, or refuse it as joint_trajectory_controller does."""
    points = message.points
    if sorted(message.joint_names) != sorted(joints) or not points:
        raise InputError(f"it needs points for exactly {joints}")
    order = [message.joint_names.index(name) for name in joints]

    def table(rows: list[Any]) -> np.ndarray:
        if any(len(row) != len(joints) for row in rows) or not np.isfinite(rows).all():
            raise InputError("each point needs one finite number for each joint")
        return np.array(rows)[:, order]

    times = np.array([p.time_from_start.sec + p.time_from_start.nanosec / 1e9 for p in points])
    if times[0] < 0 or (np.diff(times) <= 0).any():
        raise InputError("the times of its points must increase")
    positions, velocities = table([point.positions for point in points]), None
    if all(point.velocities for point in points):
        velocities = table([point.velocities for point in points])
        if np.abs(velocities[-1]).max() > np.finfo(np.float32).eps:
            raise InputError("its last point must have no velocity")
    return Trajectory(times, positions, velocities)
