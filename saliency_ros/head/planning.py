"""Minimum-jerk moves within the limits of position and speed."""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.head.limits import Limits
from saliency_ros.head.trajectory import Trajectory

CRUISE = 0.3  # seconds for which a plan goes along with a moving target, once it has caught up
BRAKE = 0.2  # seconds in which it then comes to rest, should no other plan follow
_SHORTEST = 0.16  # seconds
_LEANING = 0.3  # seconds; a longer move takes over less acceleration, or it would swing far out
_SPACING = 0.02  # seconds between points, so that a controller which does not interpolate is smooth
_MOST_POINTS = 250
_PEAK = 0.96  # of max_speed; the rest is for the controller's splines between the points
_PURSUIT = 0.6  # of max_speed; the rest is for catching up
_ACCELERATION = 12.0  # times max_speed, a second


class State(NamedTuple):
    """Where the head or its goal is, and how it moves, in the joints' own radians."""

    position: np.ndarray
    velocity: np.ndarray
    acceleration: np.ndarray | float = 0.0

    def after(self, seconds: float) -> np.ndarray:
        """Extrapolate the position at constant velocity."""
        return self.position + self.velocity * seconds


def still(position: np.ndarray) -> State:
    """Return the state of resting at a position."""
    return State(position, np.zeros_like(position))


def minimum_jerk(start: State, target: State, limits: Limits) -> Trajectory | None:
    """Return the quickest move from `start` that joins the target and ends at rest.

    None means that the head is too fast to turn within the limits; from rest, that never happens.
    """
    target = State(target.position, limits.capped(target.velocity, _PURSUIT))
    way = limits.clipped(target.position) - start.position
    duration = max(_SHORTEST, 1.3 * limits.seconds(way) / _PEAK)
    sharpest = _ACCELERATION * max(limits.max_speed, 0.5)
    for _ in range(50):
        plan = _joining(start, target, duration, limits)
        assert plan.velocities is not None
        changes = np.diff(plan.velocities, axis=0) / np.diff(plan.times)[:, None]
        if (
            limits.load(plan.velocities) <= _PEAK
            and np.linalg.norm(changes, axis=1).max() <= sharpest
            and limits.excess(plan.positions).max() < 1e-9
        ):
            return Trajectory(plan.times, limits.clipped(plan.positions), plan.velocities)
        duration *= 1.06
    return None


def _joining(start: State, target: State, duration: float, limits: Limits) -> Trajectory:
    meeting = limits.clipped(target.after(duration))
    coasting = CRUISE + BRAKE / 2
    velocity = (limits.clipped(target.after(duration + coasting)) - meeting) / coasting
    legs = [(State(meeting, velocity), duration)]
    if velocity.any():
        legs.append((State(meeting + velocity * CRUISE, velocity), CRUISE))
        legs.append((still(meeting + velocity * coasting), BRAKE))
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
    way = end.position - start.position
    first = start.velocity * duration
    last = end.velocity * duration
    bend = np.broadcast_to(start.acceleration, way.shape) * min(duration, _LEANING) ** 2 / 2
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
