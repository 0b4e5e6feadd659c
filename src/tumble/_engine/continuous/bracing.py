"""A body of a pile that has a load path behind it is braced, and takes a blow as a wall would.

The few supports that an impact takes in would give way.
"""

from tumble._engine.constraints.contact import find_masses, set_masses
from tumble._engine.constraints.linkage import set_velocity, velocity_lanes
from tumble._engine.continuous.impact_solver import collide_rigidly, open_accounts
from tumble._engine.dynamics.load_paths import has_load_path
from tumble._engine.plane import left, length
from tumble._engine.policy import is_calm_for, is_still_for
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import DYNAMIC, NONE, Body
from tumble._engine.types.direct import FEW_BODIES
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import vec
from tumble._jit.parts import part_of
from tumble._jit.rows import lane

_HARDLY = 1e-30


@inline
def _may_be_braced(sim: Sim, body: Body) -> bool:
    loose = body.kind == DYNAMIC and body.joint_count == 0
    return loose and is_calm_for(sim, body, sim.impact_constraints[0].closing)


@inline
def find_braced(sim: Sim, a: int, b: int) -> int:
    """Of the two bodies of an impact that has only their own contacts so far, or NONE."""
    if sim.bodies.count <= FEW_BODIES + 1 or not sim.impact_constraints.count:
        return NONE
    if _may_be_braced(sim, sim.bodies[a]):
        a, b = b, a
    tried = sim.bodies[a].kind == DYNAMIC and _may_be_braced(sim, sim.bodies[b])
    return b if tried and _brace(sim, b, a) else NONE


@part_of(PILES)
def _brace(sim: Sim, struck: int, striker: int) -> bool:
    """Says whether it is braced. If so it is left immovable in the impact."""
    body, other = sim.bodies[struck], sim.bodies[striker]
    before, speed = velocity_lanes(other), sim.impact_constraints[0].closing
    # What cannot be moved at all is scenery, whose work on the striker the ledger books.
    _set_mobility(sim, struck, _HARDLY if is_still_for(body, speed) else 0.0)
    open_accounts(sim)
    collide_rigidly(sim, True)
    set_velocity(other, before)
    blow, moment = vec(0.0, 0.0), 0.0  # about the struck body's centre
    for index in range(sim.impact_constraints.count):
        row = lane(sim.batches[index], 0)
        normal = vec(row.normal_x, row.normal_y)
        impulse = (row.sum1 + row.sum2) * normal + row.friction_sum * left(normal)
        if row.b == struck:
            blow += impulse
            moment += row.sum1 * row.arm1_b + row.friction_sum * row.friction_arm_b
            moment += row.sum2 * row.arm2_b if row.sum2 else 0.0
        else:
            blow -= impulse
            moment -= row.sum1 * row.arm1_a + row.friction_sum * row.friction_arm_a
            moment -= row.sum2 * row.arm2_a if row.sum2 else 0.0
    size = length(blow)
    if size > 0 and has_load_path(sim, struck, blow / size, moment / size, speed):
        return True
    _set_mobility(sim, struck, 1.0)
    return False


@kernel
def _set_mobility(sim: Sim, body: int, share: float) -> None:
    for index in range(sim.impact_constraints.count):
        row = lane(sim.batches[index], 0)
        set_masses(row, sim.bodies[row.a], sim.bodies[row.b])
        of_a, of_b = (share, 1.0) if row.a == body else (1.0, share)
        row.inverse_mass_a, row.inverse_inertia_a = (
            of_a * row.inverse_mass_a,
            of_a * row.inverse_inertia_a,
        )
        row.inverse_mass_b, row.inverse_inertia_b = (
            of_b * row.inverse_mass_b,
            of_b * row.inverse_inertia_b,
        )
        find_masses(row, sim.impact_constraints[index].two_points)
