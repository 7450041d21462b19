import math
import subprocess
import sys

import cv2
import numpy as np
import pytest
from scenes import clutter, discs, noisy, play, wall

from saliency_ros import InputError, saliency_map
from saliency_ros.attention.pipeline import warm_up
from saliency_ros.base.jit import compiled_kernels
from saliency_ros.parameters.methods import METHODS
from saliency_ros.parameters.settings import Settings

each_method = pytest.mark.parametrize("method", METHODS)


@each_method
def test_a_disc_stands_out(method):
    values = saliency_map(noisy(discs((200, 90))), method)
    assert (values.shape, values.dtype) == ((240, 320), np.float32)
    assert 0 <= values.min() < 0.95 < values.max() <= 1
    assert values[82:98, 192:208].mean() > 5 * values[150:].mean()


@each_method
@pytest.mark.parametrize("sigma", [0, 3, 8])
def test_a_blank_wall_gives_nothing(method, sigma):
    shaded = wall() + np.linspace(0, 20, 320, dtype=np.uint8)[:, None]
    result = play([noisy(shaded, sigma=sigma)], method=method)[0]
    assert result.values.max() < 0.1
    assert result.fixation is None


@each_method
def test_any_size_and_layout_works_without_compiling(method):
    warm_up(Settings(method=method))
    before, photo = compiled_kernels(), clutter((90, 700))
    frozen = np.frombuffer(photo.tobytes(), np.uint8).reshape(photo.shape)
    for image in (frozen, photo[::2, ::-3], photo[:1, :1], photo[:1], photo[:, :1], photo[:3, :5]):
        values = saliency_map(image, method)
        assert values.shape == image.shape[:2]
        assert 0 <= values.min() <= values.max() <= 1
        play([image] * 2, method=method)
    assert compiled_kernels() == before


@pytest.mark.parametrize("method", ["learned_gaze", "learned_objects"])
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rolled_camera_gets_the_upright_map(method, turns):
    upright, roll = clutter(), {"camera.roll": math.remainder(turns * math.pi / 2, math.tau)}
    rolled = np.rot90(upright, turns)
    expected = np.rot90(saliency_map(upright, method), turns)
    assert saliency_map(rolled, method, **roll) == pytest.approx(expected, abs=0.05)
    assert play([rolled], method=method, **roll)[0].map == pytest.approx(expected, abs=0.05)


def test_every_kind_of_array_gives_the_same_map():
    grey = cv2.cvtColor(clutter(), cv2.COLOR_BGR2GRAY)
    bgra = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGRA)
    for other in (grey[..., None], bgra, bgra[..., :3], grey / 255, grey.astype(np.uint16) * 257):
        assert (saliency_map(other) == saliency_map(grey)).all()


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "NoneType"),
        (np.zeros((0, 4), np.uint8), "empty"),
        (np.zeros((4, 4, 2), np.uint8), "shape"),
        (np.zeros((4, 4), np.int32), "int32"),
        (np.full((4, 4), np.nan), "0 to 1"),
        (np.broadcast_to(np.uint8(0), (9000, 9000)), "limit"),
    ],
)
def test_bad_arrays_are_named(image, cause):
    with pytest.raises(InputError, match=cause):
        saliency_map(image)


def test_threads_give_the_same_map():
    image = clutter((601, 803))
    maps = [saliency_map(image, max_side=0, threads=threads) for threads in (1, 2, 3)]
    assert (maps[0] == maps[1]).all()
    assert (maps[0] == maps[2]).all()


def test_rcs_resolves_a_line_one_pixel_wide():
    image = discs((100, 100), background=wall((480, 640)))
    image[200:400, 333] = 0
    assert saliency_map(image)[300, 325:341].argmax() == 8


@pytest.mark.parametrize(
    "change",
    [
        {"rcs_sampled.seed": 1},
        {"rcs_sampled.delta1": 0.01},
        {"rcs_sampled.delta2": 0.01},
        {"rcs_sampled.gaussian": 7},
        {"rcs_sampled.median": 9},
        {"rcs_sampled.receptors": "sift"},
        {"rcs_sampled.distance_weighting": False},
        {"lgoh.rings": 2},
        {"lgoh.points": 4},
        {"lgoh.bins": 4},
        {"lgoh.radius": 30},
        {"lgoh.local_weight": 0},
    ],
)
def test_each_parameter_of_a_method_acts_and_nothing_else_does(change):
    image, method = (
        discs((80, 60), background=clutter((120, 160))),
        next(iter(change)).split(".")[0],
    )
    assert (saliency_map(image, method) == saliency_map(image, method)).all()
    assert np.abs(saliency_map(image, method, **change) - saliency_map(image, method)).max() > 0.01


def test_sampling_refuses_what_would_take_hours():
    with pytest.raises(InputError, match="lower max_side"):
        saliency_map(wall((2160, 3840)), "rcs_sampled", max_side=0)


@pytest.mark.parametrize("place", [(0, 120), (319, 60), (160, 239), (40, 40), (160, 120)])
def test_figure_ground_keeps_an_object_anywhere_in_the_frame(place):
    scene = discs(place, background=clutter(depth=6), radius=45)
    values, inside = saliency_map(scene, "figure_ground"), discs(place, radius=40)[..., 0] < 100
    assert values[inside].mean() > 0.4
    assert values[~inside].mean() < 0.1


def test_figure_ground_is_steady_under_noise_and_shake():
    scene = discs((150, 130), background=clutter((260, 340), depth=15), radius=40)
    views = [noisy(scene[n : n + 240, n : n + 320], n) for n in range(6)]
    maps = [
        saliency_map(view, "figure_ground")[6 - n : 234 - n, 6 - n : 314 - n]
        for n, view in enumerate(views)
    ]
    assert np.abs(np.diff(maps, axis=0)).mean() < 0.02


@pytest.mark.slow
def test_the_library_does_not_import_ros():
    code = "import sys, saliency_ros as s; s.saliency_map; sys.exit('rclpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
