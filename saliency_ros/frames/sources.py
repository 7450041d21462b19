"""Any recording as one stream of frames: a bag, a video, a webcam, a folder or a photo."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.errors import InputError
from saliency_ros.frames import bags
from saliency_ros.frames.arrays import Frame, check_size
from saliency_ros.frames.encodings import frame_in
from saliency_ros.frames.photos import is_photo, photos_in, read_photo
from saliency_ros.frames.topics import IMAGE_TYPES, info_topic, is_rectified

_VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg"),
    *(".mpeg", ".ts", ".ogv", ".wmv", ".mjpeg", ".h264", ".gif"),
)
_BIAS = "/saliency/bias"


class Item(NamedTuple):
    """A frame that is yet to be decoded, so that a bad one can be named and skipped."""

    name: str
    load: Callable[[], Frame]
    is_bias: bool = False


@dataclass
class Source:
    """`problems` may grow while `items` is read. Frames of a `sequence` follow one another."""

    items: Iterator[Item]
    count: int | None
    sequence: bool = True
    photos: bool = False  # items are files, named as such
    problems: list[str] = field(default_factory=list)


def open_source(
    path: Path, stack: ExitStack, topic: str | None = None, fps: float | None = None
) -> Source:
    """Open a recording; what needs closing goes on `stack`."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    path = path.parent if path.name == "metadata.yaml" else path
    if bags.bag_files(path):
        if fps:
            raise InputError("--fps is for folders and videos; a bag has its own stamps")
        return _bag_source(bags.Bag(path, stack), topic)
    if topic:
        raise InputError(f"--topic is for bags, and {path} is not one")
    if path.is_dir() or is_photo(path):
        return _photo_source(photos_in(path) if path.is_dir() else [path], path, fps)
    if path.suffix.lower() not in _VIDEO_SUFFIXES and not path.is_char_device():
        raise InputError(f"{path} is not a bag, video or photo, to judge by its extension")
    capture = cv2.VideoCapture(str(path.resolve()))
    stack.callback(capture.release)
    if not capture.isOpened():
        raise InputError(f"{path} cannot be read as a video: it is damaged, cut short or in use")
    check_size(
        *(int(capture.get(p)) for p in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
    )
    count, problems = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0), list[str]()
    return Source(_video_items(capture, count, fps, problems), count or None, problems=problems)


def _photo_source(photos: list[Path], path: Path, fps: float | None) -> Source:
    if not photos:
        raise InputError(f"{path} holds no photos and no bag")

    def load(index: int) -> Frame:
        return Frame(read_photo(photos[index]), round(index * 1e9 / fps) if fps else 0)

    items = (Item(photo.name, partial(load, index)) for index, photo in enumerate(photos))
    return Source(items, len(photos), sequence=fps is not None, photos=True)


def _video_items(
    capture: cv2.VideoCapture, count: int, fps: float | None, problems: list[str]
) -> Iterator[Item]:
    index, failures, stamp = 0, 0, 0.0
    while failures < 30:  # OpenCV answers a damaged frame and the end alike
        found, bgr = capture.read()
        if not found:
            failures += 1
            continue
        if failures:
            problems.append(f"{failures} damaged frames before frame {index} were skipped")
        stamp = index * 1e9 / fps if fps else capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6
        yield Item(f"frame {index}", partial(Frame, np.asarray(bgr), max(round(stamp), 0)))
        index, failures = index + 1, 0
    if index > 1 and stamp <= 0:
        problems.append("the video holds no times, so 30 Hz was assumed: give its rate with --fps")
    if index < 0.95 * count - 1:  # some containers only estimate the count
        problems.append(f"the video is cut short: {index} of {count} frames can be read")


def _bag_source(bag: bags.Bag, wanted: str | None) -> Source:
    counts = {
        name: count for (name, kind), count in bag.topics.items() if kind in IMAGE_TYPES and count
    }
    topic = _choose_topic(
        {n: count for n, count in counts.items() if not n.endswith(_BIAS)}, wanted
    )
    biases = [name for name in counts if name.endswith(_BIAS)]
    infos = [
        name
        for (name, kind), count in bag.topics.items()
        if kind.endswith("/CameraInfo")
        and name.strip("/") == info_topic(topic).strip("/")
        and count
    ]
    if len(biases) > 1:
        bag.problems.append(f"several bias topics ({', '.join(biases)}): none is used")
    return Source(
        _bag_items(bag, topic, infos, biases if len(biases) == 1 else []),
        counts[topic],
        problems=bag.problems,
    )


def _choose_topic(counts: dict[str, int], wanted: str | None) -> str:
    if not counts:
        raise InputError("the bag has no Image or CompressedImage messages")
    matches = list(counts)
    if wanted:
        names = (wanted.strip("/"), wanted.strip("/") + "/compressed")
        matches = [topic for name in names for topic in counts if topic.strip("/") == name][:1]
    if len(matches) == 1:
        return matches[0]
    listing = "".join(f"\n  {topic} ({count} frames)" for topic, count in sorted(counts.items()))
    cause = f"no frames on {wanted}" if wanted else "several image topics"
    raise InputError(f"the bag has {cause}; choose one with --topic:{listing}")


def _bag_items(bag: bags.Bag, topic: str, infos: list[str], biases: list[str]) -> Iterator[Item]:
    def load(record: bags.Record, info: bags.Record | None) -> Frame:
        return frame_in(
            bag.deserialise(record), info and bag.deserialise(info), is_rectified(topic)
        )

    # A frame is often recorded just before its CameraInfo, so the first one serves from the start.
    info, index = next(bag.records(infos), None) if infos else None, 0
    for record in bag.records([topic, *infos, *biases]):
        if record.topic in infos:
            info = record
        elif record.topic in biases:
            yield Item(f"a message on {record.topic}", partial(load, record, None), is_bias=True)
        else:
            yield Item(f"frame {index} of {topic}", partial(load, record, info))
            index += 1
