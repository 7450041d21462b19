"""Bag files as recorders and scripts write them, and as crashes leave them."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from mcap.writer import CompressionType, IndexType, Writer
from recording_files import clip, numbered, numbers, read, spoil, stamps, standard, write_bag

from saliency_ros import InputError

FRAMES, ALL = numbered(12), list(range(12))
IMAGE = "sensor_msgs/msg/Image"


def write_mcap(path, order=ALL, name=IMAGE, ros1=False, schema=None, encoding=None, **options):
    """The frames in this order in the file, beside topics that are not ROS's."""
    make = standard(ros1)
    text = make.store.generate_msgdef(IMAGE, ros_version=1 if ros1 else 2)[0]
    with path.open("wb") as file:
        writer = Writer(file, **{"chunk_size": 20000, **options})
        writer.start(profile="")
        kind, text = schema or ("ros1msg" if ros1 else "ros2msg", text)
        images = writer.register_channel(
            "cam/image",
            encoding or ("ros1" if ros1 else "cdr"),
            writer.register_schema(name, kind, text.encode()),
        )
        others = [
            writer.register_channel("/log", "json", 0),
            writer.register_channel("/other", "cdr", writer.register_schema("X", "odd", b"\xff")),
        ]
        writer.add_metadata("robot", {"name": "x"})
        for n in order:
            stamp = stamps(12)[n]
            writer.add_message(images, stamp, make.serialised(make.image(stamp, FRAMES[n])), stamp)
            writer.add_message(others[n % 2], stamp, b"{}", stamp)
            writer.add_attachment(0, 0, "note", "text/plain", b"note")
        writer.finish()
    return path


def whole(path):
    frames, problems = read(path)
    return numbers(frames) == ALL and not problems


@pytest.mark.parametrize("order", [ALL, [0, 2, 1, *ALL[3:]], ALL[6:] + ALL[:6]])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use_chunking": False},
        {"use_chunking": False, "use_statistics": False, "repeat_channels": False},
        {"compression": CompressionType.LZ4, "index_types": IndexType.NONE},
        {"compression": CompressionType.NONE, "index_types": IndexType.CHUNK},
        {"repeat_channels": False},
        {"repeat_schemas": False},
        {"use_statistics": False, "use_summary_offsets": False},
    ],
)
def test_every_layout_of_mcap_reads_in_order_of_time(tmp_path, order, options):
    assert whole(write_mcap(tmp_path / "a.mcap", order, **options))


IDL = f"""{"=" * 80}
IDL: sensor_msgs/msg/Image
#include "std_msgs/msg/Header.idl"
module sensor_msgs {{ module msg {{ struct Image {{
  std_msgs::msg::Header header; uint32 height; uint32 width; string encoding;
  uint8 is_bigendian; uint32 step; sequence<uint8> data; }}; }}; }};
{"=" * 80}
IDL: std_msgs/msg/Header
module std_msgs {{ module msg {{ struct Header {{
  builtin_interfaces::msg::Time stamp; string frame_id; }}; }}; }};
{"=" * 80}
IDL: builtin_interfaces/msg/Time
module builtin_interfaces {{ module msg {{ struct Time {{ int32 sec; uint32 nanosec; }}; }}; }};
"""


@pytest.mark.parametrize(
    "spelling",
    [
        {"name": "sensor_msgs/Image"},
        {"name": "sensor_msgs/Image", "ros1": True},
        {"name": "sensor_msgs/Image", "ros1": True, "schema": ("ros1msg", "")},
        {"schema": ("ros2msg", "")},
        {"schema": ("ros2msg", "std_msgs/Header header\nno such thing")},
        {"schema": ("ros2idl", IDL)},
    ],
)
def test_types_however_an_mcap_spells_and_defines_them(tmp_path, spelling):
    assert whole(write_mcap(tmp_path / "a.mcap", **spelling))


def test_the_bags_own_definition_comes_first_and_a_missing_field_is_named(tmp_path):
    with pytest.raises(InputError, match=r"usual fields.*'height'"):
        read(write_mcap(tmp_path / "a.mcap", schema=("ros2idl", IDL.replace("height", "rows"))))


def test_a_vendors_type_that_is_also_called_image_is_no_camera(tmp_path):
    with pytest.raises(InputError, match="has no Image"):
        read(write_mcap(tmp_path / "a.mcap", name="vendor/msg/Image"))


def test_images_that_are_not_ros_messages_are_named(tmp_path):
    with pytest.raises(InputError, match="protobuf"):
        read(write_mcap(tmp_path / "a.mcap", name="foxglove.CompressedImage", encoding="protobuf"))


def test_an_mcap_that_has_lost_only_its_summary_is_whole(tmp_path):
    path = write_mcap(tmp_path / "a.mcap")
    path.write_bytes(path.read_bytes()[:-100])
    assert whole(path)


@pytest.mark.parametrize(("kind", "compression"), [("mcap", "STORAGE"), ("ros1", "LZ4")])
def test_reading_goes_on_after_damage_in_the_middle(tmp_path, kind, compression):
    bag = write_bag(tmp_path / "a.bag", clip(24), kind, compression=compression)
    spoil(next(bag.glob("*.mcap"), bag), 0.4, 0.6)
    frames, problems = read(bag)
    assert 10 <= len(frames) < 24 and frames[-1].stamp == stamps(24)[-1] and "damaged" in problems


@pytest.mark.parametrize("name", ["a.mcap", "a.db3", "a.bag"])
@pytest.mark.parametrize("content", [b"", b"not a bag" * 500])
def test_a_file_that_is_no_bag_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"nothing can be read: {name}"):
        read(tmp_path / name)


def test_a_write_ahead_log_is_read_and_no_file_is_changed(tmp_path):
    bag, killed = write_bag(tmp_path / "bag", FRAMES, "sqlite3"), tmp_path / "take #1?"
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages WHERE id > 4").fetchall()
        database.executescript("DELETE FROM messages WHERE id > 4; PRAGMA journal_mode=WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        shutil.copytree(bag, killed)
    for folder in (killed, bag):  # with the log, and after it has been merged
        before = {path: path.read_bytes() for path in folder.iterdir()}
        assert whole(folder)
        assert {path: path.read_bytes() for path in folder.iterdir()} == before
