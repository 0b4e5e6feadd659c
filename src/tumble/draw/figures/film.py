"""The frames of an animation."""

import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from tumble._checks import Floats
from tumble.draw import theme
from tumble.draw.encoders.gif import Pixels
from tumble.draw.figures import figure
from tumble.draw.figures.paint import paint, repaint
from tumble.draw.scene.interpolation import BATCH, poses_at
from tumble.draw.scene.primitives import trails
from tumble.draw.scene.stage import Stage

_TRAIL_SAMPLES = 4  # to a frame, so that a bounce keeps its corner
_BORDER = 14  # pixels


class Film:
    """Draws the axes and scenery once, and for each frame only what moves."""

    def __init__(self, stage: Stage, title: str | None, speed: float) -> None:
        self._stage = stage
        self._ax = ax = figure.offscreen_axes(stage.view)
        self._canvas = cast(Any, ax.figure.canvas)  # Agg, whose blitting methods have no types
        self._pixel = figure.set_scene(ax, stage, title)
        self._layer = paint(ax, [])
        # The clock ticks about ten times a second: quicker is unreadable, and enlarges the file.
        self._decimals = max(0, math.ceil(-math.log10(speed / 5)))
        self._speed_note = "" if speed == 1 else f"{speed:g}× speed    "
        self._clock = figure.add_caption(ax, self._reading(stage.run.time[-1]))
        figure.fit_figure(ax, _BORDER)
        self._clock.set_animated(True)
        self._canvas.draw()
        self._empty = self._canvas.copy_from_bbox(ax.figure.bbox)

    def frames(self, times: Floats) -> Iterator[Pixels]:
        canvas, ax, stage = self._canvas, self._ax, self._stage
        canvas.restore_region(self._empty)
        colors = theme.mix(stage.shapes.colors[stage.is_featured], theme.PAPER, 0.55)
        picture = ax.bbox.padded(2)
        reading, backdrop = None, canvas.copy_from_bbox(picture)
        for time, poses, path in self._motion(times):
            if self._reading(time) != reading:  # text is slow to draw
                reading = self._reading(time)
                canvas.restore_region(self._empty)
                self._clock.set_text(reading)
                ax.draw_artist(self._clock)
            canvas.restore_region(backdrop)
            if colors.size:  # trails grow on the backdrop, so a frame's cost stays the same
                width = theme.TRAIL_WIDTH * 0.75
                repaint(self._layer, [trails(path, colors, width, stage.run.wrap_x)])
                ax.draw_artist(self._layer)
                backdrop = canvas.copy_from_bbox(picture)
            sand = stage.sand(time, self._pixel)
            repaint(self._layer, [*sand, *stage.cast(poses, time, self._pixel)])
            ax.draw_artist(self._layer)
            yield np.array(canvas.buffer_rgba()).view(np.uint32)[..., 0]

    def _motion(self, times: Floats) -> Iterator[tuple[float, Floats, Floats]]:
        """Each time, the actors' poses then, and the featured ones' since the time before."""
        stage, n = self._stage, _TRAIL_SAMPLES
        fine = np.interp(np.arange(-n, (len(times) - 1) * n + 1) / n, np.arange(len(times)), times)
        paths = poses_at(stage.run, fine, stage.actors[stage.is_featured])
        stride = max(1, BATCH // max(1, len(stage.actors)))
        for start in range(0, len(times), stride):
            for index, poses in enumerate(stage.poses_at(times[start : start + stride]), start):
                yield times[index], poses, paths[index * n : (index + 1) * n + 1]

    def _reading(self, time: float) -> str:
        return f"{self._speed_note}{time:.{self._decimals}f} s"
