"""The shape of a girder, which says roughly what its weight does to its joints."""

import math

from tumble._engine.dynamics.handover import root_of
from tumble._engine.island_kinds import is_girder
from tumble._engine.plane import dot
from tumble._engine.types.scratch import ANGLE_CONSTRAINT, ONE_POINT, TWO_POINTS, Island
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, larger, pack


@inline
def measure_girders(sim: Sim) -> None:
    islands, found = sim.islands, False
    for slot in range(islands.count):  # a root comes before its members
        root, body = islands[slot].parent, sim.bodies[sim.awake[slot]]
        if is_girder(islands[root]):
            sums, at = sim.moments[root], body.position - sim.bodies[sim.awake[root]].position
            before = sums.frame if root != slot else pack(0.0, 0.0, 0.0, 0.0)
            sums.frame = before + (body.joint_count > 0) * 1.0 * pack(at.x, at.y, dot(at, at), 0.0)
            found = True
    for index in range(sim.solved.count * found):
        ref = sim.refs[sim.solved[index]]
        is_link = ref.kind != ANGLE_CONSTRAINT and not ONE_POINT <= ref.kind <= TWO_POINTS
        if is_link and min(ref.slot_a, ref.slot_b) >= 0 and is_girder(islands[root_of(sim, ref)]):
            apart = sim.bodies[ref.a].position - sim.bodies[ref.b].position
            sim.moments[root_of(sim, ref)].frame += pack(0.0, 0.0, 0.0, dot(apart, apart))
    for slot in range(islands.count * found):
        if islands[slot].parent == slot and is_girder(islands[slot]):
            _conclude(islands[slot], sim.moments[slot].frame)


@inline
def _conclude(island: Island, sums: Lanes) -> None:
    """As for a rectangle with the same area and radius of gyration."""
    count = island.jointed_bodies
    diagonal_squared = 12 * larger(sums.z / count - (sums.x**2 + sums.y**2) / count**2, 1e-300)
    half = larger(0.5 * diagonal_squared * island.links / (count * sums.w + 1e-300), 1.0)
    island.length, island.aspect = math.sqrt(diagonal_squared), half + math.sqrt(half * half - 1)
