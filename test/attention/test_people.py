"""People in a room, through the shipped network."""

from contextlib import ExitStack

import cv2
import numpy as np
import pytest
from scenes import clutter, discs, near, panning, play, settings, share, shifts, stream

from saliency_ros import Attention
from saliency_ros.attention.interest.speaking import SPEAKING
from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.evaluation.behaviour import played, score_footage, score_heads
from saliency_ros.evaluation.datasets import Dataset
from saliency_ros.frames.frame import Frame
from saliency_ros.parameters.settings import Settings
from saliency_ros.people.finder import Finder
from saliency_ros.recordings.sources import open_source
from saliency_ros.simulation.head import Head
from saliency_ros.simulation.room import room_scene

FACES = [(202, 200), (428, 210)]


@pytest.fixture(scope="module")
def scene():
    pytest.importorskip("skimage")
    return room_scene()


@pytest.fixture(scope="module")
def room(scene):
    return Head(scene).look()


def people(result):
    return sorted((target for target in result.targets if target.person), key=lambda t: t.u)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: image,
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
        lambda image: image // 10,
        lambda image: cv2.GaussianBlur(image, (0, 0), 2.5),
        lambda image: np.pad(image, ((0, 0), (0, 640), (0, 0)), "edge"),
    ],
    ids=["plain", "grey", "dim", "blurred", "wide"],
)
def test_a_single_photo_has_its_fixation_on_a_head(room, spoil):
    result = play([spoil(room)])[0]
    assert result.fixation.person and near(result.fixation, FACES[0], 25)
    assert all(any(near(found, face, 25) for face in FACES) for found in people(result))


@pytest.mark.slow
def test_people_get_the_time_and_the_room_a_glance(room):
    results = stream([room] * 100, 10)
    assert 0.8 <= share(results, *FACES, pixels=25) < 1
    assert min(share(results, face, pixels=25) for face in FACES) > 0.25
    assert 3 <= len(shifts(results)) <= 7


def test_a_body_is_part_of_its_person(room):
    assert [
        t for t in play([room])[0].targets if not t.person and 60 < t.u < 560 and t.v < 400
    ] == []


def test_a_person_outlasts_one_missed_run(room):
    hidden = room.copy()
    hidden[120:260, 130:270] = room[:140, 200:340]
    results = stream([room] * 4 + [hidden] * 2 + [room] * 4, 10)
    assert shifts(results) == [0]


def test_a_bias_forbids_or_favours_a_person(room):
    for levels, first in (([128, 0], 0), ([0, 128], 1), ([255, 128], 0), ([128, 255], 1)):
        bias = np.repeat([levels], 8, 1).astype(np.uint8)
        assert near(Attention().step(room, 1, bias=bias).fixation, FACES[first], 25)


def test_a_box_around_a_person_favours_the_head(room):
    result = Attention().step(room, 1, detections=[(310, 150, 200, 270, 0.9)])
    assert result.fixation.person and near(result.fixation, FACES[1], 25)


def test_heads_are_carried_along_between_runs(scene):
    images = [image for _, image in panning(scene, [(8, 4)], 20)]
    once, always = (play(images, learned__rate=rate)[-1] for rate in (0.1, 30))
    assert [target.id for target in people(once)] == [target.id for target in people(always)]
    assert all(near(a, b[:2], 12) for a, b in zip(people(once), people(always), strict=True))


def test_a_walking_head_is_followed_and_a_vanished_one_is_dropped(room):
    images = [np.full_like(room, 195) for _ in range(45)]
    for n, image in enumerate(images):
        image[400:] = clutter((80, 640))
        if n < 25:
            image[130:400, 14 * n : 14 * n + 230] = room[130:400, 81:311]
    results = play(images)
    assert all(near(results[n].fixation, (121 + 14 * n, 200), 18) for n in range(25))
    assert shifts(results[:25]) == [0]
    assert not people(results[-1])


def test_it_runs_at_its_rate_and_not_at_all_without_a_weight(monkeypatch):
    runs, look = [], Finder.look
    monkeypatch.setattr(Finder, "look", lambda *given: runs.append(1) or look(*given))
    play([discs((80, 100))] * 32)
    assert len(runs) == 6
    assert near(
        play([discs((80, 100))], learned__weight=0, people__weight=0)[0].fixation, (80, 100)
    )
    assert len(runs) == 6


def test_idle_time_and_a_reused_buffer_change_nothing(scene):
    images = [image for _, image in panning(scene, [(8, 4)], 14)]
    pipeline, attention, buffer, rows = Pipeline(), Attention(), images[0].copy(), []
    for n, image in enumerate(images):
        buffer[:] = image
        ours = attention.step(buffer, 1 + n / 25)
        buffer[:] = 0
        theirs = pipeline.step(Frame(image, 10**9 + n * 4 * 10**7), settings())
        pipeline.idle()
        rows.append(ours.fixation[:2] == theirs.fixation[:2])
        assert np.array_equal(ours.map, theirs.map)
    assert all(rows)


def test_nobody_in_the_clips_of_people_shows_anything(saliency, data, tmp_path):
    clips = sorted((data / "people").glob("*.mp4"))
    assert clips
    for clip in clips:
        assert saliency("run", clip, "--out", tmp_path / clip.stem)[0] == 0
        assert "shown" not in (tmp_path / clip.stem / "fixations.csv").read_text(), clip.name


def test_a_worker_under_a_helmet_is_a_person_because_he_walks(data):
    pytest.importorskip("av")
    assert score_footage(data / "people/workers.mp4", Settings(), None)["frames with a head"] > 0.7


def test_held_out_crowds(data):
    crowd = Dataset(data / "crowd", held_out=True)
    figures = score_heads(((cv2.imread(str(p)), crowd.heads(p)) for p in crowd.images), Settings())
    assert min(figures["first on a head"], figures["near an edge"]) >= 0.9
    assert figures["time on heads"] >= 0.75


def test_real_people_are_followed_without_jumps(data):
    pytest.importorskip("av")
    for path in (data / "people").iterdir():
        assert score_footage(path, Settings(), None)["jumps without a shift"] == 0


@pytest.fixture(scope="module")
def visitors(data):
    """Each frame's people in view and events, while six visitors stand with their backs turned."""
    pytest.importorskip("av")
    with ExitStack() as stack:
        items = open_source(data / "people/one_by_one.mp4", stack).items
        results = played((item.load() for item in items), Settings())
        return [([one for one in r.people if one.in_view], r.events) for r in results]


def test_backs_do_not_speak(visitors):
    everyone = [person for people, _ in visitors for person in people]
    assert np.median([person.facing for person in everyone]) < 0.15
    assert np.mean([person.speaking >= SPEAKING for person in everyone]) <= 0.02


def test_a_woman_with_long_black_hair_stays_listed(visitors):
    assert all(people for people, _ in visitors[1020:1180])


def test_each_visitor_arrives_and_leaves_once_and_no_back_is_engaged(visitors):
    assert [event.kind for _, events in visitors for event in events] == ["arrived", "left"] * 6
