"""From fixations to safe moves of a pan-tilt head. Times are seconds on the robot's clock."""

import math
from collections.abc import Sequence

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.head.drive import FAR, STEADY_ERROR, Drive
from saliency_ros.head.fixations import Fixations
from saliency_ros.head.joints import Joints, Reading
from saliency_ros.head.kinematics import nearest_turn
from saliency_ros.head.mounting import MountingCheck
from saliency_ros.head.planning import BRAKE, CRUISE, State
from saliency_ros.head.target import DELAYS, Target
from saliency_ros.head.trajectory import Move, Trajectory, capped
from saliency_ros.parameters.gaze_settings import GazeSettings

__all__ = ["Gaze", "Move"]

_LOADING = 0.3  # seconds of holding after a parameter has changed, in which others may follow
_IN_SIGHT = 0.2  # radians beyond a limit, within which a target is as good as reached
_SLIP = 0.1  # seconds by which a pursuit may be off before a trajectory is worth restarting
_SACCADE = 0.25  # radians to a target, beyond which the head first gets there and then pursues
_TRIAL = 0.2  # radians of the move that tests a suspicion
_FROZEN_RETRY = 30.0  # seconds before a picture that seemed frozen is tried again
_NOTED = 2.0  # seconds for which a refused fixation is reported
_IGNORED = 1.5  # seconds of standing still under command, after which the head does not follow


