"""Between the rows of solver bodies and the lanes of a batch."""

from typing import Any

from tumble._engine.constraints.contact import Motion, Rows
from tumble._engine.constraints.impulses import Number
from tumble._engine.types.solver import Block
from tumble._jit.compile import inline
from tumble._jit.rows import Table
from tumble._jit.shuffles import columns, rows_at, set_columns

End = Any
"""A tuple of the solver body at one end of each lane."""


@inline
def ends(table: Table[Any], batch: Rows) -> tuple[End, End]:
    return rows_at(table, batch, "a"), rows_at(table, batch, "b")


@inline
def _motion(four: tuple[Number, Number, Number, Number]) -> Motion:
    return Motion(four[0], four[1], four[2])


@inline
def velocities(end: End) -> Motion:
    return _motion(columns(end, "velocity"))


@inline
def displacements(end: End) -> Motion:
    return _motion(columns(end, "moved"))


@inline
def kicks(end: End) -> Motion:
    return _motion(columns(end, "kick"))


@inline
def coastings(end: End) -> Motion:
    return _motion(columns(end, "coasting"))


@inline
def turns(end: End) -> Motion:
    return _motion(columns(end, "turned"))


@inline
def _means(bodies: End, extras: End) -> Motion:
    now, since = velocities(bodies), _motion(columns(extras, "since"))
    return Motion(0.5 * (now.x + since.x), 0.5 * (now.y + since.y), 0.5 * (now.turn + since.turn))


@inline
def mean_velocities(block: Block, batch: Rows) -> tuple[Motion, Motion]:
    """Of both ends, since the ledger was last written."""
    (at_a, at_b), (extras_a, extras_b) = ends(block.bodies, batch), ends(block.extras, batch)
    return _means(at_a, extras_a), _means(at_b, extras_b)


@inline
def set_velocities(end: End, motion: Motion) -> None:
    set_columns(end, "velocity", motion.x, motion.y, motion.turn, 0.0)


@inline
def set_kicks(end: End, motion: Motion) -> None:
    set_columns(end, "kick", motion.x, motion.y, motion.turn, 0.0)


@inline
def set_coastings(end: End, motion: Motion) -> None:
    set_columns(end, "coasting", motion.x, motion.y, motion.turn, 0.0)
