"""The whole loop with 100 ms of delay, on the simulator's time."""

import itertools

import closed_loop
import numpy as np
import pytest

from saliency_ros.simulation.scene import drawn_scene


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
            assert errors[-1] < 1
            assert errors[np.argmax(errors < 1) :].max() < 1  # it never swings out again
    assert reached == set(range(5))


@pytest.mark.parametrize("seed", range(10))
def test_a_new_mover_is_fixated_within_300_ms(seed):
    # Let a thing start while it is in full view and the head is at rest on another.
    resting = closed_loop.run(drawn_scene(seed, np.inf), 10)
    mover = next(n for n, thing in enumerate(drawn_scene(seed).things) if thing.starts == 0)
    start = next(
        held[15].time
        for held in fixations(resting)
        if len(held) > 15 and mover in held[15].visible and held[0].target != mover
    )
    samples = closed_loop.run(drawn_scene(seed, start), start + 0.5)
    found = next(s.time for s in samples if s.time > start and s.target == mover)
    assert found + 0.1 - start <= 0.3 + 1e-6
