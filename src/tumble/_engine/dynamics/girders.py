"""The shape of a braced frame, which says roughly what its weight does to its joints."""

import math

from tumble._engine.dynamics.handover import root_of
from tumble._engine.island_kinds import is_braced_frame
from tumble._engine.plane import dot, length
from tumble._engine.runtime.parts import JOINTS
from tumble._engine.types.data import NONE
from tumble._engine.types.scratch import ANGLE_CONSTRAINT, ONE_POINT, TWO_POINTS, Island, Moments
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, Vec, larger, pack, smaller, vec
from tumble._jit.parts import part_of


@part_of(JOINTS)
def measure_frames(sim: Sim) -> None:
    """Once the islands are added up."""
    islands = sim.islands
    for slot in range(islands.count):  # a root comes before its members
        root = islands[slot].parent
        if is_braced_frame(islands[root]):
            sums = sim.moments[root]
            if root == slot:
                sums.frame = sums.props = 0.0
                sums.links = 0.0
            if sim.bodies[sim.awake[slot]].joint_count:
                sums.frame += _moments_of(sim, slot, root)
    for place in sim.solved:
        ref = sim.refs[place]
        root = root_of(sim, ref)
        if is_braced_frame(islands[root]):
            sums, apart = sim.moments[root], sim.bodies[ref.a].position - sim.bodies[ref.b].position
            if min(ref.slot_a, ref.slot_b) == NONE:
                sums.props += _moments_of(sim, max(ref.slot_a, ref.slot_b), root)
            elif ref.kind != ANGLE_CONSTRAINT and not ONE_POINT <= ref.kind <= TWO_POINTS:
                sums.links += dot(apart, apart)
    for slot in range(islands.count):
        if islands[slot].parent == slot and is_braced_frame(islands[slot]):
            _conclude(islands[slot], sim.moments[slot])


@inline
def _moments_of(sim: Sim, slot: int, root: int) -> Lanes:
    at = sim.bodies[sim.awake[slot]].position - sim.bodies[sim.awake[root]].position
    return pack(at.x, at.y, dot(at, at), 1.0)


@inline
def _centre_and_radius(sums: Lanes) -> tuple[Vec, float]:
    """Of gyration."""
    centre = vec(sums.x, sums.y) / sums.w
    return centre, math.sqrt(larger(sums.z / sums.w - dot(centre, centre), 1e-300))


@inline
def _conclude(island: Island, sums: Moments) -> None:
    """As for a rectangle with the same area and radius of gyration."""
    centre, radius = _centre_and_radius(sums.frame)
    area = island.jointed_bodies * sums.links / island.links + 1e-300
    half = larger(smaller(6 * radius**2 / area, island.jointed_bodies), 1.0)
    island.length, island.aspect = math.sqrt(12) * radius, half + math.sqrt(half * half - 1)
    if island.supports:
        base, reach = _centre_and_radius(sums.props)
        beyond = length(centre - base) - math.sqrt(3) * reach  # if they are spread evenly
        island.overhang = larger(0.5 + beyond / island.length, 0.0)
