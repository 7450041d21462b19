"""What the robot has told of itself, and the chain that follows from it and the settings."""

import math
from collections.abc import Iterable

from saliency_ros.base.errors import InputError
from saliency_ros.geometry.transforms import MAX_LINKS, Transform
from saliency_ros.head.chain import Chain, pan_tilt_chain
from saliency_ros.head.described_chain import described_chain
from saliency_ros.head.description import Description
from saliency_ros.parameters.gaze_settings import GazeSettings


class Body:
    """Gives the very same chain for as long as nothing that it rests on has changed."""

    def __init__(self) -> None:
        self._text = ""
        self._description: Description | str = "no robot_description yet, which `joints` needs"
        self._static: dict[str, tuple[str, tuple[float, ...]]] = {}
        self._made_from: object = None
        self._made: Chain | str = ""

    def describe(self, text: str) -> None:
        """Take a URDF."""
        if text != self._text:
            self._text = text
            try:
                self._description = Description(text)
            except InputError as error:
                self._description = str(error)

    def add_static(self, transforms: Iterable[Transform]) -> None:
        """Take the sound ones of the transforms from `/tf_static`."""
        for parent, child, _, pose in transforms:
            sound = math.isfinite(sum(pose)) and abs(math.hypot(*pose[3:]) - 1) < 0.01
            if sound and (child.lstrip("/") in self._static or len(self._static) < 8 * MAX_LINKS):
                self._static[child.lstrip("/")] = parent.lstrip("/"), tuple(pose)

    def chain(self, frame: str | None, settings: GazeSettings) -> Chain:
        """Return the chain for the camera with this frame, or raise InputError."""
        made_from: object = settings
        if settings.joints:
            mounts = [self._mount(name or "") for name in (frame, settings.aim_frame)]
            made_from = settings, self._description, frame, mounts
        if made_from != self._made_from:
            self._made_from = made_from
            try:
                self._made = self._make(frame, settings)
            except InputError as error:
                self._made = str(error)
        if isinstance(self._made, str):
            raise InputError(self._made)
        return self._made

    def _mount(self, frame: str) -> object:
        """Return all that `/tf_static` says of a frame, so that its other frames change nothing."""
        if isinstance(self._description, str) or frame.lstrip("/") not in self._static:
            return None
        try:
            link, pose = self._description.anchor(frame.lstrip("/"), self._static)
        except InputError:
            return None
        return link, pose.tobytes()

    def _make(self, frame: str | None, settings: GazeSettings) -> Chain:
        if settings.conflict:
            raise InputError(settings.conflict)
        if not settings.joints:
            return pan_tilt_chain(settings)
        if isinstance(self._description, str):
            raise InputError(self._description)
        if frame is None:
            raise InputError("the camera's frame is not known yet: wait, or set camera.frame")
        return described_chain(self._description, self._static, frame, settings)
