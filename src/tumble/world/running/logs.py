"""What only `on_step` can change during a run, so that only its changes are kept."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.recording.measures import MASS_CHANGE
from tumble.recording.subjects import Reshape, Subject
from tumble.world.bodies.options import KINDS
from tumble.world.registry import Registry
from tumble.world.storage import Storage

_Places = dict[int, list[float]]


class SurroundingsLog:
    """Gravity, attractors and waters."""

    def __init__(self, storage: Storage) -> None:
        self._storage, self._row = storage, 0
        self._first_rows: list[int] = []
        self._states: list[tuple[list[float], _Places, _Places]] = []

    def note_row(self) -> None:
        gravity = self._storage.sim["gravity"].tolist()
        now = gravity, self._places("attractors", "position"), self._places("waters", "region")
        if self._states[-1:] != [now]:
            self._first_rows.append(self._row)
            self._states.append(now)
        self._row += 1

    def arrays(self, rows: int) -> list[Floats]:
        gravity, attractors, waters = zip(*self._states, strict=True)
        tables = np.array(gravity), _lined_up(attractors, 2), _lined_up(waters, 4)
        spans = [end - first for first, end in pairwise([*self._first_rows, rows])]
        return [table.repeat(spans, axis=0) for table in tables]

    def _places(self, table: str, field: str) -> _Places:
        if not self._storage.count(table):
            return {}
        rows = self._storage.used(table)
        return dict(zip(rows["serial"].tolist(), rows[field].tolist(), strict=True))


def _lined_up(states: tuple[_Places, ...], width: int) -> Floats:
    serials, gone = dict.fromkeys(one for at in states for one in at), [math.nan] * width
    table = np.array([[at.get(one, gone) for one in serials] for at in states])
    return table.reshape(len(states), len(serials), width)


class MassLog:
    def __init__(self, storage: Storage, subjects: list[Subject], columns: dict[int, int]) -> None:
        """`subjects`, and their `columns` by serial number, grow as the run goes on."""
        self._storage, self._subjects, self._columns = storage, subjects, columns
        self._latest: dict[int, tuple[float, float]] = {}
        self._changes: list[tuple[int, int, float, float]] = []
        self._seen = b""

    def note_edits(self, row: int) -> None:
        """`row` is the next that will be written."""
        slots, bodies = self._storage.used("edited"), self._storage.columns
        serials, masses, inertias = (bodies[name][slots] for name in ("serial", "mass", "inertia"))
        kinds = bodies["kind"][slots]
        state = b"".join([column.tobytes() for column in (serials, masses, inertias, kinds)])
        seen, self._seen = self._seen, state
        if seen == self._seen:  # as when the same bodies are pushed at each step
            return
        plain = (column.tolist() for column in (serials, kinds, masses, inertias))
        for serial, kind, *now in zip(*plain, strict=True):
            if (column := self._columns.get(serial)) is not None:
                subject = self._subjects[column]
                if kind < KINDS.index(subject.kind):  # it is recorded as the freest that it was
                    self._subjects[column] = replace(
                        subject, kind=KINDS[kind], mass=now[0], inertia=now[1]
                    )
                    self._changes.append((0, column, subject.mass, subject.mass))
                if tuple(now) != self._latest.get(column, (subject.mass, subject.inertia)):
                    self._latest[column] = now[0], now[1]
                    self._changes.append((row, column, now[0], now[1]))

    def table(self) -> NDArray[Any]:
        return np.array(self._changes, MASS_CHANGE)


class OutlineLog:
    def __init__(
        self, registry: Registry, subjects: list[Subject], columns: dict[int, int]
    ) -> None:
        self._registry, self._subjects, self._columns = registry, subjects, columns

    def note_edits(self, row: int) -> set[int]:
        """Returns the serial numbers of the bodies that look different from `row` on."""
        reshaped = set()
        for slot in self._registry.storage.used("edited").tolist():
            entry = self._registry.entries.get(slot)
            # A shape that has changed is given as parts.
            if entry and (outlines := entry.geometry.parts):
                subject = self._subjects[column := self._columns[entry.serial]]
                if outlines != (subject.reshapes or [subject])[-1].outlines:
                    earlier = (one for one in subject.reshapes if one.row < row)
                    reshapes = *earlier, Reshape(row, outlines)
                    parts = entry.part_labels(subject.parts)
                    self._subjects[column] = replace(subject, reshapes=reshapes, parts=parts)
                    reshaped.add(entry.serial)
        return reshaped
