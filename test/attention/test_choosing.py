"""Who gets the time, on candidates alone."""

import math
from collections import Counter

import numpy as np
import pytest
from scenes import settings

from saliency_ros.attention.choosing.chooser import Chooser
from saliency_ros.attention.choosing.follow import FollowPolicy
from saliency_ros.attention.interest.engagement import Scores
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.observations import Observation, Source
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Place, Track
from saliency_ros.attention.tracking.tracker import Ids
from saliency_ros.frames.frame import Reach
from saliency_ros.geometry.bearings import bearing, ray_at
from saliency_ros.geometry.camera import Camera
from saliency_ros.motion.movement import Movement
from saliency_ros.motion.view import View

VIEW = View(Camera.from_fov(640, 480, math.radians(60)))
GREY = np.full((2, 2, 3), 100, np.uint8)
WIDE = Reach(1.5, 1.5, 0.5, 0.5)


def thing(id_, weight=1, strength=None, onset=-math.inf, left=0, source=Source.REGION, novel=True):
    ray = ray_at(math.radians(left), 0, 0)
    place = Place(cell=0, in_view=abs(left) < 30)
    seen = Observation(ray, (0.05, 0.05), 1, exciting=onset > -math.inf)
    track = Track(id_, source, seen, born=-9, seen=0, ray=ray, place=place, onset=onset)
    return Candidate(track, weight, strength or weight, favoured=False, novel=novel)


def person(id_, weight=3, left=0, **scores):
    head = thing(id_, weight, left=left, source=Source.HEAD)
    return head._replace(favoured=True, scores=Scores({"nearness": 0.8, **scores}))


def people(count):
    return [person(100 + n) for n in range(count)]


def things(*weights):
    return [thing(1 + n, weight) for n, weight in enumerate(weights)]


def decisions(cast, seconds, rate=30, reach=None, **changes):
    """`cast` is the candidates, or a function from the time to them."""
    ids = Ids()
    ids.last = 1000
    chooser = Chooser(ids, FollowPolicy())
    chosen = settings(**changes)
    movement = Movement(VIEW, 1 / rate)
    for n in range(round(seconds * rate)):
        now = n / rate
        candidates = sorted(cast(now) if callable(cast) else cast, key=lambda c: -c.strength)
        scene = Scene(now, None, GREY, None, 0.0, np.eye(3), None, movement, None, chosen)
        if reach:
            chooser.set_reach(reach(now) if callable(reach) else reach, now)
        tracks = [candidate.track for candidate in candidates]
        in_range = {track.id for track in chooser.in_range(scene, tracks) if not track.lost}
        yield chooser.choose(scene, tracks, [c for c in candidates if c.id in in_range], False)


def watch(cast, seconds, rate=30, **changes):
    """Return each frame's id, and the times of the shifts."""
    made = list(decisions(cast, seconds, rate, **changes))
    shifts = [n / rate for n, decision in enumerate(made) if decision and decision.shift]
    return [decision and decision.choice.id for decision in made], shifts


def longest_wait(ids, id_, rate=30):
    return (np.diff(np.flatnonzero(np.equal([id_, *ids, id_], id_))).max() - 1) / rate


@pytest.mark.parametrize("rate", [7.5, 30])
@pytest.mark.parametrize("count", [1, 2, 4, 8])
def test_people_get_most_of_the_time_and_each_is_visited(count, rate):
    ids, shifts = watch(people(count) + things(1, 1, 1, 1), 60, rate)
    assert 0.8 <= np.mean(np.greater_equal(ids, 100)) < 0.93
    assert 15 <= len(shifts) <= 40
    assert set(range(100, 100 + count)) <= set(ids[: round(count * 1.7 * rate)])


def test_time_follows_the_weights():
    ids, _ = watch([person(1, 4), person(2, 2)], 48)
    assert Counter(ids)[1] / Counter(ids)[2] == pytest.approx(2, 0.15)
    ids, _ = watch(things(1, 0.5, 0.1), 48, attention__inhibition=0.1)
    assert Counter(ids)[1] / Counter(ids)[2] == pytest.approx(2, 0.15)
    assert 3 not in ids


