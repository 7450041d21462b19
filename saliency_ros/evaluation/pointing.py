"""The Pointing'04 set (Gourier, Hall and Crowley 2004), whose file names give each head's pose."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from saliency_ros.base.errors import InputError

_NAME = re.compile(r"person(?:ne)?(\d\d)\d{3}([+-]\d+)([+-]\d+)")
_TRAINED = range(1, 8)  # the people whom the shipped checker has learnt from


class Pose(NamedTuple):
    """One photo. Angles are radians, as `head_yaw` and `head_pitch`."""

    path: Path
    person: int
    yaw: float
    pitch: float

    @property
    def held_out(self) -> bool:
        """Whether the networks have never seen this person."""
        return self.person not in _TRAINED

    def face(self) -> tuple[float, float, float, float]:
        """Return the centre, width and height of the box from the brow to the chin."""
        label = self.path.with_suffix(".txt")
        try:
            x, y, width, height = map(float, label.read_text("latin-1").split()[-4:])
        except (OSError, ValueError):
            raise InputError(f"{label} must end in a face's centre, width and height") from None
        return x, y, width, height


def poses_in(folder: Path) -> list[Pose]:
    """Return the photos of the set in a folder and in its folders, which may be none."""
    paths = sorted([*folder.glob("person*.jpg"), *folder.glob("*/person*.jpg")])
    return [
        Pose(path, int(name[1]), math.radians(int(name[3])), -math.radians(int(name[2])))
        for path in paths
        if (name := _NAME.fullmatch(path.stem))
    ]
