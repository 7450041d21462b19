"""Time and memory of the methods. Rivals take turns, so that a noisy machine slows all alike."""

import itertools
import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from importlib.util import find_spec

import numpy as np

from saliency_ros.attention.stream import Attention
from saliency_ros.base.resize import resized
from saliency_ros.base.thread_pools import limit_thread_pools
from saliency_ros.bench.crowd import ten_people
from saliency_ros.bench.footage import RATE, VGA, Frames, still_room
from saliency_ros.bench.memory import megabytes
from saliency_ros.evaluation import contenders
from saliency_ros.evaluation.contenders import FINE_GRAINED, Contender
from saliency_ros.evaluation.datasets import Sample
from saliency_ros.evaluation.tables import Rows
from saliency_ros.maps.compute import saliency_map
from saliency_ros.parameters.methods import LIVE_METHODS, METHODS

SIZES = ((240, 320), VGA, (720, 1280), (1080, 1920), (2160, 3840))
_PERIOD = 1 / RATE
_TURN = 0.2  # seconds
_STEPS_TURN = 1.0  # seconds, which hold a whole number of the network's runs
_ROUNDS = 6
_DISTINCT = 12  # frames that the maps take in turn
_FLOOR = np.linspace(np.full(VGA[1], 4000), 1000, VGA[0]).astype(np.uint16)  # millimetres

Jobs = Mapping[str, Callable[[], object]]


def race(jobs: Jobs) -> dict[str, float]:
    """Return each job's median milliseconds at a camera's pace."""
    return {name: statistics.median(found) for name, found in paced_times(jobs, _TURN).items()}


def paced_times(jobs: Jobs, turn: float) -> dict[str, list[float]]:
    """Call each job at 30 Hz for `turn` seconds in each round, and return its milliseconds.

    The processor rests between calls, as on a robot, so they find its caches cold. A job that
    takes over a second sits out most rounds.
    """
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for number in range(_ROUNDS + 1):
        for name, job in jobs.items():
            if len(times[name]) >= 2 and times[name][0] > 1e3:
                continue
            end = time.perf_counter() + turn - _PERIOD / 2
            while (start := time.perf_counter()) < end:
                job()
                seconds = time.perf_counter() - start
                if number:  # the first round compiles and warms
                    times[name].append(1e3 * seconds)
                time.sleep(max(_PERIOD - seconds, 0))
    return times


def timed(entries: Mapping[str, Contender], bgr: np.ndarray) -> dict[str, Callable[[], object]]:
    """Turn contenders into jobs on one frame."""
    return {name: partial(entry, Sample("", bgr)) for name, entry in entries.items()}


def map_times(frames: Frames) -> Rows:
    """Time everything at every size with `max_side:=0`, from the array to the map."""
    rows: dict[str, dict[str, object]] = {}
    for shape in SIZES:
        few = [resized(frame, shape) for frame in frames[:: len(frames) // _DISTINCT + 1]]
        methods: dict[str, Callable[[np.ndarray], object]] = {
            name: partial(saliency_map, method=name, max_side=0)
            for name in METHODS
            if name in LIVE_METHODS or shape <= VGA
        }
        methods["rcs, 2 threads"] = partial(saliency_map, max_side=0, threads=2)
        methods["read frame, write map"] = _touch
        methods.update({name: partial(_on, peer) for name, peer in contenders.peers().items()})
        jobs = {name: _in_turn(method, few) for name, method in methods.items()}
        times = race(jobs)
        for name, milliseconds in times.items():
            row = rows.setdefault(name, {"ms at 30 Hz": name, **{_size(s): "" for s in SIZES}})
            row[_size(shape)] = f"{milliseconds:.{2 if milliseconds < 10 else 0}f}"
            if shape == VGA and FINE_GRAINED in times:
                row["× fine-grained"] = f"{times[FINE_GRAINED] / milliseconds:.3g}"
    return list(rows.values())


def step_times(frames: Frames) -> Rows:
    """Time default steps. Each figure is a mean, so that the network's runs count."""
    rows = []
    cases: list[tuple[Frames, dict[str, np.ndarray | None]]] = [
        (still_room(frames[0]), {"a step in a still room": None}),
        (frames, {"a step": None, "a step with depth": _FLOOR}),
    ]
    if find_spec("skimage"):
        cases.append((ten_people(), {"a step with ten people": None}))
    else:
        print("The ten people are left out: they need scikit-image", file=sys.stderr)
    for footage, depths in cases:
        steps = {name: _Steps(footage, depth) for name, depth in depths.items()}
        jobs: dict[str, Callable[[], object]] = {**steps}
        if peer := contenders.peers().get(FINE_GRAINED):
            jobs[FINE_GRAINED] = _in_turn(partial(_on, peer), footage)
        times = paced_times(jobs, _STEPS_TURN)
        for name, step in steps.items():
            mean = statistics.fmean(times[name])
            row = {
                "`Attention.step` at 30 Hz": name,
                "size": _size(footage[0].shape),
                "people in view": step.people,
                "mean ms": f"{mean:.2f}",
                "p99 ms": f"{np.percentile(times[name], 99):.1f}",
            }
            if peer:
                rival = statistics.median(times[FINE_GRAINED])
                row.update(
                    {"fine-grained ms": f"{rival:.1f}", "× fine-grained": f"{rival / mean:.3g}"}
                )
            rows.append(row)
    return rows


def map_memory(frames: Frames) -> Rows:
    """Find each method's peak memory in a new process, which includes Python and the libraries."""
    rows = []
    for name in LIVE_METHODS:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            peaks = {_size(s): f"{pool.apply(_peak, (frames[0], name, s)):.0f}" for s in SIZES}
        rows.append({"peak MB": name, **peaks})
    return rows


def _peak(bgr: np.ndarray, method: str, shape: tuple[int, int]) -> float:
    limit_thread_pools()
    saliency_map(resized(bgr, shape), method, max_side=0)
    return megabytes("self", "VmHWM")


def _touch(bgr: np.ndarray) -> None:
    """Do the least that any method must."""
    bgr.max()
    np.full(bgr.shape[:2], 0.5, np.float32)


def _on(contender: Contender, bgr: np.ndarray) -> np.ndarray:
    return contender(Sample("", bgr))


def _in_turn(method: Callable[[np.ndarray], object], frames: Frames) -> Callable[[], object]:
    """Give each call another frame, which is then not in the processor's nearest caches."""
    stream = itertools.cycle(frames)
    return lambda: method(next(stream))


class _Steps:
    """A job that takes the next frame, and reads the targets and people as a robot would."""

    def __init__(self, frames: Frames, depth: np.ndarray | None) -> None:
        self.people = 0  # in view of the last frame
        self._attention = Attention()
        self._stream = enumerate(itertools.cycle(frames), 1)
        self._depth = depth

    def __call__(self) -> object:
        index, bgr = next(self._stream)
        result = self._attention.step(bgr, index / RATE, depth=self._depth)
        self.people = sum(person.in_view for person in result.people)
        return result.targets


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]}×{shape[0]}"
