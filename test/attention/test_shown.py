"""Things that people hold up, and what is not shown."""

import math

import cv2
import naive
import numpy as np
import puppets
import pytest
from puppets import Puppet, perform
from scenes import BLUE, RED, clutter, near, noisy, stream

from saliency_ros.attention.sensing.foreignness import measure_foreignness
from saliency_ros.people.reader import Changes

HOLDER = Puppet(120, size=40)


def holding(monkeypatch, place, script=lambda now: [HOLDER], colour=RED, seconds=6, **changes):
    """`place` gives the middle of a card at a time, or None. The holder speaks."""
    draw = puppets.drawn

    def drawn(seen, n):
        image = draw(seen, n)
        if at := place(n / 15):
            corners = np.rint([np.subtract(at, 18), np.add(at, 18)]).astype(int).tolist()
            cv2.rectangle(image, *map(tuple, corners), colour, cv2.FILLED)
        return image

    monkeypatch.setattr(puppets, "drawn", drawn)
    return perform(monkeypatch, script, seconds, reader=lambda _: Changes(0.8, 1), **changes)


def reasons(results):
    return [result.fixation.reason for result in results]


def raised(u):
    return lambda now: now >= 2 and (u, max(220 - 200 * (now - 2), 130))


@pytest.mark.parametrize("u", [120, 210], ids=["before the body", "beside it"])
def test_a_raised_card_gets_a_look_within_a_second_and_then_shares_with_the_face(monkeypatch, u):
    results = holding(monkeypatch, raised(u), seconds=7.5)
    first = reasons(results).index("shown")
    assert 30 <= first <= 45 and near(results[first + 8].fixation, (u, 130), 12)
    assert 0.3 < reasons(results[first:]).count("shown") / len(results[first:]) < 0.7
    assert set(reasons(results[first:])) == {"shown", "person"}
    card = results[first].fixation.id
    assert all(card in {target.id for target in result.targets} for result in results[first:90])


@pytest.mark.parametrize(
    "script",
    [
        lambda now: [HOLDER._replace(score=0 if 2.5 <= now < 2.7 else 0.9)],
        lambda now: [HOLDER._replace(u=np.interp(now, (1.5, 2), (120, 160)))],
        lambda now: [Puppet(165, 60, size=25, yaw=3), HOLDER],
    ],
    ids=["missed for a moment", "leaning", "before someone's back"],
)
def test_a_card_is_shown_by_someone_who_has_arrived_and_is(monkeypatch, script):
    assert 30 <= reasons(holding(monkeypatch, raised(135), script, seconds=4)).index("shown") <= 45


@pytest.mark.parametrize(("u", "sway"), [(120, 10), (120, 15), (140, 15)])
def test_a_card_that_hides_the_holders_shirt_leaves_them_their_id(monkeypatch, u, sway):
    results = holding(monkeypatch, lambda now: raised(u + sway * math.sin(4 * now))(now), seconds=4)
    assert len({person.id for result in results for person in result.people}) == 1
    assert "shown" in reasons(results)


def test_attention_comes_back_to_a_card_that_is_held_still(monkeypatch):
    results = holding(monkeypatch, raised(210), seconds=9)
    assert reasons([result for result in results if result.fixation.shift]).count("shown") >= 2


def test_a_card_that_is_waved_from_the_start_is_shown(monkeypatch):
    results = holding(monkeypatch, lambda now: (200 + 20 * math.sin(4 * now), 110), seconds=2)
    assert "shown" in reasons(results)


def test_a_card_that_stays_put_is_soon_no_longer_shown_and_one_that_never_moved_never(monkeypatch):
    assert "shown" not in reasons(holding(monkeypatch, raised(210), seconds=12)[150:])
    monkeypatch.undo()
    assert "shown" not in reasons(holding(monkeypatch, lambda now: (210, 130), seconds=3))


def test_a_sleeve_is_not_shown(monkeypatch):
    assert "shown" not in reasons(holding(monkeypatch, raised(210), colour=BLUE, seconds=4))


@pytest.mark.parametrize("speed", [25, 40, 60, 120])
def test_someone_who_arrives_shows_neither_clothes_nor_the_room_behind(monkeypatch, speed):
    def script(now):
        return [HOLDER._replace(u=min(40 + speed * now, 180) + 5 * math.sin(3 * now), shirt=RED)]

    assert "shown" not in reasons(holding(monkeypatch, lambda now: None, script, seconds=6))


def test_a_walkers_bag_is_not_shown(monkeypatch):
    def script(now):
        return [HOLDER._replace(u=40 + 60 * now)]

    assert "shown" not in reasons(
        holding(monkeypatch, lambda t: (100 + 60 * t, 170), script, RED, 3)
    )


def test_a_back_shows_nothing_and_nobody_does_without_a_weight(monkeypatch):
    turned = holding(monkeypatch, raised(210), lambda now: [HOLDER._replace(yaw=3)], seconds=4)
    monkeypatch.undo()
    unweighted = holding(monkeypatch, raised(210), seconds=4, people__weight=0)
    assert "shown" not in reasons(turned + unweighted)


def test_working_hands_come_before_a_dark_sliver_at_the_edge():
    def table(n):
        image = clutter((480, 640), depth=3) + np.uint8([0, 10, 20])
        image[100:380, :16] = 35
        for x in (250, 380):
            centre = round(x + 6 * math.sin(n / 3 + x)), round(330 + 5 * math.cos(n / 4 + x))
            cv2.ellipse(image, centre, (45, 30), x, 0, 360, (110, 130, 175), cv2.FILLED)
        return noisy(image, n % 5, 2)

    results = stream(map(table, range(45)))
    assert all(result.fixation.u > 200 for result in results)


@pytest.mark.parametrize("seed", range(3))
def test_foreignness(seed):
    random = np.random.RandomState(seed)
    colours, backdrop = random.uniform(0, 30, (2, 9, 12, 3)).astype(np.float32)
    familiar = random.uniform(0, 30, (seed * 2, 3)).astype(np.float32)
    found = (random.rand(9, 12) < 0.7).astype(np.float32)
    expected = naive.foreignness(colours, backdrop, seed, familiar, 6.0) * found
    measure_foreignness(colours, backdrop, seed, familiar, 6.0, found)
    assert found.any() and found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("steering", [{"hint": (-0.15, 0, 1)}, {"task": (0, 0.3, 1)}], ids=str)
def test_a_card_gets_its_look_during_a_streamed_voice_or_a_task(monkeypatch, steering):
    results = holding(monkeypatch, raised(210), seconds=6, steer=lambda *_: steering)
    assert "shown" in reasons(results)


def test_a_card_with_a_detectors_box_is_one_target(monkeypatch):
    def boxed(now, _results):
        at = raised(210)(now)
        return {"detections": [(at[0] - 18, at[1] - 18, 36, 36, 1)] if at else []}

    assert set(reasons(holding(monkeypatch, raised(210), steer=boxed))) == {"person", "detection"}


def test_someone_who_passes_behind_is_not_shown(monkeypatch):
    def script(now):
        return [Puppet(330 - 60 * now, size=20, shirt=RED), HOLDER]

    assert "shown" not in reasons(holding(monkeypatch, lambda now: None, script, seconds=3))
