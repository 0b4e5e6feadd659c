"""The table of a sweep as it fills, in parts of a fixed number of rows.

Only the parts with rows in flight are open. Such a part is saved whole about once a second, with
an error on each row that has not run, so resuming is simply running every row that has an error.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.lab.sweeping.chunk import ERROR, Outcome, Rows
from tumble.lab.sweeping.plan import Plan
from tumble.lab.sweeping.store import PART_ROWS, Store

NOT_RUN = "not run yet"

_SAVE_SECONDS = 1.0


@dataclass
class _OpenPart:
    outputs: dict[str, Floats]
    errors: NDArray[np.object_]
    waiting: int
    """Rows that this run has yet to try."""
    changed: bool = False


class Results:
    def __init__(self, plan: Plan, store: Store) -> None:
        self.plan, self._store = plan, store
        self._parts = range(-(-plan.count // PART_ROWS))
        self._open: dict[int, _OpenPart] = {}
        self._saved_at = time.monotonic()
        self._names: dict[str, None] = {}  # of the outputs, in the order that they appeared
        self._widths: dict[int, int] = {}  # how many of them each saved part has
        self._finished: dict[int, int] = {}
        for index in store.saved():
            table = store.read(index)
            outputs = table.column_names[len(plan.names) : -1]
            self._names |= dict.fromkeys(outputs)
            self._widths[index], self._finished[index] = len(outputs), table[ERROR].null_count
        self.kept = sum(self._finished.values())
        self.computed = self.failed = 0
        self.first_failure: tuple[int, str] | None = None

    @property
    def outputs(self) -> list[str]:
        return list(self._names)

    def unfinished(self) -> Iterator[Rows]:
        """The rows to run, a part at a time."""
        for index in self._parts:
            rows = self._rows(index)
            if self._finished.get(index) != len(rows):
                self._open[index] = part = self._reopen(index)
                yield rows[part.errors.astype(bool)]

    def record(self, rows: Rows, outcome: Outcome) -> None:
        """`rows` lie in one part."""
        if self.kept and outcome.outputs:
            self._store.check_outputs(self.outputs, list(outcome.outputs))
        part, places = self._open[int(rows[0]) // PART_ROWS], rows % PART_ROWS
        part.changed = True
        self._names |= dict.fromkeys(outcome.outputs)
        for name, values in outcome.outputs.items():
            if name not in part.outputs:
                part.outputs[name] = np.full(len(part.errors), np.nan)
            part.outputs[name][places] = values
        errors = np.full(len(rows), None)
        errors[list(outcome.errors)] = list(outcome.errors.values())
        part.errors[places] = errors  # last, so that Ctrl-C never leaves an empty row as done
        part.waiting -= len(rows)
        self.failed += len(outcome.errors)
        self.computed += len(rows) - len(outcome.errors)
        if outcome.errors:
            place = min(outcome.errors)
            failure = int(rows[place]), outcome.errors[place]
            self.first_failure = min(failure, self.first_failure or failure)

    def save_if_due(self) -> None:
        due = time.monotonic() > self._saved_at + _SAVE_SECONDS
        for index, part in list(self._open.items()):
            if part.changed and (due or not part.waiting):
                self._save(index, part)
        if due:
            self._saved_at = time.monotonic()

    def save(self) -> None:
        for index, part in list(self._open.items()):
            if part.changed:
                self._save(index, part)

    def finish(self) -> None:
        """Give all parts the same columns. One whose rows all failed may have no outputs yet."""
        for index in self._parts:
            if self._widths[index] != len(self._names):
                self._save(index, self._reopen(index))

    def tables(self) -> Iterator[pa.Table]:
        names = [*self.plan.names, *self._names, ERROR]
        return (self._store.read(index).select(names) for index in self._parts)

    def _rows(self, index: int) -> Rows:
        return np.arange(index * PART_ROWS, min((index + 1) * PART_ROWS, self.plan.count))

    def _reopen(self, index: int) -> _OpenPart:
        count = len(self._rows(index))
        if index not in self._widths:
            return _OpenPart({}, np.full(count, NOT_RUN, object), count)
        table = self._store.read(index)
        names = [name for name in self._names if name in table.column_names]
        outputs = {name: np.array(table[name].to_numpy()) for name in names}
        errors = np.array(table[ERROR].to_pylist(), object)
        return _OpenPart(outputs, errors, count - table[ERROR].null_count)

    def _save(self, index: int, part: _OpenPart) -> None:
        columns = self.plan.inputs(self._rows(index))
        empty = np.full(len(part.errors), np.nan)
        for name in self._names:  # NaN becomes a missing value, which is an empty cell in CSV
            columns[name] = pa.array(part.outputs.get(name, empty), from_pandas=True)
        columns[ERROR] = pa.array(part.errors, pa.string())
        self._store.write(index, pa.table(columns))
        self._widths[index], part.changed = len(self._names), False
        if not part.waiting:
            self._open.pop(index, None)
