"""What happened during a run, and when."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from tumble._checks import Floats

EventKind = Literal["begin", "end", "hit", "break", "squeeze"]
EVENT_KINDS: tuple[EventKind, ...] = get_args(EventKind)  # in the engine's order
NOBODY = -1
EVENT = np.dtype(
    [
        *[("kind", "i1"), ("sensor", "?"), ("a", "i4"), ("b", "i4"), ("joint", "i4")],
        *[("part_a", "i4"), ("part_b", "i4")],
        *[("time", "f8"), ("point", "f8", 2), ("normal", "f8", 2)],
        *[("speed", "f8"), ("impulse", "f8")],
    ]
)
"""`a` and `b` are subjects, and `joint` is among those that broke. Each may be NOBODY.

Parts are counted from 1.
"""


@dataclass(frozen=True, eq=False)
class RecordedEvent:
    """An `Event` in a recording, which knows bodies and joints by their labels."""

    kind: EventKind
    time: float
    a: str | None
    b: str | None
    sensor: bool = False
    point: Floats | None = None
    normal: Floats | None = None
    speed: float = 0.0
    impulse: float = 0.0
    joint: str | None = None
    grains: int = 0
    part_a: str | None = None
    """If `a` is a compound: the part's name, or a label such as `box#2` for its second."""
    part_b: str | None = None


def details_of(row: np.void) -> dict[str, Any]:
    """What an event of its kind tells, its bodies and joint apart."""
    kind = EVENT_KINDS[row["kind"]]
    details = {"kind": kind, "time": float(row["time"])}
    if kind == "hit":
        where = {"point": row["point"], "normal": row["normal"]}
        return details | where | {"speed": float(row["speed"]), "impulse": float(row["impulse"])}
    if kind == "squeeze":
        return details | {"point": row["point"], "grains": int(row["impulse"])}
    return details | {"sensor": bool(row["sensor"])}
