import fcntl
import os
import xml.etree.ElementTree as ET

import pytest

from saliency_ros.nodes.ros import dds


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
    assert tags(dds.profile()).count("locator") == 3


@pytest.mark.parametrize(
    "name", ["FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"]
)
def test_a_users_profile_is_left_alone(monkeypatch, name):
    monkeypatch.setenv(name, "mine.xml")
    before = dict(os.environ)
    with dds.large_frames():
        assert dict(os.environ) == before


def test_our_own_profile_is_not_taken_for_the_users():
    pytest.importorskip("rclpy")
    before = dict(os.environ)
    with dds.large_frames():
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
