"""Ids that stay on one person, and ranges and poses that are not believed blindly."""

import cv2
import numpy as np
import puppets
import pytest
from puppets import Puppet, drawn, perform, person_at
from scenes import BLUE, GREEN, RED, clutter, discs, near, play, shifts, stream, wall

from saliency_ros.attention.sensing.observations import Observation, Report, Source
from saliency_ros.attention.tracking.tracker import Ids, Tracker
from saliency_ros.geometry.bearings import ray_at
from saliency_ros.geometry.camera import Camera
from saliency_ros.geometry.rotations import head_rotation
from saliency_ros.motion.egomotion import STILL, Egomotion
from saliency_ros.motion.movement import Movement
from saliency_ros.motion.view import View
from saliency_ros.people.finder import LIKELY


def ids_on(results, script, index, rate=15):
    found = (person_at(result, script(n / rate)[index]) for n, result in enumerate(results))
    return {person.id for person in found if person}


@pytest.mark.slow
@pytest.mark.parametrize("rate", [5, 15, 30])
@pytest.mark.parametrize("shirt", [BLUE, RED])
def test_two_who_cross_keep_their_ids(monkeypatch, rate, shirt):
    def script(now):
        front = Puppet(40 + 80 * now)
        behind = Puppet(280 - 80 * now, 66, 26, shirt)
        return [behind._replace(score=0.9 * (abs(front.u - behind.u) > 25)), front]

    results = perform(monkeypatch, script, 3, rate)
    first, last = (
        [person_at(results[n], puppet).id for puppet in script(n / rate)]
        for n in (rate // 2, 3 * rate - 1)
    )
    assert first == last


def test_a_covered_head_does_not_go_along_with_the_one_before_it(monkeypatch):
    def script(now):
        front = Puppet(60 + 60 * now, size=33, shirt=RED)
        return [Puppet(160, score=0.9 * (abs(front.u - 160) > 20)), front]

    def steer(now, results):
        return {"follow": person_at(results[0], Puppet(160)).id} if results else {}

    results = perform(monkeypatch, script, 3, 30, steer, learned__rate=2)
    assert all(near(result.fixation, (160, 70), 3) for result in results[25:])


def test_someone_who_stopped_while_in_doubt_does_not_walk_on_when_missed(monkeypatch):
    def script(now):
        score = 0.9 if now < 1.5 else LIKELY if now < 3.5 else 0
        return [Puppet(40 + 70 * min(now, 1.5), score=score)]

    results = perform(monkeypatch, script, 4, 30)
    assert all(near(result.fixation, (145, 70), 10) for result in results[100:])


def test_someone_else_in_the_same_place_gets_a_new_id(monkeypatch):
    def script(now):
        return [Puppet(160, shirt=BLUE if now < 1 else RED, score=0.9 * (not 1 <= now < 2))]

    results = perform(monkeypatch, script, 3)
    assert results[10].people[0].id != results[-1].people[0].id


def test_of_two_lost_lookalikes_neither_gives_its_id_to_one_who_appears_between(monkeypatch):
    def script(now):
        return [Puppet(130), Puppet(190)] if now < 1 else [Puppet(160)] * (now > 2.4)

    results = perform(monkeypatch, script, 3)
    assert results[-1].fixation.id not in {person.id for person in results[10].people}


def test_a_walker_is_kept_up_with_between_the_runs_of_the_network(monkeypatch):
    def script(now):
        return [Puppet(60, size=45), Puppet(120 + 90 * now, 60, 24, RED)]

    results = perform(monkeypatch, script, 2, 30)
    assert all(person_at(r, script(n / 30)[1]) for n, r in enumerate(results) if n > 3)
    assert len(ids_on(results, script, 1, 30)) == 1


def test_at_two_frames_a_second_no_fixation_stays_where_someone_has_left(monkeypatch):
    results = perform(monkeypatch, lambda now: [Puppet(100 + 30 * now)] * (now < 3), 5, 2)
    assert len({result.fixation.id for result in results[:6]}) == 1
    assert not any(result.fixation and result.fixation.person for result in results[6:])


def test_a_doubtful_head_begins_no_person_and_keeps_one_up_only_for_a_while(monkeypatch):
    assert not perform(monkeypatch, lambda now: [Puppet(160, score=LIKELY)], 1)[-1].people
    results = perform(monkeypatch, lambda now: [Puppet(160, score=1 if now < 1 else LIKELY)], 6, 5)
    assert results[18].people[0].in_view and not results[-1].people[0].in_view


def test_a_ray_sent_back_as_a_request_leaves_the_person_their_id(monkeypatch):
    def script(now):
        return [Puppet(60 + 80 * now)]

    def steer(_now, results):
        return {"look_at": results[-1].fixation.ray} if len(results) == 8 else {}

    results = perform(monkeypatch, script, 2.5, steer=steer)
    asked = results[20].fixation
    assert (asked.reason, asked.person) == ("request", False)
    assert ids_on(results, script, 0) == {results[0].fixation.id} == {results[-1].fixation.id}
    assert asked.id != results[0].fixation.id


@pytest.mark.parametrize("later", [1, 4])
def test_a_detection_where_someone_stood_is_not_that_person(monkeypatch, later):
    def steer(now, _results):
        return {"detections": [(140, 50, 40, 40, 1)]} if now >= 1 + later else {}

    results = perform(monkeypatch, lambda now: [Puppet(160)] * (now < 1), 1.3 + later, 10, steer)
    found = results[-1].fixation
    assert (found.reason, found.person) == ("detection", False)
    assert found.id != results[0].fixation.id


def test_a_thing_keeps_its_id_while_a_detection_comes_and_goes():
    box = {"detections": [(64, 84, 32, 32, 1)]}
    results = stream([discs((80, 100))] * 25, 10, lambda n: box if n == 5 else {})
    assert shifts(results) == [0]
    assert [results[n].fixation.reason for n in (4, 5, 24)] == ["salient", "detection", "salient"]


def test_a_range_ends_soon_after_its_readings():
    def depth(n):
        return {"depth": np.full((30, 40), 2.0 * (n < 5))}

    ranges = [result.fixation.range for result in stream([discs((160, 120))] * 20, 30, depth)]
    assert ranges[:7] == pytest.approx([2] * 7, 0.01)
    assert ranges[16:] == [None] * 4


@pytest.mark.parametrize("background", [wall(), clutter(depth=6)], ids=["bare", "textured"])
@pytest.mark.parametrize(("turn", "travel"), [(0.3, 0), (0.05, 0), (0, 0.5), (2, 5)])
@pytest.mark.parametrize("pattern", ["once", "to and fro"])
def test_a_pose_that_jumps_under_a_still_picture_is_not_believed(background, turn, travel, pattern):
    places = [(80, 100), (240, 100), (160, 190)]
    image = discs(places[0], (*places[1], BLUE), (*places[2], GREEN), background=background)
    other = np.eye(4)
    other[:3] = np.c_[head_rotation(turn, 0), (travel, 0, 0)]

    def pose(n):
        return {"pose": other if (n >= 10 if pattern == "once" else n % 3 == 1) else np.eye(4)}

    results = stream([image] * 20, 30, pose, learned__weight=0, people__weight=0)
    assert all(any(near(result.fixation, at, 3) for at in places) for result in results)
    assert len({target.id for result in results for target in result.targets}) == 3
    assert "disagrees with the picture" in results[10].frame.notes["pose"]
    assert "pose" not in results[0].frame.notes


def test_targets_lists_many_more_than_a_dozen_things():
    spots = [(25 + 45 * x, 25 + 47 * y) for x in range(7) for y in range(5)]
    result = play([discs(*spots, radius=7)], learned__weight=0, people__weight=0)[0]
    assert len(result.targets) == len(spots)


@pytest.mark.parametrize(
    ("metres", "wall_at", "person"),
    [(2, 3, True), (2, 2.2, True), (2, 2, False), (0.6, 3, False), (6, 8, False)],
    ids=["real", "leaning on the wall", "flat", "doll", "giant"],
)
def test_with_depth_a_flat_or_wrongly_sized_face_is_no_person(monkeypatch, metres, wall_at, person):
    depth = np.full((240, 320), float(wall_at))
    depth[55:85, 145:175] = depth[85:, 130:190] = metres
    results = perform(monkeypatch, lambda now: [Puppet(160)], 1, steer=lambda *_: {"depth": depth})
    assert {bool(result.people) for result in results} == {person}


def test_a_box_stays_a_target_when_the_head_in_it_is_lost(monkeypatch):
    def script(now):
        return [Puppet(160, score=0.9 * (now < 1))]

    box = {"detections": [(120, 45, 80, 150, 0.95)]}
    results = perform(monkeypatch, script, 3, 10, lambda *_: box)
    assert results[5].fixation.person and not results[-1].fixation.person
    assert {result.fixation.reason for result in results[16:]} == {"detection"}


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_after_a_gap_someone_else_in_the_same_place_gets_a_new_id(monkeypatch, rate):
    def script(now):
        return [Puppet(160, shirt=BLUE if now < 2 / rate else RED)]

    results = perform(monkeypatch, script, 3 / rate, rate)
    assert results[2].fixation.person and results[2].fixation.id != results[1].fixation.id


def test_whoever_strolls_out_of_the_view_is_soon_forgotten(monkeypatch):
    results = perform(monkeypatch, lambda now: [Puppet(280 + 25 * now)], 4, 10)
    assert results[10].people and not results[-1].people


def test_a_box_keeps_its_id_when_the_detector_misses_a_frame():
    def boxes(n):
        return {"detections": [] if n % 5 == 4 else [(100, 100, 40, 40, 1)]}

    assert len({r.fixation.id for r in stream([wall()] * 14, 10, boxes) if r.fixation}) == 1


@pytest.mark.parametrize(("sightings", "kept"), [(1, False), (2, True)])
def test_a_head_that_the_camera_turns_from_is_kept_once_it_was_seen_twice(sightings, kept):
    view = View(Camera.from_fov(640, 480, 1.05))
    head = Observation(np.array([0, 0, 1.0]), (0.04, 0.04), 0.9, appearance=np.zeros(6))
    turn = Egomotion(head_rotation(0.7, 0), np.zeros(3))
    tracker = Tracker(Ids())
    for n in range(25):
        tracker.predict(n / 5, Movement(view, 0.2, turn if n == sightings else STILL))
        tracker.update(Report(Source.HEAD, [head] * (n < sightings), 0.2))
        tracker.forget(recall=0)
    assert bool(tracker.tracks) == kept


@pytest.mark.parametrize("gains", [(1, 0.4), (0.4, 1), (1, 0.6, 0.3, 0.6, 1, 1.4)])
def test_one_face_in_changing_light_keeps_one_id(monkeypatch, gains):
    def lit(people, n):
        gain = gains[n * len(gains) // 60]
        return cv2.convertScaleAbs(drawn(people, n) * (gain, gain, gain**0.7))

    monkeypatch.setattr(puppets, "drawn", lit)
    results = perform(monkeypatch, lambda now: [Puppet(100 + 20 * now)], 4)
    assert len({person.id for result in results for person in result.people}) == 1


def watched(bearings, camera=STILL):
    """Return the track of a head that is seen at these bearings, five times a second."""
    view = View(Camera.from_fov(640, 480, 1.05))
    tracker = Tracker(Ids())
    for n, left in enumerate(bearings):
        head = Observation(ray_at(left, 0, 0), (0.04, 0.04), 0.9, appearance=np.zeros(6))
        tracker.predict(n / 5, Movement(view, 0.2, camera))
        tracker.update(Report(Source.HEAD, [head], 0.2))
    (track,) = tracker.tracks
    return track


def test_someone_who_has_crossed_the_view_and_stopped_is_standing():
    assert watched([*np.linspace(-0.45, 0.45, 20), *[0.45] * 15]).pace < 0.05


def test_a_track_follows_a_surprise_more_closely_from_a_camera_that_travels():
    def lag(camera):
        return np.linalg.norm(watched([0] * 9 + [0.02], camera).ray - ray_at(0.02, 0, 0))

    assert lag(Egomotion(np.eye(3), np.array([0, 0, -0.03]))) < lag(STILL) / 2


def test_a_box_around_a_person_and_a_thing_is_about_the_person():
    view = View(Camera.from_fov(640, 480, 1.05))
    head = Observation(ray_at(0, 0.2, 0), (0.04, 0.04), 0.9, appearance=np.zeros(6))
    thing = Observation(ray_at(0, 0, 0), (0.04, 0.04), 2, appearance=np.zeros(3))
    tracker = Tracker(Ids())
    tracker.predict(0, Movement(view, 0.2))
    tracker.update(Report(Source.REGION, [thing], 0.2, np.full(view.grid.shape, -1)))
    tracker.update(Report(Source.HEAD, [head], 0.2))
    tracker.update(Report(Source.DETECTION, [thing._replace(extent=(0.1, 0.3))], 1))
    assert [track.source for track in tracker.tracks if track.marks] == [Source.HEAD]


def test_after_a_long_gap_even_a_lookalike_in_the_same_place_is_a_stranger(monkeypatch):
    results = perform(monkeypatch, lambda now: [Puppet(160)], 0.4, 10, stamps=[1, 1.1, 9, 9.1])
    assert results[-1].people[0].id != results[0].people[0].id


def test_one_head_that_may_be_either_of_two_in_sight_is_no_third_person(monkeypatch):
    def script(now):
        return [Puppet(160)] if 1.1 < now < 1.3 else [Puppet(145), Puppet(175)]

    results = perform(monkeypatch, script, 2, 5)
    assert len({person.id for result in results for person in result.people}) == 2
