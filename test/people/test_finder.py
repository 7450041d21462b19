"""Finding heads: at any size and roll, in any light, and with a user's own model."""

import math
import shutil

import cv2
import numpy as np
import pytest
from scenes import clutter, discs, settings

from saliency_ros.geometry.camera import Camera
from saliency_ros.maps import network
from saliency_ros.people import finder
from saliency_ros.people.checker import check
from saliency_ros.people.crops import crop
from saliency_ros.people.direction import facing_of
from saliency_ros.people.finder import SURE, Finder
from saliency_ros.simulation.head import Head
from saliency_ros.simulation.room import room_scene

FACES = np.array([(202, 200), (428, 210)])
NOBODY = np.zeros((0, 4))


@pytest.fixture(scope="module")
def room():
    pytest.importorskip("skimage")
    return Head(room_scene()).look()


@pytest.fixture(scope="module")
def far_room(room):
    """A visitor whose head is 22 px high, at five places in a 720p frame, and those places."""
    frame = np.full((720, 1280, 3), 195, np.uint8)
    visitor = cv2.resize(room[:400, :296], None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    corners = np.array([(20, 10), (1190, 40), (600, 300), (290, 600), (1000, 500)])
    for left, top in corners:
        frame[top : top + 100, left : left + 74] = visitor
    return frame, corners + FACES[0] / 4


@pytest.fixture
def own_model(tmp_path):
    return shutil.copy(network.SHIPPED, str(tmp_path / "own.onnx"))


def sight(bgr, calls=1, roll=0.0, expected=NOBODY, **parameters):
    """Look several times, expecting what was believed the time before, as the tracker does."""
    looker = Finder()
    camera = Camera.from_fov(bgr.shape[1], bgr.shape[0], 1.047 if len(bgr) < 720 else 1.745)
    for _ in range(calls):
        sighting = looker.look(
            bgr, camera, roll, expected, np.zeros((45, 80)), settings(**parameters)
        )
        expected = believed(sighting)[:, :4]
    return sighting


def believed(sighting):
    return sighting.heads[sighting.heads[:, 4] >= SURE]


def are_at(sighting, places, pixels):
    heads = believed(sighting)
    distances = np.linalg.norm((heads[:, :2] + heads[:, 2:4] / 2)[:, None] - places, axis=2)
    return len(heads) == len(places) and (distances.min(0) < pixels).all()


def test_both_faces_are_found_and_face_the_camera(room):
    sighting = sight(room)
    assert are_at(sighting, FACES, 20)
    assert all(facing_of(head[5:]) > 0.5 for head in believed(sighting))
    assert sighting.gaze.max() == 1 and 0 <= sighting.objects.min() < sighting.objects.max() <= 1


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_quarter_turn_changes_nothing_but_the_pixels(room, turns):
    upright = sight(room, people__effort=0)
    turned = sight(np.rot90(room, turns).copy(), roll=turns * math.pi / 2, people__effort=0)
    np.testing.assert_allclose(np.rot90(turned.objects, -turns), upright.objects, atol=0.05)
    boxes = believed(upright).copy()
    for width in (640, 480, 640)[:turns]:
        boxes[:, :4] = np.c_[boxes[:, 1], width - boxes[:, 0] - boxes[:, 2], boxes[:, [3, 2]]]
    found = believed(turned)
    np.testing.assert_allclose(found[found[:, 0].argsort()], boxes[boxes[:, 0].argsort()], atol=2)


@pytest.mark.parametrize("degrees", [-30, 25, 115, 200])
def test_heads_are_found_at_any_roll(room, degrees):
    matrix = cv2.getRotationMatrix2D((320, 240), degrees, 1)
    rolled = cv2.warpAffine(room, matrix, (640, 480), borderMode=cv2.BORDER_REPLICATE)
    assert are_at(sight(rolled, 4, math.radians(degrees)), np.c_[FACES, [1, 1]] @ matrix.T, 20)


def test_a_look_in_the_mirror_sees_what_a_plain_one_sees_in_a_mirrored_frame(room):
    boxes = believed(sight(room))[:, :4]
    flipped = np.c_[640 - boxes[:, 0] - boxes[:, 2], boxes[:, 1:]]
    second = check(room, boxes, roll=0, threads=1, mirrored=True)
    plain = check(room[:, ::-1].copy(), flipped, roll=0, threads=1)
    assert second[:, 0] == pytest.approx(640 - plain[:, 0] - plain[:, 2], abs=0.5)
    assert second[:, 4:] == pytest.approx(plain[:, 4:] * (1, -1, 1, 1), abs=0.02)


def test_a_crop_is_the_upright_square_around_its_centre():
    image = clutter((100, 120))
    for turns in range(4):
        square = crop(image, np.array([50, 40]), span=64, roll=turns * math.pi / 2, side=64)
        assert np.array_equal(square, np.rot90(image[8:72, 18:82], -turns))


def test_closer_looks_find_far_heads_at_one_level_first_and_all_within_a_sweep(far_room):
    frame, places = far_room
    assert are_at(sight(frame, calls=3), places[:2], 6)
    assert are_at(sight(frame, calls=14), places, 6)


@pytest.mark.parametrize("own", [False, True])
def test_an_expected_head_is_checked_however_small_and_a_gone_one_is_not_found(
    far_room, own_model, own
):
    frame, places = far_room
    expected = np.c_[np.vstack([places, (300, 300)]) - (6, 14), np.full((6, 2), 22)]
    model = own_model if own else ""
    assert are_at(
        sight(frame, expected=expected, people__effort=0, learned__model=model), places, 6
    )


def test_a_face_that_fills_the_frame_is_one_head(room):
    for x, y in FACES:
        close = cv2.resize(room[y - 45 : y + 45, x - 60 : x + 60], (640, 480))
        assert are_at(sight(close, calls=5), [(320, 240)], 100)


def test_a_projectors_dots_hide_nobody(room):
    seeds = (np.random.RandomState(0).rand(480, 640) < 0.012).astype(np.float32)
    dots = np.minimum(8 * cv2.GaussianBlur(seeds, (0, 0), 1), 1)
    grey = cv2.cvtColor(room, cv2.COLOR_BGR2GRAY)
    infrared = cv2.cvtColor(cv2.convertScaleAbs(grey * (0.4 + 0.6 * dots)), cv2.COLOR_GRAY2BGR)
    assert are_at(sight(infrared, calls=4), FACES, 20)


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (480, 640), (2160, 3840)])
def test_a_blank_frame_of_any_size_holds_nobody(shape):
    odd = np.array(
        [(0, 0, 0, 0), (np.nan, 0, 5, 5), (-1e9, 0, 5, 5), (0, 0, 1e6, 1e6), (0, 0, 1, 1)]
    )
    assert not len(sight(np.full((*shape, 3), 90, np.uint8), calls=2, expected=odd).heads)


