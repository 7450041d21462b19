"""Tells a humanoid where to look: saliency maps, fixations and attention shifts."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from saliency_ros.base.errors import InputError

if TYPE_CHECKING:
    from saliency_ros.attention.stream import Attention
    from saliency_ros.maps.compute import saliency_map

__all__ = ["Attention", "InputError", "saliency_map"]
_MODULES = {"Attention": "attention.stream", "saliency_map": "maps.compute"}

# From 1.29, onnxruntime stores a device id and reports to its maker, unless this is set first.
if "ORT_DISABLE_TELEMETRY" not in os.environ:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    if loaded := sys.modules.get("onnxruntime"):  # the program has imported it before us
        loaded.disable_telemetry_events()


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a node can catch signals before the slow import of numba.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
