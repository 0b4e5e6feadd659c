"""How the files of earlier releases become those of this one. Every such change is made here.

Records are stored by the names of their fields, so reordering or dropping a field or a table needs
nothing, and a new one loads as zero or empty. Beyond that:

- If a new field must start as something else, put it in `DEFAULTS`.
- If a name or a meaning changes, or there is a new thing that an earlier release would silently
  lose, append a function to `MIGRATIONS`. That raises the format's version by one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass
class Document:
    """What a file holds."""

    content: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    """By names such as `state/time` and `contacts/manifold/normal`."""


DEFAULTS: dict[str, Any] = {}
"""For a field that a file lacks, by the name of its array."""

MIGRATIONS: dict[str, list[Callable[[Document], None]]] = {"world": [], "recording": []}
"""The first of each list turns version 1 into version 2, in place, and so on."""


def current_version(kind: str) -> int:
    return len(MIGRATIONS[kind]) + 1


def migrate(document: Document, kind: str, version: int) -> None:
    for migration in MIGRATIONS[kind][version - 1 :]:
        migration(document)
