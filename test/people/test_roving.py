"""Where the closer looks go, and what they cost."""

import numpy as np
import pytest

from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.network import STRIDE
from saliency_ros.people.roving import Rover

STILL = np.zeros((45, 80), np.float32)
WIDE = Camera.from_fov(1280, 720, 1.745)


def calls(camera, count, effort=1.0, motion=STILL):
    """Rove over a view that changes all over, all the time."""
    rover = Rover()
    frames = [np.full((60, 80, 3), level, np.uint8) for level in range(0, 250, 10)]
    return [rover.next_tiles(frames[n % 25], camera, motion, effort) for n in range(count)]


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


def test_motion_draws_looks_but_starves_no_tile():
    motion = STILL.copy()
    motion[:5, :5] = 1
    tiles = [tile for tiles in calls(WIDE, 60, motion=motion) for tile in tiles]
    counts = {tile[:2]: tiles.count(tile) for tile in tiles}
    assert tiles[0][:2] == (0, 0)
    assert counts.pop((0, 0)) > 1.4 * max(counts.values())
    assert len(counts) == 11 and min(counts.values()) >= 4


def test_a_still_view_costs_little_and_a_change_is_looked_at_at_once():
    rover = Rover()
    frame = np.full((720, 1280, 3), 100, np.uint8)
    counts = [len(rover.next_tiles(frame, WIDE, STILL, 1)) for _ in range(30)]
    assert sum(counts[:13]) == 24 and not any(counts[13:])
    frame[600:680, 1200:1225] = 60
    (tile,) = rover.next_tiles(frame, WIDE, STILL, 1)
    assert tile.left <= 1200 and tile.top + tile.height == 720
