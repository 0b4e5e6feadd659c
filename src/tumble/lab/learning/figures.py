"""Pictures of a model: predicted against true, error by epoch, and slices."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from tumble._checks import number
from tumble._files import FilePath, atomic_write
from tumble.draw import theme
from tumble.draw.figures.figure import STILL_SUFFIXES, checked_axes, checked_path, save_cropped
from tumble.draw.figures.styling import TEXT_SIZE, TITLE, VERBATIM, legend_above, style_axes
from tumble.lab.learning.surrogate import Surrogate

_ORANGE, _BLUE = theme.ACCENTS[:2]
_SLICE_POINTS = 200
_SLICES_ACROSS = 4
_WIDTH, _TOP_HEIGHT, _SLICE_HEIGHT = 9, 3.7, 2.1  # inches


def predictions(model: Surrogate, output: str, ax: Axes | None) -> Axes:
    ax, score = _axes(ax, f"true {output}", f"predicted {output}"), model.score[output]
    true, predicted = model.learned[output].samples.T
    ax.axline((true.mean(), true.mean()), slope=1, color=theme.RULE, linewidth=1)
    [dots] = ax.plot(true, predicted, "o", color=_BLUE, ms=4 if len(true) < 200 else 2, mew=0)
    label = f"held out: RMSE {score.rmse:.3g}, worst {score.worst:.3g}, R² {score.r2:.4f}"
    legend_above(ax, {label: dots}, fontsize=TEXT_SIZE - 1, handlelength=1)
    return ax


def history(model: Surrogate, output: str, ax: Axes | None) -> Axes:
    ax = _axes(ax, "epoch", f"RMSE of {output}")
    training, stopping = model.learned[output].history.T
    epochs = np.arange(1, len(training) + 1)
    lines = {
        "training rows": ax.plot(epochs, training, color=_BLUE)[0],
        "stopping rows": ax.plot(epochs, stopping, color=_ORANGE)[0],
    }
    ax.set_yscale("log")
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    legend_above(ax, lines, ncols=2, fontsize=TEXT_SIZE - 1)
    return ax


def slice_along(
    model: Surrogate, output: str, along: str, held: Mapping[str, float], ax: Axes | None
) -> Axes:
    across = np.linspace(*model.ranges[along], _SLICE_POINTS)
    point: dict[str, Any] = {**model.medians, **{k: number(k, v) for k, v in held.items()}}
    up = model.predict(point | {along: across})[output]
    ax = _axes(ax, along, output)
    ax.plot(across, up, color=_BLUE, linewidth=2)
    return ax


def sheet(model: Surrogate, outputs: Sequence[str], figure: Figure) -> Figure:
    rows = math.ceil(len(model.inputs) / _SLICES_ACROSS)
    figure.set_size_inches(_WIDTH, len(outputs) * (_TOP_HEIGHT + rows * _SLICE_HEIGHT))
    figure.set(layout_engine="constrained", facecolor=theme.PAPER)
    grid = figure.add_gridspec(len(outputs))
    for index, output in enumerate(outputs):
        _one_output(model, output, figure.add_subfigure(grid[index]), rows)
    return figure


def save_sheet(model: Surrogate, outputs: Sequence[str], path: FilePath) -> Path:
    path = checked_path(path, STILL_SUFFIXES)
    with atomic_write(path) as temporary:
        save_cropped(sheet(model, outputs, Figure()), temporary, density=1.5)
    return path


def _one_output(model: Surrogate, output: str, figure: SubFigure, rows: int) -> None:
    title = output if model.score[output].learned else f"{output}: nothing was learned"
    figure.suptitle(title, x=0.01, ha="left", color=theme.INK, **TITLE)
    grid = figure.add_gridspec(2, height_ratios=[_TOP_HEIGHT, rows * _SLICE_HEIGHT])
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    left, right = top.subplots(1, 2)
    predictions(model, output, left)
    history(model, output, right)
    note = "Slices, with the other inputs at their medians"
    bottom.suptitle(note, x=0.01, ha="left", color=theme.CAPTION, size=TEXT_SIZE)
    across = math.ceil(len(model.inputs) / rows)
    panels = bottom.subplots(rows, across, sharey=True, squeeze=False).ravel()
    for index, (along, ax) in enumerate(zip(model.inputs, panels, strict=False)):
        slice_along(model, output, along, {}, ax).yaxis.label.set_visible(index % across == 0)
    for spare in panels[len(model.inputs) :]:
        spare.remove()


def _axes(ax: Axes | None, across: str, up: str) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="constrained", facecolor=theme.PAPER).add_subplot()
    style_axes(checked_axes(ax), across, up)
    for label in ax.xaxis.label, ax.yaxis.label:
        label.set(**VERBATIM)
    return ax
