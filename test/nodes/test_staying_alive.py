"""The watchdog, and what a restart keeps. test_launch_commands.py has the restart itself."""

import signal
import subprocess
import sys
import time

import pytest

from saliency_ros import InputError
from saliency_ros.nodes import watchdog
from saliency_ros.nodes.restarts import Restarts
from saliency_ros.parameters.live_values import FILE_VARIABLE, LiveValues

WATCHED = """
import os, pdb, re, signal, time
from saliency_ros.nodes import watchdog
watchdog.STUCK = {}
dog = watchdog.Watchdog()
print("watched", flush=True)
"""


def watched(code, seconds):
    command = [sys.executable, "-c", WATCHED.format(seconds) + code]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen(command, text=True, **pipes)
    assert process.stdout.readline() == "watched\n"
    return process


@pytest.mark.slow
@pytest.mark.parametrize("hang", ["time.sleep(999)", "re.match('(a*)*b', 'a' * 99)"])
def test_a_hang_ends_the_process_with_a_traceback_also_if_it_holds_the_gil(hang):
    process = watched(hang, 1)
    log = process.communicate(timeout=60)[1]
    assert process.returncode == watchdog.EXIT_CODE
    assert "has hung" in log and "in <module>" in log


@pytest.mark.slow
def test_a_pause_is_survived():
    stopped = watched("os.kill(os.getpid(), signal.SIGSTOP); dog.feed(); input()", 4)
    debugged = watched("pdb.set_trace()\ndog.feed()", 4)
    time.sleep(5.5)
    stopped.send_signal(signal.SIGCONT)
    for process in (stopped, debugged):
        process.communicate("continue\n", timeout=60)
        assert process.returncode == 0


@pytest.mark.slow
def test_a_node_whose_executor_hangs_is_ended(probe):
    fault = "import saliency_ros.nodes.main as m, saliency_ros.nodes.gaze as g, sys, time; "
    fault += "g.GazeNode._report = lambda _: time.sleep(99); del sys.argv[1:5]; "
    fault += "import saliency_ros.nodes.watchdog as w; w.STUCK = 2; m.gaze_node()"
    node = probe.spawn("gaze", prefix=(sys.executable, "-c", fault))
    assert node.process.wait(90) == watchdog.EXIT_CODE


def test_what_is_restarted():
    assert not any(Restarts().is_due(code, 999) for code in (0, 2, -signal.SIGTERM))
    hanging, crashing = Restarts(), Restarts()
    assert all(hanging.is_due(watchdog.EXIT_CODE, 11) for _ in range(9))
    assert all(crashing.is_due(-signal.SIGSEGV, 999) for _ in range(9))
    assert [crashing.is_due(1, 1) for _ in range(4)] == [True, True, True, False]


def test_a_value_that_cannot_be_kept_prevents_the_restart(monkeypatch, tmp_path):
    (tmp_path / "values.json").touch()
    monkeypatch.setenv(FILE_VARIABLE, str(tmp_path / "values.json"))
    LiveValues().keep({"max_speed": 0.5})
    LiveValues().keep({"pan.max": 0.3})
    assert LiveValues().values == {"max_speed": 0.5, "pan.max": 0.3}
    (tmp_path / "values.new").mkdir()
    with pytest.raises(IsADirectoryError):
        LiveValues().keep({"enabled": False})
    with pytest.raises(InputError, match="lost"):
        LiveValues()
