"""A conversation's faces, staged so that the truth is known: frozen, or sitting quite still.

A frozen face never speaks and is not alive, whatever the light and the camera do. A listener
is alive, however little they move against the room.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.attention.interest.speaking import SPEAKING
from saliency_ros.attention.targets import Person
from saliency_ros.base.errors import InputError
from saliency_ros.evaluation.behaviour import played
from saliency_ros.evaluation.clips import LabelledClip
from saliency_ros.evaluation.columns import in_pixels
from saliency_ros.frames.frame import Frame
from saliency_ros.parameters.settings import Settings

_SIZE = (320, 240)  # of a staged frame, in whose middle the face lies
_MIDDLE = np.divide(_SIZE, 2)
_FACE = 48  # pixels of its width
_METRE = _FACE / 0.15  # pixels
_FINE = 3  # a picture for aliasing has this many times as many pixels each way
_RATE = 15  # frames a second
_MUTE_SECONDS = 4
_LIFE_SECONDS = 26
_JUDGED_FROM = 20  # seconds
_LEAST_SILENCE = 4.0  # seconds
_BANDS = 0.12  # the depth of mains light under a rolling shutter
_NOISE = 2.0  # grey levels

_ROWS, _COLUMNS = np.indices(_SIZE[::-1], np.float32)
_RADII = np.hypot((_COLUMNS - _MIDDLE[0]) / 0.6, (_ROWS - _MIDDLE[1]) / 0.8) / _FACE
_HEAD = (8 * (1 - _RADII)).clip(0, 1).astype(np.float32)


class _Sitter(NamedTuple):
    """One face: its first silent frame at two sizes, and its longest silence at `_RATE`."""

    still: np.ndarray
    fine: np.ndarray
    silence: list[np.ndarray]


def score_stills(video: Path, settings: Settings, fps: float | None) -> dict[str, float]:
    """Return the shares of frames with speech, and with interest left after 20 s."""
    clip = LabelledClip(video, ("u", "v", "size", "speaking"), "face", fps)
    shares: dict[str, list[bool]] = defaultdict(list)
    for sitter in _sitters(clip):
        for name, staged in _MUTE.items():
            people = _people(sitter, staged, _MUTE_SECONDS, settings)
            shares[f"speech, {name}"] += [one.speaking >= SPEAKING for one in people if one]
        for name, staged in _LIVES.items():
            people = _people(sitter, staged, _LIFE_SECONDS, settings)[_JUDGED_FROM * _RATE :]
            shares[f"alive, {name}"] += [one.engagement > 0 for one in people if one]
    if not shares:
        raise InputError(f"nobody in {clip.table} is silent for {_LEAST_SILENCE:g} s")
    return {name: float(np.mean(values)) for name, values in shares.items() if values}


def _sitters(clip: LabelledClip) -> Iterator[_Sitter]:
    """Yield those who are silent for long enough, each cut out where that silence begins."""
    silences = _longest_silences(clip)
    steps: dict[str, float] = {}
    fine = {}
    shown: dict[str, list[np.ndarray]] = defaultdict(list)
    began = {}
    for index, frame in enumerate(clip.frames()):
        for name, row in zip(*clip.labels(index), strict=True):
            if index not in silences.get(name, ()):
                continue
            u, v, size = in_pixels(row[None, :3], clip.values[:, :3], frame.bgr.shape)[0]
            if name not in steps:
                steps[name], began[name] = size / _FACE, frame.stamp
                fine[name] = _cut_out(frame.bgr, (u, v), steps[name])
            if (frame.stamp - began[name]) / 1e9 * _RATE >= len(shown[name]):
                shown[name].append(_reduced(_cut_out(frame.bgr, (u, v), steps[name])))
    for name, frames in shown.items():
        if len(frames) >= _LEAST_SILENCE * _RATE:
            yield _Sitter(frames[0], fine[name], _held_in_place(frames))


def _longest_silences(clip: LabelledClip) -> dict[str, range]:
    silent = defaultdict(list)
    for index in clip.scored:
        for name, row in zip(*clip.labels(index), strict=True):
            if not row[3]:
                silent[name].append(index)
    longest = {}
    for name, indices in silent.items():
        runs = groupby(enumerate(indices), key=lambda pair: pair[1] - pair[0])
        run = max(([index for _, index in pairs] for _, pairs in runs), key=len)
        longest[name] = range(run[0], run[-1] + 1)
    return longest


def _cut_out(bgr: np.ndarray, centre: tuple[float, float], step: float) -> np.ndarray:
    matrix = np.c_[np.eye(2) * step / _FINE, centre - step * _MIDDLE]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = (_FINE * _SIZE[0], _FINE * _SIZE[1])
    return cv2.warpAffine(bgr, matrix, size, None, flags, cv2.BORDER_REPLICATE)


def _reduced(fine: np.ndarray) -> np.ndarray:
    return cv2.resize(fine, _SIZE, interpolation=cv2.INTER_AREA)


def _held_in_place(frames: list[np.ndarray]) -> list[np.ndarray]:
    """Shift each frame so that its face lies where that of the first does."""
    left, top = (_MIDDLE - _FACE).astype(int)
    around = np.s_[top : top + 2 * _FACE, left : left + 2 * _FACE, 1]
    window = cv2.createHanningWindow((2 * _FACE, 2 * _FACE), cv2.CV_32F) ** 2
    faces = [(frame[around] - frame[around].mean()).astype(np.float32) * window for frame in frames]
    shifts = [cv2.phaseCorrelate(face.copy(), faces[0].copy())[0] for face in faces]
    return [_shifted(frame, *shift) for frame, shift in zip(frames, shifts, strict=True)]


def _shifted(bgr: np.ndarray, x: float, y: float = 0.0) -> np.ndarray:
    matrix = np.array([(1, 0, x), (0, 1, y)], float)
    return cv2.warpAffine(bgr, matrix, bgr.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def _swaying(head: np.ndarray, room: np.ndarray, metres: float, time: float) -> np.ndarray:
    sway = metres * _METRE * math.sin(1.7 * time)
    opacity = _shifted(_HEAD, sway)
    return cv2.blendLinear(_shifted(head, sway), room, opacity, 1 - opacity)


def _under_bands(sitter: _Sitter, time: float) -> np.ndarray:
    """Light of 100 Hz gives three bands a frame, which crawl."""
    light = 1 + _BANDS * np.sin(math.tau * (3 * _ROWS / _SIZE[1] + 100 * time))
    return cv2.convertScaleAbs(sitter.still * light[..., None])


def _before_stripes(sitter: _Sitter, time: float) -> np.ndarray:
    stripes = np.where(np.sin((_ROWS + _COLUMNS / 2) * 0.9) > 0, 220, 40).astype(np.uint8)
    return _swaying(sitter.still, cv2.merge([stripes] * 3), 0.015, time)


def _aliased(sitter: _Sitter, time: float) -> np.ndarray:
    """The sensor skips pixels, while the camera trembles."""
    x, y = (round(2 * _FINE * math.sin(pace * time)) for pace in (1.7, 2.9))
    return np.roll(sitter.fine, (y, x), (0, 1))[::_FINE, ::_FINE]


def _sitting(sitter: _Sitter, time: float) -> np.ndarray:
    """The listener's face, played to and fro, sways by 2 mm in the frozen room."""
    last = len(sitter.silence) - 1
    index = abs((round(time * _RATE) + last) % (2 * last) - last)
    return _swaying(sitter.silence[index], sitter.still, 0.002, time)


