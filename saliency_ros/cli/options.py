"""The options that several subcommands share."""

import argparse
import sys

from tqdm import tqdm

from saliency_ros.base.errors import InputError
from saliency_ros.parameters.definitions import belongs_to_ros, updated
from saliency_ros.parameters.files import read_parameters, read_sections, scalar
from saliency_ros.parameters.settings import Settings


def settings_from(args: argparse.Namespace, defaults: Settings) -> Settings:
    """Apply --params and then each -p."""
    values: dict[str, object] = {}
    if args.params:
        # --node also chooses among a bag's nodes, and a file of wildcards serves any of them.
        named = any("*" not in section for section in read_sections(args.params))
        values, foreign = read_parameters(args.params, Settings, args.node if named else None)
        if foreign:
            warn(f"{args.params}: not this node's, and ignored: {', '.join(foreign)}")
    for override in args.overrides:
        name, mark, value = (part.strip() for part in override.partition(":="))
        if not mark:
            raise InputError(f"-p takes NAME:=VALUE, not '{override}'")
        if not belongs_to_ros(name):
            values[name] = _typed(value)
    return updated(defaults, values)


def _typed(text: str) -> object:
    """Brackets make a list, as they do in ROS's own -p."""
    if text.startswith("[") and text.endswith("]"):
        return [scalar(item.strip().strip("'\"")) for item in text[1:-1].split(",")]
    return scalar(text)


def warn(text: str) -> None:
    """Print to standard error without tearing a progress bar."""
    tqdm.write(text, sys.stderr)
