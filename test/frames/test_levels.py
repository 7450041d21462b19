"""16-bit frames: machine-vision cameras, thermal cameras, and depth given as the image."""

import cv2
import numpy as np
import pytest
from scenes import clutter, discs, near, packed, stamped

from saliency_ros import Attention, saliency_map
from saliency_ros.frames.frame import Frame
from saliency_ros.frames.inbox import Inbox

SCENE = clutter()[..., 1] / clutter()[..., 1].max()
DISC = discs((240, 60))[..., 1] < 100


def sensed(values, sigma=0, seed=0):
    noise = np.random.RandomState(seed).normal(0, sigma, np.shape(values))
    return np.clip(values + noise, 0, 65535).astype(np.uint16)


def through_the_inbox(images):
    inbox = Inbox()
    return [inbox.frame(stamped(packed("mono16", image), 1), False) for image in images]


def through_attention(images):
    attention = Attention()
    return [attention.step(image, n / 30).frame for n, image in enumerate(images)]


@pytest.mark.parametrize("stream", [through_the_inbox, through_attention])
@pytest.mark.parametrize("edge", [255, 1023, 4095])
def test_a_scene_at_the_edge_of_a_bit_depth_keeps_its_brightness(stream, edge):
    frames = stream([sensed(np.minimum(1.2 * SCENE, 1) * (edge + d)) for d in [-1, 1] * 5])
    assert np.abs(np.diff([frame.bgr.mean() for frame in frames])).max() < 4


@pytest.mark.parametrize("led", [4095, 65535])
def test_a_small_led_dims_nothing(led):
    lit = sensed(900 * SCENE)
    lit[20:44, 20:44] = led
    assert Frame(lit).bgr[50:].std() > 0.75 * Frame(sensed(900 * SCENE)).bgr[50:].std()
    frames = through_the_inbox([sensed(900 * SCENE), lit] * 3)
    assert np.abs(np.diff([frame.bgr[50:].mean() for frame in frames])).max() < 1.5


def test_a_thing_brighter_than_the_walls_bit_depth_shows():
    assert near(Attention().step(sensed(1020 + 1000 * DISC, 3), 0).fixation, (240, 60))


@pytest.mark.parametrize(
    ("level", "step", "sigma"),
    [(29515, 1200, 0), (29515, 300, 8), (29515, -300, 8), (8000, 80, 3), (16375, 200, 5)],
)
def test_a_thermal_frame_shows_a_warm_or_cold_thing_and_a_blank_wall_nothing(level, step, sigma):
    shading = np.linspace(-1, 1, 320) ** 2 * level / 2000
    wall = sensed(level + shading + np.zeros((240, 1)), sigma)
    assert saliency_map(wall).max() < 0.05
    attention = Attention()
    assert attention.step(wall, 0).fixation is None
    warm = sensed(wall + step * DISC)
    assert near(attention.step(warm, 0.1).fixation, (240, 60))
    assert near(Attention().step(warm, 0).fixation, (240, 60))


@pytest.mark.parametrize("sigma", [5, 50, 500])
def test_noise_is_never_stretched_beyond_a_few_grey_levels(sigma):
    assert Frame(sensed(np.full((240, 320), 29515), sigma)).bgr.std() < 3.5


@pytest.mark.parametrize("blur", [2, 4])
def test_blotchy_noise_on_a_thermal_wall_is_not_fixated(blur):
    noise = cv2.GaussianBlur(np.random.RandomState(0).randn(240, 320), (0, 0), blur)
    wall = 29515 + 40 * noise / noise.std()
    assert Attention().step(sensed(wall), 0).fixation is None
    assert near(Attention().step(sensed(wall + 600 * DISC), 0).fixation, (240, 60))


def test_the_window_jumps_after_a_black_start_and_follows_a_slow_change():
    images = [sensed(0 * SCENE), *[sensed(4000 * SCENE)] * 2, *[sensed(400 * SCENE)] * 80]
    means = [frame.bgr.mean() for frame in through_the_inbox(images)]
    assert 100 < means[1] < 200 and means[3] < 40 and 90 < means[-1] < 200


@pytest.mark.parametrize("missing", [0, 65535])
def test_holes_in_depth_are_marked_and_make_no_contrast(missing):
    depth = sensed(3000 - 1200 * DISC, 5)
    depth[100:200, 40:120], depth[:, :6] = missing, 0
    result = Attention().step(depth, 0)
    assert np.array_equal(result.frame.holes > 0, (depth == 0) | (depth == missing))
    assert near(result.fixation, (240, 60))
    assert result.map[100:200, 40:120].max() < 0.1


@pytest.mark.parametrize("gain", [1, 16, 257])
def test_the_black_of_a_picture_is_no_hole(gain):
    frame = Frame(sensed(np.clip(SCENE * 400 - 200, 0, 255).astype(int) * gain))
    assert frame.holes is None and frame.bgr.min() == 0


def test_a_thing_on_a_black_ground_keeps_its_contrast():
    assert near(Attention().step(sensed(1000 * DISC), 0).fixation, (240, 60))


def test_real_depth_is_known_as_depth_and_real_photos_are_not(data):
    for path in sorted(data.glob("rgbd/*/depth/*"))[::25]:
        depth = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        assert np.array_equal(Frame(depth).holes > 0, (depth == 0) | (depth == 65535)), path
    for path in sorted(data.glob("osie/images/*"))[::10]:
        grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        assert Frame(grey.astype(np.uint16) * 16).holes is None, path
