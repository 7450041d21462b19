"""How attention behaves over time: whom it looks at, how often it shifts, and whether it jumps."""

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from tqdm import tqdm

from saliency_ros.attention.interest.speaking import SPEAKING
from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.attention.result import Fixation, Result
from saliency_ros.attention.targets import Person
from saliency_ros.frames.frame import Frame
from saliency_ros.parameters.settings import Settings
from saliency_ros.recordings.sources import open_source

JUMP = 8.0  # degrees in one frame
_HOLD = 10.0  # seconds for which a photo is shown
_RATE = 10  # its frames a second
_HELD_HEADS = range(2, 9)


class Behaviour:
    """Collects the results of one or more streams."""

    def __init__(self) -> None:
        self._seconds = 0.0
        self._shifts = 0
        self._steps: list[float] = [0.0]

    def watch(self, results: Iterable[Result]) -> Iterator[Result]:
        """Pass one stream's results on. Its first fixation is no shift."""
        last = None
        for result in results:
            if last:
                self._seconds += result.time - last.time
            if last and result.fixation:
                self._shifts += result.fixation.shift
                if last.fixation and not result.fixation.shift:
                    cosine = result.fixation.ray @ result.rotation @ last.fixation.ray
                    self._steps.append(math.degrees(math.acos(min(cosine, 1))))
            yield (last := result)

    def figures(self) -> dict[str, float]:
        """Return the rate of shifts, and the steps in the room that were not shifts."""
        return {
            "shifts a minute": 60 * self._shifts / max(self._seconds, 1e-9),
            "jumps without a shift": sum(step > JUMP for step in self._steps),
            "largest step, °": max(self._steps),
        }


def played(frames: Iterable[Frame], settings: Settings) -> Iterator[Result]:
    """Run a new pipeline over frames."""
    pipeline = Pipeline()
    return (pipeline.step(frame, settings) for frame in frames)


def heads_at(fixation: Fixation | None, boxes: np.ndarray) -> np.ndarray:
    """Mark the boxes (left, top, width, height) in which a fixation lies."""
    if fixation is None:
        return np.zeros(len(boxes), bool)
    inside = np.add((fixation.u, fixation.v), 0.5) - boxes[:, :2]
    return ((inside >= 0) & (inside <= boxes[:, 2:])).all(1)


def near_edge(bgr: np.ndarray, boxes: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Crop to half a head beyond the outermost head on the left, right, top or bottom (0 to 3)."""
    axis, far = divmod(side % 4, 2)
    start = [0, 0]
    end = list(bgr.shape[1::-1])
    places = boxes[:, axis]
    sizes = boxes[:, axis + 2]
    if far:
        end[axis] = max(math.ceil((places + 1.5 * sizes).max()), 1)
    else:
        start[axis] = min(max(int((places - 0.5 * sizes).min()), 0), end[axis] - 1)
    return bgr[start[1] : end[1], start[0] : end[0]], boxes - (*start, 0, 0)


def score_heads(
    photos: Iterable[tuple[np.ndarray, np.ndarray]], settings: Settings
) -> dict[str, float]:
    """Score the first fixation on photos with head boxes, and hold those with a few heads."""
    first = []
    cropped = []
    on_heads = []
    visited = []
    behaviour = Behaviour()
    for index, (bgr, boxes) in enumerate(photos):
        first.append(heads_at(Pipeline().step(Frame(bgr), settings).fixation, boxes).any())
        part, moved = near_edge(bgr, boxes, index)
        cropped.append(heads_at(Pipeline().step(Frame(part), settings).fixation, moved).any())
        if len(boxes) in _HELD_HEADS:
            frames = (Frame(bgr, 10**9 + n * 10**9 // _RATE) for n in range(round(_HOLD * _RATE)))
            results = behaviour.watch(played(frames, settings))
            hits = np.array([heads_at(result.fixation, boxes) for result in results])
            on_heads.append(hits.any(1).mean())
            visited.append(hits.any(0).mean())
    means = {"first on a head": first, "near an edge": cropped}
    means.update({"time on heads": on_heads, "heads visited": visited})
    figures = {name: float(np.mean(values)) for name, values in means.items() if values}
    return figures | (behaviour.figures() if on_heads else {})


def score_footage(path: Path, settings: Settings, fps: float | None) -> dict[str, float]:
    """Score a recording without labels, in which only the network says who is a person."""
    behaviour = Behaviour()
    people = []
    on_people = []
    seen: list[Person] = []
    with ExitStack() as stack:
        source = open_source(path, stack, fps=fps)
        items = tqdm(source.items, path.name, source.count, unit="frame", leave=False)
        for result in behaviour.watch(played((item.load() for item in items), settings)):
            people.append(any(target.person for target in result.targets))
            on_people.append(bool(result.fixation and result.fixation.person))
            seen += [person for person in result.people if person.in_view]
    return {
        "frames with a head": sum(people) / max(len(people), 1),
        "time on heads": sum(on_people) / max(sum(people), 1),
        "median facing": float(np.median([person.facing for person in seen] or 0)),
        "heads with speech": sum(one.speaking >= SPEAKING for one in seen) / max(len(seen), 1),
        **behaviour.figures(),
    }
