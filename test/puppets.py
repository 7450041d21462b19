"""Drawn people, with a finder and a reader that know all about them. They need no network."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from scenes import BLUE, clutter, noisy

from saliency_ros import Attention
from saliency_ros.attention.interest import face
from saliency_ros.people.direction import direction_at
from saliency_ros.people.finder import Finder, Sighting
from saliency_ros.people.reader import Changes

FOCAL = 277.0  # pixels, at the default field of view
_ROOM = clutter(depth=10)
_FACE = clutter((64, 64), 3, 70) // 2 + np.uint8([30, 60, 100])


class Puppet(NamedTuple):
    u: float
    v: float = 70
    size: float = 30  # pixels; this is a head at 1.9 m
    shirt: tuple = BLUE
    yaw: float = 0.0
    score: float = 0.9  # 0 if the finder misses it
    pitch: float = 0.0
    glance: float = 0.0  # radians of yaw that only the reader notices


def drawn(puppets, seed=0):
    image = _ROOM.copy()
    for u, v, size, shirt, *_ in puppets:
        corners = np.rint([(u - size, v + 0.6 * size), (u + size, v + 4 * size)]).astype(int)
        cv2.rectangle(image, *map(tuple, corners.tolist()), shirt, -1)
        matrix = np.array([(size / 64, 0, u - size / 2), (0, size / 64, v - size / 2)])
        cv2.warpAffine(_FACE, matrix, (320, 240), image, borderMode=cv2.BORDER_TRANSPARENT)
    return noisy(image, seed % 3, 1.5) if seed % 3 else image


def perform(
    monkeypatch,
    script,
    seconds,
    rate=15,
    steer=lambda now, results: {},
    stamps=None,
    reader=lambda puppet: Changes(),
    **changes,
):
    """Return the results for `script`, which gives the puppets at a time, the nearest last.

    `reader` gives the changes that are read in a puppet's face.
    """
    seen = []

    def look(*_arguments):
        rows = [
            (
                p.u + 0.5 - p.size / 2,
                p.v + 0.5 - p.size / 2,
                p.size,
                p.size,
                p.score,
                *direction_at(p.yaw, p.pitch),
            )
            for p in seen
            if p.score and 0 <= p.u < 320
        ]
        blank = np.zeros((8, 8), np.float32)
        return Sighting(np.array(rows).reshape(-1, 8), blank, blank)

    def nearest(_bgr, centre, *_arguments):
        return min(seen, key=lambda puppet: math.dist(puppet[:2], centre), default=Puppet(0))

    monkeypatch.setattr(Finder, "look", look)
    monkeypatch.setattr(face, "picture_of", nearest)
    monkeypatch.setattr(
        face, "read", lambda _, p: (direction_at(p.yaw + p.glance, p.pitch), reader(p))
    )
    attention = Attention(**{name.replace("__", "."): value for name, value in changes.items()})
    results = []
    for n in range(round(seconds * rate)):
        seen[:] = script(n / rate)
        stamp = stamps[n] if stamps else 1 + n / rate
        results.append(attention.step(drawn(seen, n), stamp, **steer(n / rate, results)))
    return results


def person_at(result, puppet):
    """Return the person in the result who lies on a puppet's head, or None."""
    near = (
        p
        for p in result.people
        if p.in_view and np.hypot(p.u - puppet.u, p.v - puppet.v) < puppet.size / 2
    )
    return next(near, None)


def share_of(results, puppet):
    spots = np.array([result.fixation[:2] for result in results if result.fixation])
    return np.count_nonzero(np.hypot(*(spots - puppet[:2]).T) < puppet.size * 0.6) / len(results)
