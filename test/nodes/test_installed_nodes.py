"""The nodes from scripts made as colcon makes them, with only what docs/install.md installs.

Those scripts name the package in `__requires__`. Ubuntu 22.04's numba imports pkg_resources, which
then insists on every requirement of setup.py; `.ci/run` has that numba.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from saliency_ros.nodes import READY

ROOT = Path(__file__).parents[2]
FOR_THE_COMMAND = ("av", "mcap", "pillow_heif", "rosbags", "tqdm", "zstandard")
NODES = ("saliency", "gaze", "sim_head")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    steps = ["egg_info", "--egg-base", folder, "build", "--build-base", folder / "build"]
    steps += ["install", "--prefix", folder, "--install-lib", folder / "python"]
    steps += ["--record", folder / "install.log", "--single-version-externally-managed"]
    subprocess.run([sys.executable, "setup.py", *steps], cwd=ROOT, check=True, capture_output=True)
    hiding = f"import sys; sys.modules.update(dict.fromkeys({FOR_THE_COMMAND}))"
    (folder / "python/sitecustomize.py").write_text(hiding)
    return folder


def test_the_nodes_close_the_loop_and_leave_only_logs_at_home(probe, prefix, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    # The checkout comes first, so that its kernels need not be compiled anew.
    folders = [str(ROOT), str(prefix / "python"), *sys.path]
    env = {**os.environ, "HOME": str(home), "PYTHONPATH": os.pathsep.join(folders)}
    del env["ORT_DISABLE_TELEMETRY"]
    log = tmp_path / "log"
    with ExitStack() as stack:
        output = stack.enter_context(log.open("w"))
        processes = []
        for name in NODES:
            script = prefix / f"lib/saliency_ros/{name}_node"
            assert "__requires__" in script.read_text()
            command = [script, "--ros-args", "-r", f"__ns:={probe.namespace}"]
            processes.append(subprocess.Popen(command, env=env, stdout=output, stderr=output))
            stack.enter_context(processes[-1])
            stack.callback(processes[-1].terminate)

        def commands_the_head():
            assert all(process.poll() is None for process in processes), log.read_text()
            return int(probe.status.get("gaze", {}).get("commands", 0))

        probe.until(lambda: commands_the_head() and READY in log.read_text(), 300)
    kept = [path.relative_to(home) for path in home.rglob("*") if path.is_file()]
    assert all(path.parts[:2] in ((".ros", "log"), (".cache", "numba")) for path in kept), kept


def test_the_replay_needs_none_of_the_commands_libraries(prefix):
    script = f"exec(open({str(prefix / 'python/sitecustomize.py')!r}).read())\n"
    script += "import saliency_ros.nodes.replay_plan, saliency_ros.recordings.bag_camera"
    subprocess.run([sys.executable, "-c", script], check=True)
