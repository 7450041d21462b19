"""What belongs to the image or the sensor is no target: borders, text, bands, dimness and noise."""

import cv2
import numpy as np
import pytest
from scenes import BLUE, discs, near, noisy, panning, play, share, wall

from saliency_ros import saliency_map
from saliency_ros.simulation.scene import drawn_scene

THING = (330, 250)


def blackened(kind, image):
    y, x = np.indices(image.shape[:2]) / np.reshape(image.shape[:2], (2, 1, 1)) * 2 - 1
    black = {
        "letterbox": abs(y) > 0.75,
        "pillarbox": abs(x) > 0.42,
        "edge": x < -1 + 24 / 640,
        "thin edge": y > 1 - 6 / 480,
        "fisheye": np.hypot(x * 4 / 3, y) > 1,
        "corners": np.hypot(x * 4 / 3, y) > 1.45,
        "rectified": (abs(y) > 0.86 + 0.14 * x**2) | (abs(x) > 0.9 + 0.1 * y**2),
    }[kind]
    return np.where(black[..., None], np.uint8(6), image)


KINDS = ["letterbox", "pillarbox", "edge", "thin edge", "fisheye", "corners", "rectified"]


@pytest.mark.parametrize("kind", KINDS)
def test_borders_are_ignored_from_the_first_frame(kind):
    bare = wall((480, 640))
    faint = discs((*THING, (125, 125, 175)), background=bare)
    assert not play([noisy(blackened(kind, bare))])[0].targets
    (target,) = play([noisy(blackened(kind, faint))])[0].targets
    assert near(target, THING)


def test_text_in_a_bar_belongs_to_the_bar():
    image = blackened("letterbox", wall((480, 640)))
    cv2.putText(image, "camera 1 12:00:00", (130, 460), 0, 1.2, (255, 255, 255), 3)
    assert not play([image])[0].targets


@pytest.mark.parametrize("kind", [None, "letterbox"])
def test_a_dark_door_still_counts(kind):
    image = wall((480, 640))
    image[100:, 380:520] = 5
    fixation = play([blackened(kind, image) if kind else image])[0].fixation
    assert 380 < fixation.u < 520 and 100 < fixation.v < 420


def test_things_in_the_dark_are_no_picture_inside_a_border():
    lamps = [(60, 50), (260, 190), (250, 40), (50, 200)]
    night = discs(*lamps, background=wall(level=2), radius=8)
    assert len(play([night])[0].targets) == 4
    night[130:] = 110
    assert any(near(target, lamps[0]) for target in play([night])[0].targets)


def with_text(image):
    return cv2.putText(image, "REC 12:00", (30, 60), 0, 1.2, (0, 255, 255), 3)


def with_patch(image):
    return cv2.rectangle(image, (40, 25), (190, 75), (200, 0, 200), cv2.FILLED)


@pytest.mark.slow
@pytest.mark.parametrize("burn", [with_text, with_patch])
def test_what_stays_put_while_the_camera_turns_is_dropped_until_it_goes(burn):
    views = [image for _, image in panning(drawn_scene(0, np.inf), [(0, 0), (16, 0), (16, 0)], 25)]
    ball = [discs((110, 50, BLUE), background=views[-1], radius=24)] * 15
    results = play([burn(image.copy()) for image in views] + ball)
    there = [any(t.u < 240 and t.v < 90 for t in result.targets) for result in results]
    assert all(there[:25]) and not any(there[45:75]) and there[-1]


@pytest.mark.slow
@pytest.mark.parametrize("period", [60, 240])
def test_rolling_bands_are_not_motion(period):
    scene = drawn_scene(0, np.inf).panorama(0)[260:740, 580:1220]
    bands = [1 + 0.05 * np.sin(2 * np.pi * (np.arange(480) / period + n / 3.3)) for n in range(20)]
    results = play([noisy(scene * band[:, None, None], sigma=2) for band in bands])
    assert max(result.motion.max() for result in results) < 0.1


def test_a_dim_scene_gives_the_same_targets_beside_a_small_lamp():
    image = discs((80, 100), (240, 100, BLUE)) // 10
    image[200:204, 160:164] = 255
    results = play([noisy(image, seed, 0.7) for seed in range(75)])
    assert share(results, (80, 100)) > 0.25 < share(results, (240, 100))


@pytest.mark.parametrize(
    ("level", "sigma", "side"), [(10, 3, 4), (10, 3, 16), (4, 1, 8), (30, 8, 8)]
)
def test_blotchy_noise_in_the_dark_is_not_fixated(level, sigma, side):
    blotches = np.random.RandomState(0).normal(level, sigma, (10, 480 // side, 640 // side, 3))
    images = [cv2.resize(b, (640, 480), interpolation=cv2.INTER_CUBIC) for b in blotches]
    assert not any(r.fixation for r in play([i.clip(0, 255).astype(np.uint8) for i in images]))


def test_photos_at_a_tenth_of_their_brightness_keep_a_fixation_and_a_map(data):
    photos = [cv2.imread(str(path)) // 10 for path in (data / "osie/images").iterdir()]
    assert np.mean([play([dim])[0].fixation is not None for dim in photos]) > 0.95
    assert np.mean([saliency_map(dim).max() > 0.9 for dim in photos]) > 0.95


def test_a_hole_in_depth_given_as_the_image_is_never_fixated():
    depth = np.full((240, 320), 3000, np.uint16)
    depth[60:160, 60:160], depth[90:130, 90:130], depth[80:140, 220:280] = 1200, 0, 0
    targets = [target for result in play([depth] * 3) for target in result.targets]
    assert targets and all(depth[round(t.v), round(t.u)] for t in targets)
