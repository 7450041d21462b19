"""Gaze and the simulated neck in one loop, with a target in place of pictures and no wall clock."""

from collections import deque
from dataclasses import replace

import numpy as np

from saliency_ros.geometry.rotations import head_rotation
from saliency_ros.head.gaze import Gaze
from saliency_ros.head.trajectory import Setpoint, cubic
from saliency_ros.parameters.definitions import updated
from saliency_ros.parameters.gaze_settings import GazeSettings
from saliency_ros.simulation.head import HeadSettings, Neck

TICK = 0.01
EPOCH = 100.0


def ray(yaw, pitch):
    return head_rotation(yaw, pitch)[:, 2]


class Rig:
    """Tests change its attributes between runs. Periods and delays are in ticks."""

    def __init__(self, target=None, settings=None, start=(0, 0), neck=Neck, **servo):
        self.target = target  # (yaw, pitch), a function of time that gives them, or None
        self.settings = updated(GazeSettings(), settings or {})
        self.names = self.settings.joint_names
        self.gaze = Gaze()
        servo = replace(HeadSettings(max_speed=20, lag=0.1), **servo)
        self.neck = neck(servo, count=len(start))
        self.neck.joints = np.array(start, float)
        self.joint_period, self.frame_period, self.frame_delay, self.latency = 2, 3, 10, 1
        self.late_stamps, self.frame, self.noise = 0.0, "camera", 0.0
        self.camera = lambda joints, direction: head_rotation(*joints).T @ direction
        self.stray = None  # (period, positions) of a second publisher
        self.deaf = False  # whether the controller drops every command
        self.hand = 0.0  # radians a second at which someone turns the limp joints
        self.commands, self.path, self.modes = [], [], set()
        self.received = lambda command, limits: None
        self.ticks, self._frames, self._wire = 0, deque(), deque()
        self._random = np.random.RandomState(0)

    @property
    def time(self):
        return self.ticks * TICK

    @property
    def stamp(self):
        return EPOCH + self.time

    def set(self, **changes):
        self.settings = updated(self.settings, {k.replace("__", "."): changes[k] for k in changes})

    def report(self, positions):
        self.gaze.see_joints(self.stamp, self.names, positions, self.settings)

    def step(self):
        if command := self.gaze.step(self.stamp, self.settings):
            self.commands.append((self.time, command))
            self._wire.append((self.ticks + self.latency, command, self.gaze.controller.limits))
        self.modes.add(self.gaze.mode.value)
        return command

    def run(self, seconds):
        """Return the joints at each tick."""
        first = len(self.path)
        for _ in range(round(seconds / TICK)):
            self.ticks += 1
            self.neck.advance(self.time)
            self.neck.joints = self.neck.joints + self.neck.limp * self.hand * TICK
            self.path.append(self.neck.joints)
            if self.joint_period and self.ticks % self.joint_period == 0:
                self.report(self.neck.joints)
            if self.stray and self.ticks % self.stray[0] == 0:
                self.report(self.stray[1])
            if self._look() or self.ticks % 2 == 0:
                self.step()
            while self._wire and self._wire[0][0] <= self.ticks:
                _, command, limits = self._wire.popleft()
                self.received(command, limits)
                if not self.deaf:
                    self.neck.command(command)
        return np.array(self.path[first:])

    def sight(self, place):
        """Return the fixation on the target."""
        return self.camera(self.neck.joints, ray(*place))

    def _look(self):
        place = self.target(self.time) if callable(self.target) else self.target
        if place is not None and self.ticks % self.frame_period == 0:
            seen = self.sight(place)
            self._frames.append((self.ticks, seen + self.noise * self._random.randn(3)))
        if not self._frames or self._frames[0][0] + self.frame_delay > self.ticks:
            return False
        tick, seen = self._frames.popleft()
        self.gaze.see_fixation(EPOCH + tick * TICK + self.late_stamps, seen, self.frame)
        return True


def watched(rig):
    """Hold each command, as it reaches the controller, to the limits and the head's real state."""
    streamed = []

    def too_fast(ways, seconds, limits, slack=0.0):
        seconds = np.asarray(seconds)[..., None] * (1 + 1e-6)
        together = np.linalg.norm(ways, axis=-1, keepdims=True) > limits.max_speed * seconds + slack
        return (together | (np.abs(ways) > limits.speeds * seconds + slack)).any()

    def outside(positions, limits):
        return np.maximum(np.maximum(limits.lower - positions, positions - limits.upper), 0)

    def check(command, limits):
        real = rig.neck.joints
        if isinstance(command, Setpoint):
            # Such a controller has no ramp of its own, so a head outside is led back step by step.
            time, before = streamed[-1] if streamed else (-np.inf, real)
            starts = np.array([before, real])
            step = np.abs(command.goal - starts).min(0)
            # A limp joint goes nowhere, so its command may come nearer to it at any pace.
            step *= ~(rig.neck.limp & (np.abs(command.goal - real) < np.abs(before - real)))
            assert not too_fast(step, command.duration, limits, 0.03 * (rig.time - time > 0.1))
            assert (outside(command.goal, limits) <= outside(starts, limits).max(0) + 1e-9).all()
            streamed.append((rig.time, command.goal))
            return
        assert not outside(command.positions, limits).any()
        times, positions = np.append(0, command.times), np.vstack([real, command.positions])
        assert not too_fast(np.diff(positions, axis=0), np.diff(times), limits)
        if command.velocities is not None:
            assert not command.velocities[-1].any()
            velocities = np.vstack([0 * real, command.velocities])
            ends = positions[:-1], velocities[:-1], positions[1:], velocities[1:]
            speeds = cubic(*ends, np.diff(times)[:, None], np.linspace(0, 1, 9)[:, None, None])[1]
            assert not too_fast(speeds, 1, limits)

    rig.received = check
    return rig
