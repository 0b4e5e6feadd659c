"""Walk the list of joints that each body keeps. An edge is one end of a constraint."""

import math

from tumble._engine.types.data import Constraint
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline


@inline
def next_joint(sim: Sim, edge: int) -> int:
    constraint = sim.constraints[edge >> 1]
    return constraint.next_at_b if edge & 1 else constraint.next_at_a


@inline
def across_joint(sim: Sim, edge: int) -> int:
    constraint = sim.constraints[edge >> 1]
    return constraint.a if edge & 1 else constraint.b


@inline
def can_break(joint: Constraint) -> bool:
    return min(joint.break_force, joint.break_torque) < math.inf
