"""`track_video`: from a clip and a point to a track in metres and seconds."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tumble import _checks as check
from tumble._checks import POSITIVE, Floats, Range
from tumble._files import FilePath, as_path
from tumble.errors import InputError
from tumble.lab.reading.runs import FEWEST_SAMPLES
from tumble.lab.track import Track
from tumble.lab.video import timing
from tumble.lab.video.footage import Footage

_SIZE = Range(lambda x: x >= 4, "the object's width in pixels, 4 or more")
_BRIDGED = 3  # frames, over which the camera's drift is interpolated
_STEADY = 1.0  # pixels; a camera that seems to move less is on a stand, and the rest is noise
_KNOCK = 2.0  # pixels, which are more than noise even in one frame


def track_video(
    path: FilePath,
    at: ArrayLike,
    size: ArrayLike,
    *,
    first: int = 0,
    last: int | None = None,
    scale: float | None = None,
    ruler: Sequence[float] | None = None,
    fps: float | None = None,
    name: str | Sequence[str] | None = None,
    stabilize: bool = True,
    progress: Callable[[int, int], object] | None = None,
) -> Any:
    """Follow an object through a video, and return its `Track`; for several points, a list.

    Pixels are those of the picture as a player shows it, from the top left with y down. Frames
    count from 0. One in which the object is lost is left out, and counted in `skipped`.

    Args:
        at: The object's centre in frame `first`, in pixels; or a list of such points. Where its
            outline is clear, a point near the centre is moved to it.
        size: Its width in pixels, roughly; or one for each object.
        first, last: The first and the last frame to use.
        scale: Metres to a pixel.
        ruler: In place of `scale`, (x1, y1, x2, y2, metres): two pixels and their real distance.
        fps: The pictures that the camera took in a second, if the file plays in slow motion.
        name: Of the track, or of each.
        stabilize: Whether to take the camera's drift, as the scenery shows it, out of `position`.
        progress: Called with the frames done, and about how many there are.
    """
    source, points = as_path(path), check.floats("at", at)
    is_single = points.ndim == 1
    points = check.pair("at", at)[None] if is_single else check.pairs("at", at)
    sizes = check.spread_over("objects", "size", check.floats("size", size, _SIZE), (len(points),))
    names = _names(name, source, len(points))
    first = check.whole_number("first", first)
    last = None if last is None else check.whole_number("last", last, first + FEWEST_SAMPLES - 1)
    scale, stabilize = metres_per_pixel(scale, ruler), check.flag("stabilize", stabilize)
    fps = None if fps is None else check.number("fps", fps, POSITIVE)

    from tumble.lab.video.clip import open_clip
    from tumble.lab.video.following import follow
    from tumble.lab.video.libraries import one_thread
    from tumble.lab.video.plates import clean_plates

    with one_thread(), open_clip(source) as clip:
        frames = clip.frames(first, last)
        start = next(frames)
        height, width, _ = start.image.shape
        _check_in_frame(points, sizes, width, height, source)
        if math.isnan(start.stamp) and fps is None:
            raise InputError(f"{source} has no timestamps. Pass fps= with its frames a second.")
        with open_clip(source) as ahead:
            plates = clean_plates(ahead.frames(first), points, sizes)
        total = (clip.count if last is None else last) - first

        def report(done: int) -> None:
            if progress:
                progress(done, max(done, total))

        seen = follow(start, frames, points, sizes, plates, clip.rate, report)
    stamps, pixels = seen.stamps, seen.pixels
    if len(stamps) < FEWEST_SAMPLES:
        raise InputError(
            f"{source} ends at frame {first + len(stamps) - 1}, and a track needs "
            f"{FEWEST_SAMPLES} frames from frame {first} on. Give a video, or an earlier first=."
        )
    if np.isnan(stamps).any():
        stamps = (first + np.arange(len(stamps))) / clip.rate
    views, is_placed, drift_notes = _camera(seen.views, seen.drifts, stabilize)
    repeated, times = timing.pictures(stamps, pixels)
    times, time_notes = _times(stamps, repeated, times, fps)
    pixels[:, ~is_placed] = np.nan
    notes = (*drift_notes, *time_notes)
    tracks = []
    for size, pixel, label in zip(sizes, pixels, names, strict=True):
        footage = Footage(source.absolute(), first, scale, size, height, stamps, times, views)
        tracks.append(_track(footage, pixel, repeated, label, notes))
    return tracks[0] if is_single else tracks


def metres_per_pixel(scale: object, ruler: object) -> float:
    if (scale is None) == (ruler is None):
        raise InputError(
            f"There is {'no scale' if scale is None else 'a scale twice'}. Pass either scale= with "
            "the metres to a pixel, or ruler= with x1,y1,x2,y2,metres of a known length."
        )
    if scale is not None:
        return check.number("scale", scale, POSITIVE)
    marks = check.floats("ruler", ruler)
    if marks.shape != (5,) or marks[4] <= 0 or math.dist(marks[:2], marks[2:4]) < 1:
        raise InputError(
            f"ruler is {check.show(ruler)}. Give x1,y1,x2,y2,metres: two different pixels, and "
            "the real distance between them."
        )
    return float(marks[4] / math.dist(marks[:2], marks[2:4]))


def _names(name: object, source: Path, count: int) -> list[str]:
    if not count:
        raise InputError("at holds no point. Give the object's centre in pixels, as in (131, 208).")
    if name is None:
        return [source.stem] if count == 1 else [f"{source.stem} {n + 1}" for n in range(count)]
    given = list(name) if isinstance(name, list | tuple) else [name]
    names = [one for one in given if isinstance(one, str) and one]
    if not len(given) == len(set(names)) == count:
        raise InputError(f"name is {check.show(name)}. Give each of {count} its own name, as text.")
    return names


def _check_in_frame(points: Floats, sizes: Floats, width: int, height: int, source: Path) -> None:
    for (x, y), size in zip(points, sizes, strict=True):
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(
                f"The point ({x:g}, {y:g}) is outside {source}, whose frames are {width} pixels "
                f"wide and {height} high. Pass at= with x from the left and y from the top."
            )
        if size > min(width, height):
            raise InputError(
                f"size is {size:g}, and the frames of {source} are {width} by {height} pixels. "
                "Give the object's width in pixels."
            )


def _camera(
    views: Floats, drifts: Floats, stabilize: bool
) -> tuple[Floats, timing.Mask, list[str]]:
    """The view in each frame, whether it is known, and what the user should hear of it."""
    fixed, notes = np.broadcast_to(np.eye(3), views.shape), list[str]()
    if not stabilize:
        return fixed, np.ones(len(views), bool), notes
    is_known = np.isnan(views).sum(axis=(1, 2)) == 0
    drift = drifts[is_known]
    if np.quantile(drift, 0.9) < _STEADY and drift.max() < _KNOCK:
        views, is_placed = fixed, ~np.isnan(drifts)
        if is_known[is_placed].mean() < 0.5:
            notes.append(
                "The scenery is too plain to show whether the camera moved. It is taken as fixed."
            )
    else:
        known, every = np.flatnonzero(is_known), np.arange(len(views))
        views = np.apply_along_axis(lambda part: np.interp(every, known, part), 0, views[known])
        gaps = np.diff(known, append=len(views))
        rates = np.abs(np.diff(views[known, :2, 2], axis=0, append=np.nan)).max(axis=1) / gaps
        is_bridged = (gaps <= _BRIDGED + 1) & (rates < _KNOCK)
        is_placed = is_known | is_bridged[np.cumsum(is_known) - 1]
        notes.append(f"The camera drifted by up to {drift.max():.0f} pixels, which is taken out.")
    if unknown := (~is_placed).sum():
        notes.append(
            f"The scenery does not show where the camera points in {unknown} frames, which count "
            "as lost. If it stood still, pass stabilize=False."
        )
    return views, is_placed, notes


def _times(
    stamps: Floats, repeated: timing.Mask, times: Floats, fps: float | None
) -> tuple[Floats, list[str]]:
    notes = []
    if repeated.any():
        spaced = (
            ""
            if (times == stamps[~repeated]).all()
            else " The others are timed at the camera's rate."
        )
        notes.append(f"Frames that repeat the one before are left out: {repeated.sum()}.{spaced}")
    if fps and len(times) > 1:
        times = times / (fps * timing.period(times))
    return times[np.cumsum(~repeated) - 1], notes


def _track(
    footage: Footage, path: Floats, repeated: timing.Mask, name: str, notes: tuple[str, ...]
) -> Track:
    is_lost = np.isnan(path[:, 0])
    found = np.flatnonzero(~is_lost & ~repeated)
    if len(found) < FEWEST_SAMPLES:
        notes += (
            "The object was lost at once. Check that at= is its centre and size= its width, or "
            "choose with first= a frame in which it is sharp and clear of other things.",
        )
    frames = footage.first + found
    return Track(
        footage.time[found],
        footage.to_world(frames, path[found]),
        name,
        footage.path,
        int((is_lost & ~repeated).sum()),
        frame=frames,
        pixel=path[found],
        notes=notes,
        footage=footage,
    )
