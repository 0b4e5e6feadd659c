"""The arrays behind a world. Kernels cannot allocate, so everything that grows does so here."""

from collections.abc import Mapping
from struct import Struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tumble._engine.types.scratch import Scratch
from tumble._engine.types.sim import Sim
from tumble._jit.rows import CACHE_LINE, Growth, header
from tumble.world.cells import cells_of

Indices = NDArray[np.intp]
Slots = Any
"""One index, or Indices."""


DTYPES = Sim.tables()
GROWTH: dict[str, Growth] = {name: getattr(Sim, name) for name in DTYPES if hasattr(Sim, name)}
"""Of the tables that a world owns."""
LEADERS = [name for name, growth in GROWTH.items() if not growth.leader]
_FAMILIES = {
    name: [*(other for other in GROWTH if GROWTH[other].leader == name), name] for name in LEADERS
}
"""The leader goes last, so that a growth that is interrupted is simply made again."""
_SCRATCH = Scratch.declared()
KEPT_TABLES = [name for name in DTYPES if name not in _SCRATCH]
KEPT_FIELDS = [name for name in Sim.declared() if name not in _SCRATCH | DTYPES]

_WRITTEN = ("bodies", "shapes", "vertices", "constraints")
_CELLS = {
    "bodies": "cells",
    "shapes": "shape_cells",
    "constraints": "constraint_cells",
    "contacts": "contact_cells",
    "edges": "edge_cells",
}
_FREE = {"bodies": "free_bodies", "shapes": "free_shapes"}
_COUNT_AT = {name: Sim.numba_type.fields[name][0] // 8 + 2 for name in DTYPES}
_EDITED = _COUNT_AT["edited"]
_pack_header = Struct("4q").pack_into
_CONTACT = np.dtype((np.void, DTYPES["contacts"].itemsize))
_FEW = 1024
"""Up to so many rows, growing costs more than the room, so some tables grow fourfold."""


class Contents(NamedTuple):
    """All that decides the future of a `Storage`, with no addresses in it."""

    record: NDArray[np.void]
    rows: dict[str, NDArray[Any]]
    counts: dict[str, int]
    capacities: dict[str, int]
    """Of the leading tables. When one fills up decides the order of later sums, and their bits."""
    measured: NDArray[np.void] | None = None
    """The contacts as they were measured, which after an edit cannot be done again."""


def as_bytes(rows: NDArray[np.void]) -> NDArray[np.void]:
    """NumPy copies records a field at a time, and these whole."""
    return rows.view(f"V{rows.itemsize}")


def size_of(name: str, sizes: Mapping[str, int]) -> int:
    """A table's, from those of the leading tables."""
    return GROWTH[name].times * sizes[GROWTH[name].leader or name]


def blank(name: str, **fields: Any) -> np.void:
    """A row of a table, for `Storage.write`. Fields that are not given are 0."""
    row = np.zeros(1, DTYPES[name])
    for field, value in fields.items():
        row[field] = value
    return as_bytes(row)[0]


def vertices_of(shapes: NDArray[np.void], which: Indices) -> Indices:
    """The rows of the vertices of some shapes, one shape after another."""
    firsts, sizes = shapes["first_vertex"][which], shapes["vertex_count"][which]
    return np.repeat(firsts - packed_starts(sizes), sizes) + np.arange(sizes.sum())


def packed_starts(sizes: NDArray[Any]) -> Indices:
    """Of runs that are laid end to end."""
    return np.cumsum(sizes) - sizes


class _Columns(dict[str, NDArray[Any]]):
    """A view of each field of some rows, made when it is first asked for."""

    def __init__(self, rows: NDArray[Any]) -> None:
        self._rows = rows

    def __missing__(self, field: str) -> NDArray[Any]:
        return self.setdefault(field, self._rows[field])


class Storage:
    """One `Sim` record, and the arrays that its tables point to."""

    def __init__(self) -> None:
        self._start(np.zeros(1, Sim.dtype))
        for name in LEADERS:
            self.reserve(name, GROWTH[name].least)

    def _start(self, record: NDArray[np.void]) -> None:
        self.record = record
        self.sim: Any = record[0]
        self.address: int = record.ctypes.data
        self.tables: dict[str, NDArray[Any]] = {}
        self.columns: dict[str, NDArray[Any]] = {}
        """A view of each field of the bodies."""
        self.fields: dict[str, dict[str, NDArray[Any]]] = {}
        """The same for each table that Python writes to."""
        self.cells: Any = None
        """The bodies' columns once more, for one number at a time. The next few are alike."""
        self.shape_cells: Any = None
        self.constraint_cells: Any = None
        self.contact_cells: Any = None
        self.edge_cells: Any = None
        self.sim_cells = cells_of("sim", record)
        self.raw: dict[str, NDArray[np.void]] = {}
        """Rows as plain bytes."""
        self.measured_at = -1
        """The tick at whose end the forces were last worked out: see running/measuring.py."""
        self.measured = -1
        """How many contacts `spare` starts with, as they were then."""
        self.spare: NDArray[np.void] = np.empty(0, _CONTACT)
        self.spare_address = 0
        self.probed = 0
        """The address of what `keep_probed` was given, until an edit or the next measuring."""
        self._words = record.view(np.int64).data  # reads and writes faster than an array

    def __getstate__(self) -> Contents:
        """The rows are views."""
        record = np.zeros(1, Sim.dtype)
        record[KEPT_FIELDS] = self.record[KEPT_FIELDS]
        counts = {name: self.count(name) for name in KEPT_TABLES}
        rows = {  # a table such as `edges` has no count of its own, and follows its leader's
            name: self.tables[name][: max(counts[name], size_of(name, counts))] for name in counts
        }
        capacities = {name: len(self.tables[name]) for name in LEADERS}
        is_measured = self.measured_at == self.sim["ticks"] and self.measured == counts["contacts"]
        measured = self.spare[: self.measured].view(DTYPES["contacts"]) if is_measured else None
        return Contents(record, rows, counts, capacities, measured)

    def __setstate__(self, contents: Contents) -> None:
        """A copy must point at its own arrays."""
        self._start(contents.record.copy())
        for name in GROWTH:
            size, rows = size_of(name, contents.capacities), contents.rows.get(name)
            array = _aligned(size, DTYPES[name], rows)
            self.attach(name, array, contents.counts.get(name, 0))
        if (measured := contents.measured) is not None:
            self.make_spare(measured.nbytes)
            self.spare[: len(measured)] = as_bytes(measured)
            self.measured, self.measured_at = len(measured), self.sim_cells.ticks[0]

    @classmethod
    def holding(cls, contents: Contents) -> "Storage":
        storage = cls.__new__(cls)
        storage.__setstate__(contents)
        return storage

    def take_over(self, other: "Storage") -> None:
        """Become `other`, which must not be used again. A profile that is under way goes on."""
        if "stage_seconds" in self.tables:
            other.attach("stage_seconds", self.tables["stage_seconds"], 0)
            other.sim["clock"] = self.sim["clock"]
        vars(self).update(vars(other))

    @property
    def y_down(self) -> bool:
        down: bool = self.sim_cells.y_down[0]
        return down

    @property
    def wrap_x(self) -> tuple[float, float] | None:
        left, right = self.sim_cells.wrap_x[0], self.sim_cells.wrap_y[0]
        return (left, right) if left < right else None

    @property
    def wrap_width(self) -> float:
        """0 unless the edges are joined."""
        left, right = self.wrap_x or (0.0, 0.0)
        return right - left

    def count(self, name: str) -> int:
        return self._words[_COUNT_AT[name]]

    def set_count(self, name: str, count: int) -> None:
        self._words[_COUNT_AT[name]] = count

    def used(self, name: str) -> NDArray[Any]:
        return self.tables[name][: self.count(name)]

    def attach(self, name: str, array: NDArray[Any], count: int) -> None:
        """Point a table at an array."""
        _pack_header(self._words, 8 * _COUNT_AT[name] - 16, *header(array, count))
        self.tables[name] = array
        if name in _WRITTEN:
            self.fields[name] = _Columns(array)
        if name in _WRITTEN or name == "contacts":
            self.raw[name] = as_bytes(array)
        if name == "bodies":
            self.columns = self.fields[name]
        elif name == "edited":
            self._edited = array.data
        if name in _CELLS:
            setattr(self, _CELLS[name], cells_of(name, array))

    def write(self, name: str, slots: Slots, fields: Mapping[str, Any], over: Any = None) -> None:
        """Set some fields of rows. The others first become those of `over`: see `blank`."""
        if over is not None:
            self.raw[name][slots] = over
        columns = self.fields[name]
        for field, values in fields.items():
            columns[field][slots] = values

    def reserve(self, name: str, capacity: int) -> None:
        """Make room for at least `capacity` items."""
        present = len(self.tables.get(name, ()))
        if capacity <= present:
            return
        capacity = max(capacity, int(present * GROWTH[name].factor))
        for member in _FAMILIES[name]:
            count, times = self.count(member), GROWTH[member].times
            # Pages that are never written take no memory, so copy only what is in use.
            in_use = (
                self.tables[member][: max(count, times * self.count(name))] if present else None
            )
            self.attach(member, _aligned(times * capacity, DTYPES[member], in_use), count)

    def make_room(self) -> None:
        """Grow whatever a kernel found full, with some to spare."""
        for name in LEADERS:
            if (needed := self._words[_COUNT_AT[name] + 1]) > len(self.tables[name]):
                self.reserve(name, int(needed * min(GROWTH[name].factor, 1.25)))

    def take(self, name: str, count: int | None) -> Slots:
        """Slots for new bodies or shapes, those of removed ones first. None takes just one."""
        if count is None:
            return self.take_one(name)
        free = _FREE[name]
        spare = self._words[_COUNT_AT[free]]
        if count <= spare:
            self._words[_COUNT_AT[free]] = spare - count
            return self.tables[free][spare - count : spare].astype(np.intp)
        fresh = self.extend(name, count - spare)
        self._words[_COUNT_AT[free]] = 0
        return np.concatenate([self.tables[free][:spare], fresh]) if spare else fresh

    def take_one(self, name: str) -> int:
        free = _FREE[name]
        if not (spare := self._words[_COUNT_AT[free]]):
            return self.grow(name, 1)
        self._words[_COUNT_AT[free]] = spare - 1
        slot: int = self.tables[free].item(spare - 1)
        return slot

    def make_room_for_hull(self, corners: int) -> None:
        """For a body, its one shape and its vertices, in the rows that `take` would give."""
        self.set_count("vertices", self.take_vertices(corners))
        for name, free in _FREE.items():
            if not self.count(free):
                self.set_count(name, self.grow(name, 1))

    def grow(self, name: str, count: int) -> int:
        """Add rows to a table, and return the first."""
        start = self._words[at := _COUNT_AT[name]]
        if start + count > len(self.tables[name]):
            self.reserve(name, max(start + count, self._ample(name)))
        self._words[at] = start + count
        return start

    def _ample(self, name: str) -> int:
        is_hasty = name in ("bodies", "vertices", "constraints")
        return min(4 * len(self.tables[name]), _FEW) if is_hasty else 0

    def extend(self, name: str, count: int) -> Indices:
        first = self.grow(name, count)
        return np.arange(first, first + count)

    def take_vertices(self, count: int) -> int:
        """The first of a new run. Before the table grows, it drops those of removed shapes."""
        if self.count("vertices") + count > len(self.tables["vertices"]):
            shapes = self.used("shapes")
            alive = np.flatnonzero(shapes["alive"])
            kept = vertices_of(shapes, alive)
            self.tables["vertices"][: kept.size] = self.tables["vertices"][kept]
            shapes["first_vertex"][alive] = packed_starts(shapes["vertex_count"][alive])
            self.set_count("vertices", kept.size)
            if (needed := kept.size * 3 // 2 + count) > len(self.tables["vertices"]):
                self.reserve("vertices", max(needed, self._ample("vertices")))
        return self.grow("vertices", count)

    def make_spare(self, size: int) -> None:
        self.spare = _aligned(2 * size // _CONTACT.itemsize + 1, _CONTACT, None)
        self.spare_address = self.spare.ctypes.data

    def keep_probed(self, accelerations: NDArray[np.float64]) -> None:
        self._probed = np.ascontiguousarray(accelerations)
        self.probed = self._probed.ctypes.data

    def mark_edited(self, index: Slots) -> None:
        """Have the next step look at these bodies afresh."""
        self.probed = 0
        if type(index) is int:
            if not self.cells.edited[index]:
                count = self._words[_EDITED]
                self._edited[count], self.cells.edited[index] = index, True
                self._words[_EDITED] = count + 1
        else:
            edited, count = self.columns["edited"], self._words[_EDITED]
            fresh = index[~edited[index]]
            self.tables["edited"][count : count + fresh.size], edited[fresh] = fresh, True
            self._words[_EDITED] = count + fresh.size


def _aligned(count: int, dtype: np.dtype[Any], first: NDArray[Any] | None) -> NDArray[Any]:
    """An array that starts on a cache line. Its rows after the `first` are zero."""
    raw = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    if first is not None and first.size:
        raw[start : start + first.nbytes] = np.ndarray(first.nbytes, np.uint8, first)
    return np.ndarray(count, dtype, raw, start)
