"""Training and writing the network that checks the crop around each proposed head."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from saliency_ros.people.checker import FRONT, HEAD, RIGHT, SIDE
from training.crops import Crops
from training.fit import fit
from training.mapping import OPSET
from training.network import backbone

_BATCH = 96
_HIDDEN = 128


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
            nn.Linear(_HIDDEN, 6),
        )

    def forward(self, crops: Tensor) -> Tensor:
        """Return one row for each crop."""
        return self.answer(self.backbone(crops))


def train_checker(crops: Crops, steps: int, seed: int, saved: Path) -> Checker:
    """Return the trained network."""
    torch.manual_seed(seed)
    network = Checker()

    def losses_at(step: int) -> Tensor:
        images, wanted = map(torch.from_numpy, crops.batch(_BATCH, (seed, step)))
        return _losses(network(images.contiguous(memory_format=torch.channels_last)), wanted)

    fit(network, losses_at, steps, saved)
    return network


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
