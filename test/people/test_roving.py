"""Where the closer looks go, and what they cost."""

from itertools import chain

import numpy as np
import pytest

from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.network import STRIDE
from saliency_ros.people.roving import Rover

STILL = np.zeros((45, 80), np.float32)
NOBODY = np.zeros((0, 4))
WIDE = Camera.from_fov(1280, 720, 1.745)


def calls(camera, count, effort=1.0, motion=STILL, heads=NOBODY, roll=0.0):
    """Rove over a view that changes all over, all the time."""
    rover = Rover()
    frames = (np.full((60, 80, 3), 10 * (n % 25), np.uint8) for n in range(count))
    return [rover.next_tiles(frame, camera, roll, heads, motion, effort) for frame in frames]


def looks_at(camera, tiles):
    """Count how often each pixel is seen."""
    counts = np.zeros(camera.shape, int)
    for left, top, width, height, _ in chain(*tiles):
        counts[top : top + height, left : left + width] += 1
    return counts


def pixels_a_call(camera, effort):
    settled = calls(camera, 80, effort)[40:]
    return sum(np.prod(tile.seen_at) for tiles in settled for tile in tiles) / len(settled)


def test_any_frame_is_covered_soon_and_within_the_budget():
    random = np.random.RandomState(0)
    for _ in range(60):
        width, height = random.randint(450, 4000), random.randint(350, 2200)
        camera = Camera.from_fov(width, height, random.uniform(1.0, 2.4))
        seen = np.zeros((height, width), bool)
        for tiles in calls(camera, 12):
            assert sum(np.prod(tile.seen_at) for tile in tiles) <= 2.5 * 352 * 256
            for left, top, across, down, seen_at in tiles:
                assert 0 <= left <= width - across and 0 <= top <= height - down
                assert seen_at[0] % STRIDE == seen_at[1] % STRIDE == 0
                seen[top : top + down, left : left + across] = True
        assert seen.all(), camera


@pytest.mark.parametrize("effort", [0.5, 2, 4, 8])
def test_the_cost_follows_the_effort(effort):
    assert pixels_a_call(WIDE, effort) / pixels_a_call(WIDE, 1) == pytest.approx(effort, rel=0.2)


@pytest.mark.parametrize(
    ("camera", "effort"),
    [(WIDE, 0), (Camera.from_fov(160, 120, 1), 1), (Camera.from_fov(640, 480, 0.2), 1)],
    ids=["no effort", "few pixels", "narrow lens"],
)
def test_no_closer_look_is_taken_that_would_show_nothing_new(camera, effort):
    assert not any(calls(camera, 10, effort))


def test_motion_draws_looks_but_starves_no_place():
    motion = STILL.copy()
    motion[:15, :15] = 1
    counts = looks_at(WIDE, calls(WIDE, 60, motion=motion))
    assert counts[100, 100] > 1.4 * counts[-100, -100] and counts.min() >= 2


@pytest.mark.parametrize("turns", [0, 1])
def test_the_level_of_far_heads_draws_looks_but_starves_no_place(turns):
    heads = np.array([(100, 490, 20, 20), (300, 495, 14, 14), (900, 100, 200, 200)], float)
    camera = WIDE
    if turns:
        camera, heads = Camera.from_fov(720, 1280, 1.18), heads[:, [1, 0, 3, 2]]
    counts = looks_at(camera, calls(camera, 80, heads=heads, roll=turns * np.pi / 2))
    counts = counts.T if turns else counts
    assert counts[500].mean() > 3 * counts[100].mean() and counts.min() >= 1


def test_a_still_view_costs_little_and_a_change_is_looked_at_at_once():
    rover = Rover()
    frame = np.full((720, 1280, 3), 100, np.uint8)
    tiles = [rover.next_tiles(frame, WIDE, 0, NOBODY, STILL, 1) for _ in range(30)]
    assert looks_at(WIDE, tiles).min() == 2 and not any(tiles[20:])
    frame[600:680, 1200:1225] = 60
    assert looks_at(WIDE, [rover.next_tiles(frame, WIDE, 0, NOBODY, STILL, 1)])[640, 1212]
