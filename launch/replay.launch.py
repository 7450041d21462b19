"""Play a bag's camera through the saliency node, on the bag's own time."""

from pathlib import Path, PurePosixPath

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
    TimerAction,
)
from launch.event_handlers import OnProcessExit, OnProcessIO
from launch.events.process import ProcessExited, ProcessIO
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from saliency_ros.frames.topics import base_topic, info_topic
from saliency_ros.nodes import READY
from saliency_ros.parameters.launch_arguments import (
    SWITCH,
    camera_namespaces,
    depth_topics,
    image_topics,
    is_on,
)

STEERING = ("bias", "look_at", "detections")
FIXED = {"use_sim_time": "true", "gaze": "false", "required": "true"}


def player(given: dict[str, str], images: list[str]) -> ExecuteProcess:
    """Play only what the node and RViz read: a bag's commands must not reach a robot."""
    bag = Path(given["bag"]).expanduser().resolve()
    if not bag.exists():
        raise FileNotFoundError(f"the bag {given['bag']} does not exist")
    if not float(given["rate"]) > 0:
        raise ValueError(f"rate:= must be above 0, not {given['rate']}")
    root = PurePosixPath("/", given.get("namespace", ""))
    topics = ["/tf", "/tf_static"]
    depths = depth_topics(given.get("depth", ""), len(images))
    for name, depth, space in zip(images, depths, camera_namespaces(images), strict=True):
        image = base_topic(str(root / name))
        depth = base_topic(str(root / depth if depth else root / space / "depth"))
        topics += [image, f"{image}/compressed", f"{image}/zstd", info_topic(image)]
        topics += [depth, f"{depth}/compressedDepth"]
        topics += [str(root / space / "saliency" / steering) for steering in STEERING]
    topics += [str(root / given["camera_info"])] if given.get("camera_info") else []
    # The delay lets discovery finish, or the first frames would go to nobody.
    flags = ["--delay", "1", "--clock", "100", "--disable-keyboard-controls"]
    flags += ["--rate", given["rate"]]
    flags += ["--loop"] if is_on(given["loop"]) else []
    return ExecuteProcess(
        cmd=["ros2", "bag", "play", str(bag), *flags, "--topics", *topics],
        output="screen",
        on_exit=[TimerAction(period=1.0, actions=[Shutdown(reason="the bag has ended")])],
    )


def play_when_ready(context: LaunchContext) -> list[Action]:
    """Start the player once every node has said that it is ready, and end if one fails first."""
    given = context.launch_configurations
    images = image_topics(given["image"])
    play, ready = player(given, images), set()

    def on_stdout(event: ProcessIO) -> Action | None:
        if READY.encode() not in event.text or not isinstance(event.action, Node):
            return None
        if event.action.node_name in ready:  # it has been restarted
            return None
        ready.add(event.action.node_name)
        return play if len(ready) == len(images) else None

    def on_exit(event: ProcessExited, _: LaunchContext) -> None:
        if len(ready) < len(images) and not context.is_shutdown:
            raise RuntimeError(f"{event.process_name} has ended before the bag could be played")

    handlers = (OnProcessIO(on_stdout=on_stdout), OnProcessExit(on_exit=on_exit))
    return [RegisterEventHandler(handler) for handler in handlers]


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments. Those of saliency.launch.py apply too, except `gaze`."""
    saliency = PythonLaunchDescriptionSource(str(Path(__file__).with_name("saliency.launch.py")))
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="The bag's folder or file"),
            DeclareLaunchArgument("image", description="The image topic in the bag, or several"),
            DeclareLaunchArgument(
                "loop", default_value="false", description="Play for ever", choices=SWITCH
            ),
            DeclareLaunchArgument("rate", default_value="1.0", description="Times real time"),
            OpaqueFunction(function=play_when_ready),
            IncludeLaunchDescription(saliency, launch_arguments=FIXED.items()),
        ]
    )
