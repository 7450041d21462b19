"""Who gets the time, on tracks alone."""

from collections import Counter

import numpy as np
import pytest

from saliency_ros.attention.chooser import Chooser
from saliency_ros.attention.track import Track
from saliency_ros.parameters.settings import AttentionSettings


def things(*weights, favoured=False, first=0):
    made = [Track(first + n, np.array([0, 0, 1.0]), -9, 0) for n in range(len(weights))]
    for track, weight in zip(made, weights, strict=True):
        track.weight, track.strength, track.favoured = weight, weight, favoured
    return made


def people(count):
    return things(*[3] * count, favoured=True, first=100)


def watch(tracks, seconds, rate=30, events=lambda now: None, **settings):
    """Return each frame's id, and the times of the shifts."""
    chooser, ids, shifts = Chooser(), [], []
    for n in range(round(seconds * rate)):
        events(now := n / rate)
        seen = sorted((t for t in tracks if t.strength), key=lambda track: -track.strength)
        target, shift = chooser.choose(seen, now, 1 / rate, AttentionSettings(**settings))
        ids.append(target and target.id)
        shifts += [now] * shift
    return ids, shifts


@pytest.mark.parametrize("rate", [7.5, 30])
@pytest.mark.parametrize("count", [1, 2, 4, 8])
def test_people_get_most_of_the_time_and_each_is_visited(count, rate):
    ids, shifts = watch(people(count) + things(1, 1, 1, 1), 60, rate)
    assert 0.8 <= np.mean(np.greater_equal(ids, 100)) < 0.93
    assert 15 <= len(shifts) <= 40
    assert set(range(100, 100 + count)) <= set(ids[: round(count * 1.7 * rate)])


def test_time_follows_the_weights():
    ids, _ = watch(things(4, 2, favoured=True), 48)
    assert Counter(ids)[0] / Counter(ids)[1] == pytest.approx(2, 0.15)
    ids, _ = watch(things(1, 0.5, 0.1), 48, inhibition=0.1)
    assert Counter(ids)[0] / Counter(ids)[1] == pytest.approx(2, 0.15)
    assert 2 not in ids


def test_no_weight_makes_a_turn_endless():
    assert max(np.diff(watch(things(40, 40, favoured=True), 20)[1])) < 3.3


def test_a_glance_at_what_starts_to_move_comes_back_to_the_same_person():
    tracks = people(3) + things(1, 0.5)

    def events(now):
        tracks[-1].onset = now if now == 2 else tracks[-1].onset

    ids, _ = watch(tracks, 3, events=events)
    assert (ids[59], ids[61], ids[83], ids[86]) == (101, 1, 1, 101)


def test_a_glance_at_what_appears():
    tracks = people(1)
    appears = things(2)[0]
    appears.born = 1

    ids, _ = watch(tracks, 2, events=lambda now: now == 1 and tracks.append(appears))
    assert (ids[29], ids[31], ids[-1]) == (100, 0, 100)


def test_a_restless_room_does_not_take_the_time_from_people():
    tracks = people(1) + things(1, 1, 1)

    def events(now):
        for track in tracks[1:]:
            track.onset, track.visited = now, -np.inf

    assert watch(tracks, 60, events=events)[0].count(100) > 0.8 * 1800


def test_attention_returns_to_a_person_whom_the_glance_left_out_of_view():
    tracks = people(1) + things(1)

    def events(now):
        tracks[1].onset = now if now == 1 else tracks[1].onset
        if now > 1.2:
            tracks[0].in_view, tracks[0].strength, tracks[0].favoured = False, 0, False

    ids, _ = watch(tracks, 4, events=events)
    assert (ids[40], ids[60], ids[75], ids[-1]) == (0, 100, 100, 0)


@pytest.mark.parametrize(("lead", "wait"), [(1.1, None), (1.3, 0.8), (2, 0.15)])
def test_without_inhibition_a_rival_needs_a_lead(lead, wait):
    tracks = things(1, 0.5)

    def events(now):
        tracks[1].strength = lead if now else 0.5

    later = watch(tracks, 2, events=events, inhibition=0)[1][1:]
    assert later == ([pytest.approx(wait, abs=0.04)] if wait else [])


@pytest.mark.parametrize(
    ("strength", "onset", "wait"),
    [(1.3, -9, 0.8), (2, -9, 0.4), (0.7, 0.3, 0.4), (0.5, 0.3, 0.8), (0.7, 0.05, 0.8)],
)
def test_what_interrupts_a_dwell(strength, onset, wait):
    tracks = things(1, 1)

    def events(now):
        tracks[1].strength, tracks[1].onset = strength * (now >= 0.4), onset

    assert watch(tracks, 1, events=events)[1][1] == pytest.approx(wait, abs=0.04)


def test_ordinary_things_take_turns_fairly_however_many_there_are():
    assert set(watch(things(*[1] * 9), 7.2)[0]) == set(range(9))
