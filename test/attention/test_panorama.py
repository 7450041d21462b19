"""An equirectangular camera, which also sees what is behind it."""

import math

import numpy as np
import pytest
from puppets import Puppet, drawn
from scenes import camera_info, clutter, discs, near, wall

from saliency_ros import Attention
from saliency_ros.base.resize import resized
from saliency_ros.geometry.camera import Camera, from_info
from saliency_ros.geometry.reprojection import Reprojection
from saliency_ros.geometry.rotations import head_rotation, yaw_pitch
from saliency_ros.motion.odometry import Odometer
from saliency_ros.motion.sight import Sight
from saliency_ros.motion.view import View
from saliency_ros.people.finder import Finder, Sighting

SHAPE, FOCAL = (360, 720), 720 / math.tau  # half a degree a pixel
INFO = camera_info((720, 360), FOCAL, (359.5, 179.5), "equirectangular", [0] * 5)
ROOM = clutter(SHAPE, depth=10)
NO_NETWORK = {"people.weight": 0, "learned.weight": 0}


def pixel(yaw, pitch=0):
    return 359.5 - 2 * yaw, 179.5 + 2 * pitch


def ray(yaw, pitch=0):
    return head_rotation(*np.radians((yaw, pitch)))[:, 2]


def play(images, steer=lambda n: {}, **parameters):
    attention = Attention(**parameters)
    return [attention.step(each, 1 + n / 15, INFO, **steer(n)) for n, each in enumerate(images)]


@pytest.mark.parametrize("rectified", [False, True])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"k": [0] * 9},
        {"k": [0] * 9, "p": [0] * 12},
        {"k": [50, 0, 360, 0, 50, 180, 0, 0, 1], "p": [0] * 12},
        vars(camera_info((1440, 720), 2 * FOCAL, (719.5, 359.5), "Equirectangular")),
    ],
)
def test_pixels_and_bearings_agree_all_round(changes, rectified):
    info = camera_info(**{"size": (720, 360), "f": FOCAL, "centre": (359.5, 179.5), **changes})
    info.distortion_model = changes.get("distortion_model", "equirectangular")
    camera, note = from_info(info, SHAPE, rectified)
    angles = [(0, 0), (-85, 4), (120, -60), (179, 80), (-179, -10)]
    pixels, rays = (np.array([way(*pair) for pair in angles]) for way in (pixel, ray))
    np.testing.assert_allclose(camera.rays(pixels), rays, atol=1e-9)
    np.testing.assert_allclose(camera.pixels(rays), pixels, atol=1e-6)
    assert not note


def test_a_part_of_a_panorama_follows_its_k_and_a_guess_is_named():
    strip = camera_info((720, 120), FOCAL, (0, 20), "equirectangular")
    camera, note = from_info(strip, (120, 720), False)
    assert camera.pixels(ray(90, 10))[0] == pytest.approx((540, 40)) and not note
    strip.k, strip.p = [0] * 9, [0] * 12
    assert "360°" in from_info(strip, (120, 720), False)[1]


@pytest.mark.parametrize("yaw", [-85, 90, 150])
def test_a_thing_has_its_bearing_and_range_and_keeps_its_id(yaw):
    image = discs(pixel(yaw, 10), background=wall(SHAPE))
    depth = np.where(image[..., 0] < 100, 2.0, 5.0)
    results = play([image] * 8, lambda n: {"depth": depth})
    fixation = results[-1].fixation
    assert np.degrees(yaw_pitch(fixation.ray)) == pytest.approx((yaw, 10), abs=2)
    assert fixation.range == pytest.approx(2.0)
    assert {target.id for result in results for target in result.targets} == {1}


def test_a_request_behind_has_its_pixel():
    (result,) = play([ROOM], lambda n: {"look_at": ray(-140, 20)})
    assert near(result.fixation, pixel(-140, 20), 0.01)


@pytest.fixture
def behind(monkeypatch):
    """Returns a frame with people at 110° and 170° to the left."""
    image, yaws = ROOM.copy(), (110, 170)
    for yaw in yaws:
        left = round(pixel(yaw)[0]) - 15
        image[170:240, left : left + 30] = drawn([Puppet(15, 10, 14)])[:70, :30]
    heads = np.array([(pixel(yaw)[0] - 6.5, 173, 14, 14, 0.9, 0, 0, 1) for yaw in yaws])
    blank = np.zeros((8, 8), np.float32)
    monkeypatch.setattr(Finder, "look", lambda *_: Sighting(heads, blank, blank))
    return image


