"""Keeping to one camera where two publish on the same topic."""

from collections import deque

from saliency_ros.base.errors import InputError

_FRAMES = 30  # without one from the followed camera, after which it counts as gone


class OneCamera:
    """A new frame_id is a new camera. One that comes back between another's is a second."""

    def __init__(self) -> None:
        self._recent: deque[str] = deque(maxlen=_FRAMES)
        self._followed: str | None = None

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
