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
from launch.events.process import ProcessIO
from launch.launch_description_sources import PythonLaunchDescriptionSource

from saliency_ros.frames.topics import COMPRESSED, info_topic
from saliency_ros.nodes import READY
from saliency_ros.parameters.launch_arguments import SWITCH, image_topics, is_on


def player(given: dict[str, str], images: list[str]) -> ExecuteProcess:
    """Play only what the node and RViz read: a bag's commands must not reach a robot."""
    bag = Path(given["bag"]).expanduser().resolve()
    if not bag.exists():
        raise FileNotFoundError(f"the bag {given['bag']} does not exist")
    if not float(given["rate"]) > 0:
        raise ValueError(f"rate:= must be above 0, not {given['rate']}")
    root = PurePosixPath("/", given.get("namespace", ""))
    topics = [str(root / "saliency/bias")]
    for image in (str(root / name) for name in images):
        topics += [image, image + COMPRESSED, f"{image}/zstd", info_topic(image)]
    topics += [str(root / given["camera_info"])] if given.get("camera_info") else []
    topics += ["/tf", "/tf_static"] if is_on(given.get("rviz", "")) else []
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
        if READY.encode() not in event.text or event.pid in ready:
            return None
        ready.add(event.pid)
        return play if len(ready) == len(images) else None

    def on_exit(*_: object) -> Action | None:
        waiting = len(ready) < len(images) and not context.is_shutdown
        return Shutdown(reason="a node ended before it was ready") if waiting else None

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
            IncludeLaunchDescription(
                saliency, launch_arguments=[("use_sim_time", "true"), ("gaze", "false")]
            ),
        ]
    )
