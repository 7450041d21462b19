from contextlib import suppress

import cv2
import numpy as np
import pytest
from scenes import (
    BLUE,
    GREEN,
    RED,
    clutter,
    discs,
    near,
    noisy,
    panning,
    play,
    settings,
    shifts,
    still,
    stream,
    wall,
)

from saliency_ros import Attention, InputError
from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.base.resize import resized
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.rotations import head_rotation
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.scene import Diorama, Thing, drawn_scene

LEFT, RIGHT, LOW = (80, 100), (240, 100), (160, 190)
DWELL = round(Settings().attention.dwell * 30)
FAINT = (125, 125, 175)


@pytest.mark.slow
def test_the_fixation_is_the_centre_of_the_region_not_its_brightest_pixel():
    image = discs((200, 90), radius=30)
    image[70:72, 185:187] = image[200, 20] = (255, 0, 0)
    assert near(play([image])[0].fixation, (200, 90), 3)


def test_the_fixation_on_a_ring_lies_on_it():
    fixation = play([cv2.circle(wall(), (160, 120), 50, RED, 14)])[0].fixation
    assert np.hypot(fixation.u - 160, fixation.v - 120) == pytest.approx(50, abs=6)


def test_one_thing_is_held_steadily():
    results = play(still(discs(LEFT), 150))
    assert shifts(results) == [0]
    assert all(near(result.fixation, LEFT, 2.5) for result in results)
    assert np.ptp([result.fixation[:2] for result in results], axis=0).max() < 1


def test_each_thing_is_visited_once_a_dwell_before_any_again():
    results = play(still(discs(LEFT, (*RIGHT, BLUE), (*LOW, FAINT)), 3 * DWELL + 10))
    assert shifts(results) == [0, DWELL, 2 * DWELL]
    assert near(results[2 * DWELL].fixation, LOW)
    priority = results[-1].priority_image()
    assert priority[LOW[::-1]] > priority[LEFT[::-1]]


@pytest.mark.slow
@pytest.mark.parametrize("inhibition", [0.1, 3])
def test_equals_under_noise_alternate_no_faster_than_the_dwell(inhibition):
    times = shifts(play(still(discs(LEFT, RIGHT), 220), attention__inhibition=inhibition))
    assert len(times) >= 4
    assert np.diff(times).min() >= DWELL


def test_without_inhibition_attention_stays():
    assert shifts(play(still(discs(LEFT, RIGHT), 90), attention__inhibition=0)) == [0]


def test_a_whole_object_is_inhibited_not_one_end_of_it():
    image = discs(LOW)
    image[60:90, 30:160], image[60:90, 160:290] = BLUE, GREEN
    results = play(still(image, 3 * DWELL))
    assert sorted(results[n].fixation.v < 120 for n in shifts(results)) == [False, True]


@pytest.mark.slow
def test_a_much_stronger_newcomer_interrupts():
    results = play(
        still(discs((*LEFT, FAINT)), 8) + still(discs((*LEFT, FAINT), RIGHT), 3), learned__weight=0
    )
    assert near(results[7].fixation, LEFT)
    assert near(results[-1].fixation, RIGHT)


def test_a_vanished_target_leaves_no_fixation_behind():
    results = play(still(discs(LEFT, RIGHT), 5) + still(discs(LOW), 5) + still(wall(), 5))
    assert all(near(result.fixation, LOW) for result in results[5:10])
    assert not any(result.fixation for result in results[10:])


