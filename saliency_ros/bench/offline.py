"""The speed of `saliency run`, as the whole command that a user waits for."""

import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from saliency_ros.base.errors import InputError
from saliency_ros.bench.footage import RATE, Frames
from saliency_ros.evaluation.tables import Rows
from saliency_ros.results.video import Video


def run_times(frames: Frames, seconds: float) -> Rows:
    """Time a video of this length, and one of a single frame, which shows the start's share."""
    count = round(seconds * RATE)
    _seconds_for(frames, 2)  # fills the cache of kernels
    start, whole = _seconds_for(frames, 1), _seconds_for(frames, count)
    row = {
        "saliency run, 640×480 at 30 Hz": f"{seconds:g} s of H.264, with the overlay video",
        "seconds": f"{whole:.1f}",
        "of which start": f"{start:.1f}",
        "× real time": f"{seconds / whole:.1f}",
        "× real time once started": f"{seconds / (whole - start):.1f}" if whole > start else "",
    }
    return [row]


def _seconds_for(frames: Frames, count: int) -> float:
    with tempfile.TemporaryDirectory(prefix="saliency_bench_") as folder:
        video = Video(Path(folder, "clip.mp4"))
        for index, bgr in enumerate(itertools.islice(itertools.cycle(frames), count)):
            video.add(bgr, index / RATE)
        video.close()
        command = [sys.executable, "-m", "saliency_ros", "run", f"{folder}/clip.mp4"]
        began = time.monotonic()
        done = subprocess.run([*command, "--out", f"{folder}/out"], capture_output=True, text=True)
        if done.returncode:
            raise InputError(f"saliency run ended with code {done.returncode}:\n{done.stderr}")
        return time.monotonic() - began
