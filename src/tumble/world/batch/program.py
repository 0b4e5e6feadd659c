"""A list of operations for the engine, and the arrays that they work on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import ANY, Range
from tumble._engine.batch import types
from tumble._engine.batch.types import RESET, Operation
from tumble._engine.types.data import NONE
from tumble._engine.types.sim import Sim
from tumble._jit.rows import header
from tumble.world.storage import DTYPES, KEPT_TABLES

Mask = NDArray[np.bool_]

_LOOKS_AT = {  # of the operations that leave most tables alone, besides the one that they name
    types.GET: (),
    types.BROKEN: ("constraints",),
    types.GET_MATERIAL: ("bodies",),
    types.GET_FRICTIONS: ("bodies", "shapes"),
    types.GET_JOINT: ("bodies", "constraints"),
    types.ASLEEP: ("bodies",),
    types.RECORD: ("bodies",),
    types.TOUCHING: ("bodies", "shapes", "contacts", "edges"),
    types.MET: ("bodies", "shapes", "events"),
}


class Program:
    def __init__(self) -> None:
        self.operations = np.zeros(2, Operation.dtype)
        self.given: list[tuple[str, Any, Any, Range]] = []
        """For each operation, what to call its values, they and their points, and their range."""
        self.kinds: set[int] = set()
        self.overwritten: dict[int, NDArray[Any]] = {}
        """Results that are also inputs, which a world that starts over needs back."""
        self._inputs: dict[int, NDArray[Any]] = {}
        self._results: dict[int, NDArray[Any]] = {}
        self._arrays: list[Any] = []
        self._record = np.zeros(1, types.Program.dtype)
        self.address: int = self._record.ctypes.data

    def add(
        self,
        kind: int,
        *,
        table: str | None = None,
        field: str | int = 0,
        width: int = 1,
        step_length: float = 0.0,
        name: str = "",
        allowed: Range = ANY,
        **columns: NDArray[Any] | None,
    ) -> None:
        """A `field` that is a name is of the rows of `table`, or else of the `Sim`."""
        dtype = DTYPES[table] if table else Sim.dtype
        added = np.zeros(1, Operation.dtype)
        row = added[0]
        row["kind"], row["width"], row["step_length"] = kind, width, step_length
        row["table"], row["item"] = _offset(Sim.dtype, table) if table else NONE, dtype.itemsize
        row["field"] = _offset(dtype, field) if isinstance(field, str) else field
        row["clockwise"] = field == "surface_speed"
        row["low"] = allowed.least
        row["high"] = allowed.most
        for column, array in columns.items():
            if array is not None:
                row[column] = array.ctypes.data, array.strides[0]
        self._arrays += columns.values()
        self.given.append((name, columns.get("values"), columns.get("points"), allowed))
        self.kinds.add(kind)
        self._note_overlaps(kind, columns)
        if len(self.given) > len(self.operations):
            self.operations = np.concatenate([self.operations, self.operations])
        self.operations[len(self.given) - 1] = row

        record, seen = self._record[0], {table, *_LOOKS_AT.get(kind, KEPT_TABLES)}
        record["operations"] = header(self.operations, len(self.given))
        record["looks_at"] |= sum(1 << bit for bit, one in enumerate(KEPT_TABLES) if one in seen)
        record["changes"] |= kind >= RESET

    def _note_overlaps(self, kind: int, columns: dict[str, Any]) -> None:
        for name in "where", "values", "points":
            if (array := columns.get(name)) is None:
                continue
            if name == "values" and kind < RESET:
                self._results[id(array)] = array
                pairs = [(array, one) for one in self._inputs.values()]
            elif id(array) not in self._inputs:
                self._inputs[id(array)] = array
                pairs = [(one, array) for one in self._results.values()]
            else:
                continue
            self.overwritten |= {
                id(out): out for out, given in pairs if np.shares_memory(out, given)
            }


def _offset(dtype: Any, field: str) -> int:
    return int(dtype.fields[field][1])
