"""A pile as a whole: how fast it whirls, and how tall it stands. Both load it beyond its depth.

Contacts are fixed through a tick, so a pile that whirls would take all its turning as a blow at the
start, and lose angular momentum. The solver is instead given each body's velocity at the middle of
the tick, and the centrifugal force. Together they add nothing to a body's motion.
"""

import math

from tumble._engine.dynamics.handover import island_of
from tumble._engine.gravity import attraction
from tumble._engine.periodic import shortest
from tumble._engine.plane import cross, dot
from tumble._engine.policy import may_whirl_or_buckle, stands_free
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import NONE
from tumble._engine.types.scratch import Island, Moments
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, pack, vec
from tumble._jit.memory import clear
from tumble._jit.parts import part_of


@part_of(PILES)
def measure_piles(sim: Sim) -> None:
    """Once the islands are added up."""
    islands = sim.islands
    for slot in range(islands.count):  # a root comes before its members
        root, body = islands[slot].parent, sim.bodies[sim.awake[slot]]
        sums = sim.moments[root]
        if root == slot:
            islands[slot].measured = may_whirl_or_buckle(islands[slot])
        if islands[root].measured:
            if root == slot:
                clear(sums)
                sums.origin, sums.largest = body.position, sim.awake[slot]
            at, velocity = shortest(sim, body.position - sums.origin), body.velocity
            sums.first += pack(at.x, at.y, velocity.x, velocity.y)
            sums.second += pack(at.x * at.x, at.y * at.y, at.x * at.y, cross(at, velocity))
            sums.size += body.size
            _note_if_largest(sim, sums, sim.awake[slot])
    for slot in range(islands.count):
        if islands[slot].measured:
            _conclude(sim, islands[slot], sim.moments[slot])
    if sim.any_whirls:
        _pull_inwards(sim)


@inline
def _note_if_largest(sim: Sim, sums: Moments, index: int) -> None:
    if sim.bodies[index].reach > sim.bodies[sums.largest].reach:
        sums.largest = index


@inline
def _conclude(sim: Sim, island: Island, sums: Moments) -> None:
    mean, size = sums.first * (1 / island.bodies), sums.size / island.bodies
    at, velocity = vec(mean.x, mean.y), vec(mean.z, mean.w)
    spread = sums.second * (1 / island.bodies)
    spread -= pack(at.x * at.x, at.y * at.y, at.x * at.y, cross(at, velocity))

    gyration = larger(spread.x + spread.y, size * size)
    sums.spin, sums.radius = spread.w / gyration, math.sqrt(2 * gyration)
    whirling = abs(sums.spin) * math.sqrt(sums.radius / size)
    matters = island.supports == 0 or island.bodies * whirling > island.frequency_sum
    island.whirls = matters and not (island.sandy or island.grip_sum)
    sim.any_whirls |= island.whirls
    island.frequency_sum = larger(island.frequency_sum, island.bodies * whirling)
    island.top_frequency = larger(island.top_frequency, whirling)

    down = sim.gravity + attraction(sim, size, sums.origin + at)
    upright = spread.x * down.x**2 + spread.y * down.y**2 + 2 * spread.z * down.x * down.y
    if stands_free(island) and upright > 0:
        rows = math.sqrt(12 * upright / dot(down, down)) / size
        island.slenderness = rows * math.sqrt(rows) / larger(island.bodies / rows, 1.0)


@inline
def _pull_inwards(sim: Sim) -> None:
    """Find each body's centripetal acceleration, about the drum that holds it if there is one."""
    for place in sim.solved:
        ref = sim.refs[place]
        if ref.moving_scenery and island_of(sim, ref).whirls:
            root = sim.islands[max(ref.slot_a, ref.slot_b)].parent
            _note_if_largest(sim, sim.moments[root], ref.a if ref.slot_a == NONE else ref.b)
    for slot in range(sim.islands.count):
        root, body = sim.islands[slot].parent, sim.bodies[sim.awake[slot]]
        island, sums = sim.islands[root], sim.moments[root]
        sim.moments[slot].inwards = vec(0.0, 0.0)
        if not island.whirls or body.joint_count:
            continue
        drum = sim.bodies[sums.largest]
        # A track allows for its own bend.
        holds = drum.reach > 0.5 * sums.radius and not sim.shapes[drum.first_shape].track
        if holds or not (island.supports or island.jointed):
            offset = shortest(sim, drum.position - body.position)
            offset += 0.5 * sim.tick * (drum.velocity - body.velocity)
            sim.moments[slot].inwards = (
                drum.angular_velocity if holds else sums.spin
            ) ** 2 * offset
