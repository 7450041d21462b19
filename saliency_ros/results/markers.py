"""Targets, their ids and the reason for the fixation, as markers for RViz and Foxglove."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

from saliency_ros.attention.result import Result
from saliency_ros.results.outputs import point_of
from saliency_ros.results.pointing import pointing_of

# The constants of visualization_msgs/Marker.
_ARROW = 0
_LINE_LIST = 5
_SPHERE_LIST = 7
_TEXT_VIEW_FACING = 9
_DELETE_ALL = 3

_COLOURS = {
    "things": (1.0, 1.0, 1.0, 0.8),
    "people": (0.35, 1.0, 0.35, 0.9),
    "remembered": (0.35, 1.0, 0.35, 0.35),
    "fixation": (1.0, 0.67, 0.0, 1.0),
}
_BALL = 0.05  # metres, which is also the height of the text
_ARROW_SCALE = (0.008, 0.025, 0.05)  # the diameters of its shaft and tip, and the tip's length
_LINE_SCALE = (0.01, 0, 0)  # its width
_NOSE = 0.25  # metres: the length of the line that shows where a head points
_LIFETIME = 2  # seconds, so that nothing stale is shown once frames stop


def marker_array(result: Result, header: Any, new: Callable[..., Any]) -> Any:
    """Return a MarkerArray that replaces the last. `new(type, **fields)` makes a message."""
    markers = _Markers(header, new)
    groups: dict[str, list[Any]] = {
        "things": [target for target in result.targets if not target.person],
        "people": [person for person in result.people if person.in_view],
        "remembered": [person for person in result.people if not person.in_view],
    }
    for group, members in groups.items():
        places = [point_of(member, result.settings) for member in members]
        if places:  # RViz complains of an empty list
            markers.add(group, _COLOURS[group], _SPHERE_LIST, (_BALL,) * 3, points=places)
        for member, (x, y, z) in zip(members, places, strict=True):
            markers.add_text("ids", _COLOURS[group], str(member.id), (x, y - 1.5 * _BALL, z))
    lines = []
    for person in groups["people"]:
        if (way := pointing_of(person, result.roll)) is not None:
            start = point_of(person, result.settings)
            lines += [start, start + _NOSE * way]
    if lines:
        markers.add("directions", _COLOURS["people"], _LINE_LIST, _LINE_SCALE, points=lines)
    if result.fixation:
        colour = _COLOURS["fixation"]
        x, y, z = point_of(result.fixation, result.settings)
        markers.add("fixation", colour, _ARROW, _ARROW_SCALE, points=[(0, 0, 0), (x, y, z)])
        markers.add_text("reason", colour, result.fixation.reason, (x, y + 1.5 * _BALL, z))
    return new("visualization_msgs/msg/MarkerArray", markers=markers.messages)


class _Markers:
    def __init__(self, header: Any, new: Callable[..., Any]) -> None:
        self._header = header
        self._new = new
        self._floats = partial(_floats, new)
        self._shared = cache(self._floats)  # each message costs microseconds to make
        self._lifetime = new("builtin_interfaces/msg/Duration", sec=_LIFETIME, nanosec=0)
        self.messages = [new("visualization_msgs/msg/Marker", header=header, action=_DELETE_ALL)]

    def add_text(
        self, namespace: str, colour: tuple[float, ...], text: str, place: Iterable[float]
    ) -> None:
        self.add(namespace, colour, _TEXT_VIEW_FACING, (0, 0, _BALL), place=place, text=text)

    def add(
        self,
        namespace: str,
        colour: tuple[float, ...],
        kind: int,
        scale: tuple[float, ...],
        *,
        place: Iterable[float] = (0, 0, 0),
        points: Iterable[Iterable[float]] = (),
        text: str = "",
    ) -> None:
        pose = self._new(
            "geometry_msgs/msg/Pose",
            position=self._floats("geometry_msgs/msg/Point", "xyz", place),
            orientation=self._shared("geometry_msgs/msg/Quaternion", "xyzw", (0, 0, 0, 1)),
        )
        marker = self._new(
            "visualization_msgs/msg/Marker",
            header=self._header,
            ns=namespace,
            id=len(self.messages),
            type=kind,
            pose=pose,
            scale=self._shared("geometry_msgs/msg/Vector3", "xyz", scale),
            color=self._shared("std_msgs/msg/ColorRGBA", "rgba", colour),
            lifetime=self._lifetime,
            points=[self._floats("geometry_msgs/msg/Point", "xyz", point) for point in points],
            text=text,
        )
        self.messages.append(marker)


def _floats(new: Callable[..., Any], kind: str, names: str, values: Iterable[float]) -> Any:
    return new(kind, **dict(zip(names, map(float, values), strict=True)))
