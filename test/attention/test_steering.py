"""A bias, detections and requests."""

import numpy as np
import pytest
from scenes import BLUE, clutter, discs, near, panning, play, share, shifts, still, stream, wall

from saliency_ros import Attention, InputError
from saliency_ros.frames.arrays import to_bgr
from saliency_ros.frames.frame import Bias
from saliency_ros.simulation.scene import Diorama, Thing, drawn_scene

LEFT, RIGHT, LOW, BARE = (80, 100), (240, 100), (160, 190), (160, 50)
FAINT = (125, 125, 175)
ROOM = discs(LEFT, (*RIGHT, BLUE), (*LOW, FAINT))


def biased(left, right, stamp=0):
    return [Bias(to_bgr(np.array([[left] * 4 + [right] * 4], np.uint8)), stamp)]


def box(at, score=1.0, side=30):
    return at[0] - side / 2, at[1] - side / 2, side, side, score


def test_bias_steers_forbids_and_expires():
    images, stay = still(discs(LEFT, (*RIGHT, FAINT)), 45), {"attention__inhibition": 0}
    assert near(play(images[:1], steering=biased(128, 128))[0].fixation, LEFT)
    assert near(play(images[:1], steering=biased(90, 255))[0].fixation, RIGHT)
    results = play(images, steering=biased(0, 128), **stay)
    assert all(near(result.fixation, RIGHT) for result in results[:30])
    assert near(results[-1].fixation, LEFT)


def test_a_late_bias_is_named():
    result = play([discs(LEFT, (*RIGHT, FAINT))], steering=biased(0, 128, stamp=10**9))[0]
    assert near(result.fixation, LEFT)
    assert "99.00 s before the frame" in result.frame.notes["bias"]


def test_a_single_pixel_serves_as_a_bias():
    bias = Bias(np.zeros((1, 1, 3), np.uint8))
    assert play([discs(LEFT)], steering=[bias])[0].fixation is None


def test_masking_the_only_thing_leaves_nothing():
    hand = discs(LEFT, radius=40)
    bias = Bias(np.where(hand == 150, 128, 0).astype(np.uint8))
    assert play(still(hand, 1), steering=[bias])[0].fixation is None


@pytest.mark.slow
@pytest.mark.parametrize(("rest", "least"), [(128, 0.8), (16, 0.99)])
def test_a_favoured_region_is_a_target_of_its_own(rest, least):
    bias = np.full((120, 160), rest, np.uint8)
    bias[18:32, 73:87] = 255
    results = stream(still(ROOM, 100), 10, lambda n: {"bias": bias})
    assert share(results, BARE, pixels=3) >= least
    assert rest == 16 or share(results, LEFT, RIGHT) > 0


@pytest.mark.slow
def test_each_box_is_a_target_weighted_by_its_score():
    boxes = [box(BARE, 0.9), box(LOW, 0.45), box((900, 50)), box(LEFT, 0)]
    results = stream(still(ROOM, 150), 10, lambda n: {"detections": boxes})
    assert share(results, BARE) / share(results, LOW) == pytest.approx(2, 0.3)
    assert share(results, BARE, LOW) > 0.8
    assert len({target.id for result in results for target in result.targets}) == 4


def test_a_box_that_the_bias_all_but_forbids_takes_no_turns():
    steer = {
        "detections": [box(LEFT), box(RIGHT)],
        "bias": np.repeat([[128, 16]], 8, 1).astype("B"),
    }
    assert share(stream(still(ROOM, 60), 10, lambda n: steer), RIGHT) == 0


def test_detections_end_with_an_empty_message_or_their_timeout():
    for last, frames in (({"detections": []}, 1), ({}, 11)):
        steps = [{"detections": [box(BARE)]}, last, *[{}] * 12]
        results = stream([wall()] * 14, 10, steps.__getitem__)
        assert sum(result.fixation is not None for result in results) == frames


