"""Commands for a controller's joints, in its order. Positions are radians, and times seconds."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Points to pass at these times from now: by cubic splines, or without velocities by lines."""

    times: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray | None = None

    @property
    def goal(self) -> np.ndarray:
        """Where it ends."""
        return self.positions[-1]

    @property
    def duration(self) -> float:
        """When it ends."""
        return float(self.times[-1])

    def position(self, time: float | np.ndarray) -> np.ndarray:
        """Interpolate the points; the first and the last hold before and after."""
        return interpolated(time, self.times, self.positions)

    def velocity(self, time: float) -> np.ndarray:
        """Interpolate the velocities, which are zero where there are none."""
        if self.velocities is None:
            return np.zeros_like(self.goal)
        return interpolated(time, self.times, self.velocities)


class Move(Trajectory):
    """One point, which a controller approaches in a straight line from wherever the head is."""

    def __init__(self, goal: np.ndarray, duration: float) -> None:
        super().__init__(np.array([duration]), np.array([goal], float))


class Cancel(Move):
    """An end to the running move, which leaves the head at about this point."""


class Setpoint(Move):
    """A bare position, to which a controller jumps. It comes `duration` after the one before."""


class EasedGoal(Move):
    """A bare position, which a controller approaches along a minimum-jerk curve of `duration`."""


def interpolated(time: float | np.ndarray, times: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Interpolate each column linearly."""
    return np.stack([np.interp(time, times, column) for column in rows.T], -1)


def cubic(
    start: np.ndarray,
    start_velocity: np.ndarray,
    end: np.ndarray,
    end_velocity: np.ndarray,
    duration: float | np.ndarray,
    share: float | np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the position and velocity at a share of a cubic Hermite spline. Arrays broadcast."""
    mean = (end - start) / duration
    second = 3 * mean - 2 * start_velocity - end_velocity
    third = start_velocity + end_velocity - 2 * mean
    position = start + duration * share * (start_velocity + share * (second + share * third))
    return position, start_velocity + share * (2 * second + 3 * share * third)
