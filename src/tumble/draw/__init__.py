"""Pictures of a recording.

`stage` turns a recording into `primitives` in the colours of one `theme`, and knows no renderer.
`figure` paints primitives with Matplotlib, for the three views. `replay` paints them in a browser.
"""

from tumble.draw.animation import animate, fitting_speed
from tumble.draw.figures.exposures import save_strobe, strobe
from tumble.draw.figures.graphs import graphs, save_graphs
from tumble.draw.figures.trajectories import plot, save_plot
from tumble.draw.replay import notebook_html, replay_speed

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
