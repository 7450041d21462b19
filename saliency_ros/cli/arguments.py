"""The subcommands and their options. It imports nothing slow, so that --help is quick."""

import argparse
from collections.abc import Callable
from pathlib import Path

from saliency_ros.parameters.methods import METHODS
from saliency_ros.parameters.rehearsal_settings import BODIES, COMMANDS

STUDIES = ("noise", "delta", "distance", "sift", "local", "parts")
BENCHMARKS = ("maps", "steps", "memory", "run", "live", "start")
ROWS = ("turn", "turn_without_gyro", "swing", "slalom", "staying", "finding", "motion")
FAULTS = (
    "steady",
    "people",
    "flood",
    "restart",
    "inputs",
    "stall",
    "parameters",
    "worker",
    "head",
    "network",
)


def _within(kind: type, low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:g} to {high:g}")
        return value

    return number


def argument_parser() -> argparse.ArgumentParser:
    """Return the parser of the whole command."""
    parser = argparse.ArgumentParser("saliency", description="Tells a humanoid where to look.")
    commands = parser.add_subparsers(dest="command", required=True)

    tuning = argparse.ArgumentParser(add_help=False)
    add: Callable[..., object] = tuning.add_argument
    add("--params", type=Path, metavar="FILE", help="the node's parameter file")
    add("--node", help="the node's full name, where a parameter file or a bag has several")
    add(
        "-p",
        dest="overrides",
        action="append",
        default=[],
        metavar="NAME:=VALUE",
        help="set a parameter",
    )
    add("--fps", type=_within(float, 0.01, 1000), help="take a folder as a sequence at this rate")
    add("--overwrite", action="store_true", help="replace earlier results in --out")

    def command(name: str, about: str, *parents: argparse.ArgumentParser) -> Callable[..., object]:
        return commands.add_parser(
            name, help=about, description=about, parents=parents
        ).add_argument

    add = command("demo", "run the real nodes on a simulated head or on your input", tuning)
    add(
        "input",
        nargs="?",
        help="a photo, folder, video, bag or webcam number (default: a room with people)",
    )
    add("--topic", help="the image topic of a bag that has several")
    add("--seconds", type=_within(float, 1, 3600), default=30.0, help="how long (default: 30)")
    add("--out", type=Path, help="the folder for demo.mp4 and demo.png (default: a new one)")

    add = command("rehearse", "run the real nodes on your robot as it walks in MuJoCo", tuning)
    add("urdf", nargs="?", help="the robot's description (default: an example)")
    add("--joints", help="the joints that may move, with commas")
    add("--camera-frame", metavar="LINK", help="the camera's optical frame")
    add("--gaze-params", dest="gaze_params_file", metavar="FILE", help="the gaze node's file")
    add("--command", dest="controller", choices=COMMANDS, help="default: joint_trajectory")
    add("--body", choices=BODIES, help="default: walking")
    for sensor in ("gyro", "tf", "depth"):
        add(f"--no-{sensor}", dest=sensor, action="store_false", default=None, help="leave it out")
    add("--out", metavar="DIR", help="the folder for the results (default: a new one)")
    add("--table", action="store_true", help="measure every case in many trials, without ROS")
    add("--row", action="append", choices=ROWS, help="only this row of that table")
    add("--rooms", type=Path, metavar="DIR", help="for the table: panoramas of rooms")
    add("--figures", type=Path, metavar="DIR", help="for the table: cut-out people")
    add("--gaits", type=Path, metavar="DIR", help="for the table: recorded gaits")

    add = command("run", "run on a recording or on photos, without ROS", tuning)
    add("input", type=Path, help="a ROS 2 or ROS 1 bag, a video, a folder or a photo")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    add("--topic", help="the image topic of a bag that has several")
    add("--depth", metavar="TOPIC", help="a bag's depth topic, from the same camera")
    add("--save-maps", action="store_true", help="also write each frame's map")
    add("--save-bag", action="store_true", help="also write the node's topics as an MCAP bag")

    add = command(
        "eval", "score maps against masks or fixations, and attention on people and walks", tuning
    )
    add(
        "dataset",
        type=Path,
        help="a folder with images/ and its ground truth, a video, or a folder of either",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the report")
    add("--method", action="append", choices=METHODS, help="default: all but rcs_sampled")
    add("--maps", type=Path, action="append", default=[], metavar="DIR", help="score these maps")
    add("--study", action="append", default=[], choices=STUDIES, help="add a study's variants")
    add(
        "--every",
        type=_within(int, 1, 1e6),
        default=1,
        metavar="N",
        help="take every Nth image or clip",
    )
    add("--held-out", action="store_true", help="take only photos that the network never saw")
    add("--halve-objects", action="store_true", help="crop each image through its object")
    add("--no-baselines", action="store_true", help="leave out the baselines")
    add("--figures", type=Path, metavar="DIR", help="play scenes with these people in panoramas")
    add("--faces", type=Path, metavar="CSV", help="paste FairFace into the folder's rooms")
    add("--stills", action="store_true", help="stage a conversation's faces, frozen or still")
    add("--shown", type=Path, metavar="DIR", help="raise this set's objects in a conversation")
    add("--scene", action="append", metavar="NAME", help="with --figures; default: all")

    add = command("bench", "time the methods beside OpenCV's, and the node beside an echo")
    add("--only", action="append", choices=BENCHMARKS, help="default: all")
    add("--input", type=Path, help="a folder, video or bag (default: a drawn scene)")
    add("--topic", help="the image topic of a bag that has several")
    add(
        "--seconds",
        type=_within(float, 1, 600),
        default=15.0,
        help="for each case of `live` and `start`, and four times that for `run` (default: 15)",
    )
    add("--accuracy", type=Path, metavar="DATASET", help="also plot max F against time")
    add("--held-out", action="store_true", help="on the photos that the network never saw")
    add("--out", type=Path, default=Path("bench"), metavar="DIR", help="the folder for that plot")
    add("--overwrite", action="store_true", help="replace an earlier plot")

    add = command("soak", "run the node for long and through faults, on this machine alone")
    add("--only", action="append", choices=FAULTS, help="default: all")
    add(
        "--minutes",
        type=_within(float, 0.1, 1440),
        default=20.0,
        help="for `steady`, and a quarter for `people` (default: 20)",
    )
    add("--input", type=Path, help="a folder, video or bag (default: a drawn scene)")
    add("--topic", help="the image topic of a bag that has several")
    return parser
