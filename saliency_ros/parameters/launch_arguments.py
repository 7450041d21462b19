"""Reading what people type after `ros2 launch`, for all launch files alike."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

SWITCH = ["true", "false", "True", "False"]


class Camera(NamedTuple):
    """The namespace of a camera's node, and its topics. Those that are not given are empty."""

    namespace: str
    image: str
    info: str
    depth: str


def cameras_in(
    given: Mapping[str, str], root: PurePosixPath, optional: bool = False
) -> list[Camera]:
    """Read `image:=`, `camera_info:=` and `depth:=`. An `optional` image may be left out."""
    images = [""] if optional and not given["image"] else image_topics(given["image"])
    if given["camera_info"] and len(images) > 1:
        raise ValueError("camera_info:= needs a single image topic; several use their siblings")
    depths = depth_topics(given["depth"], len(images))

    def absolute(topic: str) -> str:
        return str(root / topic) if topic else ""

    return [
        Camera(
            namespace=str(root / space),
            image=absolute(image),
            info=absolute(given["camera_info"]),
            depth=absolute(depth),
        )
        for image, depth, space in zip(images, depths, camera_namespaces(images), strict=True)
    ]


def is_on(switch: str) -> bool:
    """Read one of SWITCH."""
    return switch.lower() == "true"


def image_topics(text: str) -> list[str]:
    """Split `image:=` at commas and spaces, and keep each topic once."""
    if topics := _split(text):
        return list(dict.fromkeys(topics))
    raise ValueError("image:= names no topic")


def camera_namespaces(topics: list[str]) -> list[str]:
    """Name each of several cameras by its topic's folder, or whole topic where folders repeat."""
    if len(topics) == 1:
        return [""]
    folders = [str(PurePosixPath("/", topic).parent).strip("/") for topic in topics]
    return folders if len(set(folders)) == len(topics) else [topic.strip("/") for topic in topics]


def depth_topics(text: str, cameras: int) -> list[str]:
    """Return one topic of `depth:=` for each camera, or empty ones if it names none."""
    topics = _split(text) or [""] * cameras
    if len(topics) != cameras:
        raise ValueError(f"depth:= names {len(topics)} topics, but image:= names {cameras}")
    return topics


def _split(text: str) -> list[str]:
    return re.findall(r"[^,\s]+", text)
