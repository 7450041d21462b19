"""replay.launch.py with the real `ros2 bag play`, against `saliency run`."""

import math
import os
import re
import signal
import time
from importlib.util import find_spec

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from launch_rig import launched, pids
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from std_srvs.srv import SetBool

from saliency_ros.bench.companions import TFMessage, tf_message
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.nodes.ros import dds
from saliency_ros.nodes.ros.messages import point_message

pytestmark = pytest.mark.skipif(
    not all(map(find_spec, ("rosbag2_py", "rosbags", "av", "mcap", "tqdm"))),
    reason="needs rosbag2, and the libraries of `saliency run`",
)
FRAMES = 40
MILLISECOND = 10**6
OPTICAL = (0, 0, 1, -0.5, 0.5, -0.5, 0.5)
ARGUMENTS = ("depth:=/robot/depth/image", "fixed_frame:=odom")


def robots_bag(path, kind="mcap"):
    """As on a robot, depth, poses and the static transforms are recorded after their frames."""
    from recording_files import START, clip, stamps, standard

    make = standard()

    def foreign(message, name):
        return make.store.deserialize_cdr(serialize_message(message), name)

    def tf(*transform):
        return foreign(tf_message([transform]), "tf2_msgs/msg/TFMessage")

    request = foreign(point_message((0.3, 0.1, 1), Header()), "geometry_msgs/msg/PointStamped")
    records = [
        ("/robot/tf_static", START + 700 * MILLISECOND, tf("base", "eye", 0, OPTICAL)),
        ("/saliency/look_at", START + 1020 * MILLISECOND, request),
        ("/robot/head/command", START, request),
    ]
    for n, (bgr, stamp) in enumerate(zip(clip(FRAMES), stamps(FRAMES), strict=True)):
        depth = np.full((240, 320), 1500 + 20 * n, np.uint16)
        turn = (0, 0, 0, 0, 0, math.sin(-n / 600), math.cos(-n / 600))
        records += [
            ("/robot/eye/image", stamp + MILLISECOND, make.image(stamp, bgr)),
            ("/robot/eye/camera_info", stamp + 2 * MILLISECOND, make.info(stamp, bgr.shape, 300)),
            ("/robot/depth/image", stamp + 60 * MILLISECOND, make.image(stamp, depth, "16UC1")),
            ("/robot/tf", stamp + 90 * MILLISECOND, tf("odom", "base", stamp, turn)),
        ]
    return make.write(path, sorted(records, key=lambda record: record[1]), kind)


def fixations_of_run(run_apart, bag, *options):
    from rosbags.highlevel import AnyReader

    out = bag.with_name("results")
    code, output = run_apart("run", bag, *options, "--save-bag", "--out", out, "--overwrite")
    assert code == 0, output
    with AnyReader([out / "topics"]) as saved:
        messages = saved.messages(saved.topics["/saliency/fixation"].connections)
        return [deserialize_message(bytes(data), PointStamped) for *_, data in messages]


@pytest.fixture
def root():
    from saliency_ros.bench.probe import Probe

    with Probe("/") as probe:
        yield probe


@pytest.fixture
def bag(tmp_path):
    return robots_bag(tmp_path / "bag")


@pytest.fixture
def expected(run_apart, bag):
    options = ("--depth", "/robot/depth/image", "-p", "fixed_frame:=odom")
    fixations = fixations_of_run(run_apart, bag, *options)
    assert len(fixations) == FRAMES
    return fixations


def heard(probe, topic="/saliency/fixation", kind=PointStamped):
    messages = []
    probe.node.create_subscription(kind, topic, messages.append, 1000)
    return messages


def alarms(log):
    return re.findall(r"\[(?:WARN|ERROR)(?!.*compiling kernels).*", log)


def until_ended(probe, process):
    probe.until(lambda: process.poll() is not None, 300, "the launch to end")
    probe.wait(0.3)
    return process.returncode


@pytest.mark.parametrize(("rate", "buffer"), [(1, ""), (0.5, ""), (1000, ""), (1, "212992")])
def test_every_frame_gets_the_fixation_of_saliency_run(root, bag, expected, tmp_path, rate, buffer):
    fixations = heard(root)
    frames = heard(root, "/robot/eye/image", Image)
    commands = heard(root, "/robot/head/command")
    times = []
    root.listen(PointStamped, "/saliency/fixation", lambda _: times.append(time.monotonic()))
    live_robot = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    static = root.node.create_publisher(TFMessage, "/robot/tf_static", live_robot)
    static.publish(tf_message([("elsewhere", "eye", 0, OPTICAL)]))
    arguments = (f"bag:={bag}", *ARGUMENTS, f"rate:={rate}", "gaze:=true")
    env = {dds.BUFFER_VARIABLE: buffer}
    with launched(tmp_path, "replay.launch.py", *arguments, env=env) as (process, log):
        assert until_ended(root, process) == 0
    assert fixations == expected
    assert times[-1] - times[0] > 0.8 * FRAMES / 24 / rate
    assert len({nanoseconds(frame) for frame in frames}) == len(frames) > 0
    assert not commands and not pids(log(), "gaze_node")
    assert alarms(log()) == []
    status = root.status["saliency"]
    counts = ("received", "processed", "with_depth", "with_pose")
    assert [status[name] for name in counts] == [str(FRAMES)] * 4
    assert [status[name] for name in ("dropped", "lost", "refused")] == ["0"] * 3


