"""Running the real `ros2 launch`, in a built and sourced workspace."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager

ROS2 = shutil.which("ros2")


@contextmanager
def launched(tmp_path, file, *arguments, env=None):
    """Yield the process, and a function that returns all that it has printed."""
    log = tmp_path / "launch.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [ROS2, "launch", "--noninteractive", "saliency_ros", file, *arguments],
            stdout=output,
            stderr=output,
            env={**os.environ, "PYTHONUNBUFFERED": "1", **(env or {})},
        )
    try:
        yield process, log.read_text
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)
        print(log.read_text())


def pids(log, executable):
    return [int(pid) for pid in re.findall(rf"{executable}-\d+\]: process started .*\[(\d+)", log)]
