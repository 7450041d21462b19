"""`saliency_ros.Attention`, as a program uses it."""

import multiprocessing

import cv2
import numpy as np
import pytest
from scenes import BLUE, clutter, discs, near

from saliency_ros import Attention, InputError, saliency_map

IMAGE = discs((240, 60))


@pytest.mark.parametrize(
    "image",
    [
        cv2.cvtColor(IMAGE, cv2.COLOR_BGR2BGRA),
        IMAGE[..., 1],
        IMAGE.astype(np.uint16) * 257,
        IMAGE / 255,
        np.asfortranarray(IMAGE),
    ],
)
def test_it_takes_whatever_saliency_map_takes(image):
    result = Attention().step(image, 1.0)
    assert near(result.fixation, (240, 60), 2)
    assert result.map.dtype == np.float32
    assert np.array_equal(result.map, saliency_map(image))


def test_intrinsics_and_numpy_scalars():
    attention = Attention(max_side=np.int64(160), **{"attention.dwell": np.float32(0.5)})
    ray = attention.step(IMAGE, np.float32(1), np.array([80, 80, 160, 60])).fixation.ray
    assert ray == pytest.approx((0.707, 0, 0.707), abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((IMAGE, np.nan), "stamp"),
        ((IMAGE, 1.7e18), "seconds"),
        ((IMAGE, 1, np.eye(3)), "fx, fy, cx, cy"),
        ((IMAGE, 1, (0, 0, 1, 1)), "intrinsics"),
        ((None, 1), "image array"),
    ],
)
def test_bad_input_is_named_and_the_stream_goes_on(arguments, cause):
    attention = Attention()
    with pytest.raises(InputError, match=cause):
        attention.step(*arguments)
    assert attention.step(IMAGE, 2).fixation.shift


def test_a_bias_is_an_input_of_the_step():
    image, bias = discs((240, 60), (60, 60, BLUE)), np.array([[128, 0]], np.uint8)
    assert near(Attention().step(image, 1, bias=bias).fixation, (60, 60))
    assert near(Attention().step(image, 1, bias=bias[:, ::-1]).fixation, (240, 60))


def test_changing_a_result_changes_no_later_one():
    attention = Attention()
    for stamp in range(3):
        result = attention.step(IMAGE, stamp / 30)
        assert near(result.fixation, (240, 60)) and not result.motion.any()
        assert np.array_equal(result.rotation, np.eye(3))
        result.rotation[:] = result.motion[:] = result.fixation.ray[:] = 1


def two_threads():
    return Attention(threads=2).step(clutter((480, 640)), 1).map.sum()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_two_threads_work_in_a_forked_child():
    expected = two_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(two_threads).get(120) == expected
