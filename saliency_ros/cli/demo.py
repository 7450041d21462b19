"""`saliency demo`: the real nodes as processes, over DDS, confined to this machine."""

import argparse
import itertools
import json
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import Image, JointState, PointCloud2
from std_msgs.msg import Header, String

from saliency_ros.base.errors import InputError
from saliency_ros.base.resize import reduced
from saliency_ros.bench.player import RATE, Player
from saliency_ros.bench.probe import Probe
from saliency_ros.cli.options import settings_from, warn
from saliency_ros.frames.encodings import decode
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.nodes.ros.confinement import confine
from saliency_ros.nodes.ros.dds import large_frames
from saliency_ros.nodes.ros.messages import image_message
from saliency_ros.parameters.files import parameters_text
from saliency_ros.parameters.settings import Settings
from saliency_ros.recordings.bag_topics import Wanted
from saliency_ros.recordings.items import Source
from saliency_ros.recordings.photos import write_photo
from saliency_ros.recordings.sources import is_still, open_source
from saliency_ros.results.folder import OutputFolder
from saliency_ros.results.outputs import PEOPLE_TOPIC, PERSON_POINT, REASON_TOPIC
from saliency_ros.results.video import Video
from saliency_ros.simulation.head import HeadSettings
from saliency_ros.simulation.picture import Story, head_picture
from saliency_ros.simulation.room import named_scene
from saliency_ros.simulation.scene import Diorama


def main(args: argparse.Namespace) -> int:
    """Run the demo, and save a video and a picture of it."""
    settings = settings_from(args, Settings())
    path = _input_path(args.input)
    out = args.out or next(p for n in itertools.count(1) if not (p := Path(f"demo-{n}")).exists())
    folder = OutputFolder(out, ("demo.mp4", "demo.png"), [path] if path else [], args.overwrite)
    confine()
    with ExitStack() as stack:
        # A photo becomes the simulated head's world; anything else is played as it is.
        wanted = Wanted(args.topic)
        source = open_source(path, stack, wanted, args.fps) if path and not is_still(path) else None
        scene = named_scene(str(path.resolve()) if path and not source else "visit")
        params = Path(stack.enter_context(tempfile.TemporaryDirectory()), "params.yaml")
        params.write_text(parameters_text(settings), "utf-8")
        with large_frames():
            probe = stack.enter_context(Probe())
        print("Starting the saliency node; its first start compiles kernels for a while.")
        probe.start("saliency", "--params-file", str(params), "-p", "image_transport:=raw")
        viewer = stack.enter_context(closing(_Viewer(probe, folder)))
        if source:
            picture = _play(probe, viewer, source, args)
        elif path:
            picture = _look_at_photo(probe, viewer, scene, path, args.seconds)
        else:
            picture = _receive_visit(probe, viewer, args.seconds)
        write_photo(folder.claim("demo.png"), picture)
    print(f"Saved {out / 'demo.mp4'} and {out / 'demo.png'}")
    return 0


def _input_path(text: str | None) -> Path | None:
    if text and text.isdigit() and not Path(text).exists():
        return Path(f"/dev/video{text}")
    return Path(text) if text else None


class _Viewer:
    """Records the overlay, and prints a line a second."""

    def __init__(self, probe: Probe, folder: OutputFolder) -> None:
        self.latest: dict[str, np.ndarray] = {}
        self.shifts: list[float] = []
        self.on_overlay: Callable[[int, np.ndarray], None] = lambda stamp, overlay: None
        self._probe = probe
        self._folder = folder
        self._video: Video | None = None
        self._printed = time.monotonic()
        probe.listen(Image, "saliency/overlay", self._on_overlay)
        probe.listen(PointStamped, "saliency/shift", lambda _: self.shifts.append(time.monotonic()))

    def overlay(self) -> np.ndarray:
        if "overlay" not in self.latest:
            raise InputError(f"no frame was processed: {self._probe.status.get('saliency')}")
        return self.latest["overlay"]

    def close(self) -> None:
        if self._video:
            self._video.close()

    def _on_overlay(self, message: Image) -> None:
        self.latest["overlay"] = decode(message)
        self.on_overlay(nanoseconds(message), self.latest["overlay"])
        self._video = self._video or Video(self._folder.claim("demo.mp4"))
        self._video.add(self.latest["overlay"], nanoseconds(message) / 1e9)
        status = self._probe.status.get("saliency", {})
        if float(status.get("output_rate_hz", 0)) and time.monotonic() > self._printed + 1:
            self._printed = time.monotonic()
            print(
                f"{status['output_rate_hz']:>6} Hz, {status['latency_median_ms']} ms from frame "
                f"to fixation, {len(self.shifts)} shifts so far",
                flush=True,
            )


