"""The picture of where each body went."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from tumble._colors import Color
from tumble._files import FilePath
from tumble.draw import theme
from tumble.draw.figures import figure
from tumble.draw.figures.paint import paint
from tumble.draw.scene.interpolation import dense_poses
from tumble.draw.scene.primitives import Indices, Lines, trails
from tumble.draw.scene.sand import Grains
from tumble.draw.scene.stage import Stage
from tumble.draw.scene.units import times_in_words
from tumble.recording.recording import Recording

_MOST_TRAILS = 200  # more would be a solid tangle
_MOST_GRAIN_TRAILS = 60  # fewer, since they lie over the sand


def plot(
    run: Recording,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    region: Sequence[float] | None = None,
    background: Color | None = None,
) -> Axes:
    """Draw each body's path, the body where it ends, and faintly where it starts."""
    stage = Stage(run, region, background)
    return _draw(stage, figure.axes_for(stage.view, ax), title)


def save_plot(
    run: Recording,
    path: FilePath,
    *,
    title: str | None = None,
    region: Sequence[float] | None = None,
    background: Color | None = None,
) -> Path:
    """Write the picture of `plot` to a file, without pyplot."""
    path = figure.checked_path(path, figure.STILL_SUFFIXES)
    stage = Stage(run, region, background)
    return figure.save_still(path, stage.view, lambda ax: _draw(stage, ax, title))


def paths_png(run: Recording, title: str) -> figure.Png:
    stage = Stage(run)
    return figure.as_png(_draw(stage, figure.offscreen_axes(stage.view), title).figure.figure)


def _draw(stage: Stage, ax: Axes, title: str | None) -> Axes:
    pixel = figure.set_scene(ax, stage, title)
    has_moved = stage.separation(stage.first_poses, stage.poses).max(axis=0) > 2 * pixel
    # A linkage makes sense only as a whole.
    shows_start = (has_moved & stage.is_featured) | stage.is_joined
    starts = np.where(shows_start[:, None], stage.first_poses, np.nan)
    crowd = np.flatnonzero(has_moved & ~stage.is_featured)
    # Every n-th body of a grid would be a few columns of it.
    sample = np.sort(np.random.default_rng(0).permutation(crowd)[:_MOST_TRAILS])
    featured = np.flatnonzero(has_moved & stage.is_featured)
    paint(
        ax,
        [
            *stage.sand(stage.run.time[0], pixel, opacity=0.2),
            *stage.sand(stage.run.time[-1], pixel),
            *(_grain_trails(stage, sand, pixel) for sand in stage.sands),
            *stage.cast(starts, stage.run.time[0], pixel, opacity=0.2),
            _trails(stage, sample, shade=0.15, width=theme.TRAIL_WIDTH / 2),
            _trails(stage, featured, shade=0, width=theme.TRAIL_WIDTH),
            *stage.last_cast(pixel),
        ],
    )
    caption = times_in_words(stage.run.time[0], stage.run.time[-1])
    if len(sample) < len(crowd):
        caption = f"{len(sample) + len(featured)} of {has_moved.sum():,} paths, {caption}"
    figure.add_caption(ax, caption)
    return ax


def _trails(stage: Stage, actors: Indices, shade: float, width: float) -> Lines:
    _, poses = dense_poses(stage.run, stage.actors[actors])
    return trails(
        poses, theme.mix(stage.shapes.colors[actors], theme.INK, shade), width, stage.run.wrap_x
    )


def _grain_trails(stage: Stage, sand: Grains, pixel: float) -> Lines:
    paths = sand.paths(max(1, _MOST_GRAIN_TRAILS // len(stage.sands)), pixel)
    colors = np.tile(theme.mix(sand.look.color, theme.INK, 0.5), (paths.shape[1], 1))
    return trails(paths, theme.fade(colors, 0.6), theme.TRAIL_WIDTH / 3, stage.run.wrap_x)
