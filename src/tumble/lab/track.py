"""The measured positions of one object."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import Floats, floats, show
from tumble._files import FilePath, as_path
from tumble.errors import InputError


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
    """How many samples that file left blank."""
    height_only: bool

    def __init__(
        self,
        time: ArrayLike,
        position: ArrayLike,
        name: str = "",
        source: FilePath | None = None,
        skipped: int = 0,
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
        )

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
        return Track(self.time[picked], position, self.name, self.source, self.skipped)

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        kind = "heights" if self.height_only else "points"
        return f"<Track{name}: {len(self)} {kind}, {self.time[0]:g} to {self.time[-1]:g} s>"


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
