"""The transform tree."""

import math
import tracemalloc

import cv2
import numpy as np
import pytest

from saliency_ros import InputError
from saliency_ros.geometry.transforms import HISTORY, MAX_LINKS, TransformTree

MS = 10**6
START = 1_700_000_000_000 * MS
STILL = (0, 0, 0, 0, 0, 0, 1)


def rigid(place, turn):
    angle = np.linalg.norm(turn)
    return (*place, *np.multiply(turn, np.sinc(angle / 2 / np.pi) / 2), math.cos(angle / 2))


def matrix(place, turn):
    return np.block([[cv2.Rodrigues(np.array(turn, float))[0], np.c_[list(place)]], [0, 0, 0, 1]])


def walk(tree, times, x=lambda ms: ms):
    for ms in times:
        tree.add([("odom", "base", START + ms * MS, (x(ms), *STILL[1:]))])
    return tree


def x_at(tree, ms):
    return tree.lookup("odom", "base", START + ms * MS)[0, 3]


@pytest.mark.parametrize("seed", range(5))
def test_steady_motion_is_exact_between_any_two_frames_of_a_random_tree(seed):
    random, tree = np.random.RandomState(seed), TransformTree()
    parents = {child: random.randint(child) for child in range(1, 12)}
    motions, static = random.normal(0, 2, (12, 3, 3)), random.rand(12) < 0.3

    def pose(child, ms):
        place, speed, axis = motions[child]
        seconds = 0 if static[child] else ms / 1000
        return place + speed * seconds, axis * (1 + seconds)

    def in_root(name, ms):
        return in_root(parents[name], ms) @ matrix(*pose(name, ms)) if name else np.eye(4)

    for ms in random.permutation(11) * 40:
        for child, parent in parents.items():
            values = np.array(rigid(*pose(child, ms)))
            values[3:] *= random.choice([-1.004, 1])  # the same rotation
            tree.add([(f"/{parent}", f"{child}", START + int(ms) * MS, values)], static[child])
    for _ in range(100):
        (target, source), ms = random.randint(12, size=2), random.randint(451)
        expected = np.linalg.inv(in_root(target, ms)) @ in_root(source, ms)
        found = tree.lookup(f"{target}", f"/{source}", START + ms * MS)
        np.testing.assert_allclose(found, expected, atol=1e-9)


def test_motion_is_carried_for_50_ms_and_then_the_link_is_called_late():
    tree = walk(TransformTree(), range(0, 101, 10))
    assert x_at(tree, 150) == pytest.approx(150)
    with pytest.raises(InputError, match=r"from 'odom' to 'base' is 0.051 s late"):
        x_at(tree, 151)
    with pytest.raises(InputError, match=r"from 'odom' to 'base' begins 0.020 s after"):
        x_at(tree, -20)
    assert tree.lookup("odom", "base", 0)[0, 3] == 100


