"""Engagement, habituation, following and hints, through the Python API."""

import math
import pickle

import cv2
import numpy as np
import puppets
import pytest
from puppets import FOCAL, Puppet, perform, person_at, share_of
from scenes import BLUE, GREEN, RED, clutter, discs, near, shifts, still, stream

from saliency_ros import Attention, InputError
from saliency_ros.attention.interest import engagement
from saliency_ros.attention.interest.cue import Cue, Reading
from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.frames.frame import Follow, Frame
from saliency_ros.parameters.settings import Settings

NEAR, FAR = Puppet(90, size=48), Puppet(250, 60, 22, RED)
REACH = (1.0, 1.0, 0.5, 0.5)


def swaying(puppet, now):
    return puppet._replace(u=puppet.u + 0.07 * puppet.size * math.sin(1.6 * now))


def towards(puppet, off_degrees=0):
    """A level direction, as a microphone array gives it."""
    angle = math.atan((puppet.u - 160) / FOCAL) + math.radians(off_degrees)
    return math.sin(angle), 0, math.cos(angle)


def at(seconds, **steering):
    return lambda now, _results: steering if abs(now - seconds) < 1e-6 else {}


def engagements(result, *cast):
    return [person_at(result, puppet).engagement for puppet in cast]


def test_people_are_listed_by_nearness_and_facing(monkeypatch):
    cast = [Puppet(50, size=45), Puppet(160, size=25), Puppet(260, size=25, yaw=math.pi)]
    result = perform(monkeypatch, lambda now: cast, 1)[-1]
    assert result.people == [person_at(result, puppet) for puppet in cast]
    assert [person.facing for person in result.people] == [1, 1, 0]
    assert all(p.in_view and 0 < p.engagement < 1 and p.speaking < 0.2 for p in result.people)
    assert (result.fixation.reason, result.fixation.id) == ("person", result.people[0].id)


def test_depth_says_who_is_near_whatever_the_size_of_the_head(monkeypatch):
    child, adult = Puppet(80, size=32), Puppet(240, size=36)
    depth = np.full((240, 320), 5.0)
    depth[50:, 60:100], depth[50:, 220:260] = 1.2, 2.2
    results = perform(monkeypatch, lambda now: [child, adult], 1, steer=lambda *_: {"depth": depth})
    assert results[-1].people[0] == person_at(results[-1], child)


def test_coming_closer_adds_engagement(monkeypatch):
    def script(now):
        return [Puppet(80, size=30), Puppet(240, size=30 / (1 + 0.4 * (2 - now)))]

    standing, coming = engagements(perform(monkeypatch, script, 2)[-1], *script(2))
    assert coming > standing


def test_waving_adds_engagement(monkeypatch):
    cast = [Puppet(70), Puppet(220)]
    with_a_waving_hand(monkeypatch)
    quiet, waving = engagements(perform(monkeypatch, lambda now: cast, 2, 30)[-1], *cast)
    assert waving > quiet + 0.05


def test_a_new_cue_takes_a_function_and_a_line(monkeypatch):
    def on_the_right(head, _moment, _last):
        return Reading(float(head.ray[0] > 0))

    monkeypatch.setattr(engagement, "CUES", (*engagement.CUES, Cue("right", 1.0, on_the_right)))
    result = perform(monkeypatch, lambda now: [NEAR, FAR], 1)[-1]
    assert near(result.fixation, FAR)


@pytest.mark.slow
def test_a_face_that_never_stirs_loses_interest_and_regains_it_when_it_does(monkeypatch):
    poster = Puppet(160)
    results = perform(monkeypatch, lambda t: [swaying(poster, t) if t > 30 else poster], 35, 5)
    assert share_of(results[:25], poster) > 0.7
    assert share_of(results[110:150], poster) < 0.2
    assert share_of(results[160:], poster) > 0.7


@pytest.mark.slow
def test_someone_who_only_sways_keeps_the_time(monkeypatch):
    results = perform(monkeypatch, lambda now: [swaying(Puppet(160), now)], 40, 5)
    assert share_of(results[125:], Puppet(160)) > 0.7


