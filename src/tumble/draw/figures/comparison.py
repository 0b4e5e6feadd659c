"""A few paths over flat ground, side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from tumble._checks import Floats
from tumble.draw import theme
from tumble.draw.figures import figure
from tumble.draw.figures.styling import TITLE
from tumble.draw.scene.framing import fitted_view


class Curve(NamedTuple):
    label: str
    points: Floats
    series: int
    dashed: bool


def save_paths(
    path: Path, curves: Sequence[Curve], title: str, target: tuple[float, float] | None
) -> Path:
    points = np.concatenate([curve.points for curve in curves])
    ground = min(0.0, points[:, 1].min())
    view = fitted_view(points, [], np.array([ground]))

    def draw(ax: Axes) -> None:
        figure.frame(ax, view)
        ax.axhspan(view.bottom, ground, facecolor=theme.SCENERY)
        ax.axhline(ground, color=theme.SCENERY_EDGE, linewidth=1)
        for label, line, series, dashed in curves:
            style = {"linestyle": "--", "linewidth": 1.2} if dashed else {"linewidth": 2}
            ax.plot(*line.T, color=theme.ACCENTS[series], label=label, **style)
        if target:
            ax.plot(*target, "x", color=theme.INK, markersize=9, markeredgewidth=2, label="target")
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, labelcolor=theme.CAPTION)
        ax.set_title(title, loc="left", **TITLE)

    return figure.save_still(path, view, draw)