def test_every_lap_is_the_same_also_through_stalls_and_a_pause(root, bag, expected, tmp_path):
    fixations = heard(root)
    arguments = (f"bag:={bag}", *ARGUMENTS, "loop:=true")
    with launched(tmp_path, "replay.launch.py", *arguments) as (_, log):
        for frames, name in ((10, "replay_node"), (FRAMES - 2, "player")):
            root.until(lambda frames=frames: len(fixations) >= frames, 300)
            (pid,) = pids(log(), name)
            os.kill(pid, signal.SIGSTOP)
            root.wait(3)
            os.kill(pid, signal.SIGCONT)
        root.call(SetBool, "saliency/enable", data=False)
        root.wait(1)
        paused_at = len(fixations)
        root.wait(1)
        assert len(fixations) == paused_at
        root.call(SetBool, "saliency/enable", data=True)
        root.until(lambda: len(fixations) >= 3 * FRAMES, 300)
        assert alarms(log()) == []
    assert fixations[: 3 * FRAMES] == 3 * expected


@pytest.mark.parametrize("frames", [1, 3])
def test_a_waiting_subscriber_hears_even_the_shortest_bag(root, tmp_path, frames):
    from recording_files import clip, write_bag

    fixations = heard(root)
    bag = write_bag(tmp_path / "bag", clip(frames))
    with launched(tmp_path, "replay.launch.py", f"bag:={bag}") as (process, _):
        assert until_ended(root, process) == 0
    assert len(fixations) == frames


def test_the_player_prints_nothing_not_even_a_progress_bar(root, tmp_path):
    from recording_files import clip, write_bag

    bag = write_bag(tmp_path / "bag", clip(20))
    with launched(tmp_path, "replay.launch.py", f"bag:={bag}") as (process, log):
        assert until_ended(root, process) == 0
    assert pids(log(), "player") and not re.findall(r"^\[player-\d+\].*", log(), re.MULTILINE)


def test_a_bag_of_one_frame_loops(root, tmp_path):
    from recording_files import clip, write_bag

    fixations = heard(root)
    bag = write_bag(tmp_path / "bag", clip(1))
    with launched(tmp_path, "replay.launch.py", f"bag:={bag}", "loop:=true"):
        root.until(lambda: len(fixations) >= 5, 60)
    assert fixations[:5] == 5 * fixations[:1]


def test_each_of_two_cameras_is_exact(root, run_apart, tmp_path):
    from recording_files import clip, write_bag

    topics = ("/left/image", "/right/image")
    bag = write_bag(tmp_path / "bag", clip(20), "sqlite3", topics)
    expected = fixations_of_run(run_apart, bag, "--topic", topics[0])
    left, right = (heard(root, f"/{side}/saliency/fixation") for side in ("left", "right"))
    arguments = (f"bag:={bag}", f"image:={','.join(topics)}")
    with launched(tmp_path, "replay.launch.py", *arguments) as (process, _):
        assert until_ended(root, process) == 0
    assert left == right == expected


def test_another_node_may_steer_a_replay(root, bag, tmp_path):
    fixations = heard(root)
    requests = root.publisher(PointStamped, "/saliency/look_at", reliable=False)

    def follows():
        requests.publish(point_message((-1, 0, 0.1), Header()))
        root.wait(0.1)
        return fixations and fixations[-1].point.x < -5 * fixations[-1].point.z

    with launched(tmp_path, "replay.launch.py", f"bag:={bag}", *ARGUMENTS, "loop:=true"):
        root.until(follows, 300)


def test_it_fails_when_the_player_dies(root, bag, tmp_path):
    fixations = heard(root)
    arguments = (f"bag:={bag}", *ARGUMENTS, "loop:=true")
    with launched(tmp_path, "replay.launch.py", *arguments) as (process, log):
        root.until(lambda: fixations, 300)
        os.kill(pids(log(), "player")[0], signal.SIGKILL)
        assert process.wait(30) != 0
    assert "the player has ended too soon" in log()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["image:=/nose/image"], "no frames on /nose/image; choose one with image:="),
        ([], "/robot/eye/image (40 frames)"),
        ([*ARGUMENTS, "tf:=/tf"], "it has them on /robot/tf"),
        ([*ARGUMENTS, "rate:=0"], "rate:= must be above 0"),
        ([*ARGUMENTS, "method:=nonsense"], "cannot start: method"),
    ],
)
def test_it_fails_at_the_start_and_says_why(bag, tmp_path, arguments, words):
    with launched(tmp_path, "replay.launch.py", f"bag:={bag}", *arguments) as (process, log):
        assert process.wait(120) != 0
    assert words in log()


def test_steering_that_is_passed_over_names_the_launch_files_own_remedy(tmp_path):
    from recording_files import START, clip, stamps, standard

    make = standard()
    (bgr,) = clip(1)
    records = [("/robot/saliency/bias", START, make.image(START, bgr))]
    records += [("/eye/image", stamp, make.image(stamp, bgr)) for stamp in stamps(3)]
    bag = make.write(tmp_path / "bag", records)
    with launched(tmp_path, "replay.launch.py", f"bag:={bag}") as (process, log):
        assert process.wait(300) == 0
    assert "add namespace:=/robot" in log()
