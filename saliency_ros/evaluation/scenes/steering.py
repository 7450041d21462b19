"""Following an id, taking a hint, and coming back afterwards."""

import math

import numpy as np

from saliency_ros.evaluation.visit import Stage, Visit, ids_of, share
from saliency_ros.frames.frame import Follow, Hint, Request
from saliency_ros.simulation.figures import Actor, Figure, Waypoint

_ASIDE = 55.0  # degrees: a place that is out of view while the robot looks ahead
_VAGUE = 10.0  # degrees by which a hint is off


def crossing(stage: Stage) -> dict[str, float]:
    """The one who is followed passes behind a walker, and then behind someone who stands."""
    side = stage.side
    followed, other = stage.figures("side", 2)
    oncoming = (Waypoint(1.5, -8 * side, 2.4), Waypoint(4.5, 45 * side, 2.6))
    actors = [
        Actor("other", other, oncoming),
        Actor.standing("near", stage.figures("front", 1)[0], -20 * side, 1.8),
    ]
    return _follow(stage, followed, actors)


def occlusion(stage: Stage) -> dict[str, float]:
    """The one who is followed passes behind a pillar, which hides the head for 0.7 s."""
    stone = np.full((250, 40, 4), (150, 160, 165, 255), np.uint8)
    pillar = Figure(stone, height=2.5, head=(20, 249), head_level=0.01, flat=True)
    actors = [
        Actor.standing("pillar", pillar, -5 * stage.side, 1.8),
        Actor.standing("near", stage.figures("front", 1)[0], -22 * stage.side, 2.2),
    ]
    return _follow(stage, stage.figures("side", 1)[0], actors)


def _follow(stage: Stage, figure: Figure, others: list[Actor]) -> dict[str, float]:
    path = (Waypoint(1.5, 18 * stage.side, 3.2), Waypoint(5.5, -42 * stage.side, 3.4))
    visit = Visit(stage, [Actor("followed", figure, path), *others])
    visit.until(lambda moment: moment.id_of("followed"), 1.5)
    followed = visit.moments[-1].id_of("followed")
    if followed is None:
        return {"share": 0.0, "held to the end": False}
    visit.steer(Follow(followed))
    moments = visit.play(7 - visit.time)
    visible = [moment for moment in moments if not moment.heads["followed"].hidden]
    last = moments[-1]
    held = last.on == "followed" and last.fixation is not None and last.fixation.id == followed
    return {"share": share(visible, "followed"), "held to the end": held}


def hint(stage: Stage) -> dict[str, float]:
    """A voice comes from beside the partner, heard 10° too far out and then 10° too far in."""
    visit = _with_partner(stage, other_at=25 * stage.side)
    delays = []
    for error in (_VAGUE, -_VAGUE):
        visit.until_on("partner", 5)
        visit.play(0.5)
        visit.steer(Hint(visit.direction((25 + error) * stage.side)))
        delays.append(visit.until_on("other", 3))
        visit.play(1)
    return {"on the face after, s": max(delays)}


def hint_unseen(stage: Stage) -> dict[str, float]:
    """A voice comes from someone out of view, whom the robot should later remember."""
    visit = _with_partner(stage, other_at=_ASIDE * stage.side)
    visit.steer(Hint(visit.direction((_ASIDE - _VAGUE) * stage.side)))
    found = visit.until_on("other", 3)
    stay = visit.play(1)
    back = visit.until_on("partner", 10)
    check = visit.until_on("other", 30)
    visit.play(1)
    return {
        "found after, s": found,
        "share of the next second": share(stay, "other"),
        "back after, s": back,
        "checks after, s": check,
        "partner's ids": ids_of(visit.moments, "partner"),
        "other's ids": ids_of(visit.moments, "other"),
    }


def hint_empty(stage: Stage) -> dict[str, float]:
    """A noise comes from where nobody is."""
    visit = _with_partner(stage)
    visit.steer(Hint(visit.direction(_ASIDE * stage.side)))
    return _away_and_back(visit)


def look_away(stage: Stage) -> dict[str, float]:
    """A request turns the head until the partner is out of view."""
    visit = _with_partner(stage)
    visit.steer(Request(visit.direction(_ASIDE * stage.side)))
    return _away_and_back(visit)


def _with_partner(stage: Stage, other_at: float | None = None) -> Visit:
    partner, other = stage.figures("front", 2)
    actors = [Actor.standing("partner", partner, 0, 1.2)]
    if other_at is not None:
        actors.append(Actor.standing("other", other, other_at, 2.5))
    visit = Visit(stage, actors)
    visit.play(3)
    return visit


def _away_and_back(visit: Visit) -> dict[str, float]:
    nearly = math.radians(_ASIDE - 1.5 * _VAGUE)
    away = visit.until(lambda moment: abs(moment.angles[0]) > nearly, 3)
    back = visit.until_on("partner", 6)
    return {
        "turned after, s": away,
        "back after, s": back,
        "share of the next 2 s": share(visit.play(2), "partner"),
        "partner's ids": ids_of(visit.moments, "partner"),
    }
