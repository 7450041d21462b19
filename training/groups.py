"""How far the shipped reader differs from its teacher, on each of FairFace's groups."""

import math

import cv2
import numpy as np

from saliency_ros.evaluation.tables import table
from saliency_ros.people import reader
from saliency_ros.people.crops import crop
from saliency_ros.people.direction import angles_of
from training.pairs import Pairs
from training.portraits import Portrait

_PAIRS = 3  # of each face


def errors_by_group(portraits: dict[str, list[Portrait]], pairs: Pairs) -> str:
    """Return a table of mean absolute errors. Every group gets the same random draws."""
    rows = []
    for group, members in portraits.items():
        random = np.random.default_rng(0)
        meshed = [one for one in members if one.face]
        yaw, pitch = np.mean([_pose_errors(one) for one in meshed], 0).tolist()
        drawn = [pairs.draw(one, random) for one in meshed for _ in range(_PAIRS)]
        errors = [np.subtract(reader.read(*pair.pictures)[1], pair.changes) for pair in drawn]
        lips, lids, _ = np.abs(errors).mean(0).tolist()
        figures = {"yaw, °": yaw, "pitch, °": pitch, "lips": lips, "lids": lids}
        rows.append({"group": group, "faces": len(meshed), **figures})
    return table(rows)


def _pose_errors(portrait: Portrait) -> list[float]:
    grey = cv2.cvtColor(crop(portrait.bgr, *portrait.framing, 0, reader.SIDE), cv2.COLOR_BGR2GRAY)
    direction, _ = reader.read(grey, grey)
    errors = np.subtract(angles_of(direction), angles_of(portrait.direction))
    return [abs(math.degrees(math.remainder(error, math.tau))) for error in errors]
