"""Pictures for notebooks, which ask an object for its `_repr_png_`."""

import io

from matplotlib.figure import Figure
from PIL import Image

from tumble.draw.figures import figure
from tumble.draw.figures.trajectories import plot
from tumble.draw.scene.stage import Stage
from tumble.world.recording import Recording

Png = tuple[bytes, dict[str, int]]
"""The file, and the size at which to show it: half, so that it is sharp on a dense screen."""


def as_png(drawn: Figure) -> Png:
    file = io.BytesIO()
    figure.save_cropped(drawn, file, border=0.1)
    with Image.open(file) as image:
        return file.getvalue(), {"width": image.width // 2, "height": image.height // 2}


def paths_png(run: Recording, title: str) -> Png:
    ax = figure.offscreen_axes(Stage(run).view)
    return as_png(plot(run, ax, title=title).figure.figure)
