"""Where each head of the photos points, as far as its labels and two teachers can tell.

The mesh gives the direction of a large face. For the rest, a linear model on DINOv2's features
gives the chances that it is seen from the front, from behind, and turned to the left.
"""

import math
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from saliency_ros.evaluation.pointing import poses_in
from saliency_ros.people.checker import size_of
from saliency_ros.people.crops import crop
from saliency_ros.people.direction import direction_at
from training.mesh import Mesh
from training.photos import Photo, found
from training.teacher import PATCH, dino, tokens_of

# A head's row: left, top, width and height, and then these, each of which may be NaN.
DIRECTION = np.s_[4:7]
FRONT, BEHIND, LEFT = range(7, 10)
COLUMNS = 10

_LEAST_MESHED = 30  # pixels of a head's height
_LEAST_TAUGHT = 18
_PATCHES = 6  # along a crop's side
_CONTEXT = 1.7  # a crop's side, in the sizes of its head
_TURNED = 0.3  # the sine from which a direction has a side
_EVERY_POSE = 3  # of Pointing'04's much alike photos teaches the linear model
_DECAY = 0.02
_BATCH = 32


def head_row(box: np.ndarray, yaw: float = math.nan, pitch: float = math.nan) -> np.ndarray:
    """Return the row of a head of which nothing else is known."""
    return np.array([*box[:4], *direction_at(yaw, pitch), *[math.nan] * 3])


def posed_photos(checkouts: Path) -> list[Photo]:
    """Return Pointing'04's training people at half their size, with full rows as `heads`."""
    (folder,) = found(checkouts, "G-Project/HPE/Prima_Dataset")
    photos = []
    for pose in poses_in(folder):
        if not pose.held_out:
            x, y, _, _ = pose.face()
            right, down, _ = direction_at(pose.yaw, pose.pitch)
            # The set boxes faces. Its heads are all about this large, and this far behind them.
            box = np.array([x - 45 * right - 88, y - 35 * down - 127, 176, 214]) / 2
            bgr = cv2.pyrDown(cv2.imread(str(pose.path)))
            photos.append(
                Photo("posed", bgr, np.zeros(0), head_row(box, pose.yaw, pose.pitch)[None])
            )
    return photos


def directed_heads(photos: list[Photo], posed: list[Photo]) -> list[np.ndarray]:
    """Return for each photo the rows of its `heads`, or else of those that were `taught`."""
    mesh = Mesh()
    heads = [_meshed(photo, mesh) for photo in tqdm(photos, "meshing heads", mininterval=5)]
    examples = [(photo.bgr, photo.heads[0].copy()) for photo in posed[::_EVERY_POSE]]
    examples += [
        (photo.bgr, row)
        for photo, rows in zip(photos, heads, strict=True)
        for row in rows
        if row[3] >= _LEAST_TAUGHT
    ]
    features = _features(examples)
    known = np.array([row for _, row in examples])
    right = known[:, DIRECTION][:, 0]
    known[:, LEFT] = np.where(np.abs(right) > _TURNED, right < 0, np.nan)
    for column in (FRONT, BEHIND, LEFT):
        chances = _completed(features, torch.from_numpy(known[:, column]).float())
        for (_, row), chance in zip(examples, chances.tolist(), strict=True):
            row[column] = chance
    return heads


def _meshed(photo: Photo, mesh: Mesh) -> np.ndarray:
    boxes = photo.heads if len(photo.heads) else photo.taught
    rows = np.array([head_row(box) for box in boxes]).reshape(-1, COLUMNS)
    if photo.kind == "crowd":
        rows[:, FRONT] = boxes[:, 4] == 1
        rows[:, BEHIND] = boxes[:, 4] == 0
    for row in rows:
        if row[3] >= _LEAST_MESHED and row[BEHIND] != 1:
            face = mesh.read(photo.bgr, row[:2] + row[2:4] * (0.5, 0.58), 0.75 * row[3])
            if face:
                row[DIRECTION] = direction_at(face.yaw, face.pitch)
    return rows


def _features(examples: list[tuple[np.ndarray, np.ndarray]]) -> Tensor:
    """Return each crop's summary, the mean of its middle, and its left half less its right."""
    model = dino()
    features = []
    for start in tqdm(range(0, len(examples), _BATCH), "heads' features", mininterval=5):
        crops = [
            crop(bgr, row[:2] + row[2:4] / 2, _CONTEXT * size_of(row), 0, _PATCHES * PATCH)
            for bgr, row in examples[start : start + _BATCH]
        ]
        tokens = tokens_of(model, np.stack(crops))
        middle = tokens[:, 1:].unflatten(1, (_PATCHES, _PATCHES))[:, 1:-1, 1:-1]
        left, right = (half.mean((1, 2)) for half in middle.chunk(2, dim=2))
        features.append(torch.cat([tokens[:, 0], left + right, left - right], 1))
    joined = torch.cat(features)
    return (joined - joined.mean(0)) / joined.std(0)


def _completed(features: Tensor, labels: Tensor) -> Tensor:
    """Fill in the labels that are NaN, by a logistic regression on the others."""
    known = ~labels.isnan()
    inputs, wanted = features[known], labels[known]
    weights = torch.zeros(features.shape[1], requires_grad=True)
    bias = torch.zeros(1, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights, bias], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        surprise = functional.binary_cross_entropy_with_logits(inputs @ weights + bias, wanted)
        total = surprise + _DECAY * weights.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return labels.where(known, (features @ weights + bias).detach().sigmoid())
