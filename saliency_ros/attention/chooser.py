"""Which object has attention: dwell, inhibition of return, and interruptions."""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.memory import Memory, Track, cell_at
from saliency_ros.attention.priority import Priority
from saliency_ros.geometry.camera import Camera
from saliency_ros.parameters.settings import AttentionSettings

_MUCH_STRONGER = 1.6  # a newcomer this many times as strong interrupts the dwell
_STRONGER = 1.15  # without inhibition, a rival must lead by this once the dwell is over
_ONSET_WINDOW = 0.3  # seconds after its onset in which a mover interrupts an equal
_GLANCE = 0.15  # seconds that any target is held, however strong its rivals
_RECALL = 4  # visits are remembered for this many inhibition times, to take turns fairly
_FADING = 0.1  # priority down to which a target that is no longer a candidate is still held
_SMOOTHING = 0.05  # seconds
_JITTER = 1.0  # cells; a larger step is real, and smoothing it would trail a fast target


class Target(NamedTuple):
    """A unit ray in the optical frame, the priority there, and whether the target is new."""

    ray: np.ndarray
    strength: float
    shift: bool


class Chooser:
    """Holds one target at a time."""

    def __init__(self) -> None:
        self._memory = Memory()
        self._target: Track | None = None
        self._since = 0.0
        self._ray = np.array([0.0, 0.0, 1.0])
        self.inhibited: list[int] = []  # the candidates of the last frame that were passed over

    def turn(self, rotation: np.ndarray) -> None:
        """Follow the camera's rotation since the last frame."""
        self._memory.turn(rotation)
        self._ray = rotation @ self._ray

    def choose(
        self,
        priority: Priority,
        camera: Camera,
        now: float,
        step: float,
        settings: AttentionSettings,
    ) -> Target | None:
        """Return this frame's target, if anything is worth seeing; `camera` is the grid's."""
        tracks = self._memory.observe(priority, camera, now, step)
        # Where objects have merged into one region, the latest visit to any of them counts.
        visits = [-math.inf] * len(tracks)
        for track in self._memory.tracks:
            if track.region >= 0 and now - track.visited <= _RECALL * settings.inhibition:
                visits[track.region] = max(visits[track.region], track.visited)
        region = self._target.region if self._target else -1
        rivals = sorted(
            (track for track in tracks if track.region != region),
            key=lambda track: (visits[track.region], -track.last.strength),
        )
        self.inhibited = [r.region for r in rivals if now - visits[r.region] < settings.inhibition]
        strength = self._strength(priority, camera)
        if strength:
            free = [r for r in rivals if r.region not in self.inhibited and not r.passing(now)]
            new = [rival for rival in free if visits[rival.region] == -math.inf]
            successor = self._successor(free, new, strength, now, settings)
        else:
            successor = rivals[0] if rivals else None
        if successor:
            self._shift(successor, now, settings)
            strength = successor.last.strength
        self._memory.forget(now, _RECALL * settings.inhibition, self._target)
        if not strength or not self._target:
            return None
        if not successor:
            self._follow(self._target, priority, camera, step)
        return Target(self._ray, strength, successor is not None)

    def _strength(self, priority: Priority, camera: Camera) -> float:
        """Return the present target's priority, or 0 if it is gone."""
        if not self._target or not priority.candidates or self._target.ray[2] <= 0:
            return 0.0
        if self._target.region >= 0:
            return priority.candidates[self._target.region].strength
        strength = cell_at(priority.grid, camera.pixels(self._target.ray)[0], 0)
        return strength if strength >= _FADING else 0.0

    def _successor(
        self,
        free: list[Track],
        new: list[Track],
        strength: float,
        now: float,
        settings: AttentionSettings,
    ) -> Track | None:
        held = now - self._since + 1e-6
        if held >= min(_GLANCE, settings.dwell):
            for rival in new:
                news = settings.inhibition > 0 and self._since < rival.onset > now - _ONSET_WINDOW
                needed = strength / _MUCH_STRONGER if news else strength * _MUCH_STRONGER
                if rival.last.strength >= needed:
                    return rival
        if not free or held < settings.dwell:
            return None
        wins = settings.inhibition > 0 or free[0].last.strength >= _STRONGER * strength
        return free[0] if wins else None

    def _shift(self, successor: Track, now: float, settings: AttentionSettings) -> None:
        if self._target:
            # One cut short, while the head was still turning to it, only goes to the queue's end.
            seen = now - self._since >= 0.75 * settings.dwell
            self._target.visited = now if seen else now - settings.inhibition
        self._target, self._since, self._ray = successor, now, successor.ray

    def _follow(self, target: Track, priority: Priority, camera: Camera, step: float) -> None:
        """Ease towards the target's centre, but never through the background."""
        goal = target.ray
        if target.region >= 0:
            goal = camera.rays(np.array(priority.candidates[target.region].centre))[0]
        jitter = max(1 - math.dist(self._ray, goal) * camera.intrinsics[0] / _JITTER, 0)
        eased = goal + (self._ray - goal) * math.exp(-step / _SMOOTHING) * jitter
        on_target = cell_at(priority.labels, camera.pixels(eased)[0], -1) == target.region
        self._ray = eased / math.hypot(*eased) if on_target else goal
