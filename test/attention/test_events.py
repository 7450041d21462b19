"""Who arrives, engages, disengages and leaves."""

import math
import re
from collections import defaultdict

import numpy as np
import pytest
from puppets import Puppet, perform

from saliency_ros.attention import stream
from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.people.reader import Changes

VISITOR = Puppet(160, size=40)


def kinds(results):
    return [event.kind for result in results for event in result.events]


def time_of(results, kind):
    return next(r.time for r in results for event in r.events if event.kind == kind)


def blinking(_puppet):
    return Changes(lids=1)


def test_a_visit_gives_each_event_once_and_in_order(monkeypatch):
    def script(now):
        return [VISITOR._replace(yaw=0 if 2 < now < 5 else 2)] * (now < 8)

    results = perform(monkeypatch, script, 12, 10)
    assert kinds(results) == ["arrived", "engaged", "disengaged", "left"]
    assert {event.id for r in results for event in r.events} == {results[0].fixation.id}
    assert time_of(results, "arrived") < 1.2 and 2.4 < time_of(results, "engaged") < 3.2


def test_whoever_vanishes_while_engaged_disengages_before_leaving(monkeypatch):
    results = perform(monkeypatch, lambda now: [VISITOR] * (now < 2), 6, 10)
    assert kinds(results) == ["arrived", "engaged", "disengaged", "left"]


@pytest.mark.parametrize(
    "script",
    [
        lambda now: [VISITOR._replace(yaw=0.75 + 0.3 * math.sin(now))],
        lambda now: [VISITOR._replace(size=19.5 + 2 * math.sin(now))],
        lambda now: [VISITOR._replace(yaw=2 * (now % 4 > 3))],
        lambda now: [VISITOR] * (now % 4 < 3),
    ],
    ids=["at the angle", "at the distance", "glancing aside", "hidden at times"],
)
def test_nothing_flickers_at_a_threshold(monkeypatch, script):
    assert kinds(perform(monkeypatch, script, 16, 5, reader=blinking)) == ["arrived", "engaged"]


@pytest.mark.parametrize(
    "who", [VISITOR._replace(yaw=3), Puppet(160, size=14)], ids=["back", "far"]
)
def test_a_back_or_someone_far_arrives_and_is_never_engaged(monkeypatch, who):
    assert kinds(perform(monkeypatch, lambda now: [who], 4, 5)) == ["arrived"]


def test_a_poster_is_disengaged_for_good_once_it_is_recognised(monkeypatch):
    results = perform(monkeypatch, lambda now: [VISITOR], 30, 5)
    assert kinds(results) == ["arrived", "engaged", "disengaged"]


def test_a_flicker_or_a_doubtful_head_never_arrives(monkeypatch):
    assert not kinds(perform(monkeypatch, lambda now: [VISITOR] * (now < 0.5), 5, 10))
    assert not kinds(perform(monkeypatch, lambda now: [VISITOR._replace(score=0.6)], 3, 10))


def test_everyone_leaves_when_the_stamps_start_again(monkeypatch):
    stamps = [*(100 + np.arange(20) / 10), *(1 + np.arange(20) / 10)]
    results = perform(monkeypatch, lambda now: [VISITOR], 4, 10, stamps=stamps)
    assert kinds(results) == ["arrived", "engaged", "disengaged", "left", "arrived", "engaged"]


@pytest.mark.parametrize("seed", range(4))
def test_any_crowd_gives_each_persons_events_in_order(monkeypatch, seed):
    random = np.random.RandomState(seed)
    casts = [
        [Puppet(u, yaw=random.choice([0, 3])) for u in (50, 160, 270) if random.rand() < 0.6]
        for _ in range(8)
    ]
    results = perform(monkeypatch, lambda now: casts[int(now / 2.5)] if now < 20 else [], 25, 4)
    told = defaultdict(str)
    for event in (event for result in results for event in result.events):
        told[event.id] += event.kind[0]
    assert told and all(re.fullmatch("a(ed)*[el]?", story) for story in told.values())


def test_the_end_of_a_stream_lets_everyone_leave(monkeypatch):
    made = []
    monkeypatch.setattr(stream, "Pipeline", lambda: made.append(Pipeline()) or made[0])
    perform(monkeypatch, lambda now: [VISITOR], 2, 10)
    assert [event.kind for event in made[0].closing_events()] == ["disengaged", "left"]
