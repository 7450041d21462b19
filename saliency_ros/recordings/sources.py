"""Any recording as one stream of frames: a bag, a video, a webcam, a folder or a photo."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.arrays import check_size
from saliency_ros.frames.frame import Frame
from saliency_ros.frames.inbox import Inbox
from saliency_ros.frames.topics import IMAGE_TYPES, info_topic, is_rectified
from saliency_ros.recordings import bags
from saliency_ros.recordings.photos import is_photo, photos_in, read_photo

_VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg"),
    *(".mpeg", ".ts", ".ogv", ".wmv", ".mjpeg", ".h264", ".gif"),
)
_BIAS = "/saliency/bias"


class Item(NamedTuple):
    """A frame that is yet to be decoded, so that a bad one can be named and skipped."""

    name: str
    load: Callable[[], Frame]


@dataclass
class Source:
    """`problems` may grow while `items` is read. Frames of a `sequence` follow one another."""

    items: Iterator[Item]
    count: int | None
    sequence: bool = True
    photos: bool = False  # items are files, named as such
    problems: list[str] = field(default_factory=list)
    inbox: Inbox = field(default_factory=Inbox)  # holds the steering for the item just read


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
    inbox = Inbox()
    takers: dict[str, Callable[[Any], None]] = dict.fromkeys(infos, inbox.add_info)
    takers.update(dict.fromkeys(biases if len(biases) == 1 else [], inbox.add_bias))
    items = _bag_items(bag, topic, inbox, takers, infos)
    return Source(items, counts[topic], problems=bag.problems, inbox=inbox)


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


def _bag_items(
    bag: bags.Bag,
    topic: str,
    inbox: Inbox,
    takers: dict[str, Callable[[Any], None]],
    infos: list[str],
) -> Iterator[Item]:
    """A frame is often recorded just before its CameraInfo, so it waits for the next frame."""

    def take(record: bags.Record) -> None:
        try:
            takers[record.topic](bag.deserialise(record))
        except InputError as error:
            bag.problems.append(f"skipped a message on {record.topic}: {error}")

    def load(record: bags.Record) -> Frame:
        return inbox.frame(bag.deserialise(record), is_rectified(topic))

    waiting, steering, index = list[Item](), list[bags.Record](), 0
    for record in chain(islice(bag.records(infos), bool(infos)), bag.records([topic, *takers])):
        if record.topic in infos:
            take(record)
        elif record.topic in takers:
            steering.append(record)
        else:
            yield from waiting
            while steering:
                take(steering.pop(0))
            waiting, index = [Item(f"frame {index} of {topic}", partial(load, record))], index + 1
    yield from waiting
