"""Whether `head_yaw`, `head_pitch` and `facing` are true, on the photos of Pointing'04."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from saliency_ros.evaluation.finding import people_after
from saliency_ros.evaluation.pointing import Pose
from saliency_ros.parameters.settings import Settings
from saliency_ros.recordings.photos import read_photo

_MOST_TILT = math.radians(30)
_FRAMES = 3
_VIEWS = {0: "facing from the front", 60: "facing at 60°", 90: "facing in profile"}


def score_poses(poses: Sequence[Pose], settings: Settings) -> dict[str, dict[str, float]]:
    """Return each person's mean figures, over the photos with a tilt of up to 30°."""
    found: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    level = [pose for pose in poses if abs(pose.pitch) <= _MOST_TILT]
    for pose in tqdm(level, "poses", unit="image", leave=False):
        for name, value in _figures(pose, settings).items():
            found[pose.person][name].append(value)
    return {
        f"person {person}": {name: float(np.mean(values)) for name, values in figures.items()}
        for person, figures in found.items()
    }


def _figures(pose: Pose, settings: Settings) -> dict[str, float]:
    x, y, _, height = pose.face()
    people = people_after([read_photo(pose.path)] * _FRAMES, settings)
    person = next((one for one in people if math.dist((one.u, one.v), (x, y)) <= height), None)
    figures = {"found": float(bool(person))}
    if person:
        figures["yaw error, °"] = abs(
            math.degrees(math.remainder(person.head_yaw - pose.yaw, math.tau))
        )
        figures["pitch error, °"] = abs(math.degrees(person.head_pitch - pose.pitch))
        if view := _VIEWS.get(round(abs(math.degrees(pose.yaw)))):
            figures[view] = person.facing
    return figures
