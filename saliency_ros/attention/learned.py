"""The network as a cue: it runs at its own rate, and its answer is carried along in between."""

import cv2
import numpy as np

from saliency_ros.attention.marks import Marks, from_boxes
from saliency_ros.attention.pace import Pace
from saliency_ros.base.resize import resized
from saliency_ros.maps import network
from saliency_ros.maps.heads import SURE, find_heads, with_figures
from saliency_ros.motion.detector import Movement
from saliency_ros.motion.view import View
from saliency_ros.parameters.settings import Settings

_GAZE = 0.3  # the share of an object's interest that depends on gaze
_LOOSE = 0.5  # the interest of gaze that lies on no whole object, such as a sign
_WALKING = 0.3  # motion beneath a doubtful head, from which it is believed
_STALE = 0.06  # seconds between frames, from which an answer cannot wait for the next one


class LearnedCue:
    """A frame's answer counts from the next frame on, so the network need not delay a fixation."""

    def __init__(self) -> None:
        self.interest: np.ndarray | None = None  # in [0, 1] on the grid
        self._pace = Pace()
        self._waiting: tuple[np.ndarray, View, Settings] | None = None
        self._heads: Marks | None = None

    def update(
        self,
        bgr: np.ndarray,
        movement: Movement,
        motion: np.ndarray,
        now: float,
        step: float,
        settings: Settings,
    ) -> Marks | None:
        """Move on to the next frame, and return the heads if there is a new answer."""
        view = movement.view
        if not settings.learned.weight and not settings.people.weight:
            self.interest = self._heads = None
            return None
        if self.interest is not None:
            self.interest = movement.warp(resized(self.interest, view.grid.shape))
        self._heads = self._heads and self._heads.carried(movement)
        if self._pace.is_due(now, settings.learned.rate) or self.interest is None:
            self._waiting = np.array(resized(bgr, network.input_shape(bgr.shape))), view, settings
            if self.interest is None or step >= _STALE:
                self.run()
        heads, self._heads = self._heads, None
        return heads and _confirmed(heads, view, motion)

    def run(self) -> None:
        """Run the network on the frame that waits for it, if one does."""
        if self._waiting is None:
            return
        (bgr, view, settings), self._waiting = self._waiting, None
        logits = network.infer(bgr, settings.learned.model, settings.threads)
        objects = network.probability(logits.objects)
        gaze = logits.gaze_map()
        interest = np.maximum(objects * (1 - _GAZE + _GAZE * gaze), _LOOSE * gaze)
        self.interest = resized(interest, view.grid.shape)
        boxes = with_figures(find_heads(logits), resized(objects, logits.heads.shape))
        heads = from_boxes(boxes, view.camera.resized(logits.heads.shape))
        camera = view.camera.resized(bgr.shape)
        sizes = np.rint(2 * heads.extents * camera.intrinsics[:2]).clip(1).astype(int).tolist()
        places = zip(sizes, camera.pixels(heads.rays).tolist(), strict=True)
        self._heads = heads._replace(looks=tuple(cv2.getRectSubPix(bgr, *at) for at in places))


def _confirmed(heads: Marks, view: View, motion: np.ndarray) -> Marks:
    """Believe a doubtful head if the body beneath it moves."""
    scores, (cells, _) = heads.scores.copy(), view.locate(heads.rays)
    for n in np.flatnonzero(scores < SURE):
        (y, x), size = divmod(cells[n], view.grid.width), round(heads.extents[n, 0] / view.cell) + 1
        if motion[y : y + 6 * size, max(x - size, 0) : x + size + 1].mean() >= _WALKING:
            scores[n] = SURE
    return heads._replace(scores=scores)
