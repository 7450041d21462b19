"""No work is done where nothing has changed, and nothing is noticed later for that."""

import math

import cv2
import numpy as np
import pytest
from puppets import FOCAL, Puppet, perform
from scenes import RED, clutter, discs, noisy, stream, wall

from saliency_ros.attention.sensing import schedule, senses
from saliency_ros.geometry.rotations import head_rotation
from saliency_ros.motion import odometry, sight
from saliency_ros.people.finder import Finder

ROOM = clutter(depth=10)
STILL_FRAMES = 20


def filmed(draw, count):
    """The room stays empty for a while, and then `draw` gets the frames that have passed since."""
    for n in range(count):
        image = ROOM.copy()
        if n >= STILL_FRAMES:
            draw(image, n - STILL_FRAMES)
        yield noisy(image, n % 7, 2)


def counted(monkeypatch, module, name):
    calls = []
    function = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(1) or function(*given))
    return calls


def test_a_still_room_needs_no_odometry_and_few_surveys(monkeypatch):
    fits = counted(monkeypatch, odometry, "follow_corners")
    surveys = counted(monkeypatch, senses, "prioritise")
    results = stream(filmed(lambda *_: None, 60))
    assert not fits and len(surveys) <= 11
    assert all(result.fixation for result in results)


def test_a_bare_wall_without_any_target_needs_few_surveys_too(monkeypatch):
    surveys = counted(monkeypatch, senses, "prioritise")
    assert not any(result.fixation for result in stream(noisy(wall(), n, 2) for n in range(60)))
    assert len(surveys) <= 11


def test_an_empty_still_room_needs_the_network_seldom(monkeypatch):
    looks = counted(monkeypatch, Finder, "look")
    stream(filmed(lambda *_: None, 150))
    assert len(looks) <= 10  # of the 25 that `learned.rate` allows


def test_people_who_move_before_a_still_camera_need_no_odometry_and_few_surveys(monkeypatch):
    fits = counted(monkeypatch, odometry, "follow_corners")
    flows = counted(monkeypatch, senses.Senses, "measure_motion")
    results = perform(monkeypatch, lambda now: [Puppet(160 + 4 * math.sin(5 * now))], 2, 30)
    assert not fits and len(flows) <= 12
    assert all(result.people for result in results)


@pytest.mark.parametrize("pixels", [0.03, 0.1, 0.5])
def test_a_slow_turn_from_rest_is_not_lost(pixels):
    wide = clutter((240, 400))
    shifts = [(1, 0, -pixels * max(n - 10, 0), 0, 1, 0) for n in range(130)]
    results = stream(cv2.warpAffine(wide, np.reshape(m, (2, 3)), (320, 240)) for m in shifts)
    turned = np.linalg.multi_dot([result.rotation for result in results[::-1]])
    assert abs(turned[0, 2]) == pytest.approx(120 * pixels / FOCAL, rel=0.25)


def test_a_pose_that_drifts_under_a_still_picture_is_not_believed():
    def drifting(n):
        pose = np.eye(4)
        pose[:3, :3] = head_rotation(math.radians(0.7 * n), 0)
        return {"pose": pose}

    results = stream([clutter()] * 50, steer=drifting)
    turned = np.linalg.multi_dot([result.rotation for result in results[::-1]])
    assert abs(turned[0, 2]) < math.radians(2) and any("pose" in r.frame.notes for r in results)


def test_things_come_back_at_once_when_their_boxes_end_in_a_still_room():
    def boxes(n):
        return {"detections": [(64, 84, 32, 32, 1), (224, 84, 32, 32, 1)] * (n < 70)}

    results = stream([discs((80, 100), (240, 100))] * 80, steer=boxes)
    assert all(len(result.targets) == 2 for result in results[72:])


def test_a_bias_on_every_frame_of_a_fast_camera_hides_no_motion():
    images = [discs((60 + n / 2, 120), background=ROOM) for n in range(60)]
    results = stream(images, 120, lambda n: {"bias": np.full((4, 4), 128, np.uint8)})
    assert results[-1].motion.max() > 0.3


def test_a_pose_that_has_been_right_needs_corners_only_for_surveys(monkeypatch):
    def turning(n):
        pose = np.eye(4)
        pose[:3, :3] = head_rotation(-n / FOCAL, 0)
        return {"pose": pose}

    fits = counted(monkeypatch, odometry, "follow_corners")
    wide = clutter((240, 400))
    results = stream((wide[:, n : n + 320] for n in range(40)), steer=turning)
    assert len(fits) <= 24 and not any(result.frame.notes for result in results)
    assert max(result.motion.max() for result in results) < 0.1


def test_a_plain_thing_that_keeps_moving_before_a_bare_wall_keeps_its_motion():
    results = stream([noisy(discs((60 + 2 * n, 128), (160, 60)), n % 5) for n in range(30)])
    assert min(result.motion.max() for result in results[10:]) > 0.5


EVENTS = {
    "newcomer": lambda image, _: cv2.circle(image, (200, 120), 12, RED, cv2.FILLED),
    "small mover": lambda image, n: cv2.circle(image, (200 + n, 120), 4, (0, 0, 0), cv2.FILLED),
    "slow change": lambda image, n: cv2.circle(image, (200, 120), 14, (128, 128, 128 + 2 * n), -1),
}


@pytest.mark.parametrize("event", EVENTS)
def test_what_happens_is_noticed_as_soon_as_if_every_frame_differed(monkeypatch, event):
    def noticed_at():
        results = stream(filmed(EVENTS[event], STILL_FRAMES + 60))[STILL_FRAMES:]
        return next(
            n
            for n, result in enumerate(results)
            if any(185 < target.u < 265 and abs(target.v - 120) < 10 for target in result.targets)
        )

    sparing = noticed_at()
    monkeypatch.setattr(schedule, "_NOW_AND_THEN", 0.04)
    monkeypatch.setattr(sight, "_NOISE", -1)
    assert sparing <= noticed_at() + 1  # surveys come every other frame, in either phase


def test_a_pose_that_turns_is_believed_before_a_bare_wall():
    def turning(n):
        pose = np.eye(4)
        pose[:3, :3] = cv2.Rodrigues(np.array((0, 0.01 * n, 0)))[0]
        return {"pose": pose}

    results = stream([np.full_like(ROOM, 120)] * 10, steer=turning)
    assert [result.rotation[2, 0] for result in results[1:]] == pytest.approx([0.01] * 9, abs=1e-4)


def test_a_bias_counts_at_once_in_a_still_room():
    bias = np.full((24, 32), 128, np.uint8)
    bias[:, :16] = 0
    results = stream(filmed(lambda *_: None, 11), steer=lambda n: {"bias": bias} if n == 8 else {})
    assert results[7].priority.grid[:, :30].any() and not results[10].priority.grid[:, :30].any()
