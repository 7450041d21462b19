"""What tf says about a frame: its optical frame, its pose, and which way is up in it."""

import math

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.optical_frames import OpticalFrames, is_bare_link
from saliency_ros.geometry.rotations import roll_of
from saliency_ros.geometry.transforms import TransformTree
from saliency_ros.parameters.settings import Settings

_CEILING = math.sin(math.radians(60))  # a robot hardly ever starts by looking further up


class Locator:
    """Follows one camera."""

    def __init__(self, tree: TransformTree, optical_frames: OpticalFrames) -> None:
        self._tree = tree
        self._optical_frames = optical_frames
        self._restart(("", ""))

    def locate(self, frame: Frame, settings: Settings) -> None:
        """Replace the frame's frame_id with the optical one, and add its pose and roll."""
        stamped = frame.frame_id
        try:
            frame.frame_id = settings.camera.frame or self._optical_frames.of(stamped)
        except InputError as error:
            frame.notes["camera.frame"] = f"{error}: name the images' own with camera.frame"
            return
        if self._frames != (frame.frame_id, settings.fixed_frame):
            self._restart((frame.frame_id, settings.fixed_frame))
            if frame.frame_id != stamped and not settings.camera.frame:
                frame.notes["optical_frame"] = (
                    f"images are stamped with the body frame '{stamped:.60}', so its optical "
                    f"frame '{frame.frame_id:.60}' is used, also in the headers of the results"
                )
        if settings.fixed_frame:
            self._add_pose(frame, settings)
            frame.roll = self._roll

    def _restart(self, frames: tuple[str, str]) -> None:
        self._frames = frames  # the optical one and the fixed one
        self._first_pose: np.ndarray | None = None  # shows the frames' conventions
        self._roll: float | None = None  # outlasts a gap in tf, and a look straight down

    def _add_pose(self, frame: Frame, settings: Settings) -> None:
        try:
            pose = self._tree.lookup(settings.fixed_frame, frame.frame_id, frame.stamp)
        except InputError as error:
            frame.notes["tf"] = (
                f"no pose of '{frame.frame_id:.60}' in '{settings.fixed_frame:.60}', "
                f"so vision takes over: {error}"
            )
            return
        if self._first_pose is None:
            self._first_pose = pose
        if is_bare_link(frame.frame_id, self._first_pose) and not settings.camera.frame:
            frame.notes["camera.frame"] = (
                f"'{frame.frame_id:.60}' seems to be a body frame, since its z is up, so its pose "
                "is not used: give it an optical child in tf, or name the optical frame with "
                "camera.frame"
            )
            return
        frame.pose = pose
        # Visual odometry may take the first optical frame as the fixed one, whose z is not up.
        z_is_up = self._first_pose[2, 2] < _CEILING
        if z_is_up and (roll := roll_of(pose)) is not None:
            self._roll = roll
