"""/tf as bytes, written here by rosbags."""

import numpy as np
import pytest

from saliency_ros import InputError
from saliency_ros.frames.serialised_tf import (
    BYTES_PER_SECOND,
    PLAIN_CDR,
    TfBudget,
    transforms_from_cdr,
)

STILL, MS = (0, 0, 0, 0, 0, 0, 1), 10**6


@pytest.fixture(scope="module")
def serialised():
    typesys = pytest.importorskip("rosbags.typesys")
    store = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)

    def new(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    def one(parent, child, stamp, rigid):
        time = new("builtin_interfaces/Time", *divmod(stamp, 10**9))
        parts = (
            new("geometry_msgs/Vector3", *rigid[:3]),
            new("geometry_msgs/Quaternion", *rigid[3:]),
        )
        fields = new("std_msgs/Header", time, parent), child, new("geometry_msgs/Transform", *parts)
        return new("geometry_msgs/TransformStamped", *fields)

    def serialise(*transforms):
        message = new("tf2_msgs/TFMessage", [one(*each) for each in transforms])
        return bytes(store.serialize_cdr(message, message.__msgtype__))

    return serialise


def test_transforms_are_read_as_they_were_written(serialised):
    random = np.random.RandomState(0)
    for count in range(30):
        transforms = [
            ("p" * random.randint(9), "é" + "c" * random.randint(9), int(stamp), (*random.rand(7),))
            for stamp in random.randint(-(10**18), 10**18, count)
        ]
        data = serialised(*transforms)
        assert data.startswith(PLAIN_CDR) and list(transforms_from_cdr(data)) == transforms
        with pytest.raises(InputError, match="cut short"):
            list(transforms_from_cdr(data[: random.randint(len(data))]))


def test_only_a_fast_publisher_is_thinned_and_its_newest_is_kept(serialised):
    fast = [serialised(("a", "b", ms * MS, STILL)) for ms in range(0, 26, 2)]
    slow = [serialised(("a", "c", ms * MS, STILL)) for ms in (10, 20, 0)]
    odd = [serialised(), b"\0\0other", PLAIN_CDR]
    assert TfBudget().chosen([*fast, *slow, *odd], 0) == [*fast[2::5], *slow, *odd]


def test_a_flood_is_held_to_the_budget_and_small_messages_get_through(serialised):
    joints = serialised(*(("base", f"joint_{n}", 0, STILL) for n in range(40)))
    odometry, budget = serialised(("odom", "base", 0, STILL)), TfBudget()
    turns = [budget.chosen([odometry, *[joints] * 50], turn / 100) for turn in range(100)]
    assert all(odometry in chosen for chosen in turns)
    read = [len(data) for chosen in turns for data in chosen]
    assert sum(read) == pytest.approx(1.1 * BYTES_PER_SECOND, rel=0.02)
    assert len(read) + budget.skipped == 5100
