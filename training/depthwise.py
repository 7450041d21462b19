"""Convolutions that train quickly on a CPU, where torch's own gradients take most of a step."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from saliency_ros.base.jit import kernel


def convolve(x: Tensor, weight: Tensor, bias: Tensor | None, stride: int) -> Tensor:
    """Convolve with padding. Filters that have one channel each are depthwise."""
    groups = len(weight) if weight.shape[1] == 1 else 1
    is_dense = groups == 1 and weight.shape[2] > 1
    if is_dense or not (torch.is_grad_enabled() and weight.requires_grad):
        return functional.conv2d(x, weight, bias, stride, weight.shape[2] // 2, groups=groups)
    if groups > 1:
        return _Depthwise.apply(x, weight, bias, stride)
    return functional.linear(x.permute(0, 2, 3, 1), weight.flatten(1), bias).permute(0, 3, 1, 2)


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, x: Tensor, weight: Tensor, bias: Tensor | None, stride: int
    ) -> Tensor:
        context.save_for_backward(x, weight)
        context.stride = stride
        return functional.conv2d(x, weight, bias, stride, weight.shape[2] // 2, groups=len(weight))

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = context.saved_tensors
        side = weight.shape[2]
        slope = slope.contiguous(memory_format=torch.channels_last)
        options = {"padding": side // 2, "groups": len(weight)}
        if context.stride == 1:
            by_x = functional.conv2d(slope, weight.flip(2, 3), **options)
        else:
            by_x = functional.conv_transpose2d(slope, weight, stride=2, output_padding=1, **options)
        sums = np.zeros((side, side, len(weight)), np.float32)
        arrays = (t.detach().permute(0, 2, 3, 1).contiguous().numpy() for t in (x, slope))
        correlate(*arrays, context.stride, sums)
        by_bias = slope.sum((0, 2, 3)) if context.needs_input_grad[2] else None
        return by_x, torch.from_numpy(sums).permute(2, 0, 1)[:, None], by_bias, None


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
