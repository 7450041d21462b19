"""What the head does in each of the supervisor's modes, for one chain and one set of settings."""

import math

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.head.aiming import Leeway
from saliency_ros.head.attitude import Attitude
from saliency_ros.head.chain import Chain
from saliency_ros.head.controllers import Controller, State
from saliency_ros.head.fixations import Fixations
from saliency_ros.head.joints import JointReading, Joints
from saliency_ros.head.mounting import MountingCheck
from saliency_ros.head.planning import still
from saliency_ros.head.pursuit import Pursuit
from saliency_ros.head.sightings import DELAYS
from saliency_ros.head.supervisor import TRIAL, UNREADY, Facts, Mode, next_mode
from saliency_ros.head.target import TargetCourse
from saliency_ros.parameters.gaze_settings import GazeSettings

_TRIAL_TURN = 0.2  # radians of yaw and of pitch
_STIR = 0.03  # radians by which a fixation must move to show that the picture is live
_NOTED = 2.0  # seconds for which a refused fixation is reported


class Behaviour:
    """Gathers the facts, asks the supervisor for the mode, and gives the controller its goals."""

    def __init__(
        self,
        chain: Chain,
        settings: GazeSettings,
        joints: Joints,
        attitude: Attitude,
        now: float,
        ready: float,
    ) -> None:
        """It holds until the time `ready`."""
        self.chain = chain
        self.mode = Mode.SETTLING
        self._settings = settings
        self._joints = joints
        self._attitude = attitude
        self.target = self._new_target()
        self._pursuit = Pursuit(chain)
        self._mounting = MountingCheck()
        self._ready = ready
        self._entered = now  # the present mode
        self._seen = now  # when a fixation was last used
        self._fresh = False  # whether the target has been seen since it was last acted on
        self._refusal = ("", -math.inf)
        self._trial_start = chain.rest
        self._rest = still(chain.rest[: len(chain.commanded)])

    def step(
        self, now: float, head: JointReading, fixations: Fixations, controller: Controller
    ) -> None:
        """Use the fixations that can be, and steer."""
        if head.doubt or not self._settings.enabled or controller.chain is not self.chain:
            fixations.clear()
            self.target.forget()
        elif fixations:
            self._read_fixations(now, fixations)
        leg_seen = self.mode in TRIAL and self._has_seen_leg(controller)
        if leg_seen and self.mode is Mode.TRIAL_PAUSE:
            self._mounting.end_pause()
        elif leg_seen and self.mode is Mode.TRIAL_BACK:
            self._end_trial()
        mode = next_mode(self.mode, self._facts(now, head, controller, leg_seen))
        if mode is not self.mode:
            self.mode = mode
            self._entered = now
            self._enter(now, controller)
        if mode not in UNREADY and controller.state is not State.STOPPING:
            self._act(now, controller)

    def complaint(self, now: float) -> str:
        """Say why fixations are not being followed, if they are not."""
        if self._mounting.cause:
            return f"moves do not bring the target nearer: {self._mounting.cause}"
        text, time = self._refusal
        return text if now - time < _NOTED else ""

    @property
    def stamp_delay(self) -> float:
        """Seconds by which the frames' stamps are late, as given or as measured."""
        return self._settings.given_delay + self.target.delay

    def see_shift(self, stamp: float) -> None:
        """Note that the fixation with this stamp is a new one."""
        self.target.shift(stamp - self._settings.given_delay)

    def reach(self, stamp: float) -> Leeway | None:
        """Return how far the camera could turn in the frame with this stamp, if it is aimed."""
        state = self._state(stamp - self.stamp_delay)
        return self._pursuit.aiming.reach(state) if self.chain.rides else None

    def reset_mounting_check(self) -> None:
        """Forget a fault that was found."""
        if self._mounting.cause:
            self._mounting = MountingCheck()
            self.target = self._new_target()

    def _new_target(self) -> TargetCourse:
        measures_delay = self._settings.stamp_delay == "auto"
        return TargetCourse(self.chain, self._joints, self._attitude, measures_delay)

    def _read_fixations(self, now: float, fixations: Fixations) -> None:
        first, last = self._joints.span(now, self.chain, self._settings.timeout)
        span = first, last + min(self.target.delay, 0)
        while True:
            try:
                fixation = fixations.take(now, span, self._settings)
            except InputError as error:
                self._refusal = str(error), now
                continue
            if fixation is None:
                return
            sightings = self.target.add(*fixation)
            self._seen = now
            self._fresh = True
            if self.mode in TRIAL:
                self._mounting.record(self.target.number, sightings)
            elif self.mode is Mode.FOLLOWING and self.chain.rides:
                self._mounting.watch(sightings)

    def _facts(
        self, now: float, head: JointReading, controller: Controller, leg_seen: bool
    ) -> Facts:
        sightings = self.target.sightings
        picture_moves = False
        if self._mounting.frozen and sightings:
            picture_moves = np.ptp(sightings.rays, axis=0).max() > _STIR
        idle = self.mode is Mode.RETURNING and not (controller.moving or controller.blocked)
        return Facts(
            configured=controller.chain is self.chain,
            enabled=self._settings.enabled,
            joints_believed=not head.doubt,
            just_changed=now < self._ready,
            seconds_in_mode=now - self._entered,
            abandoned=now - self._seen > self._settings.patience,
            at_natural_posture=idle and not controller.misses(now, self._rest, same_target=False),
            suspicious=self._mounting.suspicious,
            leg_seen=leg_seen,
            mismounted=bool(self._mounting.cause) and not self._mounting.frozen,
            frozen=self._mounting.frozen,
            picture_moves=picture_moves,
        )

    def _enter(self, now: float, controller: Controller) -> None:
        match self.mode:
            case Mode.BLIND:
                if controller.stops_when_blind:
                    controller.stop(now)
            case Mode.TRIAL_PAUSE:
                self._mounting.begin_trial(self.target.number, self.target.sightings)
                controller.stop(now)
            case Mode.TRIAL_OUT:
                self._trial_start = self._state(now)
                turned = self._pursuit.aiming.turned(self._trial_start, _TRIAL_TURN)
                self._go(now, turned, controller)
            case Mode.TRIAL_BACK:
                self._go(now, self._trial_start, controller)
            case Mode.RESTING:
                controller.stop(now)  # From here on, the head is anyone's to move.

    def _act(self, now: float, controller: Controller) -> None:
        settings = self._settings
        given_up = self.mode is Mode.FROZEN and now - self._entered > settings.patience
        homeward = self.mode is Mode.RETURNING or given_up
        if self.mode is Mode.FOLLOWING and self.target.sightings:
            has_news = self._fresh or self._attitude.is_turning or controller.goal is None
            if has_news and now - self._seen < settings.timeout:
                self._fresh = False
                confirmed = self._mounting.confirmed and self.target.is_timed
                confirmed |= not self.chain.rides
                state = self._state(now)
                self._pursuit.follow(now, self.target, state, controller, confirmed)
        elif homeward and controller.misses(now, self._rest, same_target=False):
            controller.move(now, self._rest)

    def _end_trial(self) -> None:
        had_fault = self._mounting.cause
        self._mounting.end_trial(self._settings)
        if had_fault and not self._mounting.cause:
            self.target = self._new_target()  # A delay measured under the fault means nothing.

    def _has_seen_leg(self, controller: Controller) -> bool:
        """Tell whether two frames show the end of this part of a trial."""
        if controller.state is State.STOPPING:
            return False
        end = controller.arrival
        if self.mode is Mode.TRIAL_PAUSE:
            end = self._entered + DELAYS[-1]
        return self._mounting.recorded_since(max(end, self._entered)) >= 2

    def _go(self, now: float, state: np.ndarray, controller: Controller) -> None:
        controller.move(now, still(state[: len(self.chain.commanded)]))

    def _state(self, now: float) -> np.ndarray:
        return self._joints.states(np.array([now]), self.chain)[0]