@pytest.mark.parametrize("bystanders", [1, 4, 12])
def test_bystanders_get_glances_and_the_partner_never_waits_long(bystanders):
    others = [person(101 + n, 0.3) for n in range(bystanders)]
    ids, _ = watch([person(100), *others, *things(1, 1)], 60)
    assert 0.7 <= ids.count(100) / len(ids) <= 0.9
    assert longest_wait(ids, 100) < 1
    assert {other.id for other in others} <= set(ids)


def test_no_weight_makes_a_turn_endless():
    assert max(np.diff(watch([person(1, 40), person(2, 40)], 20)[1])) < 3.3


def test_a_look_that_began_before_someone_took_turns_counts_towards_their_turn():
    def cast(now):
        other = person(101, 4, left=60 * (1 < now < 3))
        return [person(100, 4)._replace(favoured=now >= 3), other]

    ids, _ = watch(cast, 6)
    assert 1.9 < longest_wait(ids, 101) < 3.3  # a turn lasts at most four dwells


def test_a_glance_at_what_starts_to_move_comes_back_to_the_same_person():
    def cast(now):
        return [*people(3), thing(1), thing(2, 0.5, onset=2 if now >= 2 else -math.inf)]

    ids, _ = watch(cast, 3)
    assert (ids[59], ids[61], ids[83], ids[86]) == (101, 2, 2, 101)


@pytest.mark.parametrize("count", [1, 3])
def test_what_starts_to_move_at_any_time_in_a_turn_gets_its_glance_within_a_dwell(count):
    for onset in np.arange(0.1, 2, 0.1):
        news = [*people(count), thing(1), thing(2, 0.5, onset=onset)]
        ids, _ = watch(lambda now, a=onset, b=news: b if now >= a else b[:-1], onset + 0.9)
        assert 2 in ids, onset


def test_a_lamp_that_blinks_is_inhibited_like_any_other_thing():
    def cast(now):
        lamp = thing(3, 4)
        dark = lamp._replace(track=lamp.track._replace(missed=0.1))
        return [thing(1), thing(2), lamp if now % 0.4 < 0.1 else dark]

    ids, shifts = watch(cast, 30)
    assert 3 in ids and len(shifts) < 45


@pytest.mark.parametrize("dwell", [0.2, 0.8])
def test_listeners_share_the_glances_however_brief_those_are(dwell):
    listeners = [person(101 + n) for n in range(3)]
    ids, _ = watch([person(100, speaking=1), *listeners], 60, attention__dwell=dwell)
    counts = [ids.count(listener.id) for listener in listeners]
    assert min(counts) >= max(counts) / 2 > 0


def test_a_thing_that_slips_out_of_view_at_once_has_not_had_its_look():
    def cast(now):
        return [thing(1, 1.2, left=45 * (0.05 < now < 0.5)), thing(2), thing(3)]

    ids, _ = watch(cast, 2.5)
    assert ids[0] == 1 and ids.count(1) >= 24


def test_a_restless_room_does_not_take_the_time_from_people():
    ids, _ = watch(lambda now: [*people(1), *(thing(n, onset=now) for n in (1, 2, 3))], 60)
    assert ids.count(100) > 0.8 * 1800


@pytest.mark.parametrize(("reach", "returns"), [(WIDE, True), (None, False)])
def test_only_with_reach_does_attention_return_to_someone_out_of_view(reach, returns):
    def cast(now):
        return [person(100, left=45 * (now > 1.2)), thing(1, onset=1 if now >= 1 else -math.inf)]

    ids, _ = watch(cast, 3, reach=reach)
    assert (ids[20], ids[35], ids[-1]) == (100, 1, 100 if returns else 1)


def test_what_lies_past_the_reach_is_not_chosen_except_a_face_in_view():
    stiff = Reach(0.1, 0.1, 0.1, 0.1)
    cast = [thing(1, left=20), thing(2, 0.5), person(101, left=60)]
    assert set(watch(cast, 5, reach=stiff, search__period=0)[0]) == {2}
    assert watch([*cast, person(100, left=25)], 1, reach=stiff)[0][-1] == 100


