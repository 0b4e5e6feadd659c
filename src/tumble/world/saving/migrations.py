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

import numpy as np
from numpy.typing import NDArray


@dataclass
class Document:
    """What a file holds."""

    content: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    """By names such as `state/time` and `contacts/manifold/normal`."""


DEFAULTS: dict[str, Any] = {}
"""For a field that a file lacks, by the name of its array."""


def _add_derived_fields(document: Document) -> None:
    """Version 2 stores a few things that version 1 looked up each time."""
    arrays = document.arrays
    del arrays["state/bed/rubbed"]
    for field, a, b in ("body", "a", "b"), ("shape", "shape_a", "shape_b"):
        ends = np.stack([arrays[f"contacts/{b}"], arrays[f"contacts/{a}"]], axis=1)
        arrays[f"edges/{field}"] = ends.ravel()
    is_disc, special = arrays["contacts/radius_a"] > 0, arrays["contacts/rolling_arm"] > 0
    arrays["contacts/outer_radii"] = np.where(is_disc, arrays["contacts/radii"], np.inf)
    arrays["contacts/rolls_or_conveys"] = special | (arrays["contacts/belt_speed"] != 0)
    arrays["contacts/has_twins"] = np.ones_like(is_disc)
    arrays["constraints/driven"] = np.ones_like(arrays["constraints/alive"])
    arrays["state/bed/counted"] = arrays["state/bed/surveyed"]
    arrays["state/has_quadratic_drag"] = np.array([arrays["bodies/quadratic_drag"].any()])


MIGRATIONS: dict[str, list[Callable[[Document], None]]] = {
    "world": [_add_derived_fields],
    "recording": [],
}
"""The first of each list turns version 1 into version 2, in place, and so on."""


def current_version(kind: str) -> int:
    return len(MIGRATIONS[kind]) + 1


def migrate(document: Document, kind: str, version: int) -> None:
    for migration in MIGRATIONS[kind][version - 1 :]:
        migration(document)
