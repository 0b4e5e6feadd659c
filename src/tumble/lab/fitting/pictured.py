"""The calls that draw a fit of any kind. Matplotlib loads on first use."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from tumble._files import FilePath, atomic_write

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SIZE = (8, 7.5)
_MARGINS = (0.1, 0.07, 0.87, 0.8)


class Pictured(ABC):
    def plot(self, ax: "Axes | None" = None, *, title: str | None = None) -> "Axes":
        """Draw the data and the fit, with the residuals below, and return the upper axes."""
        from tumble.draw import theme
        from tumble.draw.figures.figure import checked_axes
        from tumble.lab.fitting.figure import add_heading

        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(figsize=_SIZE, facecolor=theme.PAPER).add_axes(_MARGINS)
        self._draw(checked_axes(ax))
        add_heading(ax, self._title if title is None else title, self._verdict)
        return ax

    def save_plot(self, path: FilePath, *, title: str | None = None) -> Path:
        """Write the picture of `plot` to a file, without pyplot."""
        from tumble.draw.figures.figure import STILL_SUFFIXES, checked_path, save_cropped

        path = checked_path(path, STILL_SUFFIXES)
        with atomic_write(path) as temporary:
            save_cropped(self._offscreen(title), temporary, density=1.5)
        return path

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        from tumble.draw.figures.figure import as_png

        return as_png(self._offscreen(None))

    def _offscreen(self, title: str | None) -> "Figure":
        from matplotlib.figure import Figure

        figure = Figure(figsize=_SIZE)
        self.plot(figure.add_axes(_MARGINS), title=title)
        return figure

    @property
    @abstractmethod
    def _title(self) -> str: ...

    @property
    @abstractmethod
    def _verdict(self) -> str: ...

    @abstractmethod
    def _draw(self, ax: "Axes") -> None: ...
