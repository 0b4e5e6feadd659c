"""The result of a run: where every body was, and how it moved, at each recorded time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, overload, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats, suggest
from tumble._files import FilePath
from tumble.errors import InputError, NotFoundError
from tumble.recording.energy import Energy
from tumble.recording.pictures import RecordingPictures
from tumble.recording.sand import SandMotion, SandRecord
from tumble.recording.subjects import Subject, Tie

if TYPE_CHECKING:
    import pandas as pd


COLUMNS = ("x", "y", "angle", "vx", "vy", "angular_velocity")
"""What the last axis of `Recording.frames` holds."""


class Labelled(Protocol):
    """A handle on one body."""

    @property
    def label(self) -> str: ...

    @property
    def serial(self) -> int: ...


class Keyed(Protocol):
    """A handle on a sand."""

    _key: int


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


class Recording(RecordingPictures):
    """A finished run. `run["ball"]`, `run[body]` and `run[group]` give a `Motion`.

    `frames` is (rows, subjects, 6), holding `COLUMNS`, and NaN where a body did not exist. Static
    bodies, chains and the ground are subjects too. The arrays are read-only views, not copies.
    `sands` holds the grains row by row, and `run[sand]` lines them up as a `SandMotion`.
    `gravity` is (rows, 2), and NaN if unknown. `attractors` is their positions, (rows, n, 2).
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
        gravity: Floats | None = None,
        attractors: Floats | None = None,
    ) -> None:
        self.ties, self.sands, self.wrap_x = tuple(ties), tuple(sands), wrap_x
        self.time = _read_only(time)
        self.subjects = tuple(subjects)
        self.frames = _read_only(frames)
        self.energy = Energy(**{name: _read_only(part) for name, part in vars(energy).items()})
        if self.time.ndim != 1 or not self.time.size or not (np.diff(self.time) > 0).all():
            raise InputError(f"time is {self.time}. Give one or more times, each after the last.")
        rows = len(self.time)
        unknown = np.broadcast_to(np.nan, (rows, 2))
        self.gravity = _read_only(unknown if gravity is None else gravity)
        self.attractors = _read_only(np.empty((rows, 0, 2)) if attractors is None else attractors)
        if self.gravity.shape != (rows, 2):
            raise InputError(f"gravity has shape {self.gravity.shape}. Give ({rows}, 2).")
        if self.attractors.ndim != 3 or self.attractors.shape[::2] != (rows, 2):
            raise InputError(f"attractors has shape {self.attractors.shape}. Give ({rows}, n, 2).")
        expected = (rows, len(self.subjects), len(COLUMNS))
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
    def __getitem__(self, key: Keyed) -> SandMotion: ...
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

    def __reduce__(self) -> tuple[Any, ...]:
        """So that the arrays of a copy are read-only too."""
        bodies = self.time, self.subjects, self.frames, self.energy, self.ties
        return type(self), (*bodies, self.sands, self.wrap_x, self.gravity, self.attractors)

    def save(self, path: FilePath) -> None:
        """Write all of it, with every bit, to a file that later releases can load too."""
        from tumble.recording.file import write_recording

        write_recording(path, self)

    @classmethod
    def load(cls, path: FilePath) -> Recording:
        """Read a file that `save` wrote. No code in it is run."""
        from tumble.recording.file import read_recording

        return read_recording(path, cls)

    def to_frame(self, *, sand: bool = False) -> pd.DataFrame:
        """A table with one row for each time and each body, not static, that existed then.

        With `sand`, each grain has rows too, and its serial number and radius are two more columns.
        """
        from tumble.recording.table import table_of

        return table_of(self, sand)

    def to_csv(self, path: FilePath) -> None:
        """Write the table of `to_frame`, with every digit.

        A name that a spreadsheet would take for a formula gets a leading apostrophe.
        """
        from tumble.recording.table import write_csv

        write_csv(self, path)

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
        named_first = sorted(self.subjects, key=lambda subject: not subject.named)
        known = [one.label for one in self.sands] + [one.label for one in named_first]
        raise NotFoundError(f"The recording has no body called {label!r}. {suggest(label, known)}")


def _read_only(array: Floats) -> Floats:
    view = np.asarray(array, dtype=np.float64).view()
    view.flags.writeable = False
    return view


def _as_slice_if_possible(indices: list[int]) -> slice | list[int]:
    """A group is usually consecutive, and a slice spares copying its whole history."""
    if indices and indices == list(range(indices[0], indices[-1] + 1)):
        return slice(indices[0], indices[-1] + 1)
    return indices
