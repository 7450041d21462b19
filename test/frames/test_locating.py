"""A frame's optical frame, pose and roll, and the points that are sent in other frames."""

import math
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from messages import detection, detection_array, point_stamped
from scenes import camera_info, packed, settings, stamped

from saliency_ros.frames.inbox import Inbox
from saliency_ros.geometry.rotations import FROM_OPTICAL, quaternion, yaw_pitch

IMAGE = np.zeros((24, 32), np.uint8)
AHEAD = np.eye(3)
MS = 10**6


def turned(roll=0.0, pitch=0.0, yaw=0.0):
    """As a description's rpy."""
    about_x, about_y, about_z = (cv2.Rodrigues(axis)[0] for axis in AHEAD * (roll, pitch, yaw))
    return about_z @ about_y @ about_x


def link(parent, child, place=(0, 0, 0), turn=AHEAD, stamp=0):
    return parent, child, stamp, (*place, *quaternion(turn))


def robot(*links):
    """Its head is 1.2 m above the origin of odom, and faces along x."""
    inbox = Inbox()
    inbox.transforms.add([link("odom", "head", (0, 0, 1.2)), *links], static=True)
    return inbox


def frame_of(inbox, frame_id, stamp=1, **parameters):
    message = stamped(packed("mono8", IMAGE), stamp, frame_id)
    return inbox.frame(message, False, settings(**{"fixed_frame": "odom", **parameters}))


CAMERA = link("head", "camera_link")
OPTICAL = link("camera_link", "camera_optical", turn=FROM_OPTICAL)


@pytest.mark.parametrize(
    ("links", "optical"),
    [
        ([OPTICAL], "camera_optical"),
        ([link("camera_link", "lens", turn=turned(-1.57, 0, -1.57))], "lens"),
        ([link("camera_link", "far_optical", (0.1, 0, 0), FROM_OPTICAL)], "far_optical"),
        ([link("head", "beside", turn=FROM_OPTICAL)], "beside"),
        (
            [link("camera_link", "rgb"), link("rgb", "rgb_optical", turn=FROM_OPTICAL)],
            "rgb_optical",
        ),
        ([OPTICAL, link("camera_link", "a_optical", (0, 0.05, 0), FROM_OPTICAL)], "camera_optical"),
        ([OPTICAL, link("camera_link", "a_imu", turn=FROM_OPTICAL)], "camera_optical"),
    ],
)
@pytest.mark.parametrize("fixed_frame", ["odom", ""])
def test_a_body_frame_gives_way_to_its_optical_frame_which_is_said_once(
    links, optical, fixed_frame
):
    inbox = robot(CAMERA, *links)
    first, second = (frame_of(inbox, "camera_link", fixed_frame=fixed_frame) for _ in range(2))
    assert first.frame_id == second.frame_id == optical
    assert optical in first.notes["optical_frame"] and not second.notes
    if fixed_frame:
        np.testing.assert_allclose(second.pose[:3, :3], FROM_OPTICAL, atol=0.002)


def test_all_that_comes_with_the_body_frames_name_is_the_cameras():
    inbox = robot(CAMERA, OPTICAL)
    inbox.add_info(stamped(camera_info((32, 24), 30.0), 1, "camera_link"))
    inbox.add_depth(stamped(packed("32FC1", np.ones((3, 4), "f4")), 1, "camera_link"))
    inbox.add_detections(detection_array(detection(9, 9, 4, 4), frame_id="camera_link"))
    inbox.add_request(point_stamped((2, 0, 0), 0, "camera_link"))
    frame = frame_of(inbox, "camera_link")
    boxes, request = inbox.steering(frame)
    assert frame.camera and frame.depth.all() and len(boxes.boxes) == 1
    np.testing.assert_allclose(request.point, (0, 0, 2), atol=1e-9)


def test_an_optical_frame_that_tf_names_later_is_found_then():
    inbox = robot(CAMERA)
    assert frame_of(inbox, "camera_link").pose is None
    inbox.transforms.add([OPTICAL], static=True)
    frame = frame_of(inbox, "camera_link")
    assert frame.frame_id == "camera_optical" and frame.pose is not None


