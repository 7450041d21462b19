"""Training and writing the network that checks the crop around each proposed head."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from saliency_ros.maps.network import standardised
from saliency_ros.people.checker import CONTEXT, FRONT, HEAD, RIGHT, SIDE, crop, size_of
from training.crops import Crops, Place
from training.fit import fit
from training.mapping import OPSET
from training.network import backbone

_BATCH = 96
_HIDDEN = 128
_REVIEWS = (800, 2500, 4500)  # steps at which it finds out which mistakes it still makes


class Checker(nn.Module):
    """From standardised crops (N, 3, side, side) to the answers of `people/checker.py`."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = nn.Sequential(*backbone()[:3]).requires_grad_()
        self.answer = nn.Sequential(
            nn.Flatten(),
            nn.Dropout(0.1),
            nn.Linear(48 * (SIDE // 16) ** 2, _HIDDEN, bias=False),
            nn.BatchNorm1d(_HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, 6),
        )

    def forward(self, crops: Tensor) -> Tensor:
        """Return one row for each crop."""
        return self.answer(self.backbone(crops))


def train_checker(crops: Crops, steps: int, seed: int, saved: Path) -> Checker:
    """Return the trained network."""
    torch.manual_seed(seed)
    network = Checker()
    review = saved.with_name("review.pt")

    def favour_reviewed() -> None:
        for kind, scores in torch.load(review).items():
            crops.favour(kind, scores.numpy())

    def losses_at(step: int) -> Tensor:
        if step in _REVIEWS:
            torch.save(
                {kind: _scores(network, places) for kind, places in crops.mistakes()}, review
            )
            favour_reviewed()
        images, wanted = map(torch.from_numpy, crops.batch(_BATCH, (seed, step)))
        return _losses(network(images.contiguous(memory_format=torch.channels_last)), wanted)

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
            standardised(crop(photo.bgr, box[:2] + box[2:] / 2, CONTEXT * size_of(box), roll=0))
            for photo, box in places[start : start + _BATCH]
        ]
        batch = torch.from_numpy(np.concatenate(images))
        logits.append(network(batch.contiguous(memory_format=torch.channels_last))[:, HEAD])
    network.train()
    return torch.cat(logits).sigmoid()


def _losses(answers: Tensor, wanted: Tensor) -> Tensor:
    """Return the losses of the score, the box and facing. What is NaN does not count."""
    known = ~wanted.isnan()
    wanted = wanted.nan_to_num()
    surprise = known * functional.binary_cross_entropy_with_logits(
        answers, wanted, reduction="none"
    )
    error = known * functional.smooth_l1_loss(answers, wanted, reduction="none", beta=0.05)
    box = error[:, RIGHT:FRONT].sum(1)
    return torch.stack([surprise[:, HEAD].mean(), box.mean(), surprise[:, FRONT].mean()])


@torch.no_grad()
def export_checker(network: Checker, path: Path) -> None:
    """Write a model for any number of crops."""
    torch.onnx.export(
        network,
        (torch.zeros(2, 3, SIDE, SIDE),),
        path,
        input_names=["crops"],
        output_names=["answers"],
        dynamic_axes={"crops": {0: "count"}, "answers": {0: "count"}},
        opset_version=OPSET,
        dynamo=False,
    )
