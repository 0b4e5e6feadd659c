"""Still pictures of a video: a frame with its pixel axes, and tracks on their frames."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from tumble._files import atomic_write
from tumble.draw import theme
from tumble.draw.figures.figure import save_cropped
from tumble.draw.figures.styling import TEXT_SIZE, TITLE, VERBATIM, style_axes
from tumble.lab.track import Track, filmed
from tumble.lab.video.clip import Image, open_clip
from tumble.lab.video.footage import Footage
from tumble.lab.video.images import crop

_CLOSE_UPS = 8
_WIDTH, _MOST_HEIGHT = 9.0, 7.0  # inches


def show_frame(ax: Axes, image: Image) -> None:
    style_axes(ax, "x (pixels)", "y (pixels)")
    ax.grid(visible=False)
    ax.imshow(image)
    ax.set_autoscale_on(False)


def save_frame(video: Path, number: int, path: Path) -> None:
    """With a grid, from which to read a point."""
    with open_clip(video) as clip:
        image = next(clip.frames(number)).image
    figure = Figure(figsize=(_WIDTH, _WIDTH))
    ax = figure.add_subplot()
    show_frame(ax, image)
    ax.locator_params(nbins=16)
    ax.grid(visible=True, color=theme.ACCENTS[6], alpha=0.5)
    ax.set_axisbelow(False)
    ax.set_title(f"{video.name}, frame {number}", loc="left", **TITLE)
    with atomic_write(path) as temporary:
        save_cropped(figure, temporary, density=1.5)


def save_tracks(tracks: Sequence[Track], path: Path) -> None:
    """The paths on the first frame, and below it close-ups of each object along its way."""
    footage = filmed(tracks[0])[0]
    image, close_ups = _gather(tracks, footage)
    height = min(_MOST_HEIGHT, _WIDTH * image.shape[0] / image.shape[1])
    heights = [height, *[1.2 * _WIDTH / _CLOSE_UPS] * len(tracks)]
    figure = Figure(figsize=(_WIDTH, sum(heights) + 0.5), layout="constrained")
    grid = figure.add_gridspec(len(heights), _CLOSE_UPS, height_ratios=heights)
    ax = figure.add_subplot(grid[0, :])
    show_frame(ax, image)
    ax.set_title(footage.path.name, loc="left", **TITLE)
    for row, (track, color) in enumerate(zip(tracks, cycle(theme.ACCENTS)), 1):
        x, y = footage.to_pixels(footage.first, track.position).T
        ax.plot(x, y, "o", ms=3.5, color=color, mec=theme.PAPER, mew=0.4)
        for column, (number, square) in enumerate(close_ups[row - 1].items()):
            small = figure.add_subplot(grid[row, column], xticks=[], yticks=[])
            small.imshow(square, extent=(-1, 1, 1, -1))
            small.add_patch(Circle((0, 0), 0.5, fill=False, color=color))
            small.plot(0, 0, "+", color=color)
            small.set_xlabel(f"frame {number}", size=TEXT_SIZE - 2, color=theme.CAPTION)
            if not column:
                small.set_ylabel(track.name[-16:], size=TEXT_SIZE - 2, color=color, **VERBATIM)
    with atomic_write(path) as temporary:
        save_cropped(figure, temporary, density=1.5)


def _gather(tracks: Sequence[Track], footage: Footage) -> tuple[Image, list[dict[int, Image]]]:
    wanted = []
    for track in tracks:
        some = track[np.unique(np.linspace(0, len(track) - 1, _CLOSE_UPS).round().astype(int))]
        own, frames, pixels = filmed(some)
        wanted.append((dict(zip(frames.tolist(), pixels, strict=True)), round(own.size)))
    close_ups: list[dict[int, Image]] = [{} for _ in tracks]
    with open_clip(footage.path) as clip:
        for frame in clip.frames(footage.first, max(max(places) for places, _ in wanted)):
            if frame.number == footage.first:
                image = frame.image
            for (places, size), squares in zip(wanted, close_ups, strict=True):
                if frame.number in places:
                    square = crop(frame.image, places[frame.number], size)
                    squares[frame.number] = square.astype(np.uint8)
    return image, close_ups