@pytest.mark.parametrize(("lead", "wait"), [(1.1, None), (1.3, 0.8), (2, 0.15)])
def test_without_inhibition_a_rival_needs_a_lead(lead, wait):
    def cast(now):
        return [thing(1), thing(2, strength=lead if now else 0.5)]

    later = watch(cast, 2, attention__inhibition=0)[1][1:]
    assert later == ([pytest.approx(wait, abs=0.04)] if wait else [])


@pytest.mark.parametrize(
    ("strength", "onset", "wait"),
    [(1.3, -9, 0.8), (2, -9, 0.4), (0.7, 0.3, 0.4), (0.5, 0.3, 0.8), (0.7, 0.05, 0.8)],
)
def test_what_interrupts_a_dwell(strength, onset, wait):
    def cast(now):
        return [thing(1), *[thing(2, strength=strength, onset=onset)] * (now >= 0.4)]

    assert watch(cast, 1)[1][1] == pytest.approx(wait, abs=0.04)


def test_ordinary_things_take_turns_fairly_however_many_there_are():
    assert set(watch(things(*[1] * 9), 7.2)[0]) == set(range(1, 10))


def test_things_that_are_no_longer_new_get_long_looks():
    made = list(decisions([thing(n, novel=False) for n in (1, 2, 3)], 60))
    assert {decision.choice.reason for decision in made} == {"rest"}
    assert {decision.choice.id for decision in made} == {1, 2, 3}
    assert sum(decision.shift for decision in made) <= 20


def test_the_speaker_keeps_the_floor_through_a_pause_and_loses_it_to_a_clear_lead():
    def cast(now):
        first = 0.6 * (not 6 < now < 7)
        second = 0.9 if now >= 12 else 0.62 if now > 8 else 0.1
        return [person(100, speaking=first), person(101, speaking=second), *things(1)]

    ids, _ = watch(cast, 20)
    assert set(ids[: 8 * 30]) == {100} and ids[: 12 * 30].count(101) <= 12  # one short glance
    assert set(ids[round(13.1 * 30) : 19 * 30]) == {101}


@pytest.mark.parametrize(("left", "within"), [(0.0, 0.2), (0.15, 0.4)], ids=["silent", "chewing"])
def test_the_floor_passes_at_once_from_someone_who_has_finished(left, within):
    def cast(now):
        first, second = (0.9, 0.0) if now < 3 else (left, 0.9)
        return [person(100, speaking=first), person(101, speaking=second)]

    assert watch(cast, 5)[0].index(101) / 30 == pytest.approx(3, abs=within)


def test_two_who_talk_at_once_are_not_looked_at_by_syllables():
    def cast(now):
        lead = 0.2 * (-1) ** int(2 * now)
        return [person(100, speaking=0.7 + lead), person(101, speaking=0.7 - lead)]

    assert set(watch(cast, 5)[0]) == {100}


def test_an_equal_who_arrives_while_someone_speaks_gets_one_glance():
    late = person(101)
    late = late._replace(track=late.track._replace(born=5, seen=6))
    ids, shifts = watch(lambda now: [person(100, speaking=1), *[late] * (now >= 6)], 15)
    assert len(shifts) == 3 and ids[190] == 101 and ids[-1] == 100


def test_a_mouth_far_behind_the_partner_does_not_take_the_floor():
    ids, _ = watch([person(100), person(101, 0.3, nearness=0.3, speaking=1)], 20)
    assert ids.count(100) > 0.7 * len(ids)


@pytest.mark.parametrize("degrees", [20, 57, 100, 170])
def test_a_search_is_calm_and_covers_the_reach(degrees):
    half, head, path, shifts = math.radians(degrees), [0.0], [], 0

    def reach(_now):
        return Reach(half - head[0], half + head[0], 0, 0)

    for decision in decisions([], 120, 10, reach):
        assert decision.choice.reason == "search"
        shifts += decision.shift
        head[0] += np.clip(bearing(decision.choice.ray, 0)[0], -0.2, 0.2)
        path.append(math.degrees(head[0]))
    assert shifts <= 2 * 20 and np.abs(np.diff(path)).sum() <= 2 * 1000
    assert np.abs(path).max() <= degrees
    held = np.array(path[1:])[np.abs(np.diff(path)) < 0.1][: 200 if degrees <= 100 else None]
    assert all(np.abs(held - spot).min() < 27 for spot in range(-degrees, degrees + 1))


