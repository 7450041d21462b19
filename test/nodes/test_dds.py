import fcntl
import itertools
import os
import socket
import xml.etree.ElementTree as ET
from contextlib import ExitStack
from pathlib import Path

import pytest

from saliency_ros.nodes.ros import dds, spare_ports


def tags(text):
    return [element.tag.partition("}")[2] for element in ET.fromstring(text).iter()]


def test_the_profile_never_widens_discovery(monkeypatch):
    assert not [
        tag for tag in tags(dds.profile()) if "ulticast" in tag or tag == "initialPeersList"
    ]
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")
    assert "interfaceWhiteList" in tags(dds.profile())


def test_a_small_buffer_gets_spare_ports(monkeypatch):
    monkeypatch.setenv(dds.BUFFER_VARIABLE, "100000")
    assert dds.receive_buffer() == 100000
    pytest.importorskip("rclpy")
    with dds.large_frames("rmw_fastrtps_cpp"):
        (file,) = filter(None, map(os.environ.get, dds.USER_VARIABLES))
        assert tags(Path(file).read_text()).count("locator") == 3


def fragment(number, vendor=b"\x01\x0f", submessage=0x16):
    timestamp = bytes([0x09, 1, 8, 0]) + bytes(8)
    header = b"RTPS\x02\x03" + vendor + bytes(12) + timestamp + bytes([submessage, 1]) + bytes(22)
    return (header + number.to_bytes(4, "little")).ljust(65000)


def test_two_small_spare_buffers_hold_all_that_the_main_one_cannot():
    ports = spare_ports.free_ports()
    with ExitStack() as stack:
        camera, *spares = (
            stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in "abc"
        )
        for spare, port in zip(spares, ports, strict=True):
            spare.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 212992)
            spare.bind(("127.0.0.1", port))
            spare.settimeout(30)
        spare_ports.share_fragments(ports, 212992)

        def kept(datagrams, count):
            for datagram, port in itertools.product(datagrams, ports):
                camera.sendto(datagram, ("127.0.0.1", port))
            return sorted(spare.recv(2**16) for spare in spares for _ in range(count))

        frame = [fragment(number) for number in range(1, 16)]
        assert kept(frame, 5) == frame[5:]
        others = [fragment(1, vendor=b"\x01\x10"), fragment(1, submessage=0x15)]
        assert kept(others, 2) == sorted(others * 2)


@pytest.mark.parametrize(
    "name", ["FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"]
)
def test_a_users_profile_is_left_alone(monkeypatch, name):
    monkeypatch.setenv(name, "mine.xml")
    before = dict(os.environ)
    with dds.large_frames("rmw_fastrtps_cpp"):
        assert dict(os.environ) == before


def test_our_own_profile_is_not_taken_for_the_users():
    pytest.importorskip("rclpy")
    before = dict(os.environ)
    with dds.large_frames("rmw_fastrtps_cpp"):
        assert len(os.environ) == len(before) + 1
        assert dds.users_profile() is None
    assert dict(os.environ) == before


def test_only_dead_segments_of_our_size_are_freed(tmp_path):
    for name, size in (("dead", 35 * 10**6), ("alive", 35 * 10**6), ("small", 500_000)):
        for suffix in ("", "_el"):
            (tmp_path / f"fastdds_{name}{suffix}").touch()
        os.truncate(tmp_path / f"fastdds_{name}", size)
        os.utime(tmp_path / f"fastdds_{name}_el", (0, 0))
    with (tmp_path / "fastdds_alive_el").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        dds.free_dead_segments(tmp_path)
    assert {path.name.split("_")[1] for path in tmp_path.iterdir()} == {"alive", "small"}


@pytest.mark.parametrize("rmw", ["rmw_cyclonedds_cpp", "rmw_zenoh_cpp"])
def test_fast_dds_is_left_alone_under_another_middleware(monkeypatch, rmw):
    monkeypatch.setattr(dds, "free_dead_segments", lambda: pytest.fail("it freed segments"))
    before = dict(os.environ)
    with dds.large_frames(rmw):
        assert set(os.environ) - set(before) == ({"CYCLONEDDS_URI"} if "cyclone" in rmw else set())
    assert dict(os.environ) == before


INTERFACE = '<General><Interfaces><NetworkInterface name="lo"/></Interfaces></General>'
BUFFER = '<Internal><SocketReceiveBufferSize min="2MB"/></Internal>'


@pytest.mark.parametrize("form", ["{xml}", "{path}", "file://{path}", INTERFACE + ", {path},"])
@pytest.mark.parametrize(
    ("xml", "has_buffer"), [(INTERFACE, False), (BUFFER, True), (f"<!-- {BUFFER} -->", False)]
)
def test_cyclone_gets_a_buffer_unless_the_user_has_set_one(
    monkeypatch, tmp_path, form, xml, has_buffer
):
    (tmp_path / "my robot.xml").write_text(xml)
    given = form.format(xml=xml, path=tmp_path / "my robot.xml")
    monkeypatch.setenv("CYCLONEDDS_URI", given)
    with dds.large_frames("rmw_cyclonedds_cpp"):
        ours = os.environ["CYCLONEDDS_URI"].removesuffix(given)
    assert os.environ["CYCLONEDDS_URI"] == given
    assert bool(ours) != has_buffer
    assert ("SocketReceiveBufferSize" in dds.remedy_for_loss("rmw_cyclonedds_cpp")) == has_buffer
    if ours:
        size = ET.fromstring(ours.removesuffix(",")).find(".//SocketReceiveBufferSize")
        assert size.attrib == {"max": f"{dds.receive_buffer()} B"}


def test_the_remedy_is_for_the_middleware_in_use(monkeypatch):
    assert "rmem_max" in dds.remedy_for_loss("rmw_fastrtps_cpp")
    monkeypatch.setenv("FASTDDS_DEFAULT_PROFILES_FILE", "mine.xml")
    assert "FASTDDS_DEFAULT_PROFILES_FILE" in dds.remedy_for_loss("rmw_fastrtps_cpp")
    for rmw, named in (("cyclonedds", "Cyclone"), ("zenoh", "Zenoh"), ("other", "rmw_other")):
        remedy = dds.remedy_for_loss(f"rmw_{rmw}_cpp")
        assert named in remedy and "FAST" not in remedy.upper()
