"""From fixations to safe moves of a pan-tilt head. Times are seconds on the robot's clock."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.geometry.rotations import head_rotation, yaw_pitch
from saliency_ros.head.joint_history import SLACK, JointHistory
from saliency_ros.parameters.gaze_settings import GazeSettings, Pan, Tilt

_SHORTEST = 0.1  # seconds; a move of no duration would be a step
_RETRY = 0.5  # seconds after a move's end, before one that did not arrive is sent again
_FAR = 0.1  # radians, more than any controller leaves as its steady error
_BEYOND = math.pi / 2  # a joint may stand outside the limits set here, but not by this much


class Move(NamedTuple):
    """Joint positions (pan, tilt) to reach in a straight line, and the seconds to take."""

    goal: np.ndarray
    duration: float


class Gaze:
    """Decides when to move and where. `status` says why it holds still, and is empty otherwise."""

    def __init__(self) -> None:
        self.status = "no fixation yet"
        self.unstopped = ""  # why the last `halt` could not stop the head where it was
        self._joints: dict[str, JointHistory] = defaultdict(JointHistory)
        self._fixations: deque[tuple[float, np.ndarray]] = deque(maxlen=100)
        self._goal: np.ndarray | None = None
        self._start = np.zeros(2)  # of the last move
        self._sent = self._arrival = -math.inf
        self._halted = False
        self._unheeded = 0  # moves in a row that have left the head where it was
        self._pinned: float | None = None  # since when every target has been out of reach

    def see_joints(
        self, stamp: float, names: Sequence[str], positions: Sequence[float], settings: GazeSettings
    ) -> None:
        """Take a JointState. It may hold either joint, both or neither."""
        for name, position in zip(names, positions, strict=False):
            if name in (settings.pan.joint, settings.tilt.joint):
                self._joints[name].add(stamp, position)

    def see_fixation(self, stamp: float, point: Sequence[float]) -> None:
        """Take a point in the optical frame of the image with this stamp."""
        self._fixations.append((stamp, np.array(point, float)))

    def step(self, now: float, settings: GazeSettings) -> Move | None:
        """Return a move if the inputs so far call for one."""
        if not self._fixations:
            return None
        try:
            wanted = self._wanted(now, settings)
        except InputError as error:
            self.status = str(error)
            self._fixations.clear()
            return None
        if wanted is None:
            return None
        if now < self._sent:  # the clock has been reset
            self._goal, self._pinned = None, None
        goal = self._within_reach(wanted, now, settings)
        present = self._present(now, settings)
        if math.dist(present, self._start) > settings.dead_band:
            self._unheeded = 0
        # Each message restarts the controller's move, so one goes out only for a new goal.
        heading = self._goal if self._goal is not None and now < self._arrival + _RETRY else present
        if math.dist(goal, heading) <= settings.dead_band:
            return None
        return self._move(goal, present, now, settings)

    def halt(self, now: float, settings: GazeSettings) -> Move | None:
        """Forget all targets, and return the move that stops a running one.

        Without joint states that cannot be done, and a later call tries again.
        """
        self._fixations.clear()
        self._pinned, self._unheeded, self.unstopped = None, 0, ""
        if self._goal is None or self._halted:
            return None
        try:
            present = self._present(now, settings)
        except InputError as error:
            self.unstopped = str(error) if now < self._arrival else ""
            return None
        travel = max(self._joints[axis.joint].travel(_RETRY) for axis in settings.axes)
        late = travel > settings.dead_band < math.dist(present, self._goal)
        move = None
        if now < self._arrival or late:
            move = self._move(settings.limited(present), present, now, settings)
            if math.dist(move.goal, present) > _FAR:
                self.unstopped = "it is outside its limits, and stops at the nearest"
        self._halted = True
        return move

    @property
    def unheeded(self) -> bool:
        """Whether the head has stood still through several whole moves."""
        return self._unheeded >= 2

    def _present(self, now: float, settings: GazeSettings) -> np.ndarray:
        """Return the latest joint positions, if they are fresh and can be believed."""
        latest = []
        for axis in settings.axes:
            if (history := self._joints.get(axis.joint)) is None:
                raise InputError(f"joint_states has no position for '{axis.joint}'")
            _check_age(f"joint state of '{axis.joint}'", history.stamp, now, settings)
            latest.append(_checked(axis, history.position))
            if abs(history.stamp - history.spiked) < settings.timeout:
                raise InputError(
                    f"'{axis.joint}' jumps back and forth: has joint_states two publishers for it?"
                )
        return np.array(latest)

    def _wanted(self, now: float, settings: GazeSettings) -> np.ndarray | None:
        """Return the joints that centre the newest fixation whose moment the joint states cover."""
        settings.check_centre()
        self._present(now, settings)
        _check_age("fixation", self._fixations[-1][0], now, settings)
        if any(self._joints[axis.joint].leapt for axis in settings.axes):
            return None
        covered = min(self._joints[axis.joint].stamp for axis in settings.axes) + SLACK
        ready = [fixation for fixation in self._fixations if fixation[0] <= covered]
        if not ready:
            return None
        stamp, point = ready[-1]
        self._fixations = deque((f for f in self._fixations if f[0] > covered), maxlen=100)
        _check_age("fixation", stamp, now, settings)
        if not 1e-9 < math.hypot(*point) < 1e9:
            raise InputError(f"the fixation {tuple(point.tolist())} has no direction")
        pan, tilt = (_checked(axis, self._joints[axis.joint].at(stamp)) for axis in settings.axes)
        level, down = settings.tilt.centre, settings.tilt.sign
        turn, pitch = yaw_pitch(head_rotation(0, down * (tilt - level)) @ point)
        return np.array([pan + settings.pan.sign * turn, level + down * pitch])

    def _within_reach(self, wanted: np.ndarray, now: float, settings: GazeSettings) -> np.ndarray:
        """Go as near as the limits allow. When patience ends, face forward for as long again."""
        goal, self.status = settings.limited(wanted), ""
        if math.dist(goal, wanted) <= max(settings.dead_band, 0.02):
            self._pinned = None
            return goal
        self._pinned = now if self._pinned is None else self._pinned
        resting = (now - self._pinned) // settings.patience % 2
        return settings.forward() if resting else goal

    def _move(
        self, goal: np.ndarray, present: np.ndarray, now: float, settings: GazeSettings
    ) -> Move:
        distance = math.dist(goal, present)
        if self._goal is not None and now < self._arrival + settings.timeout:
            # By the time this arrives, the head may have gone on towards the previous goal.
            distance = max(distance, math.dist(goal, self._goal))
        if self._goal is not None and now >= self._arrival:
            self._unheeded += math.dist(self._goal, present) > _FAR
        self._start, self._halted = present, False
        move = Move(goal, max(distance / settings.max_speed, _SHORTEST))
        self._goal, self._sent, self._arrival = goal, now, now + move.duration
        return move


def _checked(axis: Pan | Tilt, position: float) -> float:
    if not axis.min - _BEYOND <= position <= axis.max + _BEYOND:
        raise InputError(
            f"the position of '{axis.joint}' is {position:g}, far outside its limits of "
            f"{axis.min:g} to {axis.max:g}: check them, and that joint_states is in radians"
        )
    return position


def _check_age(what: str, stamp: float, now: float, settings: GazeSettings) -> None:
    if abs(now - stamp) <= settings.timeout:
        return
    if not stamp:
        raise InputError(f"the {what} has a zero stamp: its source must stamp its messages")
    raise InputError(
        f"the {what} is stale: its stamp is {now - stamp:.1f} s from this node's clock "
        "(check the stamps and use_sim_time, or raise `timeout` for a slow source)"
    )
