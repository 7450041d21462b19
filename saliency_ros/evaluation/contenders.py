"""What can be scored: our methods, the baselines, the papers' variants, and anyone's maps."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from saliency_ros.base.resize import reduced, resized
from saliency_ros.evaluation.datasets import ByStem, Sample
from saliency_ros.maps import saliency_filters as filters
from saliency_ros.maps.compute import compute_map
from saliency_ros.maps.figure_ground import PARTS, figure_ground
from saliency_ros.maps.lab import to_lab
from saliency_ros.maps.lgoh import GLOBAL_SIDE, SCALES, saturated
from saliency_ros.maps.superpixels import superpixels
from saliency_ros.parameters.definitions import updated
from saliency_ros.parameters.settings import Settings

Contender = Callable[[Sample], np.ndarray]  # returns a map in any units, at any size
FINE_GRAINED = "OpenCV fine-grained"
SPECTRAL_RESIDUAL = "OpenCV spectral residual"
NO_PEERS = "OpenCV's two methods are left out: they need opencv-contrib-python-headless"


def method(settings: Settings, name: str, changes: dict[str, object] | None = None) -> Contender:
    """Return one of our methods, from the array to a map at its size."""
    settings = updated(replace(settings, method=name), changes or {})
    return lambda sample: resized(compute_map(sample.bgr, settings).values, sample.bgr.shape)


def folder_of_maps(folder: Path) -> Contender:
    """Return the maps in a folder, named like the images."""
    maps = ByStem(folder, f"map in {folder}")
    return lambda sample: maps.read(sample.name)


def peers() -> dict[str, Contender]:
    """Return OpenCV's two methods, if contrib is installed."""
    module = getattr(cv2, "saliency", None)
    if not hasattr(module, "StaticSaliencyFineGrained_create"):
        return {}
    fine = module.StaticSaliencyFineGrained_create()  # type: ignore[union-attr]
    spectral = module.StaticSaliencySpectralResidual_create()  # type: ignore[union-attr]
    return {
        FINE_GRAINED: lambda sample: fine.computeSaliency(sample.bgr)[1],
        SPECTRAL_RESIDUAL: lambda sample: spectral.computeSaliency(sample.bgr)[1],
    }


def baselines() -> dict[str, Contender]:
    """Return what a method should be seen beside."""
    return {
        "centre blob": _centre_blob,
        "frequency-tuned": _frequency_tuned,
        "Saliency Filters": partial(_saliency_filters, filters.PUBLISHED),
        **peers(),
    }


def study(name: str, settings: Settings, methods: Iterable[str]) -> dict[str, Contender]:
    """Return the variants that one study adds."""
    sampled = partial(method, settings, "rcs_sampled")
    variants: dict[str, dict[str, Contender]] = {
        "noise": {
            f"{one}, noise {share}": partial(_with_noise, method(settings, one), share)
            for one in methods
            for share in (0.2, 0.3, 0.4)
        },
        "delta": {
            f"rcs_sampled, Δ {d}": sampled({"rcs_sampled.delta1": d, "rcs_sampled.delta2": d})
            for d in (0.01, 0.02, 0.03)
        },
        "distance": {
            "rcs_sampled, no distance": sampled({"rcs_sampled.distance_weighting": False})
        },
        "sift": {"rcs_sampled, SIFT receptors": sampled({"rcs_sampled.receptors": "sift"})},
        "local": {
            "lgoh, no local term": method(settings, "lgoh", {"lgoh.local_weight": 0}),
            "Saliency Filters, tuned": lambda s: saturated(_saliency_filters(filters.TUNED, s)),
        },
        "parts": {f"figure_ground, no {part}": partial(_without, part) for part in PARTS},
    }
    return variants[name]


def _centre_blob(sample: Sample) -> np.ndarray:
    down, across = (cv2.getGaussianKernel(side, side / 4) for side in sample.bgr.shape[:2])
    return down * across.T


def _frequency_tuned(sample: Sample) -> np.ndarray:
    """Achanta et al. 2009: each blurred colour's distance from the mean colour."""
    lab = to_lab(cv2.GaussianBlur(sample.bgr, (5, 5), 0))
    return np.linalg.norm(lab - lab.mean((1, 2), keepdims=True), axis=0)


def _saliency_filters(constants: filters.Constants, sample: Sample) -> np.ndarray:
    small = to_lab(reduced(sample.bgr, GLOBAL_SIDE))
    elements = superpixels(small, SCALES[0], filters.COMPACTNESS)
    return filters.saliency_filters(elements, to_lab(sample.bgr), constants, per_channel=False)[0]


def _without(part: str, sample: Sample) -> np.ndarray:
    return figure_ground(sample.bgr, without=[part])


def _with_noise(contender: Contender, share: float, sample: Sample) -> np.ndarray:
    """Add salt and pepper to each channel apart, as MATLAB's imnoise does."""
    draws = np.random.RandomState(zlib.crc32(sample.bgr.tobytes())).rand(*sample.bgr.shape)
    noisy = np.where(draws < share, np.where(draws < share / 2, 0, 255), sample.bgr)
    return contender(sample._replace(bgr=noisy.astype(np.uint8)))
