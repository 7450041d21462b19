"""Cutting upright squares out of a frame, and running a shipped network on them."""

import math
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from saliency_ros.base.resize import sampled
from saliency_ros.maps.network import open_session


def crop(bgr: np.ndarray, centre: np.ndarray, span: float, roll: float, side: int) -> np.ndarray:
    """Return the upright square of `span` pixels around `centre`, at `side` pixels."""
    # A reduction takes twice the samples each way, or fine patterns would alias.
    samples = 2 * side if span > 1.5 * side else side
    cos = math.cos(roll) * span / samples
    sin = math.sin(roll) * span / samples
    middle = (samples - 1) / 2
    x, y = centre.tolist()
    matrix = np.array(
        [[cos, sin, x - 0.5 - (cos + sin) * middle], [-sin, cos, y - 0.5 - (cos - sin) * middle]]
    )
    square = sampled(bgr, matrix, samples)
    return cv2.resize(square, (side, side))


def answers_of(model: Path, crops: np.ndarray, threads: int) -> np.ndarray:
    """Return a network's row for each standardised crop."""
    session = _session(model, threads, os.getpid())  # A forked child inherits no threads.
    return session.run(None, {"crops": crops})[0].astype(float)


@lru_cache(maxsize=8)
def _session(model: Path, threads: int, _process: int) -> Any:
    return open_session(model, threads)
