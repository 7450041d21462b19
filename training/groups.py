"""How far the shipped networks differ from their teacher, on each of FairFace's groups."""

import math

import numpy as np

from saliency_ros.evaluation.tables import table
from saliency_ros.people import checker, reader
from saliency_ros.people.direction import angles_of
from training.faces import paste_person
from training.mesh import PITCH_BIAS
from training.pairs import Pairs
from training.portraits import Portrait

_BOX = np.array([56.0, 50, 48, 60])  # of a head in a picture of 160×160
_PAIRS = 3  # of each face


def errors_by_group(portraits: dict[str, list[Portrait]], pairs: Pairs) -> str:
    """Return a table of mean absolute errors. Every group gets the same random draws."""
    rows = []
    for group, members in portraits.items():
        random = np.random.default_rng(0)
        read = [one for one in members if one.face]
        yaw, pitch = np.mean([_pose_errors(one, random) for one in read], 0).tolist()
        drawn = [pairs.draw(one, random) for one in read for _ in range(_PAIRS)]
        errors = [np.subtract(reader.changes_between(*both), right) for both, right in drawn]
        lips, lids, _ = np.abs(errors).mean(0).tolist()
        figures = {"yaw, °": yaw, "pitch, °": pitch, "lips": lips, "lids": lids}
        rows.append({"group": group, "faces": len(read), **figures})
    return table(rows)


def _pose_errors(portrait: Portrait, random: np.random.Generator) -> tuple[float, float]:
    bgr = np.full((160, 160, 3), random.integers(40, 220, 3), np.uint8)
    way = paste_person(bgr, _BOX, portrait.bgr, random)
    yaw, pitch = angles_of(checker.check(bgr, _BOX[None], roll=0, threads=1)[0, 5:])
    errors = (
        math.remainder(yaw - way * portrait.face.yaw, math.tau),
        pitch + PITCH_BIAS - portrait.face.pitch,
    )
    return abs(math.degrees(errors[0])), abs(math.degrees(errors[1]))
