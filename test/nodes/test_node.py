"""The saliency node as a real process, over DDS."""

import array
import csv
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest
from node_rig import VGA, Rig, header, says
from rcl_interfaces.srv import DescribeParameters, GetParameters
from rosgraph_msgs.msg import Clock
from scenes import BLUE, clutter, discs, packed, wall, zstd
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from std_srvs.srv import SetBool

from saliency_ros.bench.memory import cpu_seconds
from saliency_ros.bench.player import Player
from saliency_ros.frames.encodings import decode
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.maps import network
from saliency_ros.nodes.ros import dds
from saliency_ros.nodes.ros.messages import image_message


def test_every_output_carries_its_frames_header(probe):
    rig = Rig(probe, "-p", "max_side:=320", images=("map", "priority", "overlay"))
    pixel = rig.answer(VGA).point
    probe.until(lambda: all(rig.seen.values()))
    assert all(messages[0].header == header(rig.stamp) for messages in rig.seen.values())
    assert (pixel.x, pixel.y, pixel.z) == pytest.approx((480, 120, 1), abs=4)
    point = rig.seen["fixation"][0].point
    assert (point.x, point.y, point.z) == pytest.approx((0.272, -0.203, 0.941), abs=0.008)
    for name, encoding in (("map", "mono8"), ("priority", "mono8"), ("overlay", "bgr8")):
        image = rig.seen[name][0]
        assert (image.encoding, image.width, image.height) == (encoding, 640, 480)
    assert decode(rig.seen["map"][0])[120, 480, 0] > 200
    cloud = rig.seen["targets"][0]
    layout = [(field.name, {6: "<u4", 7: "<f4"}[field.datatype]) for field in cloud.fields]
    (target,) = np.frombuffer(cloud.data, layout)
    assert " ".join(target.dtype.names) == "x y z u v id strength person"
    assert [field.offset for field in cloud.fields] == [*range(0, cloud.point_step, 4)]
    assert target.tolist()[:5] == pytest.approx((point.x, point.y, point.z, pixel.x, pixel.y))
    assert decode(rig.answer(wall(), topic="map")).max() < 10
    probe.until(lambda: rig.seen["targets"][-1].width == 0)
    assert len(rig.seen["fixation"]) == len(rig.seen["shift"]) == 1
    assert rig.node.stop() == 0


def test_parameters(probe, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "/**:\n  ros__parameters:\n    fixation.distance: 3\n    max_sid: 1\n"
    )
    rig = Rig(probe, "--params-file", str(tmp_path / "p.yaml"))

    def distance():
        point = rig.answer(VGA, topic="fixation").point
        return np.linalg.norm([point.x, point.y, point.z])

    assert "no parameter 'max_sid'; the nearest is 'max_side'" in rig.node.log
    assert distance() == pytest.approx(3)
    assert probe.set_parameters({"lgoh.rate": 5, "fixation.distance": 2}).successful
    for name, value in (
        ("lgoh.rate", float("nan")),
        ("method", "best"),
        ("threads", 0),
        ("learned.model", str(tmp_path / "absent.onnx")),
        ("learned.model", str(tmp_path / "p.yaml")),
        ("max_side", None),
    ):
        result = probe.set_parameters({"fixation.distance": 9.0, name: value})
        assert not result.successful and name in result.reason
    assert distance() == pytest.approx(2)
    names = ["fixation.distance"]
    assert (
        probe.call(GetParameters, "saliency/get_parameters", names=names).values[0].integer_value
        == 2
    )
    about = probe.call(DescribeParameters, "saliency/describe_parameters", names=names).descriptors[
        0
    ]
    assert "Metres" in about.description and about.floating_point_range[0].to_value == 100


@pytest.mark.parametrize(
    ("given", "cause"),
    [("method:=best", "method takes rcs"), ("learned.model:=absent.onnx", "no file absent.onnx")],
)
def test_a_bad_parameter_at_the_start_is_named(probe, given, cause):
    node = probe.spawn("saliency", "-p", given)
    assert node.process.wait(60) == 2
    assert cause in node.log and "Traceback" not in node.log


def test_a_model_is_checked_whenever_it_is_set_and_the_call_is_always_answered(probe, tmp_path):
    model = tmp_path / "model.onnx"
    model.write_bytes(network.SHIPPED.read_bytes())
    rig = Rig(probe)
    assert probe.set_parameters({"learned.model": str(model)}).successful
    model.write_bytes(b"junk")
    for unreadable in (str(model), "x" * 5000, f"{model}/below", "~nobody_at_all/model.onnx"):
        result = probe.set_parameters({"learned.model": unreadable})
        assert not result.successful and "learned.model" in result.reason
    assert probe.set_parameters({"attention.dwell": 1}).successful
    assert probe.set_parameters({"learned.model": ""}).successful
    assert rig.answer(VGA).point.x == pytest.approx(480, abs=4)


