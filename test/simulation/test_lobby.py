import math

import cv2
import numpy as np
import pytest

from saliency_ros.base.errors import InputError
from saliency_ros.geometry.camera import Camera
from saliency_ros.geometry.rotations import head_rotation, yaw_pitch
from saliency_ros.simulation.figures import Actor, Waypoint, poster_of, read_figure
from saliency_ros.simulation.ideal_neck import IdealNeck
from saliency_ros.simulation.lobby import Lobby

GREY = np.full((64, 128, 3), 100, np.uint8)
CAMERA = Camera.from_fov(320, 240, 1.0)


@pytest.fixture
def figure(tmp_path):
    """A blue body with a red head, in a margin that is not part of it."""
    bgra = np.zeros((400, 140, 4), np.uint8)
    cv2.rectangle(bgra, (20, 66), (110, 359), (255, 0, 0, 255), cv2.FILLED)
    cv2.ellipse(bgra, (65, 43), (18, 23), 0, 0, 360, (0, 0, 255, 255), cv2.FILLED)
    cv2.imwrite(str(tmp_path / "figure.png"), bgra)
    return read_figure(tmp_path / "figure.png")


@pytest.mark.parametrize("seed", range(6))
def test_a_head_is_drawn_where_the_truth_says(figure, seed):
    random = np.random.RandomState(seed)
    camera = Camera.from_fov(*random.randint(240, 400, 2).tolist(), random.uniform(0.9, 2))
    bearing, distance = random.uniform(-180, 180), random.uniform(1, 3)
    lobby = Lobby(GREY, [Actor.standing("a", figure, bearing, distance)], camera)
    yaw, pitch = random.uniform(-0.2, 0.2, 2) + np.array([math.radians(bearing), 0])
    shot = lobby.shot(random.uniform(0, 9), yaw, pitch, depth=True)
    head = shot.heads["a"]
    red = (shot.bgr[..., 2] > 178).astype(np.uint8)
    assert cv2.boundingRect(red) == pytest.approx(head.box, abs=2)
    u, v = (camera.pixels(head.ray)[0] / 2).astype(int)
    assert shot.depth[v, u] == pytest.approx(head.distance * head.ray[2] - 0.08, abs=0.06)
    seen_at = yaw_pitch(head_rotation(yaw, pitch) @ head.ray)[0]
    assert math.degrees(seen_at) == pytest.approx(bearing, abs=1)


@pytest.mark.parametrize("bearing", [0, 100, 179, -178])
def test_the_room_turns_with_the_camera_also_across_its_seam(bearing):
    panorama = np.zeros((1024, 2048, 3), np.uint8)
    x = round((0.5 - bearing / 360) * 2048)
    panorama[566:572, x - 3 : x + 3] = 255
    yaw = math.radians(bearing) + 0.42
    bgr = Lobby(panorama, [], CAMERA).shot(0, yaw, -0.1).bgr
    ray = CAMERA.rays(np.argwhere(bgr[..., 0] > 127).mean(0)[::-1])[0]
    found = np.degrees(yaw_pitch(head_rotation(yaw, -0.1) @ ray))
    assert found == pytest.approx((bearing, 10), abs=0.2)


def test_people_come_cross_and_go_while_a_poster_hangs_still(figure):
    path = (Waypoint(1, 20, 2), Waypoint(3, -20, 2))
    walker = Actor("walker", figure, path, arrives=1, leaves=3)
    lobby = Lobby(GREY, [walker, Actor.standing("poster", poster_of(figure), 0, 2.2)], CAMERA)
    shots = [lobby.shot(time) for time in (0, 1, 2, 3)]
    assert ["walker" in shot.heads for shot in shots] == [False, True, True, False]
    assert [shot.heads["poster"].hidden for shot in shots] == [False, False, True, False]
    assert len({shot.heads["poster"].box for shot in shots}) == 1


def test_what_is_no_figure_or_no_panorama_is_refused(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), GREY)
    with pytest.raises(InputError, match="transparent"):
        read_figure(tmp_path / "a.png")
    with pytest.raises(InputError, match="twice as wide"):
        Lobby(GREY[:, :64], [], CAMERA)


def test_the_neck_is_late_and_keeps_its_limits():
    neck = IdealNeck(1.0, 0.2)
    neck.aim(np.array([-1.0, 1.0, 0.0]))
    neck.advance(0.09)
    assert not neck.angles.any()
    for time in np.arange(0.2, 2, 0.1):
        neck.advance(time)
        assert math.hypot(*neck.velocity) <= 2 + 1e-9
    reach = neck.reach
    assert (reach.left, reach.right, reach.up, reach.down) == pytest.approx(
        (0, 2, 0.4, 0), abs=1e-3
    )
