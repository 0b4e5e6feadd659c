"""The measured positions of one object."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumble._checks import Floats, floats, show
from tumble._files import FilePath, as_path
from tumble.errors import InputError
from tumble.lab.video.footage import Footage

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Track:
    """Where one object was at each time, in seconds and metres with y up.

    Give `position` as (x, y) pairs, or as plain numbers if only the height was measured.
    """

    time: Floats
    """Shape (n,), strictly increasing."""
    position: Floats
    """Shape (n, 2). x is all zeros if `height_only`."""
    name: str
    source: Path | None
    """The file it was read from."""
    skipped: int
    """How many samples that file left blank, or in how many frames the object was lost."""
    height_only: bool
    frame: NDArray[np.intp] | None
    """Shape (n,): each sample's frame, from 0. This and the rest are for a track from a video."""
    pixel: Floats | None
    """Shape (n, 2): where the object is in that frame, from the top left with y down."""
    notes: tuple[str, ...]
    """What was done about repeated frames and a drifting camera."""
    footage: Footage | None
    """What `overlay` needs to draw on the video."""

    def __init__(
        self,
        time: ArrayLike,
        position: ArrayLike,
        name: str = "",
        source: FilePath | None = None,
        skipped: int = 0,
        *,
        frame: ArrayLike | None = None,
        pixel: ArrayLike | None = None,
        notes: Sequence[str] = (),
        footage: Footage | None = None,
    ) -> None:
        times = _increasing(time)
        points = floats("position", position)
        if points.shape not in ((len(times),), (len(times), 2)):
            raise InputError(
                f"position has shape {points.shape}, and there are {len(times)} times. "
                "Give one (x, y) pair, or one height, for each time."
            )
        if not isinstance(name, str):
            raise InputError(f"name is {show(name)}. Give text.")
        if not isinstance(skipped, int | np.integer) or skipped < 0:
            raise InputError(f"skipped is {show(skipped)}. Give a whole number, 0 or more.")
        height_only = points.ndim == 1
        if height_only:
            points = np.column_stack([np.zeros_like(points), points])
        times.flags.writeable = points.flags.writeable = False
        vars(self).update(
            time=times,
            position=points,
            name=name,
            source=None if source is None else as_path(source),
            skipped=int(skipped),
            height_only=height_only,
            frame=_beside("frame", frame, times.shape, np.intp),
            pixel=_beside("pixel", pixel, points.shape, np.float64),
            notes=tuple(notes),
            footage=footage,
        )

    @property
    def velocity(self) -> Floats:
        """Shape (n, 2): the slope of the parabola through each sample and its two neighbours."""
        if len(self) < 2:
            raise InputError("This track has one sample. A velocity needs at least two.")
        return np.gradient(self.position, self.time, axis=0, edge_order=2 if len(self) > 2 else 1)

    @property
    def speed(self) -> Floats:
        return np.hypot(*self.velocity.T)

    def plot(self, ax: "Axes | None" = None, *, title: str | None = None) -> "Axes":
        """Draw the path, with the position and the velocity against time beside it.

        Given `ax`, draw only the path on it. Returns the path's axes.
        """
        from tumble.lab.track_figure import plot

        return plot(self, ax, title)

    def save_plot(self, path: FilePath, *, title: str | None = None) -> Path:
        """Write the picture of `plot` to a file, without pyplot."""
        from tumble.lab.track_figure import save_plot

        return save_plot(self, path, title)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, samples: slice | ArrayLike) -> "Track":
        """The samples that a slice, a mask or a list of indices picks, with their own times."""
        try:
            picked = np.arange(len(self))[samples]  # type: ignore[index]
        except (IndexError, TypeError, ValueError):
            picked = None
        if picked is None or picked.ndim != 1 or not picked.size:
            raise InputError(
                f"{show(samples)} picks no stretch of this track's {len(self)} samples. "
                "Give a slice such as track[15:], or use track.position[i] for one point."
            )
        position = self.position[picked, 1] if self.height_only else self.position[picked]
        return Track(
            self.time[picked],
            position,
            self.name,
            self.source,
            self.skipped,
            frame=None if self.frame is None else self.frame[picked],
            pixel=None if self.pixel is None else self.pixel[picked],
            notes=self.notes,
            footage=self.footage,
        )

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        kind = "heights" if self.height_only else "points"
        return f"<Track{name}: {len(self)} {kind}, {self.time[0]:g} to {self.time[-1]:g} s>"


def filmed(track: Track) -> tuple[Footage, NDArray[np.intp], Floats]:
    """The footage, the frames and the pixels of a track that must be from a video."""
    if track.footage is None or track.frame is None or track.pixel is None:
        raise InputError(f"{track!r} has no video to draw on. Make the track with track_video.")
    return track.footage, track.frame, track.pixel


def _beside(
    name: str, value: ArrayLike | None, shape: tuple[int, ...], kind: type
) -> NDArray[Any] | None:
    if value is None:
        return None
    array: NDArray[Any] = floats(name, value).astype(kind)
    if array.shape != shape:
        raise InputError(f"{name} has shape {array.shape}. Give one for each time: shape {shape}.")
    array.flags.writeable = False
    return array


def _increasing(time: ArrayLike) -> Floats:
    times = floats("time", time)
    if times.ndim != 1 or not times.size:
        raise InputError(f"time is {show(time)}. Give a list of times in seconds.")
    late = np.flatnonzero(np.diff(times) <= 0) + 1
    if late.size:
        i = late[0]
        raise InputError(
            f"time[{i}] is {times[i]:g}, after {times[i - 1]:g}. Give times that always increase."
        )
    return times