def test_disabled_it_takes_no_frames_and_hardly_any_cpu(probe):
    rig = Rig(probe)
    rig.answer(VGA)
    assert probe.call(SetBool, "saliency/enable", data=False).success
    probe.until(lambda: not rig.camera.get_subscription_count())
    probe.until(lambda: probe.status["saliency"]["enabled"] == "False")
    began, used = time.monotonic(), cpu_seconds(rig.node.process.pid)
    for _ in range(30):
        rig.send(VGA)
        probe.wait(0.1)
    assert cpu_seconds(rig.node.process.pid) - used < 0.02 * (time.monotonic() - began)
    status = probe.status["saliency"]
    assert (status["message"], status["received"], len(rig.seen["fixation"])) == ("OK", "1", 1)
    assert probe.set_parameters({"enabled": True}).successful
    probe.until(rig.camera.get_subscription_count)
    probe.wait(0.3)
    assert rig.answer(VGA).point.x == pytest.approx(480, abs=4)


def test_bad_frames_are_skipped_and_the_stream_may_change(probe):
    rig = Rig(probe)
    for _ in range(3):
        rig.send(Image(encoding="32FC1", width=1, height=1, step=4, data=[0] * 4))
        probe.wait(0.1)
    assert rig.answer(VGA).point.x == pytest.approx(480, abs=4)
    assert rig.answer(discs((60, 60))[..., 1].copy()).point.x == pytest.approx(60, abs=4)
    probe.until(lambda: probe.status["saliency"]["refused"] == "3")
    assert says(probe, "32FC1")["level"] in "12"
    probe.until(lambda: probe.status["saliency"]["processed"] == "2")
    assert [probe.status["saliency"][name] for name in ("received", "dropped")] == ["5", "0"]
    assert rig.node.log.count("32FC1") == 1


def test_a_slow_method_drops_frames_and_parameters_still_answer(probe, tmp_path):
    """A gate holds the worker inside its method, for as long as the test needs."""
    gate = "import os, runpy, sys, time, saliency_ros.maps.figure_ground as slow\n"
    gate += "def held(bgr, method=slow.figure_ground):\n"
    gate += f"    while os.path.exists({str(tmp_path / 'shut')!r}): time.sleep(0.01)\n"
    gate += "    return method(bgr)\n"
    gate += "slow.figure_ground, sys.argv = held, sys.argv[3:]\n"
    gate += "runpy.run_module(sys.argv[0], run_name='__main__')"
    rig = Rig(probe, "-p", "method:=figure_ground", prefix=(sys.executable, "-c", gate))
    (tmp_path / "shut").touch()
    for count in range(1, 5):
        rig.send(VGA)
        probe.until(lambda count=count: probe.status["saliency"]["received"] == str(count))
    assert probe.set_parameters({"method": "rcs"}).successful
    assert not rig.seen["fixation"] and probe.status["saliency"]["dropped"] == "2"
    (tmp_path / "shut").unlink()
    probe.until(lambda: len(rig.seen["fixation"]) == 2)
    assert nanoseconds(rig.seen["fixation"][-1]) == rig.stamp


def test_the_zstd_transport_and_the_remedy_for_video(probe):
    rig = Rig(probe)
    probe.node.destroy_publisher(rig.camera)
    rig.camera = probe.publisher(CompressedImage, "image/zstd")
    says(probe, "set image_transport:=zstd")
    assert probe.set_parameters({"image_transport": "zstd"}).successful
    probe.until(rig.camera.get_subscription_count)
    probe.wait(0.3)
    data = array.array("B", zstd(packed("bgr8", VGA)).data)
    assert rig.answer(CompressedImage(format="zstd", data=data)).point.x == pytest.approx(
        480, abs=4
    )
    rig.send(CompressedImage(format="h264", data=data))
    says(probe, "image_transport republish")


def test_remapping_compressed_transport_camera_info_and_bias(probe):
    info, bias = (
        probe.publisher(CameraInfo, "cam/camera_info", False),
        probe.publisher(Image, "saliency/bias"),
    )
    rig = Rig(probe, "-r", "image:=cam/image_raw", topic="cam/image_raw")
    probe.node.destroy_publisher(rig.camera)
    rig.camera = probe.publisher(CompressedImage, "cam/image_raw/compressed")
    says(probe, "set image_transport:=compressed")
    assert probe.set_parameters({"image_transport": "compressed"}).successful
    probe.until(rig.camera.get_subscription_count)
    info.publish(
        CameraInfo(width=640, height=480, k=[160.0, 0.0, 320.0, 0.0, 160.0, 240.0, 0.0, 0.0, 1.0])
    )
    bias.publish(image_message(np.array([[0, 128]], np.uint8), Header()))
    probe.wait(0.5)
    png = cv2.imencode(".png", discs((100, 300, BLUE), background=VGA, radius=40))[1].tobytes()
    point = rig.answer(
        CompressedImage(format="png", data=array.array("B", png)), topic="fixation"
    ).point
    assert point.x / point.z == pytest.approx(1, abs=0.02)


