"""The engine's own records, which let the same engine go on from a file bit for bit.

Any other engine passes over them, so they may change freely.
"""

import numpy as np

from tumble._archive.container import Document, require
from tumble._archive.values import columns, fill_columns
from tumble._engine.types.data import NONE
from tumble._engine.types.sim import Sim
from tumble._jit.cache import engine_digest
from tumble.world.files.codec import CODEC
from tumble.world.registry import Registry
from tumble.world.storage import (
    DTYPES,
    GROWTH,
    KEPT_FIELDS,
    KEPT_TABLES,
    LEADERS,
    Contents,
    Storage,
    size_of,
)

_MOST_ROWS = 2**31 - 1
_MEASURED = ["touching", "force1", "force2", "friction_force", "rolling_torque", "manifold"]


def add_checkpoint(document: Document, registry: Registry) -> None:
    contents, joints = registry.storage.__getstate__(), registry.joints
    tables = {f"sim/{name}": contents.record[name] for name in KEPT_FIELDS} | contents.rows
    for name, rows in tables.items():
        document.arrays.update(columns(f"checkpoint/{name}", rows))
    if contents.measured is not None:
        document.arrays.update(columns("checkpoint/measured", contents.measured[_MEASURED]))
    document.content["checkpoint"] = {
        "engine": engine_digest(),
        "capacities": contents.capacities,
        "tables": {
            name: [len(rows), contents.counts[name]] for name, rows in contents.rows.items()
        },
        "joint_rows": [[entry.serial, entry.parts] for entry in joints.entries.values()],
        "measured": contents.measured is not None,
        "free_rows": joints.free_rows,
        "curves": CODEC.encode(list(registry.curves.items())),
    }


def has_checkpoint(document: Document) -> bool:
    return bool(document.content.get("checkpoint", {}).get("engine") == engine_digest())


def resume(registry: Registry, document: Document) -> None:
    """`registry` lists the bodies, joints and sands already."""
    saved, table = document.content["checkpoint"], registry.joints
    registry.storage.take_over(_read_storage(document))
    registry.curves, table.free_rows = dict(CODEC.decode(saved["curves"])), saved["free_rows"]
    entries = []
    for serial, parts in saved["joint_rows"]:  # a joint that has just broken still has its rows
        entries.append(table.entries.get(serial) or table.departed.pop(serial))
        entries[-1].parts, entries[-1].owner = parts, next(iter(parts.values()), NONE)
    table.refill(entries)


def _read_storage(document: Document) -> Storage:
    saved = document.content["checkpoint"]
    record, capacities = np.zeros(1, Sim.dtype), saved["capacities"]
    for name in KEPT_FIELDS:
        fill_columns(f"checkpoint/sim/{name}", record[name], document.arrays)
    for name in LEADERS:
        require(
            GROWTH[name].least <= capacities[name] <= _MOST_ROWS,
            f"the room for {name} is {capacities[name]}",
        )
    rows, counts = {}, {}
    for name in KEPT_TABLES:
        length, counts[name] = saved["tables"][name]
        require(0 <= counts[name] <= length <= size_of(name, capacities), f"{name} is too long")
        rows[name] = np.zeros(length, DTYPES[name])
        fill_columns(f"checkpoint/{name}", rows[name], document.arrays)
    measured = None
    if saved["measured"]:
        measured = rows["contacts"][: counts["contacts"]].copy()
        fill_columns("checkpoint/measured", measured[_MEASURED], document.arrays)
    return Storage.holding(Contents(record, rows, counts, capacities, measured))