def test_a_moving_target_is_followed_without_shifts():
    path = [(40 + 4 * n, 120 + 30 * np.sin(n / 9)) for n in range(60)]
    results = play([noisy(discs(at, background=clutter(depth=3)), 1) for at in path])
    assert shifts(results) == [0]
    assert all(near(result.fixation, at) for result, at in zip(results, path, strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("colour", [RED, (40, 160, 172)])  # the second is as bright as the wall
def test_a_visited_thing_that_starts_to_wave_is_back_within_300_ms(colour):
    scenes = [discs((80 + 3 * n, 100, colour), (*RIGHT, BLUE), (*LOW, FAINT)) for n in range(7)]
    images = still(scenes[0], 3 * DWELL + 8) + scenes
    assert near(play(images, attention__inhibition=30)[-1].fixation, (98, 100))
    assert near(play(images, attention__inhibition=30, motion__weight=0)[-1].fixation, LOW)


@pytest.mark.slow
def test_inhibition_survives_looking_away_and_back():
    things = (Thing(20, 0, 4, RED, 48), Thing(-10, 5, 3, (150, 190, 150), 48))
    scene = Diorama(drawn_scene()._backdrop, things)
    joints, images = zip(*panning(scene, [(0, 0), (-25, 0), (0, 0)], 30), strict=True)
    results = play(images, attention__inhibition=10)
    assert shifts(results) == [0, DWELL]
    turned = np.linalg.multi_dot([result.rotation for result in results[59::-1]])
    error = cv2.Rodrigues(head_rotation(*joints[59]) @ turned)[0]
    assert np.degrees(np.linalg.norm(error)) < 0.5


@pytest.mark.slow
def test_ids_last_across_a_turn_of_the_head():
    things = (Thing(20, 0, 4, RED, 48), Thing(-10, 5, 3, GREEN, 48), Thing(8, -9, 3, BLUE, 48))
    views = panning(Diorama(drawn_scene()._backdrop, things), [(0, 0), (-45, 0), (0, 0)], 45)
    results = play([image for _, image in views], attention__inhibition=0)
    before, after = (sorted((round(t.u / 40), t.id) for t in results[n].targets) for n in (40, -1))
    assert len(before) == 3 and before == after
    assert not results[89].targets


@pytest.mark.slow
@pytest.mark.parametrize("rate", [7.5, 30])
@pytest.mark.parametrize("mover", [False, True])
def test_two_things_that_touch_do_not_swap(rate, mover):
    path = [(60 + 60 * n / rate, 128) for n in range(round(3.5 * rate))]
    images = [noisy(discs((160, 100), (*at, BLUE)), n % 5) for n, at in enumerate(path)]
    first = [discs((*path[0], BLUE) if mover else (160, 100))] * 3
    results = stream(first + images, rate, attention__dwell=60, motion__weight=0.01)[3:]
    assert not shifts(results)
    for result, at in zip(results, path, strict=True):
        assert near(result.fixation, at if mover else (160, 100), 9)


def test_what_hides_a_thing_is_another_thing():
    images = [discs(LEFT)] * 15 + [discs((*LEFT, BLUE), radius=22)] * 30
    results = play(images, motion__weight=0)
    assert len(shifts(results)) == 2
    assert results[0].fixation.id != results[-1].fixation.id


def test_the_point_on_a_still_thing_does_not_follow_the_flicker_of_its_outline():
    shapes = [cv2.rectangle(wall(), (100, 90), (170 + 16 * (n % 2), 130), RED, -1) for n in (0, 1)]
    results = play(shapes * 15, motion__weight=0, learned__weight=0)
    assert np.abs(np.diff([result.fixation.u for result in results])).max() < 2


def test_a_thing_that_grows_at_once_is_followed_without_a_jump():
    shapes = [cv2.rectangle(wall(), (20, 100), (right, 130), RED, -1) for right in (50, 250)]
    results = play([shapes[0]] * 3 + [shapes[1]] * 20, motion__weight=0)
    assert shifts(results) == [0]
    assert np.abs(np.diff([result.fixation.u for result in results])).max() < 36  # 7°


def test_a_thing_hidden_for_a_moment_keeps_its_id_and_one_long_gone_does_not():
    both, one = discs(LEFT, (*RIGHT, FAINT)), discs(LEFT)
    images = [both] * 15 + [one] * 15 + [both] * 5 + [one] * 45 + [both] * 5
    results = play(images, attention__inhibition=0, motion__weight=0)
    first, soon, late = ({target.id for target in results[n].targets} for n in (14, 34, -1))
    assert len(first) == len(late) == 2 and first == soon != late


@pytest.mark.slow
def test_any_steering_depth_and_pose_give_finite_targets_or_a_named_refusal():
    random, attention, answered = np.random.RandomState(0), Attention(), 0
    for n in range(150):
        pose, scale = np.eye(4), random.choice([1e-300, 0.01, 1, 100, 1e30])
        pose[:3] = np.c_[cv2.Rodrigues(random.randn(3) * min(scale, 2))[0], random.randn(3) * scale]
        given = {
            "pose": pose,
            "depth": random.rand(*random.randint(1, 50, 2)) * scale,
            "detections": random.randn(random.randint(5), 5) * scale,
            "look_at": random.randn(3) * scale,
            "bias": random.randint(0, 256, random.randint(1, 30, 2), np.uint8),
            "steering_stamp": n / 30 - random.rand(),
        }
        given = {name: value for name, value in given.items() if random.rand() < 0.3}
        with suppress(InputError):
            targets = attention.step(np.roll(clutter(), n, 1), n / 30, **given).targets
            answered += 1
            assert all(np.linalg.norm(target.ray) == pytest.approx(1) for target in targets)
            assert all(0 <= t.u < 320 and 0 < (t.range or 1) < np.inf for t in targets)
    assert answered > 100


def test_a_stream_may_begin_at_zero_seconds():
    stamps = [n * 10**8 for n in range(12)]
    assert shifts(play(still(discs(LEFT, RIGHT), 12), stamps)) == [0, 8]


def test_a_loop_resets_attention_and_output_goes_on():
    images = still(discs(LEFT, (*RIGHT, FAINT)), 3)
    results = play(images, [100 * 10**9, 101 * 10**9, 5 * 10**9])
    assert shifts(results) == [0, 1, 2]
    assert near(results[2].fixation, LEFT)


def test_stamps_slightly_out_of_order_reset_nothing():
    stamps = [10**9 + n * 10**9 // 30 - (n % 8 == 7) * 46 * 10**6 for n in range(40)]
    assert shifts(play(still(discs(LEFT, RIGHT), 40), stamps)) == [0, DWELL]


@pytest.mark.parametrize("stamp", [0, 7 * 10**9])
def test_zero_and_repeated_stamps_still_shift_and_run_lgoh(stamp):
    pipeline, chosen, results, due = Pipeline(), settings(lgoh__enabled=True), [], []
    for image in still(discs(LEFT, RIGHT), 40):
        results.append(pipeline.step(Frame(image, stamp), chosen))
        due.append("lgoh" in results[-1].slow_maps)
    assert shifts(results) == [0, DWELL]
    assert np.flatnonzero(due).tolist() == [0, 15, 30]


def test_dwell_is_counted_in_the_stamps_time():
    stamps = [10**9 + n * 10**8 for n in range(12)]
    assert shifts(play(still(discs(LEFT, RIGHT), 12), stamps)) == [0, 8]


def test_a_change_of_size_keeps_the_target():
    image = discs(LEFT, (*RIGHT, FAINT))
    results = play([image, resized(image, (720, 960))])
    assert shifts(results) == [0]
    assert near(results[1].fixation, (241, 301))


def test_a_fast_small_thing_is_found_again_by_its_colour():
    path = [(30 + 24 * n, 120) for n in range(11)]
    floor = wall()
    floor[200:] = clutter((40, 320), depth=6) + 22
    results = play([discs(at, radius=14, background=floor) for at in path], motion__weight=0)
    assert shifts(results) == [0]


def test_a_fading_thing_is_held_until_its_dwell_is_over():
    faded = discs((*LEFT, (138, 138, 162)), RIGHT)
    results = play([discs(LEFT)] * 3 + [faded] * 10, attention__dwell=0.2, learned__weight=0)
    assert results[3].fixation.id == results[0].fixation.id


def test_a_thing_that_moves_on_after_a_short_pause_is_no_news():
    places = 80 + np.cumsum([3 * (n % 30 < 6) for n in range(70)])
    images = [discs((x, 100), (*RIGHT, BLUE), (*LOW, GREEN)) for x in places]
    assert np.diff(shifts(play(images))).tolist()[-1] == DWELL


def test_a_thing_that_only_shows_at_the_edge_waits_until_it_has_settled():
    images = [discs((*LEFT, FAINT))] * 30 + [discs((*LEFT, FAINT), (331, 100))] * 20
    assert 38 <= shifts(play(images, motion__weight=0))[1] <= 41


def test_a_thing_that_appears_is_news_and_what_was_always_there_is_not():
    results = play([discs(LEFT)] * 15 + [discs(LEFT, RIGHT)] * 5, motion__weight=0)
    assert [track.onset > 0 for track in results[-1]._tracks] == [False, True]