def test_nothing_is_searched_without_reach_or_without_a_period():
    assert not any(decisions([], 2)) and not any(decisions([], 2, reach=WIDE, search__period=0))


@pytest.mark.parametrize("roll", [0, 1.5708, math.pi, -0.4])
def test_bearings_are_those_of_the_robot(roll):
    assert bearing(ray_at(0.7, -0.2, roll), roll) == pytest.approx((0.7, -0.2))
    assert bearing(np.array([0, -0.6, 0.8]), 1.5708) == pytest.approx((-0.6435, 0), abs=1e-4)


def test_a_detection_keeps_its_turns_while_someone_speaks():
    ids, _ = watch([person(100, speaking=1), thing(1, 4)._replace(favoured=True)], 30)
    assert ids.count(1) > ids.count(100) > 0


def test_rest_keeps_to_the_inhibition():
    _, shifts = watch([thing(n, novel=False) for n in (1, 2)], 30, attention__inhibition=30)
    assert len(shifts) == 2


def test_a_head_that_cannot_pan_does_not_wait_for_someone_beside_the_view():
    assert set(watch([person(100, left=45), person(101)], 6, reach=Reach(0, 0, 1, 1))[0]) == {101}


def test_a_head_that_can_only_tilt_still_looks_at_things_to_its_side():
    assert set(watch([thing(1, left=20)], 1, reach=Reach(0, 0, 1, 1))[0]) == {1}


def engaged(id_, weight=3, **scores):
    candidate = person(id_, weight, engaged=1, **scores)
    return candidate._replace(track=candidate.track._replace(born=0, seen=1))


@pytest.mark.parametrize("rate", [5, 30])
@pytest.mark.parametrize("speech", [0, 1])
@pytest.mark.parametrize("count", [1, 3, 6])
def test_nobody_engaged_waits_over_six_seconds_whoever_speaks(count, speech, rate):
    listeners = [engaged(101 + n, (3, 0.3)[n % 2]) for n in range(count)]
    ids, _ = watch([engaged(100, speaking=speech), *listeners, *things(1, 1)], 60, rate)
    assert max(longest_wait(ids, 100 + n, rate) for n in range(count + 1)) <= 6
    assert not speech or ids.count(100) / len(ids) >= 0.95 - 0.09 * count


def test_a_box_does_not_hand_a_speakers_time_to_the_listeners():
    box = thing(1, 4)._replace(favoured=True)
    ids, _ = watch([person(100, speaking=1), person(101), person(102), box], 60)
    assert ids.count(100) > 0.35 * len(ids) > 8 * ids.count(101)


def test_everyone_in_a_class_is_looked_at_while_one_speaks():
    pupils = [person(101 + n, 0.3) for n in range(3)]
    assert set(watch([person(100, speaking=1), *pupils], 45)[0]) == {100, 101, 102, 103}


def test_glances_vary_and_do_so_the_same_way_each_time():
    ids, shifts = watch([person(100), *things(1, 1)], 120)
    gaps = np.diff([time for time in shifts if ids[round(30 * time)] != 100])
    assert gaps.std() > 0.15 * gaps.mean() and gaps.max() < 9 and {1, 2} < set(ids)
    assert watch([person(100), *things(1, 1)], 120)[0] == ids


@pytest.mark.parametrize(("count", "dwell"), [(7, 0.8), (10, 0.8), (2, 3), (2, 12)])
def test_those_who_wait_never_starve_the_partner(count, dwell):
    cast = [engaged(100), *(engaged(101 + n, 0.3) for n in range(count))]
    ids, _ = watch(cast, 90, attention__dwell=dwell)
    assert ids.count(100) > 0.3 * len(ids)
    assert max(longest_wait(ids, one.id) for one in cast) <= 6


def test_a_talking_television_leaves_a_nearer_visitor_their_share():
    ids, _ = watch([engaged(100), engaged(101, 1, nearness=0.6, speaking=1)], 60)
    assert 0.4 < ids.count(100) / len(ids) < 0.6
