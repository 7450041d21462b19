import cv2
import numpy as np
import pytest
from scenes import BLUE, GREEN, RED, clutter, discs, near, noisy, play, settings, wall

from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.base.resize import resized
from saliency_ros.frames.arrays import to_bgr
from saliency_ros.frames.frame import Bias, Frame
from saliency_ros.geometry.rotations import head_rotation
from saliency_ros.head.gaze import Move
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.head import Head
from saliency_ros.simulation.scene import Scene, Thing, drawn_scene, photo_scene

LEFT, RIGHT, LOW = (80, 100), (240, 100), (160, 190)
DWELL = round(Settings().attention.dwell * 30)
FAINT = (125, 125, 175)


def still(image, count):
    return [noisy(image, seed) for seed in range(count)]


def shifts(results):
    return [n for n, result in enumerate(results) if result.fixation and result.fixation.shift]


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
    assert all(near(result.fixation, LEFT, 1.5) for result in results)


def test_each_thing_is_visited_once_a_dwell_before_any_again():
    results = play(still(discs(LEFT, (*RIGHT, BLUE), (*LOW, FAINT)), 3 * DWELL + 10))
    assert shifts(results) == [0, DWELL, 2 * DWELL]
    assert near(results[2 * DWELL].fixation, LOW)
    priority = results[-1].priority_image()
    assert priority[LOW[::-1]] > priority[LEFT[::-1]]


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


def test_a_much_stronger_newcomer_interrupts():
    results = play(still(discs((*LEFT, FAINT)), 8) + still(discs((*LEFT, FAINT), RIGHT), 8))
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


@pytest.mark.parametrize("colour", [RED, (40, 160, 172)])  # the second is as bright as the wall
def test_a_visited_thing_that_starts_to_wave_is_back_within_300_ms(colour):
    scenes = [discs((80 + 3 * n, 100, colour), (*RIGHT, BLUE), (*LOW, FAINT)) for n in range(7)]
    images = still(scenes[0], 3 * DWELL + 8) + scenes
    assert near(play(images, attention__inhibition=30)[-1].fixation, (98, 100))
    assert near(play(images, attention__inhibition=30, motion__weight=0)[-1].fixation, LOW)


def panning(scene, goals, frames):
    head = Head(scene)
    for goal in goals:
        head.command(Move(np.radians(goal), 0.6 * frames / 30))
        for _ in range(frames):
            head.advance(head.time + 1 / 30)
            yield head.joints, head.look()


def test_inhibition_survives_looking_away_and_back():
    things = (Thing(20, 0, 4, RED, 48), Thing(-10, 5, 3, (150, 190, 150), 48))
    scene = Scene(drawn_scene()._backdrop, things)
    joints, images = zip(*panning(scene, [(0, 0), (-25, 0), (0, 0)], 30), strict=True)
    results = play(images, attention__inhibition=10)
    assert shifts(results) == [0, DWELL]
    assert results[-1].inhibited
    turned = np.linalg.multi_dot([result.rotation for result in results[59::-1]])
    error = cv2.Rodrigues(head_rotation(*joints[59]) @ turned)[0]
    assert np.degrees(np.linalg.norm(error)) < 0.5


@pytest.mark.parametrize("flicker", [0, 0.25])
def test_panning_blur_and_exposure_are_not_motion(flicker):
    views = panning(photo_scene(clutter((600, 800))), [(4, 2), (-22, -8), (10, 5)], 14)
    exposed = [
        cv2.convertScaleAbs(image, alpha=1 - flicker * (n % 3 == 0))
        for n, (_, image) in enumerate(views)
    ]
    assert max(result.motion.max() for result in play(exposed)) < 0.2


def test_a_panned_real_photo_yields_no_motion_target(data):
    for path in sorted((data / "osie/images").iterdir())[::30]:
        scene = photo_scene(cv2.imread(str(path)))
        images = [image for _, image in panning(scene, [(4, 2), (-16, -8), (10, 5)], 12)]
        candidates = [item for result in play(images) for item in result.priority.regions]
        assert not any(candidate.excited for candidate in candidates), path


def biased(left, right, stamp=0):
    return [Bias(to_bgr(np.array([[left] * 4 + [right] * 4], np.uint8)), stamp)]


def test_bias_steers_forbids_and_expires():
    images, stay = still(discs(LEFT, (*RIGHT, FAINT)), 45), {"attention__inhibition": 0}
    assert near(play(images[:1], steering=biased(128, 128))[0].fixation, LEFT)
    assert near(play(images[:1], steering=biased(128, 255))[0].fixation, RIGHT)
    results = play(images, steering=biased(0, 128), **stay)
    assert all(near(result.fixation, RIGHT) for result in results[:30])
    assert near(results[-1].fixation, LEFT)
    assert near(play(images[:1], steering=biased(0, 128, stamp=10**9))[0].fixation, LEFT)


def test_a_single_pixel_serves_as_a_bias():
    bias = Bias(np.zeros((1, 1, 3), np.uint8))
    assert play([discs(LEFT)], steering=[bias])[0].fixation is None


def test_masking_the_only_thing_leaves_nothing():
    hand = discs(LEFT, radius=40)
    bias = Bias(np.where(hand == 150, 128, 0).astype(np.uint8))
    assert play([noisy(hand)], steering=[bias])[0].fixation is None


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
