"""The demo's picture: the moments of a visit, or where the head has looked in a photo."""

from collections.abc import Sequence

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.results.overlay import draw_text
from saliency_ros.results.scanpath import numbered_path
from saliency_ros.simulation.scene import Diorama

_SHAPE = (480, 900)  # pixels of the panorama
_PANEL = (360, 480)
_GAP = 6  # pixels between two pictures
_APART = 80  # pixels, within which two stops are one place
_CAPTIONS = (
    "Nobody is about, so it searches",
    "A visitor arrives",
    "A glance at a newcomer",
    "Back to the visitor",
    "A look at what she shows",
)
_SETTLING = (2.7, 3.0, 0.7, 1.0, 0.7)  # seconds into each part at which its picture is taken


class Story:
    """Tells the parts of a visit by who has attention, and keeps an overlay of each."""

    def __init__(self) -> None:
        self._parts: list[tuple[float, np.ndarray]] = []  # when each began, and its picture
        self._visitor: int | None = None

    def add(self, time: float, overlay: np.ndarray, people: np.ndarray, reason: str) -> str | None:
        """Take a frame, its `saliency/people` and its reason. Return a new part's caption."""
        attended = next(iter(people["id"][people["attended"] == 1].tolist()), None)
        # A newcomer is someone beside the visitor, not the visitor with a new id.
        alone = self._visitor not in people["id"][people["in_view"] == 1].tolist()
        if attended is not None and alone and len(self._parts) in (1, 2):
            self._visitor = attended
        on_visitor = attended is not None and attended == self._visitor
        on_other = attended not in (None, self._visitor)
        holds = (attended is None, on_visitor, on_other, on_visitor, reason.startswith("shown"))
        count = len(self._parts)
        if count < len(_CAPTIONS) and holds[count]:
            self._parts.append((time, overlay))
            return _CAPTIONS[count]
        if count and holds[count - 1] and time < self._parts[-1][0] + _SETTLING[count - 1]:
            self._parts[-1] = (self._parts[-1][0], overlay)
        return None

    def picture(self) -> np.ndarray | None:
        """Return the parts that have happened side by side, if any has."""
        panels = []
        for number, ((_, overlay), caption) in enumerate(zip(self._parts, _CAPTIONS, strict=False)):
            panels.append(resized(overlay, _PANEL).copy())
            draw_text(panels[-1], f"{number + 1}. {caption}", (0, 0), 1.4)
        return _side_by_side(panels) if panels else None


def head_picture(
    scene: Diorama, stops: Sequence[Sequence[float]], overlay: np.ndarray
) -> np.ndarray:
    """Draw the head's first round through its stops (pan, tilt), up to a stop in every place."""
    panorama = scene.panorama(0.0)
    height, width = panorama.shape[:2]
    room = cv2.getRectSubPix(panorama, _SHAPE[::-1], (width / 2, height / 2))
    corner = ((width - _SHAPE[1]) / 2, (height - _SHAPE[0]) / 2)
    points = scene.to_pixels(*np.degrees(stops).T) - corner
    path: list[np.ndarray] = []
    for point in points:
        if all(np.hypot(*(point - earlier)) > _APART for earlier in path):
            path.append(point)
    numbered_path(room, [point.tolist() for point in path])
    draw_text(room, "The scene, and the order in which the head first turned to each place", (0, 0))
    view = resized(overlay, (_SHAPE[0], _SHAPE[0] * 4 // 3)).copy()
    draw_text(view, "Its camera: saliency/overlay", (0, 0))
    return _side_by_side([room, view])


def _side_by_side(pictures: Sequence[np.ndarray]) -> np.ndarray:
    gap = np.full((len(pictures[0]), _GAP, 3), 255, np.uint8)
    return np.hstack([part for picture in pictures for part in (gap, picture)][1:])
