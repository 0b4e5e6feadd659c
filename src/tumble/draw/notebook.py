"""Pictures for notebooks, which ask an object for its `_repr_png_`."""

import io

from matplotlib.figure import Figure
from PIL import Image

from tumble.draw import figure, theme
from tumble.draw.stage import Stage
from tumble.draw.trajectories import plot
from tumble.world.recording import Recording

Png = tuple[bytes, dict[str, int]]
"""The file, and the size at which to show it: half, so that it is sharp on a dense screen."""


def as_png(drawn: Figure) -> Png:
    file = io.BytesIO()
    drawn.savefig(
        file,
        format="png",
        dpi=2 * figure.DPI,
        bbox_inches="tight",
        pad_inches=0.1,
        facecolor=theme.PAPER,
    )
    with Image.open(file) as image:
        return file.getvalue(), {"width": image.width // 2, "height": image.height // 2}


def paths_png(run: Recording, title: str) -> Png:
    ax = figure.offscreen_axes(Stage(run).view)
    return as_png(plot(run, ax, title=title).figure.figure)
