"""Depthwise convolution. On a CPU, torch's own gradient of its weights takes most of a step."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from saliency_ros.base.jit import kernel


def convolve(x: Tensor, weight: Tensor, bias: Tensor | None, stride: int) -> Tensor:
    """Convolve with padding. Filters that have one channel each are depthwise."""
    groups = len(weight) if weight.shape[1] == 1 else 1
    if groups > 1 and torch.is_grad_enabled() and weight.requires_grad:
        y = _Depthwise.apply(x, weight.to(x.dtype), stride)
        return y if bias is None else y + bias.to(y.dtype).reshape(-1, 1, 1)
    return functional.conv2d(x, weight, bias, stride, weight.shape[2] // 2, groups=groups)


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, stride: int) -> Tensor:
        context.save_for_backward(x, weight)
        context.options = {"stride": stride, "padding": weight.shape[2] // 2, "groups": len(weight)}
        return functional.conv2d(x, weight, **context.options)

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, Tensor, None]:
        # In bfloat16 the gradient of x is slow too.
        x, weight, slope = (tensor.float() for tensor in (*context.saved_tensors, slope))
        options = context.options
        stride, padding = [options["stride"]] * 2, [options["padding"]] * 2
        by_x = torch.ops.aten.convolution_backward(
            *(slope, x, weight, None, stride, padding, [1, 1], False, [0, 0], len(weight)),
            [True, False, False],
        )[0]
        sums = np.zeros((*weight.shape[2:], len(weight)), np.float32)
        arrays = (t.detach().permute(0, 2, 3, 1).contiguous().numpy() for t in (x, slope))
        correlate(*arrays, options["stride"], sums)
        return by_x, torch.from_numpy(sums).permute(2, 0, 1)[:, None], None


@kernel
def correlate(x: np.ndarray, slope: np.ndarray, stride: int, sums: np.ndarray) -> None:
    """Add the gradient of filters (side, side, C) for x and slope (N, H, W, C)."""
    side = len(sums)
    for n in range(len(x)):
        for row in range(slope.shape[1]):
            for i in range(side):
                y = row * stride + i - side // 2
                for column in range(slope.shape[2] if 0 <= y < x.shape[1] else 0):
                    for j in range(side):
                        at = column * stride + j - side // 2
                        if 0 <= at < x.shape[2]:
                            for c in range(sums.shape[2]):
                                sums[i, j, c] += x[n, y, at, c] * slope[n, row, column, c]