def test_a_late_box_lands_on_its_thing_after_the_camera_has_turned():
    scene = Diorama(drawn_scene()._backdrop, (Thing(0, 0, 3, BLUE, 48), Thing(15, 9, 3, BLUE, 48)))
    images = [image for _, image in panning(scene, [(0, 0), (15, 0)], 15)]
    late = {"detections": [box((320, 240), side=50)], "steering_stamp": 1 + 10 / 30}
    results = stream(images, 30, lambda n: late if n == 29 else {})
    assert near(results[-1].targets[0], (320 + 554 * np.tan(np.radians(15)), 240), 8)


def test_a_late_box_lands_on_its_thing_after_the_thing_has_moved():
    images = [wall() for _ in range(24)]
    for n, image in enumerate(images):
        image[80:140, 40 + 4 * n : 100 + 4 * n] = clutter((60, 60), depth=90)
    late = {"detections": [box((70 + 4 * 8, 110), side=60)], "steering_stamp": 1 + 8 / 30}
    results = stream(images, 30, lambda n: late if n == 23 else {})
    assert near(results[-1].targets[0], (70 + 4 * 23, 110), 15)


def test_a_slow_detectors_box_stays_on_a_thing_that_sways():
    places = [(160 + round(50 * np.sin(np.pi * n / 22)), 110) for n in range(120)]
    images = [clutter(seed=3, depth=15) for _ in places]
    for (u, _), image in zip(places, images, strict=True):
        image[80:140, u - 30 : u + 30] = clutter((60, 60), depth=90)
    boxes = [{"detections": [box(place, side=60)]} for place in places]
    results = stream(images, 30, lambda n: {} if n % 27 else boxes[n])
    assert all(near(r.targets[0], place, 35) for r, place in zip(results, places, strict=True))
    assert {result.fixation.reason for result in results} == {"detection"}


@pytest.mark.parametrize("point", [(0, -0.25, 1), (2, 0, 0.5), (-0.1, 0, -3)])
def test_a_request_takes_attention_at_once_and_holds_it_while_it_is_repeated(point):
    results = stream(still(ROOM, 60), 10, lambda n: {"look_at": point} if n in (1, 11, 21) else {})
    aimed = [result.fixation.ray @ point > 0.999 * np.linalg.norm(point) for result in results]
    assert aimed[:35] == [False, *[True] * 32, *aimed[33:34], False]
    assert [n for n in shifts(results) if n < 33] == [0, 1]
    assert share(results[35:], LEFT, RIGHT, LOW) == 1


def test_a_request_for_another_place_is_a_shift_and_needs_nothing_to_see():
    points = [(0, 0, 1), (0.01, 0, 1), (0.4, 0, 1)]
    results = stream([wall()] * 3, 30, lambda n: {"look_at": points[n]})
    assert shifts(results) == [0, 2]
    assert results[0].fixation.id == results[1].fixation.id != results[2].fixation.id


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"look_at": (0, np.nan, 1)}, "finite"),
        ({"look_at": (0, 0, 0)}, "not zero"),
        ({"look_at": "left"}, "look_at must hold only numbers"),
        ({"detections": [(1, 2, 3)]}, "left, top, width, height, score"),
        ({"detections": [box(LEFT), (1, 2)]}, "rows of one length"),
        ({"depth": np.ones((4, 4), np.int32)}, "uint16 millimetres or float metres"),
        ({"pose": np.eye(3)}, "4×4"),
        ({"pose": np.diag([2, 2, 2, 1])}, "rotation and translation"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Attention().step(ROOM, 1, **arguments)


def test_a_small_box_keeps_its_id_from_message_to_message():
    for rate, stride in ((30, 14), (2, 50)):
        boxes = [{"detections": [box((40 + stride * n, 100), side=8)]} for n in range(4)]
        assert shifts(stream([wall()] * 4, rate, boxes.__getitem__)) == [0]
