"""A good host, in closed loop in real rooms. The bounds are what the manual promises."""

import os
import zlib

import cv2
import numpy as np
import pytest
from scenes import clutter, stream

from saliency_ros.attention.interest.speaking import SPEAKING
from saliency_ros.evaluation.casting import Cast
from saliency_ros.evaluation.scenes.catalogue import SCENES
from saliency_ros.evaluation.visit import Moment, Stage, longest_wait, share
from saliency_ros.geometry.camera import Camera
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.figures import Actor
from saliency_ros.simulation.lobby import Lobby

ONE = (1, 1)
NEVER = (0, 0)
PARTNER = {"share": (0.7, 0.9), "longest wait, s": (0, 2.5)}
POSTER = {"share at first": (0.3, 1), "after 40 s": (0, 0.2)}
SWAYER = {"after 40 s": (0.7, 1)}
FOLLOWED = {"share": (0.8, 1), "held to the end": ONE}
RETURN = {"turned after, s": (0, 1), "back after, s": (0, 2.5), "partner's ids": ONE}
BOUNDS = {
    "visitor": PARTNER,
    "visitor_fixed": PARTNER,
    "equals": {"smaller share": (0.3, 0.5), "longest wait, s": (0, 6)},
    "newcomer": {"glance after, s": (0, 2.5), "back after, s": (0, 2.5), "partner's ids": ONE},
    "poster": POSTER,
    "poster_fixed": POSTER,
    "swayer": SWAYER,
    "swayer_fixed": SWAYER,
    "likenesses": {"person": ONE, "flat": NEVER, "giant": NEVER, "doll": NEVER},
    "crossing": FOLLOWED,
    "occlusion": FOLLOWED,
    "hint": {"on the face after, s": (0, 0.5)},
    "hint_unseen": {
        "found after, s": (0, 1.5),
        "share of the next second": (0.8, 1),
        "back after, s": (0, 5),
        "checks after, s": (0, 30),
        "partner's ids": ONE,
    },
    "hint_empty": RETURN,
    "look_away": RETURN,
    "search": {
        "shifts a minute": (1, 20),
        "degrees a minute": (1, 1000),
        "longest unseen, s": (0, 12),
        "out of reach": NEVER,
    },
    "unseen": {"found after, s": (0, 20)},
    "arrivals": {"longest wait, s": (0, 10)},
    "stiff_neck": {"out of reach": NEVER, "share": (0.7, 1)},
    "no_reach": {"fixations out of view": NEVER},
    "low_rates": {"on nobody, 5 Hz": (0, 0.05), "ids, 5 Hz": (2, 4)},
}
# Most scenes are played in one room, which its name draws. CI plays them in all seven.
ROOMS = 7 if os.environ.get("SALIENCY_ROOMS") == "all" else 1
IN_EVERY_ROOM = ("crossing", "occlusion")  # these are short, and depend most on who plays
CASES = [(name, turn) for name in BOUNDS for turn in range(7 if name in IN_EVERY_ROOM else ROOMS)]


@pytest.mark.parametrize(("name", "turn"), CASES)
def test_scene(data, name, turn):
    rooms = sorted((data / "rooms").iterdir())
    room = rooms[(zlib.crc32(name.encode()) + turn) % len(rooms)]
    figures = SCENES[name](Stage(room, Cast(data / "figures"), Settings()))
    missed = [key for key, (low, high) in BOUNDS[name].items() if not low <= figures[key] <= high]
    assert not missed, f"{room.name}: {figures}"


def test_nobody_who_only_sways_is_taken_to_speak(data):
    figures = iter(Cast(data / "figures").figures("front", 28, seed=0))
    camera = Camera.from_fov(640, 480, 1.05)
    for room in sorted((data / "rooms").iterdir()):
        panorama = cv2.imread(str(room))
        for way in range(4):
            actor = Actor.standing("a", next(figures), 90 * way + 10, (1.2, 1.8)[way % 2])
            lobby = Lobby(panorama, [actor], camera, seed=way)
            results = stream([lobby.shot(n / 30, way * np.pi / 2).bgr for n in range(120)])
            speaking = [person.speaking for result in results for person in result.people]
            assert max(speaking, default=0) < SPEAKING, (room.name, way)


def test_shares_and_waits_are_counted_to_both_ends():
    def moments(whom):
        return [Moment(n / 2, np.zeros(2), None, on, {}, {}) for n, on in enumerate(whom)]

    assert share(moments("abba"), "a") == 0.5
    waits = [longest_wait(moments(whom), "a") for whom in ("aaaa", "abba", "bbba", "abbb", "bbbb")]
    assert waits == [0, 1, 1.5, 1.5, 2]


def test_the_command_plays_a_users_own_room_and_figures(saliency, tmp_path):
    cv2.imwrite(str(tmp_path / "room.png"), clutter((256, 512)))
    arguments = ("eval", tmp_path / "room.png", "--figures", tmp_path, "--out", tmp_path / "out")
    code, output = saliency(*arguments)
    assert code == 2 and "front must hold at least 3" in output
    for view in ("front", "back", "side"):
        (tmp_path / view).mkdir()
        for n in range(3):
            cv2.imwrite(str(tmp_path / f"{view}/{n}.png"), np.full((60, 12, 4), 200, np.uint8))
    code, output = saliency(*arguments, "--scene", "party")
    assert code == 2 and "no scene party" in output and "visitor" in output
    assert saliency(*arguments, "--scene", "no_reach", "--fps", 2)[0] == 0
    rows = (tmp_path / "out/scenes.csv").read_text().splitlines()
    assert rows == ["scene,room,measure,value", "no_reach,room.png,fixations out of view,0.000"]
