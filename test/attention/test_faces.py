"""What attention makes of a head's direction, and of what the reader finds in a face."""

import math
from functools import partial
from itertools import cycle

import numpy as np
import pytest
from puppets import Puppet, perform, person_at
from scenes import RED

from saliency_ros.attention.interest.speaking import SPEAKING
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.people.reader import Changes

SITTER = Puppet(160)


def talking(_puppet):
    return Changes(lips=0.8)


def test_a_person_has_the_direction_of_their_head(monkeypatch):
    (person,) = perform(monkeypatch, lambda now: [SITTER._replace(yaw=0.8, pitch=-0.3)], 1)[
        -1
    ].people
    assert (person.head_yaw, person.head_pitch) == pytest.approx((0.8, -0.3))
    assert 0.6 < person.facing < 0.8


def test_the_reader_refines_the_direction_only_of_faces_that_it_can_see(monkeypatch):
    near, small = SITTER._replace(glance=0.3), Puppet(50, size=18, shirt=RED, glance=0.3)
    for result in perform(monkeypatch, lambda now: [near, small], 1):
        assert person_at(result, near).head_yaw == pytest.approx(0.3)
        assert person_at(result, small).head_yaw == 0


def test_lips_that_move_less_than_anothers_are_no_speech_but_two_may_speak_at_once(monkeypatch):
    other = Puppet(50, shirt=RED)

    def speaking(own, others):
        def reader(puppet):
            return Changes(lips=own if puppet == SITTER else others)

        result = perform(monkeypatch, lambda now: [SITTER, other], 2, 25, reader=reader)[-1]
        return person_at(result, SITTER).speaking >= SPEAKING

    assert speaking(0.25, 0) and speaking(0.25, 0.25) and not speaking(0.25, 0.6)


def test_no_speech_is_read_from_frames_too_far_apart(monkeypatch):
    assert (
        not perform(monkeypatch, lambda now: [SITTER], 3, 3, reader=talking)[-1].people[0].speaking
    )


def test_a_doubtful_head_that_faces_the_camera_yields_to_a_sure_one_in_profile(monkeypatch):
    doubtful, sure = Puppet(80, score=0.55), Puppet(240, shirt=RED, yaw=1.5)
    result = perform(monkeypatch, lambda now: [doubtful, sure], 2)[-1]
    assert result.people == [person_at(result, sure), person_at(result, doubtful)]


def test_a_back_that_wavers_about_a_half_turn_never_faces_the_camera(monkeypatch):
    results = perform(monkeypatch, lambda now: [SITTER._replace(yaw=3 * (-1) ** int(5 * now))], 3)
    assert min(abs(result.people[0].head_yaw) for result in results) > 2.99


def test_a_model_without_a_direction_gives_none_but_its_faces_speak(monkeypatch):
    (person,) = perform(
        monkeypatch, lambda now: [SITTER._replace(yaw=math.nan)], 2, reader=talking
    )[-1].people
    assert math.isnan(person.head_yaw) and math.isnan(person.head_pitch)
    assert person.facing == 0.5 and person.speaking > 0.9


@pytest.mark.parametrize(
    "unread",
    [Puppet(8, shirt=RED), Puppet(50, shirt=RED, yaw=2.5), Puppet(50, size=18, shirt=RED)],
    ids=["cut by the frame", "from behind", "too small"],
)
def test_no_speech_is_read_where_no_mouth_can_be_seen(monkeypatch, unread):
    result = perform(monkeypatch, lambda now: [SITTER, unread], 2, reader=talking)[-1]
    assert person_at(result, SITTER).speaking > 0.9
    assert person_at(result, unread).speaking == 0


def test_nobody_speaks_from_afar_or_while_walking(monkeypatch):
    walker = perform(monkeypatch, lambda now: [Puppet(60 + 70 * now)], 2.5, reader=talking)[
        -1
    ].people[0]
    narrow = {"camera__horizontal_fov": 0.4}
    far = perform(monkeypatch, lambda now: [SITTER], 2, reader=talking, **narrow)[-1].people[0]
    assert walker.speaking < 0.05 and far.speaking == 0


@pytest.mark.parametrize("changes", [Changes(lids=1), Changes(pose=1)], ids=["blinks", "nods"])
def test_only_lips_can_speak(monkeypatch, changes):
    results = perform(monkeypatch, lambda now: [SITTER], 3, rate=25, reader=lambda _: changes)
    assert max(result.people[0].speaking for result in results) < SPEAKING


@pytest.mark.parametrize(("rate", "least", "most"), [(3, 6, 6), (10, 17, 20), (60, 20, 27)])
def test_a_face_is_read_about_ten_times_a_second_at_the_most(monkeypatch, rate, least, most):
    read = []
    perform(
        monkeypatch, lambda now: [SITTER], 2, rate, reader=lambda p: read.append(p) or Changes()
    )
    assert least <= len(read) <= most


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "lasting", "alive"),
    [
        (Changes(lids=1), 1, True),
        (Changes(pose=0.7), 3, True),
        (Changes(pose=0.7), 1, False),
        (Changes(0.2, 0.2, 0.2), 20, False),
    ],
    ids=["blinks", "turns", "a flicker", "noise"],
)
def test_a_face_that_stays_in_place_lives_by_its_own_changes(monkeypatch, changes, lasting, alive):
    answers = cycle([changes] * lasting + [Changes()] * (20 - lasting))
    (person,) = perform(monkeypatch, lambda now: [SITTER], 21, 5, reader=lambda _: next(answers))[
        -1
    ].people
    assert person.engagement > 0.3 if alive else person.engagement == 0


@pytest.mark.slow
def test_a_face_that_only_the_cameras_travel_moves_is_a_poster(monkeypatch):
    def walking(now, _results, axis=0):
        pose = np.eye(4)
        pose[axis, 3] = 0.015 * math.sin(3 * now)
        return {"pose": pose}

    def script(now):
        return [SITTER._replace(u=160 - 2.2 * math.sin(3 * now))]

    assert perform(monkeypatch, script, 22, 5, walking)[-1].people[0].engagement == 0
    assert perform(monkeypatch, script, 22, 5)[-1].people[0].engagement > 0.3
    bobbing = partial(walking, axis=1)  # this explains no sway to the side
    assert perform(monkeypatch, script, 22, 5, bobbing)[-1].people[0].engagement > 0.3


def test_no_face_is_read_while_the_camera_turns_fast(monkeypatch):
    monkeypatch.setattr(Scene, "steady", False)
    assert not perform(monkeypatch, lambda now: [SITTER], 1, reader=talking)[-1].people[0].speaking
