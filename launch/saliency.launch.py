"""Start a saliency node for each camera, and on request the gaze node and RViz."""

import atexit
import shutil
import tempfile
import time
from pathlib import Path, PurePosixPath

from ament_index_python.packages import get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from saliency_ros.nodes.restarts import Restarts
from saliency_ros.parameters.launch_arguments import (
    SWITCH,
    camera_namespaces,
    depth_topics,
    image_topics,
    is_on,
)
from saliency_ros.parameters.live_values import FILE_VARIABLE
from saliency_ros.parameters.methods import METHODS

PACKAGE = "saliency_ros"
CONFIG = Path(get_package_share_directory(PACKAGE), "config")

# Name, default and description. An empty default leaves the choice to the parameter file.
ARGUMENTS = (
    ("image", "image", "The camera's image topic; several, with commas, start a node each"),
    ("camera_info", "", "The CameraInfo topic, if it is not the sibling of a single `image`"),
    ("depth", "", "A depth topic that is aligned to `image`; one for each camera, with commas"),
    (
        "fixed_frame",
        "",
        "Such as odom, for the camera's pose from tf; overrides the parameter file",
    ),
    ("image_transport", "", "raw, compressed or zstd; overrides the parameter file"),
    ("method", "", f"One of {', '.join(METHODS)}; overrides the parameter file"),
    ("params_file", str(CONFIG / "saliency.yaml"), "The nodes' parameter file"),
    ("namespace", "", "The namespace of all nodes"),
    ("use_sim_time", "false", "Take time from /clock"),
    ("log_level", "info", "The nodes' log level"),
    ("required", "false", "End the launch with an error when a node ends and is not restarted"),
    ("gaze", "false", "Also start the gaze node, which MOVES THE HEAD, for the first camera"),
    ("gaze_params_file", "", "A parameter file for the gaze node alone, read after `params_file`"),
    ("joint_states", "/joint_states", "Where the gaze node reads the head's joints"),
    ("joint_trajectory", "joint_trajectory", "The head controller's command topic"),
    ("rviz", "false", "Also start RViz on the first camera's outputs"),
    ("rviz_frame", "camera_optical_frame", "RViz's fixed frame: the images' frame_id will do"),
)


def existing(path: str) -> str:
    """Refuse a missing file. launch_ros would only warn, and start with other values than meant."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(f"the parameter file {path} does not exist")
    return str(file)


def restarting(required: bool, **arguments: object) -> Node:
    """Make a node that starts again after a hang or a crash, with the values that were set live."""
    folder, restarts = tempfile.mkdtemp(prefix="saliency_live_"), Restarts()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    live_values = Path(folder, "values.json")
    live_values.touch()

    def start() -> Node:
        started = time.monotonic()

        def on_exit(event: ProcessExited, context: LaunchContext) -> list[Action]:
            name, code = event.action.node_name, event.returncode
            if context.is_shutdown:
                return []
            if restarts.is_due(code, time.monotonic() - started):
                return [LogInfo(msg=f"restarting {name}"), start()]
            if required:
                raise RuntimeError(f"{name} has ended with code {code}")
            return []

        return Node(on_exit=on_exit, additional_env={FILE_VARIABLE: str(live_values)}, **arguments)

    return start()


def nodes(context: LaunchContext) -> list[Action]:
    """Make the nodes that the arguments ask for."""
    given = {name: context.launch_configurations[name] for name, _, _ in ARGUMENTS}
    topics = image_topics(given["image"])
    if given["camera_info"] and len(topics) > 1:
        raise ValueError("camera_info:= needs a single image topic; several use their siblings")
    root = PurePosixPath(
        context.launch_configurations.get("ros_namespace", "/"), given["namespace"]
    )
    spaces = [str(root / name) for name in camera_namespaces(topics)]
    clock = {"use_sim_time": is_on(given["use_sim_time"])}
    depths = depth_topics(given["depth"], len(topics))
    chosen = {
        name: ParameterValue(given[name], value_type=str)
        for name in ("image_transport", "method", "fixed_frame")
        if given[name]
    }
    common = {"output": "screen", "ros_arguments": ["--log-level", given["log_level"]]}
    common["required"] = is_on(given["required"])
    info = [("camera_info", given["camera_info"])] if given["camera_info"] else []

    actions: list[Action] = [
        restarting(
            package=PACKAGE,
            executable="saliency_node",
            name="saliency",
            namespace=space,
            parameters=[existing(given["params_file"]), {**clock, **chosen}],
            remappings=[
                ("image", str(root / topic)),
                *info,
                *[("depth", str(root / depth))] * bool(depth),
            ],
            **common,
        )
        for topic, depth, space in zip(topics, depths, spaces, strict=True)
    ]
    if is_on(given["gaze"]):
        files = (given["params_file"], given["gaze_params_file"])
        actions.append(
            restarting(
                package=PACKAGE,
                executable="gaze_node",
                name="gaze",
                namespace=spaces[0],
                parameters=[*map(existing, filter(None, files)), clock],
                remappings=[
                    (n, str(root / given[n])) for n in ("joint_states", "joint_trajectory")
                ],
                **common,
            )
        )
    if is_on(given["rviz"]):
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=spaces[0],
                arguments=["-d", str(CONFIG / "saliency.rviz"), "-f", given["rviz_frame"]],
                parameters=[clock],
            )
        )
    return actions


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments, which `ros2 launch --show-args` lists."""
    declarations = [
        DeclareLaunchArgument(
            name,
            default_value=default,
            description=about,
            choices=SWITCH if default == "false" else None,
        )
        for name, default, about in ARGUMENTS
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=nodes)])
