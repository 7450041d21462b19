"""Ids and fixations where frames are few."""

from dataclasses import replace

from saliency_ros.evaluation.visit import Mount, Stage, Visit
from saliency_ros.simulation.figures import Actor, Waypoint

_RATES = (2, 5, 10)  # frames a second


def low_rates(stage: Stage) -> dict[str, float]:
    """Two people stroll to and fro at 0.6 m/s before a fixed camera, and cross four times."""
    actors = []
    for name, figure, way, distance in zip(
        ("near", "far"), stage.figures("front", 2), (1, -1), (2.5, 3.3), strict=True
    ):
        bearings = [way * 22 * (-1) ** (n // 2) for n in range(10)]
        times = [5.0 * (n // 2) + 1.5 * (n % 2) for n in range(10)]
        path = (Waypoint(*place, distance) for place in zip(times, bearings, strict=True))
        actors.append(Actor(name, figure, tuple(path)))
    figures: dict[str, float] = {}
    for rate in _RATES:
        moments = Visit(replace(stage, rate=rate), actors, Mount.FIXED).play(20)
        on = [moment.on for moment in moments if moment.fixation and moment.fixation.person]
        ids = {key for moment in moments for key, who in moment.ids.items() if who}
        figures[f"on nobody, {rate} Hz"] = on.count(None) / max(len(on), 1)
        figures[f"ids, {rate} Hz"] = len(ids)
    return figures