def _close_the_loop(probe: Probe, viewer: _Viewer, scene: str, seconds: float) -> None:
    probe.start("gaze")
    probe.until(lambda: "gaze" in probe.status, what="the gaze node")
    head = probe.start("sim_head", "-p", f"scene:={json.dumps(scene, ensure_ascii=False)}")
    probe.until(lambda: head.ready() or viewer.latest, 120, "the simulated head's first frame")
    print(f"A simulated head follows the fixations; its camera is {HeadSettings.delay:g} s late.")
    probe.wait(seconds)


def _receive_visit(probe: Probe, viewer: _Viewer, seconds: float) -> np.ndarray:
    story = Story()
    halves: dict[int, dict[str, Any]] = defaultdict(dict)  # by stamp, until the other half comes
    reasons = ["none 0"]

    def pair(stamp: int, **half: Any) -> None:
        halves[stamp].update(half)
        if len(halves[stamp]) < 2:
            return
        if caption := story.add(stamp / 1e9, **halves.pop(stamp), reason=reasons[-1]):
            print(f"{caption}.", flush=True)

    def on_people(message: PointCloud2) -> None:
        pair(nanoseconds(message), people=np.frombuffer(message.data, PERSON_POINT))

    viewer.on_overlay = lambda stamp, overlay: pair(stamp, overlay=overlay)
    probe.listen(PointCloud2, PEOPLE_TOPIC, on_people)
    probe.listen(String, REASON_TOPIC, lambda message: reasons.append(message.data))
    _close_the_loop(probe, viewer, "visit", seconds)
    picture = story.picture()
    return viewer.overlay() if picture is None else picture


def _look_at_photo(
    probe: Probe, viewer: _Viewer, scene: Diorama, photo: Path, seconds: float
) -> np.ndarray:
    joints: list[tuple[float, Any]] = []
    probe.listen(
        JointState, "joint_states", lambda m: joints.append((time.monotonic(), m.position))
    )
    _close_the_loop(probe, viewer, str(photo.resolve()), seconds)
    # Where the head had come to rest as each shift took it away again.
    times = np.array([at for at, _ in joints])
    stops = [
        joints[min(int(times.searchsorted(at)), len(times) - 1)][1] for at in viewer.shifts[1:]
    ]
    return head_picture(scene, stops or [joints[-1][1]], viewer.overlay())


def _play(probe: Probe, viewer: _Viewer, source: Source, args: argparse.Namespace) -> np.ndarray:
    player = Player(probe)
    rate = args.fps or RATE
    player.connect()
    messages = _messages(source, 1 if source.sequence else 2 * RATE)
    playback = player.play(itertools.islice(messages, round(args.seconds * rate)), rate)
    for problem in source.problems():
        warn(problem)
    if not playback.sent:
        raise InputError(f"no frame of {args.input} could be used")
    probe.until(lambda: viewer.latest, 60, "the first overlay")
    if playback.latencies:
        print(
            f"{playback.sent} frames at {rate:g} Hz, {playback.answered:.0%} with a fixation, "
            f"{statistics.median(playback.latencies):.1f} ms from publishing to receiving it"
        )
    return viewer.overlay()


def _messages(source: Source, repeats: int) -> Iterator[Image]:
    for item in source.items:
        try:
            message = image_message(reduced(item.load().bgr, 1920), Header())
            yield from itertools.repeat(message, repeats)
        except InputError as error:
            warn(f"skipped {item.name}: {error}")
