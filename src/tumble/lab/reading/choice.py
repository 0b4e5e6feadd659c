"""The `columns=` option: the user's word on what each column holds."""

import re
from collections.abc import Mapping, Sequence
from numbers import Integral

from tumble._checks import show, suggest
from tumble.errors import InputError
from tumble.lab.reading.roles import role_of
from tumble.lab.reading.table import Table

Columns = Mapping[str, str | int | None] | Sequence[str | None] | str
Choice = dict[str, str | int | None] | list[str | None]
"""Kinds of column mapped to their places, or listed in the file's order."""

_KINDS = {"t": "time", "time": "time", "frame": "frame", "x": "x", "y": "y", "height": "y"}
_FORMS = (
    'Give the columns in order, as in "t,x,y", or a mapping such as {"time": 0, "y": "Height"}.'
)


def parse_choices(columns: Columns | None) -> dict[str, Choice]:
    """A choice for each object, by its number in "t,x1,y1,x2,y2". A lone object has none."""
    words = columns.split(",") if isinstance(columns, str) else columns
    if not isinstance(words, Sequence):
        return {"": parse_choice(columns)}
    axes = [re.fullmatch(r"\s*([xy])(\d+)\s*", str(word), re.IGNORECASE) for word in words]
    return {
        number: parse_choice(
            [
                (axis[1] if axis[2] == number else "_") if axis else word
                for word, axis in zip(words, axes, strict=True)
            ]
        )
        for number in (axis[2] for axis in axes if axis)
    } or {"": parse_choice(columns)}


def parse_choice(columns: Columns | None) -> Choice:
    if columns is None:
        return {}
    if isinstance(columns, str):
        items = [item.strip() for item in columns.split(",")]
        if all("=" in item for item in items):
            pairs = [re.split(r"\s*=\s*", item, maxsplit=1) for item in items]
            _kinds([kind for kind, _ in pairs])
            columns = {kind: int(at) if at.isdecimal() else at or None for kind, at in pairs}
        else:
            columns = items
    if isinstance(columns, Mapping):
        places = zip(_kinds(list(columns)), columns.values(), strict=True)
        return {kind: place for kind, place in places if kind}
    if not isinstance(columns, Sequence):
        raise InputError(f"columns is {show(columns)}. {_FORMS}")
    kinds = _kinds(columns)
    if "y" not in kinds:
        raise InputError(f"columns is {show(columns)}, with no y. Name the height's column y.")
    return kinds


def _kinds(words: Sequence[object]) -> list[str | None]:
    kinds: list[str | None] = []
    for word in words:
        kind = _KINDS.get(str(word).strip().lower())
        if kind is None and word not in (None, "", "_", "-"):
            raise InputError(
                f"columns has {show(word)}, which is not t, frame, x, y, or _ for a column to pass "
                f"over. {_FORMS}"
            )
        if kind and kind in kinds:
            raise InputError(f"columns has {kind} twice. Give each once.")
        kinds.append(kind)
    return kinds


def locate(table: Table, choice: Choice) -> dict[str, int | None]:
    """The index of each chosen column. None means that the user wants none of that kind."""
    if isinstance(choice, list):
        return _in_order(table, choice)
    places = {kind: _index(table, kind, place) for kind, place in choice.items()}
    taken = [place for place in places.values() if place is not None]
    if len(set(taken)) < len(taken):
        raise table.error(None, f"columns={choice} uses a column twice. Give each its own.")
    return places


def _in_order(table: Table, kinds: list[str | None]) -> dict[str, int | None]:
    used = [i for i, h in enumerate(table.headings) if h.text or i in table.used_columns]
    # Without a header, surplus columns may be numbers that were split at their decimal commas.
    if len(kinds) > len(used) or (len(kinds) < len(used) and table.header_row is None):
        raise table.error(
            table.rows[0].number,
            f"the table has {len(used)} columns, and columns= names {len(kinds)}. Name each one, "
            'with _ for those to pass over. If commas split its numbers, pass decimal=",".',
        )
    places = {kind: column for kind, column in zip(kinds, used, strict=False) if kind}
    for kind, column in places.items():
        role = role_of(table.headings[column])
        if role and role.kind != kind and {role.kind, kind} <= {"time", "x", "y"}:
            raise table.error(
                table.header_row,
                f"columns= puts {kind} in {table.column_name(column)}. If that is meant, "
                f'choose by name, as in columns="{kind}={table.headings[column].text}".',
            )
    return {"time": None, "frame": None, "x": None, **places}


def _index(table: Table, kind: str, place: object) -> int | None:
    if place is None:
        return None
    if not isinstance(place, str):
        count = len(table.headings)
        if isinstance(place, bool) or not isinstance(place, Integral) or place not in range(count):
            raise table.error(
                None,
                f"columns= gives {show(place)} for {kind}. "
                f"Give a column's name, or its index from 0 to {count - 1}.",
            )
        return int(place)
    if table.header_row is None:
        raise table.error(None, f"there is no header to find {place!r} in. Give an index from 0.")
    wanted = place.strip()
    for spellings in (
        [h.text == wanted for h in table.headings],
        [wanted.casefold() in (h.text.casefold(), h.name.casefold()) for h in table.headings],
    ):
        matches = [i for i, match in enumerate(spellings) if match]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise table.error(
                table.header_row, f"columns {matches} are all called {place!r}. Give one's index."
            )
    names = [heading.text for heading in table.headings if heading.text]
    raise table.error(table.header_row, f"no column is called {place!r}. {suggest(place, names)}")
