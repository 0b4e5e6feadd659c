"""A long beam or truss bends far more easily than any of its joints, so they are made stiffer."""

import math

from tumble._engine.direct.rows import most_stiffness
from tumble._engine.plane import dot
from tumble._engine.types.data import ANGLE
from tumble._engine.types.direct import BILATERAL, FEW_BODIES
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, smaller, vec

_STOUT = 100.0  # the slenderness up to which the usual stiffness will do


@inline
def _slenderness(sim: Sim) -> float:
    """The island's inertia, over that of its bodies each about a point of its own edge."""
    origin, moment, spread, own = sim.bodies[sim.cluster[0]].position, vec(0.0, 0.0), 0.0, 0.0
    for index in sim.cluster:
        body = sim.bodies[index]
        offset = body.position - origin
        moment, spread = moment + body.mass * offset, spread + body.mass * dot(offset, offset)
        own += body.inertia + body.mass * body.size**2
    return larger(spread - dot(moment, moment) / sim.workspace.mass, 0.0) / own


@inline
def stiffen_beam(sim: Sim) -> None:
    """All its joints alike, so that they share a load as before."""
    welds, loops = 0, -sim.workspace.count
    for row in sim.rows:
        welds += row.role == BILATERAL and row.kind == ANGLE
        loops += row.role == BILATERAL and row.kind != ANGLE and row.part == 0
    if max(welds, loops) <= FEW_BODIES:
        return
    ratio = _slenderness(sim) / _STOUT
    factor = ratio * math.sqrt(ratio)  # since it has more joints in a row too
    sim.workspace.leverage = larger(factor, 1.0)
    for row in sim.rows:
        if row.role == BILATERAL:
            factor = smaller(factor, most_stiffness(sim, row.a, row.b, row.kind) / row.stiffness)
    for index in range(sim.rows.count * (factor > 1)):
        row = sim.rows[index]
        if row.role == BILATERAL:
            row.stiffness *= factor
