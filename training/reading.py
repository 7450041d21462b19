"""Training the network that tells where a face points, and what has moved in it."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from saliency_ros.people.reader import Changes
from training.fit import fit, in_bfloat16
from training.pairs import Pairs

_PAIRS = 64
_WIDTHS = (16, 32, 32, 48, 48, 64)
_STRIDES = (2, 1, 2, 1, 2)
_HIDDEN = 96
# The columns of its answer. It also learns where the mouth lies, which helps with the others.
_DIRECTION, _CHANGES, _MOUTH = np.s_[:, :3], np.s_[:, 3:6], np.s_[:, 6:]
_COLUMNS = 8
_OF_DIRECTION = torch.tensor([1.5, 2.5, 1.5])  # weights
_OF_CHANGES = torch.tensor(Changes(lips=2, lids=1, pose=0.4))


def _layer(before: int, after: int, side: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(before, after, side, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU())


def _reader() -> nn.Module:
    """Return a network from the planes of `compared` to a direction and the logits of `Changes`."""
    steps = zip(pairwise(_WIDTHS), _STRIDES, strict=True)
    return nn.Sequential(
        _layer(2, _WIDTHS[0], 4, 2),
        *(_layer(*widths, 3, stride) for widths, stride in steps),
        nn.Flatten(),
        nn.Linear(9 * _WIDTHS[-1], _HIDDEN, bias=False),
        nn.BatchNorm1d(_HIDDEN),
        nn.ReLU(),
        nn.Linear(_HIDDEN, _COLUMNS),
    )


def train_reader(pairs: Pairs, steps: int, seed: int, saved: Path) -> nn.Module:
    """Return the trained network."""
    torch.manual_seed(seed)
    network = _reader()

    def losses_at(step: int) -> Tensor:
        planes, wanted = map(torch.from_numpy, pairs.batch(_PAIRS, (seed, step)))
        with in_bfloat16():
            answers = network(planes.contiguous(memory_format=torch.channels_last)).float()
        errors = functional.smooth_l1_loss(
            answers, wanted.nan_to_num(), reduction="none", beta=0.05
        )
        errors = errors * ~wanted.isnan()
        surprise = functional.binary_cross_entropy_with_logits(
            answers[_CHANGES], wanted[_CHANGES], reduction="none"
        )
        parts = _OF_DIRECTION * errors[_DIRECTION], _OF_CHANGES * surprise, 0.5 * errors[_MOUTH]
        return torch.hstack(parts).mean(0)

    fit(network, losses_at, steps, saved)
    return network
