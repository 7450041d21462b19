"""Running contenders over photos or clips."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tqdm import tqdm

from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.base.errors import InputError
from saliency_ros.base.resize import reduced
from saliency_ros.evaluation.contenders import Contender
from saliency_ros.evaluation.datasets import Dataset, Sample, halved
from saliency_ros.evaluation.measures import Scores, as_grey, points_at
from saliency_ros.frames.frame import Frame
from saliency_ros.parameters.settings import Settings

_EXAMPLES = 8  # images on the contact sheet


@dataclass
class Outcome:
    """All that a report needs. An image that one contender cannot do is left out for all."""

    scored: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)
    figures: dict[str, dict[str, float]] = field(default_factory=dict)
    curves: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)
    examples: list[dict[str, np.ndarray]] = field(default_factory=list)


def score_photos(
    dataset: Dataset, contenders: Mapping[str, Contender], every: int = 1, halve: bool = False
) -> Outcome:
    """Score each contender on every `every`-th image."""
    outcome = Outcome()
    paths = dataset.images[::every]
    scores = {name: Scores() for name in contenders}
    for index, sample, maps in _maps(dataset, paths, contenders, outcome, halve):
        for name, grey in maps.items():
            scores[name].add(grey, sample)
        if len(outcome.examples) * len(paths) <= index * _EXAMPLES:
            outcome.examples.append(_example(sample, maps))
    outcome.figures = {name: score.figures() for name, score in scores.items()}
    outcome.curves = {name: curves for name, score in scores.items() if (curves := score.curves())}
    return outcome


def score_clips(
    clips: Iterable[Dataset],
    contenders: Mapping[str, Contender],
    attention: Mapping[str, Settings],
    fps: float,
) -> Outcome:
    """Find the pointing of each map alone, and of whole pipelines, averaged per clip.

    Flicker is a map's mean change from one frame to the next, the scene's own change included.
    """
    outcome = Outcome()
    per_clip: dict[tuple[str, str], list[float]] = defaultdict(list)
    for clip in clips:
        pipelines = {name: Pipeline() for name in attention}
        before = dict[str, np.ndarray]()
        values: dict[tuple[str, str], list[float]] = defaultdict(list)
        for index, sample, maps in _maps(clip, clip.images, contenders, outcome):
            if sample.mask is None:
                raise InputError(f"the clip {clip.name} needs masks, not fixations")
            frame = Frame(sample.bgr, round((index + 1) * 1e9 / fps))
            for name, pipeline in pipelines.items():
                at = pipeline.step(frame, attention[name]).fixation
                values[name, "pointing"].append(bool(at and sample.mask[round(at.v), round(at.u)]))
            for name, grey in maps.items():
                values[name, "pointing"].append(points_at(grey, sample.mask))
                if name in before and before[name].shape == grey.shape:
                    values[name, "flicker"].append(np.abs(grey / 255 - before[name] / 255).mean())
            before = maps
            if index == len(clip.images) // 2 and len(outcome.examples) < _EXAMPLES:
                outcome.examples.append(_example(sample, maps))
        for key, found in values.items():
            per_clip[key].append(float(np.mean(found)))
    for (name, measure), found in per_clip.items():
        outcome.figures.setdefault(name, {})[measure] = float(np.mean(found))
    return outcome


def _maps(
    dataset: Dataset,
    paths: list[Path],
    contenders: Mapping[str, Contender],
    outcome: Outcome,
    halve: bool = False,
) -> Iterator[tuple[int, Sample, dict[str, np.ndarray]]]:
    for index, path in enumerate(
        tqdm(paths, dataset.name, unit="image", leave=False, mininterval=1)
    ):
        try:
            sample = halved(dataset.load(path), index) if halve else dataset.load(path)
            maps = {
                name: as_grey(make(sample), sample.bgr.shape) for name, make in contenders.items()
            }
        except InputError as error:
            outcome.skipped.append((f"{dataset.name}/{path.name}", str(error)))
            continue
        outcome.scored += 1
        yield index, sample, maps


def _example(sample: Sample, maps: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    truth = np.zeros(sample.bgr.shape[:2], np.uint8)
    truth[sample.fixations if sample.mask is None else sample.mask] = 255
    pictures = {"image": sample.bgr, "ground truth": truth, **maps}
    return {name: reduced(picture, 200).copy() for name, picture in pictures.items()}
