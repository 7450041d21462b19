"""What each output topic holds for a result, for the node and for recorded bags alike."""

from collections.abc import Callable, Iterable

import numpy as np

from saliency_ros.attention.result import Fixation, Result, Target
from saliency_ros.parameters.settings import Settings
from saliency_ros.results.overlay import Overlay

POINT_TOPICS = ("saliency/fixation", "saliency/fixation_pixel", "saliency/shift")
TARGETS_TOPIC = "saliency/targets"
IMAGE_TOPICS = ("saliency/map", "saliency/priority", "saliency/overlay")
SLOW_TOPICS = {"lgoh": "saliency/lgoh/map"}  # by method
# Every field has four bytes, so that each is aligned.
_TARGET = np.dtype(
    [*((name, "<f4") for name in "xyzuv"), ("id", "<u4"), ("strength", "<f4"), ("person", "<u4")]
)


def points(result: Result, settings: Settings) -> dict[str, Iterable[float]]:
    """Return the (x, y, z) of each point topic that has one for this frame."""
    fixation = result.fixation
    if fixation is None:
        return {}
    point = _point(fixation, settings)
    values = (point, (fixation.u, fixation.v, fixation.strength), point)
    return dict(zip(POINT_TOPICS, values[: 2 + fixation.shift], strict=False))


def targets(result: Result, settings: Settings) -> np.ndarray:
    """Return the points of `saliency/targets`, best first."""
    rows = [
        (*_point(target, settings), target.u, target.v, target.id, target.strength, target.person)
        for target in result.targets
    ]
    return np.array(rows, _TARGET)


def _point(target: Fixation | Target, settings: Settings) -> np.ndarray:
    return target.ray * (target.range or settings.fixation.distance)


def images(result: Result, overlay: Overlay) -> dict[str, Callable[[], np.ndarray]]:
    """Return a function for each image topic, so that only the wanted ones are built."""
    makers = (result.map_image, result.priority_image, lambda: overlay.draw(result))
    return dict(zip(IMAGE_TOPICS, makers, strict=True))
