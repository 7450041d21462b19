"""Pairing a camera's images with what comes beside them."""

from types import SimpleNamespace

import numpy as np
import pytest
from messages import compressed_depth, detection, detection_array, point_stamped, tf_message
from scenes import camera_info, discs, packed, stamped

from saliency_ros import InputError
from saliency_ros.frames import depth_pairing
from saliency_ros.frames.frame import Follow, Frame, Reach
from saliency_ros.frames.inbox import Inbox
from saliency_ros.geometry.camera import Camera
from saliency_ros.parameters.settings import Settings

IMAGE = discs((80, 100))
MS = 10**6


def frame_of(inbox, stamp=1, frame_id="eye", fixed_frame=""):
    message = stamped(packed("bgr8", IMAGE), stamp, frame_id)
    return inbox.frame(message, False, Settings(fixed_frame=fixed_frame))


def inbox_with(*infos):
    inbox = Inbox()
    for focal, stamp, frame_id in infos:
        inbox.add_info(stamped(camera_info((320, 240), focal), stamp, frame_id))
    return inbox


def test_a_frame_takes_the_calibration_of_its_own_stamp_and_frame_id():
    inbox = inbox_with((100, 1, "eye"), (200, 2, "eye"), (300, 1, "other"))
    assert [frame_of(inbox, n).camera.intrinsics[0] for n in (1, 2, 3)] == [100, 200, 200]


def test_a_misnamed_calibration_serves_unless_it_is_another_cameras():
    inbox = inbox_with((100, 1, "link"))
    assert frame_of(inbox).camera.intrinsics[0] == 100
    frame_of(inbox, 2, "link")
    assert frame_of(inbox, 3).camera is None


@pytest.mark.parametrize("focal", [0, 1, np.nan])
def test_an_empty_calibration_falls_back_to_the_field_of_view_and_says_so(focal):
    frame = frame_of(inbox_with((focal, 1, "eye")))
    assert frame.camera is None and "horizontal_fov" in frame.notes["camera"]


def test_a_frame_is_checked_when_made():
    assert Frame(np.zeros((4, 5, 4), np.uint8)).bgr.shape == (4, 5, 3)
    with pytest.raises(InputError, match="camera"):
        Frame(IMAGE, 0, Camera.from_fov(10, 10, 1))


def test_of_two_cameras_on_one_topic_one_is_followed_until_it_dies():
    inbox = Inbox()

    def taken(frame_id):
        try:
            return frame_of(inbox, 0, frame_id).frame_id
        except InputError as error:
            assert "two cameras" in str(error)
            return "-"

    assert "".join(map(taken, "aabbcclrlrlr")) == "aabbcclrl-l-"
    assert "".join(map(taken, "r" * 31)) == "-" * 28 + "rrr"


def add_depths(inbox, *times, frame_id="eye"):
    """Each depth image holds its own time in milliseconds."""
    for ms in times:
        inbox.add_depth(stamped(compressed_depth(np.full((3, 4), ms, "u2")), ms * MS, frame_id))
    return inbox


def test_a_frame_takes_the_nearest_depth_and_only_that_is_decoded(monkeypatch):
    decoded, decode = [], depth_pairing.decode_depth
    monkeypatch.setattr(depth_pairing, "decode_depth", lambda m: decoded.append(m) or decode(m))
    inbox = add_depths(Inbox(), 1000, 1033, 1066)
    frames = [frame_of(inbox, ms * MS) for ms in (1030, 1060, 1166)]
    assert [frame.depth[0, 0] for frame in frames] == pytest.approx([1.033, 1.066, 1.066])
    assert [frame.depth_stamp for frame in frames] == [1033 * MS, 1066 * MS, 1066 * MS]
    assert len(decoded) == 2 and not any(frame.notes for frame in frames)


def test_depth_is_optional():
    frame = frame_of(Inbox())
    assert frame.depth is None and frame.pose is None and not frame.notes


@pytest.mark.parametrize(
    ("ms", "frame_id", "cause"),
    [(899, "eye", "late"), (1200, "eye", "0.20 s newer"), (1000, "infrared", "'infrared'")],
)
def test_depth_that_does_not_fit_is_named_and_left_out_until_some_does(ms, frame_id, cause):
    inbox = add_depths(Inbox(), ms, frame_id=frame_id)
    frame = frame_of(inbox, 1000 * MS)
    assert frame.depth is None and cause in frame.notes["depth"]
    frame = frame_of(add_depths(inbox, 1010, frame_id="/eye"), 1010 * MS)
    assert frame.depth[0, 0] == pytest.approx(1.01)


def test_depth_that_stops_is_missed_even_where_stamps_stand_still():
    inbox = add_depths(Inbox(), 0)
    frames = [frame_of(inbox, 0) for _ in range(61)]
    assert frames[0].depth is not None and frames[-1].depth is None
    assert "missing" in frames[-1].notes["depth"]


def test_unreadable_depth_costs_no_frame():
    inbox = Inbox()
    inbox.add_depth(stamped(packed("bgr8", IMAGE), 1))
    assert "'bgr8' is not depth" in frame_of(inbox).notes["depth"]


def walking_inbox():
    """The base goes along x at 1 m/s, from 1 s to 2 s. The eye is 1 m up, and looks ahead."""
    inbox = Inbox()
    inbox.add_transforms(tf_message(("base", "eye", 0, (0, 0, 1, -0.5, 0.5, -0.5, 0.5))), True)
    for x in (1, 2):
        inbox.add_transforms(tf_message(("odom", "base", x * 10**9, (x, 0, 0, 0, 0, 0, 1))), False)
    return inbox


