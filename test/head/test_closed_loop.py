"""The whole loop with 100 ms of delay, on the simulator's time."""

import itertools

import closed_loop
import cv2
import numpy as np
import pytest

from saliency_ros.frames.frame import Request
from saliency_ros.geometry.rotations import head_rotation
from saliency_ros.simulation.room import HEADS, room_scene
from saliency_ros.simulation.scene import drawn_scene

pytestmark = pytest.mark.slow


def fixations(samples):
    starts = [n for n, sample in enumerate(samples) if sample.shift]
    return [samples[a:b] for a, b in itertools.pairwise([*starts, len(samples)])]


@pytest.mark.parametrize("seed", range(10))
def test_the_head_visits_everything_in_turn_and_settles(seed):
    scene = drawn_scene(seed)
    delays = (3, 0) if seed % 2 else (1, 2)  # frames late: of the image, of the command
    samples = closed_loop.run(scene, 10, *delays)
    assert all(sample.target is not None for sample in samples if sample.fixated)
    chosen, reached = set(), set()
    for held in fixations(samples):
        target, thing = held[0].target, scene.things[held[0].target]
        assert target not in reached or held[0].visible <= chosen
        chosen.add(target)
        errors = np.array([np.hypot(*(sample.head - thing.place(sample.time))) for sample in held])
        if errors.min() < thing.radius:
            reached.add(target)
        if len(held) >= 24 and thing.starts == np.inf:
            assert errors[-1] < 1.5
            assert errors[np.argmax(errors < 1.5) :].max() < 1.5  # it never swings out again
    assert reached == set(range(5))


@pytest.mark.parametrize("seed", range(10))
def test_a_new_mover_is_fixated_within_300_ms(seed):
    # Let a thing start while it is in full view and the head is at rest on another.
    mover = next(n for n, thing in enumerate(drawn_scene(seed).things) if thing.starts == 0)
    held = []
    for sample in closed_loop.play(drawn_scene(seed, np.inf), 10):
        held = [sample] if sample.shift or not held else [*held, sample]
        if len(held) == 16 and mover in sample.visible and held[0].target != mover:
            break
    else:
        pytest.fail("the head never rested with the mover in view")
    start = sample.time
    samples = closed_loop.run(drawn_scene(seed, start), start + 0.5)
    found = next(s.time for s in samples if s.time > start and s.target == mover)
    assert found + 0.1 - start <= 0.3 + 1e-6


def letterboxed(image):
    image[:60] = image[-60:] = 0
    return image


def captioned(image):
    return cv2.putText(image, "REC 12:00", (30, 60), 0, 1.2, (0, 255, 255), 3)


@pytest.mark.parametrize(("spoil", "after"), [(letterboxed, 0), (captioned, 2)])
def test_the_head_does_not_chase_what_belongs_to_the_image(spoil, after):
    samples = closed_loop.run(drawn_scene(1), 8, spoil=spoil)
    assert all(sample.target is not None for sample in samples if sample.time > after)
    assert len({sample.target for sample in samples} - {None}) >= 4


def test_the_head_turns_to_a_request_out_of_view_and_then_goes_on():
    point = head_rotation(*np.radians((-48, 14)))[:, 2]

    def steer(time, pose):
        wanted = 1 <= time < 3 and round(time * 30) % 6 == 0
        return [Request(pose[:3, :3].T @ point)] if wanted else []

    samples = closed_loop.run(drawn_scene(0), 6, steer=steer)
    assert sum(sample.shift for sample in samples if 1 <= sample.time < 3.9) == 1
    assert all(np.hypot(*(s.head - (-48, 14))) < 2 for s in samples if 2.5 < s.time < 3.9)
    assert samples[-1].target is not None


@pytest.mark.parametrize("knows", [("depth",), ("depth", "pose")])
def test_a_walking_head_places_things_in_the_room(knows):
    samples = closed_loop.run(drawn_scene(2, np.inf), 7, walk=0.5, knows=knows)
    assert len({sample.target for sample in samples} - {None}) >= 4
    misses = [abs(s.result.fixation.range - s.range) for s in samples if s.fixated]
    assert np.quantile(misses, 0.95) < 0.15


def test_the_head_faces_the_people_in_the_room():
    pytest.importorskip("skimage")
    samples = closed_loop.run(room_scene(), 12)
    off = np.array([[np.hypot(*(s.head - face)) for face in HEADS] for s in samples])
    assert np.mean([sample.result.fixation.person for sample in samples]) >= 0.8
    assert ((off < 3).mean(0) > 0.2).all()
