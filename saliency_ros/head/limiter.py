"""The last gate, which every command passes.

It knows the limits, the measured state and the commands that it has let through, and nothing of
targets or modes. Whatever it is handed, what it returns keeps the limits of position and speed
from wherever the joints may really be.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from saliency_ros.head.joints import Reading
from saliency_ros.head.limits import LATENCY, PERIOD, SERVO_LAG, STEADY_ERROR, Limits, apart
from saliency_ros.head.trajectory import EasedGoal, Move, Setpoint, Trajectory, cubic

_SHARES = np.linspace(0, 1, 17)[:, None, None, None]  # of a spline, at which it is checked
_EASED_PEAK = 2.0  # a minimum-jerk move peaks at 1.875 times its mean speed
_PULL = 3.0  # how many times faster than a joint has been seen to follow it may be led
_SLOWEST_STREAM = 0.1  # seconds between positions
_SETTLING = 2.0  # seconds past a trajectory's end, after which it moves the head no more


class _Sent(NamedTuple):
    began: float
    path: Trajectory  # from the measured position on
    limits: Limits


class Limiter:
    """`servo_lag` is the seconds by which joints that follow trail their command."""

    def __init__(self, limits: Limits, servo_lag: float) -> None:
        self.limits = limits
        self.servo_lag = servo_lag
        self.setpoint: np.ndarray | None = None  # the last that was let through
        self._streamed = -math.inf  # when that was
        self._sent: deque[_Sent] = deque(maxlen=4)  # any of them may have been lost
        self._stops: deque[float] = deque(maxlen=3)  # the times of those since the last trajectory

    @property
    def easing(self) -> float:
        """The seconds of the lag that are the driver's, which then smooths whatever it is sent."""
        return max(self.servo_lag - SERVO_LAG, 0)

    @property
    def stream_period(self) -> float:
        """Seconds between streamed positions. A driver that eases starts afresh with each."""
        return min(PERIOD + self.easing / 3, _SLOWEST_STREAM)

    def admit(self, now: float, command: Trajectory, head: Reading) -> Trajectory | None:
        """Return the command, cut short or slowed as far as need be, or None to refuse it."""
        if not np.isfinite(command.positions).all() or not all(map(len, head.claims)):
            return None
        if not 0 <= command.duration < math.inf:
            return None
        if isinstance(command, Setpoint):
            return self._setpoint(now, command, head)
        if isinstance(command, EasedGoal):
            return self._eased_goal(command, head)
        if isinstance(command, Move):
            return self._move(now, command, head)
        return self._trajectory(now, command, head)

    def has_left_behind(self, now: float, head: Reading) -> bool:
        """Tell whether the last trajectory has run away from limp joints, or was lost."""
        if not self._sent or head.doubt:
            return False
        began, path, _ = self._sent[-1]
        passed = path.position(now - began - head.age - np.array([0, LATENCY]))
        leads = np.clip(head.position, passed.min(0), passed.max(0)) - head.position
        return now - began > head.age and bool((np.abs(leads) > self._leash(leads, head)).any())

    def shift_clock(self, seconds: float) -> None:
        """Keep up with a clock that has jumped."""
        self._streamed += seconds
        for index, sent in enumerate(list(self._sent)):
            self._sent[index] = sent._replace(began=sent.began + seconds)

    def stream_start(self, head: Reading) -> np.ndarray | None:
        """Return where a stream stands: at its last position, or at the joints that have left it.

        None means that the joint states do not agree on where that is.
        """
        lowest, highest = head.bounds
        if head.doubt or head.scatter.max() > STEADY_ERROR / 2:
            return self.setpoint
        if self.setpoint is None:
            return head.position if apart(lowest, highest) <= STEADY_ERROR else None
        nearest = np.clip(self.setpoint, lowest, highest)
        trail = self.easing if head.at_rest else self.servo_lag + head.age
        left = np.abs(self.setpoint - nearest) > (
            STEADY_ERROR + self.limits.top_speeds * (trail + 2 * PERIOD)
        )
        return np.where(left, nearest, self.setpoint)

    def possible_starts(self, now: float, head: Reading) -> np.ndarray:
        """List the places at which the head may be when a command from now arrives."""
        unseen = head.age + LATENCY
        ways = [head.velocity * unseen]
        for began, path, _ in self._sent:
            if now < began + path.duration + _SETTLING:
                then, soon = path.position(np.array([-head.age, LATENCY]) + now - began)
                ways.append(soon - then)
        if self._sent and not self._stops and not head.at_rest:
            # A controller that does not interpolate may step to the running command.
            ways.append(self._sent[-1].path.position(now - self._sent[-1].began) - head.position)
        # A servo sags by its steady error at each stop, which the joint states may not show yet.
        sags = sum(0 <= now - time < unseen + 2 * self.servo_lag for time in self._stops)
        doubt = head.scatter + STEADY_ERROR * sags
        moved = [head.position + self.limits.capped(way, unseen) for way in ways]
        return np.vstack([*moved, head.position - doubt, head.position + doubt, head.bounds])

    def _leash(self, leads: np.ndarray, head: Reading) -> np.ndarray:
        """Return how far a command may lead each joint: hardly at all, until it is seen to follow.

        A limp joint leaps across this distance when its torque returns. A driver that eases would
        only creep on so short a leash, so it always gets the lead that its easing takes up.
        """
        following = np.maximum(head.velocity * np.sign(leads), head.drift * np.sign(leads))
        speeds = np.clip(_PULL * following, 0, self.limits.top_speeds)
        step = self.limits.top_speeds * PERIOD / math.sqrt(len(leads))
        trail = speeds * (self.servo_lag + head.age)
        eased = self.limits.top_speeds * self.easing / math.sqrt(len(leads))
        return STEADY_ERROR + step + np.maximum(trail, eased)

    def _setpoint(self, now: float, command: Setpoint, head: Reading) -> Setpoint | None:
        """Step from the last position towards the wanted one, but stay near the joints."""
        limits = self.limits
        if (start := self.stream_start(head)) is None:
            return None
        wanted = limits.clipped(command.goal)
        if not head.doubt:
            lowest, highest = head.bounds
            leash = self._leash(wanted - head.position, head)
            wanted = np.clip(wanted, lowest - leash, highest + leash)
            if self.easing:  # The joints are far behind, so to give up a lead only slows them.
                nearest = np.clip(start, lowest, highest)
                start = np.clip(wanted, np.minimum(start, nearest), np.maximum(start, nearest))
        seconds = min(command.duration, max(now - self._streamed, 0), self.stream_period + PERIOD)
        self._streamed = now
        self.setpoint = start + limits.capped(wanted - start, seconds)
        return Setpoint(self.setpoint, seconds)

    def _eased_goal(self, command: EasedGoal, head: Reading) -> EasedGoal | None:
        """Keep the goal so near that the controller's own curve to it is slow enough."""
        start = self.setpoint
        if not head.doubt:
            # Of the claims, the one farthest from the goal allows least.
            lowest, highest = head.bounds
            start = np.where(command.goal > head.position, lowest, highest)
        if start is None:
            return None
        way = self.limits.clipped(command.goal) - start
        goal = start + self.limits.capped(way, command.duration / _EASED_PEAK)
        self.setpoint = goal
        return EasedGoal(goal, command.duration)

    def _move(self, now: float, command: Move, head: Reading) -> Move:
        """Give a straight move the time that it needs from any place that anyone has reported."""
        limits = self.limits
        goal = limits.clipped(command.goal)
        way = np.minimum(np.abs(head.bounds - goal).max(0), 2 * math.pi)
        unseen = LATENCY + head.age
        if head.doubt and self._sent:
            unseen += min(now - self._sent[-1].began, self._sent[-1].path.duration)
        # The head may still be moving as fast as earlier limits allowed.
        earlier = [(sent.limits.top_speeds / limits.top_speeds).max() for sent in self._sent]
        duration = limits.seconds(way + STEADY_ERROR) + unseen * max([1, *earlier])
        self._stops.append(now)
        return type(command)(goal, max(duration, command.duration))

    def _trajectory(self, now: float, command: Trajectory, head: Reading) -> Trajectory | None:
        """Check each spline, and above all the first, which the controller lays by itself.

        That one starts from the measured state, with its velocity or else with none.
        """
        limits = self.limits
        times, positions, velocities = command.times, command.positions, command.velocities
        if head.doubt or velocities is None or velocities[-1].any():
            return None
        if limits.excess(positions).any() or (np.diff(times, prepend=0) <= 0).any():
            return None
        starts = self.possible_starts(now, head)[:, None]
        entries = np.array([np.zeros_like(head.velocity), limits.capped(head.velocity, 0.96)])
        passed, speeds = cubic(starts, entries, positions[0], velocities[0], times[0], _SHARES)
        if (limits.excess(passed) > limits.excess(starts) + 1e-3).any():
            return None
        if not limits.load(np.abs(speeds).max(axis=1)) <= 0.98:
            return None
        if len(times) > 1:
            ends = positions[:-1], velocities[:-1], positions[1:], velocities[1:]
            passed, speeds = cubic(*ends, np.diff(times)[:, None], _SHARES[::2, 0])
            if not (limits.load(speeds) <= 1 and limits.excess(passed).max() <= 1e-3):
                return None
        path = Trajectory(np.append(0, times), np.vstack([head.position, positions]))
        self._sent.append(_Sent(now, path, limits))
        self._stops.clear()
        return command
