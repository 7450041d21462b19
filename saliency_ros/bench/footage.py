"""Frames for the benchmarks and the soak run."""

import itertools
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.head.trajectory import Move
from saliency_ros.simulation.head import Head
from saliency_ros.simulation.scene import drawn_scene

Frames = list[np.ndarray]

VGA = (480, 640)
RATE = 30  # Hz
_FRAMES = 100
_NOISE = 3.0  # 8-bit levels


def footage(path: Path | None, topic: str | None = None) -> Frames:
    """Return 640×480 frames that can loop."""
    if path:
        # The nodes' tests import this module in workspaces that lack the readers' libraries.
        from saliency_ros.recordings.bag_topics import Wanted
        from saliency_ros.recordings.sources import open_source

        with ExitStack() as stack:
            items = itertools.islice(open_source(path, stack, Wanted(topic)).items, _FRAMES)
            frames = [resized(item.load().bgr, VGA) for item in items]
    else:
        head, frames = Head(drawn_scene()), []
        head.command(Move(np.array([0.3, 0.1]), _FRAMES / 30))
        for index in range(_FRAMES):
            head.advance(index / 30)
            frames.append(head.look())
    return there_and_back(frames)


def still_room(bgr: np.ndarray) -> Frames:
    """Return a second of one view, with a sensor's noise."""
    random = np.random.RandomState(0)
    noisy = (bgr + random.normal(0, _NOISE, bgr.shape) for _ in range(RATE))
    return [frame.round().clip(0, 255).astype(np.uint8) for frame in noisy]


def there_and_back(frames: Frames) -> Frames:
    """Add the way back, so that the frames can loop without a cut."""
    return frames + frames[-2:0:-1]
