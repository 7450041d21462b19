"""Whether attention is on the face that most viewers of a conversation watch."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from saliency_ros.attention.interest.speaking import SPEAKING
from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.attention.result import Result
from saliency_ros.attention.targets import Fixation, Person
from saliency_ros.evaluation.behaviour import Behaviour, played
from saliency_ros.evaluation.clips import LabelledClip
from saliency_ros.evaluation.columns import has_column, in_pixels
from saliency_ros.evaluation.finding import area_under_roc
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.camera import Camera
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.ideal_neck import IdealNeck

COLUMNS = ("u", "v", "size", "viewers")
# The camera turns only so far that the faces stay in view, since no clip shows the room around.
_MAX_TURN = (math.radians(8), math.radians(4))


def score_conversation(video: Path, settings: Settings, fps: float | None) -> dict[str, float]:
    """Score the clip as it is, and through a camera that turns towards each fixation."""
    says_who_speaks = has_column(video.with_suffix(".csv"), "speaking")
    clip = LabelledClip(video, COLUMNS + ("speaking",) * says_who_speaks, "face", fps)
    still = _score(clip, played(clip.frames(), settings), speech=says_who_speaks)
    turning = _score(clip, played_turning(clip.frames(), settings), speech=False)
    return still | {f"{name}, turning": value for name, value in turning.items()}


def _score(clip: LabelledClip, results: Iterable[Result], speech: bool) -> dict[str, float]:
    behaviour = Behaviour()
    hits = []
    pairs = []
    for index, result in enumerate(behaviour.watch(results)):
        _, faces = clip.labels(index)
        places = in_pixels(faces[:, :3], clip.values[:, :3], result.camera.shape)
        viewers = faces[:, 3]
        if viewers.any():
            face = _face_at(result.fixation, places)
            hits.append(face is not None and viewers[face] == viewers.max())
        if speech and len(faces):
            owners = {_face_at(one, places): one.speaking for one in result.people[::-1]}
            pairs += [(owners.get(n, 0.0), speaks) for n, speaks in enumerate(faces[:, -1])]
    return {
        "on the watched face": sum(hits) / max(len(hits), 1),
        "shifts a minute": behaviour.figures()["shifts a minute"],
        **_speech_figures(*np.reshape(pairs, (-1, 2)).T),
    }


def _speech_figures(scores: np.ndarray, speaks: np.ndarray) -> dict[str, float]:
    speakers, listeners = scores[speaks > 0], scores[speaks == 0]
    if not (len(speakers) and len(listeners)):
        return {}
    return {
        "speaking AUC": area_under_roc(speakers, listeners),
        "speakers with speech": float(np.mean(speakers >= SPEAKING)),
        "listeners with speech": float(np.mean(listeners >= SPEAKING)),
    }


def _face_at(target: Fixation | Person | None, faces: np.ndarray) -> int | None:
    """Return the nearest face (u, v, size), if the target lies within its size of it."""
    if target is None:
        return None
    distances = np.hypot(*(faces[:, :2] - (target.u, target.v)).T)
    nearest = int(distances.argmin())
    return nearest if distances[nearest] <= faces[nearest, 2] else None


def played_turning(frames: Iterable[Frame], settings: Settings) -> Iterator[Result]:
    """Close the loop inside a clip. Each fixation's pixel is given in the clip's own frame."""
    pipeline = Pipeline()
    neck = IdealNeck(*_MAX_TURN)
    first = None
    for frame in frames:
        first = frame.stamp if first is None else first
        neck.advance((frame.stamp - first) / 1e9)
        height, width = frame.bgr.shape[:2]
        camera = frame.camera or Camera.from_fov(width, height, settings.camera.horizontal_fov)
        view = turned_view(frame.bgr, camera, neck.rotation)
        result = pipeline.step(Frame(view, frame.stamp, camera), settings)
        if result.fixation:
            neck.aim(result.fixation.ray)
            u, v = camera.pixels(neck.rotation @ result.fixation.ray)[0].tolist()
            result = replace(result, fixation=result.fixation._replace(u=u, v=v))
        yield result


def turned_view(bgr: np.ndarray, camera: Camera, rotation: np.ndarray) -> np.ndarray:
    """Return what a turned pinhole would see. The picture's edge is drawn out beyond it."""
    fx, fy, cx, cy = camera.intrinsics
    matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    homography = matrix @ rotation.T @ np.linalg.inv(matrix)
    return cv2.warpPerspective(bgr, homography, camera.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
