"""Photos as a robot would see them: off centre, side by side, rolled, and from near and far."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch.nn import functional

from saliency_ros.maps.network import standardised
from training.degrading import degraded
from training.faces import Faces, paste_decoy, paste_person, swap_face
from training.phases import Phase
from training.photos import GAZE, HEADS, OBJECTS, Photo, hills

_WIDTH = 256
_HEIGHT = 192
_STRIDE = 4  # of the labels
_FEATURE_STRIDE = 16
_EMPTY = ("room", "shelf")  # the sets into which people and objects are pasted
_ROOM_GAZE = 0.5  # the weight of the teacher's gaze where there is little to look at
_CUT = 0.12  # the share of close looks whose upper edge cuts the head
_MIRRORED = 2  # a close look is at most this many times as large as its photo
_LEAST_HEAD = 7  # pixels of a view, from which a head must give a full hill


class View(NamedTuple):
    """An image with the labels of `Photo` at a quarter of its size, and the teacher's features."""

    bgr: np.ndarray
    labels: np.ndarray
    features: np.ndarray


class Views:
    """Draws batches. A batch depends only on its seed, so that training can resume anywhere."""

    def __init__(self, photos: list[Photo], faces: Faces) -> None:
        self._sets: dict[str, list[Photo]] = {}
        for photo in photos:
            self._sets.setdefault(photo.kind, []).append(photo)
        self._faces = faces

    def batch(self, size: int, phase: Phase, seed: tuple[int, int]) -> tuple[np.ndarray, ...]:
        """Return images (N, 3, H, W), labels (N, 3, H/4, W/4) and features (N, F, H/16, W/16)."""
        random = np.random.default_rng(seed)
        views = [self._view(phase, random) for _ in range(size)]
        images = [
            view.bgr
            if phase.clean and random.random() < phase.clean
            else degraded(view.bgr, random)
            for view in views
        ]
        return (
            np.concatenate([standardised(bgr) for bgr in images]),
            np.stack([view.labels for view in views]).transpose(0, 3, 1, 2),
            np.stack([view.features for view in views]).transpose(0, 3, 1, 2),
        )

    def _view(self, phase: Phase, random: np.random.Generator) -> View:
        """Two photos side by side put subjects at the edges, where photographers never do."""
        if random.random() < 0.85:
            return self._scene(_WIDTH, phase, random)
        cut = _FEATURE_STRIDE * int(random.integers(4, 13))
        halves = [self._scene(width, phase, random) for width in (cut, _WIDTH - cut)]
        view = View(*(np.hstack(parts) for parts in zip(*halves, strict=True)))
        view.labels[..., OBJECTS] = np.nan  # Which of two subjects is the salient one is unknown.
        return view

    def _photo(self, kind: str, random: np.random.Generator) -> Photo:
        return self._sets[kind][random.integers(len(self._sets[kind]))]

    def _scene(self, width: int, phase: Phase, random: np.random.Generator) -> View:
        kind = random.choice(list(phase.shares), p=list(phase.shares.values()))
        view, heads = _cropped(self._photo(kind, random), width, random)
        if kind in _EMPTY and random.random() < 0.55:
            self._populate(view, random)
        elif kind in ("ecssd", "asd") and random.random() < 0.2:
            ground, _ = _cropped(self._photo(random.choice(_EMPTY), random), width, random)
            view = _moved_onto(view, ground)
        for head in heads[(heads[:, 4] == 1) & (random.random(len(heads)) < 0.3)]:
            swap_face(view.bgr, head, self._faces, random)
        return view

    def _populate(self, view: View, random: np.random.Generator) -> None:
        """Paste several people and decoys, or one face that is about as large as the view."""
        size = np.array(view.bgr.shape[1::-1])
        if random.random() < 0.2:
            heights = random.uniform(0.5, 1.5, 1) * _HEIGHT
            centres = size * random.uniform((0.25, 0.05), 0.75, (1, 2))
        else:
            heights = np.sort(np.exp(random.uniform(np.log(10), np.log(56), random.integers(1, 8))))
            centres = size * random.random((len(heights), 2))
        extents = np.c_[heights * random.uniform(0.72, 1, len(heights)), heights]
        boxes = np.c_[centres - extents / 2, extents][np.argsort(centres[:, 1])]
        is_person = random.random(len(boxes)) < 0.75
        for box, person in zip(boxes, is_person, strict=True):
            if person:
                paste_person(view.bgr, box, self._faces.draw(box[3], random), random)
            else:
                paste_decoy(view.bgr, box, self._photo("shelf", random).bgr, random)
        _raise_hills(view.labels, boxes[is_person])
        view.labels[..., [GAZE, OBJECTS]] = np.nan
        view.features[:] = 0


def _raise_hills(labels: np.ndarray, boxes: np.ndarray) -> None:
    drawn = hills(boxes / _STRIDE, labels.shape, least=3)
    known = labels[..., HEADS]
    labels[..., HEADS] = np.where(drawn > 0.02, np.fmax(known, drawn), known)