def _walked_past(wall: np.ndarray, time: float) -> np.ndarray:
    """The picture is a wall, before which the camera rocks, bobs and walks to and fro."""
    step = math.tau * 0.9 * time
    turn = cv2.Rodrigues(
        np.radians((0.5 * math.sin(2 * step), math.sin(step), 0.5 * math.cos(step)))
    )[0]
    travel = (
        0.03 * math.cos(step) + 0.1 * math.sin(time),
        0.01 * math.cos(2 * step),
        0.2 * math.sin(time / 2) - 0.1,
    )
    focal = 0.87 * _SIZE[0]
    camera = np.array([(focal, 0, _MIDDLE[0]), (0, focal, _MIDDLE[1]), (0, 0, 1)])
    moved = turn + np.outer(travel, (0, 0, _METRE / focal))
    homography = camera @ moved @ np.linalg.inv(camera)
    return cv2.warpPerspective(wall, homography, _SIZE, borderMode=cv2.BORDER_REFLECT)


_Staging = Callable[[_Sitter, float], np.ndarray]
_MUTE: dict[str, _Staging] = {
    "bands": _under_bands,
    "stripes": _before_stripes,
    "aliasing": _aliased,
}
_LIVES: dict[str, _Staging] = {
    "sitting still": _sitting,
    "sitting, walking": lambda sitter, time: _walked_past(_sitting(sitter, time), time),
    "poster, walking": lambda sitter, time: _walked_past(sitter.still, time),
    "poster, bands": _under_bands,
}


def _people(
    sitter: _Sitter, staged: _Staging, seconds: int, settings: Settings
) -> list[Person | None]:
    """Return for each frame the person who is nearest to the middle."""
    images = (staged(sitter, n / _RATE) for n in range(seconds * _RATE))
    return [
        min(result.people, key=lambda one: math.dist((one.u, one.v), _MIDDLE), default=None)
        for result in played(_filmed(images), settings)
    ]


def _filmed(images: Iterable[np.ndarray]) -> Iterator[Frame]:
    random = np.random.RandomState(0)
    noise = random.normal(0, _NOISE, (2 * _SIZE[1], _SIZE[0], 3)).round().astype(np.int8)
    for n, bgr in enumerate(images):
        grain = noise[random.randint(_SIZE[1]) :][: _SIZE[1]]
        yield Frame(cv2.add(bgr, grain, dtype=cv2.CV_8U), 10**9 + n * 10**9 // _RATE)