@pytest.mark.parametrize(
    "links",
    [
        [CAMERA],
        [link("head", "camera_link", turn=turned(pitch=0.83))],
        [
            CAMERA,
            link("camera_link", "left_optical", (0, 0.06, 0), FROM_OPTICAL),
            link("camera_link", "right_optical", (0, -0.06, 0), FROM_OPTICAL),
        ],
    ],
)
def test_where_tf_does_not_settle_it_there_is_no_pose_until_the_parameter_does(links):
    inbox = robot(*links)
    frame = frame_of(inbox, "camera_link")
    assert frame.pose is None and "camera.frame" in frame.notes["camera.frame"]
    chosen = links[-1][1]
    frame = frame_of(inbox, "camera_link", **{"camera.frame": chosen})
    assert frame.frame_id == chosen and frame.pose is not None and not frame.notes


@pytest.mark.parametrize("name", ["camera_link", "head_camera_rgb_frame", "CameraTop_frame"])
def test_a_body_frame_alone_gives_no_pose_and_no_request_at_right_angles(name):
    inbox = robot(link("head", name))
    inbox.add_request(point_stamped((2, 0, 0), 0, name))
    inbox.add_request(point_stamped((0, 0, 2), 0, ""))
    frame = frame_of(inbox, name)
    (request,) = inbox.steering(frame)
    assert frame.pose is None and "camera.frame" in frame.notes["look_at"]
    assert request.point.tolist() == [0, 0, 2]


@pytest.mark.parametrize(
    ("name", "turn"),
    [
        ("cam_link", FROM_OPTICAL),
        ("cam_link", turned(roll=1.57) @ FROM_OPTICAL),
        ("cam_frame", turned(pitch=-1.1) @ FROM_OPTICAL),
        ("up", AHEAD),
        ("ceiling_optical_frame", AHEAD),
    ],
)
def test_an_optical_frame_is_kept_by_its_pose_or_by_its_name(name, turn):
    tag = link(name, "tag", (0, 0, 1), FROM_OPTICAL)
    frame = frame_of(robot(link("head", name, turn=turn), tag), name)
    assert frame.frame_id == name and frame.pose is not None and not frame.notes


def described(file):
    inbox = Inbox()
    for joint in ElementTree.parse(file).getroot().findall("joint"):
        origin = {} if joint.find("origin") is None else joint.find("origin").attrib
        place, angles = ([*map(float, origin.get(key, "0 0 0").split())] for key in ("xyz", "rpy"))
        names = (joint.find(end).get("link") for end in ("parent", "child"))
        inbox.transforms.add([link(*names, place, turned(*angles))], static=True)
    return inbox


@pytest.mark.parametrize(
    ("name", "body", "optical"),
    [
        ("ari", "head_front_camera_link", "head_front_camera_color_optical_frame"),
        ("ergocub", "realsense", "realsense_depth_frame"),
        ("op3", "cam_gazebo_link", "cam_link"),
        ("pepper", "CameraTop_frame", "CameraTop_optical_frame"),
        ("reachy2", "left_camera", "left_camera_optical"),
        ("reachy2", "sr_cam_r_frame", "sr_cam_r_optical"),
        ("stretch", "camera_color_frame", "camera_color_optical_frame"),
        ("tiago", "head_front_camera_rgb_frame", "head_front_camera_rgb_optical_frame"),
    ],
)
def test_real_robots_optical_frames_are_found_and_kept(data, name, body, optical):
    inbox = described(data / "robots" / f"{name}.urdf")
    assert [frame_of(inbox, each).frame_id for each in (body, optical)] == [optical] * 2


@pytest.mark.parametrize("roll", [0, 0.3, math.pi / 2, -math.pi / 2, 3.1])
@pytest.mark.parametrize(("pitch", "yaw"), [(0, 0), (0.9, 2), (-0.6, -1)])
def test_roll_is_the_cameras_own_wherever_it_looks(roll, pitch, yaw):
    inbox = robot(link("head", "eye", turn=turned(roll, pitch, yaw) @ FROM_OPTICAL))
    assert frame_of(inbox, "eye").roll == pytest.approx(roll, abs=1e-6)
    assert frame_of(inbox, "eye", fixed_frame="").roll is None


