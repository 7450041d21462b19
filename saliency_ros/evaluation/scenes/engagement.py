"""Who gets attention's time: the near and facing, the new, and the living."""

from dataclasses import replace

import numpy as np

from saliency_ros.evaluation.visit import Mount, Stage, Visit, ids_of, longest_wait, share
from saliency_ros.simulation.figures import Actor, Waypoint, poster_of

_SETTLED = 1.0  # seconds after which everyone in view should be known


def visitor(stage: Stage, mount: Mount = Mount.HEAD) -> dict[str, float]:
    """A visitor faces the robot at 1.2 m, among two backs, a passer-by and a poster."""
    side = stage.side
    near, printed = stage.figures("front", 2)
    first_back, second_back = stage.figures("back", 2)
    to_and_fro = tuple(Waypoint(7.0 * n, 45 * side * (-1) ** n, 5.5) for n in range(6))
    actors = [
        Actor.standing("visitor", near, 0, 1.2),
        Actor.standing("back", first_back, 17 * side, 2.5),
        Actor.standing("other back", second_back, 25 * side, 3.2),
        Actor.standing("poster", poster_of(printed), -21 * side, 2.5),
        Actor("passer-by", stage.figures("side", 1)[0], to_and_fro),
    ]
    moments = Visit(stage, actors, mount).play(30)
    return {
        "share": share(moments, "visitor"),
        "longest wait, s": longest_wait(moments, "visitor"),
        "ids": ids_of(moments, "visitor"),
    }


def equals(stage: Stage) -> dict[str, float]:
    """Two people face the robot from the same distance."""
    left, right = stage.figures("front", 2)
    actors = [Actor.standing("left", left, 12, 1.6), Actor.standing("right", right, -12, 1.6)]
    moments = Visit(stage, actors).play(20)
    return {
        "smaller share": min(share(moments, actor.name) for actor in actors),
        "longest wait, s": max(longest_wait(moments, actor.name) for actor in actors),
    }


def newcomer(stage: Stage) -> dict[str, float]:
    """Someone walks into view and stops at 2.8 m, while the robot has a partner."""
    partner, other = stage.figures("front", 2)
    path = (Waypoint(4.0, 42 * stage.side, 3.2), Waypoint(5.2, 22 * stage.side, 2.8))
    actors = [Actor.standing("partner", partner, 0, 1.2), Actor("new", other, path, arrives=4.0)]
    visit = Visit(stage, actors)
    visit.play(4)
    visit.until(lambda moment: moment.heads["new"].box, 2)
    glance = visit.until_on("new", 5)
    back = visit.until_on("partner", 5)
    visit.play(1)
    return {
        "glance after, s": glance,
        "back after, s": back,
        "partner's ids": ids_of(visit.moments, "partner"),
    }


def poster(stage: Stage, mount: Mount = Mount.HEAD) -> dict[str, float]:
    """A poster of a face hangs alone."""
    lone = Actor.standing("lone", poster_of(stage.figures("front", 1)[0]), 8 * stage.side, 2.0)
    return _early_and_late(Visit(stage, [lone], mount))


def swayer(stage: Stage, mount: Mount = Mount.HEAD) -> dict[str, float]:
    """Someone stands alone in the poster's place, and only sways."""
    lone = Actor.standing("lone", stage.figures("front", 1)[0], 8 * stage.side, 2.0)
    return _early_and_late(Visit(stage, [lone], mount))


def _early_and_late(visit: Visit) -> dict[str, float]:
    early = visit.play(5)
    visit.play(35)
    return {"share at first": share(early, "lone"), "after 40 s": share(visit.play(20), "lone")}


def likenesses(stage: Stage) -> dict[str, float]:
    """With depth: the share of frames in which each of four faces counts as a person."""
    face = stage.figures("front", 1)[0]
    shown = {
        "person": (face, 2.0),
        "flat": (poster_of(face), 2.0),
        "giant": (face.scaled(2.5), 4.0),
        "doll": (face.scaled(0.35), 0.8),
    }
    figures = {}
    for name, (figure, distance) in shown.items():
        actor = replace(Actor.standing(name, figure, 8 * stage.side, distance), sway=0.0)
        visit = Visit(stage, [actor], Mount.FIXED, depth=True)
        visit.play(_SETTLED)
        figures[name] = float(np.mean([bool(moment.id_of(name)) for moment in visit.play(1)]))
    return figures
