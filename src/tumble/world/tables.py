"""Which tables a world has, how they grow, and which of them a snapshot keeps."""

from tumble._engine.collision.broad_phase import PICKS
from tumble._engine.constraints.coloring import BINS
from tumble._engine.continuous.impact_solver import MOST_CONSTRAINTS
from tumble._engine.particles.strips import COLORS, MOST_STRIPS
from tumble._engine.policy import SAND_GROUP
from tumble._engine.runtime.parallel_for import MOST_CHUNKS
from tumble._engine.types.state import State

DTYPES = State.tables()

FAMILIES = {
    "bodies": {
        "free_bodies": 1,
        "edited": 1,
        "awake": 1,
        "islands": 1,
        "toi_queue": 1,
        "cluster": 1,
        "picked_bodies": 1,
    },
    "shapes": {"free_shapes": 1, "moved": 1, "leaves": 1, "nodes": 3, "picked_pairs": PICKS},
    "vertices": {},
    "curve": {},
    "contacts": {"edges": 2, "free_contacts": 1, "active": 1, "picked_refs": 1},
    "constraints": {},
    "refs": {"solved": 1, "batch_refs": 1},
    "blocks": {"bins": BINS},
    "substep_groups": {},
    "chunks": {},
    "pool": {},
    "attractors": {},
    "events": {},
    "solver_bodies": {"body_refs": 1, "body_extras": 1},
    "point_batches": {},
    "axis_batches": {},
    "batches": {},
    "impact_constraints": {},
    "grains": {"grid_entries": 1, "cells": 5},
    "particles": {},
    "disturbed": {},
    "tiles": {},
    "strips": {"strip_bins": COLORS + 1},
    "pairs": {},
    "pair_batches": {},
    "shape_contacts": {},
}
"""Tables that grow together, and how many items each needs for one of the first."""
SAND_SCRATCH = ("particles", "pairs", "pair_batches", "shape_contacts")
"""Large, and with nothing to copy, so it grows in small steps."""
SCRATCH = (
    *("events", "solver_bodies", "batches", "point_batches", "axis_batches", "refs", "blocks"),
    *SAND_SCRATCH,
)
"""The tables that a kernel asks to have grown."""
_FIRST_CAPACITY = {
    "batches": MOST_CONSTRAINTS,
    "impact_constraints": MOST_CONSTRAINTS,
    "substep_groups": SAND_GROUP + 1,
    "chunks": MOST_CHUNKS,
    "pool": 1,
    "strips": MOST_STRIPS + 1,
    "blocks": 2,
}

_REWRITTEN = {
    *(
        "islands",
        "toi_queue",
        "cluster",
        "leaves",
        "refs",
        "solved",
        "batch_refs",
        "impact_constraints",
    ),
    *("pool", "chunks", "picked_bodies", "picked_refs", "picked_pairs"),
    *(
        "substep_groups",
        "blocks",
        "bins",
        "solver_bodies",
        "body_refs",
        "body_extras",
        "point_batches",
        "axis_batches",
        "batches",
    ),
    *(
        "grid_entries",
        "particles",
        "cells",
        "strips",
        "strip_bins",
        "pairs",
        "pair_batches",
        "shape_contacts",
    ),
}
"""A tick fills these before it reads them, so a snapshot leaves them out."""
LENT = (
    "clock",
    "last_lap",
    "steps_per_row",
    "steps_since_row",
    "keeps_events",
    "backwards",
    "works_alone",
    "asked_for_help",
    "parts_needed",
)
"""These belong to the run or the profile that is under way, as do the tables of no family."""
KEPT_TABLES = {
    member: (family, share)
    for family, members in FAMILIES.items()
    for member, share in ({family: 1} | members).items()
    if member not in _REWRITTEN
}
KEPT_FIELDS = [name for name in State.dtype.names or () if name not in {*DTYPES, *LENT}]


def least_capacities() -> dict[str, int]:
    return {name: _FIRST_CAPACITY.get(name, 16) for name in FAMILIES}