def test_at_a_quarter_turn_the_images_top_is_the_robots_right():
    top_to_the_right = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])  # its -y is the robot's -y
    frame = frame_of(robot(link("head", "eye", turn=top_to_the_right)), "eye")
    assert frame.roll == pytest.approx(math.pi / 2)


def test_roll_outlasts_a_look_straight_down_and_a_gap_in_tf():
    inbox = robot()
    for ms, pitch in ((1000, 0), (1010, 1.6)):
        turn = turned(3.0, pitch) @ FROM_OPTICAL
        inbox.transforms.add([link("head", "eye", turn=turn, stamp=ms * MS)])
    rolls = [frame_of(inbox, "eye", ms * MS).roll for ms in (1000, 1010, 3000)]
    assert rolls == pytest.approx([3.0] * 3)


def test_a_fixed_frame_that_is_the_first_optical_frame_gives_no_roll():
    inbox = Inbox()
    for ms, pan in ((1000, 0), (1010, 1.0)):
        inbox.transforms.add([link("odom", "eye", turn=turned(pitch=pan), stamp=ms * MS)])
        frame = frame_of(inbox, "eye", ms * MS)
        assert frame.pose is not None and frame.roll is None


def hinted(point, frame_id, place, turn=AHEAD, **parameters):
    """Return the yaw and pitch in degrees of a hint from a sensor at this place on the head."""
    inbox = robot(CAMERA, OPTICAL, link("head", "sensor", place, turn))
    inbox.add_hint(point_stamped(point, 0, frame_id))
    (hint,) = inbox.steering(frame_of(inbox, "camera_optical", **parameters))
    return np.degrees(yaw_pitch(hint.direction))


@pytest.mark.parametrize("fixed_frame", ["odom", ""])
@pytest.mark.parametrize("metres", [1.1, 2, 4, 10])
@pytest.mark.parametrize("bearing", range(-150, 180, 60))
def test_a_voice_from_microphones_on_the_chest_is_level_and_within_4_degrees(
    bearing, metres, fixed_frame
):
    place = np.array([0.1, 0.05, -0.4])
    voice = metres * turned(yaw=math.radians(bearing))[:, 0] - place
    unit = np.round((*voice[:2] / np.hypot(*voice[:2]), 0), 3)
    yaw, pitch = hinted(unit, "sensor", place, fixed_frame=fixed_frame)
    assert abs(yaw - bearing) < 4 and abs(pitch) < 1e-6


@pytest.mark.parametrize("distance", [1.0, 0.5])
def test_another_cameras_point_is_a_place_with_depth_and_a_bearing_without(distance):
    sensor = ((0, 0.3, 0), FROM_OPTICAL)
    parameters = {"fixation.distance": distance}
    for metres, taken_as in ((0.7, 0.7), (5, 5), (distance, 2)):
        yaw, _ = hinted((0, 0, metres), "sensor", *sensor, **parameters)
        assert yaw == pytest.approx(math.degrees(math.atan(0.3 / taken_as)))


def test_a_point_of_the_fixed_frame_is_a_place_even_at_1_m():
    assert hinted((1, 0, 0), "odom", (0, 0, 0)) == pytest.approx([0, math.degrees(math.atan(1.2))])


@pytest.mark.parametrize(
    ("point", "frame_id", "cause"), [((0, 0, 0), "", "not zero"), ((1, 0, 0), "moon", "'moon'")]
)
def test_a_hint_that_cannot_be_placed_is_named(point, frame_id, cause):
    inbox = robot(CAMERA, OPTICAL)
    inbox.add_hint(point_stamped(point, 0, frame_id))
    frame = frame_of(inbox, "camera_optical")
    assert not list(inbox.steering(frame)) and cause in frame.notes["hint"]
