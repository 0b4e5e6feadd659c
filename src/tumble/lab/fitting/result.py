"""What `fit_experiment` and `fit_scene` return."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumble._checks import Floats, floats, show, suggest
from tumble.errors import NotFoundError
from tumble.lab.fitting.estimation.camera import Camera
from tumble.lab.fitting.estimation.solution import Interval
from tumble.lab.fitting.estimation.solve import Points
from tumble.lab.fitting.pictured import Pictured
from tumble.lab.fitting.wording import WIDTH, aligned, bracketed, counted, finite
from tumble.lab.track import Track
from tumble.recording.recording import Recording

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class SceneFit(Pictured):
    """An experiment or a scene fitted to tracks. Print it for a report."""

    experiment: str
    """As given to `fit_experiment`, or "scene"."""
    tracks: Mapping[str, Track]
    """By the name of the body that each one follows."""
    used: Mapping[str, NDArray[np.bool_]]
    """Which samples of each track were fitted."""
    start: float
    """The time on the tracks' clock at which the simulation starts."""
    values: Mapping[str, float]
    intervals: Mapping[str, Interval]
    """(low, high) at 95 %."""
    units: Mapping[str, str]
    """Of the values of an experiment."""
    rms: float
    """sqrt(mean(dx² + dy²)), in metres."""
    unknown: tuple[tuple[str, ...], ...]
    """Groups of parameters that the data cannot tell apart. One on its own has no effect."""
    reason: str | None
    """Why the values should not be believed, or None if the model fits."""
    notes: tuple[str, ...]
    roll_error_deg: float
    scale_error: float
    _paths: Callable[[Floats], Points]
    _record: Callable[[], Recording]

    @cached_property
    def run(self) -> Recording:
        """The fitted simulation, on a clock that reads 0 at `start`."""
        return self._record()

    def position_at(self, time: ArrayLike, name: str | None = None) -> Floats:
        """The fitted (x, y) of a track, by default the first, on its own clock and axes.

        Until `start` it is the position at the start.
        """
        names = list(self.tracks)
        if name is not None and name not in names:
            raise NotFoundError(f"There is no track {show(name)}. {suggest(name, names)}")
        times = np.maximum(floats("time", time) - self.start, 0)
        ascending, places = np.unique(times, return_inverse=True)
        path = self._paths(ascending)[0 if name is None else names.index(name)]
        return np.column_stack([path.real, path.imag])[places.reshape(times.shape)]

    @cached_property
    def residuals(self) -> Mapping[str, Floats]:
        """Measured minus model for the samples used, (n, 2) a track. x is zero if not measured."""
        return {
            name: (track.position - self.position_at(track.time, name))[self.used[name]]
            * (not track.height_only, 1)
            for name, track in self.tracks.items()
        }

    def to_dict(self) -> dict[str, Any]:
        """The report as plain values, ready for JSON, in which anything infinite is None."""
        return {
            "track": self._title,
            "experiment": self.experiment,
            "samples": sum(int(used.sum()) for used in self.used.values()),
            "skipped": sum(track.skipped for track in self.tracks.values()),
            "rms": self.rms,
            "values": dict(self.values),
            "intervals": {name: list(map(finite, ends)) for name, ends in self.intervals.items()},
            "unknown": list(map(list, self.unknown)),
            "reason": self.reason,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        heading = f"{self._title or 'Track'}: {counted(self.to_dict()['samples'], 'sample')}"
        rows = [[self._label(name), self._estimate(name)] for name in self.values]
        table = [*aligned(rows), Camera(self.roll_error_deg, self.scale_error).footnote, ""]
        remarks = [textwrap.fill(text, WIDTH) for text in (self._verdict, *self.notes)]
        return "\n".join([heading, "", *([] if self.reason else table), *remarks])

    @property
    def _title(self) -> str:
        return " and ".join(dict.fromkeys(one.name for one in self.tracks.values() if one.name))

    @property
    def _verdict(self) -> str:
        if self.reason:
            return f"The {self.experiment} does not fit. {self.reason}"
        return f"The {self.experiment} fits to {self.rms:.2g} m RMS."

    def _label(self, name: str) -> str:
        return f"{name} ({self.units[name]})" if self.units.get(name) else name

    def _estimate(self, name: str) -> str:
        if any(name in group for group in self.unknown):
            return "unknown"
        return bracketed(self.values[name], self.intervals[name])

    def _draw(self, ax: "Axes") -> None:
        from tumble.lab.fitting.figure import draw_scene_fit

        draw_scene_fit(self, ax)
