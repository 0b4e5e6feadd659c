"""How hard a net may be strained in stopping itself and what it catches."""

import math

from tumble._engine.plane import dot
from tumble._engine.policy import is_catching
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.sim import Sim
from tumble._jit.lanes import larger
from tumble._jit.parts import part_of


@part_of(PILES)
def weigh_catches(sim: Sim) -> None:
    """Once the islands are added up."""
    for slot in range(sim.islands.count):
        body, island = sim.bodies[sim.awake[slot]], sim.islands[sim.islands[slot].parent]
        if is_catching(island):
            share = 1 / island.supports if body.joint_count else 1.0  # its pins share its own
            island.catch += share * body.mass * dot(body.velocity, body.velocity)
    for slot in range(sim.islands.count):
        body, island = sim.bodies[sim.awake[slot]], sim.islands[sim.islands[slot].parent]
        if island.catch and body.joint_count:
            rate = math.sqrt(island.catch * body.inverse_mass) / body.size
            island.catch_rate = larger(island.catch_rate, rate)
