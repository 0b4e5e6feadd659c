"""The coordinates of one or several tracks as one row of numbers, which a model is to match."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.lab.fitting.estimation.samples import Samples

_WORST_MISFIT = 0.03  # of the extent
_RESOLUTION = 1e-8  # of a model's path, as a share of the extent


class Observations:
    """A series is one axis of one track. `values` holds each series in turn, up to `end` seconds.

    The tracks share one clock. A camera's roll and zoom leave the point `centre` where it is.
    """

    def __init__(self, tracks: Sequence[Samples], centre: complex = 0, end: float = np.inf) -> None:
        self.tracks, self.centre = tracks, centre
        series = [
            (index, axis, track.time[track.time <= end], values[track.time <= end])
            for index, track in enumerate(tracks)
            for axis, values in enumerate(track.values, 2 - len(track.values))
        ]
        indices, axes, times, values = zip(*series, strict=True)
        self.lengths = [len(time) for time in times]
        self.values: Floats = np.concatenate(values)
        self.time, self.column = np.unique(np.concatenate(times), return_inverse=True)
        self._track, self._axis = np.repeat(indices, self.lengths), np.repeat(axes, self.lengths)

    def until(self, end: float) -> "Observations":
        """The extent and the noise stay those of the whole."""
        return Observations(self.tracks, self.centre, end)

    def pick(self, paths: NDArray[np.complex128]) -> Floats:
        """What was observed of paths that are (..., tracks, times), as x + iy."""
        points = paths[..., self._track, self.column]
        return np.where(self._axis, points.imag, points.real)

    def rms(self, residuals: Floats) -> float:
        """sqrt(mean(dx² + dy²))."""
        return float(np.sqrt(np.sum(residuals**2) / np.sum(self._axis)))

    def is_missed_by(self, rms: float) -> bool:
        """Whether a path is far from the tracks, by more than their noise accounts for."""
        spread = max(np.linalg.norm(track.values.std(axis=1)) for track in self.tracks)
        return bool(rms > min(max(_WORST_MISFIT * self.extent, 4 * self.jitter), spread / 4))

    @cached_property
    def extent(self) -> float:
        return max(track.extent for track in self.tracks)

    @property
    def resolution(self) -> float:
        """Noise below this is only rounding."""
        return _RESOLUTION * self.extent

    @cached_property
    def jitter(self) -> float:
        """The noise from one sample to the next, as a distance."""
        return max(self.resolution, *(float(np.linalg.norm(one.jitter)) for one in self.tracks))
