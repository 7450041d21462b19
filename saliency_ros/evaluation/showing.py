"""Whether a thing gets its look when someone in a conversation holds it up."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.attention.result import Result
from saliency_ros.base.errors import InputError
from saliency_ros.base.resize import fitted, reduced, resized
from saliency_ros.evaluation.behaviour import played
from saliency_ros.evaluation.clips import LabelledClip
from saliency_ros.evaluation.columns import in_pixels
from saliency_ros.evaluation.datasets import Dataset
from saliency_ros.frames.frame import Frame
from saliency_ros.maps.compute import compute_map
from saliency_ros.parameters.settings import Settings

_TRIALS = 20  # in each clip
_SIDE = 640  # pixels to which the frames are reduced
_BEFORE, _RISING, _AFTER = 1.5, 0.5, 3.5  # seconds; the last counts from the start of the rise
_PROMPT = 1.0  # seconds
_STANDS_OUT = 0.5  # the mean of the map over a thing
# These are in the widths of the face.
_SIZE = 2.0  # the thing's longer side
_PLACES = ((-2.0, 1.2), (0.0, 2.2), (2.0, 1.2))  # to the right of the face, and below it
_RISE = 2.0
_SWAY = 0.25


class _Shot(NamedTuple):
    frame: Frame
    faces: np.ndarray  # rows of u, v and width


def score_showing(
    video: Path, things: Dataset, settings: Settings, fps: float | None
) -> dict[str, float]:
    """Raise things that are cut out by their masks, each before another person or place.

    The first figures count only the things that stand out in the map where they are held.
    """
    shots = list(_shots(LabelledClip(video, ("u", "v", "size"), "face", fps)))
    if not shots or (shots[-1].frame.stamp - shots[0].frame.stamp) / 1e9 < _BEFORE + _PROMPT:
        raise InputError(f"{video} must show faces for its first {_BEFORE + _PROMPT:g} s")
    random = np.random.RandomState(sum(video.name.encode()))
    chosen = random.permutation(len(things.images))[:_TRIALS].tolist()
    trials = [
        _trial(shots, _cut_out(things, things.images[index]), number, settings)
        for number, index in enumerate(chosen)
    ]
    salient = [trial for trial in trials if trial["stands out"]] or trials
    return {
        **{name: float(np.mean([trial[name] for trial in salient])) for name in trials[0]},
        "stands out": float(np.mean([trial["stands out"] for trial in trials])),
        "within 1 s, of all": float(np.mean([trial["looked at within 1 s"] for trial in trials])),
    }


def _shots(clip: LabelledClip) -> Iterator[_Shot]:
    began = None
    for index, frame in islice(enumerate(clip.frames()), clip.scored.start, None):
        began = frame.stamp if began is None else began
        _, faces = clip.labels(index)
        if (frame.stamp - began) / 1e9 > _BEFORE + _AFTER or not len(faces):
            return
        bgr = reduced(frame.bgr, _SIDE)
        faces = in_pixels(faces, clip.values, frame.bgr.shape) * len(bgr) / len(frame.bgr)
        yield _Shot(Frame(bgr, frame.stamp), faces)


def _cut_out(things: Dataset, path: Path) -> np.ndarray:
    sample = things.load(path)
    if sample.mask is None:
        raise InputError(f"--shown needs photos with masks, and {path.name} has none")
    alpha = sample.mask.astype(np.uint8) * 255
    left, top, width, height = cv2.boundingRect(alpha)
    return np.dstack([sample.bgr, alpha])[top : top + height, left : left + width]


def _trial(
    shots: Sequence[_Shot], thing: np.ndarray, number: int, settings: Settings
) -> dict[str, float]:
    times = [(shot.frame.stamp - shots[0].frame.stamp) / 1e9 - _BEFORE for shot in shots]
    u, v, width = shots[0].faces[number % len(shots[0].faces)]
    thing = resized(thing, fitted(thing.shape, _SIZE * width))
    right, below = _PLACES[number // 2 % len(_PLACES)]
    rows, columns = shots[0].frame.bgr.shape[:2]
    held = np.clip((u + right * width, v + below * width), width, (columns - width, rows - width))
    centres = [
        held + width * np.array((_SWAY * math.sin(4 * time), _RISE * max(1 - time / _RISING, 0)))
        for time in times
    ]
    frames = (
        Frame(_pasted(shot.frame.bgr, thing, centre), shot.frame.stamp) if time >= 0 else shot.frame
        for shot, centre, time in zip(shots, centres, times, strict=True)
    )
    results = zip(played(frames, settings), centres, times, strict=True)
    looks = [(time, *_look(result, centre, width)) for result, centre, time in results if time >= 0]
    since, on_thing, on_person = np.array(looks).T
    return {
        "looked at within 1 s": float(on_thing[since <= _PROMPT].any()),
        "time on the thing": float(on_thing.mean()),
        "time on people": float(on_person.mean()),
        "stands out": float(_saliency(shots[0].frame.bgr, thing, held, settings) >= _STANDS_OUT),
    }


def _saliency(bgr: np.ndarray, thing: np.ndarray, centre: np.ndarray, settings: Settings) -> float:
    values = resized(compute_map(_pasted(bgr, thing, centre), settings).values, bgr.shape)
    return float(np.average(values, weights=_placed(thing, centre, bgr.shape)[..., 3]))


def _look(result: Result, centre: np.ndarray, width: float) -> tuple[bool, bool]:
    if not (fixation := result.fixation):
        return False, False
    near = math.dist((fixation.u, fixation.v), centre) <= _SIZE * width / 2
    return near and fixation.reason == "shown", fixation.person


def _placed(thing: np.ndarray, centre: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    matrix = np.c_[np.eye(2), centre - np.divide(thing.shape[1::-1], 2)]
    return cv2.warpAffine(thing, matrix, shape[1::-1])


def _pasted(bgr: np.ndarray, thing: np.ndarray, centre: np.ndarray) -> np.ndarray:
    placed = _placed(thing, centre, bgr.shape)
    opacity = placed[..., 3].astype(np.float32) / 255
    return cv2.blendLinear(placed[..., :3].copy(), bgr, opacity, 1 - opacity)