def test_shapes_and_clutter_are_nobody():
    for image in (clutter(), discs((80, 100), (220, 140))):
        assert not len(believed(sight(image, calls=5)))


def test_a_users_model_finds_heads_and_gives_no_direction(room, own_model):
    sighting = sight(room, learned__model=own_model)
    assert are_at(sighting, FACES, 20)
    assert np.isnan(sighting.heads[:, 5:]).all()


def test_the_mapper_passes_over_a_view_in_which_only_known_people_move(monkeypatch, room):
    runs = []
    run = network.run
    monkeypatch.setattr(network, "run", lambda *given: runs.append(1) or run(*given))
    looker = Finder()
    camera = Camera.from_fov(640, 480, 1.047)
    expected = believed(sight(room))[:, :4]

    def look(bgr):
        runs.clear()
        sighting = looker.look(
            bgr, camera, 0, expected, np.zeros((45, 80)), settings(people__effort=0)
        )
        return len(runs), sighting

    assert [look(room)[0] for _ in range(13)] == [1, 1, *[0] * 9, 1, 0]
    gesturing = cv2.circle(room.copy(), (202, 330), 20, (255, 0, 255), cv2.FILLED)
    count, sighting = look(gesturing)
    assert count == 0 and are_at(sighting, FACES, 20) and sighting.gaze.max() == 1
    assert look(cv2.circle(room.copy(), (30, 60), 8, (0, 0, 0), cv2.FILLED))[0] == 1


def test_a_small_box_on_a_near_person_is_a_part_of_them_and_a_neighbour_is_not(monkeypatch):
    near, hair, hand = (100, 20, 150, 150), (200, 110, 50, 50), (90, 330, 60, 60)
    behind, child = (260, 30, 50, 50), (200, 250, 100, 100)
    heads = np.array([(*box, 0.9, 0, 0, 1) for box in (near, hair, hand, behind, child)], float)
    monkeypatch.setattr(finder, "check", lambda _, boxes, *__, **___: heads[: len(boxes)].copy())
    found = sight(np.zeros((480, 640, 3), np.uint8), expected=heads[:, :4]).heads
    assert list(map(tuple, found[:, :4])) == [near, behind, child]


def test_the_edge_of_a_head_that_has_walked_on_is_no_second_head(monkeypatch):
    behind, ahead = (100, 100, 40, 40, 0.7, 0, 0, 1), (130, 100, 40, 40, 0.999, 0, 0, 1)

    def check(_bgr, boxes, *_, **__):
        return np.array([behind if box[0] < 110 else ahead for box in boxes]).reshape(-1, 8)

    monkeypatch.setattr(finder, "check", check)
    monkeypatch.setattr(finder, "heads_in", lambda *_: np.array([ahead[:5]]))
    found = sight(np.zeros((480, 640, 3), np.uint8), expected=np.array([behind[:4]], float)).heads
    assert found[:, 0].tolist() == [130]
