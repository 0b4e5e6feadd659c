"""Which columns of a table hold each object's time and position."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from tumble.errors import InputError
from tumble.lab.reading.choice import Choice, locate
from tumble.lab.reading.headings import SECONDS, parse_heading
from tumble.lab.reading.roles import (
    Role,
    in_pixels,
    is_derived,
    is_derived_quantity,
    may_be_x,
    role_of,
)
from tumble.lab.reading.table import Table

Owners = dict[int, str]
"""Columns of one kind, each with the words that say whose it is."""


class Subject(NamedTuple):
    """The columns of one tracked object."""

    name: str
    clock: int | None
    counts_frames: bool
    x: int | None
    y: int

    @property
    def axes(self) -> list[int]:
        return [self.y] if self.x is None else [self.x, self.y]

    @property
    def columns(self) -> list[int]:
        return self.axes if self.clock is None else [self.clock, *self.axes]


def by_long_names(table: Table) -> Table:
    """Use the upper of two rows of names if only it has a height: Position over x, y over rods."""
    long = [
        h._replace(name=h.group, group="", unit=h.unit or ("" if role_of(h) else h.name))
        for h in table.headings
    ]
    named = [h.group for h in table.headings if h.text]
    has_short, has_long = (
        any(role and role.kind in ("y", "z", "height", "position") for role in map(role_of, row))
        for row in (table.headings, long)
    )
    is_better = has_long and not has_short and len(set(named)) == len(named)
    return replace(table, headings=long) if is_better else table


def find_subjects(table: Table, choice: Choice) -> list[Subject]:
    chosen = locate(table, choice)
    roles = {i: role_of(h) for i, h in enumerate(table.headings) if i not in chosen.values()}

    def of_kind(kind: str) -> Owners:
        if kind in chosen:
            return {} if (column := chosen[kind]) is None else {column: ""}
        return {i: role.owner for i, role in roles.items() if role and role.kind == kind}

    if "y" in chosen:
        xs, ys = of_kind("x") if "x" in chosen else {}, of_kind("y")
    elif of_kind("x") and of_kind("y") and of_kind("z"):
        raise table.error(
            table.header_row,
            'there are x, y and z columns. Say which is up, as in columns="x=x,y=z".',
        )
    else:
        xs = of_kind("x")
        ys = of_kind("y") or of_kind("z") or of_kind("height") or of_kind("position")
    if not (xs or ys) and (of_kind("time") or of_kind("frame")):
        ys = _lone_length(table, roles)
    if not ys:
        raise _no_height(table, xs)
    if not xs and chosen.keys().isdisjoint("xy"):
        _refuse_unnamed_x(table, roles.keys() - ys)

    times = of_kind("time") if chosen.get("frame") is None or "time" in chosen else {}
    clocks = times or of_kind("frame")
    pairs = _pair_up(table, _measured(table, xs), _measured(table, ys))
    subjects = []
    for order, (x, y) in enumerate(pairs):
        clock = (
            list(clocks)[order] if len(clocks) == len(pairs) else _clock(table, clocks, y, ys[y])
        )
        role = None if clock is None else role_of(table.headings[clock])
        counts_frames = not times or (role is not None and role.kind == "frame")
        subjects.append(Subject(ys[y], clock, counts_frames, x, y))
    return _named(table, subjects)


def _lone_length(table: Table, roles: Mapping[int, Role | None]) -> Owners:
    """A distance, as a motion sensor gives, if no other column could be a coordinate."""
    headings = table.headings
    unknown = [
        i
        for i in table.used_columns
        if i in roles and not roles[i] and not is_derived_quantity(headings[i])
    ]
    return {unknown[0]: ""} if len(unknown) == 1 and may_be_x(headings[unknown[0]]) else {}


def _refuse_unnamed_x(table: Table, columns: Iterable[int]) -> None:
    """A distance beside a height is the distance fallen, or the x that a fit of drag needs."""
    for i in sorted(columns):
        if may_be_x(table.headings[i]) and len({row[i] for row in table.records} - {""}) > 1:
            raise table.error(
                table.header_row,
                f"{table.column_name(i)} may be the horizontal position. If it is, pass "
                f'columns="x={i}". To read the height alone, pass columns="x=".',
            )


def _measured(table: Table, columns: Owners) -> Owners:
    """Leave out pixels where the same file also has real lengths, and derived quantities."""
    real = {i: o for i, o in columns.items() if not in_pixels(table.headings[i])} or columns
    own = {i: o for i, o in real.items() if not is_derived(table.headings[i], o, real.values())}
    return own or real


def _pair_up(table: Table, xs: Owners, ys: Owners) -> list[tuple[int | None, int]]:
    if not xs:
        return [(None, y) for y in ys]
    if len(xs) == len(ys) == 1:
        return [(min(xs), min(ys))]
    pairs: list[tuple[int | None, int]] = []
    free = dict(xs)
    for y, owner in ys.items():
        x = next((x for x in free if free[x] == owner), None)
        if x is not None:
            del free[x]
            pairs.append((x, y))
    if not pairs:
        raise table.error(
            table.header_row,
            "its x and y columns do not pair up by name. "
            f'Choose two by index, as in columns="x={min(xs)},y={min(ys)}".',
        )
    return pairs


def _clock(table: Table, clocks: Owners, y: int, owner: str) -> int | None:
    """The time column of the object whose height is in column `y`."""
    if len(clocks) < 2:
        return next(iter(clocks), None)
    for wanted in (owner, owner.rpartition(" ")[0], ""):
        if own := [i for i in clocks if clocks[i] == wanted]:
            own = [i for i in own if table.headings[i].unit in SECONDS] or own
            return max((i for i in own if i < y), default=own[0])
    names = " and ".join(repr(table.headings[i].text) for i in clocks)
    raise table.error(
        table.header_row,
        f'{names} could each be the time. Choose one by index, as in columns="time={min(clocks)}".',
    )


def _named(table: Table, subjects: list[Subject]) -> list[Subject]:
    """Name objects that stand side by side by their headings, the row above, or their order."""
    if len(subjects) == 1:
        return [subjects[0]._replace(name="")]
    for names in (
        [table.headings[subject.y].group for subject in subjects],
        [subject.name or table.headings[subject.y].name for subject in subjects],
    ):
        if all(names) and max(Counter(names).values()) == 1:
            break
    else:
        names = [f"object {i + 1}" for i in range(len(subjects))]
    return [subject._replace(name=name) for subject, name in zip(subjects, names, strict=True)]


def _no_height(table: Table, xs: Owners) -> InputError:
    if table.header_row is None:
        across = (role_of(parse_heading(row.key)) for row in table.records)
        if len({role.kind for role in across if role}) > 1:
            return table.error(
                table.rows[0].number,
                "the samples run across the page. Give each quantity a column: in a spreadsheet, "
                "copy the table and use Paste Special, Transpose.",
            )
        count = len(table.used_columns)
        example = {1: "y", 2: "t,y"}.get(count, "t,x,y" + ",_" * (count - 3))
        return table.error(
            table.rows[0].number,
            f'there is no header. Say what the columns hold, as in columns="{example}". Add fps= '
            "if none is time, scale= if they are not metres, and y_down=True if y points down.",
        )
    names = ", ".join(repr(heading.text) for heading in table.headings if heading.text)
    remedy = 'Choose one with columns=, by name or by index from 0, as in columns="time=0,y=1".'
    if len(xs) == 1:
        remedy += f' For motion along a line, read x as the one coordinate: columns="y={min(xs)}".'
    return table.error(
        table.header_row, f"none of the columns ({names}) is y or a height. {remedy}"
    )
