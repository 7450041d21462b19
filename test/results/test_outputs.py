"""What says why attention is where it is: the people, the markers, the tables and the overlay."""

import csv
import itertools
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from saliency_ros import Attention
from saliency_ros.results import outputs, tables
from saliency_ros.results.markers import marker_array
from saliency_ros.results.overlay import Overlay
from saliency_ros.results.pointing import pointing_of
from saliency_ros.simulation.head import Head
from saliency_ros.simulation.room import room_scene


@pytest.fixture(scope="module")
def two_people():
    return Head(room_scene()).look()


@pytest.fixture(scope="module")
def result(two_people):
    return Attention().step(two_people, 1.0)


def test_the_cloud_of_people_holds_the_results_people(result):
    cloud = outputs.people(result)
    names = "x y z u v id in_view facing speaking engagement attended head_yaw head_pitch"
    assert " ".join(cloud.dtype.names) == names
    assert len(cloud) == 2 and cloud["id"][cloud["attended"] == 1] == [result.fixation.id]
    for point, person in zip(cloud, result.people, strict=True):
        assert [point[name] for name in "xyz"] == pytest.approx(person.ray)
        for name in set(cloud.dtype.names[3:]) - {"attended"}:
            assert point[name] == pytest.approx(float(getattr(person, name)))


def test_the_overlay_leaves_faces_as_they_are(result, two_people):
    overlay = Overlay()
    overlay.follow(result)
    changed = cv2.absdiff(overlay.draw(result), two_people).any(2)
    assert 0.02 < changed.mean() < 0.1
    for person in result.people:
        x, y = round(person.u), round(person.v)
        assert not changed[y - 14 : y + 15, x - 14 : x + 15].any()
        assert changed[y - 44 : y - 24, x].any()


def turned(result, yaw, pitch=0.0):
    """Return a copy of a result in which every head points one way."""
    copy = replace(result)
    people = [person._replace(head_yaw=yaw, head_pitch=pitch) for person in result.people]
    vars(copy)["people"] = people
    return copy


