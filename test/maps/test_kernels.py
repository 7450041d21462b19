"""Each kernel against its slow twin."""

import cv2
import naive
import numpy as np
import pytest
from scenes import BLUE, clutter, discs

from saliency_ros.attention.sensing import regions
from saliency_ros.base.resize import resized
from saliency_ros.maps import gradient_histograms, rcs_sampled, scaling, superpixels
from saliency_ros.maps.barrier import barrier_distance
from saliency_ros.maps.blur import blur_row
from saliency_ros.maps.lab import UNIT, to_lab
from saliency_ros.maps.rcs import rcs
from saliency_ros.maps.rcs_grid import WEIGHT_UNIT, surround_grid
from saliency_ros.maps.upsampling import upsample
from saliency_ros.motion import egomotion, fitting
from saliency_ros.motion.depth import object_depths
from saliency_ros.motion.levelling import level_rows
from saliency_ros.parameters.settings import LgohSettings, SampledSettings


def points(shape, count=200):
    random = np.random.RandomState(0)
    return random.randint(shape[0], size=count), random.randint(shape[1], size=count)


def correlation(a, b):
    return np.corrcoef(np.ravel(a), np.ravel(b))[0, 1]


def test_lab_is_close_to_exact_over_the_whole_gamut():
    colours = np.moveaxis(np.mgrid[0:256:5, 0:256:5, 0:256:5], 0, -1).astype(np.uint8)
    colours = colours.reshape(52, -1, 3)
    assert (np.abs(to_lab(colours) - naive.lab(colours)).max((1, 2)) < (1, 3, 3)).all()


@pytest.mark.parametrize("shape", [(1, 1), (2, 5), (9, 70)])
def test_blur(shape):
    bgr = np.random.RandomState(0).randint(0, 256, (*shape, 3), np.uint8)
    scratch, planes = np.empty((2, 3 * shape[1] + 6), np.uint8), np.empty((3, shape[1]), np.uint8)
    for y, expected in enumerate(naive.blurred(bgr).astype(int)):
        blur_row(bgr.reshape(shape[0], -1), y, scratch, planes)
        assert np.abs(planes.T - expected).max() <= 2  # four roundings upwards


@pytest.mark.parametrize("shape", [(120, 160), (161, 97), (60, 300)])
def test_rcs_is_the_brute_force_sum_in_lab_units(shape):
    bgr, (rows, columns) = clutter(shape), points(shape)
    exact, ours = naive.rcs_at(bgr, rows, columns), rcs(bgr)[rows, columns]
    ys, xs = np.indices(shape) + 0.25
    total = (1 / np.hypot(ys - shape[0] / 2, xs - shape[1] / 2)).sum()
    assert correlation(ours, exact) > 0.99
    assert ours.mean() == pytest.approx(exact.mean() / total, rel=0.1)


