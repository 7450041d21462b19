"""The training loop, which resumes from its last checkpoint, and the export to ONNX."""

from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

from training.losses import loss
from training.network import Network
from training.photos import GAZE, HEADS, OBJECTS
from training.views import Views

_BATCH = 12
_RATES = (1.2e-3, 6e-3)  # of the backbone and the decoder
_WARM_UP, _COOL_DOWN = 150, 0.5  # steps, and the share of all steps
_SAVE_EVERY = 200


def fit(views: Views, steps: int, seed: int, checkpoint: Path, bfloat16: bool) -> Network:
    """Train for `steps` in all, counting those in the checkpoint."""
    network = Network().to(memory_format=torch.channels_last)
    backbone = [weight for weight in network.backbone.parameters() if weight.requires_grad]
    decoder = [w for name, w in network.named_parameters() if not name.startswith("backbone")]
    optimiser = torch.optim.AdamW(
        [{"params": backbone, "weight_decay": 0}, {"params": decoder}], fused=True
    )
    done = 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    progress, mean = tqdm(range(done, steps), "training", steps, initial=done), torch.zeros(3)
    for step in progress:
        pace = min((step + 1) / _WARM_UP, 1, (1 - step / steps) / _COOL_DOWN)
        for group, rate in zip(optimiser.param_groups, _RATES, strict=True):
            group["lr"] = rate * pace
        images, labels = map(torch.from_numpy, views.batch(_BATCH, (seed, step)))
        with torch.autocast("cpu", enabled=bfloat16):
            logits = network(images.contiguous(memory_format=torch.channels_last))
        losses = loss(logits.float(), labels)
        losses.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        mean += (losses.detach() - mean) / min(step - done + 1, _SAVE_EVERY)
        progress.set_postfix_str("gaze {:.3f}, objects {:.3f}, heads {:.3f}".format(*mean), False)
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == steps:
            part = checkpoint.with_suffix(".part")
            torch.save((step + 1, network.state_dict(), optimiser.state_dict()), part)
            part.replace(checkpoint)
    return network


class _Named(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits = self.network(image).split(1, 1)
        return logits[GAZE], logits[OBJECTS], logits[HEADS]


@torch.no_grad()
def export(network: Network, path: Path) -> None:
    """Write a model for any size, in an opset that Ubuntu 22.04's era of onnxruntime reads."""
    names = ["gaze", "objects", "heads"]
    sizes = {name: {2: "rows", 3: "columns"} for name in names}
    torch.onnx.export(
        _Named(network).to(memory_format=torch.contiguous_format).eval(),
        (torch.zeros(1, 3, 192, 256),),
        path,
        input_names=["image"],
        output_names=names,
        dynamic_axes={"image": {2: "height", 3: "width"}, **sizes},
        opset_version=13,
        dynamo=False,
    )
