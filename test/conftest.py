import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from saliency_ros.base.thread_pools import limit_thread_pools
from saliency_ros.nodes.ros.confinement import confine

# Before anything can start ROS: no test may reach a real robot.
confine()
limit_thread_pools()

# A skip at a module's top would end the whole collection under launch_testing's plugin.
NEEDS = {
    "test_bench.py": ("py_sod_metrics", "matplotlib"),
    "test_bag_camera.py": ("av", "mcap", "rosbags"),
    "test_bags.py": ("av", "mcap", "rosbags"),
    "test_eval.py": ("py_sod_metrics", "matplotlib"),
    "test_head_nodes.py": ("rclpy",),
    "test_launch.py": ("launch_testing",),
    "test_launch_demo.py": ("launch_testing",),
    "test_launch_commands.py": ("launch_testing", "ros2param"),
    "test_live_commands.py": ("rclpy", "av", "rosbags", "mcap"),
    "test_network.py": ("av", "mcap", "rosbags", "tqdm"),
    "test_node.py": ("rclpy",),
    "test_node_inputs.py": ("rclpy",),
    "test_photos.py": ("av", "mcap", "rosbags"),
    "test_run.py": ("av", "mcap", "rosbags"),
    "test_videos.py": ("av", "mcap", "rosbags"),
    "test_walking.py": ("av", "mcap", "rosbags", "tqdm"),
}
collect_ignore = [name for name, modules in NEEDS.items() if not all(map(find_spec, modules))]


def pytest_terminal_summary(terminalreporter):
    for name in collect_ignore:
        terminalreporter.write_line(f"SKIPPED {name}: needs {' and '.join(NEEDS[name])}")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("SALIENCY_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public data sets in the folder that SALIENCY_DATA names")
    return Path(folder)


@pytest.fixture
def probe():
    pytest.importorskip("rclpy")
    from saliency_ros.bench.probe import Probe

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