def test_a_frame_gets_its_pose_only_with_a_fixed_frame_and_names_a_late_link():
    inbox = walking_inbox()
    assert frame_of(inbox, 1500 * MS).pose is None
    pose = frame_of(inbox, 1500 * MS, fixed_frame="odom").pose
    np.testing.assert_allclose(pose @ (0, 0, 2, 1), (3.5, 0, 1, 1))
    late = frame_of(inbox, 2200 * MS, fixed_frame="odom")
    assert late.pose is None and "'odom' to 'base' is 0.200 s late" in late.notes["tf"]


@pytest.mark.parametrize(
    ("point", "ms", "frame_id", "expected", "expected_ms"),
    [
        ((1, 2, 3), 1200, "eye", (1, 2, 3), 1200),
        ((1, 2, 3), 0, "", (1, 2, 3), 0),
        ((4, 1, 1), 77, "odom", (-1, 0, 2.5), 1500),
        ((3, 0, 1), 1000, "base", (0, 0, 2.5), 1500),  # the robot has walked on since
        ((3, 0, 1), 0, "base", (0, 0, 3), 1500),
        ((3, 0, 1), 9000, "base", (0, 0, 3.5), 1500),  # newer than tf
        ((0, 0, 0), 0, "base", (0, 1, 0), 1500),
    ],
)
def test_requests_come_out_once_in_the_optical_frame(point, ms, frame_id, expected, expected_ms):
    inbox = walking_inbox()
    inbox.add_request(point_stamped(point, ms * MS, frame_id))
    frame = frame_of(inbox, 1500 * MS, fixed_frame="odom")
    (request,) = inbox.steering(frame)
    np.testing.assert_allclose(request.point, expected, atol=1e-9)
    assert request.stamp == expected_ms * MS and not list(inbox.steering(frame))


@pytest.mark.parametrize(
    ("point", "frame_id", "fixed_frame", "ms", "cause"),
    [
        ((1, 0, 0), "moon", "", 1500, "set fixed_frame"),
        ((1, 0, 0), "moon", "odom", 1500, "no frame 'moon'"),
        ((1, 0, 0), "odom", "odom", 3000, "no pose"),
        ((0, 0, 0), "eye", "", 1500, "not zero"),
    ],
)
def test_a_request_that_cannot_be_placed_is_named(point, frame_id, fixed_frame, ms, cause):
    inbox = walking_inbox()
    inbox.add_request(point_stamped(point, 0, frame_id))
    inbox.add_request(point_stamped((0, 0, 5)))
    frame = frame_of(inbox, ms * MS, fixed_frame=fixed_frame)
    assert [request.point[2] for request in inbox.steering(frame)] == [5]
    assert cause in frame.notes["look_at"] and f"'{frame_id}'" in frame.notes["look_at"]


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_steering_that_is_not_finite_is_refused(value):
    with pytest.raises(InputError, match="finite"):
        Inbox().add_request(point_stamped((1, value, 1)))
    for bad in (detection(value, 1, 1, 1), detection(1, 1, 1, 1, 0.5, value)):
        with pytest.raises(InputError, match="finite"):
            Inbox().add_detections(detection_array(bad))


def steered_by(message):
    inbox = Inbox()
    inbox.add_detections(message)
    frame = frame_of(inbox)
    return list(inbox.steering(frame)), frame.notes


@pytest.mark.parametrize("layout", ["humble", "galactic", "noetic"])
def test_detections_in_every_layout(layout):
    scored = detection(50, 40, 20, 10, 0.2, 0.7, layout=layout)
    turned = detection(50, 40, 20, 10, theta=np.pi / 2, layout=layout)
    (found,), _ = steered_by(detection_array(scored, turned, stamp=5))
    np.testing.assert_allclose(found.boxes, [[40, 35, 20, 10, 0.7], [45, 30, 10, 20, 1]])
    assert found.stamp == 5


def test_no_detections_are_news_too_and_of_very_many_the_best_are_kept():
    assert steered_by(detection_array())[0][0].boxes.shape == (0, 5)
    crowd = detection_array(*(detection(9, 9, 2, 2, n / 500) for n in range(500)))
    assert steered_by(crowd)[0][0].boxes[:, 4].min() == 0.8


def test_another_cameras_detections_are_refused_by_name_whichever_header_says_so():
    inner = detection_array(stamped(detection(1, 1, 1, 1), 1, "rear"), frame_id="")
    for message in (detection_array(frame_id="rear"), inner):
        steering, notes = steered_by(message)
        assert not steering and "'rear'" in notes["detections"]


def test_each_follow_comes_out_in_order_and_of_the_reach_only_the_last():
    inbox = Inbox()
    for number in (5, 0):
        inbox.add_follow(SimpleNamespace(data=number))
        inbox.add_reach(SimpleNamespace(data=[number, 1, 1, 1]))
    assert list(inbox.steering(frame_of(inbox))) == [Reach(0, 1, 1, 1), Follow(5), Follow(0)]


@pytest.mark.parametrize("data", [[], [1] * 5, [1, 1, np.nan, 1], [90, 90, 30, 30]])
def test_a_reach_that_is_not_four_angles_is_refused(data):
    with pytest.raises(InputError, match="reach"):
        Inbox().add_reach(SimpleNamespace(data=data))
