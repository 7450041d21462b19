"""Minimum-jerk moves within the limits of position and speed."""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.head.trajectory import Trajectory, capped, cubic
from saliency_ros.parameters.gaze_settings import GazeSettings

CRUISE = 0.3  # seconds for which a plan goes along with a moving target, once it has caught up
BRAKE = 0.2  # seconds in which it then comes to rest, should no other plan follow
_SHORTEST = 0.16  # seconds
_LEANING = 0.3  # seconds; a longer move takes over less acceleration, or it would swing far out
_SPACING = 0.02  # seconds between points, so that a controller which does not interpolate is smooth
_MOST_POINTS = 250
_PEAK = 0.96  # of max_speed; the rest is for the controller's splines between the points
_PURSUIT = 0.6  # of max_speed; the rest is for catching up
_ACCELERATION = 12.0  # times max_speed, a second
_SHARES = np.linspace(0, 1, 17)[:, None, None, None]


class State(NamedTuple):
    """Where the head or a target is, and how it moves, in the joints' own radians."""

    position: np.ndarray
    velocity: np.ndarray = np.zeros(2)
    acceleration: np.ndarray = np.zeros(2)

    def after(self, seconds: float) -> np.ndarray:
        """Extrapolate the position at constant velocity."""
        return self.position + self.velocity * seconds


def minimum_jerk(start: State, target: State, settings: GazeSettings) -> Trajectory | None:
    """Return the quickest move from `start` that joins the target and ends at rest.

    None means that the head is too fast to turn within the limits; from rest, that never happens.
    """
    top = _PEAK * settings.max_speed
    target = State(target.position, capped(target.velocity, _PURSUIT * settings.max_speed))
    duration = max(_SHORTEST, 1.3 * math.dist(start[0], settings.limited(target[0])) / top)
    for _ in range(50):
        plan = _joining(start, target, duration, settings)
        assert plan.velocities is not None
        changes = np.diff(plan.velocities, axis=0) / np.diff(plan.times)[:, None]
        if (
            np.hypot(*plan.velocities.T).max() <= top
            and np.hypot(*changes.T).max() <= _ACCELERATION * max(settings.max_speed, 0.5)
            and np.abs(settings.limited(plan.positions) - plan.positions).max() < 1e-9
        ):
            return Trajectory(plan.times, settings.limited(plan.positions), plan.velocities)
        duration *= 1.06
    return None


def entered(
    plan: Trajectory,
    starts: np.ndarray,
    velocity: np.ndarray,
    within: float,
    settings: GazeSettings,
) -> Trajectory | None:
    """Drop a plan's first points, until a controller can safely reach the next from any start.

    joint_trajectory_controller lays a spline from the measured state to the first point. It takes
    the head's `velocity` if its hardware reports one, and otherwise zero.
    """
    assert plan.velocities is not None
    velocities = np.array([np.zeros(2), capped(velocity, _PEAK * settings.max_speed)])
    starts = starts[:, None]
    allowed = np.abs(settings.limited(starts) - starts) + 1e-3
    for first in np.flatnonzero((plan.times > 0) & (plan.times <= within)):
        end = plan.positions[first], plan.velocities[first], plan.times[first]
        positions, speeds = cubic(starts, velocities, *end, _SHARES)
        inside = (np.abs(settings.limited(positions) - positions) <= allowed).all()
        if inside and np.linalg.norm(speeds, axis=-1).max() <= 0.98 * settings.max_speed:
            return Trajectory(plan.times[first:], plan.positions[first:], plan.velocities[first:])
    return None


def _joining(start: State, target: State, duration: float, settings: GazeSettings) -> Trajectory:
    meeting = settings.limited(target.after(duration))
    coasting = CRUISE + BRAKE / 2
    velocity = (settings.limited(target.after(duration + coasting)) - meeting) / coasting
    legs = [(State(meeting, velocity), duration)]
    if velocity.any():
        legs.append((State(meeting + velocity * CRUISE, velocity), CRUISE))
        legs.append((State(meeting + velocity * coasting), BRAKE))
    times, positions, velocities = [np.zeros(1)], [start.position[None]], [start.velocity[None]]
    for end, seconds in legs:
        count = min(math.ceil(seconds / _SPACING), _MOST_POINTS)
        shares = np.arange(1, count + 1) / count
        leg = _quintic(start, end, seconds, shares[:, None])
        leg[0][-1], leg[1][-1] = end.position, end.velocity  # exactly: the last must be at rest
        times.append(times[-1][-1] + seconds * shares)
        positions.append(leg[0])
        velocities.append(leg[1])
        start = end
    return Trajectory(np.concatenate(times), np.vstack(positions), np.vstack(velocities))


def _quintic(
    start: State, end: State, duration: float, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return positions and velocities on the curve of least jerk that ends with no acceleration."""
    way, first, last = end.position - start.position, start.velocity, end.velocity
    first, last = first * duration, last * duration
    bend = start.acceleration * min(duration, _LEANING) ** 2 / 2
    terms = np.array(
        [
            first,
            bend,
            10 * way - 6 * first - 4 * last - 3 * bend,
            -15 * way + 8 * first + 7 * last + 3 * bend,
            6 * way - 3 * first - 3 * last - bend,
        ]
    )
    powers = np.arange(1, 6)
    slopes = powers * shares ** (powers - 1)
    return start.position + shares**powers @ terms, slopes @ terms / duration
