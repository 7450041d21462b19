"""Reading what people type after `ros2 launch`, for all launch files alike."""

import re
from pathlib import PurePosixPath

SWITCH = ["true", "false", "True", "False"]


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
