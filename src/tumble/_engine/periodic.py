"""A world whose left and right edges are joined."""

import math

from tumble._engine.types.ledger import Ledger
from tumble._engine.types.state import DYNAMIC, Body, State
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, vec


@inline
def wrap_width(state: State) -> float:
    return state.wrap.y - state.wrap.x


@inline
def wrap_round(state: State, point: Vec, weighing: float, ledger: Ledger) -> Vec:
    """The same place, between the edges. Under sideways gravity the jump is work on the mass."""
    width = wrap_width(state)
    if width == 0 or state.wrap.x <= point.x < state.wrap.y:
        return point
    jump = width * math.floor((point.x - state.wrap.x) / width)
    ledger.work += weighing * state.gravity.x * jump
    return vec(point.x - jump, point.y)


@inline
def shortest(state: State, offset: Vec) -> Vec:
    """The offset, or that across the periodic boundary if it is shorter."""
    width = wrap_width(state)
    if width == 0 or abs(offset.x) <= 0.5 * width:
        return offset
    return vec(offset.x - width * math.floor(offset.x / width + 0.5), offset.y)


@inline
def bring_near(state: State, a: Body, b: Body) -> Vec:
    """Move b to its image nearest a, while the pair is looked at. Returns where to put it back.

    In a wrapped world, then, only one thread may look at pairs.
    """
    home = b.position
    if wrap_width(state) and a.kind == b.kind == DYNAMIC:
        offset = home - a.position
        b.position = home + (shortest(state, offset) - offset)
    return home


@inline
def put_back(state: State, b: Body, home: Vec) -> None:
    if wrap_width(state):
        b.position = home