@pytest.mark.slow
def test_an_unchanging_room_grows_calm_until_something_appears():
    room = [(80, 100), (240, 100, BLUE), (160, 190, GREEN)]
    images = still(discs(*room), 200) + still(discs(*room, (160, 40)), 3)
    results = stream(images, 5, learned__weight=0, people__weight=0, attention__inhibition=1)
    assert len(shifts(results[:50])) >= 10
    assert len(shifts(results[100:200])) <= 20 / 3
    assert near(results[-1].fixation, (160, 40))


def test_follow_holds_an_id_above_all_but_a_request_until_it_is_told(monkeypatch):
    def steer(now, results):
        if len(results) == 10:
            return {"follow": person_at(results[-1], FAR).id}
        steps = {30: {"hint": towards(NEAR)}, 40: {"look_at": (0, 0.3, 1)}, 70: {"follow": 0}}
        return steps.get(len(results), {"detections": [(150, 180, 30, 30, 1)]} if now < 3 else {})

    results = perform(monkeypatch, lambda now: [FAR, NEAR], 8, 10, steer)
    reasons = [result.fixation.reason for result in results]
    assert set(reasons[10:40] + reasons[53:70]) == {"follow"} and reasons[40] == "request"
    followed = results[10].fixation.id
    assert near(results[69].fixation, FAR) and near(results[-1].fixation, NEAR)
    assert results[69].following == f"following {followed}"
    assert results[70].following == f"stopped following {followed}: told to"


def test_follow_outlasts_an_occlusion_and_ends_when_the_target_is_forgotten(monkeypatch):
    def script(now):
        return [Puppet(40 + 60 * now)] * (now < 1.5 or 2.5 < now < 3.5)

    def steer(_now, results):
        return {"follow": results[-1].fixation.id} if len(results) == 3 else {}

    results = perform(monkeypatch, script, 8, 10, steer)
    assert shifts(results[:45]) == [0]
    assert near(results[22].fixation, (172, 70), 15) and near(results[34].fixation, (244, 70))
    assert "forgotten" in results[-1].following


def test_an_unknown_id_is_refused_by_name_and_changes_nothing():
    attention, image = Attention(), discs((80, 100))
    known = attention.step(image, 1).fixation.id
    attention.step(image, 1.1, follow=known)
    with pytest.raises(InputError, match="cannot follow 77"):
        attention.step(image, 1.2, follow=77)
    assert attention.step(image, 1.3).fixation.reason == "follow"
    result = Pipeline().step(Frame(image), Settings(), [Follow(77)])
    assert "77" in result.frame.notes["follow"] and result.fixation.reason == "salient"


@pytest.mark.parametrize("error", [-10, 10])
def test_a_hint_goes_to_the_face_that_lies_that_way_at_once(monkeypatch, error):
    results = perform(monkeypatch, lambda now: [FAR, NEAR], 5, 10, at(1, hint=towards(FAR, error)))
    assert near(results[9].fixation, NEAR) and near(results[-1].fixation, NEAR)
    assert all(near(r.fixation, FAR) and r.fixation.reason == "hint" for r in results[10:30])


def test_a_hint_at_nobody_gets_one_glance_however_often_it_is_repeated(monkeypatch):
    def steer(now, _results):
        return {"hint": towards(FAR)} if now >= 1 else {}

    results = perform(monkeypatch, lambda now: [swaying(NEAR, now)], 7, 10, steer)
    glance = [n for n, result in enumerate(results) if result.fixation.reason == "hint"]
    assert glance == list(range(10, glance[-1] + 1)) and 5 <= len(glance) <= 12
    assert results[glance[-1] + 1].fixation.id == results[0].fixation.id


