"""The benchmark's tables. Times come from a clock that the jobs move, so load does not matter."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scenes import discs, wall

from saliency_ros.bench import offline, speed
from saliency_ros.evaluation.contenders import FINE_GRAINED
from saliency_ros.evaluation.tables import table
from saliency_ros.parameters.methods import METHODS


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr(speed, "SIZES", ((48, 64), (96, 128)))
    monkeypatch.setattr(speed, "_ROUNDS", 1)
    monkeypatch.setattr(speed, "_TURN", 0.02)


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only in `sleep`."""
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(speed, "time", clock)
    return clock


@pytest.fixture
def peer(monkeypatch, clock):
    """A fine-grained method that takes 0.1 µs a pixel."""
    peers = {FINE_GRAINED: lambda sample: clock.sleep(1e-7 * sample.bgr[..., 0].size)}
    monkeypatch.setattr(speed.contenders, "peers", lambda: peers)


def rows(output):
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in output.splitlines()]
    return {row[0]: row[1:] for row in cells if row}


def test_rivals_take_turns_at_a_cameras_pace_and_the_wait_is_not_counted(clock):
    calls = []

    def job(name, seconds):
        calls.append((name, clock.now))
        clock.sleep(seconds)

    jobs = {"fast": lambda: job("fast", 0.002), "slow": lambda: job("slow", 0.05)}
    times = speed.paced_times(jobs, turn=0.1)
    assert times == {"fast": pytest.approx([2] * 3), "slow": pytest.approx([50] * 2)}
    assert [name for name, _ in calls] == 2 * (["fast"] * 3 + ["slow"] * 2)
    assert np.diff([at for _, at in calls[:5]]) == pytest.approx([1 / 30] * 3 + [0.05])


@pytest.mark.usefixtures("peer")
def test_each_map_stands_beside_the_peer_at_its_size(monkeypatch, clock):
    def method(bgr, method="rcs", **_):
        clock.sleep({"rcs": 1e-8}.get(method, 5e-8) * bgr[..., 0].size)

    monkeypatch.setattr(speed, "SIZES", ((240, 320), (480, 640)))
    monkeypatch.setattr(speed, "saliency_map", method)
    monkeypatch.setattr(speed, "_touch", lambda _: clock.sleep(1e-4))
    found = rows(table(speed.map_times([discs((60, 60))])))
    assert found["rcs"] == ["0.77", "3.07", "10"]
    assert found["learned_gaze"] == ["3.84", "15", "2"]
    assert found[FINE_GRAINED] == ["7.68", "31", "1"]
    assert set(METHODS) < set(found)


@pytest.mark.slow
@pytest.mark.usefixtures("peer")
def test_a_step_is_a_mean_and_the_crowd_is_really_found(monkeypatch, clock):
    class Timed(speed.Attention):
        def step(self, image, stamp, **options):
            clock.sleep(0.008 if round(30 * stamp) % 6 == 0 else 0.002)
            return super().step(image, stamp, **options)

    monkeypatch.setattr(speed, "Attention", Timed)
    found = rows(table(speed.step_times([discs((60, 60), background=wall((480, 640)))])))
    assert found["a step"] == ["640×480", "0", "3.00", "8.0", "30.7", "10.2"]
    size, people, *times = found["a step with ten people"]
    assert (size, times) == ("1280×720", ["3.00", "8.0", "92.2", "30.7"])
    assert 9 <= int(people) <= 11


@pytest.mark.slow
def test_memory_is_that_of_a_whole_process_and_grows_with_the_frame(monkeypatch, saliency):
    monkeypatch.setattr(speed, "SIZES", ((48, 64), (2160, 3840)))
    monkeypatch.setattr(speed, "LIVE_METHODS", ["rcs"])
    code, output = saliency("bench", "--only", "memory")
    assert code == 0, output
    small, large = map(float, rows(output)["rcs"])
    assert 50 < small < large - 25  # a 4K frame alone has 25 MB


@pytest.mark.slow
def test_accuracy_against_time(saliency, tmp_path):
    photo = discs((80, 60), radius=30)
    mask = (photo[..., 0] < 100) * 255
    for folder, image in (("images", photo), ("masks", mask.astype("uint8"))):
        (tmp_path / "set" / folder).mkdir(parents=True)
        cv2.imwrite(str(tmp_path / "set" / folder / "disc.png"), image)
    code, output = saliency("bench", "--accuracy", tmp_path / "set", "--out", tmp_path / "out")
    assert code == 0, output
    assert float(rows(output)["rcs, max_side 640"][1]) > 0.9 > float(rows(output)["centre blob"][1])
    assert cv2.imread(str(tmp_path / "out/accuracy_against_time.png")).std() > 10


@pytest.mark.slow
def test_saliency_run_is_timed_with_and_without_its_start(monkeypatch, saliency):
    def seconds_for(frames, count, really=offline._seconds_for):
        if count == 2:
            assert really(frames, count) > 0.1  # no Python starts faster
        return 0.5 if count == 1 else 1.0

    monkeypatch.setattr(offline, "_seconds_for", seconds_for)
    code, output = saliency("bench", "--only", "run", "--seconds", 1)
    assert code == 0, output
    assert rows(output)["4 s of H.264, with the overlay video"] == ["1.0", "0.5", "4.0", "8.0"]
