"""Between the rows of four movers and the lanes of a batch."""

from typing import Any

from tumble._engine.solver.contact_row import Motion, Rows
from tumble._engine.solver.rows import Mover
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, pack
from tumble._jit.rows import Table, lane

Four = tuple[Any, Any, Any, Any]


@inline
def ends(table: Table[Any], batch: Rows) -> tuple[Four, Four]:
    """The movers or frames at either end of each lane."""
    p, q, r, s = lane(batch, 0), lane(batch, 1), lane(batch, 2), lane(batch, 3)
    at_a = table[p.a], table[q.a], table[r.a], table[s.a]
    return at_a, (table[p.b], table[q.b], table[r.b], table[s.b])


@inline
def _transpose(p: Lanes, q: Lanes, r: Lanes, s: Lanes) -> Motion:
    return Motion(pack(p.x, q.x, r.x, s.x), pack(p.y, q.y, r.y, s.y), pack(p.z, q.z, r.z, s.z))


@inline
def _rows(motion: Motion) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    x, y, turn = motion
    first, second = pack(x.x, y.x, turn.x, 0.0), pack(x.y, y.y, turn.y, 0.0)
    return first, second, pack(x.z, y.z, turn.z, 0.0), pack(x.w, y.w, turn.w, 0.0)


@inline
def velocities(four: Four) -> Motion:
    return _transpose(four[0].velocity, four[1].velocity, four[2].velocity, four[3].velocity)


@inline
def displacements(four: Four) -> Motion:
    return _transpose(four[0].moved, four[1].moved, four[2].moved, four[3].moved)


@inline
def kicks(four: Four) -> Motion:
    return _transpose(four[0].kick, four[1].kick, four[2].kick, four[3].kick)


@inline
def coastings(four: Four) -> Motion:
    return _transpose(four[0].coasting, four[1].coasting, four[2].coasting, four[3].coasting)


@inline
def turns(four: Four) -> Motion:
    return _transpose(four[0].turned, four[1].turned, four[2].turned, four[3].turned)


@inline
def mean_velocities(four: Four) -> Motion:
    return _transpose(four[0].since, four[1].since, four[2].since, four[3].since)


@inline
def set_velocities(four: tuple[Mover, Mover, Mover, Mover], motion: Motion) -> None:
    four[0].velocity, four[1].velocity, four[2].velocity, four[3].velocity = _rows(motion)


@inline
def set_kicks(four: tuple[Mover, Mover, Mover, Mover], motion: Motion) -> None:
    four[0].kick, four[1].kick, four[2].kick, four[3].kick = _rows(motion)


@inline
def set_coastings(four: tuple[Mover, Mover, Mover, Mover], motion: Motion) -> None:
    four[0].coasting, four[1].coasting, four[2].coasting, four[3].coasting = _rows(motion)


@inline
def across_lanes(values: Lanes) -> float:
    """Their sum."""
    return (values.x + values.y) + (values.z + values.w)
