"""The demo's picture: where the head has looked, beside what it sees."""

from collections.abc import Sequence

import cv2
import numpy as np

from saliency_ros.maps.resize import resized
from saliency_ros.results.overlay import draw_text
from saliency_ros.results.scanpath import numbered_path
from saliency_ros.simulation.scene import Scene

_SHAPE = (480, 900)  # pixels of the panorama


def head_picture(scene: Scene, stops: Sequence[Sequence[float]], overlay: np.ndarray) -> np.ndarray:
    """Draw the head's first round through its stops (pan, tilt), up to a stop in every place."""
    panorama = scene.panorama(0.0)
    height, width = panorama.shape[:2]
    room = cv2.getRectSubPix(panorama, _SHAPE[::-1], (width / 2, height / 2))
    points = scene.to_pixels(*np.degrees(stops).T) - (
        (width - _SHAPE[1]) / 2,
        (height - _SHAPE[0]) / 2,
    )
    path: list[np.ndarray] = []
    for point in points:
        if all(np.hypot(*(point - earlier)) > 80 for earlier in path):
            path.append(point)
    numbered_path(room, [point.tolist() for point in path])
    draw_text(room, "The scene, and the order in which the head first turned to each place", (0, 0))
    view = resized(overlay, (_SHAPE[0], _SHAPE[0] * 4 // 3)).copy()
    draw_text(view, "Its camera: saliency/overlay", (0, 0))
    return np.hstack([room, np.full((_SHAPE[0], 6, 3), 255, np.uint8), view])
