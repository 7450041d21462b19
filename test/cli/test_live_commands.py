"""The commands that start processes. No test here judges a time."""

import re
import subprocess
import sys

import cv2
import pytest
from recording_files import clip, write_bag
from scenes import clutter, discs

from saliency_ros.bench.hosts import can_make_hosts


def command(*arguments, cwd, codes=(0,)):
    line = [sys.executable, "-m", "saliency_ros.cli.main", *map(str, arguments)]
    done = subprocess.run(line, cwd=cwd, capture_output=True, text=True, timeout=300)
    assert done.returncode in codes, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("given", [None, "a photo.png", "bag"])
def test_demo(tmp_path, given):
    cv2.imwrite(str(tmp_path / "a photo.png"), discs((200, 100), background=clutter()))
    write_bag(tmp_path / "bag", clip())
    output = command("demo", *[given] * bool(given), "--seconds", 3, cwd=tmp_path)
    assert " Hz, " in output and " ms from " in output
    assert cv2.VideoCapture(str(tmp_path / "demo-1/demo.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) > 10
    assert cv2.imread(str(tmp_path / "demo-1/demo.png")).std() > 5


def test_bench_reports_every_live_case(tmp_path):
    output = command("bench", "--only", "live", "--seconds", 1, cwd=tmp_path)
    shares = [float(share) for share in re.findall(r"([\d.]+)%", output)]
    hosts = 4 if can_make_hosts() else 1  # each with two sizes and two kinds of camera
    assert len(shares) == 2 * 7 + 4 * hosts and min(shares) > 0  # answered, and of a core
    assert "median above echo" in output and "at a best-effort subscriber" in output


def test_bench_times_a_first_start_and_a_later_one(tmp_path):
    output = command("bench", "--only", "start", "--seconds", 1, cwd=tmp_path)
    assert re.search(r"no cache \| +[\d.]+ \| +\d+ \|\n\| later +\| +[\d.]+ \| +\d+ ", output)


def test_soak_finds_no_late_compile_and_that_a_worker_failure_shows(tmp_path):
    stages = ("--only", "steady", "--only", "worker", "--minutes", 0.1)
    output = command("soak", *stages, cwd=tmp_path, codes=(0, 1))
    # Only the verdicts on shares and times, which depend on the machine's load, may fail.
    failed = [line for line in output.splitlines() if line.startswith("FAIL")]
    assert all(re.search("latency|30 Hz|meanwhile", line) for line in failed), output
    assert "ok   steady: kernels compiled after start: 0" in output
    assert re.search("ok   worker: status and log: .*a worker failed: .*applyColorMap", output)
    assert float(re.search(r"fixations meanwhile: (.*?)%", output)[1]) > 0
