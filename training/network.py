"""The shipped network: MobileNetV3-Small and a top-down decoder with three outputs."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_weights

from training.depthwise import convolve
from training.photos import FEATURES

_BACKBONE = "timm/mobilenetv3_small_100.lamb_in1k"
_STRIDES = ((2,), (2, 1), (2, 1, 1), (1, 1), (2, 1, 1))  # of each block, stage by stage
_RELU_STAGES = 2  # the later ones use hard swish

Weights = dict[str, Tensor]


class _Convolution(nn.Module):
    """A pretrained convolution with its batch norm folded in.

    Each filter is stored at unit size beside its gain, so that one learning rate suits all.
    """

    def __init__(self, weights: Weights, conv: str, norm: str, stride: int = 1) -> None:
        super().__init__()
        statistics = (weights[f"{norm}.{name}"] for name in ("running_mean", "running_var"))
        affine = weights[f"{norm}.weight"], weights[f"{norm}.bias"]
        weight, bias = fuse_conv_bn_weights(
            weights[f"{conv}.weight"], None, *statistics, 1e-5, *affine
        )
        gain = weight.detach().flatten(1).norm(dim=1).clamp(min=1e-6).reshape(-1, 1, 1, 1)
        self.register_buffer("gain", gain)
        self.weight, self.bias = nn.Parameter(weight.detach() / gain), nn.Parameter(bias.detach())
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        return convolve(x, self.weight * self.gain, self.bias, self.stride)


class _Pointwise(nn.Conv2d):
    def __init__(self, before: int, after: int, bias: bool = True) -> None:
        super().__init__(before, after, 1, bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        return convolve(x, self.weight, self.bias, 1)


class _Excitation(nn.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.reduce, self.expand = (
            _Pointwise(*weights[f"{name}.{part}.weight"].shape[1::-1])
            for part in ("conv_reduce", "conv_expand")
        )
        for layer, part in ((self.reduce, "conv_reduce"), (self.expand, "conv_expand")):
            layer.load_state_dict({k: weights[f"{name}.{part}.{k}"] for k in ("weight", "bias")})

    def forward(self, x: Tensor) -> Tensor:
        mean = functional.adaptive_avg_pool2d(x, 1)
        return x * functional.hardsigmoid(self.expand(self.reduce(mean).relu()))


class _Block(nn.Module):
    def __init__(self, weights: Weights, name: str, stride: int, activation: type) -> None:
        super().__init__()
        expands = f"{name}.conv_pwl.weight" in weights
        convolutions = ("conv_pw", "conv_dw", "conv_pwl") if expands else ("conv_dw", "conv_pw")
        layers: list[nn.Module] = []
        for number, conv in enumerate(convolutions, 1):
            step = stride if conv == "conv_dw" else 1
            layers += [_Convolution(weights, f"{name}.{conv}", f"{name}.bn{number}", step)]
            layers += [activation()] * (number < len(convolutions))
            if conv == "conv_dw" and f"{name}.se.conv_reduce.weight" in weights:
                layers += [_Excitation(weights, f"{name}.se")]
        self.layers = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        y = self.layers(x)
        return x + y if x.shape[1] == y.shape[1] and self.keeps_size else y

    @property
    def keeps_size(self) -> bool:
        """Whether no layer has a stride."""
        return all(c.stride == 1 for c in self.layers if isinstance(c, _Convolution))


class _Spatial(nn.Conv2d):
    def forward(self, x: Tensor) -> Tensor:
        return convolve(x, self.weight, None, 1)


def _separable(before: int, after: int, side: int) -> nn.Module:
    return nn.Sequential(
        _Spatial(before, before, side, groups=before, bias=False),
        _Pointwise(before, after, bias=False),
        nn.BatchNorm2d(after),
        nn.ReLU(),
    )


def _lateral(before: int, after: int) -> nn.Module:
    return nn.Sequential(_Pointwise(before, after, bias=False), nn.BatchNorm2d(after))


def backbone() -> nn.ModuleList:
    """Return the pretrained levels: 16, 24, 48 and 96 channels at strides 4, 8, 16 and 32."""
    weights = load_file(hf_hub_download(_BACKBONE, "model.safetensors"))
    stages = [
        [
            _Block(weights, f"blocks.{i}.{j}", step, nn.ReLU if i < _RELU_STAGES else nn.Hardswish)
            for j, step in enumerate(strides)
        ]
        for i, strides in enumerate(_STRIDES)
    ]
    stem = _Convolution(weights, "conv_stem", "bn1", 2)
    parts = [stem, nn.Hardswish(), *stages[0]], stages[1], stages[2] + stages[3], stages[4]
    levels = nn.ModuleList(nn.Sequential(*part) for part in parts)
    levels[0].requires_grad_(False)  # These are the largest layers, and they learn the least.
    return levels


class Network(nn.Module):
    """From standardised RGB (N, 3, H, W) to logits (N, 3, H/4, W/4). Sides are multiples of 32."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = backbone()
        # From stride 32 to stride 4. onnxruntime is fastest on widths that are multiples of 16.
        self.laterals = nn.ModuleList(map(_lateral, (96, 48, 24, 16), (96, 64, 32, 16)))
        self.context = nn.Sequential(nn.AdaptiveAvgPool2d(1), _Pointwise(96, 96), nn.Sigmoid())
        self.decoder = nn.ModuleList(
            [
                nn.Sequential(_separable(96, 96, 5), _separable(96, 64, 5)),
                nn.Sequential(_separable(64, 64, 5), _separable(64, 32, 3)),
                nn.Sequential(_separable(32, 32, 3), _separable(32, 16, 3)),
                _separable(16, 16, 3),
            ]
        )
        self.out = _Pointwise(16, 3)
        self.out.bias.data = torch.tensor([0.0, -1.0, -4.0])
        # Imitating the teacher's features keeps so few photos from being learnt by heart.
        self.imitators = nn.ModuleList([_lateral(96, 96), _lateral(64, 96)])
        self.imitation = _Pointwise(96, FEATURES)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of gaze, objects and heads, and a guess at the teacher's features."""
        features = [image]
        for level in self.backbone:
            features.append(level(features[-1]))
        deepest = features.pop()
        x = self.laterals[0](deepest)
        x = self.decoder[0](x * self.context(x))
        merged = []
        for lateral, decode in zip(self.laterals[1:], self.decoder[1:], strict=True):
            merged.append(_doubled(x) + lateral(features.pop()))
            x = decode(merged[-1])
        hidden = _doubled(self.imitators[0](deepest)) + self.imitators[1](merged[0])
        return self.out(x), self.imitation(hidden.relu())


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0, mode="bilinear")
