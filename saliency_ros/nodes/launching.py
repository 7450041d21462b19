"""What saliency.launch.py and replay.launch.py share."""

import atexit
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from saliency_ros.parameters.launch_arguments import SWITCH
from saliency_ros.parameters.methods import METHODS

PACKAGE = "saliency_ros"
CONFIG = Path(get_package_share_directory(PACKAGE), "config")

Given = Mapping[str, str]  # the launch configurations

# Name, default and description. An empty default leaves the choice to the parameter file.
COMMON_ARGUMENTS = (
    ("camera_info", "", "The CameraInfo topic, if it is not the sibling of a single `image`"),
    ("depth", "", "The camera's depth topic; one for each camera, with commas"),
    ("fixed_frame", "", "Such as odom, for the camera's pose from tf; overrides the file"),
    ("camera_frame", "", "The first camera's optical frame, if its images name another"),
    ("image_transport", "", "raw, compressed or zstd; overrides the parameter file"),
    ("method", "", f"One of {', '.join(METHODS)}; overrides the parameter file"),
    ("params_file", str(CONFIG / "saliency.yaml"), "The nodes' parameter file"),
    ("namespace", "", "The namespace of all nodes"),
    ("log_level", "info", "The nodes' log level"),
    ("rviz", "false", "Also start RViz on the first camera's outputs"),
    ("rviz_frame", "camera_optical_frame", "RViz's fixed frame: the images' frame_id will do"),
)


def declarations(arguments: Iterable[tuple[str, str, str]]) -> list[DeclareLaunchArgument]:
    """Declare arguments, which `ros2 launch --show-args` then lists."""
    return [
        DeclareLaunchArgument(
            name,
            default_value=default,
            description=about,
            choices=SWITCH if default == "false" else None,
        )
        for name, default, about in arguments
    ]


def root_namespace(given: Given) -> PurePosixPath:
    """Return the namespace that relative topics are in, also under a PushRosNamespace."""
    return PurePosixPath(given.get("ros_namespace", "/"), given["namespace"])


def existing(path: str) -> str:
    """Refuse a missing file. launch_ros would only warn, and start with other values than meant."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(f"the parameter file {path} does not exist")
    return str(file)


def scratch_folder() -> Path:
    """Make a folder that goes when the launch ends."""
    folder = tempfile.mkdtemp(prefix="saliency_launch_")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def text_parameters(given: Given, names: Iterable[str]) -> dict[str, Any]:
    """Turn those of these arguments that are given into parameters, which stay text."""
    return {
        name.replace("camera_", "camera."): ParameterValue(given[name], value_type=str)
        for name in names
        if given[name]
    }


def node_options(given: Given, name: str, namespace: str) -> dict[str, Any]:
    """Return the keywords that all of our nodes take."""
    return {
        "package": PACKAGE,
        "name": name,
        "namespace": namespace,
        "output": "screen",
        "ros_arguments": ["--log-level", given["log_level"]],
    }


def saliency_parameters(given: Given, use_sim_time: bool, first_camera: bool) -> list[Any]:
    """Return a saliency node's parameter file, and then the arguments that override it."""
    names = ["image_transport", "method", "fixed_frame"]
    if first_camera:
        names.append("camera_frame")
    chosen = {"use_sim_time": use_sim_time, **text_parameters(given, names)}
    return [existing(given["params_file"]), chosen]


def rviz(given: Given, namespace: str, use_sim_time: bool, tf: list[tuple[str, str]]) -> Node:
    """Make RViz for the node in this namespace, with these remappings of tf."""
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        arguments=["-d", str(CONFIG / "saliency.rviz"), "-f", given["rviz_frame"]],
        parameters=[{"use_sim_time": use_sim_time}],
        remappings=tf,
    )