@pytest.mark.parametrize("yaw", [110, 170])
def test_people_behind_are_in_view_and_a_hint_finds_the_right_one(behind, yaw):
    result = play([behind] * 12, lambda n: {"hint": ray(yaw)} if n == 10 else {})[-1]
    assert [person.in_view for person in result.people] == [True, True]
    assert result.fixation.reason == "hint" and near(result.fixation, pixel(yaw))
    bodies = [t for t in result.targets if not t.person and near(t, pixel(110, 15), 25)]
    assert not bodies


def test_a_box_ahead_of_the_side_is_not_about_the_person_as_far_behind_it(behind):
    box = [(pixel(70)[0] - 10, 170, 20, 20, 1.0)]
    result = play([behind] * 12, lambda n: {"detections": box} if n > 5 else {})[-1]
    assert any(near(target, pixel(70), 2) for target in result.targets)


def test_depth_tells_a_picture_behind_from_a_person(behind):
    depth = np.full(SHAPE, 1.7)
    depth[:, 60:220] = 4.0
    depth[170:240, 132:147] = 1.7
    (person,) = play([behind] * 12, lambda n: {"depth": depth})[-1].people
    assert near(person, pixel(110)) and person.range == pytest.approx(1.7)


def test_depth_behind_gives_the_cameras_movement_its_scale():
    view, odometer = View(from_info(INFO, SHAPE, False)[0]), Odometer()
    inverse_depth = np.full(view.small.shape, 0.5, np.float32)
    inverse_depth[:, 30:130] = 0
    sight = Sight(resized(clutter(SHAPE), view.small.shape), inverse_depth, None)
    odometer.renew(sight, None, np.ones(view.grid.shape, bool))
    moved = odometer.follow(
        view, Sight(np.roll(sight.bgr, 1, 1), inverse_depth), 0.1
    ).movement.camera
    assert moved.metric and moved.median_inverse_range == pytest.approx(0.5)
    assert view.forward == pytest.approx(1)


@pytest.mark.parametrize("step", [2, 12])
def test_a_turn_is_measured_and_is_no_motion(step):
    results = play([np.roll(ROOM, 2 * step * n, 1) for n in range(12)], **NO_NETWORK)
    assert results[-1].rotation == pytest.approx(head_rotation(math.radians(-step), 0), abs=0.01)
    assert max(result.motion.max() for result in results) < 0.1


def test_a_thing_that_the_camera_turns_past_the_seam_keeps_its_id():
    image = discs(pixel(-150), background=ROOM)
    results = play(
        [np.roll(image, 10 * n, 1) for n in range(14)], **NO_NETWORK, **{"attention.dwell": 9}
    )
    assert near(results[-1].fixation, pixel(145), 10)
    assert results[-1].fixation.id == results[0].fixation.id


def test_what_moves_behind_is_motion_there():
    images = [discs(pixel(150 - 2 * n), background=ROOM) for n in range(12)]
    motion = play(images, **NO_NETWORK)[-1].motion
    row, column = np.unravel_index(motion.argmax(), motion.shape)
    assert motion.max() > 0.2 and math.dist((9 * column, 9 * row), pixel(128)) < 30


def test_depth_from_a_camera_that_looks_back_becomes_range():
    panorama = from_info(INFO, SHAPE, False)[0]
    pose = np.eye(4)
    pose[:3] = np.c_[head_rotation(math.pi, 0), (0.1, 0, -0.1)]
    reprojection = Reprojection(Camera.from_fov(160, 120, 1.5), panorama, pose)
    ranges = reprojection.redrawn(reprojection.readings(np.full((120, 160), 2, np.float32)))
    for yaw in (175, 150, -150):
        column, row = map(round, pixel(yaw))
        assert ranges[row, column] == pytest.approx(-2.1 / math.cos(math.radians(yaw)), rel=0.02)
    assert not ranges[:, 180:540].any()
