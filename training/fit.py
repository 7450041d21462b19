"""The training loop, which resumes from its last checkpoint."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

_BACKBONE_RATE = 1.2e-3
_RATE = 6e-3  # of the layers that start untrained
_WARM_UP = 150  # steps
_COOL_DOWN = 0.6  # the share of all steps
_SAVE_EVERY = 250


def in_bfloat16() -> torch.autocast:
    """Return a context in which networks run at half precision, if that is faster on this CPU."""
    return torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported())


def fit(
    network: nn.Module, losses_at: Callable[[int], Tensor], steps: int, saved: Path, rate: float = 1
) -> None:
    """Reduce the sum of the losses of each step, for `steps` in all, counting those `saved`."""
    network.to(memory_format=torch.channels_last)
    trained = [
        (name, weight) for name, weight in network.named_parameters() if weight.requires_grad
    ]
    pretrained = [weight for name, weight in trained if name.startswith("backbone")]
    new = [weight for name, weight in trained if not name.startswith("backbone")]
    optimiser = torch.optim.AdamW(
        [{"params": pretrained, "weight_decay": 0}, {"params": new}], fused=True
    )
    done = 0
    if saved.exists():
        done, weights, moments = torch.load(saved)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    progress = tqdm(range(done, steps), saved.stem, steps, initial=done, mininterval=5)
    recent = []
    for step in progress:
        pace = min((step + 1) / _WARM_UP, 1, (1 - step / steps) / _COOL_DOWN)
        for group, usual in zip(optimiser.param_groups, (_BACKBONE_RATE, _RATE), strict=True):
            group["lr"] = usual * rate * pace
        losses = losses_at(step)
        losses.sum().backward()
        nn.utils.clip_grad_norm_(pretrained + new, 2, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        recent.append(losses.detach())
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == steps:
            means = torch.stack(recent).mean(0)
            progress.write(f"step {step + 1}, losses " + " ".join(f"{x:.3f}" for x in means))
            recent.clear()
            part = saved.with_suffix(".part")
            torch.save((step + 1, network.state_dict(), optimiser.state_dict()), part)
            part.replace(saved)
    network.to(memory_format=torch.contiguous_format).eval()
