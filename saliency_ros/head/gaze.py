"""From fixations to safe moves of a head. Times are seconds on the robot's clock."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

from saliency_ros.base.errors import InputError
from saliency_ros.geometry.transforms import Transform
from saliency_ros.head.aiming import Leeway
from saliency_ros.head.attitude import Attitude
from saliency_ros.head.behaviour import Behaviour
from saliency_ros.head.body import Body
from saliency_ros.head.chain import Chain
from saliency_ros.head.controllers import Controller, State, controller_type
from saliency_ros.head.fixations import Fixations
from saliency_ros.head.joints import JointReading, Joints
from saliency_ros.head.supervisor import FREE, Mode
from saliency_ros.head.trajectory import Trajectory
from saliency_ros.parameters.gaze_settings import GazeSettings

_LOADING = 0.3  # seconds of holding after a parameter has changed, in which others may follow


class Gaze:
    """Takes the inputs, and starts afresh whenever the settings, the chain or the clock change.

    Call `step` after each fixation, and every `limits.PERIOD`. `status` says what keeps the head
    from following fixations, and is empty otherwise.
    """

    def __init__(self, topic: str = "") -> None:
        """`topic` is the full name to which the commands go."""
        self.body = Body()
        self.fixations = Fixations()
        self.controller: Controller | None = None
        self.status = "no fixation yet"
        self.unstopped = ""  # why a head that was told to hold may still be moving
        self._topic = topic
        self._taken = False
        self._joints = Joints()
        self.attitude = Attitude(self.body, self._joints)
        self._behaviour: Behaviour | None = None
        self._basis: tuple[GazeSettings, Chain | None] | None = None
        self._now = -math.inf
        self._frame_age = 0.0  # of the last fixation's frame as it came, by its stamp
        self._heard = -math.inf  # when a fixation last came, whether of use or not

    @property
    def mode(self) -> Mode:
        """What the head is doing."""
        return self._behaviour.mode if self._behaviour else Mode.UNCONFIGURED

    @property
    def stamp_delay(self) -> float:
        """Seconds by which the frames' stamps seem to be late."""
        return self._behaviour.stamp_delay if self._behaviour else 0.0

    @property
    def stopping(self) -> bool:
        """Whether a stop has begun, and has neither been sent often enough nor seen to work."""
        return self.controller is not None and self.controller.state is State.STOPPING

    @property
    def blocked(self) -> tuple[str, ...]:
        """The joints that have strayed past `tolerance`, until the head follows again."""
        return self.controller.blocked if self.controller else ()

    def see_joints(
        self, stamp: float, names: Sequence[str], positions: Sequence[float], settings: GazeSettings
    ) -> None:
        """Take a JointState. It may hold any of the head's joints, or none."""
        wanted = settings.joint_names
        if self.controller:
            wanted += self.controller.chain.commanded + self.controller.chain.watched
            stamp -= self.controller.joints_age
        self._joints.add(self._now, stamp, names, positions, wanted)

    def see_fixation(self, stamp: float, point: Sequence[float], frame: str = "") -> None:
        """Take a point in the optical frame of the image with this stamp."""
        self.fixations.add(stamp, point, frame)
        self._frame_age = max(self._now - stamp, 0)

    def see_gyro(self, stamp: float, angular_velocity: Sequence[float], frame: str) -> None:
        """Take radians a second about the axes of a frame on the body or the head."""
        self.attitude.gyro.add(stamp, angular_velocity, frame)

    def see_transforms(self, transforms: Iterable[Transform]) -> None:
        """Take the sound ones of the transforms from `/tf`."""
        with suppress(InputError):
            self.body.transforms.add(transforms)

    def see_shift(self, stamp: float) -> None:
        """Note that the fixation with this stamp, which may come before or after, is a new one."""
        if self._behaviour:
            self._behaviour.see_shift(stamp)

    def reset_mounting_check(self) -> None:
        """Move again, although earlier moves did not bring the target nearer."""
        if self._behaviour:
            self._behaviour.reset_mounting_check()

    def reach(self) -> Leeway | None:
        """Return how far the camera can still turn, or None while attention cannot turn it.

        It holds for the frames that attention is getting now, and so trails a head that moves.
        """
        if self._behaviour is None or self.mode not in FREE or self.blocked or self._taken:
            return None
        return self._behaviour.reach(self._now - self._frame_age)

    def step(self, now: float, settings: GazeSettings, taken: bool = False) -> Trajectory | None:
        """Return the command that is due, for the joints and the kind of `controller`.

        `taken` says that someone else is using that controller.
        """
        self._taken = taken
        elapsed = now - self._now
        self._now = now
        self._heard = now if self.fixations else min(self._heard, now)
        try:
            chain = self.body.chain(self.fixations.camera_frame(settings), settings)
            fault = ""
        except InputError as error:
            chain = None
            fault = str(error)
        if elapsed < 0 and self.controller:
            self.controller.shift_clock(elapsed)
        if elapsed < 0 or (settings, chain) != self._basis:
            self._restart(now, settings, chain)
        if self._behaviour and not (self.controller and self.controller.moving):
            self._address(self._behaviour.chain, settings)
        if self.controller and taken:
            self.controller.give_way()
            self.unstopped = ""
            fault = "another node's goal is running"
        if self.controller is None or taken:
            self.fixations.clear()
            self._report(fault, settings)
            return None
        head = self._read(self.controller)
        self.controller.observe(now, head)
        if self._behaviour:
            self.attitude.update(now, self._behaviour.chain, settings.fixed_frame)
            self._behaviour.step(now, head, self.fixations, self.controller)
        else:
            self.fixations.clear()
        command = self.controller.command(now, head)
        self.unstopped = self.controller.why_unstopped(head)
        self._report(fault or head.doubt, settings)
        return command

    def _restart(self, now: float, settings: GazeSettings, chain: Chain | None) -> None:
        """Stop a move that was planned under other settings or on another clock."""
        first = self._basis is None
        self._basis = settings, chain
        self._behaviour = None
        if self.controller:
            self.controller.stop(now)
        if chain is None:
            return
        chain = controller_type(settings.command, self._topic).fitted(chain)
        ready = now if first else now + _LOADING
        self._behaviour = Behaviour(chain, settings, self._joints, self.attitude, now, ready)
        if self.controller and self.controller.settings.address == settings.address:
            self.controller.retune(chain, settings)

    def _address(self, chain: Chain, settings: GazeSettings) -> None:
        """Turn to other joints or another kind of controller, once the last have been stopped."""
        if self.controller is None or self.controller.chain is not chain:
            self.controller = controller_type(settings.command, self._topic)(chain, settings)

    def _read(self, controller: Controller) -> JointReading:
        return self._joints.read(self._now, controller.chain, controller.settings.timeout)

    def _report(self, fault: str, settings: GazeSettings) -> None:
        silence = ""
        if self._heard == -math.inf:
            silence = "no fixation yet"
        elif self._now - self._heard > max(settings.timeout, 1.0):
            silence = f"no fixation for {self._now - self._heard:.0f} s"
        if fault:
            self.status = f"{fault}; {silence}" if silence else fault
        else:
            complaint = self._behaviour.complaint(self._now) if self._behaviour else ""
            self.status = complaint or silence