def test_lgoh_runs_beside_and_can_be_switched(probe):
    rig = Rig(probe, images=["lgoh/map"])
    rig.answer(VGA)
    probe.set_parameters({"lgoh.enabled": True})
    lgoh = rig.answer(VGA, topic="lgoh/map")
    assert lgoh.header == header(rig.stamp) and decode(lgoh)[120, 480, 0] > 200
    rig.answer(VGA)
    rig.answer(VGA, rig.stamp + 10**9 // 2, topic="lgoh/map")
    probe.set_parameters({"lgoh.enabled": False, "method": "lgoh"})
    assert rig.answer(VGA, rig.stamp + 10**9).point.x == pytest.approx(480, abs=4)
    probe.wait(0.5)
    assert len(rig.seen["lgoh/map"]) == 2


@pytest.mark.parametrize(("reliable", "buffer"), [(True, ""), (False, ""), (False, "212992")])
def test_large_frames_arrive_from_any_camera_and_at_any_subscriber(probe, reliable, buffer):
    probe.start("saliency", env={dds.BUFFER_VARIABLE: buffer})
    player, overlays = Player(probe, reliable), {True: [], False: []}
    for kind, seen in overlays.items():
        probe.listen(Image, "saliency/overlay", seen.append, kind)
    player.connect()
    # Each frame is waited for, so load does not matter. Without the profile hardly any arrive.
    frames, answered = [image_message(VGA, Header())], 0
    for _ in range(60):
        player.play(frames, linger=0)
        with suppress(TimeoutError):  # best effort may lose one
            probe.until(lambda: player.latencies, 2)
        if (answered := answered + len(player.latencies)) >= 20:
            break
    assert answered >= 20
    probe.until(lambda: min(map(len, overlays.values())) >= 10)
    probe.until(lambda: probe.status.get("saliency", {}).get("processed", "0") != "0")
    assert probe.status["saliency"]["reliability"] == ("reliable" if reliable else "best_effort")


def test_silence_is_explained_also_without_a_clock(probe):
    override = f"qos_overrides.{probe.namespace}/image.subscription.reliability"
    probe.publisher(Image, "elsewhere/image_raw")
    node = probe.start("saliency", "-p", "use_sim_time:=true", "-p", f"{override}:=reliable")
    status = says(probe, "no publisher")
    assert status["level"] == "2" and "elsewhere/image_raw" in status["message"]
    assert "no publisher" in node.log
    probe.publisher(Image, "image", reliable=False)
    assert override in says(probe, "incompatible QoS")["message"]


def test_a_users_profile_is_kept_and_loss_under_it_is_explained(probe):
    probe.start("saliency", env={"FASTDDS_BUILTIN_TRANSPORTS": "DEFAULT"})
    player, large = Player(probe, reliable=False), image_message(clutter((1080, 1920)), Header())
    player.connect()
    player.play([large] * 30, 10)
    assert "FASTDDS_BUILTIN_TRANSPORTS" in says(probe, "large frames")["message"]


def test_a_worker_that_does_not_return_shows(probe):
    fault = "import saliency_ros.nodes.main as m, saliency_ros.results.outputs as o, sys, time; "
    fault += "o.points = lambda *_: time.sleep(99); del sys.argv[1:5]; m.saliency_node()"
    probe.start("saliency", prefix=(sys.executable, "-c", fault))
    player = Player(probe)
    player.connect()
    player.play([image_message(VGA, Header())])
    assert says(probe, "one frame has taken")["level"] == "2"


@pytest.mark.parametrize("signals", [[signal.SIGINT], [signal.SIGINT] * 2, [signal.SIGTERM]])
@pytest.mark.parametrize("compiling", [False, True])
def test_signals_end_it_cleanly(probe, tmp_path, signals, compiling):
    if compiling:
        node = probe.spawn("saliency", env={"NUMBA_CACHE_DIR": str(tmp_path)})
        says(probe, "compiling")
    else:
        node = probe.start("saliency")
    for number in signals:
        node.process.send_signal(number)
        time.sleep(0.005)
    assert node.process.wait(20) == 0
    assert "Traceback" not in node.log


def test_a_looping_pausing_replay_gives_the_rows_of_saliency_run(probe, run_apart, tmp_path):
    from recording_files import clip, stamps, write_bag

    frames = clip()
    if folder := os.environ.get("SALIENCY_DATA"):
        frames = [cv2.imread(str(p)) for p in sorted(Path(folder, "davis/libby/images").iterdir())]
    assert run_apart("run", write_bag(tmp_path / "bag", frames), "--out", tmp_path / "out")[0] == 0
    with (tmp_path / "out/fixations.csv").open() as file:
        expected = [(row["u"], row["v"]) for row in csv.DictReader(file)]
    clock, rig = probe.publisher(Clock, "/clock"), Rig(probe, "-p", "use_sim_time:=true")
    for _loop in range(2):
        live = []
        for frame, stamp in zip(frames, stamps(len(frames)), strict=True):
            clock.publish(Clock(clock=header(stamp).stamp))
            point = rig.answer(frame, stamp).point
            live.append((f"{point.x:.2f}", f"{point.y:.2f}"))
            if len(live) == 20:
                says(probe, "the camera is paused")
        assert live == expected
