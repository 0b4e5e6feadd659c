"""Bodies that the user has put inside each other, where they are the vector solver's.

It pushes them apart with velocities, which among many it cannot wholly take back. So they go where
it puts them, but their island leaves the tick with no more energy than free flight would give.
"""

import math

from tumble._engine.collision.filters import pair_belt_speed
from tumble._engine.gravity import total_energy_of
from tumble._engine.plane import dot
from tumble._engine.runtime.parts import PILES
from tumble._engine.tolerances import SLOP, TOUCH
from tumble._engine.types.data import DYNAMIC, Body, Contact
from tumble._engine.types.scratch import DRIVEN, TANGLED, Island
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, larger
from tumble._jit.memory import clear
from tumble._jit.parts import part_of


@inline
def tangle_of(sim: Sim, contact: Contact, a: Body, b: Body) -> int:
    if contact.rolls_or_conveys and pair_belt_speed(
        sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    ):
        return DRIVEN
    depth = (SLOP if sim.typical_gravity else TOUCH) * contact.size
    return TANGLED if (a.placed | b.placed) and contact.manifold.separation < -depth else 0


@inline
def _is_limited(body: Body, island: Island) -> bool:
    """A motor or moving scenery may rightly give it energy."""
    driven = island.jointed or island.restless or island.sandy
    return body.kind == DYNAMIC and island.tangle == TANGLED and not (island.direct or driven)


@part_of(PILES)
def note_free_energy(sim: Sim) -> None:
    """Before the solve."""
    for slot in range(sim.islands.count):
        clear(sim.tangles[slot])  # a root comes before its members
        body, root = sim.bodies[sim.awake[slot]], sim.islands[slot].parent
        if _is_limited(body, sim.islands[root]):
            tangle, velocity = sim.tangles[root], body.velocity + sim.tick * body.acceleration
            spin = body.angular_velocity + sim.tick * body.angular_acceleration
            tangle.mass += body.mass
            tangle.momentum += body.mass * velocity
            tangle.free_energy += body.mass * dot(velocity, velocity) + body.inertia * spin**2


@inline
def _frame(sim: Sim, root: int) -> Vec:
    """What rests on nothing keeps its momentum."""
    tangle = sim.tangles[root]
    return (sim.islands[root].supports == 0) / tangle.mass * tangle.momentum


@part_of(PILES)
def take_back_energy(sim: Sim) -> None:
    for slot in range(sim.islands.count):
        body, root = sim.bodies[sim.awake[slot]], sim.islands[slot].parent
        if _is_limited(body, sim.islands[root]):
            own = body.velocity - _frame(sim, root)
            spinning = body.inertia * body.angular_velocity**2
            sim.tangles[root].energy += body.mass * dot(own, own) + spinning
    for slot in range(sim.islands.count):
        body, root = sim.bodies[sim.awake[slot]], sim.islands[slot].parent
        if _is_limited(body, sim.islands[root]):
            tangle, frame = sim.tangles[root], _frame(sim, root)
            allowed = larger(tangle.free_energy - tangle.mass * dot(frame, frame), 0.0)
            if tangle.energy > allowed:
                _slow(sim, body, frame, 1 - math.sqrt(allowed / tangle.energy))


@inline
def _slow(sim: Sim, body: Body, frame: Vec, share: float) -> None:
    before, lost = total_energy_of(sim, body), share * (body.velocity - frame)
    body.velocity, body.drift = body.velocity - lost, body.drift + lost
    body.angular_drift += share * body.angular_velocity
    body.angular_velocity *= 1 - share
    sim.ledger.impacts += before - total_energy_of(sim, body)
