"""A scene file's contents, sorted into one entry for each call."""

import reprlib
from dataclasses import dataclass

from tumble.errors import InputError
from tumble.scenes.keywords import Table, blame, check_known, lower_keys
from tumble.scenes.tables import SETTINGS, TABLES, keywords_of_table


@dataclass
class Entry:
    """One table of a file."""

    table: str
    values: Table
    place: str
    """How an error refers to it."""


@dataclass
class Description:
    title: object
    entries: list[Entry]
    """In the file's order. Each of the settings tables is there, perhaps empty."""

    def settings(self, table: str) -> Entry:
        return next(entry for entry in self.entries if entry.table == table)


def describe(document: Table) -> Description:
    """Sort a parsed file into entries, refusing unknown tables and keys."""
    tables: Table = {name: {} for name in SETTINGS} | lower_keys(document)
    title = tables.pop("title", None)
    entries = []
    for name, content in tables.items():
        _check_table_name(name, content)
        repeats = content if isinstance(content, list) else [content]
        if name in SETTINGS and len(repeats) != 1:
            raise InputError(f"there are {len(repeats)} {name} tables. Write one, as [{name}].")
        entries += [_entry(name, values, number) for number, values in enumerate(repeats, 1)]
    return Description(title, entries)


def _check_table_name(name: str, content: object) -> None:
    is_table = isinstance(content, dict) or (
        isinstance(content, list) and all(isinstance(one, dict) for one in content)
    )
    if not is_table and name in TABLES:
        raise InputError(
            f"{name} is {reprlib.repr(content)}, not a table. Put its keys under {_header(name)}."
        )
    homes = [] if is_table else [table for table in TABLES if name in keywords_of_table(table)]
    if homes:
        raise InputError(f"{name!r} is outside any table. Put it under {_header(homes[0])}.")
    check_known(name, ["title", *TABLES], "table" if is_table else "key")


def _header(table: str) -> str:
    return f"[{table}]" if table in SETTINGS else f"[[{table}]]"


def _entry(table: str, content: Table, number: int) -> Entry:
    place = _header(table)
    if table not in SETTINGS:
        name = content.get("name")
        place += f" {name!r}" if isinstance(name, str) else f" number {number}"
    with blame(place):
        values, keywords = lower_keys(content), keywords_of_table(table)
        for key in values:
            if key == "title":
                raise InputError("'title' belongs to the scene. Move it above the first table.")
            check_known(key, keywords, "key")
    return Entry(table, values, place)