def _moved_onto(view: View, ground: View) -> View:
    """Give the salient object another background."""
    on_object = view.labels[..., OBJECTS]

    def opacity(like: np.ndarray) -> np.ndarray:
        return cv2.resize(on_object, like.shape[1::-1])

    sharp = (3 * opacity(view.bgr) - 1).clip(0, 1)
    coarse = opacity(view.features)[..., None]
    labels = view.labels.copy()
    labels[..., GAZE] = np.nan
    labels[..., HEADS] = (
        on_object * labels[..., HEADS] + (1 - on_object) * ground.labels[..., HEADS]
    )
    return View(
        bgr=cv2.blendLinear(view.bgr, ground.bgr, sharp, 1 - sharp),
        labels=labels,
        features=coarse * view.features + (1 - coarse) * ground.features,
    )


def _window(photo: Photo, width: int, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Return the centre and size of the part of a photo to show, and whether it is a close look."""
    size = np.array(photo.bgr.shape[1::-1])
    window = (width, _HEIGHT) * np.exp(random.uniform(-0.15, 0.15, 2))
    widest = (size / window).min()
    heads = photo.taught if photo.kind == "people" else photo.heads
    if len(heads) and random.random() < (0.85 if photo.kind == "people" else 0.6):
        return *_close_look(heads[random.integers(len(heads))], size, window, random), np.True_
    if width == _WIDTH and random.random() < 0.4:  # nearly all of it, squeezed to fit
        window = size * random.uniform(0.85, 1, 2)
    else:
        window *= widest * random.uniform(0.35 if photo.kind in _EMPTY else 0.6, 1)
    return window / 2 + (size - window) * random.beta(0.6, 0.6, 2), window, np.False_


def _close_look(
    head: np.ndarray, size: np.ndarray, window: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the centre and size of a window that shows a head small, or cut by its upper edge.

    Where the window is larger than the photo, mirror images fill it.
    """
    is_cut = random.random() < _CUT
    least, most = (20, 220) if is_cut else (11, 40 if random.random() < 0.85 else 200)
    height = np.exp(random.uniform(np.log(least), np.log(most)))
    window = window * np.clip(head[3] / height, 0.25, _MIRRORED * (size / window).min())
    centre = head[:2] + head[2:4] / 2 + window * random.uniform(-0.4, 0.4, 2)
    margin = np.minimum(window, size) / 2
    centre = centre.clip(margin, size - margin)
    if is_cut:
        centre[1] = head[1] + head[3] * random.uniform(0.15, 0.5) + window[1] / 2
    return centre, window


def _cropped(photo: Photo, width: int, random: np.random.Generator) -> tuple[View, np.ndarray]:
    """Return a view of the photo, and the rows of `photo.heads` that it shows, in its pixels."""
    size = np.array(photo.bgr.shape[1::-1])
    shown = np.array([width, _HEIGHT])
    centre, window, is_close = _window(photo, width, random)
    angle = random.normal(0, 0.17) * (random.random() < 0.35)
    roll = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    axes = roll * window * (random.choice((-1, 1)), 1)

    def sampled(source: np.ndarray, stride: int) -> np.ndarray:
        scale = len(source) / size[1]
        shape = shown // stride
        step = axes / shape * scale
        matrix = np.column_stack([step, centre * scale - 0.5 - step @ (shape - 1) / 2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(source, matrix, shape.tolist(), None, flags, cv2.BORDER_REFLECT)

    fine = sampled(photo.labels, _STRIDE // 2)
    labels = cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if photo.kind in _EMPTY:
        labels[..., GAZE] *= _ROOM_GAZE
    if is_close:  # People who saw the whole photo say little about so small a part.
        labels[..., GAZE] = np.nan
    if is_close or photo.kind in ("room", "crowd"):  # None of these has one salient object.
        labels[..., OBJECTS] = np.nan
    placement = np.column_stack([axes / size[:, None], 2 * centre / size - 1])
    features = _sampled_features(photo.features, placement, width)

    extents = photo.heads[:, 2:4] * shown / window
    offsets = photo.heads[:, :2] + photo.heads[:, 2:4] / 2 - centre
    centres = (offsets @ np.linalg.inv(axes).T + 0.5) * shown
    visible = ((centres > 0) & (centres < shown)).all(1) & (extents[:, 1] >= _LEAST_HEAD)
    heads = np.c_[centres - extents / 2, extents, photo.heads[:, 4]][visible]
    _raise_hills(labels, heads[heads[:, 2] < 3 * _STRIDE])
    smooth = cv2.blur(photo.bgr, (3, 3)) if window[1] > 2.1 * _HEIGHT else photo.bgr
    return View(sampled(smooth, 1), labels, features), heads


def _sampled_features(features: np.ndarray, placement: np.ndarray, width: int) -> np.ndarray:
    """OpenCV warps at most four channels. `placement` maps the view's -1 to 1 to the photo's."""
    shape = [1, 1, _HEIGHT // _FEATURE_STRIDE, width // _FEATURE_STRIDE]
    grid = functional.affine_grid(torch.from_numpy(placement).float()[None], shape, False)
    planes = torch.from_numpy(features).permute(2, 0, 1)[None]
    sampled = functional.grid_sample(planes, grid, padding_mode="reflection", align_corners=False)
    return sampled[0].permute(1, 2, 0).numpy()
