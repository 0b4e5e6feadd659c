"""Telling apart the runs that are stacked in one table, and a new run from a slip in the time."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.lab.reading.columns import Subject
from tumble.lab.reading.numerals import Cell
from tumble.lab.reading.roles import names_a_run, role_of
from tumble.lab.reading.rows import Row
from tumble.lab.reading.table import Table

FEWEST_SAMPLES = 3
_LONG_PAUSE = 10  # in usual time steps


class Run(NamedTuple):
    name: str
    rows: list[Row]
    clock: Floats
    """Each row's time or frame, in the file's unit; NaN where it is blank."""


def split_runs(table: Table, subject: Subject) -> list[Run]:
    rows = [row for row in table.records if not row.label]
    clock = None if subject.clock is None else table.numbers(subject.clock, rows)
    labelled = _by_run_column(table, subject, rows)
    if labelled:
        _refuse_remarks(table, subject, [row for row in table.records if row.label])
    groups = labelled or _by_breaks(table, subject, rows, clock)
    runs = []
    for name, members in groups:
        own = [rows[i] for i in members]
        if clock is None:
            _refuse_empty_rows(table, own)
        runs.append(Run(name, own, np.arange(float(len(own))) if clock is None else clock[members]))
    return runs


def _by_run_column(table: Table, subject: Subject, rows: list[Row]) -> list[tuple[str, list[int]]]:
    """Rows grouped by columns such as "Drop #", whether stacked or interleaved."""
    columns = []
    for column, heading in enumerate(table.headings):
        role = role_of(heading)
        if role and role.kind == "run" and column not in subject.columns:
            values = [_text(row[column]) for row in rows]
            # A row's own id, or a distance dropped, is new in nearly every row.
            if 1 < len(set(values) - {""}) <= len(rows) / 2 and heading.unit in ("", "#"):
                columns.append((heading.name.rstrip(" #:"), values))
    groups = defaultdict(list)
    current = [""] * len(columns)
    for i in range(len(rows) if columns else 0):
        for j, (name, values) in enumerate(columns):
            if values[i]:  # a label may be written in its run's first row only
                current[j] = f"{name} {values[i]}" if values[i].isdecimal() else values[i]
        groups[" ".join(current).strip()].append(i)
    return list(groups.items())


def _text(cell: Cell) -> str:
    return str(cell).removesuffix(".0").removesuffix(",0")


def _by_breaks(
    table: Table, subject: Subject, rows: list[Row], clock: Floats | None
) -> list[tuple[str, list[int]]]:
    """Rows cut where a label, an empty row or the time itself shows a fresh start."""
    between: dict[int, list[Row]] = defaultdict(list)  # by the index of the next row of samples
    seen = 0
    for row in table.rows:
        if row.label or row.comment or not row.filled:
            between[seen].append(row)
        else:
            seen += 1
    labels = {i: next((r.label for r in gap if r.label), "") for i, gap in between.items()}
    starts = {0} | {i for i, label in labels.items() if names_a_run(label) and i < len(rows)}
    if clock is not None:
        starts = _fresh_starts(clock, starts, set(between))
    inside = [row for i, gap in between.items() if i not in starts for row in gap]
    _refuse_remarks(table, subject, [row for row in inside if row.label and not row.comment])
    labels[0] = table.title if len(starts) > 1 and any(labels.get(i) for i in starts) else ""
    bounds = pairwise([*sorted(starts), len(rows)])
    return [(labels.get(start, ""), list(range(start, end))) for start, end in bounds]


def _fresh_starts(clock: Floats, named: set[int], gaps: set[int]) -> set[int]:
    timed = np.flatnonzero(~np.isnan(clock))
    time = clock[timed]
    starts = set(named)
    if len(time) < 2 * FEWEST_SAMPLES:
        return starts
    usual_step = np.median(np.abs(np.diff(time)))
    first = 0
    for i in range(1, len(time)):
        since = range(timed[i - 1] + 1, timed[i] + 1)
        if named.intersection(since):
            first = i
            continue
        ahead = time[i : i + FEWEST_SAMPLES]
        if i - first < FEWEST_SAMPLES or len(ahead) < FEWEST_SAMPLES:
            continue
        if gap := gaps.intersection(since):
            fresh = ahead[1] <= time[i - 1] or ahead[0] - time[i - 1] > _LONG_PAUSE * usual_step
        else:
            # After a slip the old times resume. A new run goes back to the start, and stays back.
            fresh = ahead[0] <= time[first + 1] and ahead[-1] <= time[i - 1]
        if fresh and (np.diff(ahead) > 0).all():
            starts.add(max(gap, default=int(timed[i])))
            first = i
    return starts


def _refuse_remarks(table: Table, subject: Subject, remarks: list[Row]) -> None:
    for row in remarks:
        if any(row[column] != "" for column in subject.columns):
            raise table.error(
                row.number,
                f"{row.label!r} stands among the numbers. "
                "Delete it, or repeat the header under it if a new run starts there.",
            )


def _refuse_empty_rows(table: Table, rows: list[Row]) -> None:
    """Where rows count frames, one row more or less shifts every later time."""
    for row in table.rows:
        if not row.filled and rows[0].number < row.number < rows[-1].number:
            raise table.error(
                row.number,
                "the row is empty, and no time column tells whether a frame was lost. Delete it, "
                'write nan in it for a lost frame, or write "Run 2" in it to start a new run.',
            )
