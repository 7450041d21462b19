"""The network's maps as methods."""

import cv2
import numpy as np

from saliency_ros.base.resize import reduced, resized
from saliency_ros.maps.network import PIXELS, infer, probability
from saliency_ros.parameters.settings import LearnedSettings

_GAZE_PIXELS = 384 * 288  # small faces and signs draw the eye, and need more than the overview
_ON_OBJECTS = 0.3  # added to the logits of gaze on a salient object
_SHARPNESS = 1.7  # the network hedges, and spreads its gaze wider than people do
_EDGE_SIDE = 320  # outlines are restored up to this size
_SHADES = 12  # of each channel, in the colours of object and ground
_COLOUR = 0.8  # the weight of those colours against the network's logits


def learned_gaze(bgr: np.ndarray, learned: LearnedSettings, threads: int) -> np.ndarray:
    """Return where people would look, on the network's own grid."""
    logits = infer(bgr, learned.model, threads, _GAZE_PIXELS)
    gaze = logits.gaze + _ON_OBJECTS * probability(logits.objects)
    return logits._replace(gaze=_SHARPNESS * gaze).gaze_map()


def learned_objects(bgr: np.ndarray, learned: LearnedSettings, threads: int) -> np.ndarray:
    """Return the probability that each place lies on the most salient object.

    It is the mean of two looks, the second mirrored and smaller, with outlines drawn by colour.
    """
    bgr = reduced(bgr, _EDGE_SIDE)
    straight = infer(bgr, learned.model, threads).objects
    mirrored = infer(bgr[:, ::-1].copy(), learned.model, threads, PIXELS // 2).objects
    logits = resized((straight + resized(mirrored[:, ::-1].copy(), straight.shape)) / 2, bgr.shape)
    return probability(logits + _COLOUR * _colour_evidence(bgr, probability(logits[::2, ::2])))


def _colour_evidence(bgr: np.ndarray, on_object: np.ndarray) -> np.ndarray:
    """Return the log odds that each pixel's colour is the object's and not its surround's."""
    shades = bgr.astype(np.uint16) * _SHADES >> 8
    colours = (shades[..., 0] * _SHADES + shades[..., 1]) * _SHADES + shades[..., 2]
    near = np.minimum(4 * cv2.blur(on_object, (21, 21)), 1) + 0.1
    inside, outside = (
        np.bincount(colours[::2, ::2].ravel(), (share * near).ravel(), _SHADES**3) + 0.5
        for share in (on_object, 1 - on_object)
    )
    return np.log(inside / outside).astype(np.float32).take(colours)
