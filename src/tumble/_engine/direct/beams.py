"""A long beam or truss bends far more easily than any of its joints, so they are made stiffer."""

import math

from tumble._engine.direct.rows import most_stiffness
from tumble._engine.plane import dot
from tumble._engine.types.data import ANGLE
from tumble._engine.types.direct import BILATERAL, FEW_BODIES, DirectRow
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, smaller, vec

_STOUT = 7.0  # the slenderness up to which the usual stiffness will do


@inline
def _gyration(sim: Sim) -> float:
    """The island's radius of gyration."""
    origin, centre, spread = sim.bodies[sim.cluster[0]].position, vec(0.0, 0.0), 0.0
    for index in sim.cluster:
        body = sim.bodies[index]
        share, offset = body.mass / sim.workspace.mass, body.position - origin
        centre, spread = centre + share * offset, spread + share * dot(offset, offset)
    return math.sqrt(larger(spread - dot(centre, centre), 0.0))


@inline
def _is_link(sim: Sim, row: DirectRow) -> bool:
    """One row for each joint between two of the island's bodies."""
    inner = max(row.a, row.b) < sim.workspace.count
    return row.role == BILATERAL and row.kind != ANGLE and row.part == 0 and inner


@inline
def _slenderness(sim: Sim) -> float:
    """That radius over the usual distance between joined bodies, or 0 if it can bend freely."""
    welds = links = 0
    for row in sim.rows:
        welds += row.role == BILATERAL and row.kind == ANGLE
        links += _is_link(sim, row)
    if max(welds, links - sim.workspace.count) <= FEW_BODIES or not links:
        return 0.0
    squares = 0.0
    for row in sim.rows:
        if _is_link(sim, row):
            a, b = sim.bodies[sim.cluster[row.a]], sim.bodies[sim.cluster[row.b]]
            squares += larger(dot(a.position - b.position, a.position - b.position), row.size**2)
    return _gyration(sim) / math.sqrt(squares / links)


@inline
def stiffen_beam(sim: Sim) -> None:
    """All its joints alike, so that they share a load as before. It sags as its length cubed."""
    factor = (_slenderness(sim) / _STOUT) ** 3
    if factor <= 1:
        return
    sim.workspace.leverage = factor
    for row in sim.rows:
        if row.role == BILATERAL:
            factor = smaller(factor, most_stiffness(sim, row.a, row.b, row.kind) / row.stiffness)
    for row in sim.rows:
        if row.role == BILATERAL:
            row.stiffness *= factor
