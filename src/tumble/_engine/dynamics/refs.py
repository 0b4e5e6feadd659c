"""Describe a contact or a constraint in few bytes, so that later stages need not visit it."""

from tumble._engine.types.data import DYNAMIC, NONE, Body
from tumble._engine.types.scratch import UNSOLVED, ConstraintRef
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.rows import fits


@inline
def has_room_for_refs(sim: Sim) -> bool:
    return fits(sim.refs, sim.contacts.count + sim.constraints.count + 1)


@inline
def note_ends(ref: ConstraintRef, a: Body, b: Body) -> None:
    moves_a, moves_b = a.kind == DYNAMIC, b.kind == DYNAMIC
    ref.slot_a, ref.slot_b = a.slot if moves_a else NONE, b.slot if moves_b else NONE
    ref.sets_frequency = False
    ref.wakes = (moves_a > a.awake) | (moves_b > b.awake)
    ref.moving_scenery = (a.awake > moves_a) | (b.awake > moves_b)


@inline
def list_if_solved(sim: Sim, place: int) -> None:
    """Written either way, which is faster than a branch that cannot be foreseen."""
    sim.solved[sim.solved.count] = place
    sim.solved.count += sim.refs[place].kind != UNSOLVED
