"""The theme on Matplotlib's axes, titles and legends."""

from collections.abc import Mapping
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from tumble.draw import theme

TEXT_SIZE = 10
VERBATIM: dict[str, Any] = {"parse_math": False, "usetex": False}  # `$` is a user's own text
TITLE: dict[str, Any] = {"size": 13, "weight": "bold", **VERBATIM}


def style_axes(ax: Axes, across: str = "", up: str = "") -> None:
    """White paper with a faint grid, and these labels."""
    ax.set(facecolor=theme.PAPER, axisbelow=True)
    ax.grid(color=theme.GRID, linewidth=0.75, linestyle="-")
    ax.spines[:].set(color=theme.RULE, linewidth=0.75)
    ax.tick_params(
        which="both", color=theme.RULE, labelcolor=theme.CAPTION, labelsize=TEXT_SIZE - 1
    )
    ax.set_xlabel(across, color=theme.CAPTION, size=TEXT_SIZE)
    ax.set_ylabel(up, color=theme.CAPTION, size=TEXT_SIZE)


def legend_above(ax: Axes, entries: Mapping[str, Artist], **layout: Any) -> None:
    """A legend on top of the axes, with each name just as it is written."""
    legend = ax.legend(
        entries.values(),
        [" "] * len(entries),  # Matplotlib would drop a name that starts with `_`
        loc="lower left",
        bbox_to_anchor=(0, 1),
        frameon=False,
        borderaxespad=0,
        **layout,
    )
    for text, name in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name, color=theme.CAPTION, **VERBATIM)
