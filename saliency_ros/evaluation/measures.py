"""The measures of one contender over a data set."""

from collections import defaultdict
from collections.abc import Callable

import cv2
import numpy as np
import py_sod_metrics as sod
from skimage import filters

from saliency_ros.attention.sensing.priority import Cues, prioritise
from saliency_ros.base.resize import resized
from saliency_ros.evaluation.datasets import Sample
from saliency_ros.maps.compute import Map
from saliency_ros.motion.view import grid_shape
from saliency_ros.parameters.settings import Settings

BETA_SQUARED = 0.3
NSS_BLUR = 10  # pixels
# Those of the first paper's twelve that a library provides, under the paper's names.
THRESHOLDS: dict[str, Callable[[np.ndarray], float]] = {
    "intermeans": filters.threshold_otsu,
    "iterative": filters.threshold_isodata,
    "mean": filters.threshold_mean,
    "median": lambda grey: float(np.median(grey)),
    "minimum": filters.threshold_minimum,
}


def as_grey(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Stretch a map to 0 to 255 at the image's size, as the field does before scoring."""
    values = resized(values.astype(np.float32), shape)
    return cv2.normalize(values, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)  # type: ignore[call-overload]


def f_measure(precision: np.ndarray, recall: np.ndarray, beta_squared: float) -> np.ndarray:
    """Combine a precision and a recall that have each been averaged over the set."""
    total = np.maximum(beta_squared * precision + recall, 1e-12)
    return (1 + beta_squared) * precision * recall / total


def points_at(grey: np.ndarray, mask: np.ndarray) -> bool:
    """Tell whether the fixation that the node would take from this map alone lies in the mask."""
    shape = grid_shape(grey.shape)
    values = grey * np.float32(1 / 255)
    saliency = Map(values, 100 * resized(values, shape))
    cues = Cues(saliency, np.zeros((*shape, 3), np.uint8))
    best = prioritise(cues, Settings()).best_pixel(mask.shape)
    return best is not None and bool(mask[round(best[1]), round(best[0])])


class Scores:
    """Collects a contender's maps, one image at a time."""

    def __init__(self) -> None:
        kinds = {
            "precision": sod.PrecisionHandler,
            "recall": sod.RecallHandler,
            "fpr": sod.FPRHandler,
        }
        self._handlers = {name: kind(True, True) for name, kind in kinds.items()}
        self._curves = sod.FmeasureV2(self._handlers)
        self._mae = sod.MAE()
        self._means: dict[str, list[float]] = defaultdict(list)
        self._cuts: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def add(self, grey: np.ndarray, sample: Sample) -> None:
        """Score an 8-bit map at the sample's size."""
        if sample.mask is None:
            blurred = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), NSS_BLUR)
            standard = (blurred - blurred.mean()) / max(float(blurred.std()), 1e-3)
            self._means["NSS"].append(float(standard[sample.fixations].mean()))
            return
        values = grey / 255
        self._curves.step(values, sample.mask, normalize=False)
        self._mae.step(values, sample.mask, normalize=False)
        self._means["pointing"].append(points_at(grey, sample.mask))
        for name, find in THRESHOLDS.items():
            try:
                chosen = grey > find(grey)
            except (RuntimeError, IndexError):  # this rule finds no threshold: nothing is chosen
                chosen = np.zeros_like(sample.mask)
            hits = np.count_nonzero(chosen & sample.mask)
            sizes = (max(np.count_nonzero(chosen), 1), np.count_nonzero(sample.mask))
            self._cuts[name].append((hits / sizes[0], hits / sizes[1]))

    def curves(self) -> dict[str, np.ndarray]:
        """Return the mean precision, recall and fpr at the 256 thresholds, from 255 down."""
        if not self._cuts:
            return {}
        return {name: result["dynamic"] for name, result in self._curves.get_results().items()}

    def figures(self) -> dict[str, float]:
        """Return every measure that the ground truth allows."""
        figures = {}
        if curves := self.curves():
            results = self._curves.get_results()
            adaptive = results["precision"]["adaptive"], results["recall"]["adaptive"]
            fpr = np.r_[0, curves["fpr"]]
            recall = np.r_[0, curves["recall"]]
            figures = {
                "max F": f_measure(curves["precision"], curves["recall"], BETA_SQUARED).max(),
                "adaptive F": f_measure(*adaptive, BETA_SQUARED),
                "MAE": self._mae.get_results()["mae"],
                "ROC area": (np.diff(fpr) * (recall[1:] + recall[:-1]) / 2).sum(),
            }
        figures.update({name: np.mean(values) for name, values in self._means.items()})
        for name, cuts in self._cuts.items():
            precision, recall = np.mean(cuts, 0)
            figures[f"F1 {name}"] = f_measure(precision, recall, 1)
        return {name: float(value) for name, value in figures.items()}
