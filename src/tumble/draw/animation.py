"""The animation: which instants it shows, for how long, and drawing each of them."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from tumble._checks import POSITIVE, Floats, number
from tumble._files import FilePath, atomic_write
from tumble.draw import theme
from tumble.draw.encoders.gif import Pixels, write_gif
from tumble.draw.figures import figure
from tumble.draw.figures.paint import paint, repaint
from tumble.draw.scene.interpolation import BATCH, poses_at
from tumble.draw.scene.primitives import Indices, trails
from tumble.draw.scene.quantities import round_up
from tumble.draw.scene.stage import Stage, require_duration
from tumble.errors import InputError
from tumble.world.recording import Recording

# A GIF counts in hundredths of a second, and browsers stretch a delay of one to ten.
_TICKS_A_SECOND = 100
_FINE_DELAY, _COARSE_DELAY = 2, 4
_SHORTEST = 0.04  # seconds of play: two frames
_LONGEST, _LONGEST_FOR_ANY_CROWD = 120, 10
_MOST_BODY_SECONDS = 100_000
_GRAINS_A_BODY = 5
_TRAIL_SAMPLES = 4  # to a frame, so that a bounce keeps its corner
_BORDER = 14  # pixels


def animate(
    run: Recording,
    path: FilePath,
    *,
    title: str | None = None,
    speed: float = 1.0,
    region: Sequence[float] | None = None,
    background: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Path:
    """Write a .gif, .mp4 or .html that plays `speed` times as fast as life; return its path.

    `progress(done, total)` is called after each frame, or once for a page.
    """
    path = figure.checked_path(path, (".gif", ".mp4", ".html"))
    speed = number("speed", speed, POSITIVE)
    if path.suffix.lower() == ".html":
        from tumble.draw.replay import write_replay

        write_replay(run, path, title=title, speed=speed, region=region, background=background)
        if progress:
            progress(1, 1)
        return path
    times, delays = _schedule(run, speed)
    stage = Stage(run, region, background)

    def frames(camera: _Camera) -> Iterator[tuple[Pixels, int]]:
        for index, pixels in enumerate(camera.film(times)):
            yield pixels, int(delays[index])
            if progress:
                progress(index + 1, len(times))

    if path.suffix.lower() == ".mp4":
        from tumble.draw.encoders.mp4 import write_video

        film = (_rgb(pixels) for pixels, _ in frames(_Camera(stage, title, speed)))
        write_video(path, film, _TICKS_A_SECOND // int(delays[0]))
        return path
    with atomic_write(path) as temporary, temporary.open("wb") as file:
        camera = _Camera(stage, title, speed)
        samples = list(camera.film(np.linspace(times[0], times[-1], 6)))
        write_gif(file, frames(camera), samples)
    return path


def fitting_speed(run: Recording) -> float:
    """1 if `animate` takes this run in real time, or else a round `speed` at which it does."""
    require_duration(run)
    if run.duration < _SHORTEST:
        return round_up(run.duration / 4)
    return max(1.0, round_up(run.duration / _longest_play(run)))


def _rgb(pixels: Pixels) -> NDArray[np.uint8]:
    return np.ascontiguousarray(pixels[..., None].view(np.uint8)[..., :3])


def _longest_play(run: Recording) -> float:
    return min(_LONGEST, max(_LONGEST_FOR_ANY_CROWD, _MOST_BODY_SECONDS / max(1, _movable(run))))


def _movable(run: Recording) -> int:
    """How many bodies there are to draw, with grains counted by their cost."""
    grains = sum(int(sand.counts.max()) for sand in run.sands)
    return sum(subject.kind != "static" for subject in run.subjects) + grains // _GRAINS_A_BODY


def _schedule(run: Recording, speed: float) -> tuple[Floats, Indices]:
    """Each frame's simulated time, and its delay in ticks. The delays add up to the run."""
    fitting, play, longest = fitting_speed(run), run.duration / speed, _longest_play(run)
    if not _SHORTEST <= play <= longest * (1 + 1e-9):
        raise InputError(
            f"At speed={speed:g} this animation would play for {play:.4g} s, and one of this scene "
            f"can play for {_SHORTEST:g} to {longest:.4g} s. Use speed={fitting:g}."
        )
    is_light = play <= 20.5 and _movable(run) <= 300
    ticks = round(play * _TICKS_A_SECOND)
    delay = _FINE_DELAY if is_light or play < 1 else _COARSE_DELAY
    starts = np.arange(ticks // delay) * delay
    times = run.time[0] + starts * speed / _TICKS_A_SECOND
    times[-1] = run.time[-1]  # the outcome matters more than one frame's timing
    return times, np.diff(starts, append=ticks)


class _Camera:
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

    def film(self, times: Floats) -> Iterator[Pixels]:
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
