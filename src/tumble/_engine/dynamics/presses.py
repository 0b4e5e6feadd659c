"""How hard a motor or a spring squeezes the bodies of its island."""

from tumble._engine.dynamics.handover import island_of
from tumble._engine.policy import is_pressing
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.scratch import ONE_POINT, TWO_POINTS
from tumble._engine.types.sim import Sim
from tumble._jit.lanes import larger, smaller
from tumble._jit.parts import part_of


@part_of(PILES)
def weigh_presses(sim: Sim) -> None:
    """Once the islands are added up. A load beyond the drive's force is a blow, and will pass."""
    for place in sim.solved:
        ref = sim.refs[place]
        if ONE_POINT <= ref.kind <= TWO_POINTS and is_pressing(sim, island_of(sim, ref)):
            island, contact = island_of(sim, ref), sim.contacts[ref.source]
            load = smaller(contact.force1 + contact.force2, island.drive)
            give = larger(sim.bodies[ref.a].inverse_mass, sim.bodies[ref.b].inverse_mass)
            island.squeeze = larger(island.squeeze, load * give / contact.size)
