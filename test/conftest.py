import os
from pathlib import Path

import cv2
import pytest

from saliency_ros.nodes import dds

# Before anything can start ROS: no test may reach a real robot.
dds.confine()
cv2.setNumThreads(1)


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("SALIENCY_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public data sets in the folder that SALIENCY_DATA names")
    return Path(folder)


@pytest.fixture
def probe():
    pytest.importorskip("rclpy")
    from saliency_ros.nodes.probe import Probe

    with Probe() as started:
        yield started


@pytest.fixture
def saliency(capsys):
    """Run the command in this process; returns its exit code and all that it printed."""
    for module in ("av", "mcap", "rosbags", "tqdm"):
        pytest.importorskip(module)
    from saliency_ros.cli.main import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, "".join(capsys.readouterr())

    return run
