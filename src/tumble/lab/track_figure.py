"""The picture of a track: its path, and its position and velocity against time."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tumble._files import FilePath, atomic_write
from tumble.draw import theme
from tumble.draw.figures.figure import STILL_SUFFIXES, checked_axes, checked_path, save_cropped
from tumble.draw.figures.styling import TITLE, legend_above, style_axes
from tumble.lab.track import Track

_SIZE = (10, 4.8)


def plot(track: Track, ax: Axes | None, title: str | None) -> Axes:
    if ax is not None:
        return _draw_path(track, checked_axes(ax), title)
    from matplotlib import pyplot

    return _draw_all(track, pyplot.figure(figsize=_SIZE, layout="constrained"), title)


def save_plot(track: Track, path: FilePath, title: str | None) -> Path:
    path, figure = checked_path(path, STILL_SUFFIXES), Figure(_SIZE, layout="constrained")
    _draw_all(track, figure, title)
    with atomic_write(path) as temporary:
        save_cropped(figure, temporary, density=1.5)
    return path


def _draw_all(track: Track, figure: Figure, title: str | None) -> Axes:
    axes = figure.subplot_mosaic([["path", "position"], ["path", "velocity"]])
    axes["velocity"].sharex(axes["position"])
    for name, unit in ("position", "m"), ("velocity", "m/s"):
        style_axes(axes[name], "time (s)", f"{name} ({unit})")
        values, lines = getattr(track, name), {}
        for axis in range(track.height_only, 2):
            color = theme.ACCENTS[axis]
            (lines["xy"[axis]],) = axes[name].plot(track.time, values[:, axis], "o", ms=3, c=color)
    legend_above(axes["position"], lines, ncols=2)
    return _draw_path(track, axes["path"], title)


def _draw_path(track: Track, ax: Axes, title: str | None) -> Axes:
    x, y = track.position.T
    style_axes(ax, "time (s)" if track.height_only else "x (m)", "y (m)")
    ax.plot(track.time if track.height_only else x, y, "o", ms=3, color=theme.INK)
    if not track.height_only:
        ax.set_aspect("equal", adjustable="datalim")
    ax.set_title(track.name if title is None else title, loc="left", **TITLE)
    return ax