def test_grid_finds_a_plain_colour_and_weighs_it_fully_at_the_centre():
    bgr = np.full((200, 200, 3), BLUE, np.uint8)
    levels, weights, cell = surround_grid(bgr)
    assert np.abs(levels / UNIT - to_lab(bgr)[:, 0, :1]).max() <= 0.5
    assert weights[100 // cell, 100 // cell].sum(1) / WEIGHT_UNIT == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("size", [(12, 16), (9, 23), (1, 1), (60, 5)])
def test_a_reduced_frame_is_the_mean_of_sixteen_pixels(size):
    bgr = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    for frame in (bgr, bgr[::-1, 1:]):
        np.testing.assert_array_equal(resized(frame, size), naive.reduced_frame(frame, *size))
    assert bgr.flags.writeable


def test_rcs_on_real_photos(data):
    for name in ("asd", "ecssd", "osie", "davis/cows"):
        for path in sorted((data / name / "images").iterdir())[::90]:
            bgr = cv2.resize(cv2.imread(str(path)), (640, 480))
            at = points(bgr.shape, 150)
            assert correlation(rcs(bgr)[at], naive.rcs_at(bgr, *at)) >= 0.99, path


@pytest.mark.parametrize("weighted", [True, False])
def test_sampling(weighted):
    channel = to_lab(clutter((12, 17)))[0]
    arguments = (channel, np.arange(0, 204, 7), 50, 12345, weighted)
    np.testing.assert_allclose(rcs_sampled._accumulate(*arguments), naive.sampled(*arguments), 1e-4)


def test_sampling_approaches_rcs_as_delta_grows():
    bgr = clutter((90, 120))
    maps = (
        rcs_sampled.rcs_sampled(bgr, SampledSettings(d, d, median=1)) for d in (0.01, 0.05, 0.4)
    )
    few, some, many = (correlation(values, rcs(bgr)) for values in maps)
    assert few < some < many
    assert many > 0.98


@pytest.mark.parametrize("layout", [(3, 8, 8, 15.0), (2, 5, 6, 8.0)])
def test_local_term_follows_the_equations(layout):
    channel = to_lab(discs((60, 50), background=clutter((110, 130), depth=8)))[0]
    settings = LgohSettings(False, 2.0, *layout)
    exact = naive.local_saliency(channel, *layout, gradient_histograms.FLAT)
    dense = gradient_histograms.local_saliency(channel, settings, 1)
    np.testing.assert_allclose(dense, exact, atol=0.02 * exact.max())
    stride = gradient_histograms.stride_for(settings)
    strided = gradient_histograms.local_saliency(channel, settings, stride)
    assert correlation(cv2.resize(strided, (130, 110)), exact) > 0.95


def test_local_term_is_zero_where_flat():
    assert not gradient_histograms.local_saliency(
        np.full((30, 40), 50, np.float32), LgohSettings(), 1
    ).any()


def test_superpixels():
    planes = to_lab(clutter((40, 60)))
    seeds, moved = (superpixels.superpixels(planes, 24, 20, rounds) for rounds in (0, 1))
    assert (moved.labels == naive.slic_round(planes, seeds.labels, 10, 4)).mean() > 0.995
    for k in range(24):
        assert moved.areas[k] == (moved.labels == k).sum()
        assert moved.colours[:, k] == pytest.approx(planes[:, moved.labels == k].mean(1), abs=0.01)


def test_distances_and_smoothing_over_superpixels():
    elements = superpixels.superpixels(to_lab(clutter((60, 80))), 100, 10)
    squares = superpixels.squared_distances(elements.colours)
    exact = ((elements.colours[:, :, None] - elements.colours[:, None]) ** 2).sum(0)
    np.testing.assert_allclose(squares, exact, 1e-4)
    arguments = (
        elements.labels,
        6 * np.exp(-squares / 500),
        np.random.RandomState(0).rand(len(exact)),
    )
    np.testing.assert_allclose(superpixels.smooth(*arguments), naive.smooth(*arguments), atol=0.005)


@pytest.mark.slow
@pytest.mark.parametrize("reach", [1, 2])
def test_upsampling(reach):
    guide = to_lab(clutter((13, 17), depth=90))
    arguments = (np.random.RandomState(0).rand(2, 4, 5), guide[:, 1::3, 2::3], guide, 10, reach)
    np.testing.assert_allclose(upsample(*arguments), naive.upsample(*arguments), atol=1e-4)


def test_barrier_scans_never_undercut_the_exact_distance_and_come_close():
    planes = np.rint(to_lab(discs((25, 20), background=clutter((40, 50)), radius=12)) / 3)
    scanned = barrier_distance(planes, np.zeros((40, 50), np.float32))
    exact = np.array([naive.barrier(plane) for plane in planes])
    assert (scanned >= exact).all()
    assert (scanned - exact).mean() < 0.1 * exact.mean()


def test_barrier_charges_the_entry_cost():
    flat, entry = np.zeros((1, 5, 5), np.float32), np.full((5, 5), 7, np.float32)
    assert (barrier_distance(flat, entry) == 7).all()


def test_scaling():
    values = np.random.RandomState(0).rand(320, 640).astype(np.float32) * 50 + 3
    taps = values.reshape(40, 8, 80, 8)[:, 2::4, :, 2::4]
    np.testing.assert_allclose(scaling.coarse(values), taps.mean((1, 3)), 1e-5)
    cells = scaling.coarse(values)
    expected = 0.5 * np.clip((values - cells.min()) / np.ptp(cells), 0, 1)
    scaling.normalise(values, cells, 0.5, threads=2)
    np.testing.assert_allclose(values, expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_regions(seed):
    noise = np.random.RandomState(seed).rand(30, 40).astype(np.float32) ** 12
    heights = cv2.GaussianBlur(noise, (0, 0), 1.0)
    eligible = heights > 0.4 * heights.max()
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    labels = regions.label(heights, eligible & (heights >= cv2.dilate(heights, cross)))
    assert (labels == naive.label(heights, eligible, 0.55, regions.MAX_REGIONS)).all()
    for k, row in enumerate(regions.measure(labels, heights, noise[..., None].copy())):
        mine = heights * (labels == k)
        weights = np.clip(mine - 0.7 * mine.max(), 0, 0.05 * mine.max())
        y, x = (np.average(axis, weights=weights) for axis in np.indices(mine.shape))
        assert (row[regions.PEAK], row[regions.AREA]) == (mine.max(), (labels == k).sum())
        assert row[regions.FEATURES] == pytest.approx(np.average(noise, weights=weights), 1e-4)
        assert weights[round(row[regions.Y]), round(row[regions.X])] > 0
        if weights[round(y), round(x)] > 0:
            assert row[:2] == pytest.approx((x, y), abs=1e-3)


def moved_rays(seed, travel):
    random = np.random.RandomState(seed)
    points = np.c_[random.uniform(-0.5, 0.5, (60, 2)), np.ones(60)] * random.uniform(1, 5, (60, 1))
    rotation = cv2.Rodrigues(random.normal(0, 0.03, 3))[0]
    after, outliers = points @ rotation.T + travel, random.rand(60) < 0.25
    after[outliers] += np.outer(after[outliers, 2], (0.04, 0.02, 0))
    start, end = (p / np.linalg.norm(p, axis=1, keepdims=True) for p in (points, after))
    return start, end, 1 / np.linalg.norm(points, axis=1), rotation, ~outliers


@pytest.mark.parametrize("seed", range(3))
def test_best_turn_is_that_of_the_rays_that_turned_together(seed):
    start, end, _, _, inliers = moved_rays(seed, 0)
    fit = np.zeros(6)
    fitting.best_turn(start + end, end - start, 0.002, fit)
    expected = naive.movement(start[inliers], end[inliers], np.zeros(inliers.sum()))
    np.testing.assert_allclose(fit, expected, atol=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_refining_finds_the_least_squares_movement_without_the_outliers(seed):
    start, end, nearness, rotation, inliers = moved_rays(seed, travel := (0.01, -0.004, 0.02))
    fit = np.zeros(6)
    fitting.best_turn(start + end, end - start, 0.002, fit)
    misses = fitting.refine(start + end, end - start, np.c_[nearness, 0 * nearness], 0.001, fit)
    expected = naive.movement(start[inliers], end[inliers], nearness[inliers])
    np.testing.assert_allclose(fit, expected, atol=2e-4)
    assert ((misses < 0.002) == inliers).all()
    moved = egomotion.estimate(start, end, nearness, 0.007, 1)
    np.testing.assert_allclose(moved.rotation, rotation, atol=1e-3)
    np.testing.assert_allclose(moved.translation, travel, atol=2e-3)


def test_object_depths():
    random = np.random.RandomState(0)
    inverse = (random.rand(40, 50) * (random.rand(40, 50) < np.linspace(0, 1, 50) ** 4)).astype("f")
    pixels, radii = random.uniform(0, 39, (200, 2)), random.uniform(0, 12, 200)
    expected = [naive.object_depth(inverse, *given) for given in zip(pixels, radii, strict=True)]
    assert object_depths(inverse, pixels, radii).tolist() == expected


@pytest.mark.parametrize("shape", [(20, 45), (20, 45, 3)])
def test_levelling(shape):
    image, model = np.random.RandomState(0).randint(0, 256, (2, *shape), np.uint8)
    steps = np.median(model[:, 1::3].astype(int) - image[:, 1::3], 1, keepdims=True)
    assert (level_rows(image.copy(), model) == np.clip(image + steps, 0, 255)).all()
