"""Pictures of recordings and worlds.

`scene` turns them into primitives in the colours of one `theme`. Each renderer paints those:
`figures` with Matplotlib, `replay` in a browser, and `window` with pygame.
"""

from tumble.draw.animation import animate
from tumble.draw.figures.exposures import save_strobe, strobe
from tumble.draw.figures.graphs import graphs, save_graphs
from tumble.draw.figures.trajectories import plot, save_plot
from tumble.draw.replay import notebook_html, replay_speed
from tumble.draw.scene.timing import fitting_speed

__all__ = [
    "animate",
    "fitting_speed",
    "graphs",
    "notebook_html",
    "plot",
    "replay_speed",
    "save_graphs",
    "save_plot",
    "save_strobe",
    "strobe",
]
