"""The demo's room and people as a lobby, so that the benchmarks need no data set."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from saliency_ros.bench.footage import RATE, Frames, there_and_back
from saliency_ros.geometry.camera import Camera
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.figures import Actor, Figure, Waypoint
from saliency_ros.simulation.lobby import Lobby
from saliency_ros.simulation.room import visit_scene

HD = (720, 1280)
_BUST = 0.85  # metres: the demo's people are cut off at the waist
_SECONDS = 2


@cache
def figures() -> list[Figure]:
    """Return the demo's two people; the first faces the camera."""
    made = []
    for guest in reversed(visit_scene().guests):
        bgra = guest.bgra.copy()
        bgra[..., :3] = bgra[..., :3] * (bgra[..., 3:] / 255)
        made.append(Figure(bgra, _BUST, guest.head))
    return made


def lobby_with(actors: Sequence[Actor], shape: tuple[int, int]) -> Lobby:
    """Put them into the empty room, before a camera with the default field of view."""
    half = visit_scene().panorama(0.0)  # it spans 180° by 100°
    panorama = cv2.copyMakeBorder(half, 400, 400, 900, 900, cv2.BORDER_REFLECT)
    camera = Camera.from_fov(shape[1], shape[0], Settings().camera.horizontal_fov)
    return Lobby(panorama, actors, camera)


def ten_people() -> Frames:
    """Return 1280×720 frames of ten people in two rows, every other one of whom strolls."""
    actors = []
    for index, bearing in enumerate(np.linspace(-24, 24, 10).tolist()):
        distance = (2.5, 3.5)[index % 2]
        figure = replace(figures()[0], head_level=(1.25, 1.85)[index % 2])
        path = (
            Waypoint(0, bearing, distance),
            Waypoint(_SECONDS, bearing + 4 * (index % 2), distance),
        )
        actors.append(Actor(f"person {index}", figure, path))
    lobby = lobby_with(actors, HD)
    return there_and_back([lobby.shot(index / RATE).bgr for index in range(_SECONDS * RATE)])
