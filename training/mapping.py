"""Training and writing the network that maps gaze, objects and heads."""

from pathlib import Path

import torch
from torch import Tensor, nn

from training.fit import fit
from training.losses import network_loss
from training.network import Network
from training.phases import phase_at
from training.photos import GAZE, HEADS, OBJECTS
from training.views import Views

OPSET = 13  # Ubuntu 22.04's era of onnxruntime reads it
_BATCH = 12


def train_mapper(views: Views, steps: int, seed: int, saved: Path) -> Network:
    """Return the trained network."""
    torch.manual_seed(seed)
    network = Network()

    def losses_at(step: int) -> Tensor:
        phase = phase_at(step)
        images, labels, features = map(torch.from_numpy, views.batch(_BATCH, phase, (seed, step)))
        outputs = network(images.contiguous(memory_format=torch.channels_last))
        return network_loss(outputs, labels, features, phase)

    fit(network, losses_at, steps, saved)
    return network


class _Named(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits = self.network(image)[0].split(1, 1)
        return logits[GAZE], logits[OBJECTS], logits[HEADS]


@torch.no_grad()
def export_mapper(network: Network, path: Path) -> None:
    """Write a model for any size."""
    names = ["gaze", "objects", "heads"]
    sizes = {name: {2: "rows", 3: "columns"} for name in names}
    torch.onnx.export(
        _Named(network).eval(),
        (torch.zeros(1, 3, 192, 256),),
        path,
        input_names=["image"],
        output_names=names,
        dynamic_axes={"image": {2: "height", 3: "width"}, **sizes},
        opset_version=OPSET,
        dynamo=False,
    )
