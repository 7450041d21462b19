"""The search for people, with a neck and a body but without pictures."""

import itertools
import math
from collections import deque
from typing import NamedTuple

import numpy as np
import pytest
from scenes import settings

from saliency_ros import Attention
from saliency_ros.attention.choosing import alertness
from saliency_ros.attention.choosing.chooser import Chooser
from saliency_ros.attention.choosing.follow import FollowPolicy
from saliency_ros.attention.interest.engagement import Scores
from saliency_ros.attention.interest.rating import Candidate
from saliency_ros.attention.sensing.observations import Observation, Source
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.tracking.track import Mark, Place, Track
from saliency_ros.attention.tracking.tracker import Ids
from saliency_ros.geometry.camera import Camera
from saliency_ros.geometry.rotations import head_rotation, yaw_pitch
from saliency_ros.motion.egomotion import Egomotion
from saliency_ros.motion.movement import Movement
from saliency_ros.motion.view import View
from saliency_ros.simulation.ideal_neck import IdealNeck

VIEW = View(Camera.from_fov(640, 480, math.radians(60)))
RATE = 10
IN_VIEW = 27  # degrees to either side
UNTIL_REST = 300  # seconds


class Seen(NamedTuple):
    """Something at a yaw of the room in degrees, or else wherever the camera points."""

    id: int
    yaw: float | None = None
    source: Source = Source.REGION
    onset: float = -math.inf
    credible: bool = True


class Step(NamedTuple):
    yaw: float  # of the camera in the room, in degrees
    reason: str | None
    shift: bool
    aim: np.ndarray | None  # the fixation's yaw and pitch in the room, in degrees


class Robot:
    def __init__(self, **changes):
        ids = Ids()
        ids.last = 10**6
        self.chooser = Chooser(ids, FollowPolicy())
        self.settings = settings(**changes)
        self.neck = IdealNeck(1.0, 0.5)
        self.camera = np.eye(3)
        self.frames = 0
        self.miss = 0.0  # radians by which the neck ends beside its goal
        self.reaches = deque(maxlen=1)  # attention is told the oldest

    def play(self, seconds, seen=lambda now: [], body=lambda now: 0, way=None, light=lambda _: 60):
        """`body` gives the body's yaw, and `way` is the yaw towards which it walks, in degrees."""
        return [self._step(seen, body, way, light) for _ in range(round(seconds * RATE))]

    def _step(self, seen, body, way, light):
        now = self.frames / RATE
        before = self.camera
        self.camera = head_rotation(math.radians(body(now)), 0) @ self.neck.rotation
        travel = np.zeros(3) if way is None else 0.1 / RATE * self._ray(way)
        movement = Movement(VIEW, 1 / RATE, Egomotion(self.camera.T @ before, -travel))
        small = np.full((2, 2, 3), light(now), np.uint8)
        scene = Scene(now, None, small, None, 0.0, np.eye(3), None, movement, None, self.settings)
        known = [self._candidate(each, now) for each in seen(now)]
        candidates = [c for c in known if c.track.source is not Source.HINT]
        self.reaches.append(self.neck.reach)
        self.chooser.set_reach(self.reaches[0], now)
        decision = self.chooser.choose(scene, [c.track for c in known], candidates, False)
        if decision:
            self.neck.aim(head_rotation(self.miss, 0) @ decision.choice.ray)
        self.frames += 1
        self.neck.advance(self.frames / RATE)
        yaw = math.degrees(yaw_pitch(self.camera[:, 2])[0])
        if not decision:
            return Step(yaw, None, False, None)
        aim = np.degrees(yaw_pitch(self.camera @ decision.choice.ray))
        return Step(yaw, decision.choice.reason, decision.shift, aim)

    def _ray(self, yaw):
        return self.camera.T @ head_rotation(math.radians(yaw), 0)[:, 2]

    def _candidate(self, seen, now):
        ray = np.array([0, 0, 1.0]) if seen.yaw is None else self._ray(seen.yaw)
        place = Place(in_view=ray[2] > math.cos(math.radians(30)))
        last = Observation(ray, (0.05, 0.05), 1)
        marks = {Source.HINT: Mark(1, now + 1)} if seen.source is Source.HINT else {}
        track = Track(seen.id, seen.source, last, -9, now, ray, place=place, onset=seen.onset)
        head = seen.source is Source.HEAD
        scores = Scores({"nearness": 0.8}, credible=seen.credible)
        return Candidate(track._replace(marks=marks), 3 if head else 1, 1, head, True, scores)


