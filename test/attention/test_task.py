"""The point that the robot's own work needs in view."""

import numpy as np
import pytest
from puppets import Puppet, perform, share_of
from scenes import RED, discs, shifts, stream

from saliency_ros import Attention, InputError
from saliency_ros.people.reader import Changes

FLOOR = (0, 0.3, 1)


def share(results, reason="task"):
    return np.mean([result.fixation.reason == reason for result in results])


def working(monkeypatch, script, seconds, also=lambda now: {}, **changes):
    def steer(now, _results):
        return {"task": FLOOR, **also(now)}

    return perform(
        monkeypatch, script, seconds, 10, steer, reader=lambda _: Changes(0.8, 1), **changes
    )


def test_a_task_that_moves_is_one_target_in_view_or_not_and_ends_with_its_timeout():
    def task(n):
        return {"task": (np.sin(n / 8), 0, np.cos(n / 8))} if n < 20 else {}

    results = stream([discs((80, 100))] * 35, 10, task)
    assert shifts(results[:30]) == [0] and share(results[:30]) == 1
    assert results[19].fixation.ray == pytest.approx(task(19)["task"])
    assert results[-1].fixation.reason == "salient"


@pytest.mark.parametrize("inhibition", [0, 3])
@pytest.mark.parametrize("count", [1, 5])
def test_it_keeps_its_share_among_speakers_and_voices(monkeypatch, count, inhibition):
    cast = [Puppet(40 + 60 * n) for n in range(count)]
    voice = {"hint": (-0.4, 0, 1)}
    for also in (lambda now: {}, lambda now: voice):
        results = working(monkeypatch, lambda now: cast, 20, also, attention__inhibition=inhibition)
        assert 0.7 <= share(results) < 1


def test_a_newcomer_and_a_voice_get_a_glance(monkeypatch):
    late = Puppet(250, shirt=RED)

    def voice(now):
        return {"hint": (-1, 0, 1)} if now == 9 else {}

    results = working(monkeypatch, lambda now: [late] * (now > 3), 11, voice)
    assert share_of(results[30:50], late) > 0.1 and share(results[90:], "hint") > 0.2


def test_a_request_comes_before_it():
    results = stream([discs((80, 100))] * 40, 10, lambda n: {"task": FLOOR, "look_at": (1, 0, 1)})
    assert share(results, "request") == 1


@pytest.mark.parametrize("task", [(0, 0, 0), (1, 2), "ahead", (np.nan, 0, 1)])
def test_a_bad_task_is_named(task):
    with pytest.raises(InputError, match="task"):
        Attention().step(discs((80, 100)), 1, task=task)


@pytest.mark.parametrize("later", [1.5, 2.5, 3.5])
def test_a_second_voice_is_not_lost_while_the_task_catches_up(later):
    def steer(n):
        return {"task": FLOOR, "hint": {0: (-1, 0, 1), 10 * later: (1, 0, 1)}.get(n)}

    results = stream([discs((80, 100))] * 70, 10, steer)
    assert any(r.fixation.reason == "hint" and r.fixation.ray[0] > 0 for r in results)
