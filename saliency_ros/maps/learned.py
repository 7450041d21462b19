"""The network's maps as methods."""

import numpy as np

from saliency_ros.base.resize import reduced, resized
from saliency_ros.maps.network import infer, probability
from saliency_ros.parameters.settings import LearnedSettings

_EDGE_SIDE = 320  # outlines are interpolated as logits up to this size, which keeps them sharp


def learned_gaze(bgr: np.ndarray, learned: LearnedSettings, threads: int) -> np.ndarray:
    """Return where people would look, on the network's own grid."""
    return infer(bgr, learned.model, threads).gaze_map()


def learned_objects(bgr: np.ndarray, learned: LearnedSettings, threads: int) -> np.ndarray:
    """Return the probability that each place lies on the most salient object."""
    logits = infer(bgr, learned.model, threads).objects
    return probability(resized(logits, reduced(bgr, _EDGE_SIDE).shape))
