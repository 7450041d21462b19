"""Getting moves and stops to a controller, never faster than `max_speed` from the real head."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from saliency_ros.head.joints import Joints, Reading, corners
from saliency_ros.head.planning import State, entered, minimum_jerk
from saliency_ros.head.trajectory import Move, Trajectory, capped
from saliency_ros.parameters.gaze_settings import GazeSettings

PERIOD = 0.02  # seconds between the calls of `command`, and so between streamed positions
STEADY_ERROR = 0.03  # radians that a servo may rest from its command
FAR = 0.1  # radians, more than any servo leaves as its steady error
_LATENCY = 0.07  # seconds that a command may take to reach the controller
_BLEND = 0.6  # of max_speed; a spline that starts from no velocity overshoots by a third
_ENTRY = 0.14  # seconds within which a trajectory should have its first point
_REPEAT = 0.1  # seconds between stops
_STOPS = 3  # that are always sent, since any may be lost
_SETTLING = 2.0  # seconds past a move's end, after which any movement is someone else's


@dataclass
class _Stop:
    goal: np.ndarray
    speed: float  # the most at which the head may have been moving
    count: int = 0
    checked: float = -math.inf
    distance: float = math.inf  # of the head from the goal, when last checked
    nearest: float = math.inf  # the least that it has been since the last stop was sent


class Drive:
    """`plan` began at the time `began`; `settings` name the joints and the controller it is for."""

    def __init__(self, joints: Joints, settings: GazeSettings) -> None:
        self.settings = settings
        self.plan: Trajectory | None = None
        self.began = self.busy_until = -math.inf  # no new plan should come before the latter
        self.moving = False  # whether a command of ours may still be moving the head
        self._joints = joints
        self._sent: deque[tuple[float, Trajectory]] = deque(maxlen=4)  # any may have been lost
        self._end = -math.inf
        self._unsent: Trajectory | None = None
        self._stop: _Stop | None = None
        self._setpoint: np.ndarray | None = None  # the last streamed position
        self._streamed = -math.inf

    @property
    def stopping(self) -> bool:
        """Whether a stop has begun, and has neither been sent often enough nor seen to work."""
        return self._stop is not None and (
            self._stop.count < _STOPS or self._stop.distance > STEADY_ERROR
        )

    def shift_clock(self, seconds: float) -> None:
        """Keep up with a clock that has jumped."""
        self.began, self.busy_until = self.began + seconds, self.busy_until + seconds
        self._end, self._streamed = self._end + seconds, self._streamed + seconds
        self._sent.clear()
        if self._stop:
            self._stop.checked += seconds

    def move(self, now: float, target: State, head: Reading) -> None:
        """Plan a move that blends in from the present one."""
        streams = self.settings.streams
        plan = self._streamed_plan(now, target, head) if streams else self._entry(now, target, head)
        if plan is None:
            self.stop(now, head)
            return
        self.plan, self.began, self.moving, self._stop = plan, now, True, None
        self.busy_until = now + 0.06 + (self._unsent.times[0] if self._unsent else 0)
        self._end = max(self._end, now + plan.duration)
        self._sent.append((now, plan))

    def stop(self, now: float, head: Reading | None, limits: GazeSettings | None = None) -> None:
        """Begin to stop the head, if it may be moving, and within new `limits` if there are any.

        `head` is None while the joint states cannot be believed.
        """
        speed, self.settings = self.settings.max_speed, limits or self.settings
        if self._stop:
            if limits:
                goal = limits.limited(self._stop.goal)
                self._stop = _Stop(goal, max(speed, self._stop.speed))
        elif self.moving and self.plan:
            planned = self.plan.position(now - self.began)
            if self.settings.streams and self._setpoint is not None:
                planned = self._setpoint
            self._stop = _Stop(self.settings.limited(self._whereabouts(planned, head)), speed)
            self._end = max(self._end, now)
        self.plan = self._unsent = None

    def command(self, now: float, head: Reading | None) -> Trajectory | None:
        """Return what to send now, if anything."""
        if not self.moving:
            return None
        command, self._unsent = self._unsent, None
        if self._stop:
            command = self._repeated_stop(now, self._stop, head)
        if self.settings.streams:
            command = self._next_position(now, head)
        rests = head is not None and head.at_rest and not self.stopping
        if now > self._end + (0.2 + head.age if head and rests else _SETTLING):
            self.moving, self._stop = False, None
        return command

    def _whereabouts(self, planned: np.ndarray, head: Reading | None) -> np.ndarray:
        """Take the reported position that agrees best with the plan, which a stray one does not."""
        reported = self._joints.reported(0 if head else self.settings.timeout, self.settings)
        pairs = zip(reported, planned, strict=True)
        found = np.array([claims[np.abs(claims - ours).argmin()] for claims, ours in pairs])
        return found if head or math.dist(found, planned) <= self._trail(0) else planned

    def _trail(self, age: float) -> float:
        """Return the radians by which a head that follows may be behind its command."""
        return self.settings.max_speed * (self.settings.servo_lag + age) + STEADY_ERROR

    def _repeated_stop(self, now: float, stop: _Stop, head: Reading | None) -> Move | None:
        # A servo with a steady error sags at each restart, so blind stops come ever more rarely.
        interval = _REPEAT * (1 if head else 2 ** max(stop.count - _STOPS + 1, 0))
        if now - stop.checked < interval - 1e-6:
            return None
        stop.checked = now
        if head is None:
            runs_on = now < self._end + _STOPS * _REPEAT
            stop.distance = math.inf if runs_on else 0
        else:
            distance = math.dist(head.position, stop.goal)
            stop.distance, stop.nearest = distance * (not head.at_rest), min(stop.nearest, distance)
            runs_on = distance > stop.nearest + STEADY_ERROR  # more than such a sag
            if runs_on and distance > FAR and not self.settings.streams:
                # The stops so far were lost. Stop it where it is now, rather than fetch it back.
                stop.goal = self.settings.limited(self._whereabouts(stop.goal, head))
        if stop.count >= _STOPS and not runs_on:
            return None
        stop.count += 1
        stop.nearest = math.dist(head.position, stop.goal) if head else math.inf
        # The duration serves wherever any publisher has placed the head, and however it went on.
        # A point without velocities is approached in a line, so a long one stops it just as soon.
        claims = corners(*self._joints.reported(self.settings.timeout * (not head), self.settings))
        claims = np.clip(claims, stop.goal - 2 * math.pi, stop.goal + 2 * math.pi)
        unseen = _LATENCY + (
            head.age if head else self.settings.timeout + min(now, self._end) - self.began
        )
        way = np.linalg.norm(claims - stop.goal, axis=1).max() + STEADY_ERROR
        way += max(stop.speed, self.settings.max_speed) * unseen
        move = Move(stop.goal, way / self.settings.max_speed)
        if stop.count == 1 and head and head.age < self.settings.timeout:
            self._end = max(self._end, now + move.duration)
        return move

    def _planned_state(self, now: float) -> State | None:
        if self.plan is None:
            return None
        time, velocity = now - self.began, self.plan.velocity(now - self.began)
        acceleration = (self.plan.velocity(time + PERIOD / 2) - velocity) / (PERIOD / 2)
        return State(self.plan.position(time), velocity, acceleration)

    def _entry(self, now: float, target: State, head: Reading) -> Trajectory | None:
        """Plan for a controller that restarts each trajectory from the measured position."""
        settings, starts = self.settings, self._possible_starts(now, head)
        here = settings.limited(head.position)
        options = [
            State(here, capped(head.velocity, _BLEND * settings.max_speed) * (not head.at_rest))
        ]
        planned = self._planned_state(now)
        if planned and math.dist(planned.position, here) <= self._trail(head.age):
            # Going on from the command, not from the joints, keeps a lagging servo up to speed.
            slower, lead = capped(planned.velocity, _BLEND * settings.max_speed), planned[0] - here
            options[:0] = [
                planned,
                *(State(here + share * lead, slower) for share in (0.7, 0.3, 0)),
            ]
        for start in options:
            if plan := minimum_jerk(start, target, settings):
                within = max(_ENTRY + head.age, plan.times[1])
                self._unsent = entered(plan, starts, head.velocity, within, settings)
                if self._unsent:
                    return plan
        # Otherwise ease off, or come to rest, for as long as the farthest start needs.
        farthest = np.linalg.norm(starts - here, axis=1).max() / settings.max_speed
        for velocity, wait in (
            (options[-1].velocity, _ENTRY),
            (np.zeros(2), 1.6 * farthest + PERIOD),
        ):
            start = State(here + 0.7 * wait * velocity, velocity)
            if plan := minimum_jerk(start, State(target.after(wait), target.velocity), settings):
                plan = replace(plan, times=plan.times + wait)
                self._unsent = entered(plan, starts, head.velocity, wait, settings)
                if self._unsent:
                    return plan
        return None

    def _possible_starts(self, now: float, head: Reading) -> np.ndarray:
        """List the places at which the head may be when a command from now arrives."""
        unseen = head.age + _LATENCY
        reach = self.settings.max_speed * unseen
        ways = [capped(head.velocity * unseen, reach)]
        for began, plan in self._sent if self.moving else ():
            then, soon = plan.position(np.array([-head.age, _LATENCY]) + now - began)
            ways.append(capped(soon - then, reach))
        if self.plan and self.moving:  # a controller that does not interpolate may step to it
            ways.append(capped(self.plan.position(now - self.began) - head.position, reach))
        sag = STEADY_ERROR * min(1 + head.age / _REPEAT, _STOPS) if self._stop else 0
        scattered = corners(*(head.position + np.outer((-1, 1), head.scatter + sag)).T)
        claimed = corners(*self._joints.reported(0, self.settings))
        return np.vstack([head.position + np.array(ways), scattered, claimed])

    def _streamed_plan(self, now: float, target: State, head: Reading) -> Trajectory | None:
        """Plan for a controller that goes straight to each position, so from the last one sent."""
        settings = self.settings
        if not self.moving:
            if not head.at_rest:  # someone else is moving it, or one of the samples is stray
                return None
            if self._setpoint is None or math.dist(self._setpoint, head.position) > STEADY_ERROR:
                inside = settings.limited(head.position)
                near = math.dist(inside, head.position) <= STEADY_ERROR
                self._setpoint = inside if near else head.position
            self._streamed = now - PERIOD
        assert self._setpoint is not None
        here = settings.limited(self._setpoint)
        options = [State(here)]
        planned = self._planned_state(now)
        if planned and math.dist(planned.position, here) <= 3 * PERIOD * settings.max_speed:
            options[:0] = [planned, State(planned.position, planned.velocity / 2)]
        plan = next(
            filter(None, (minimum_jerk(start, target, settings) for start in options)), None
        )
        wait = math.dist(here, self._setpoint) / settings.max_speed
        return plan and replace(plan, times=plan.times + wait)

    def _next_position(self, now: float, head: Reading | None) -> Move | None:
        """Follow the plan, but neither leap after a stall nor run away from a head that is held."""
        seconds = min(now - self._streamed, 2 * PERIOD)
        if seconds < PERIOD / 2 or self._setpoint is None:
            return None
        if self._stop:
            wanted = self._stop.goal
        elif self.plan and head:
            wanted = self.plan.position(now - self.began)
        else:
            return None
        step = capped(wanted - self._setpoint, self.settings.max_speed * seconds)
        if head:
            gap, next_gap = (math.dist(self._setpoint + s, head.position) for s in (0, step))
            room = max(self._trail(head.age) - gap, 0)
            step = capped(step, room) if next_gap > gap else step
        if step.any():
            self._end = max(self._end, now)
        self._setpoint, self._streamed = self._setpoint + step, now
        return Move(self._setpoint, seconds)
