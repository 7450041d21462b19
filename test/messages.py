"""Depth, transforms, requests and detections as plain objects with the messages' fields."""

import struct
from itertools import groupby
from types import SimpleNamespace

import cv2
import numpy as np
from scenes import stamped


def rvl(values):
    """Encode as the paper says (Wilson 2017), one number at a time."""
    numbers, previous = [], 0
    runs = [list(run) for _, run in groupby(values.ravel().tolist(), bool)]
    runs = [[]] * bool(runs[0][0]) + runs
    for holes, readings in zip(runs[::2], [*runs[1::2], []], strict=False):
        numbers += [len(holes), len(readings)]
        for value in readings:
            change, previous = value - previous, value
            numbers.append(2 * change if change >= 0 else -2 * change - 1)
    digits = ""
    for number in numbers:
        *more, last = reversed(f"{number:o}")
        digits += "".join(f"{int(digit) + 8:x}" for digit in more) + last
    words = [int(digits[n : n + 8].ljust(8, "0"), 16) for n in range(0, len(digits), 8)]
    return struct.pack(f"<{2 + len(words)}I", *values.shape[::-1], *words)


def compressed_depth(depth, codec="png"):
    """Takes uint16 millimetres, or metres up to 10."""
    encoding, a, b = "16UC1", 0, 0
    if depth.dtype.kind == "f":
        encoding, a, b = "32FC1", 10100, -1009
        depth = np.where(depth < 10, a / depth + b, 0).astype(np.uint16)
    payload = rvl(depth) if codec == "rvl" else cv2.imencode(".png", depth)[1].tobytes()
    described = f"{encoding}; compressedDepth {codec}".strip()
    return SimpleNamespace(format=described, data=struct.pack("<iff", 0, a, b) + payload)


def fields(names, values):
    return SimpleNamespace(**dict(zip(names, values, strict=True)))


def tf_message(*transforms):
    """Each is (parent, child, stamp, (x, y, z, qx, qy, qz, qw))."""

    def one(parent, child, stamp, rigid):
        pose = SimpleNamespace(
            translation=fields("xyz", rigid[:3]), rotation=fields("xyzw", rigid[3:])
        )
        return stamped(SimpleNamespace(child_frame_id=child, transform=pose), stamp, parent)

    return SimpleNamespace(transforms=[one(*transform) for transform in transforms])


def point_stamped(point, stamp=0, frame_id="eye"):
    return stamped(SimpleNamespace(point=fields("xyz", point)), stamp, frame_id)


def detection(x, y, width, height, *scores, classes=(), theta=0.0, layout="humble"):
    """`layout` is "humble" and later, "galactic", or "noetic", which Foxy shares."""
    centre = SimpleNamespace(x=x, y=y, theta=theta)
    if layout == "humble":
        centre = SimpleNamespace(position=fields("xy", (x, y)), theta=theta)
    results = [SimpleNamespace(score=score) for score in scores]
    for result, name in zip(results, classes, strict=False):
        setattr(result, "id" if layout == "noetic" else "class_id", name)
    if layout != "noetic":
        results = [SimpleNamespace(hypothesis=result) for result in results]
    box = SimpleNamespace(center=centre, size_x=width, size_y=height)
    return stamped(SimpleNamespace(bbox=box, results=results), 0, "")


def detection_array(*detections, stamp=0, frame_id="eye"):
    return stamped(SimpleNamespace(detections=list(detections)), stamp, frame_id)
