"""Listing and naming the runs of a whole file, without its notes."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tumble.errors import InputError
from tumble.lab.reading.choice import Choice
from tumble.lab.reading.columns import Subject, by_long_names, find_subjects
from tumble.lab.reading.layout import read_tables
from tumble.lab.reading.numerals import looks_numeric
from tumble.lab.reading.roles import role_of
from tumble.lab.reading.runs import FEWEST_SAMPLES, Run, split_runs
from tumble.lab.reading.table import Table


class Found(NamedTuple):
    name: str
    table: Table
    samples: tuple[Subject, Run] | InputError
    """A table's fault waits here until it is wanted, so that the other tables can be read."""


def find_runs(source: Path, choice: Choice, decimal: str | None) -> list[Found]:
    """At least one. A file's only run is named after the file."""
    tables = map(by_long_names, read_tables(source, decimal=decimal))
    found = _without_notes([run for table in tables for run in _runs_in(table, choice)])
    names = _names(found) if len(found) > 1 else [source.stem]
    return [run._replace(name=name) for run, name in zip(found, names, strict=True)]


def _runs_in(table: Table, choice: Choice) -> list[Found]:
    try:
        return [
            Found(f"{subject.name} {run.name}".strip(), table, (subject, run))
            for subject in find_subjects(table, choice)
            for run in split_runs(table, subject)
        ]
    except InputError as error:
        return [Found("", table, error)]


def _without_notes(found: list[Found]) -> list[Found]:
    """Pass over tables of notes or results. One that follows a track may be its faulty rest."""
    kept: list[Found] = []
    for run in found:
        track = kept[-1].table if kept and kept[-1].table.sheet == run.table.sheet else None
        if not _is_notes(run.table, isinstance(run.samples, InputError), track):
            kept.append(run)
    return kept or [max(found, key=lambda run: len(run.table.records))]


def _is_notes(table: Table, unreadable: bool, track: Table | None) -> bool:
    """`track` is the table above it on its sheet, if that is not notes too."""
    kinds = {role.kind for role in map(role_of, table.headings) if role} - {"run"}
    is_short = len(table.records) < FEWEST_SAMPLES
    if track and [h.text for h in table.headings] != [h.text for h in track.headings]:
        is_apart = table.header_row != track.rows[-1].number + 1
        is_keyed = "time" not in kinds and all(row.key for row in table.records)
        if (is_apart and is_short) or is_keyed or any(row.is_summary for row in table.records[:3]):
            return True
        if len(table.used_columns) != len(track.used_columns) and unreadable:
            return kinds <= {"frame"}
    if len(kinds) > 1:
        return False
    if unreadable and not any(sum(map(looks_numeric, row.filled)) > 1 for row in table.records):
        return True
    return not track and (is_short or (unreadable and table.header_row is not None and not kinds))


def _names(found: list[Found]) -> list[str]:
    """Distinct names, from whichever of sheet, title and run tell the tracks apart."""
    several_sheets = len({run.table.sheet for run in found}) > 1
    titles = Counter(sheet for sheet, _ in {(run.table.sheet, run.table.title) for run in found})
    names = []
    for name, table, _ in found:
        sheet = table.sheet if several_sheets else ""
        title = table.title if titles[table.sheet] > 1 else ""
        names.append(" ".join(filter(None, [sheet, title, name])))
    totals, seen = Counter(names), Counter[str]()
    for i, name in enumerate(names):
        seen[name] += 1
        if not name or totals[name] > 1:
            names[i] = f"{name} run {seen[name] if name else i + 1}".strip()
    return names
