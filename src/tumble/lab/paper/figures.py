"""The paper's four figures drawn from our run, and two that it lacks."""

from collections.abc import Callable
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from tumble.draw import theme
from tumble.draw.figures.styling import style_axes
from tumble.lab.paper import published
from tumble.lab.paper.grid import SERIES, TRUE_RANGE, both_labels
from tumble.lab.paper.study import Study

MIDDLE = {"mass": 0.05, "angle_deg": 45, "speed": 20, "b": 3}
"""What the other inputs are while one of them varies."""
HEADINGS = {"mass": "mass (kg)", "angle_deg": "angle (°)", "speed": "speed (m/s)", "b": "b (kg/s)"}

_THEIRS, _TRUE, _, _OURS = theme.ACCENTS[:4]
_SIZE, _DPI = (9, 3.6), 130
_DOTS = {"s": 3, "linewidths": 0, "alpha": 0.4}
_DRAWN_UNITS = 8


def save_figures(study: Study, folder: Path) -> None:
    for name, draw in _FIGURES.items():
        figure = Figure(figsize=_SIZE, layout="constrained")
        draw(study, figure)
        figure.savefig(folder / name, dpi=_DPI, facecolor=theme.PAPER)


def _parameters(study: Study, figure: Figure) -> None:
    panels = figure.subplots(1, len(HEADINGS), sharey=True)
    for ax, (name, heading) in zip(panels, HEADINGS.items(), strict=True):
        values = np.array(published.GRID[name])
        labels = both_labels(**MIDDLE | {name: values})
        ax.plot(values, labels[SERIES], color=_THEIRS, label="the paper's series")
        ax.plot(values, labels[TRUE_RANGE], color=_TRUE, label="true range")
        style_axes(ax, heading, "distance (m)" if ax is panels[0] else "")
    panels[0].set_ylim(bottom=0)
    _legend(panels[0])


def _network(study: Study, figure: Figure) -> None:
    ax = figure.add_subplot()
    hidden = np.delete(np.linspace(-1, 1, _DRAWN_UNITS + 1), _DRAWN_UNITS // 2)
    heights = np.linspace(0.6, -0.6, len(HEADINGS)), hidden, np.zeros(1)
    layers = [[(column, y) for y in ys] for column, ys in enumerate(heights)]
    wires = [wire for pair in pairwise(layers) for wire in product(*pair)]
    ax.add_collection(LineCollection(wires, color=theme.RULE, linewidth=0.6))
    captions = "z-scored inputs", f"{published.HIDDEN_UNITS} ReLU units", "one linear unit"
    for column, (layer, caption) in enumerate(zip(layers, captions, strict=True)):
        ax.plot(*np.transpose(layer), "o", markersize=14, color=_THEIRS)
        ax.text(column, -1.3, caption, ha="center", color=theme.CAPTION)
    for y, heading in zip(heights[0], HEADINGS.values(), strict=True):
        ax.text(-0.08, y, heading, ha="right", va="center", color=theme.INK)
    ax.text(1, 0, "⋮", ha="center", va="center", size=16, color=theme.INK)
    ax.text(2.08, 0, "label (m)", va="center", color=theme.INK)
    ax.set(xlim=(-0.7, 2.7), ylim=(-1.4, 1.15))
    ax.set_axis_off()


def _predictions(study: Study, figure: Figure) -> None:
    (left, right), trial = figure.subplots(1, 2), study.by_recipe
    left.axline((0, 0), slope=1, color=theme.RULE, linewidth=1, zorder=1)
    left.scatter(trial.true, trial.predicted, color=_THEIRS, **_DOTS)
    right.scatter(trial.true, trial.predicted - trial.true, color=_THEIRS, **_DOTS)
    style_axes(left, "label (m)", "prediction (m)")
    style_axes(right, "label (m)", "prediction − label (m)")


def _epochs(study: Study, figure: Figure) -> None:
    ax, network = figure.add_subplot(), study.network
    epochs = np.arange(len(network.test_rmse)) + 1
    ax.semilogy(epochs, network.test_rmse, ".-", ms=2, lw=0.6, color=_THEIRS, label="test rows")
    ax.semilogy(epochs, network.training_rmse, color=theme.INK, label="training rows")
    ax.axhline(published.RMSE, color=theme.CAPTION, ls="--", lw=1, label="the paper's result")
    ax.locator_params("x", integer=True)
    style_axes(ax, "epoch", "RMSE (m)")
    _legend(ax)


def _series(study: Study, figure: Figure) -> None:
    (left, right), grid = figure.subplots(1, 2), study.grid
    left.scatter(grid[TRUE_RANGE], grid[SERIES], color=_THEIRS, **_DOTS)
    ends = grid[TRUE_RANGE].min(), grid[TRUE_RANGE].max()
    left.loglog(ends, ends, color=_TRUE, label="if the labels were right")
    right.hist(grid[SERIES] / grid[TRUE_RANGE], bins=60, color=_THEIRS)
    right.axvline(1, color=_TRUE)
    style_axes(left, "true range (m)", "the paper's label (m)")
    style_axes(right, "label ÷ true range", "throws")
    _legend(left)


def _learned(study: Study, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    for ax, trial, color in zip(
        (left, left, right), study.trials, (_THEIRS, _OURS, _OURS), strict=True
    ):
        label = f"{trial.model}: RMSE {trial.rmse:.2g} m"
        ax.scatter(trial.true, trial.errors, color=color, label=label, **_DOTS)
    left.set(yscale="log", ylim=(min(trial.rmse for trial in study.trials) / 1000, None))
    left.set_ylim(top=30 * max(trial.errors.max() for trial in study.trials))  # for the legend
    style_axes(left, "the paper's label (m)", "size of the error (m)")
    style_axes(right, "true range (m)")
    _legend(left)
    _legend(right)


def _legend(ax: Axes) -> None:
    ax.legend(fontsize=9, labelcolor=theme.CAPTION, edgecolor="none", markerscale=3)


_FIGURES: dict[str, Callable[[Study, Figure], None]] = {
    "parameters.png": _parameters,
    "network.png": _network,
    "predictions.png": _predictions,
    "epochs.png": _epochs,
    "series.png": _series,
    "learned.png": _learned,
}
FILES = tuple(_FIGURES)
