"""The picture of a fit: the data and the models, with the residuals below."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from mpl_toolkits.axes_grid1 import make_axes_locatable  # type: ignore[import-untyped]

from tumble._files import FilePath, atomic_write
from tumble.draw import theme
from tumble.draw.figures.figure import (
    STILL_SUFFIXES,
    Png,
    as_png,
    checked_axes,
    checked_path,
    save_cropped,
)
from tumble.draw.figures.styling import TEXT_SIZE, TITLE, VERBATIM, style_axes
from tumble.lab.fitting.drag.report import verdict
from tumble.lab.fitting.drag.result import Fit

_SIZE = (8, 7.5)
_MARGINS = (0.1, 0.07, 0.87, 0.8)
_COLORS = {"vacuum": theme.ACCENTS[2], "linear": theme.ACCENTS[1], "quadratic": theme.ACCENTS[0]}
_CURVE_POINTS = 800


def plot(fit: Fit, ax: Axes | None, title: str | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=_SIZE, facecolor=theme.PAPER).add_axes(_MARGINS)
    ax = checked_axes(ax)
    # A nearly vertical path would hide its own ups and downs.
    width, height = np.ptp(fit.track.position, axis=0)
    _draw_paths(fit, ax, against_time=fit.height_only or width < 0.2 * height)
    _draw_residuals(fit, ax)
    _add_heading(fit, ax, fit.track.name if title is None else title)
    return ax


def save_plot(fit: Fit, path: FilePath, title: str | None) -> Path:
    path = checked_path(path, STILL_SUFFIXES)
    with atomic_write(path) as temporary:
        save_cropped(_offscreen(fit, title), temporary, density=1.5)
    return path


def png(fit: Fit) -> Png:
    return as_png(_offscreen(fit, None))


def _offscreen(fit: Fit, title: str | None) -> Figure:
    figure = Figure(figsize=_SIZE)
    plot(fit, figure.add_axes(_MARGINS), title)
    return figure


def _draw_paths(fit: Fit, ax: Axes, against_time: bool) -> None:
    track = fit.track
    across, up = track.time if against_time else track.position[:, 0], track.position[:, 1]
    dots: dict[str, Any] = {"ls": "", "marker": "o", "ms": 3, "zorder": 4}
    ax.plot(across[fit.used], up[fit.used], color=theme.INK, label="measured", **dots)
    if len(left_out := np.delete(np.arange(len(track)), fit.used)):
        ax.plot(across[left_out], up[left_out], color=theme.RULE, label="left out", **dots)
    ax.margins(0.06, 0.1)
    limits = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}  # a bad model may run far off
    time = np.linspace(track.time[fit.used.start], track.time[fit.used.stop - 1], _CURVE_POINTS)
    for name, model in fit.models.items():
        x, y = model.position_at(time).T
        label = f"{name}, RMS {model.rms:.3g} m"
        ax.plot(time if against_time else x, y, label=label, **_line(fit, name))
    ax.set(**limits)
    style_axes(ax, "time (s)" if against_time else "x (m)", "y (m)")
    ax.legend(fontsize=9, labelcolor=theme.CAPTION, edgecolor="none", framealpha=0.85)


def _draw_residuals(fit: Fit, ax: Axes) -> None:
    divider, time = make_axes_locatable(ax), fit.track.time[fit.used]
    # A far worse model would flatten the ones that matter, so it may leave the panel.
    reach = [np.abs(model.residuals).max() for model in fit.models.values()]
    limit = 1.1 * min(max(reach), 3 * min(reach)) or 1.0
    for index, axis in enumerate("y" if fit.height_only else "xy"):
        panel = divider.append_axes("bottom", size="32%", pad=0.15 if index else 0.6)
        panel.axhline(0, color=theme.RULE, linewidth=0.75)
        for name, model in fit.models.items():
            panel.plot(time, model.residuals[:, "xy".index(axis)], **_line(fit, name))
        panel.set(ylim=(-limit, limit))
        if fit.height_only:
            panel.set(xlim=ax.get_xlim())
        style_axes(panel, "time (s)" if axis == "y" else "", f"{axis} residual (m)")
        panel.tick_params(labelbottom=axis == "y")


def _add_heading(fit: Fit, ax: Axes, title: str) -> None:
    room = ax.get_position(original=True).width * ax.figure.bbox.width / ax.figure.dpi
    lines = textwrap.wrap(verdict(fit), max(30, int(14 * room)))
    ax.annotate(
        "\n".join(lines),
        xy=(0, 1),
        xycoords="axes fraction",
        xytext=(0, 6),
        textcoords="offset points",
        va="bottom",
        size=TEXT_SIZE,
        color=theme.CAPTION,
        **VERBATIM,
    )
    pad = 14 + 12 * len(lines)
    ax.set_title(title, loc="left", pad=pad, color=theme.INK, **TITLE)


def _line(fit: Fit, name: str) -> dict[str, Any]:
    is_best = name == fit.best
    return {"color": _COLORS[name], "lw": 2 if is_best else 1.1, "zorder": 3 if is_best else 2}
