"""The strobe picture: many exposures on one plate."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from tumble._checks import POSITIVE, Floats, number
from tumble._colors import Color
from tumble._files import FilePath
from tumble.draw import theme
from tumble.draw.figures import figure
from tumble.draw.figures.paint import paint
from tumble.draw.scene.primitives import Primitive
from tumble.draw.scene.stage import Stage
from tumble.draw.scene.timing import round_up
from tumble.draw.scene.units import times_in_words
from tumble.errors import InputError
from tumble.recording.recording import Recording

_MOST_FLASHES = 4000
_MOST_EXPOSURES = 200_000
_FEWEST_FLASHES = 20
_STRIDE = 1.1  # of a body's reach, between exposures at a typical speed
_LEAST_STRIDE = 0.4  # a body that has moved less is not exposed again
_CLEAR_STRIDE = 8  # pixels, which are enough however large the body
_OPACITIES = (0.18, 0.36)  # of the oldest exposure and the newest
_CROWD_OPACITY = 0.55  # times that, since the exposures of a crowd pile up
_SPRAY_OPACITIES = (0.25, 0.5)  # stronger, since a grain has no edge
_DASH = 20  # times the usual pace: flashes that suit a bullet would smear all else
_INK = 0.8  # the share of the picture that exposures may cover


def strobe(
    run: Recording,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    every: float | None = None,
    region: Sequence[float] | None = None,
    background: Color | None = None,
) -> Axes:
    """Draw the bodies `every` so many seconds, the older exposures fainter.

    By default the interval is chosen so that exposures of a typical body just overlap.
    """
    stage = Stage(run, region, background)
    interval = _interval(stage, every)
    return _draw(stage, figure.axes_for(stage.view, ax), title, interval)


def save_strobe(
    run: Recording,
    path: FilePath,
    *,
    title: str | None = None,
    every: float | None = None,
    region: Sequence[float] | None = None,
    background: Color | None = None,
) -> Path:
    """Write the picture of `strobe` to a file, without pyplot."""
    path = figure.checked_path(path, figure.STILL_SUFFIXES)
    stage = Stage(run, region, background)
    interval = _interval(stage, every)
    return figure.save_still(path, stage.view, lambda ax: _draw(stage, ax, title, interval))


def _draw(stage: Stage, ax: Axes, title: str | None, interval: float) -> Axes:
    pixel = figure.set_scene(ax, stage, title)
    run = stage.run
    flashes = run.time[0] + interval * np.arange(math.ceil(run.duration / interval - 1e-9))
    ghosts = list(_ghosts(stage, flashes, pixel))
    spray = list(_spray(stage, flashes, pixel))
    sand = stage.sand(run.time[-1], pixel)
    paint(ax, [*spray, *sand, *ghosts, *stage.last_cast(pixel)])
    caption, time = ("a flash every", interval) if ghosts or spray else ("at", run.time[-1])
    figure.add_caption(ax, f"{caption} {times_in_words(time)}")
    return ax


def _ghosts(stage: Stage, flashes: Floats, pixel: float) -> Iterator[Primitive]:
    """Exposures at the times `flashes`, less those that would pile up on a slow body."""
    poses = stage.poses_at(flashes)
    least = np.minimum(_LEAST_STRIDE * _sizes(stage), _CLEAR_STRIDE * stage.view.pixel)
    exposed = np.zeros(poses.shape[:2], dtype=bool)
    latest = np.full(poses.shape[1:], np.nan)
    for flash, pose in enumerate(poses):
        is_new = np.isnan(latest[:, 0]) | (stage.separation(latest, pose) >= least)
        exposed[flash] = is_new & ~np.isnan(pose[:, 0])
        latest[exposed[flash]] = pose[exposed[flash]]
    stays = ~np.isnan(stage.last_poses[:, 0])
    exposed &= ~stays | (stage.separation(poses, stage.last_poses).max(axis=0, initial=0) >= least)

    # Opacity grows with the distance covered, so that a long rest does not wash out the action.
    covered = np.append(0, stage.separation(poses[:-1], poses[1:]).sum(axis=1).cumsum())
    for flash in np.flatnonzero(exposed.any(axis=1)).tolist():
        opacity = float(np.interp(covered[flash], (0, covered[-1]), _OPACITIES))
        for shown, share in (~stage.is_featured, _CROWD_OPACITY), (stage.is_featured, 1):
            if (wanted := exposed[flash] & shown).any():
                visible = np.where(wanted[:, None], poses[flash], np.nan)
                yield from stage.cast(visible, flashes[flash], pixel, opacity * share)


def _spray(stage: Stage, flashes: Floats, pixel: float) -> Iterator[Primitive]:
    """Exposures of the grains that are on the move. A flowing mass gets only some flashes."""
    end, grains = stage.run.time[-1], sum(sand.most for sand in stage.sands)
    most = max(_FEWEST_FLASHES, _MOST_EXPOSURES // max(1, grains))
    flashes = flashes[:: max(1, math.ceil(len(flashes) / most))]
    for start, stop in pairwise([*flashes, end]):
        opacity = float(np.interp(start, (flashes[0], end), _SPRAY_OPACITIES))
        for sand in stage.sands:
            if (moving := sand.moving(start, stop, pixel)).serial.size:
                yield sand.look.primitive(moving, pixel, opacity)


def _interval(stage: Stage, every: float | None) -> float:
    duration = stage.run.duration
    most = min(_MOST_FLASHES, max(_FEWEST_FLASHES, _MOST_EXPOSURES // max(1, len(stage.actors))))
    if every is None:
        readable = _readable_interval(stage)
        if stage.sands:
            readable = min(readable, duration / _FEWEST_FLASHES)
        return round_up(max(duration / most, readable) or 1)
    every = number("every", every, POSITIVE)
    if duration / every > most:
        raise InputError(
            f"every={every:g} makes {duration / every:,.0f} flashes, and this picture holds "
            f"{most:,}. Use every={round_up(duration / most):g} or more."
        )
    return every


def _readable_interval(stage: Stage) -> float:
    """Seconds between flashes that space the exposures well and leave the picture uncluttered."""
    sizes = _sizes(stage)
    strides = stage.separation(stage.poses[:-1], stage.poses[1:]) / sizes
    if strides.sum() < 1e-6:
        return stage.run.duration
    # Weighing speeds by the area swept leaves out the time spent at rest.
    rates, swept = strides / np.diff(stage.times)[:, None], strides * sizes**2
    usual = np.quantile(rates, 0.5, weights=swept, method="inverted_cdf")
    rate = np.average(rates, weights=swept * (rates <= _DASH * usual))
    ink = np.pi * swept.sum() / (stage.view.width * stage.view.height)
    stride = min(max(_STRIDE, ink / _INK), strides.sum(axis=0).max() / _FEWEST_FLASHES)
    return stride / rate


def _sizes(stage: Stage) -> Floats:
    return np.maximum(stage.shapes.reach, 2 * theme.DOT_RADIUS * stage.view.pixel)