def test_a_glance_stays_with_the_person_whom_it_finds(monkeypatch):
    def script(now):
        return [FAR._replace(score=0.9 * (now > 1.4)), NEAR]

    results = perform(monkeypatch, script, 4, 10, at(1, hint=towards(FAR, -8)))
    assert not results[11].fixation.person
    assert all(near(r.fixation, FAR) and r.fixation.person for r in results[17:35])


def test_a_hint_is_a_bearing_as_the_robot_stands(monkeypatch):
    high, low = Puppet(160, 30, 24), Puppet(160, 200, 24, RED)
    steer = at(1, hint=(0, 0.3, 1))  # on its side, the image's bottom is the robot's left
    results = perform(monkeypatch, lambda now: [high, low], 1.2, 10, steer, camera__roll=1.5708)
    assert near(results[-1].fixation, low) and results[-1].fixation.reason == "hint"


def test_a_search_needs_a_recent_reach():
    image = cv2.GaussianBlur(clutter(), (0, 0), 2)
    results = stream([image] * 32, 10, lambda n: {"reach": REACH} if n < 22 else {})[12:]
    assert results[5].fixation.reason == "search" and results[5].fixation.ray[2] < math.cos(0.53)
    assert results[5].fixation.id in {target.id for target in results[5].targets}
    assert all(r.fixation.reason == "salient" for r in results[16:])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"follow": -1}, "id"),
        ({"follow": 1.5}, "id"),
        ({"follow": "1"}, "id"),
        ({"hint": (0, 0, 0)}, "not zero"),
        ({"hint": (1, 0)}, "x, y, z"),
        ({"hint": "left"}, "only numbers"),
        ({"reach": (1, 1)}, "left, right, up, down"),
        ({"reach": (57, 57, 29, 29)}, "radians"),
        ({"reach": (1, 1, 1, math.nan)}, "radians"),
        ({"reach": (-1, -1, 1, 1)}, "no direction"),
        ({"detections": 5}, "left, top, width, height, score"),
        ({"intrinsics": (None,) * 4}, "intrinsics"),
        ({"pose": [[1, 0, 0, 0], [0, 1]]}, "rows of one length"),
        ({"depth": [[1], [1, 2]]}, "depth"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Attention().step(discs((80, 100)), 1, **arguments)


def test_two_empty_places_that_take_turns_do_not_hold_the_head(monkeypatch):
    def steer(now, results):
        return {"hint": towards(FAR, 20 * (len(results) // 5 % 2))} if now >= 1 else {}

    results = perform(monkeypatch, lambda now: [swaying(NEAR, now)], 9, 10, steer)
    assert share_of(results[50:], NEAR) > 0.7 and len(shifts(results)) <= 7


def test_a_streamed_voice_that_jitters_between_two_faces_does_not_dither(monkeypatch):
    cast, errors = (
        [Puppet(125, yaw=1.5), Puppet(195, shirt=RED)],
        np.random.RandomState(0).uniform(-10, 10, 70),
    )
    results = perform(
        monkeypatch,
        lambda now: cast,
        7,
        10,
        lambda _, done: {"hint": towards(cast[1], errors[len(done)])},
    )
    assert len(shifts(results)) <= 2 and share_of(results, cast[1]) > 0.8


def test_someone_who_is_hidden_stays_listed(monkeypatch):
    results = perform(monkeypatch, lambda now: [NEAR] * (now < 1), 5, 10)
    (seen,), (hidden,) = results[9].people, results[22].people
    assert (hidden.id, hidden.in_view) == (seen.id, False) and not results[-1].people
    assert 0 < hidden.engagement < seen.engagement


@pytest.mark.parametrize(
    "steering",
    [
        {"detections": [(225, 45, 50, 120, 0.95)]},
        {"bias": np.repeat([[128, 255]], 8, 1).astype("B")},
    ],
    ids=["detection", "bias"],
)
def test_steering_outweighs_engagement(monkeypatch, steering):
    results = perform(monkeypatch, lambda now: [FAR, NEAR], 10, 5, lambda *_: steering)
    assert share_of(results, FAR) > 0.7


def test_a_result_pickles_and_does_not_print_anyones_colours(monkeypatch):
    result = perform(monkeypatch, lambda now: [NEAR], 0.2)[-1]
    assert pickle.loads(pickle.dumps(result)).people[0].id == result.fixation.id
    assert "appearance" not in repr(result)


def test_a_voice_is_heard_beside_a_place_where_nobody_was():
    voices = {0: (0, 0, 1), 25: (math.tan(math.radians(22)), 0, 1)}
    results = stream([discs((40, 100))] * 27, 10, lambda n: {"hint": voices.get(n)})
    assert [results[n].fixation.reason for n in (0, 24, 25)] == ["hint", "salient", "hint"]


def with_a_waving_hand(monkeypatch):
    draw, hand = puppets.drawn, clutter((20, 14), 2, 120)

    def drawn(seen, n):
        image, left = draw(seen, n), round(seen[-1].u + 42 + 12 * math.sin(n / 2.5))
        image[55:75, left : left + 14] = hand
        return image

    monkeypatch.setattr(puppets, "drawn", drawn)


@pytest.mark.parametrize(
    ("script", "waves"),
    [
        (lambda now: [Puppet(160)], True),
        (lambda now: [Puppet(160, yaw=2)], False),
        (lambda now: [Puppet(60 + 70 * now)], False),
    ],
    ids=["standing", "turned away", "walking"],
)
def test_only_someone_who_stands_and_faces_the_robot_waves(monkeypatch, script, waves):
    with_a_waving_hand(monkeypatch)
    (scores,) = perform(monkeypatch, script, 2, 30)[-1]._scores.values()
    assert (scores.of("waving") > 0.1) == waves


def test_a_place_where_nobody_was_is_heard_again_once_someone_stands_there(monkeypatch):
    def script(now):
        return [swaying(FAR, now)] * (now > 3) + [swaying(NEAR, now)]

    results = perform(monkeypatch, script, 5, 10, lambda *_: {"hint": towards(FAR)})
    assert [results[n].fixation.reason for n in (25, 40)] == ["person", "hint"]


def test_a_head_that_the_frame_cuts_is_looked_at_where_it_can_be_seen(monkeypatch):
    fixation = perform(monkeypatch, lambda now: [Puppet(160, v=-4, size=60)], 1)[-1].fixation
    assert fixation.person and fixation.v == pytest.approx(0)
    assert FOCAL * fixation.ray[1] / fixation.ray[2] == pytest.approx(-119.5, abs=0.5)


@pytest.mark.parametrize("furthest", [-35, -60])
def test_the_fixation_does_not_jump_to_someone_who_comes_back_into_view(monkeypatch, furthest):
    def script(now):
        return [Puppet(min(furthest + 120 * abs(now - 2.8), 100), 100, 60)]

    def steer(now, results):
        return {"follow": results[-1].people[0].id} if now == 1 else {}

    fixations = [result.fixation for result in perform(monkeypatch, script, 4.5, 15, steer)[15:]]
    rays = np.array([fixation.ray for fixation in fixations])
    assert len({fixation.id for fixation in fixations}) == 1
    assert np.degrees(np.linalg.norm(np.diff(rays, axis=0), axis=1)).max() < 6.1


def test_a_robot_that_travels_tells_a_new_voice_from_one_that_it_has_long_heard(monkeypatch):
    def steer(now, _results):
        pose = np.eye(4)
        pose[2, 3] = now
        return {"pose": pose, "hint": towards(Puppet(160), -10 if now < 3 else 15)}

    fixation = perform(monkeypatch, lambda now: [], 3.3, 10, steer)[-1].fixation
    assert fixation.reason == "hint" and fixation.ray[0] > 0.2


def test_a_request_that_moves_on_is_followed_at_once():
    points = [(0, 0, 1)] * 10 + [None] * 8 + [(0.13, 0, 1)]
    results = stream([discs((80, 100))] * 19, 10, lambda n: {"look_at": points[n]})
    assert shifts(results) == [0] and results[-1].fixation.ray[0] > 0.125