def waits(steps, seconds):
    """Return, for each arrival in the first seconds and within reach, the time until it is seen.

    Someone is seen once they have been in view for half a second.
    """
    yaws = np.array([step.yaw for step in steps])
    found = []
    for bearing in range(-57, 58, 3):
        in_view = np.abs(yaws - bearing) < IN_VIEW
        seen = np.flatnonzero(np.convolve(in_view, np.ones(RATE // 2), "valid") == RATE // 2)
        arrivals = np.arange(seconds * RATE)
        found.append(np.append(seen, math.inf)[seen.searchsorted(arrivals)] - arrivals)
    return np.array(found) / RATE + 0.5


def turned(steps):
    return np.abs(np.diff([step.yaw for step in steps])).sum()


def share_near(steps, yaw):
    return np.mean([abs(step.yaw - yaw) < IN_VIEW for step in steps])


@pytest.mark.parametrize("way", [None, 0, 40, 180])
def test_whoever_arrives_within_reach_is_soon_in_view(way):
    found = waits(Robot().play(60, way=way), 45)
    assert np.median(found) <= 4 and np.percentile(found, 99) <= 10


@pytest.mark.parametrize("period", [8, 15, 40])
def test_the_period_sets_the_pace(period):
    found = waits(Robot(search__period=period).play(3 * period), 2 * period)
    assert period / 2 < found.max() < period


@pytest.mark.parametrize("way", [0, 40])
def test_a_walk_favours_the_way_ahead(way):
    assert share_near(Robot().play(40, way=way), way) > 0.6 > share_near(Robot().play(40), way)


def test_a_look_stays_in_the_room_while_the_body_sways():
    steps = Robot().play(30, body=lambda now: 5 * math.sin(5 * now))
    pairs = itertools.pairwise(steps)
    strays = [abs(b.aim[0] - a.aim[0]) for a, b in pairs if not b.shift]
    assert np.mean(strays) < 0.25  # the body turns by 1.6° in the mean
    assert sum(step.shift for step in steps) <= 12


def test_looks_at_one_place_are_level_and_raised_in_turn():
    steps = Robot().play(60)
    held = [a.aim[1] for a, b in itertools.pairwise(steps) if b.shift and a.yaw > 40]
    assert min(held) < -6 and max(held) > -3


def test_a_head_that_misses_each_look_goes_on_searching():
    robot = Robot()
    robot.miss = 0.15
    steps = robot.play(60)
    assert sum(step.shift for step in steps[30 * RATE :]) >= 6


def test_things_that_keep_moving_do_not_hold_up_the_search():
    steps = Robot().play(60, seen=lambda now: [Seen(1 + int(now), onset=int(now))])
    assert any(step.reason == "salient" for step in steps)
    assert waits(steps, 40).max() < 20


def test_a_thing_that_starts_to_move_gets_attention_at_once():
    robot = Robot()
    robot.play(4)
    assert robot.play(0.1, seen=lambda now: [Seen(1, onset=4)])[0].reason == "salient"


def test_a_long_wait_is_spent_on_a_thing_there_and_delays_no_look():
    plain, furnished = Robot(), Robot()
    steps = furnished.play(240, seen=lambda now: [Seen(1, 45), Seen(2, -45)])
    assert "salient" not in {step.reason for step in steps[:600]}
    assert "salient" in {step.reason for step in steps}
    assert turned(steps) == pytest.approx(turned(plain.play(240)), rel=0.15)


@pytest.mark.parametrize("yaw", [-10, 0, 10])
def test_a_doubtful_head_that_is_seen_in_passing_gets_a_proper_look(yaw):
    robot = Robot()
    robot.play(1.5)
    while abs(robot.play(0.1)[0].yaw - yaw) > IN_VIEW:
        pass
    steps = robot.play(6, seen=lambda now: [Seen(1, yaw, Source.HEAD, credible=False)])
    assert 3 * share_near(steps[: 3 * RATE], yaw) >= 1.5 and share_near(steps[RATE:], yaw) < 0.8


def test_a_shape_that_flickers_like_a_head_does_not_hold_up_the_search():
    steps = Robot().play(60, lambda now: [Seen(1 + int(now), 40, Source.HEAD, credible=False)])
    assert waits(steps, 40).max() < 15


def test_an_empty_room_is_searched_ever_more_slowly_and_then_not_at_all():
    robot = Robot()
    minutes = [robot.play(60, seen=lambda now: [Seen(1, 0)]) for _ in range(7)]
    degrees = list(map(turned, minutes))
    assert degrees[0] > 1.5 * degrees[3] > 0 and sum(degrees) < 3000
    assert not any(step.reason for minute in minutes[5:] for step in minute)


SIGNS = {
    "movement": {"seen": lambda now: [Seen(1, onset=UNTIL_REST)] * (now < UNTIL_REST + 1)},
    "hint": {"seen": lambda now: [Seen(1, 0, Source.HINT)] * (now < UNTIL_REST + 1)},
    "person": {"seen": lambda now: [Seen(1, None, Source.HEAD)] * (now < UNTIL_REST + 1)},
    "light": {"light": lambda now: 100},
    "turn": {"body": lambda now: 20 * min(now - UNTIL_REST, 1)},
    "walk": {"way": 0},
}


@pytest.mark.parametrize("sign", SIGNS)
def test_a_sign_of_life_ends_the_rest(sign):
    robot = Robot()
    assert robot.play(UNTIL_REST)[-1].reason is None
    steps = robot.play(12, **SIGNS[sign])
    assert steps[RATE].reason and np.ptp([step.yaw for step in steps]) > 80


def test_what_ends_the_rest_is_looked_at_before_the_room():
    robot = Robot()
    robot.play(UNTIL_REST)
    assert {step.reason for step in robot.play(1, **SIGNS["movement"])} == {"salient"}


def test_a_turn_of_the_neck_that_the_reach_tells_late_is_no_sign_of_life():
    robot = Robot()
    robot.reaches = deque(maxlen=3)
    assert robot.play(UNTIL_REST)[-1].reason is None


def test_the_window_that_the_head_turns_to_is_no_sign_of_life():
    robot = Robot()
    steps = robot.play(UNTIL_REST, light=lambda now: 120 + 100 * robot.neck.angles[0])
    assert steps[-1].reason is None


def test_noise_in_the_dark_is_no_sign_of_life_but_a_light_is(monkeypatch):
    monkeypatch.setattr(alertness, "_PATIENCE", 2.0)
    monkeypatch.setattr(alertness, "_PERIODS", 0)
    attention = Attention(**{"people.weight": 0, "learned.weight": 0})
    random = np.random.RandomState(0)
    fixations = []
    for n in range(45):
        image = random.normal(8 if n < 40 else 90, 3, (120, 160, 3)).clip(0).astype(np.uint8)
        fixations.append(attention.step(image, 1 + n / RATE, reach=(1, 1, 0.5, 0.5)).fixation)
    assert fixations[10].reason == fixations[-1].reason == "search"
    assert not any(fixations[33:40])