def test_the_overlay_shows_where_a_head_points(result):
    def needles(yaw, pitch=0.0):
        drawn = Overlay().draw(turned(result, yaw, pitch))
        unknown = Overlay().draw(turned(result, math.nan))
        return np.argwhere((drawn != unknown).any(2) & (drawn[..., 1] // 2 > drawn[..., 2])).mean(0)

    assert needles(1.2)[1] + 3 < needles(0)[1] < needles(-1.2)[1] - 3
    assert needles(0, 1.2)[0] > needles(0)[0] + 3


def test_a_head_points_at_the_camera_or_away_from_it_wherever_it_is(result):
    for yaw, way in ((0, -1), (math.pi, 1)):
        for person in turned(result, yaw).people:
            assert pointing_of(person, roll=0.4) == pytest.approx(way * person.ray)
    ahead = turned(result, math.pi / 2).people[0]._replace(ray=np.array((0, 0, 1.0)))
    assert pointing_of(ahead, roll=0) == pytest.approx((-1, 0, 0))
    assert pointing_of(ahead, roll=math.pi / 2) == pytest.approx((0, 1, 0))


def test_the_table_of_people_ends_in_their_direction_unless_that_is_unknown(result):
    assert tables.PEOPLE_COLUMNS[-3:] == ("z", "head_yaw", "head_pitch")
    row, _ = tables.people_rows(0, "", turned(result, 0.5, -0.25))
    assert (row["head_yaw"], row["head_pitch"]) == ("0.500", "-0.250")
    assert "head_yaw" not in tables.people_rows(0, "", turned(result, math.nan))[0]


def test_the_nodes_markers_are_valid_messages(result):
    serialization = pytest.importorskip("rclpy.serialization")
    from saliency_ros.nodes.ros.messages import new_message

    sent = marker_array(result, new_message("std_msgs/msg/Header", frame_id="eye"), new_message)
    markers = serialization.deserialize_message(serialization.serialize_message(sent), type(sent))
    first, *rest = markers.markers
    kinds = {marker.ns: marker.type for marker in rest}
    assert first.action == first.DELETEALL and {marker.action for marker in rest} == {first.ADD}
    assert (kinds["people"], kinds["fixation"]) == (first.SPHERE_LIST, first.ARROW)
    assert [len(marker.points) for marker in rest if marker.ns == "directions"] == [2 * 2]
    assert kinds["ids"] == kinds["reason"] == first.TEXT_VIEW_FACING
    assert len({(marker.ns, marker.id) for marker in rest}) == len(rest)


def test_a_pose_that_the_picture_refutes_places_nothing_in_the_fixed_frame(two_people):
    attention = Attention(fixed_frame="odom")
    jumped = np.eye(4)
    jumped[:3, :3] = cv2.Rodrigues(np.array([0, 0.15, 0]))[0]
    rows = []
    for n, pose in enumerate([np.eye(4), np.eye(4), jumped]):
        result = attention.step(two_people, 1 + n / 10, depth=np.full((24, 32), 2.0), pose=pose)
        rows.append(tables.fixation_row(n, "", result))
    assert [("range" in row, "x" in row) for row in rows] == [(True, True)] * 2 + [(True, False)]


def test_a_run_writes_people_and_reasons_to_its_tables_and_its_bag(saliency, tmp_path, two_people):
    (tmp_path / "in").mkdir()
    cv2.imwrite(str(tmp_path / "in/1.png"), two_people)
    cv2.imwrite(str(tmp_path / "in/2.png"), np.zeros_like(two_people))
    out = tmp_path / "out"
    assert saliency("run", tmp_path / "in", "--out", out, "--save-bag")[0] == 0
    fixations, people = (
        list(csv.DictReader((out / name).read_text().splitlines()))
        for name in ("fixations.csv", "people.csv")
    )
    assert [row["reason"] for row in fixations] == ["person", ""]
    assert [row["photo"] for row in people] == ["1.png"] * 2
    (attended,) = (row for row in people if row["attended"] == "1")
    assert all(attended[name] == fixations[0][name] for name in ("id", "u", "v", "yaw", "range"))

    with AnyReader([out / "topics"]) as reader:
        clouds, arrays = (
            [reader.deserialize(data, link.msgtype) for link, _, data in reader.messages(links)]
            for links in (
                reader.topics[f"/saliency/{n}"].connections for n in ("people", "markers")
            )
        )
    ids = [row["id"] for row in people]
    assert [str(n) for n in clouds[0].data.view(outputs.PERSON_POINT)["id"]] == ids
    assert {*ids, "person"} <= {marker.text for marker in arrays[0].markers}
    assert clouds[1].width == 0 and len(arrays[1].markers) == 1


def test_a_run_writes_events_and_each_new_reason(saliency, tmp_path, two_people):
    (tmp_path / "in").mkdir()
    for n in range(28):
        cv2.imwrite(str(tmp_path / f"in/{n}.jpg"), two_people * (n < 8))
    out = tmp_path / "out"
    assert saliency("run", tmp_path / "in", "--out", out, "--save-bag", "--fps", 5)[0] == 0
    fixations, events = (
        list(csv.DictReader((out / name).read_text().splitlines()))
        for name in ("fixations.csv", "events.csv")
    )
    first = [row["kind"] for row in events if row["id"] == fixations[0]["id"]]
    assert (first[0], first[-1]) == ("arrived", "left")
    assert all(row["stamp"] == fixations[int(row["frame"])]["stamp"] for row in events)

    with AnyReader([out / "topics"]) as reader:
        told, reasons = (
            [
                reader.deserialize(data, link.msgtype).data
                for link, _, data in reader.messages(links)
            ]
            for links in (reader.topics[f"/saliency/{n}"].connections for n in ("events", "reason"))
        )
    assert told == [f"{row['kind']} {row['id']}" for row in events]
    each = (f"{row['reason'] or 'none'} {row['id'] or 0}" for row in fixations)
    assert reasons == [reason for reason, _ in itertools.groupby(each)]
