"""The picture of a fit: the data and the models, with the residuals below."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from mpl_toolkits.axes_grid1 import make_axes_locatable  # type: ignore[import-untyped]

from tumble._checks import Floats
from tumble.draw import theme
from tumble.draw.figures.styling import TEXT_SIZE, TITLE, VERBATIM, style_axes
from tumble.lab.fitting.drag.result import Fit
from tumble.lab.fitting.result import SceneFit
from tumble.lab.track import Track

_LAWS = {"vacuum": theme.ACCENTS[2], "linear": theme.ACCENTS[1], "quadratic": theme.ACCENTS[0]}
_CURVE_POINTS = 800
_PATH, _X_IN_TIME, _Y_IN_TIME = (1, 2), (0, 1), (0, 2)  # across and up, as columns of (t, x, y)
_AXIS_LABELS = "time (s)", "x (m)", "y (m)"


class _Curve(NamedTuple):
    label: str
    path: Floats
    """Rows of (t, x, y), as `residuals` are."""
    residuals: Floats
    style: dict[str, Any]


def draw_drag_fit(fit: Fit, ax: Axes) -> None:
    sampled = fit.track.time[fit.used]
    time = np.linspace(sampled[0], sampled[-1], _CURVE_POINTS)
    curves = [
        _Curve(
            f"{name}, RMS {model.rms:.3g} m",
            np.column_stack([time, model.position_at(time)]),
            np.column_stack([sampled, model.residuals]),
            {"color": _LAWS[name], "lw": 2 if name == fit.best else 1.1}
            | {"zorder": 3 if name == fit.best else 2},
        )
        for name, model in fit.models.items()
    ]
    # A nearly vertical path would hide its own ups and downs.
    width, height = np.ptp(fit.track.position, axis=0)
    view = _Y_IN_TIME if fit.height_only or width < 0.2 * height else _PATH
    _draw_paths(ax, [(fit.track, fit.used)], curves, view)
    # A far worse model would flatten the ones that matter, so it may leave the panel.
    reach = [np.abs(model.residuals).max() for model in fit.models.values()]
    _draw_residuals(ax, curves, fit.height_only, min(max(reach), 3 * min(reach)))


def draw_scene_fit(fit: SceneFit, ax: Axes) -> None:
    curves = []
    for index, (name, track) in enumerate(fit.tracks.items()):
        sampled = track.time[fit.used[name]]
        time = np.linspace(sampled[0], sampled[-1], max(_CURVE_POINTS, 4 * len(sampled)))
        path = np.column_stack([time, fit.position_at(time, name)])
        style = {"color": theme.ACCENTS[index % theme.FEW], "lw": 1.2}
        residuals = np.column_stack([sampled, fit.residuals[name]])
        curves.append(_Curve(f"{name}, fitted", path, residuals, style))
    height_only = all(track.height_only for track in fit.tracks.values())
    # A path that is retraced says little, so the axis with more motion is drawn against time.
    width, height = np.max([np.ptp(one.position, axis=0) for one in fit.tracks.values()], axis=0)
    view = _X_IN_TIME if width > height else _Y_IN_TIME
    if fit.experiment == "collision" and min(width, height) > 0.2 * max(width, height):
        view = _PATH
    _draw_paths(ax, [(track, fit.used[name]) for name, track in fit.tracks.items()], curves, view)
    _draw_residuals(ax, curves, height_only, max(np.abs(r).max() for r in fit.residuals.values()))


def add_heading(ax: Axes, title: str, verdict: str) -> None:
    room = ax.get_position(original=True).width * ax.figure.bbox.width / ax.figure.dpi
    lines = textwrap.wrap(verdict, max(30, int(14 * room)))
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


def _draw_paths(
    ax: Axes, tracks: Sequence[tuple[Track, Any]], curves: Sequence[_Curve], view: tuple[int, int]
) -> None:
    """Each track comes with a slice or a mask of the samples that were used."""
    rows = [(np.column_stack([one.time, one.position])[:, view], used) for one, used in tracks]
    measured = np.vstack([points[used] for points, used in rows])
    left_out = np.vstack([np.delete(points, used, axis=0) for points, used in rows])
    size = 3 if len(measured) < 500 else 1.2
    dots: dict[str, Any] = {"ls": "", "marker": "o", "ms": size, "zorder": 4}
    ax.plot(*measured.T, color=theme.INK, label="measured", **dots)
    if len(left_out):
        ax.plot(*left_out.T, color=theme.RULE, label="left out", **dots)
    ax.margins(0.06, 0.1)
    limits = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}  # a bad model may run far off
    for curve in curves:
        ax.plot(*curve.path[:, view].T, label="model", **curve.style)
    ax.set(**limits)
    style_axes(ax, *(_AXIS_LABELS[column] for column in view))
    legend = ax.legend(fontsize=9, labelcolor=theme.CAPTION, edgecolor="none", framealpha=0.85)
    for text, curve in zip(legend.get_texts()[-len(curves) :], curves, strict=True):
        text.set(text=curve.label, **VERBATIM)  # as a label, one that starts with `_` is dropped


def _draw_residuals(ax: Axes, curves: Sequence[_Curve], height_only: bool, reach: float) -> None:
    divider, limit = make_axes_locatable(ax), 1.1 * reach or 1.0
    for index, axis in enumerate("y" if height_only else "xy"):
        panel = divider.append_axes("bottom", size="32%", pad=0.15 if index else 0.6)
        panel.axhline(0, color=theme.RULE, linewidth=0.75)
        for curve in curves:
            panel.plot(curve.residuals[:, 0], curve.residuals[:, "txy".index(axis)], **curve.style)
        panel.set(ylim=(-limit, limit))
        if ax.get_xlabel() == _AXIS_LABELS[0]:
            panel.set(xlim=ax.get_xlim())
        style_axes(panel, _AXIS_LABELS[0] if axis == "y" else "", f"{axis} residual (m)")
        panel.tick_params(labelbottom=axis == "y")
