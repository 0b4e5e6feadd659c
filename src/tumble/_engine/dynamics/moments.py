"""A pile as a whole: how it is accelerated, and how tall it stands. Both call for stiffness."""

import math

from tumble._engine.collision.tree import box_between
from tumble._engine.dynamics.handover import island_of, root_of
from tumble._engine.dynamics.whirls import find_inwards, holds, note_if_largest
from tumble._engine.gravity import attraction
from tumble._engine.island_kinds import is_poised, stands_free
from tumble._engine.periodic import shortest
from tumble._engine.plane import cross, dot, length
from tumble._engine.policy import frequency_under, is_worth_measuring, lasting_acceleration
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import NONE, Body
from tumble._engine.types.scratch import Island, Moments
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, Vec, larger, pack, smaller, vec
from tumble._jit.memory import clear
from tumble._jit.parts import part_of


@part_of(PILES)
def measure_piles(sim: Sim) -> None:
    """Once the islands are added up."""
    islands, any_poised = sim.islands, False
    for slot in range(islands.count):  # a root comes before its members
        member, index = islands[slot], sim.awake[slot]
        sums = sim.moments[member.parent]
        if member.parent != slot:
            member.measured = islands[member.parent].measured
        elif is_worth_measuring(member):
            member.measured, any_poised = True, any_poised or is_poised(member)
            clear(sums)
            sums.origin, sums.largest, sums.base = sim.bodies[index].position, index, math.inf
        if member.measured:
            _add_body(sim, sums, index)
    if any_poised:
        _find_bases(sim)
    for slot in range(islands.count):
        if islands[slot].measured and islands[slot].parent == slot:
            _conclude(sim, islands[slot], sim.moments[slot])
    if sim.any_whirls:
        find_inwards(sim)


@inline
def note_felt(sim: Sim, body: Body, member: Island, given: Lanes) -> None:
    """From the velocity that the solver has added. A user may give it all in one tick of a step."""
    felt = vec(given.x, given.y) / sim.tick
    body.felt += 0.5 * sim.tick / sim.step_length * (felt - body.felt)
    body.lasting = sim.moments[member.parent].lasting


@inline
def _add_body(sim: Sim, sums: Moments, index: int) -> None:
    body = sim.bodies[index]
    at, velocity = shortest(sim, body.position - sums.origin), body.velocity
    sums.first += pack(at.x, at.y, velocity.x, velocity.y)
    sums.second += pack(at.x * at.x, at.y * at.y, at.x * at.y, cross(at, velocity))
    sums.felt, sums.lasting = sums.felt + body.felt, larger(sums.lasting, body.lasting)
    sums.size += body.size
    note_if_largest(sim, sums, index)


@inline
def _find_bases(sim: Sim) -> None:
    for place in sim.solved:
        ref = sim.refs[place]
        if min(ref.slot_a, ref.slot_b) == NONE and is_poised(island_of(sim, ref)):
            sums, manifold = sim.moments[root_of(sim, ref)], sim.contacts[ref.source].manifold
            for second in range(manifold.count):
                point = manifold.point2 if second else manifold.point1
                sums.base = smaller(sums.base, box_between(point, point))


@inline
def _conclude(sim: Sim, island: Island, sums: Moments) -> None:
    mean, size = sums.first * (1 / island.bodies), sums.size / island.bodies
    at, velocity = vec(mean.x, mean.y), vec(mean.z, mean.w)
    spread = sums.second * (1 / island.bodies)
    spread -= pack(at.x * at.x, at.y * at.y, at.x * at.y, cross(at, velocity))

    _weigh_acceleration(sim, island, sums, spread, size)
    if stands_free(island):
        down = sim.gravity + attraction(sim, size, sums.origin + at)
        island.slenderness = _slenderness(island, sums, spread, size, down)


@inline
def _weigh_acceleration(
    sim: Sim, island: Island, sums: Moments, spread: Lanes, size: float
) -> None:
    gyration = larger(spread.x + spread.y, size * size)
    sums.spin, sums.radius = spread.w / gyration, math.sqrt(2 * gyration)
    centrifugal = sums.spin**2 * sums.radius
    matters = island.supports == 0 or centrifugal > sim.typical_gravity
    island.whirls = matters and not (island.sandy or island.grip_sum)
    sim.any_whirls |= island.whirls

    felt = larger(length(sums.felt) / island.bodies, centrifugal)
    before, drum = sums.lasting, sim.bodies[sums.largest]
    if holds(drum, sums):  # and turns with it, which is no blow
        before = larger(before, smaller(centrifugal, drum.angular_velocity**2 * sums.radius))
    sums.lasting = lasting_acceleration(sim, island, felt, before, size)
    frequency = frequency_under(sim, sums.lasting, size)
    island.frequency_sum = larger(island.frequency_sum, island.bodies * frequency)
    island.top_frequency = larger(island.top_frequency, frequency)


@inline
def _slenderness(island: Island, sums: Moments, spread: Lanes, size: float, down: Vec) -> float:
    upright = spread.x * down.x**2 + spread.y * down.y**2 + 2 * spread.z * down.x * down.y
    if not upright > 0:
        return 0.0
    rows = math.sqrt(12 * upright / dot(down, down)) / size
    base = vec(sums.base.x + sums.base.z, sums.base.y + sums.base.w)  # infinite if not poised
    width = larger(smaller(island.bodies / rows, length(base) / size), 1.0)
    return rows * math.sqrt(island.bodies / width**3)
