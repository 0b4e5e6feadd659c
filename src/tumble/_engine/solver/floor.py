"""The solver's passes over friction with a floor that is seen from above."""

import math

from tumble._engine.constraints.linkage import mass_lanes
from tumble._engine.floor import most_twist
from tumble._engine.types.data import DYNAMIC
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import IDLE, Block
from tumble._jit.compile import kernel
from tumble._jit.lanes import larger, pack, smaller


@kernel
def start_floor(sim: Sim, block: Block) -> None:
    """In place of the forces that were chosen before the other bodies' pushes were known."""
    substep, zero = block.timing.substep, pack(0.0, 0.0, 0.0, 0.0)
    for index in range(IDLE + 1, block.bodies.count):
        solver_body, extra = block.bodies[index], block.extras[index]
        body = sim.bodies[block.body_refs[index].body]
        solver_body.rubbing = extra.grip = extra.rubbed = zero
        if body.kind == DYNAMIC and body.floor_friction:
            give = pack(body.inverse_mass, body.inverse_mass, body.inverse_inertia, 0.0)
            last = body.floor_load if body.held else body.floor_force
            twist = most_twist(body) * body.inverse_inertia
            extra.grip = substep * pack(body.floor_friction, 0.0, twist, 0.0)
            solver_body.rubbing = substep * give * last
            change = give * (last - body.floor_force)
            applied = extra.applied
            extra.applied = pack(applied.x, applied.y, applied.z, 0.0) + change
            block.on_floor = True


@kernel
def solve_floor(block: Block, relaxes: bool) -> None:
    """It comes after the contacts, so that what the floor can hold does not move at all."""
    for index in range(block.bodies.count):
        solver_body, extra = block.bodies[index], block.extras[index]
        old, grip = solver_body.rubbing, extra.grip
        wish = old - solver_body.velocity
        share = smaller(grip.x / (math.sqrt(wish.x * wish.x + wish.y * wish.y) + 1e-300), 1.0)
        twist = larger(smaller(wish.z, grip.z), -grip.z)
        solver_body.rubbing = pack(share * wish.x, share * wish.y, twist, 0.0)
        solver_body.velocity += solver_body.rubbing - old
        if relaxes:
            extra.rubbed += solver_body.rubbing


@kernel
def keep_floor_forces(sim: Sim, block: Block) -> None:
    """The mean, whose work the paths book, and the last, which the next solve starts from."""
    for index in range(IDLE + 1, block.bodies.count):
        body_ref = block.body_refs[index]
        body = sim.bodies[body_ref.body]
        if body_ref.pushed and body.kind == DYNAMIC and body.floor_friction:
            mass = mass_lanes(body)
            total, last = block.extras[index].rubbed, block.bodies[index].rubbing
            body.floor_force = mass * pack(total.x, total.y, total.z, 0.0) / sim.tick
            body.floor_load = mass * pack(last.x, last.y, last.z, 0.0) / block.timing.substep
