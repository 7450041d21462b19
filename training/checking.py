"""Training and writing the network that checks the crop around each proposed head."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from saliency_ros.maps.network import standardised
from saliency_ros.people.checker import (
    COLUMNS,
    CONTEXT,
    HEAD,
    POINTS_DOWN,
    POINTS_RIGHT,
    RIGHT,
    SIDE,
    size_of,
)
from saliency_ros.people.crops import crop
from training.crops import IS_FRONT, LATER_SHARES, SHARES, Crops, Place
from training.fit import fit
from training.mapping import OPSET
from training.mesh import PITCH_BIAS
from training.network import backbone

_BATCH = 96
_HIDDEN = 128
_FRONT = 0.66  # the cosine of the angle up to which the crowds' labels say "front"
_BEHIND = -0.4  # and from which they say "away"


class _Lesson(NamedTuple):
    """One stretch of training, with a warm-up and a cool-down of its own."""

    name: str
    shares: dict[str, float]
    reviews: tuple[int, ...]  # steps at which it finds out which mistakes it still makes
    direction: float  # the weight of that loss
    rate: float  # times the usual learning rate


_FIRST = _Lesson("checker", SHARES, reviews=(900, 3000, 5500), direction=1.2, rate=1)
_LATER = _Lesson("checker_later", LATER_SHARES, reviews=(0, 1500), direction=3, rate=0.6)
_LATER_STEPS = 0.4  # of the first lesson's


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


def train_checker(crops: Crops, steps: int, seed: int, work: Path) -> Checker:
    """Return the trained network. Its first layers, which are the slowest, learn only later."""
    torch.manual_seed(seed)
    network = Checker()
    _teach(network, crops, _FIRST, range(steps), seed, work)
    later = range(steps, steps + round(_LATER_STEPS * steps))
    _teach(network.requires_grad_().train(), crops, _LATER, later, seed, work)
    network.answer[-1].bias.data[POINTS_DOWN] -= PITCH_BIAS
    return network


def _teach(
    network: Checker, crops: Crops, lesson: _Lesson, batches: range, seed: int, work: Path
) -> None:
    saved = work / f"{lesson.name}.pt"
    review = work / "review.pt"

    def favour_reviewed() -> None:
        for kind, scores in torch.load(review).items():
            crops.favour(kind, scores.numpy())

    def losses_at(step: int) -> Tensor:
        if step in lesson.reviews:
            torch.save(
                {kind: _scores(network, places) for kind, places in crops.mistakes()}, review
            )
            favour_reviewed()
        images, wanted = map(
            torch.from_numpy, crops.batch(_BATCH, lesson.shares, (seed, batches[step]))
        )
        answers = network(images.contiguous(memory_format=torch.channels_last))
        return _losses(answers, wanted) * torch.tensor([1.3, 1, lesson.direction, 1])

    if saved.exists() and review.exists():
        favour_reviewed()
    fit(network, losses_at, len(batches), saved, lesson.rate)


@torch.no_grad()
def _scores(network: Checker, places: list[Place]) -> Tensor:
    network.eval()
    logits = []
    for start in range(0, len(places), _BATCH):
        images = [
            standardised(crop(bgr, box[:2] + box[2:] / 2, CONTEXT * size_of(box), 0, SIDE))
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
