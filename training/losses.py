"""What the teacher and the shipped network are both trained to reduce."""

import torch
from torch import Tensor
from torch.nn import functional

from training.phases import Phase
from training.photos import GAZE, HEADS, OBJECTS


def loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Return the losses of gaze, objects and heads for (N, 3, H, W). NaN labels do not count."""
    known, labels = (~labels.isnan()).flatten(2), labels.nan_to_num().flatten(2)
    logits = logits.flatten(2)
    gaze, objects, heads = (
        (logits[:, i], labels[:, i], known[:, i].float()) for i in (GAZE, OBJECTS, HEADS)
    )
    return torch.stack(
        [
            _gaze(*gaze),
            _cross_entropy(*objects) + _overlap(*objects),
            12 * _cross_entropy(*heads) + _overlap(*(part.reshape(1, -1) for part in heads)),
        ]
    )


def _gaze(logits: Tensor, labels: Tensor, known: Tensor) -> Tensor:
    """KL divergence, and correlation, which is what NSS rewards."""
    mass = labels.mean(1)
    weight = mass.clamp(max=1)  # a crop that holds few of the fixations says little
    wanted, found = labels / (labels.sum(1, keepdim=True) + 1e-6), logits.log_softmax(1)
    divergence = (torch.xlogy(wanted, wanted) - wanted * found).sum(1)
    a, b = (part * part.shape[1] - 1 for part in (wanted, found.exp()))
    each = 0.6 * divergence + 1.5 * (1 - functional.cosine_similarity(a, b))
    return (each * weight * known.amin(1)).mean()


def _cross_entropy(logits: Tensor, labels: Tensor, known: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, labels, known)


def _overlap(logits: Tensor, labels: Tensor, known: Tensor) -> Tensor:
    """One minus the soft IoU, in the form that is least where soft labels are matched."""
    found = logits.sigmoid() * known
    both = (found * labels).sum(1)
    return (1 - (both + 1) / ((found**2 + labels**2).sum(1) - both + 1)).mean()


def network_loss(
    outputs: tuple[Tensor, Tensor], labels: Tensor, features: Tensor, phase: Phase
) -> Tensor:
    """Return the three of `loss`, and that of imitating the teacher's features where not 0."""
    logits, imitation = outputs
    known = features.abs().amax(1) > 0
    unlike = ((1 - functional.cosine_similarity(imitation, features)) * known).mean()
    # In `loss` a head counts by its area. View by view, the small ones count as much.
    heads = labels[:, HEADS].flatten(1)
    small = _overlap(logits[:, HEADS].flatten(1), heads.nan_to_num(), (~heads.isnan()).float())
    gaze, objects, large = loss(logits, labels)
    both = 0.6 * large + phase.small_heads * small
    return torch.stack([phase.gaze * gaze, phase.objects * objects, both, phase.imitation * unlike])
