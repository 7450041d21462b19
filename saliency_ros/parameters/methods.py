"""The registry of methods. It imports none of them, so that an unused one costs nothing."""

from typing import NamedTuple


class Method(NamedTuple):
    """A function in `maps/<module>.py`, named like the method, from 8-bit BGR to float32."""

    module: str
    settings: tuple[str, ...] = ()  # the fields of Settings that it takes after the image
    live: bool = True  # fast enough for a camera
    # Its values are contrasts, which tell a blank view by themselves, and are alike at any size.
    lab_units: bool = False
    upright: bool = False  # it knows which way is up, so a rolled camera's frames are turned for it


METHODS = {
    "rcs": Method("rcs", ("threads",), lab_units=True),
    "rcs_sampled": Method("rcs_sampled", ("rcs_sampled",), live=False),
    "lgoh": Method("lgoh", ("lgoh",)),
    "figure_ground": Method("figure_ground"),
    "learned_gaze": Method("learned", ("learned", "threads"), upright=True),
    "learned_objects": Method("learned", ("learned", "threads"), upright=True),
}
LIVE_METHODS = tuple(name for name, method in METHODS.items() if method.live)
