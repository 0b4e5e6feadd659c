"""`overlay`: a fitted motion, drawn on the video that it was fitted to."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tumble._checks import show
from tumble._files import FilePath
from tumble.errors import InputError
from tumble.lab.fitting.drag.result import Fit
from tumble.lab.fitting.result import SceneFit
from tumble.lab.track import Track


def overlay(
    found: Fit | SceneFit | Track | Sequence[Track],
    path: FilePath,
    *,
    progress: Callable[[int, int], object] | None = None,
) -> Path:
    """Draw a fit on the video that its tracks came from, and write that as an .mp4 or a .gif.

    A ring is where the fitted simulation puts each object, and a dot is where it was found. Given
    tracks in place of a fit, only the dots are drawn.
    """
    from tumble.lab.video.marking import Marked, write_marked

    if isinstance(found, Fit):
        marked = [Marked(found.track[found.used], found[found.best].position_at, found.height_only)]
    elif isinstance(found, SceneFit):
        marked = [
            Marked(track[found.used[name]], partial(found.position_at, name=name))
            for name, track in found.tracks.items()
        ]
    else:
        tracks = found if isinstance(found, list | tuple) and found else [found]
        marked = [Marked(track) for track in tracks if isinstance(track, Track)]
        if len(marked) != len(tracks):
            raise InputError(f"Cannot draw {show(found)}. Give a fit, or tracks from track_video.")
    return write_marked(marked, path, progress)
