"""Depth's units, holes and absurd readings."""

import numpy as np
import pytest

from saliency_ros.frames.depth_values import settle_depth
from saliency_ros.frames.frame import Frame

ROOM = np.linspace(1.8, 6.0, 48 * 64).reshape(48, 64)


def settled(depth, scale=0.0):
    frame = Frame(np.zeros((480, 640), np.uint8), depth=depth)
    settle_depth(frame, scale)
    return frame


@pytest.mark.parametrize(
    ("kind", "unit", "scale"),
    [
        ("u2", 1e-3, 0),
        ("f4", 1, 0),
        ("f8", 1, 0),
        ("u2", 1e-4, 1e-4),
        ("u2", 2e-4, 2e-4),
        ("f4", 1e-3, 1e-3),
    ],
)
def test_every_unit_gives_metres_and_every_mark_a_hole(kind, unit, scale):
    depth = (ROOM / unit).astype(kind)
    marks = [0, 65535] if kind == "u2" else [0, 65535, np.nan, np.inf, -np.inf, -1, 3e38]
    depth[0, : len(marks)] = marks
    expected = ROOM.copy()
    expected[0, : len(marks)] = 0
    frame = settled(depth, scale)
    assert frame.depth.dtype == np.float32 and not frame.notes
    np.testing.assert_allclose(frame.depth, expected, atol=1.1e-3)


@pytest.mark.parametrize(("kind", "unit"), [("f4", 1e-3), ("f4", 1e-2), ("u2", 1e-4), ("u2", 1)])
def test_another_unit_gives_no_depth_and_names_the_parameter(kind, unit):
    depth = (ROOM / unit).astype(kind)
    depth[0, :20] = 1000 if kind == "u2" else 1  # noise that happens to be plausible
    frame = settled(depth)
    assert frame.depth is None and "depth.scale" in frame.notes["depth"]


@pytest.mark.parametrize("table", [0.6, 1.0, 1.4])
def test_tenths_of_a_millimetre_are_noticed_beside_something_near(table):
    room = ROOM.copy()
    room[-12:] = table
    frame = settled((room * 1e4).astype("u2"))
    assert frame.depth is None and "0.0001" in frame.notes["depth"]


@pytest.mark.parametrize(("nearest", "farthest"), [(6, 20), (2, 45)])
def test_a_hall_or_a_street_in_millimetres_is_believed(nearest, farthest):
    scene = np.linspace(nearest, farthest, 48 * 64).reshape(48, 64)
    np.testing.assert_allclose(settled((1000 * scene).astype("u2")).depth, scene, atol=1.1e-3)


def test_a_wrong_scale_is_named_too():
    assert "depth.scale" in settled((1000 * ROOM).astype("u2"), 1.0).notes["depth"]


@pytest.mark.parametrize("mark", [np.uint16(0), np.uint16(65535), np.nan, np.inf, 65.535])
def test_a_blind_camera_is_no_fault_of_the_unit(mark):
    frame = settled(np.full((48, 64), mark))
    assert not frame.depth.any() and not frame.notes


def test_a_simulators_far_plane_is_a_hole_and_the_ground_is_kept():
    outdoors = np.full((48, 64), 100.0)
    outdoors[-4:] = 30
    assert (settled(outdoors).depth == np.where(outdoors < 100, 30, 0)).all()


def test_a_far_scene_in_millimetres_is_believed_once_its_scale_is_given():
    assert settled(np.full((48, 64), 20000, "u2"), 0.001).depth.min() == pytest.approx(20)


def test_large_depth_is_sampled_and_never_blended_or_changed():
    depth = np.random.RandomState(0).choice([1.0, 3.0, np.nan], (720, 1280))
    given = depth.copy()
    small = settled(depth).depth
    assert small.shape == (120, 160) and set(np.unique(small)) == {0, 1, 3}
    np.testing.assert_array_equal(depth, given)
