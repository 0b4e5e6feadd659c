"""The result of a run: where every body was, and how it moved, at each recorded time."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, overload, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from tumble._files import FilePath, atomic_write
from tumble.errors import InputError, NotFoundError
from tumble.world.energy import Energy
from tumble.world.outline import Subject, Tie
from tumble.world.sand.record import SandMotion, SandRecord, grain_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from tumble.world.sand.handle import Sand

Floats = NDArray[np.float64]

COLUMNS = ("x", "y", "angle", "vx", "vy", "angular_velocity")
"""What the last axis of `Recording.frames` holds."""

_CSV_BATCH = 100_000  # lines held in memory at once
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Labelled(Protocol):
    """A handle on one body."""

    @property
    def label(self) -> str: ...

    @property
    def serial(self) -> int: ...


@runtime_checkable
class LabelledGroup(Protocol):
    """A handle on several bodies."""

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def serials(self) -> Sequence[int]: ...


@dataclass(frozen=True, eq=False, repr=False)
class Motion:
    """The history of one body, a row per recorded time. A group adds a second axis, of bodies.

    Values are NaN at times when the body was not in the world.
    """

    _states: Floats

    @property
    def position(self) -> Floats:
        """Of the centre of mass, in metres."""
        return self._states[..., 0:2]

    @property
    def angle(self) -> Floats:
        """In radians, counting whole turns."""
        return self._states[..., 2]

    @property
    def velocity(self) -> Floats:
        return self._states[..., 3:5]

    @property
    def angular_velocity(self) -> Floats:
        return self._states[..., 5]

    @property
    def speed(self) -> Floats:
        return _read_only(np.hypot(self._states[..., 3], self._states[..., 4]))

    def __repr__(self) -> str:
        return (
            f"<Motion: position and velocity {self.position.shape}; "
            f"angle, angular_velocity and speed {self.angle.shape}>"
        )


class Recording:
    """A finished run. `run["ball"]`, `run[body]` and `run[group]` give a `Motion`.

    `frames` is (rows, subjects, 6), holding `COLUMNS`, and NaN where a body did not exist. Static
    bodies, chains and the ground are subjects too. The arrays are read-only views, not copies.
    `sands` holds the grains row by row, and `run[sand]` lines them up as a `SandMotion`.
    """

    def __init__(
        self,
        time: Floats,
        subjects: Sequence[Subject],
        frames: Floats,
        energy: Energy[Floats],
        ties: Sequence[Tie] = (),
        sands: Sequence[SandRecord] = (),
        wrap_x: tuple[float, float] | None = None,
    ) -> None:
        self.ties, self.sands, self.wrap_x = tuple(ties), tuple(sands), wrap_x
        self.time = _read_only(time)
        self.subjects = tuple(subjects)
        self.frames = _read_only(frames)
        self.energy = Energy(**{name: _read_only(part) for name, part in vars(energy).items()})
        if self.time.ndim != 1 or not self.time.size or not (np.diff(self.time) > 0).all():
            raise InputError(f"time is {self.time}. Give one or more times, each after the last.")
        expected = (len(self.time), len(self.subjects), len(COLUMNS))
        if self.frames.shape != expected:
            raise InputError(
                f"frames has shape {self.frames.shape}. "
                f"Give {expected}: times, subjects and {', '.join(COLUMNS)}."
            )

    @property
    def duration(self) -> float:
        """Seconds from the first row to the last."""
        return float(self.time[-1] - self.time[0])

    @overload
    def __getitem__(self, key: Sand) -> SandMotion: ...
    @overload
    def __getitem__(self, key: Labelled | LabelledGroup) -> Motion: ...
    @overload
    def __getitem__(self, key: str) -> Any: ...
    def __getitem__(self, key: Any) -> Any:
        if record := self._sand(key):
            return SandMotion(record)
        if hasattr(key, "_key"):
            raise NotFoundError(
                f"{key!r} is not in the recording. Give a sand that was in the run."
            )
        if isinstance(key, str):
            return Motion(self.frames[:, self._index(key)])
        if isinstance(key, LabelledGroup):
            indices = [
                self._index(self._alias(*body))
                for body in zip(key.labels, key.serials, strict=True)
            ]
            return Motion(_read_only(self.frames[:, _as_slice_if_possible(indices)]))
        if hasattr(key, "label"):
            return self[self._alias(key.label, key.serial)]
        raise InputError(
            f"Cannot look up {key!r} in a recording. Give a body's name, a body or a group."
        )

    def __contains__(self, key: object) -> bool:
        if self._sand(key) or hasattr(key, "_key"):
            return self._sand(key) is not None
        label = getattr(key, "label", key)
        return isinstance(label, str) and label in self._indices

    def __iter__(self) -> Iterator[str]:
        """The subjects' labels."""
        return iter(self._indices)

    def __repr__(self) -> str:
        labels = [repr(self.subjects[index].label) for index in self._movable]
        labels += [repr(sand.label) for sand in self.sands]
        if len(labels) > 5:
            labels[4:] = [f"and {len(labels) - 4:,} more"]
        return (
            f"<Recording of {', '.join(labels) or 'no moving bodies'}: {len(self.time):,} rows "
            f"from {self.time[0]:g} s to {self.time[-1]:g} s>"
        )

    def _repr_html_(self) -> str | None:
        """In a notebook, a recording shows as its replay page."""
        from tumble import draw

        return draw.notebook_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """So that the arrays of a copy are read-only too."""
        bodies = self.time, self.subjects, self.frames, self.energy, self.ties
        return type(self), (*bodies, self.sands, self.wrap_x)

    def save(self, path: FilePath) -> None:
        """Write all of it, with every bit, to a file that later releases can load too."""
        from tumble.world.saving.recording_file import write_recording

        write_recording(path, self)

    @classmethod
    def load(cls, path: FilePath) -> Recording:
        """Read a file that `save` wrote. No code in it is run."""
        from tumble.world.saving.recording_file import read_recording

        return read_recording(path, cls)

    def to_frame(self, *, sand: bool = False) -> pd.DataFrame:
        """A table with one row for each time and each body, not static, that existed then.

        With `sand`, each grain has rows too, and its serial number and radius are two more columns.
        """
        import pandas as pd

        time, body, states = self._tidy(slice(None))
        labels = np.array([subject.label for subject in self.subjects], dtype=object)
        table = pd.DataFrame(
            {"time": time, "body": labels[body], **dict(zip(COLUMNS, states.T, strict=True))}
        )
        if sand and self.sands:
            grains = pd.DataFrame(grain_table(self.sands, self.time)).astype({"grain": "Int64"})
            both = pd.concat([table, grains]) if len(table) else grains
            both = both.reindex(columns=[*table.columns, "grain", "radius"])
            return both.sort_values("time", kind="stable", ignore_index=True)
        return table

    def to_csv(self, path: FilePath) -> None:
        """Write the table of `to_frame`, with every digit.

        A name that a spreadsheet would take for a formula gets a leading apostrophe.
        """
        # Arrow formats numbers some ten times faster than pandas does.
        import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
        from pyarrow import csv

        names = ["time", "body", *COLUMNS]
        labels = pa.array([_as_text(subject.label) for subject in self.subjects], pa.string())
        stride = max(1, _CSV_BATCH // max(1, len(self._movable)))
        with atomic_write(path) as temporary, temporary.open("wb") as file:
            file.write(f"{','.join(names)}\n".encode())
            for start in range(0, len(self.time), stride):
                time, body, states = self._tidy(slice(start, start + stride))
                batch = pa.table([time, labels.take(body), *states.T], names=names)
                csv.write_csv(batch, file, csv.WriteOptions(include_header=False))

    def plot(
        self,
        ax: Axes | None = None,
        *,
        title: str | None = None,
        region: Sequence[float] | None = None,
        background: str | None = None,
    ) -> Axes:
        """Draw each body's path. `region` is (x0, y0, x1, y1), and by default fits the motion."""
        from tumble import draw

        return draw.plot(self, ax, title=title, region=region, background=background)

    def strobe(
        self,
        ax: Axes | None = None,
        *,
        title: str | None = None,
        every: float | None = None,
        region: Sequence[float] | None = None,
        background: str | None = None,
    ) -> Axes:
        """Draw many exposures in one picture, `every` so many seconds, the older ones fainter."""
        from tumble import draw

        return draw.strobe(self, ax, title=title, every=every, region=region, background=background)

    def graphs(
        self, bodies: Any = None, ax: Any = None, *, title: str | None = None
    ) -> tuple[Axes, ...]:
        """Graph position, velocity and acceleration against time, and the energy ledger."""
        from tumble import draw

        return draw.graphs(self, bodies=bodies, ax=ax, title=title)

    def animate(
        self,
        path: FilePath,
        *,
        title: str | None = None,
        speed: float = 1.0,
        region: Sequence[float] | None = None,
        background: str | None = None,
        progress: Callable[[int, int], object] | None = None,
    ) -> Path:
        """Write a .gif, .mp4 or .html that plays `speed` times as fast as life."""
        from tumble import draw

        return draw.animate(
            self,
            path,
            title=title,
            speed=speed,
            region=region,
            background=background,
            progress=progress,
        )

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {subject.label: index for index, subject in enumerate(self.subjects)}

    @cached_property
    def _movable(self) -> NDArray[np.intp]:
        return np.flatnonzero([subject.kind != "static" for subject in self.subjects])

    def _sand(self, key: object) -> SandRecord | None:
        """By its label, or by the key of its handle, which outlives a removal."""
        wanted = key if isinstance(key, str) else getattr(key, "_key", None)
        return next((one for one in self.sands if wanted in (one.label, one.key)), None)

    def _alias(self, label: str, serial: int) -> str:
        """A body that took the name of a removed one is recorded with its number added."""
        return f"{label}#{serial}" if f"{label}#{serial}" in self._indices else label

    def _index(self, label: str) -> int:
        if label in self._indices:
            return self._indices[label]
        if close := difflib.get_close_matches(label, [*self, *(one.label for one in self.sands)]):
            hint = f"Did you mean {' or '.join(map(repr, close))}?"
        else:
            named_first = sorted(self.subjects, key=lambda subject: not subject.named)
            known = ", ".join(repr(subject.label) for subject in named_first[:8])
            hint = f"It has {known or 'no bodies'}{' and more' if len(named_first) > 8 else ''}."
        raise NotFoundError(f"The recording has no body called {label!r}. {hint}")

    def _tidy(self, rows: slice) -> tuple[Floats, NDArray[np.intp], Floats]:
        """Time, subject index and state for each line of the table that comes from `rows`."""
        frames = self.frames[rows]
        row, column = np.nonzero(~np.isnan(frames[:, self._movable, 0]))
        body = self._movable[column]
        return self.time[rows][row], body, frames[row, body]


def _read_only(array: Floats) -> Floats:
    view = np.asarray(array, dtype=np.float64).view()
    view.flags.writeable = False
    return view


def _as_slice_if_possible(indices: list[int]) -> slice | list[int]:
    """A group is usually consecutive, and a slice spares copying its whole history."""
    if indices and indices == list(range(indices[0], indices[-1] + 1)):
        return slice(indices[0], indices[-1] + 1)
    return indices


def _as_text(label: str) -> str:
    return f"'{label}" if label.startswith(_FORMULA_STARTS) else label
