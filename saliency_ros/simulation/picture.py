"""The demo's picture: where the head has looked, beside what it sees."""

from collections.abc import Sequence

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.results.overlay import draw_text
from saliency_ros.results.scanpath import numbered_path
from saliency_ros.simulation.scene import Scene

_SHAPE = (480, 900)  # pixels of the panorama


def head_picture(scene: Scene, stops: Sequence[Sequence[float]], overlay: np.ndarray) -> np.ndarray:
    """Draw the head's first round through its stops (pan, tilt), up to a stop in every place."""
    panorama = scene.panorama(0.0)
    height, width = panorama.shape[:2]
    room = cv2.getRectSubPix(panorama, _SHAPE[::-1], (width / 2, height / 2))
    corner = ((width - _SHAPE[1]) / 2, (height - _SHAPE[0]) / 2)
    for thing in scene.things:  # a mover's course, dotted
        course = np.array([thing.place(time) for time in np.arange(0.2, 1.7, 0.05)])
        for x, y in np.unique(scene.to_pixels(*course.T) - corner, axis=0).astype(int).tolist():
            cv2.circle(room, (x, y), 2, thing.colour, cv2.FILLED, cv2.LINE_AA)
    points = scene.to_pixels(*np.degrees(stops).T) - corner
    path: list[np.ndarray] = []
    for point in points:
        if all(np.hypot(*(point - earlier)) > 80 for earlier in path):
            path.append(point)
    numbered_path(room, [point.tolist() for point in path])
    draw_text(room, "The scene, and the order in which the head first turned to each place", (0, 0))
    view = resized(overlay, (_SHAPE[0], _SHAPE[0] * 4 // 3)).copy()
    draw_text(view, "Its camera: saliency/overlay", (0, 0))
    return np.hstack([room, np.full((_SHAPE[0], 6, 3), 255, np.uint8), view])
