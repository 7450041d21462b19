"""The mapper first learns broadly, and then mostly from what people have labelled."""

from typing import NamedTuple


class Phase(NamedTuple):
    """What the views are made of, and what counts in the loss."""

    shares: dict[str, float]  # how often each set is drawn
    clean: float  # the share of views that are spared every degradation
    gaze: float
    objects: float
    small_heads: float
    imitation: float


_BROAD_STEPS = 7750
_BROAD = Phase(
    shares={
        "osie": 0.2,
        "crowd": 0.16,
        "ecssd": 0.16,
        "asd": 0.08,
        "people": 0.12,
        "mask": 0.08,
        "helmet": 0.08,
        "room": 0.1,
        "shelf": 0.02,
    },
    clean=0,
    gaze=1.3,
    objects=1.5,
    small_heads=1,
    imitation=2,
)
_FOCUSED = Phase(
    shares={
        "osie": 0.3,
        "crowd": 0.18,
        "ecssd": 0.2,
        "asd": 0.05,
        "people": 0.08,
        "mask": 0.05,
        "helmet": 0.05,
        "room": 0.07,
        "shelf": 0.02,
    },
    clean=0.35,
    gaze=3,
    objects=2.6,
    small_heads=0.7,
    imitation=0.7,
)


def phase_at(step: int) -> Phase:
    """Return the phase of a step of the mapper's training."""
    return _BROAD if step < _BROAD_STEPS else _FOCUSED
