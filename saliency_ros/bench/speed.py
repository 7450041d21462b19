"""Time and memory of the methods. Rivals take turns, so that a noisy machine slows all alike."""

import itertools
import multiprocessing
import statistics
import time
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from saliency_ros.attention.stream import Attention
from saliency_ros.base.resize import resized
from saliency_ros.base.thread_pools import limit_thread_pools
from saliency_ros.bench.footage import RATE, VGA, Frames
from saliency_ros.bench.memory import megabytes
from saliency_ros.evaluation import contenders
from saliency_ros.evaluation.contenders import FINE_GRAINED, Contender
from saliency_ros.evaluation.datasets import Sample
from saliency_ros.evaluation.tables import Rows
from saliency_ros.maps.compute import saliency_map
from saliency_ros.parameters.methods import LIVE_METHODS, METHODS

SIZES = ((240, 320), VGA, (720, 1280), (1080, 1920), (2160, 3840))
_TURN = 0.05  # seconds
_ROUNDS = 9
_DISTINCT = 12  # frames that the maps take in turn
_FLOOR = np.linspace(np.full(VGA[1], 4000), 1000, VGA[0]).astype(np.uint16)  # millimetres


def race(jobs: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Return each job's median milliseconds. One that takes over a second sits out most rounds."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for turn in range(_ROUNDS + 1):
        for name, job in jobs.items():
            if len(times[name]) >= 2 and times[name][0] > 1:
                continue
            end = time.perf_counter() + _TURN
            while (start := time.perf_counter()) < end:
                job()
                if turn:  # the first round compiles and warms
                    times[name].append(time.perf_counter() - start)
    return {name: 1e3 * statistics.median(found) for name, found in times.items()}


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
        steps = {"step": _steps(frames), "step with depth": _steps(frames, _FLOOR)}
        jobs.update(steps if shape == VGA else {})
        times = race(jobs)
        for name, milliseconds in times.items():
            milliseconds /= RATE if name in steps else 1
            row = rows.setdefault(name, {"milliseconds": name, **{_size(s): "" for s in SIZES}})
            row[_size(shape)] = f"{milliseconds:.{2 if milliseconds < 10 else 0}f}"
            if shape == VGA and FINE_GRAINED in times:
                row["× fine-grained"] = f"{times[FINE_GRAINED] / milliseconds:.3g}"
    return list(rows.values())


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


def _steps(frames: Frames, depth: np.ndarray | None = None) -> Callable[[], object]:
    """Return a job of one second's default steps, so that the network's runs count in the mean."""
    attention, stream = Attention(), enumerate(itertools.cycle(frames), 1)
    return lambda: sum(
        len(attention.step(bgr, n / RATE, depth=depth).targets)
        for n, bgr in itertools.islice(stream, RATE)
    )


def _size(shape: tuple[int, int]) -> str:
    return f"{shape[1]}×{shape[0]}"