@pytest.mark.parametrize("rate", [5, 10, 20, 50])
def test_every_frame_of_a_fast_camera_has_a_pose_until_a_slow_link_stops(rate):
    period = 1000 // rate
    random = np.random.RandomState(rate)
    sent = [n * period + random.randint(period // 10) for n in range(3 * rate)]
    tree = walk(TransformTree(), sent[:3])
    for ms in range(3 * period, 3000, 11):
        walk(tree, [time for time in sent if ms - period - 40 <= time <= ms - 20])
        assert x_at(tree, ms) == pytest.approx(ms)
    with pytest.raises(InputError, match="late"):
        x_at(tree, sent[-1] + 3 * period)


@pytest.mark.parametrize("times", [range(101), (99, 100)])
def test_extrapolation_does_not_magnify_noise(times):
    tree = walk(TransformTree(), times, lambda ms: (-1) ** ms)
    assert max(abs(x_at(tree, ms)) for ms in range(100, 150)) <= 3


def test_a_late_link_above_both_frames_does_not_matter():
    tree = walk(TransformTree(), [0])
    tree.add([("base", "eye", 0, (1, *STILL[1:]))], static=True)
    assert tree.lookup("eye", "base", 2 * START)[0, 3] == -1


def test_a_looping_bag_starts_afresh_and_keeps_its_static_transforms():
    tree = walk(TransformTree(), range(0, 5000, 100))
    tree.add([("base", "eye", START, (0, 2, *STILL[2:]))], static=True)
    walk(tree, (0, 100), lambda ms: -ms)
    assert tree.lookup("odom", "eye", START + 50 * MS)[:2, 3].tolist() == [-50, 2]
    with pytest.raises(InputError, match="late"):
        x_at(tree, 3000)


def test_the_last_word_holds_for_a_stamp_a_static_link_and_a_parent():
    tree = walk(walk(TransformTree(), (0, 10)), [10], lambda _: 7)
    assert x_at(tree, 10) == 7
    for x, stamp in ((1, 9), (2, 5)):
        tree.add([("map", "base", stamp, (x, *STILL[1:]))], static=True)
    assert tree.lookup("map", "base", START)[0, 3] == 2


def test_errors_name_the_missing_link():
    tree = TransformTree()
    with pytest.raises(InputError, match="no transform has come"):
        tree.lookup("odom", "eye", 0)
    tree.add([("odom", "base", 0, STILL), ("neck", "eye", 0, STILL)])
    with pytest.raises(InputError, match=r"no frame 'map'; the tree of 'eye' ends at 'neck'"):
        tree.lookup("map", "eye", 0)
    with pytest.raises(InputError, match=r"no link between 'odom'.* and 'neck'"):
        tree.lookup("base", "eye", 0)
    tree.add([("eye", "neck", 0, STILL)])
    with pytest.raises(InputError, match="loop"):
        tree.lookup("base", "eye", 0)


@pytest.mark.parametrize(
    "bad",
    [
        ("a", "b", 0, (math.nan, *STILL[1:])),
        ("a", "b", 0, (math.inf, -math.inf, *STILL[2:])),
        ("a", "b", 0, (0,) * 7),
        ("a", "a", 0, STILL),
        ("a", "", 0, STILL),
    ],
)
def test_a_bad_transform_is_named_and_its_neighbours_are_kept(bad):
    tree = TransformTree()
    with pytest.raises(InputError, match="from 'a' to"):
        tree.add([bad, ("odom", "base", START, (3, *STILL[1:]))])
    assert x_at(tree, 0) == 3


def test_memory_is_bounded_in_time_and_in_frames():
    tree = TransformTree()
    tree.add([("base", "eye", 0, STILL)], static=True)
    tracemalloc.start()
    for ms in range(4 * HISTORY):
        walk(tree, [ms]).add([("eye", f"object_{ms}", START, STILL)])
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 500_000
    assert tree.lookup("odom", "eye", START + 3 * HISTORY * MS)[0, 3] == 3 * HISTORY
    with pytest.raises(InputError, match="limit"):
        tree.add([("eye", f"bolt_{n}", 0, STILL) for n in range(MAX_LINKS)], static=True)


@pytest.mark.parametrize("rate", [4, 5, 10, 20])
def test_a_link_whose_stamps_jitter_serves_every_frame_until_its_next_transform(rate):
    jitter = np.random.RandomState(0).uniform(0, 0.003, 20)
    stamps = ((1 + np.arange(20) / rate + jitter) * 1e9).astype(int).tolist()
    tree = TransformTree()
    for n, stamp in enumerate(stamps[:-1]):
        tree.add([("odom", "eye", stamp, (stamp / 1e9, 0, 0, 0, 0, 0, 1))])
        if n:
            following = stamps[n + 1]
            x = tree.lookup("odom", "eye", following)[0, 3]
            assert x == pytest.approx(following / 1e9, abs=0.005)
