"""Depth, tf, requests and detections, through the real node."""

import array
import csv
import itertools
import math
import sys

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from messages import compressed_depth
from node_rig import VGA, Rig, header, says
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message, serialize_message
from scenes import clutter, discs
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2
from std_msgs.msg import Float32MultiArray, Header, UInt32

from saliency_ros.bench.companions import (
    Detection2DArray,
    TFMessage,
    depth_message,
    detections_message,
    tf_message,
)
from saliency_ros.bench.crowd import figures, lobby_with
from saliency_ros.nodes.ros.messages import point_message
from saliency_ros.simulation.figures import Actor

HOW = "run test/build_interfaces.py, which generates it"
needs_tf = pytest.mark.skipif(not TFMessage, reason=f"needs tf2_msgs: {HOW}")
needs_vision = pytest.mark.skipif(not Detection2DArray, reason=f"needs vision_msgs: {HOW}")
STILL = (0, 0, 0, 0, 0, 0, 1)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TWO_METRES = np.full((48, 64), 2000, np.uint16)


def play_until(rig, done, before=lambda stamp: None):
    """Send frames, each after `before(its stamp)`, until the node's status is as `done` wants."""

    def played():
        before(rig.stamp + 10**9 // 30)
        rig.answer(VGA)
        rig.probe.wait(0.1)
        return done(rig.probe.status["saliency"])

    rig.probe.until(played, what=f"a status in place of {rig.probe.status}")


def grows(rig, count):
    start = int(rig.probe.status["saliency"][count])
    return lambda status: int(status[count]) > start


def holds(words):
    return lambda status: words in status["message"]


def looks_along(rig, ray):
    point = np.array(places(rig.seen["fixation"][-1]))
    return point @ ray > 0.999 * np.linalg.norm(point)


def own_tf(probe):
    """/tf is global, and other tests may be running."""
    return ("-r", f"/tf:={probe.namespace}/tf", "-r", f"/tf_static:={probe.namespace}/tf_static")


def test_depth_is_read_raw_or_compressed_and_its_faults_are_named(probe):
    rig = Rig(probe, "-r", "depth:=aligned")
    play_until(rig, holds("aligned has no publisher"))
    packed = probe.publisher(CompressedImage, "aligned/compressedDepth", reliable=False)
    rvl = compressed_depth(TWO_METRES, "rvl")
    fields = {"format": rvl.format, "data": array.array("B", rvl.data)}
    play_until(
        rig,
        grows(rig, "with_depth"),
        lambda stamp: packed.publish(CompressedImage(header=header(stamp), **fields)),
    )
    assert places(rig.answer(VGA, topic="fixation"))[2] == pytest.approx(2, abs=0.02)
    play_until(rig, holds("depth is late"))
    raw = probe.publisher(Image, "aligned")

    def send_other(stamp):
        raw.publish(
            depth_message(TWO_METRES, Header(stamp=header(stamp).stamp, frame_id="infrared"))
        )

    probe.until(lambda: raw.get_subscription_count() and not packed.get_subscription_count())
    play_until(rig, holds("'infrared'"), send_other)
    assert probe.set_parameters({"image_transport": "compressed"}).successful
    probe.until(lambda: packed.get_subscription_count() and not raw.get_subscription_count())


@pytest.mark.parametrize("child", ["", "/compressedDepth"])
def test_the_depths_own_camera_info_is_read_beside_it(probe, child):
    info = probe.publisher(CameraInfo, "stereo/camera_info")
    probe.spawn("saliency", "-r", f"depth{child}:=stereo/image{child}")
    probe.until(info.get_subscription_count, 120)


@needs_tf
def test_tf_is_read_only_while_a_fixed_frame_is_set_and_its_faults_are_named(probe):
    moving = probe.publisher(TFMessage, "tf")
    static = probe.node.create_publisher(TFMessage, "tf_static", LATCHED)
    static.publish(tf_message([("base", "eye", 0, STILL)]))
    rig = Rig(probe, *own_tf(probe))
    probe.until(static.get_subscription_count)
    assert not moving.get_subscription_count()
    probe.set_parameters({"fixed_frame": "odom"})
    play_until(rig, holds("no frame 'odom'; the tree of 'eye' ends at 'base'"))

    def send(stamp, rigid=STILL):
        moving.publish(tf_message([("odom", "base", stamp, rigid)]))

    play_until(rig, grows(rig, "with_pose"), send)
    requests = probe.publisher(PointStamped, "saliency/look_at")

    def ask(stamp):
        send(stamp, (1, 0, 0, 0, 0, 0, 1))
        requests.publish(point_message((-1, 0, -2), Header(frame_id="odom")))

    behind = np.array([-1, 0, -1]) / math.sqrt(2)
    play_until(rig, lambda _: looks_along(rig, behind), ask)
    play_until(rig, holds("s late"))
    play_until(rig, holds("unit quaternion"), lambda stamp: send(stamp, (0,) * 7))
    probe.set_parameters({"fixed_frame": ""})
    probe.until(lambda: not moving.get_subscription_count())


@needs_tf
def test_a_flood_of_transforms_is_cut_down_and_the_cameras_own_gets_through(probe):
    flood, odometry = (probe.publisher(TFMessage, "tf") for _ in range(2))
    rig = Rig(probe, *own_tf(probe), "-p", "fixed_frame:=odom")
    joints = [("base", f"joint_{n:0600}", 1, STILL) for n in range(80)]
    data = serialize_message(tf_message(joints))

    def send(stamp):
        for _ in range(60):
            flood.publish(data)
        odometry.publish(tf_message([("odom", "eye", stamp, STILL)]))

    play_until(rig, lambda status: "0" not in (status["tf_skipped"], status["with_pose"]), send)
    assert probe.status["saliency"]["failures"] == "0"


def test_a_request_is_followed_or_else_named(probe):
    requests = probe.publisher(PointStamped, "saliency/look_at")
    rig = Rig(probe)
    probe.until(requests.get_subscription_count)
    left = point_message((-0.6, 0, 0.8), header(0))
    play_until(rig, lambda _: looks_along(rig, (-0.6, 0, 0.8)), lambda _: requests.publish(left))
    requests.publish(point_message((1, math.nan, 1), header(0)))
    assert "saliency/look_at" in says(probe, "must be finite")["message"]
    requests.publish(point_message((1, 0, 1), Header(frame_id="moon")))
    play_until(rig, holds("'moon'"))


def test_follow_hint_and_reach_steer_it_or_else_are_named(probe):
    follow = probe.publisher(UInt32, "saliency/follow")
    hint = probe.publisher(PointStamped, "saliency/hint")
    reach = probe.publisher(Float32MultiArray, "saliency/reach")
    rig = Rig(probe)
    play_until(rig, lambda _: rig.seen["targets"] and rig.seen["targets"][-1].width)
    target = int(np.frombuffer(rig.seen["targets"][-1].data, "<u4")[5])
    for number, shown in (
        (target, lambda status: str(target) in status["following"]),
        (999, holds("999")),
    ):
        play_until(rig, shown, lambda _, number=number: follow.publish(UInt32(data=number)))
    follow.publish(UInt32(data=0))

    def call_from_the_left(_stamp):
        reach.publish(Float32MultiArray(data=[1.5, 1.5, 0.5, 0.5]))
        hint.publish(point_message((-0.8, 0, 0.6), header(0)))

    play_until(rig, lambda _: places(rig.seen["fixation"][-1])[0] < -0.7, call_from_the_left)
    reach.publish(Float32MultiArray(data=[1.0]))
    assert "saliency/reach" in says(probe, "not 1 numbers")["message"]


def test_each_person_is_sighted_once_and_no_thing_is(probe):
    pytest.importorskip("skimage")
    sightings = []
    probe.listen(PointStamped, "saliency/sighting", sightings.append)
    rig = Rig(probe)
    for _ in range(5):
        rig.answer(VGA)
    assert rig.seen["shift"] and not sightings
    lobby = lobby_with([Actor.standing("visitor", figures()[0], 15, 1.5)], VGA.shape[:2])
    for index in range(60):
        rig.answer(lobby.shot(index / 10).bgr, rig.stamp + 10**8, "targets")
    (sighting,) = sightings
    assert places(sighting) == pytest.approx(lobby.shot(0).heads["visitor"].ray, abs=0.05)


@needs_vision
def test_a_detection_is_looked_at_unless_it_is_another_cameras(probe):
    detections = probe.publisher(Detection2DArray, "saliency/detections")
    rear = detections_message([(9, 9, 4, 4)], Header(frame_id="rear"))
    rig = Rig(probe)
    play_until(rig, holds("they are in 'rear'"), lambda _: detections.publish(rear))
    play_until(
        rig,
        lambda _: math.dist(places(rig.seen["fixation_pixel"][-1])[:2], (100, 300)) < 30,
        lambda _: detections.publish(detections_message([(100, 300, 60, 60)], header(rig.stamp))),
    )


def test_without_tf2_msgs_and_vision_msgs_it_runs_and_says_what_matters(probe):
    hidden = "import runpy, sys; sys.modules.update(tf2_msgs=None, vision_msgs=None); "
    hidden += "sys.argv = sys.argv[3:]; runpy.run_module(sys.argv[0], run_name='__main__')"
    rig = Rig(probe, prefix=(sys.executable, "-c", hidden))
    play_until(rig, lambda status: status["message"] == "OK")
    assert "_msgs" not in rig.node.log
    assert not probe.node.count_subscribers(f"{probe.namespace}/saliency/detections")
    probe.set_parameters({"fixed_frame": "odom"})
    probe.publisher(PointStamped, "saliency/detections")
    play_until(rig, holds("install tf2_msgs"))
    assert "install vision_msgs" in says(probe, "saliency/detections is not read")["message"]


def rgbd_records(clip, count):
    """Return (topic, stamp, message) in the order of a robot that sends each frame last."""
    from recording_files import standard

    make, records = standard(), []
    with (clip / "poses.csv").open() as file:
        poses = list(csv.reader(file))[1 : count + 1]
    for number, seconds, *rigid in poses:
        stamp, (name,) = round(float(seconds) * 1e9), clip.glob(f"images/{int(number):04}.*")
        bgr, depth = cv2.imread(str(name)), cv2.imread(f"{clip}/depth/{name.stem}.png", -1)
        pose = serialize_message(tf_message([("odom", "eye", stamp, rigid)]))
        records += [
            ("camera_info", stamp, make.info(stamp, bgr.shape, 585)),
            ("tf", stamp, make.store.deserialize_cdr(pose, "tf2_msgs/msg/TFMessage")),
            ("depth", stamp, make.image(stamp, depth, "16UC1")),
            ("image", stamp, make.image(stamp, bgr)),
        ]
    return records


@needs_tf
def test_a_walk_gives_the_same_points_live_and_in_saliency_run(probe, run_apart, data, tmp_path):
    from recording_files import standard
    from rosbags.highlevel import AnyReader

    make, records = standard(), rgbd_records(data / "rgbd/kitchen_0", 60)
    bag = make.write(tmp_path / "bag", [(f"/{topic}", *rest) for topic, *rest in records])
    options = ("--topic", "/image", "--depth", "/depth", "-p", "fixed_frame:=odom", "--save-bag")
    code, output = run_apart("run", bag, *options, "--out", tmp_path / "out")
    assert code == 0, output
    with AnyReader([tmp_path / "out/topics"]) as saved:
        expected = {
            name: [
                deserialize_message(bytes(message), kind)
                for *_, message in saved.messages(saved.topics[f"/saliency/{name}"].connections)
            ]
            for name, kind in (("fixation", PointStamped), ("targets", PointCloud2))
        }

    kinds = {"camera_info": CameraInfo, "tf": TFMessage, "depth": Image}
    publishers = {topic: probe.publisher(kind, topic) for topic, kind in kinds.items()}
    rig = Rig(probe, *own_tf(probe), "-p", "fixed_frame:=odom", images=["priority"])

    def play(part):
        for topic, stamp, message in part:
            if topic == "image":
                rig.answer(deserialize_message(make.serialised(message), Image), stamp, "priority")
            else:
                publishers[topic].publish(make.serialised(message))

    def all_connected():
        play(records[-4:])
        status = probe.status["saliency"]
        counts = status["with_depth"], status["with_pose"]
        return "0" not in counts and status["rays_from"] == "CameraInfo"

    probe.until(all_connected)
    play(records)  # its stamps go back, so attention starts afresh
    for name, messages in expected.items():
        probe.until(lambda name=name: len(rig.seen[name]) >= len(expected[name]))
        probe.until(lambda name=name: rig.seen[name][-1].header == expected[name][-1].header)
        live = rig.seen[name][-len(messages) :]
        assert len(messages) > 50 and [*map(places, live)] == [*map(places, messages)]
    assert len({round(math.hypot(*places(message)), 2) for message in expected["fixation"]}) > 5


def places(message):
    """A cloud's ids are left out, since they count on after a loop."""
    if isinstance(message, PointStamped):
        return [message.point.x, message.point.y, message.point.z]
    return np.frombuffer(message.data, "<f4").reshape(-1, 8)[:, :5].tolist()


def test_an_assumed_lens_shows_until_a_camera_info_comes_from_below_the_image_topic(probe):
    rig = Rig(probe, "-r", "image:=eye/image_raw", topic="eye/image_raw")
    play_until(rig, holds("OK | the lens is assumed to be 60° wide"))
    assert probe.status["saliency"]["level"] == "0"
    info = CameraInfo(width=640, height=480, k=[314.0, 0, 320, 0, 314, 240, 0, 0, 1])
    infos = probe.publisher(CameraInfo, "eye/image_raw/camera_info")
    play_until(rig, lambda status: status["message"] == "OK", lambda _: infos.publish(info))
    assert probe.status["saliency"]["camera_info_topic"].endswith("eye/image_raw/camera_info")
    assert looks_along(rig, np.array((160, -120, 314)) / math.hypot(160, 120, 314))
    assert rig.node.log.count("the lens is assumed") == 1


def test_a_stereo_camera_with_rounded_seconds_is_named_and_then_read_as_one_eye(probe):
    eye = discs((100, 120), background=clutter(depth=10))
    pair, rig = np.hstack([eye, np.roll(eye, -6, 1)]), Rig(probe)
    stamps = (n * 10**9 // 10 + 10**9 * (n % 10 >= 5) for n in itertools.count(1000))

    def shown(*words):
        stamp = next(stamps)
        assert rig.answer(pair, stamp).header == header(stamp)
        probe.wait(0.05)
        return all(word in probe.status["saliency"]["message"] for word in words)

    probe.until(lambda: shown("camera.stereo", "the stamps keep going back"))
    assert probe.set_parameters({"camera.stereo": "right"}).successful
    probe.until(lambda: not shown("camera.stereo"))
    cloud = np.array(places(rig.seen["targets"][-1]))
    assert cloud[:, 3].min() >= 320 and np.hypot(*(cloud[:, 3:] - (414, 120)).T).min() < 6
