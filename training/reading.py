"""Training the network that tells what has moved in a face."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from saliency_ros.people.reader import Changes
from training.fit import fit, in_bfloat16
from training.pairs import Pairs

_PAIRS = 48
_WIDTHS = (16, 32, 32, 48, 48)
_STRIDES = (2, 1, 2, 2)
_HIDDEN = 48
_WEIGHTS = torch.tensor(Changes(lips=2, lids=1, pose=0.4))


def _layer(before: int, after: int, side: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(before, after, side, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU())


def _reader() -> nn.Module:
    """Return a network from the planes of `compared` to the logits of `Changes`."""
    steps = zip(pairwise(_WIDTHS), _STRIDES, strict=True)
    return nn.Sequential(
        _layer(2, _WIDTHS[0], 4, 2),
        *(_layer(*widths, 3, stride) for widths, stride in steps),
        nn.Flatten(),
        nn.Linear(9 * _WIDTHS[-1], _HIDDEN, bias=False),
        nn.BatchNorm1d(_HIDDEN),
        nn.ReLU(),
        nn.Linear(_HIDDEN, len(Changes._fields)),
    )


def train_reader(pairs: Pairs, steps: int, seed: int, saved: Path) -> nn.Module:
    """Return the trained network."""
    torch.manual_seed(seed)
    network = _reader()

    def losses_at(step: int) -> Tensor:
        planes, wanted = map(torch.from_numpy, pairs.batch(_PAIRS, (seed, step)))
        with in_bfloat16():
            logits = network(planes.contiguous(memory_format=torch.channels_last)).float()
        surprise = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
        return _WEIGHTS * surprise.mean(0)

    fit(network, losses_at, steps, saved)
    return network
