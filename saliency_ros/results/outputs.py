"""What each output topic holds for a result, for the node and for recorded bags alike."""

from collections.abc import Callable, Iterable

import numpy as np

from saliency_ros.attention.result import Result
from saliency_ros.attention.targets import Fixation, Person, Target
from saliency_ros.parameters.settings import Settings
from saliency_ros.results.overlay import Overlay

POINT_TOPICS = ("saliency/fixation", "saliency/fixation_pixel", "saliency/shift")
TARGETS_TOPIC = "saliency/targets"
PEOPLE_TOPIC = "saliency/people"
EVENTS_TOPIC = "saliency/events"
REASON_TOPIC = "saliency/reason"
MARKERS_TOPIC = "saliency/markers"
IMAGE_TOPICS = ("saliency/map", "saliency/priority", "saliency/overlay")
SLOW_TOPICS = {"lgoh": "saliency/lgoh/map"}  # by method
# Every field has four bytes, so that each is aligned.
_PLACE = [*((name, "<f4") for name in "xyzuv"), ("id", "<u4")]
TARGET_POINT = np.dtype([*_PLACE, ("strength", "<f4"), ("person", "<u4")])
PERSON_POINT = np.dtype(
    [
        *_PLACE,
        ("in_view", "<u4"),
        ("facing", "<f4"),
        ("speaking", "<f4"),
        ("engagement", "<f4"),
        ("attended", "<u4"),
        ("head_yaw", "<f4"),
        ("head_pitch", "<f4"),
    ]
)


def points(result: Result, settings: Settings) -> dict[str, Iterable[float]]:
    """Return the (x, y, z) of each point topic that has one for this frame."""
    fixation = result.fixation
    if fixation is None:
        return {}
    point = point_of(fixation, settings)
    values = (point, (fixation.u, fixation.v, fixation.strength), point)
    return dict(zip(POINT_TOPICS, values[: 2 + fixation.shift], strict=False))


class Texts:
    """The messages of `saliency/events`, and of `saliency/reason` whenever that changes."""

    def __init__(self) -> None:
        self._reason = ""

    def of(self, result: Result) -> list[tuple[str, str]]:
        """Return the topics and texts of a result. Every result must come here."""
        texts = [(EVENTS_TOPIC, str(event)) for event in result.events]
        fixation = result.fixation
        reason = f"{fixation.reason} {fixation.id}" if fixation else "none 0"
        if reason != self._reason:
            self._reason = reason
            texts.append((REASON_TOPIC, reason))
        return texts


def targets(result: Result) -> np.ndarray:
    """Return the points of `saliency/targets`, best first."""
    rows = [(*_place(target, result), target.strength, target.person) for target in result.targets]
    return np.array(rows, TARGET_POINT)


def people(result: Result) -> np.ndarray:
    """Return the points of `saliency/people`, the most engaged first."""
    rows = [
        (
            *_place(person, result),
            person.in_view,
            person.facing,
            person.speaking,
            person.engagement,
            is_attended(person, result),
            person.head_yaw,
            person.head_pitch,
        )
        for person in result.people
    ]
    return np.array(rows, PERSON_POINT)


CLOUDS = {TARGETS_TOPIC: targets, PEOPLE_TOPIC: people}


def is_attended(person: Person, result: Result) -> bool:
    """Tell whether the fixation is on someone."""
    return result.fixation is not None and result.fixation.id == person.id


def point_of(target: Fixation | Target | Person, settings: Settings) -> np.ndarray:
    """Return a target's place in the optical frame, at `fixation.distance` if it has no range."""
    return target.ray * (target.range or settings.fixation.distance)


def _place(target: Target | Person, result: Result) -> tuple[float, ...]:
    return (*point_of(target, result.settings), target.u, target.v, target.id)


def images(result: Result, overlay: Overlay) -> dict[str, Callable[[], np.ndarray]]:
    """Return a function for each image topic, so that only the wanted ones are built."""
    makers = (result.map_image, result.priority_image, lambda: overlay.draw(result))
    return dict(zip(IMAGE_TOPICS, makers, strict=True))
