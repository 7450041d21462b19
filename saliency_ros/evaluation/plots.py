"""The pictures of a report."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib import ticker
from matplotlib.figure import Figure

from saliency_ros.parameters.methods import METHODS


def _literal(name: str) -> str:
    """Keep matplotlib from reading a folder's name as mathematics."""
    return name.replace("$", r"\$")


def plot_curves(path: Path, curves: Mapping[str, Mapping[str, np.ndarray]], title: str) -> None:
    """Draw precision-recall and ROC curves side by side."""
    figure = Figure((12, 4.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    for number, curve in enumerate(curves.values()):
        style = (f"C{number % 10}", ("-", "--", ":", "-.")[number // 10 % 4])
        # At the highest thresholds so few pixels are left that precision is mostly noise.
        shown = curve["recall"] > 0.05
        left.plot(curve["recall"][shown], curve["precision"][shown], "".join(style))
        right.plot(np.r_[0, curve["fpr"]], np.r_[0, curve["recall"]], "".join(style))
    left.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1))
    right.set(xlabel="false positive rate", ylabel="true positive rate", xlim=(0, 1), ylim=(0, 1))
    for axes in (left, right):
        axes.grid(alpha=0.3)
    figure.legend(right.lines, [_literal(name) for name in curves], loc="outside right center")
    figure.suptitle(_literal(title))
    figure.savefig(path, dpi=90)


def plot_bars(path: Path, figures: Mapping[str, Mapping[str, float]], title: str) -> None:
    """Draw a panel of bars for each main measure."""
    wanted = ("max F", "adaptive F", "MAE", "pointing", "NSS", "flicker")
    measures = [name for name in wanted if any(name in row for row in figures.values())]
    figure = Figure((3 + 2.4 * len(measures), 1.2 + 0.3 * len(figures)), layout="constrained")
    panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for axes, measure in zip(panels, measures, strict=True):
        values = [row.get(measure, np.nan) for row in figures.values()]
        axes.bar_label(
            axes.barh([_literal(name) for name in figures], values), fmt="%.2f", padding=2
        )
        axes.set_title(measure)
        axes.margins(x=0.25)
    panels[0].invert_yaxis()
    figure.suptitle(_literal(title))
    figure.savefig(path, dpi=90)


def plot_contact_sheet(path: Path, examples: Sequence[Mapping[str, np.ndarray]]) -> None:
    """Draw a row for each image: itself, its ground truth, and every contender's map."""
    columns = len(examples[0])
    figure = Figure((1.6 * columns, 0.5 + 1.3 * len(examples)), layout="constrained")
    grid = figure.subplots(len(examples), columns, squeeze=False)
    for row, example in zip(grid, examples, strict=True):
        for axes, picture in zip(row, example.values(), strict=True):
            axes.imshow(picture[..., ::-1] if picture.ndim == 3 else picture, cmap="gray")
            axes.set_axis_off()
    for axes, name in zip(grid[0], examples[0], strict=True):
        axes.set_title(textwrap.fill(_literal(name), 18), fontsize=9)
    figure.savefig(path, dpi=90)


def plot_trade_off(path: Path, points: Mapping[str, tuple[float, float]], title: str) -> None:
    """Draw max F against milliseconds; names that begin with `rcs,` are joined by a line."""
    figure = Figure((8.5, 5), layout="constrained")
    axes = figure.subplots()
    family = [point for name, point in points.items() if name.startswith("rcs,")]
    axes.plot(*zip(*family, strict=True), "C0-")
    for number, (name, point) in enumerate(points.items()):
        ours = name.split(",")[0] in METHODS
        axes.plot(*point, "C0o" if ours else "C1s")
        label = name.removeprefix("rcs, max_side ")
        above = number % 2 == 0 or point not in family
        offset = (-44, -3) if name == "figure_ground" else (0, 7 if above else -14)
        axes.annotate(label, point, offset, textcoords="offset points", ha="center")
    axes.annotate("rcs, by max_side", family[1], (0, 24), textcoords="offset points", color="C0")
    axes.set(xscale="log", xlabel="milliseconds at 640×480, one thread", ylabel="max F")
    axes.xaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    axes.margins(0.13)
    axes.grid(alpha=0.3)
    axes.set_title(_literal(title))
    figure.savefig(path, dpi=90)
