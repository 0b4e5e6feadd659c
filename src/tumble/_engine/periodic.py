"""A world whose left and right edges are joined."""

import math

from tumble._engine.types.data import DYNAMIC, Body
from tumble._engine.types.ledger import Ledger
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, vec


@inline
def wrap_width(sim: Sim) -> float:
    return sim.wrap.y - sim.wrap.x


@inline
def wrap_round(sim: Sim, point: Vec, weighing: float, ledger: Ledger) -> Vec:
    """The same place, between the edges. Under sideways gravity the jump is work on the mass."""
    width = wrap_width(sim)
    if width == 0 or sim.wrap.x <= point.x < sim.wrap.y:
        return point
    jump = width * math.floor((point.x - sim.wrap.x) / width)
    ledger.work += weighing * sim.gravity.x * jump
    return vec(point.x - jump, point.y)


@inline
def shortest(sim: Sim, offset: Vec) -> Vec:
    """The offset, or that across the periodic boundary if it is shorter."""
    width = wrap_width(sim)
    if width == 0 or abs(offset.x) <= 0.5 * width:
        return offset
    return vec(offset.x - width * math.floor(offset.x / width + 0.5), offset.y)


@inline
def bring_near(sim: Sim, a: Body, b: Body) -> Vec:
    """Move b to its image nearest a, while the pair is looked at. Returns where to put it back.

    In a wrapped world, then, only one thread may look at pairs.
    """
    home = b.position
    if wrap_width(sim) and a.kind == b.kind == DYNAMIC:
        offset = home - a.position
        b.position = home + (shortest(sim, offset) - offset)
    return home


@inline
def put_back(sim: Sim, b: Body, home: Vec) -> None:
    if wrap_width(sim):
        b.position = home
