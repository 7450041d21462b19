"""The rows of `fixations.csv`, `people.csv` and `events.csv`."""

import math

from saliency_ros.attention.result import Result
from saliency_ros.attention.targets import Fixation, Person
from saliency_ros.geometry.rotations import yaw_pitch
from saliency_ros.results.folder import as_text
from saliency_ros.results.outputs import is_attended

Row = dict[str, object]  # a column that is missing stays empty

FIXATION_COLUMNS = (
    *("frame", "stamp", "u", "v", "strength", "yaw", "pitch", "shift", "photo"),
    *("id", "person", "range", "x", "y", "z", "reason"),
)
PEOPLE_COLUMNS = (
    *("frame", "stamp", "photo", "id", "u", "v", "yaw", "pitch"),
    *("in_view", "facing", "speaking", "engagement", "attended", "range", "x", "y", "z"),
    *("head_yaw", "head_pitch"),
)
EVENT_COLUMNS = ("frame", "stamp", "kind", "id")


def fixation_row(index: int, photo: str, result: Result) -> Row:
    """Describe frame `index`, which is the file `photo` if that is not empty."""
    fixation = result.fixation
    if fixation is None:
        return {**_frame_cells(index, photo, result), "shift": 0}
    return {
        **_frame_cells(index, photo, result),
        **_place_cells(fixation, result),
        "strength": f"{fixation.strength:.3f}",
        "shift": int(fixation.shift),
        "person": int(fixation.person),
        "reason": fixation.reason,
    }


def people_rows(index: int, photo: str, result: Result) -> list[Row]:
    """Describe everyone who is known in a frame, the most engaged first."""
    return [
        {
            **_frame_cells(index, photo, result),
            **_place_cells(person, result),
            "in_view": int(person.in_view),
            "facing": f"{person.facing:.3f}",
            "speaking": f"{person.speaking:.3f}",
            "engagement": f"{person.engagement:.3f}",
            "attended": int(is_attended(person, result)),
            **_direction_cells(person),
        }
        for person in result.people
    ]


def event_rows(index: int, result: Result) -> list[Row]:
    """Describe what has happened in a frame. A single photo has no events."""
    stamp = _frame_cells(index, "", result)["stamp"]
    return [{"frame": index, "stamp": stamp, **event._asdict()} for event in result.events]


def _direction_cells(person: Person) -> Row:
    if math.isnan(person.head_yaw):
        return {}
    return {"head_yaw": f"{person.head_yaw:.3f}", "head_pitch": f"{person.head_pitch:.3f}"}


def _frame_cells(index: int, photo: str, result: Result) -> Row:
    seconds, nanoseconds = divmod(abs(result.frame.stamp), 10**9)
    sign = "-" if result.frame.stamp < 0 else ""
    return {"frame": index, "stamp": f"{sign}{seconds}.{nanoseconds:09d}", "photo": as_text(photo)}


def _place_cells(target: Fixation | Person, result: Result) -> Row:
    yaw, pitch = yaw_pitch(target.ray)
    cells: Row = {
        "id": target.id,
        "u": f"{target.u:.2f}",
        "v": f"{target.v:.2f}",
        "yaw": f"{yaw:.5f}",
        "pitch": f"{pitch:.5f}",
    }
    if target.range is None:
        return cells
    cells["range"] = f"{target.range:.3f}"
    point = target.ray * target.range
    pose = result.frame.pose
    refuted = "pose" in result.frame.notes
    if pose is not None and not refuted:
        point = pose[:3, :3] @ point + pose[:3, 3]
    elif result.settings.fixed_frame:
        return cells  # one table never mixes the fixed frame with the optical one
    return cells | {name: f"{metres:.3f}" for name, metres in zip("xyz", point, strict=True)}
