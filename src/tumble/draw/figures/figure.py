"""The Matplotlib figure round a picture: its size, axes, title and legend, and saving it."""

import io
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.ticker import AutoLocator
from PIL import Image

from tumble._files import FilePath, as_path, atomic_write
from tumble.draw import theme
from tumble.draw.figures.paint import paint
from tumble.draw.figures.styling import TEXT_SIZE, TITLE, VERBATIM, legend_above, style_axes
from tumble.draw.scene.framing import View
from tumble.draw.scene.stage import Stage
from tumble.draw.scene.units import labelled, power_of_ten
from tumble.errors import InputError

DPI = 96
STILL_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".webp")

_LETTERS_A_TICK = 4.7  # digits in the room that Matplotlib counts for one tick
_SURROUND = (90, 120)  # pixels for the labels, title and legend


Png = tuple[bytes, dict[str, int]]
"""The file, and the size at which to show it: half, so that it is sharp on a dense screen."""


def axes_for(view: View, ax: Axes | None) -> Axes:
    """The user's axes, or new ones that `plt.show()` and notebooks will find."""
    if ax is None:
        from matplotlib import pyplot

        return _themed_axes(pyplot.figure(), view)
    return checked_axes(ax)


def checked_axes(ax: object) -> Axes:
    if not isinstance(ax, Axes):
        raise InputError(f"ax is {ax!r}. Give one Matplotlib Axes, or None for a new figure.")
    return ax


def offscreen_axes(view: View) -> Axes:
    """New axes that pyplot knows nothing of."""
    figure = Figure(dpi=DPI)
    FigureCanvasAgg(figure)
    return _themed_axes(figure, view)


def frame(ax: Axes, view: View, is_in_metres: bool = True) -> None:
    """Show `view` on equal axes, with units."""
    ax.set(xlim=(view.left, view.right), ylim=(view.bottom, view.top), aspect="equal")
    unit, metres = _unit(max(view.width, view.height)) if is_in_metres else ("", 1)
    for name, axis in ("x", ax.xaxis), ("y", ax.yaxis):
        axis.set_label_text(labelled(name, unit))
        axis.set_major_formatter(tick_labels(metres))
    ax.xaxis.set_major_locator(_RoomyTicks())


def tick_labels(unit: float) -> Callable[[float, object], str]:
    return lambda value, _: f"{round(value / unit, 9) + 0:.12g}".replace("-", "−")


def set_scene(ax: Axes, stage: Stage, title: str | None) -> float:
    """Frame and label `ax`, paint the scenery, and return the metres to a CSS pixel."""
    view = stage.view
    frame(ax, view, stage.is_in_metres)
    ax.yaxis.set_inverted(stage.run.y_down)
    if stage.background is not None:
        ax.set_facecolor(tuple(stage.background))
        ax.grid(visible=False)
    legend_rows = _add_legend(ax, stage)
    if title:
        pad = 9 + 17 * legend_rows
        ax.set_title(title, loc="left", pad=pad, **TITLE)
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    pixel = max(view.width / box.width, view.height / box.height) * ax.figure.dpi / DPI
    paint(ax, stage.scenery(pixel))
    return pixel


def add_caption(ax: Axes, text: str) -> Annotation:
    """A remark above the right-hand corner."""
    return ax.annotate(
        text,
        xy=(1, 1),
        xycoords="axes fraction",
        xytext=(0, 9),
        textcoords="offset points",
        ha="right",
        size=TEXT_SIZE,
        color=theme.CAPTION,
        **VERBATIM,
    )


def fit_figure(ax: Axes, border: int) -> None:
    """Shrink or grow the figure round `ax` and its labels, leaving `border` pixels."""
    figure = ax.figure.figure
    ax.apply_aspect()
    inner = ax.bbox.frozen()
    outer = (ax.get_tightbbox() or inner).padded(border)
    width, height = math.ceil(outer.width), math.ceil(outer.height)
    figure.set_size_inches(width / figure.dpi, height / figure.dpi)
    left, bottom = inner.x0 - outer.x0, inner.y0 - outer.y0
    ax.set_position((left / width, bottom / height, inner.width / width, inner.height / height))


def checked_path(path: FilePath, suffixes: tuple[str, ...]) -> Path:
    path = as_path(path)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}. End its name with {' or '.join(suffixes)}.")
    return path


def save_still(path: Path, view: View, draw: Callable[[Axes], object]) -> Path:
    with atomic_write(path) as temporary:
        ax = offscreen_axes(view)
        draw(ax)
        save_cropped(ax.figure.figure, temporary)
    return path


def save_cropped(
    figure: Figure, file: Path | BinaryIO, density: float = 2, border: float = 0.15
) -> None:
    """With `density` dots to a CSS pixel, and `border` inches round it. An open file gets a PNG."""
    figure.savefig(
        file,
        format=None if isinstance(file, Path) else "png",
        dpi=density * DPI,
        bbox_inches="tight",
        pad_inches=border,
        facecolor=theme.PAPER,
    )


def as_png(drawn: Figure) -> Png:
    """For a notebook, which asks an object for its `_repr_png_`."""
    file = io.BytesIO()
    save_cropped(drawn, file, border=0.1)
    with Image.open(file) as image:
        return file.getvalue(), {"width": image.width // 2, "height": image.height // 2}


def _themed_axes(figure: Figure, view: View) -> Axes:
    width, height = view.width / view.pixel, view.height / view.pixel
    across, down = max(width, 560) + _SURROUND[0], height + _SURROUND[1]
    figure.set_size_inches(across / DPI, down / DPI)
    figure.set_facecolor(theme.PAPER)
    figure.set_layout_engine("none")
    ax = figure.add_axes((70 / across, 52 / down, 1 - _SURROUND[0] / across, height / down))
    style_axes(ax)
    ax.set_title("", loc="left", color=theme.INK)
    return ax


def _unit(span: float) -> tuple[str, float]:
    if span < 0.1:
        return "mm", 1e-3
    if span < 5e6:
        return ("m", 1) if span < 5000 else ("km", 1e3)
    power = 3 * int(math.log10(span / 5e3) // 3)
    return f"{power_of_ten(power)} km", 1e3 * 10**power


class _RoomyTicks(AutoLocator):
    """Fewer ticks where labels are long, as far from the origin. Matplotlib expects short ones."""

    def __call__(self) -> Any:
        axis, ticks = cast(Any, self.axis), np.asarray(super().__call__())
        letters = max(map(len, axis.get_major_formatter().format_ticks(ticks))) + 1
        step, span = ticks[1] - ticks[0], np.ptp(axis.get_view_interval())
        room = _LETTERS_A_TICK * max(1, axis.get_tick_space()) * step / span
        return ticks[np.round(ticks / step) % math.ceil(letters / room) == 0]


def _add_legend(ax: Axes, stage: Stage) -> int:
    """Name the featured bodies above the picture, and return how many rows that took."""
    if not stage.legend:
        return 0
    room = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi * DPI - 170
    columns = max(1, int(room // (40 + 8 * max(map(len, stage.legend)))))
    dots = {
        name: Line2D([], [], ls="", marker="o", ms=7, color=tuple(color))
        for name, color in stage.legend.items()
    }
    spacing = {"borderpad": 0.65, "handlelength": 0.4, "handletextpad": 0.6, "columnspacing": 1.6}
    legend_above(ax, dots, ncols=columns, fontsize=TEXT_SIZE, **spacing)
    return math.ceil(len(dots) / columns)
