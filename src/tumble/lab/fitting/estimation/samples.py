"""A track as the models see it, and what can be read off it before any fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tumble._checks import Floats
from tumble.lab.track import Track

_MEDIAN_OF_ABS_NORMAL = 0.6745


@dataclass(frozen=True, eq=False)
class Samples:
    time: Floats
    """From the start of the fit."""
    values: Floats
    """Shape (axes, n): x and y, or y alone."""

    @classmethod
    def of(cls, track: Track, height_only: bool) -> "Samples":
        return cls(track.time - track.time[0], track.position.T[1 if height_only else 0 :])

    @classmethod
    def since(cls, track: Track, start: float) -> "Samples":
        return cls(track.time - start, track.position.T[1 if track.height_only else 0 :])

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, part: slice) -> "Samples":
        time = self.time[part]
        return Samples(time - time[0], self.values[:, part])

    def backwards(self) -> "Samples":
        return Samples(self.duration - self.time[::-1], self.values[:, ::-1])

    def upside_down(self) -> "Samples":
        return Samples(self.time, np.vstack([self.values[:-1], -self.height]))

    @property
    def height(self) -> Floats:
        return self.values[-1]

    @property
    def duration(self) -> float:
        return float(self.time[-1])

    @cached_property
    def extent(self) -> float:
        """The diagonal of the box round the track."""
        return float(np.linalg.norm(np.ptp(self.values, axis=1)))

    @cached_property
    def jitter(self) -> Floats:
        """Each axis's noise from one sample to the next, whatever the motion is."""
        # A third divided difference is blind to any parabola, and the median to a few bounces.
        times = sliding_window_view(self.time / np.ptp(self.time), 4)
        weights = 1 / (times[:, :, None] - times[:, None, :] + np.eye(4)).prod(axis=2)
        weights /= np.linalg.norm(weights, axis=1, keepdims=True)
        rough = (sliding_window_view(self.values, 4, axis=1) * weights).sum(axis=2)
        return typical_size(rough)


def typical_size(values: Floats) -> Floats:
    """The standard deviation about zero of each row, unmoved by a few wild values."""
    return np.median(np.abs(values), axis=-1) / _MEDIAN_OF_ABS_NORMAL
