"""Tells a humanoid where to look: saliency maps, fixations and attention shifts."""

from typing import TYPE_CHECKING, Any

from saliency_ros.errors import InputError

if TYPE_CHECKING:
    from saliency_ros.maps.methods import saliency_map

__all__ = ["InputError", "saliency_map"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a node can catch signals before the slow import of numba.
    if name == "saliency_map":
        from saliency_ros.maps.methods import saliency_map

        return saliency_map
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
