"""Gaze and the simulated neck in one loop, with a target in place of pictures and no wall clock."""

from collections import deque
from dataclasses import replace

import numpy as np

from saliency_ros.geometry.rotations import head_rotation
from saliency_ros.head.gaze import Gaze
from saliency_ros.head.trajectory import Move
from saliency_ros.parameters.definitions import updated
from saliency_ros.parameters.gaze_settings import GazeSettings
from saliency_ros.simulation.head import HeadSettings, Neck

TICK = 0.01
EPOCH = 100.0


def ray(yaw, pitch):
    return head_rotation(yaw, pitch)[:, 2]


class Rig:
    """Tests change its attributes between runs. Periods and delays are in ticks."""

    def __init__(self, target=None, settings=None, start=(0, 0), **servo):
        self.target = target  # (yaw, pitch), a function of time that gives them, or None
        self.settings = updated(GazeSettings(), settings or {})
        self.gaze, self.neck = Gaze(), Neck(replace(HeadSettings(max_speed=20, lag=0.1), **servo))
        self.neck.joints = np.array(start, float)
        self.joint_period, self.frame_period, self.frame_delay, self.latency = 2, 3, 10, 1
        self.late_stamps, self.frame, self.noise = 0.0, "camera", 0.0
        self.camera = lambda joints, direction: head_rotation(*joints).T @ direction
        self.stray = None  # (period, positions) of a second publisher
        self.deaf = False  # whether the controller drops every command
        self.commands, self.path, self.received = [], [], lambda command, settings: None
        self.ticks, self._frames, self._wire = 0, deque(), deque()
        self._random = np.random.RandomState(0)

    @property
    def time(self):
        return self.ticks * TICK

    def set(self, **changes):
        self.settings = updated(self.settings, {k.replace("__", "."): changes[k] for k in changes})

    def report(self, positions):
        names = [axis.joint for axis in self.settings.axes]
        self.gaze.see_joints(EPOCH + self.time, names, positions, self.settings)

    def step(self):
        if command := self.gaze.step(EPOCH + self.time, self.settings):
            self.commands.append((self.time, command))
            self._wire.append((self.ticks + self.latency, command, self.gaze.drive.settings))
        return command

    def run(self, seconds):
        """Return the joints at each tick."""
        first = len(self.path)
        for _ in range(round(seconds / TICK)):
            self.ticks += 1
            self.neck.advance(self.time)
            self.path.append(self.neck.joints)
            if self.joint_period and self.ticks % self.joint_period == 0:
                self.report(self.neck.joints)
            if self.stray and self.ticks % self.stray[0] == 0:
                self.report(self.stray[1])
            if self._look() or self.ticks % 2 == 0:
                self.step()
            while self._wire and self._wire[0][0] <= self.ticks:
                _, command, settings = self._wire.popleft()
                self.received(command, settings)
                if not self.deaf:
                    self.neck.command(Move(command.goal, 0) if settings.streams else command)
        return np.array(self.path[first:])

    def _look(self):
        place = self.target(self.time) if callable(self.target) else self.target
        if place is not None and self.ticks % self.frame_period == 0:
            seen = self.camera(self.neck.joints, ray(*place))
            self._frames.append((self.ticks, seen + self.noise * self._random.randn(3)))
        if not self._frames or self._frames[0][0] + self.frame_delay > self.ticks:
            return False
        tick, seen = self._frames.popleft()
        self.gaze.see_fixation(EPOCH + tick * TICK + self.late_stamps, seen, self.frame)
        return True
