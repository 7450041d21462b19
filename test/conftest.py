import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from same_bits import load_libraries

from saliency_ros.nodes.ros.confinement import confine

# Before anything can start ROS: no test may reach a real robot.
confine()
load_libraries()

_READERS = ("av", "mcap", "rosbags", "tqdm")
# A skip at a module's top would end the whole collection under launch_testing's plugin.
NEEDS = {
    "bench/*": ("py_sod_metrics", "matplotlib"),
    "cli/test_live_commands.py": ("rclpy",),
    "cli/*": _READERS,
    "evaluation/*": ("py_sod_metrics", "matplotlib"),
    "attention/test_people.py": _READERS,
    "head/*": ("mujoco",),
    "motion/test_walking.py": _READERS,
    "moving/*": ("mujoco", *_READERS),
    "nodes/test_*node*.py": ("rclpy",),
    "nodes/test_launch*.py": ("launch_testing",),
    "nodes/test_launch_commands.py": ("ros2param",),
    "nodes/test_launch_dumps.py": ("ros2param",),
    "nodes/test_sim_head_node.py": ("skimage",),
    "evaluation/test_head_pose.py": ("skimage",),
    "people/test_reader.py": ("skimage",),
    "recordings/*": _READERS,
    "results/test_outputs.py": (*_READERS, "skimage"),
    "simulation/test_visit.py": ("skimage",),
}
# These start ROS processes and count the frames that arrive, so they need a quiet machine.
LIVE = ("nodes/test_*node*.py", "nodes/test_launch*.py", "*/test_live*.py")
collect_ignore_glob = [name for name, needs in NEEDS.items() if not all(map(find_spec, needs))]


def pytest_terminal_summary(terminalreporter):
    for name in collect_ignore_glob:
        terminalreporter.write_line(f"SKIPPED {name}: needs {' and '.join(NEEDS[name])}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        fixtures = getattr(item, "fixturenames", ())
        if "probe" in fixtures or any(Path(item.fspath).match(pattern) for pattern in LIVE):
            item.add_marker(pytest.mark.live)
        if "data" in fixtures:
            item.add_marker(pytest.mark.slow)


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
    for module in _READERS:
        pytest.importorskip(module)
    from saliency_ros.cli.main import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def run_apart():
    """As `saliency`, but in a process of its own, whose libraries compute just as a node's do."""
    for module in _READERS:
        pytest.importorskip(module)

    def run(*arguments):
        line = [sys.executable, "-m", "saliency_ros", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run
