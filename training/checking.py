"""Training and writing the network that checks the crop around each proposed head."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from saliency_ros.maps.network import standardised
from saliency_ros.people.checker import COLUMNS, HEAD, POINTS_RIGHT, RIGHT, SIDE, around, size_of
from training.crops import IS_FRONT, Crops, Place
from training.fit import fit
from training.mapping import OPSET
from training.network import backbone

_BATCH = 96
_HIDDEN = 128
_FRONT = 0.66  # the cosine of the angle up to which the crowds' labels say "front"
_BEHIND = -0.4  # and from which they say "away"
_REVIEWS = (0.08, 0.25, 0.45, 0.65)  # shares of the steps, at which it looks for its mistakes
_WEIGHTS = torch.tensor([1.3, 1, 1, 1.3])  # of `_losses`


class Checker(nn.Module):
    """From standardised crops (N, 3, side, side) to the answers of `people/checker.py`."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = nn.Sequential(*backbone()[:3])
        self.answer = nn.Sequential(
            nn.Flatten(),
            nn.Dropout(0.1),
            nn.Linear(48 * (SIDE // 16) ** 2, _HIDDEN, bias=False),
            nn.BatchNorm1d(_HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, COLUMNS),
        )

    def forward(self, crops: Tensor) -> Tensor:
        """Return one row for each crop."""
        return self.answer(self.backbone(crops))


def train_checker(crops: Crops, steps: int, seed: int, saved: Path) -> Checker:
    """Return the trained network."""
    torch.manual_seed(seed)
    network = Checker()
    reviews = [round(share * steps) for share in _REVIEWS]
    review = saved.with_suffix(".review")

    def favour_reviewed() -> None:
        for kind, scores in torch.load(review).items():
            crops.favour(kind, scores.numpy())

    def losses_at(step: int) -> Tensor:
        if step in reviews:
            scores = {kind: _scores(network, places) for kind, places in crops.mistakes()}
            torch.save(scores, review)
            favour_reviewed()
        images, wanted = map(torch.from_numpy, crops.batch(_BATCH, (seed, step)))
        answers = network(images.contiguous(memory_format=torch.channels_last))
        return _WEIGHTS * _losses(answers, wanted)

    if saved.exists() and review.exists():
        favour_reviewed()
    fit(network, losses_at, steps, saved)
    return network


@torch.no_grad()
def _scores(network: Checker, places: list[Place]) -> Tensor:
    network.eval()
    logits = []
    for start in range(0, len(places), _BATCH):
        images = [
            standardised(around(bgr, box[:2] + box[2:] / 2, size_of(box), roll=0))
            for bgr, box, *_ in places[start : start + _BATCH]
        ]
        batch = torch.from_numpy(np.concatenate(images))
        logits.append(network(batch.contiguous(memory_format=torch.channels_last))[:, HEAD])
    network.train()
    return torch.cat(logits).sigmoid()


def _losses(answers: Tensor, wanted: Tensor) -> Tensor:
    """Return the losses of the score, the box, the direction, and the side that a head shows."""
    known = ~wanted.isnan()
    wanted = wanted.nan_to_num()
    score = known[:, HEAD] * _surprise(answers[:, HEAD], wanted[:, HEAD])
    errors = functional.smooth_l1_loss(answers, wanted[:, :COLUMNS], reduction="none", beta=0.05)
    errors = errors * known[:, :COLUMNS]
    box = errors[:, RIGHT:POINTS_RIGHT].sum(1)
    direction = errors[:, POINTS_RIGHT:].sum(1)
    sides = _sides(answers[:, POINTS_RIGHT:], wanted[:, IS_FRONT:], known[:, IS_FRONT:])
    return torch.stack([score.mean(), box.mean(), direction.mean(), sides.mean()])


def _sides(directions: Tensor, chances: Tensor, known: Tensor) -> Tensor:
    """Most heads are only known to be seen from the front, from behind, or turned to one side."""
    length = (directions.square().sum(1) + 0.01).sqrt()
    right, down, here = (directions / length[:, None]).unbind(1)
    logits = torch.stack([9 * (here - _FRONT), 5 * (_BEHIND - here), -3 * right], 1)
    front, behind, left = (known * _surprise(logits, chances)).unbind(1)
    sideways = (1 - chances[:, 0] - chances[:, 1]).clamp(min=0)
    # Without these, a short or a steep direction would meet the labels as well as a level one.
    plain = known[:, 0] * ((length - 1).square() + down.square())
    return 0.7 * (front + behind) + 0.4 * sideways * left + 0.3 * plain


def _surprise(logits: Tensor, chances: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, chances, reduction="none")


@torch.no_grad()
def export_for_crops(network: nn.Module, shape: tuple[int, int, int], path: Path) -> None:
    """Write a model for any number of crops."""
    torch.onnx.export(
        network,
        (torch.zeros(2, *shape),),
        path,
        input_names=["crops"],
        output_names=["answers"],
        dynamic_axes={"crops": {0: "count"}, "answers": {0: "count"}},
        opset_version=OPSET,
        dynamo=False,
    )
