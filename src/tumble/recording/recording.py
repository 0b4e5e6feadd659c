"""The result of a run: where every body was, and how it moved, at each recorded time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, overload, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats, flag, show, suggest
from tumble._files import FilePath
from tumble.errors import InputError, NotFoundError
from tumble.recording.energy import Energy
from tumble.recording.events import EVENT_KINDS, NOBODY, EventKind, RecordedEvent, details_of
from tumble.recording.forces import ContactForces, JointForces
from tumble.recording.measures import Measures
from tumble.recording.momentum import Totals
from tumble.recording.motion import History, read_only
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


class Recording(RecordingPictures, Totals[Floats]):
    """A finished run. `run["ball"]`, `run[body]` and `run[group]` give a `History`.

    `frames` is (rows, subjects, 6), holding `COLUMNS`, and NaN where a body did not exist. Static
    bodies, chains and the ground are subjects too. The arrays are read-only views, not copies.
    `sands` holds the grains row by row, and `run[sand]` lines them up as a `SandMotion`.
    `gravity` is (rows, 2), and NaN if unknown. `attractors` is their positions, (rows, n, 2).
    `waters` is (rows, n, 4): the least x and y of each, and the greatest.
    `y_down` is the world's, and pictures follow it.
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
        waters: Floats | None = None,
        measures: Measures | None = None,
        y_down: bool = False,
    ) -> None:
        self.ties, self.sands, self.wrap_x = tuple(ties), tuple(sands), wrap_x
        self.y_down = flag("y_down", y_down)
        self.time = read_only(time)
        self.subjects = tuple(subjects)
        self.frames = read_only(frames)
        self.energy = Energy(**{name: read_only(part) for name, part in vars(energy).items()})
        if self.time.ndim != 1 or not self.time.size or not (np.diff(self.time) > 0).all():
            raise InputError(f"time is {self.time}. Give one or more times, each after the last.")
        rows = len(self.time)
        self.gravity = read_only(np.full((rows, 2), np.nan) if gravity is None else gravity)
        self.attractors = read_only(np.empty((rows, 0, 2)) if attractors is None else attractors)
        self.waters = read_only(np.empty((rows, 0, 4)) if waters is None else waters)
        self._measures = measures or Measures()
        if self.gravity.shape != (rows, 2):
            raise InputError(f"gravity has shape {self.gravity.shape}. Give ({rows}, 2).")
        for name, each in ("attractors", 2), ("waters", 4):
            shape = getattr(self, name).shape
            if len(shape) != 3 or shape[::2] != (rows, each):
                raise InputError(f"{name} has shape {shape}. Give ({rows}, n, {each}).")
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
    def __getitem__(self, key: Labelled | LabelledGroup) -> History: ...
    @overload
    def __getitem__(self, key: str) -> Any: ...
    def __getitem__(self, key: Any) -> Any:
        if record := self._sand(key):
            return SandMotion(record)
        if hasattr(key, "_key"):
            raise NotFoundError(
                f"{key!r} is not in the recording. Give a sand that was in the run."
            )
        if isinstance(key, LabelledGroup):
            indices = [
                self._index(self._alias(*body))
                for body in zip(key.labels, key.serials, strict=True)
            ]
            return History(self, _as_slice_if_possible(indices))
        return History(self, self._body(key))

    @property
    def events(self) -> list[RecordedEvent]:
        """All that happened, in order of time. In a world of many bodies, use `events_of`."""
        self._require_followed(self._movable.tolist())
        return self._listed(self._measures.events)

    def events_of(
        self, body: Any, other: Any = None, kind: EventKind | None = None
    ) -> list[RecordedEvent]:
        """Those of one body: perhaps only with one `other`, or of one `kind` such as "hit"."""
        if kind is not None and kind not in EVENT_KINDS:
            raise InputError(f"kind is {show(kind)}. {suggest(kind, EVENT_KINDS)}")
        bodies = [self._body(one) for one in ([body] if other is None else [body, other])]
        if not set(bodies) & set(self._measures.followed):
            # Scenery meets only what moves.
            bodies_met = [one for one in bodies if self.subjects[one].kind != "static"]
            self._require_followed(bodies_met or self._movable.tolist())
        self._require_followed([])
        events = self._measures.events
        for index in bodies:
            events = events[(events["a"] == index) | (events["b"] == index)]
        return self._listed(events[events["kind"] == EVENT_KINDS.index(kind)] if kind else events)

    def joint(self, joint: Any) -> JointForces:
        """The forces in a joint that `run(forces=...)` chose, by its handle or its name."""
        label = joint if isinstance(joint, str) else getattr(joint, "_entry", joint)
        label, recorded = getattr(label, "label", label), self._measures.joints
        for one in recorded:
            if one.label == label:
                return one
        known = f" It has those of {', '.join(repr(one.label) for one in recorded[:20])}."
        raise NotFoundError(
            f"The recording has no forces of a joint {show(label)}.{known * bool(recorded)} "
            "Choose joints as in world.run(5, forces=[hinge])."
        )

    def contact(self, body: Any, other: Any = None) -> ContactForces:
        """The forces on `body` from `other`, or from all that it touches, grains apart.

        `run(forces=...)` must have chosen one of the two.
        """
        subject, partner = self._body(body), None if other is None else self._body(other)
        contacts, pressed = self._measures.contacts, self._measures.pressed
        if subject not in pressed:
            if partner not in pressed:
                label = self.subjects[subject].label
                raise NotFoundError(
                    f"The recording has no forces on {label!r}. "
                    "Choose bodies as in world.run(5, forces=[box])."
                )
            contacts = contacts[(contacts["subject"] == partner) & (contacts["other"] == subject)]
            contacts["normal"] *= -1
        else:
            contacts = contacts[contacts["subject"] == subject]
            contacts = contacts if partner is None else contacts[contacts["other"] == partner]
        return ContactForces.summing(contacts, len(self.time))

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
        surroundings = self.wrap_x, self.gravity, self.attractors, self.waters
        return type(self), (*bodies, self.sands, *surroundings, self._measures, self.y_down)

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

    def force_table(self) -> pd.DataFrame:
        """The forces that `run(forces=...)` chose, with a row for each time."""
        import pandas as pd

        columns = {f"{label}.{part}": values for label, part, values in self._force_columns()}
        return pd.DataFrame({"time": self.time} | columns)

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

    @cached_property
    def _reshapes(self) -> NDArray[np.intp]:
        """(n, 2): a row, and a subject that has new outlines in it."""
        found = [(new.row, i) for i, one in enumerate(self.subjects) for new in one.reshapes]
        return np.array(found, np.intp).reshape(-1, 2)

    def _moments(self) -> Floats:
        sand = self._measures.sand_moments
        unknown = np.nan if self.sands else 0.0
        return History(self, slice(None))._moments() + (unknown if sand is None else sand)

    def _force_columns(self) -> Iterator[tuple[str, str, Floats]]:
        """Whose each is, which part, and its values."""
        for joint in self._measures.joints:
            parts = {"fx": joint.force[:, 0], "fy": joint.force[:, 1], "torque": joint.torque}
            if joint.tension is not None:
                spans = joint.tension.reshape(len(self.time), -1).T
                for span, tension in enumerate(spans, 1):
                    parts["tension" if len(spans) == 1 else f"tension_{span}"] = tension
            yield from ((joint.label, *part) for part in parts.items())
        for index in self._measures.pressed:
            label = self.subjects[index].label
            own = self.contact(label)
            parts = {"contact_fx": own.force[:, 0], "contact_fy": own.force[:, 1]}
            parts |= {"normal": own.normal_force, "friction": own.friction_force}
            yield from ((label, *part) for part in parts.items())

    def _is_followed(self, index: int) -> bool:
        return index in self._measures.followed and self._measures.followed_until == np.inf

    def _require_followed(self, indices: list[int]) -> None:
        measures = self._measures
        if measures.potential is None:
            raise InputError(
                "This recording holds only its rows, and not what happened between them. "
                "Use one that world.run made with this release."
            )
        for index in sorted(set(indices) - set(measures.followed)):
            if self.subjects[index].kind != "static":
                raise InputError(
                    f"The run did not follow {self.subjects[index].label!r} between its rows. "
                    "Choose bodies as in world.run(5, follow=[ball]), or follow=world.bodies."
                )
        if measures.followed_until < np.inf:
            raise InputError(
                f"By {measures.followed_until:g} s too much had happened to keep, and the run "
                "stopped following its bodies. Choose fewer, as in world.run(5, follow=[ball])."
            )

    def _listed(self, events: NDArray[Any]) -> list[RecordedEvent]:
        labels = {NOBODY: None} | {index: one.label for index, one in enumerate(self.subjects)}
        joints = {NOBODY: None} | dict(enumerate(self._measures.broken))
        parts = {
            (index, number): label
            for index, one in enumerate(self.subjects)
            for number, label in enumerate(one.parts, 1)
        }
        return [
            RecordedEvent(
                a=labels[row["a"]],
                b=labels[row["b"]],
                joint=joints[row["joint"]],
                part_a=parts.get((row["a"], row["part_a"])),
                part_b=parts.get((row["b"], row["part_b"])),
                **details_of(row),
            )
            for row in events[events["time"].argsort(kind="stable")]
        ]

    def _body(self, key: Any) -> int:
        if isinstance(key, str):
            return self._index(key)
        if hasattr(key, "label") and hasattr(key, "serial"):
            return self._index(self._alias(key.label, key.serial))
        raise InputError(
            f"Cannot look up {key!r} in a recording. Give a body's name, a body or a group."
        )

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


def _as_slice_if_possible(indices: list[int]) -> slice | list[int]:
    """A group is usually consecutive, and a slice spares copying its whole history."""
    if indices and indices == list(range(indices[0], indices[-1] + 1)):
        return slice(indices[0], indices[-1] + 1)
    return indices
