"""A window in which to click the objects and a ruler."""

import math
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.backend_bases import MouseButton
from matplotlib.backends.registry import BackendFilter, backend_registry
from matplotlib.patches import Circle

from tumble._checks import Point
from tumble.draw import theme
from tumble.draw.figures.styling import TEXT_SIZE, TITLE
from tumble.errors import InputError
from tumble.lab.video.clip import Image, open_clip
from tumble.lab.video.pictures import show_frame

_STEPS = {"right": 1, "left": -1, "up": 10, "down": -10, "pageup": 100, "pagedown": -100}
_HELP = "Arrow keys and Page Up/Down: another frame.  Backspace: undo.  Escape: cancel."


class Picked(NamedTuple):
    first: int
    centers: list[Point]
    sizes: list[float]
    """Empty unless they were asked for."""
    ruler: tuple[float, ...] | None


def has_display() -> bool:
    windowed = backend_registry.list_builtin(BackendFilter.INTERACTIVE)  # type: ignore[no-untyped-call]
    return pyplot.get_backend().lower() in windowed


def pick(video: Path, first: int, objects: int, with_sizes: bool, with_ruler: bool) -> Picked:
    """Ask for the centres of some `objects`, and for what else is wanted."""
    keys: Any = {name: [] for name in pyplot.rcParams if name.startswith("keymap.")}
    with pyplot.rc_context(keys):
        picker = _Picker(video, first, objects, with_sizes, with_ruler)
        pyplot.show(block=True)
    if picker.picked is None:
        raise InputError(f"The window was closed before {video} was marked, so it is not tracked.")
    return picker.picked


class _Picker:
    def __init__(
        self, video: Path, first: int, objects: int, with_sizes: bool, with_ruler: bool
    ) -> None:
        self._video, self._number = video, first
        image = self._read(first)
        names = ["the object"] if objects == 1 else [f"object {n + 1}" for n in range(objects)]
        parts = ("centre", "edge") if with_sizes else ("centre",)
        self._asks = [f"Click the {part} of {name}" for name in names for part in parts]
        self._each, self._on_objects = len(parts), len(self._asks)
        if with_ruler:
            self._asks += [
                "Click one end of a known length, such as a ruler",
                "Click its other end",
            ]
        self._with_ruler = with_ruler
        self._clicks: list[Point] = []
        self._typed = ""
        self._marks: list[Artist] = []
        self.picked: Picked | None = None
        self._figure = pyplot.figure(f"tumble track: {video.name}", figsize=(10, 7), dpi=100)
        self._ax = self._figure.add_axes((0.07, 0.11, 0.91, 0.82))
        show_frame(self._ax, image)
        self._caption = self._figure.text(0.07, 0.015, "", size=TEXT_SIZE, color=theme.CAPTION)
        self._figure.canvas.mpl_connect("button_press_event", self._on_click)
        self._figure.canvas.mpl_connect("key_press_event", self._on_key)
        self._redraw()

    def _read(self, number: int) -> Image:
        with open_clip(self._video) as clip:
            return next(clip.frames(number)).image

    def _on_click(self, event: Any) -> None:
        is_zooming = self._figure.canvas.widgetlock.locked()
        is_wanted = event.inaxes and len(self._clicks) < len(self._asks)
        if event.button == MouseButton.LEFT and is_wanted and not is_zooming:
            self._clicks.append((round(float(event.xdata), 1), round(float(event.ydata), 1)))
            self._redraw()

    def _on_key(self, event: Any) -> None:
        key, is_clicked = event.key or "", len(self._clicks) == len(self._asks)
        if key == "escape":
            pyplot.close(self._figure)
            return
        if key == "enter" and is_clicked and (self._length() or not self._with_ruler):
            self.picked = self._result()
            pyplot.close(self._figure)
            return
        if key == "backspace":
            self._clicks, self._typed = (
                self._clicks[: None if self._typed else -1],
                self._typed[:-1],
            )
        elif key in _STEPS and self._on_objects and not self._clicks:
            self._go_to(max(0, self._number + _STEPS[key]))
        elif key in set("0123456789.,") and is_clicked and self._with_ruler:
            self._typed += key.replace(",", ".")
        self._redraw()

    def _go_to(self, number: int) -> None:
        try:
            self._ax.images[0].set_data(self._read(number))
        except InputError:  # past the end
            return
        self._number = number

    def _length(self) -> float | None:
        try:
            return float(self._typed)
        except ValueError:
            return None

    def _result(self) -> Picked:
        marks, ends = self._clicks[: self._on_objects], self._clicks[self._on_objects :]
        centers, edges = marks[:: self._each], marks[1::2] if self._each > 1 else []
        sizes = [round(2 * math.dist(*pair), 1) for pair in zip(centers, edges, strict=False)]
        length = self._length()
        ruler = (*ends[0], *ends[1], length) if length else None
        return Picked(self._number, centers, sizes, ruler)

    def _redraw(self) -> None:
        for mark in self._marks:
            mark.remove()
        so_far, ends = self._result(), self._clicks[self._on_objects :]
        x, y = np.reshape(ends, (-1, 2)).T
        self._marks = [*self._ax.plot(x, y, "+-", color=theme.ACCENTS[6], ms=12)]
        for index, (center, color) in enumerate(zip(so_far.centers, cycle(theme.ACCENTS))):
            self._marks += self._ax.plot(*center, "+", color=color, ms=12)
            for size in so_far.sizes[index : index + 1]:
                self._marks.append(
                    self._ax.add_patch(Circle(center, size / 2, fill=False, ec=color))
                )
        last = f"Type that length in metres, and press Enter: {self._typed}"
        asks = [*self._asks, last if self._with_ruler else "Press Enter"]
        self._ax.set_title(asks[len(self._clicks)], loc="left", **TITLE)
        self._caption.set_text(f"Frame {self._number}.  {_HELP}")
        self._figure.canvas.draw_idle()