class Gaze:
    """Decides when to move and where. Call `step` after each fixation, and every `drive.PERIOD`.

    `status` says what keeps it from following fixations, and is empty otherwise.
    """

    def __init__(self) -> None:
        self.status = "no fixation yet"
        self.unstopped = ""  # why a head that was told to hold may still be moving
        self.held: dict[str, float] = {}  # positions of the controller's other joints
        self.fixations, self.target, self._joints = Fixations(), Target(), Joints()
        self.drive = Drive(self._joints, GazeSettings())
        self._mounting = MountingCheck()
        self._settings: GazeSettings | None = None
        self._now = self._heard = -math.inf
        self._begin(-math.inf)

    def _begin(self, now: float) -> None:
        self.fixations.clear()
        self.target.forget()
        self._seen = now  # when a fixation was last used
        self._refusal = ("", -math.inf)
        self._paused = (
            self._trial
        ) = -math.inf  # until when it holds, and waits for a trial's result
        self._trial_due, self._convicted = False, -math.inf
        self._pinned: float | None = None  # since when the head has been at a limit in vain
        self._goal: State | None = None  # as of when it was last planned for
        self._followed = -1  # the number of the target that it belongs to
        self._centred, self._retries = False, 0
        self._stood: tuple[float, np.ndarray] | None = None  # since when it is commanded, and where

    @property
    def not_following(self) -> bool:
        """Whether the head has stood still for long, although it was told to move."""
        since = self._stood[0] if self._stood else math.inf
        return self._now - since > _IGNORED + 2 * self.drive.settings.servo_lag

    @property
    def _pursuing(self) -> bool:
        return self._goal is not None and bool(self._goal.velocity.any())

    def see_joints(
        self, stamp: float, names: Sequence[str], positions: Sequence[float], settings: GazeSettings
    ) -> None:
        """Take a JointState. It may hold either joint, both or neither."""
        wanted = (*settings.joint_names, *self.drive.settings.joint_names)
        self._joints.add(self._now, stamp, names, positions, wanted)

    def see_fixation(self, stamp: float, point: Sequence[float], frame: str = "") -> None:
        """Take a point in the optical frame of the image with this stamp."""
        self.fixations.add(stamp, point, frame)

    def see_shift(self, stamp: float) -> None:
        """Note that the fixation with this stamp, which may come before or after, is a new one."""
        self.target.shift(stamp)

    def reach(self) -> tuple[float, float, float, float] | None:
        """Return the radians that the camera can still turn left, right, up and down, if it may."""
        settings = self.drive.settings
        if not settings.enabled or settings.conflict or self._mounting.cause:
            return None
        try:
            head = self._joints.read(self._now, settings)
        except InputError:
            return None
        (right, left), (up, down) = (
            sorted(axis.sign * (limit - position) for limit in (axis.min, axis.max))
            for axis, position in zip(settings.axes, head.position.tolist(), strict=True)
        )
        return max(left, 0.0), max(-right, 0.0), max(-up, 0.0), max(down, 0.0)

    def forgive(self) -> None:
        """Move again, although earlier moves did not bring the target nearer."""
        if self._mounting.cause:
            self._mounting, self._goal, self.target = MountingCheck(), None, Target()

    def step(self, now: float, settings: GazeSettings) -> Trajectory | None:
        """Return the command that is due, for the joints and controller of `drive.settings`."""
        if self._settings is None:
            self.drive.settings, self._settings, self._seen = settings, settings, now
        reset, changed = now < self._now, settings != self._settings
        if reset:
            self.drive.shift_clock(now - self._now)
        self._now, self._heard = now, now if self.fixations else min(self._heard, now)
        try:
            head, doubt = self._joints.read(now, self.drive.settings), ""
        except InputError as error:
            head, doubt = None, str(error)
        if reset or changed:
            self._restart(now, head, settings)
        if not self.drive.moving and not settings.conflict and self.drive.settings != settings:
            self.drive, head = Drive(self._joints, settings), None  # for other joints, perhaps
        self.status = settings.conflict or doubt
        if self.status and (silence := self._silence(now, settings)):
            self.status += f"; {silence}"
        if head and settings.enabled and not self.status and self.drive.settings == settings:
            self._steer(now, head, settings)
        else:
            self.fixations.clear()
            self.target.forget()
            if (
                settings.streams
            ):  # a trajectory ends safely by itself, but a stream needs the joints
                self.drive.stop(now, head)
        if head and not self.drive.moving:
            self._hold_others(now)
        self.unstopped = self._why_unstopped(head, doubt)
        return self.drive.command(now, head)

    def _restart(self, now: float, head: Reading | None, settings: GazeSettings) -> None:
        """Stop a move that was planned under other settings or on another clock."""
        same = not settings.conflict and settings.controller == self.drive.settings.controller
        self.drive.stop(now, head, settings if same else None)
        self._begin(now)
        self._paused, self.target = now + _LOADING, Target()
        self._settings, self._mounting = settings, MountingCheck()

    def _silence(self, now: float, settings: GazeSettings) -> str:
        if self._heard == -math.inf:
            return "no fixation yet"
        silent = now - self._heard > max(settings.timeout, 1.0)
        return f"no fixation for {now - self._heard:.0f} s" * silent

    def _hold_others(self, now: float) -> None:
        """Keep each where it is, and at the same number while it stays, or it would creep."""
        settings = self.drive.settings
        for name in set(settings.joint_names) - {axis.joint for axis in settings.axes}:
            position = self._joints.position(name, now, settings)
            if abs(position - self.held.get(name, math.inf)) > STEADY_ERROR:
                self.held[name] = position

    def _why_unstopped(self, head: Reading | None, doubt: str) -> str:
        if not self.drive.stopping:
            return ""
        if head is None:
            return f"a stop was sent, but cannot be confirmed: {doubt}"
        outside = math.dist(self.drive.settings.limited(head.position), head.position) > FAR
        return "it is outside its limits, and stops at the nearest" * outside

    def _steer(self, now: float, head: Reading, settings: GazeSettings) -> None:
        fresh = self._read_fixations(now, head, settings)
        silence = now - self._seen
        if self._mounting.cause:
            self.status = f"moves do not bring the target nearer: {self._mounting.cause}"
        elif now - self._refusal[1] < _NOTED:
            self.status = self._refusal[0]
        else:
            self.status = self._silence(now, settings)
        if self._stood and math.dist(head.position, self._stood[1]) > STEADY_ERROR:
            self._stood = None
        if now < max(self._paused, self.drive.busy_until) or self.drive.stopping:
            return
        if self._mounting.cause and not self._mounting.frozen:
            return
        if silence > settings.patience:
            self._return_to_centre(now, head, settings)
        elif self._mounting.cause or (now < self._trial and self._mounting.suspicious):
            return
        elif fresh or (self._goal is None and self.target.sightings and silence < settings.timeout):
            self._pursue(now, head, settings)
        elif self._goal and not self._pursuing and self._has_missed(now, head):
            self._move(now, self._goal, head)

    def _read_fixations(self, now: float, head: Reading, settings: GazeSettings) -> bool:
        """Pass the fixations to the target and the check; return whether there was a usable one."""
        fresh, span = False, self._joints.span(now, settings) if self.fixations else (0, 0)
        while True:
            try:
                if not (fixation := self.fixations.take(now, span, settings)):
                    break
                self.target.add(*fixation, self._joints, settings)
                fresh = True
            except InputError as error:
                self._refusal = str(error), now
        if not fresh or (sightings := self.target.sightings) is None:
            return False
        if self._mounting.frozen:
            alive = np.ptp(sightings.since(self._convicted - 1).rays, axis=0).max() > STEADY_ERROR
            if alive or now - self._convicted > _FROZEN_RETRY:
                self._mounting.retry()
                self._trial_due, self._goal, self.target = True, None, Target()
                return False
        elif not self._mounting.cause and self._mounting.judge(sightings, settings):
            # Rest until even late frames show the head at rest, and then try one short move.
            self.drive.stop(now, head)
            self._paused, self._trial_due, self._goal = now + DELAYS[-1] + 0.3, True, None
            self._trial, self._convicted = -math.inf, now
        if not self._mounting.cause:
            self._seen, self._centred = now, False
        return True

    def _pursue(self, now: float, head: Reading, settings: GazeSettings) -> None:
        target = self.target.state(now, settings)
        target = target._replace(position=nearest_turn(target.position, head.position, settings))
        target = self._within_reach(now, target, head, settings)
        if math.dist(target.position, head.position) > _SACCADE:
            target = State(target.position)
        if self._trial_due:
            self._trial_due = False
            way = settings.limited(target.position) - head.position
            self._move(now, State(head.position + capped(way, _TRIAL)), head)
            duration = self.drive.plan.duration if self.drive.plan else 0
            self._trial = now + duration + DELAYS[-1] + settings.servo_lag + 0.2
        elif self._has_strayed(now, target, head, settings) and not self._awaits_proof(now):
            self._retries, self._followed = 0, self.target.number
            self._move(now, target, head)
        elif self._has_missed(now, head):
            self._move(now, target, head)

    def _awaits_proof(self, now: float) -> bool:
        """Tell whether to see the last move through first, in case it goes the wrong way."""
        plan, sightings = self.drive.plan, self.target.sightings
        if not plan or not sightings or self._followed != self.target.number:
            return False
        if sightings.stamps[-1] > self.drive.began + plan.duration + DELAYS[-1]:
            return False
        saccade = math.dist(plan.positions[0], plan.goal) > FAR / 2 and not self._pursuing
        return sightings.unchanged or (saccade and not self._mounting.confirmed)

    def _within_reach(
        self, now: float, target: State, head: Reading, settings: GazeSettings
    ) -> State:
        """Go as near as the limits allow. When patience ends, face forward for as long again."""
        nearest = settings.limited(target.position)
        if math.dist(nearest, target.position) <= _IN_SIGHT:
            self._pinned = None
        elif self._pinned is None and math.dist(nearest, head.position) < FAR:
            self._pinned = now
        if self._pinned is not None and (now - self._pinned) // settings.patience % 2:
            return State(settings.forward())
        if self._pinned is not None and now - self._pinned > 2 * settings.patience:
            self._pinned = None
        return State(target.position, target.velocity * (nearest == target.position))

    def _return_to_centre(self, now: float, head: Reading, settings: GazeSettings) -> None:
        """Do so once, and then leave the head to whoever else may want it."""
        centre, self._pinned = State(settings.forward()), None
        if self._centred:
            return
        if math.dist(centre.position, head.position) <= STEADY_ERROR and not self.drive.moving:
            self._centred = True
        elif self._has_strayed(now, centre, head, settings) or self._has_missed(now, head):
            self._followed = self.target.number
            self._move(now, centre, head)
        else:
            self._centred = not self.drive.moving and math.dist(centre[0], head.position) < FAR

    def _has_strayed(
        self, now: float, target: State, head: Reading, settings: GazeSettings
    ) -> bool:
        """Tell whether the plan no longer leads to the target. A new one costs speed."""
        plan = self.drive.plan
        if plan is None or self._goal is None:
            return math.dist(settings.limited(target.position), head.position) > settings.dead_band
        elapsed, pursuing = now - self.drive.began, self._pursuing
        if pursuing and elapsed > plan.duration - BRAKE - 0.1:
            return True
        ahead = max(plan.duration - (CRUISE + BRAKE) * pursuing - elapsed, 0.1)
        planned = plan.position(elapsed + ahead)
        remaining = math.dist(planned, plan.position(elapsed))
        error = math.dist(settings.limited(target.after(ahead)), planned)
        if self._followed != self.target.number:
            return error > settings.dead_band
        # The faster the head, the more a restart slows it; a saccade is best seen through.
        slip = _SLIP * self._goal.velocity if pursuing else 2 * _SLIP * plan.velocity(elapsed)
        return error > settings.dead_band + 0.3 * remaining + np.hypot(*slip) * (
            not settings.streams
        )

    def _has_missed(self, now: float, head: Reading) -> bool:
        """Tell whether the command was lost. A steady error is left, or the head would twitch."""
        if (plan := self.drive.plan) is None:
            return False
        settings, elapsed = self.drive.settings, now - self.drive.began - head.age
        allowance = 0.2 + 3 * settings.servo_lag
        if elapsed < allowance:
            return False
        passed = plan.position(np.linspace(elapsed - allowance, elapsed, 25))
        error = np.linalg.norm(passed - head.position, axis=1).min()
        ended = elapsed > plan.duration + allowance and head.at_rest
        if error > FAR:
            return True
        unmoved = math.dist(head.position, plan.positions[0]) < error / 4
        tolerance = max(settings.dead_band, 0 if unmoved else STEADY_ERROR)
        if ended and error > tolerance and self._retries < 2:
            self._retries += 1
            return True
        return False

    def _move(self, now: float, goal: State, head: Reading) -> None:
        self.drive.move(now, goal, head)
        self._goal = goal
        plan = self.drive.plan
        if self._stood is None and plan and math.dist(plan.goal, head.position) > FAR:
            # A slow move takes a while to show.
            slow = np.linalg.norm(plan.positions - head.position, axis=1) > 2 * STEADY_ERROR
            self._stood = now + plan.times[slow.argmax()], head.position
