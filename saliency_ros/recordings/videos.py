"""Video files, in whatever container and codec FFmpeg opens, and webcams."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.arrays import check_size
from saliency_ros.frames.frame import Frame
from saliency_ros.frames.levels import Levels
from saliency_ros.recordings.items import Item
from saliency_ros.recordings.video_frames import BgrConverter

_RETRIES = 30  # failures in a row, after which a file or a webcam has ended
_REORDERED = 16  # frames; no codec moves a frame further from its place
_TEXT_CODECS = ("ansi", "bintext", "idf", "xbin")  # FFmpeg would draw a text file as a video
# Before PyAV 19, which Python 3.10 lacks, a title that is not UTF-8 keeps a video from opening.
_IS_STRICT = int(av.__version__.split(".")[0]) < 19
_ANY_TITLE: dict[str, Any] = {"metadata_errors": "ignore"} if _IS_STRICT else {}


class VideoFile:
    """Reading goes on past damage. Only what FFmpeg itself finds counts as damage."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        """Raise InputError if it is no video; what needs closing goes on `stack`."""
        self._damage, self._frames = "", 0
        try:
            with _ffmpeg_errors() as errors:
                # The whitelist keeps a playlist from reaching the network.
                options = {"protocol_whitelist": "file", "pattern_type": "none"}
                file: Any = av.open(str(path.resolve()), options=options, **_ANY_TITLE)
        except av.FFmpegError as error:
            raise InputError(
                f"{path} is not a bag, photo or video, or it is damaged ({error.strerror})"
            ) from None
        self._file = stack.enter_context(file)
        self._stream = self._file.streams.best("video")
        codec = self._stream and self._stream.codec_context
        if not codec or codec.name in _TEXT_CODECS:
            raise InputError(f"{path} is not a bag, photo or video: it holds no pictures")
        if codec.width:
            check_size(codec.width, codec.height)
        codec.thread_count = 1
        self.count: int | None = self._stream.frames or None
        self._timed = not self._file.format.flags & av.format.Flags.no_timestamps.value
        self._assumed_rate = False
        if "matroska" in file.format.name:  # a short one is read to its end when it is opened
            self._note(errors)

    def has_several_frames(self) -> bool:
        """Tell a stream of JPEGs from a photo, which may hold a second image. This reads on."""
        return len(list(itertools.islice(self._packets(), 3))) == 3

    def items(self, fps: float | None) -> Iterator[Item]:
        """Yield the frames at their own times from the first, or at `fps`."""
        converter = BgrConverter(float(self._stream.sample_aspect_ratio or 1))
        levels = Levels()

        def load(frame: av.VideoFrame, seconds: float) -> Frame:
            return Frame(converter.pixels(frame), round(seconds * 1e9), levels=levels)

        for index, (frame, seconds) in enumerate(_with_sorted_times(self._timed_frames())):
            self._frames += 1
            self._assumed_rate = index > 0 and not (fps or self._timed)
            yield Item(f"frame {index}", partial(load, frame, index / fps if fps else seconds))

    def problems(self) -> list[str]:
        """Say what is lost or assumed, as far as the video has been read."""
        damaged = f"the video is cut short or damaged ({self._damage}): {self._frames} frames read"
        untimed = "the video holds no times, so 30 Hz was assumed: give its rate with --fps"
        return [damaged] * bool(self._damage) + [untimed] * self._assumed_rate

    def _timed_frames(self) -> Iterator[tuple[av.VideoFrame, float]]:
        period = 1 / float((self._timed and self._stream.guessed_rate) or 30)
        origin, seconds = None, -period
        for frame in self._decoded():
            # AVI has no presentation times, and FFmpeg's guesses are out of order with B-frames.
            ticks = frame.dts if self._file.format.name == "avi" else frame.pts
            seconds += period
            if self._timed and ticks is not None:
                time = float(ticks * self._stream.time_base)
                origin = time - seconds if origin is None else origin
                seconds = time - origin
            yield frame, seconds

    def _decoded(self) -> Iterator[av.VideoFrame]:
        for packet in itertools.chain(self._packets(), [None]):
            try:
                frames = self._stream.codec_context.decode(packet)
            except av.FFmpegError:
                frames = []
                self._lose("a frame cannot be decoded")
            if any(frame.is_corrupt for frame in frames):
                self._lose("a frame is incomplete")
            yield from frames

    def _packets(self) -> Iterator[av.Packet]:
        packets, failures, last, longest = self._file.demux(self._stream), 0, 0, 1
        while failures < _RETRIES:
            try:
                with _ffmpeg_errors() as errors:
                    packet = next(packets, None)
            except (av.FFmpegError, IndexError) as error:  # the latter, if damage adds a stream
                self._lose(getattr(error, "strerror", "a packet belongs to no stream"))
                packets, failures = self._file.demux(self._stream), failures + 1
                continue
            self._note(errors)
            if packet is None:
                break
            if packet.is_corrupt:
                self._lose("a packet is incomplete")
            if packet.size:
                now = packet.dts or 0
                failures, last, longest = 0, now, max(longest, now - last)
                yield packet
        # AVI's reader skips damage without a word, but its header has the exact length.
        if self._file.format.name == "avi" and self._stream.frames - last > longest + 1:
            self._lose("it is shorter than its header says")

    def _note(self, errors: list[tuple[int, str, str]]) -> None:
        """Heed the container's errors. A codec also complains of files that lose nothing."""
        for _, name, text in errors:
            if name == self._file.format.name != self._stream.codec_context.name:
                self._lose(text.strip())

    def _lose(self, cause: str) -> None:
        self._damage = self._damage or cause


def _with_sorted_times(
    timed: Iterable[tuple[av.VideoFrame, float]],
) -> Iterator[tuple[av.VideoFrame, float]]:
    """Keep the order in which frames are shown, and hand their times out in rising order.

    Some files give times in the order of decoding. A longer way back is kept, as where two
    recordings were joined.
    """
    frames: deque[av.VideoFrame] = deque()
    times: list[float] = []
    given = -math.inf
    for frame, seconds in timed:
        if seconds < given:
            yield from zip(frames, sorted(times), strict=True)
            frames, times, given = deque(), [], -math.inf
        frames.append(frame)
        heapq.heappush(times, seconds)
        if len(frames) > _REORDERED:
            given = heapq.heappop(times)
            yield frames.popleft(), given
    yield from zip(frames, sorted(times), strict=True)


@contextmanager
def _ffmpeg_errors() -> Iterator[list[tuple[int, str, str]]]:
    """Collect what FFmpeg logs. Some of its readers take a cut for the end, and only log it."""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as errors:
            yield errors
    finally:
        av.logging.set_level(level)


def open_webcam(path: Path, stack: ExitStack, fps: float | None) -> Iterator[Item]:
    """Open a video device, or raise InputError; what needs closing goes on `stack`."""
    capture = cv2.VideoCapture(str(path.resolve()))
    stack.callback(capture.release)
    if not capture.isOpened():
        raise InputError(f"{path} cannot be read as a webcam: it is another device, or in use")
    return _webcam_items(capture, fps)


def _webcam_items(capture: cv2.VideoCapture, fps: float | None) -> Iterator[Item]:
    for index in itertools.count():
        reads = (capture.read() for _ in range(_RETRIES))
        bgr = next((bgr for found, bgr in reads if found), None)
        if bgr is None:
            return
        stamp = index * 1e9 / fps if fps else capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6
        yield Item(f"frame {index}", partial(Frame, np.asarray(bgr), max(round(stamp), 0)))
