"""Keeping to one camera where two publish on the same topic."""

from collections import deque

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.base.resize import resized
from saliency_ros.frames.frame import Frame

_FRAMES = 30  # without one from the followed camera, after which it counts as gone
_THUMBNAIL = (24, 32)
_CHANGE = 30  # grey levels; more than noise, or the flicker of mains light
_RETURNS = 8  # in those frames, from one view to an earlier one, which make it two cameras


class OneCamera:
    """A new frame_id is a new camera. One that comes back between another's is a second."""

    def __init__(self) -> None:
        self._recent: deque[str] = deque(maxlen=_FRAMES)
        self._followed: str | None = None
        self._views: deque[np.ndarray] = deque(maxlen=6)
        self._returns: deque[bool] = deque(maxlen=_FRAMES)

    def saw(self, frame_id: str) -> bool:
        """Tell whether a recent image had this frame_id."""
        return frame_id in self._recent

    def admit(self, frame_id: str) -> None:
        """Refuse the other camera's frames, which would swing attention from view to view."""
        returned = frame_id in self._recent and frame_id != self._recent[-1]
        self._recent.append(frame_id)
        if self._followed not in self._recent:
            self._followed = frame_id if returned else None
        if self._followed not in (None, frame_id):
            raise InputError(
                f"two cameras share the topic: '{self._followed:.60}' is followed, "
                f"so give '{frame_id:.60}' a topic of its own"
            )

    def compare_views(self, frame: Frame) -> None:
        """Note in the frame if two cameras seem to share one frame_id too.

        Only their pictures tell them apart, and a flashing light looks alike, so none is refused.
        """
        view = resized(frame.bgr, _THUMBNAIL)[..., 1].astype(np.int16).ravel()
        if len(self._views) > 1:
            *earlier, last = (abs(np.array(self._views) - view) > _CHANGE).sum(1).tolist()
            self._returns.append(last > max(4 * min(earlier), view.size / 100))
        self._views.append(view)
        if sum(self._returns) >= _RETURNS:
            frame.notes["two_cameras"] = (
                f"frames of '{frame.frame_id:.60}' alternate between views, as when two cameras "
                "share the topic and the frame_id: give each a topic of its own"
            )
