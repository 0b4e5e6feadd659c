"""Find the islands of touching bodies, and give each its substep group."""

import math

from tumble._engine.dynamics.joint_frequencies import note_joint_frequency
from tumble._engine.plane import extent
from tumble._engine.policy import choose_substep_group, demand_of, substeps_at
from tumble._engine.types.data import DYNAMIC, NONE, STATIC, Body
from tumble._engine.types.scratch import ONE_POINT, ConstraintRef
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import SAND_GROUP
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller
from tumble._jit.memory import clear, prefetch


@kernel
def find_islands(sim: Sim) -> int:
    """Returns a bit for each substep group in use."""
    sim.islands.count = sim.awake.count
    for slot in range(sim.planned, sim.awake.count):  # just woken
        start_island(sim, sim.bodies[sim.awake[slot]], slot)
    if not (sim.solved.count or sim.bed.active):
        return 0
    solved = sim.solved
    for index in range(solved.count):
        soon = sim.refs[solved[min(index + 16, solved.count - 1)]]
        prefetch(sim.islands[max(soon.slot_a, soon.slot_b)], 1)
        _unite(sim, sim.refs[solved[index]])
    for contact in sim.shape_contacts:
        body = sim.bodies[contact.body]
        if body.awake and body.kind != STATIC:
            sim.islands[body.slot].sandy = True
            sim.islands[body.slot].refs += 1
            sim.islands[body.slot].demand += demand_of(ONE_POINT)
    return _assign_groups(sim, _add_up(sim))


@inline
def start_island(sim: Sim, body: Body, slot: int) -> None:
    """Each body begins a tick as an island of its own."""
    island, gravity = sim.islands[slot], sim.typical_gravity
    clear(island)
    island.parent, island.substep_group, island.block, island.bodies = (
        slot,
        body.substep_group,
        NONE,
        1,
    )
    island.dynamic, island.jointed = body.kind == DYNAMIC, body.joint_count > 0
    island.heaviest = island.lightest = body.mass
    island.needs_doubles = not _fits_singles(body)
    island.joint_frequency = abs(body.angular_velocity) * island.jointed
    pushed = extent(body.force + body.step_force)
    island.frequency_sum = island.top_frequency = math.sqrt(gravity / body.size)
    if pushed:
        island.top_frequency = math.sqrt((gravity + pushed / body.mass) / body.size)


@inline
def _fits_singles(body: Body) -> bool:
    """With room for the solver to square them."""
    sizes = 1e-12 < body.mass < 1e12 and 1e-6 < body.size < 1e6 and 1e-18 < body.inertia < 1e18
    return sizes and extent(body.velocity) < 1e4 * body.size


@inline
def _root(sim: Sim, slot: int) -> int:
    islands = sim.islands
    while islands[slot].parent != slot:
        islands[slot].parent = islands[islands[slot].parent].parent
        slot = islands[slot].parent
    return slot


@inline
def _unite(sim: Sim, ref: ConstraintRef) -> None:
    islands, low, high = sim.islands, min(ref.slot_a, ref.slot_b), max(ref.slot_a, ref.slot_b)
    island = islands[high]
    island.refs += 1
    island.demand += demand_of(ref.kind)
    if low == NONE:
        island.supports += 1
        island.restless |= ref.moving_scenery
    elif islands[low].parent != island.parent:
        # The lower slot is the root, so a pass in order meets every root first.
        one, other = _root(sim, low), _root(sim, high)
        islands[max(one, other)].parent = min(one, other)
    if ref.sets_frequency:
        note_joint_frequency(sim, ref, island)


@inline
def _add_up(sim: Sim) -> int:
    """Gather the totals at each root. Returns how many islands the solver will take."""
    islands, solved_islands = sim.islands, 0
    for slot in range(islands.count):
        member = islands[slot]
        member.parent = islands[member.parent].parent
        if member.parent == slot:
            solved_islands += member.refs > 0
            continue
        island = islands[member.parent]
        solved_islands += (island.refs == 0) & (member.refs > 0)
        island.bodies += 1
        island.refs += member.refs
        island.demand += member.demand
        island.supports += member.supports
        island.welds += member.welds
        island.restless |= member.restless
        island.jointed |= member.jointed
        island.sandy |= member.sandy
        island.needs_doubles |= member.needs_doubles
        island.substep_group = max(island.substep_group, member.substep_group)
        island.frequency_sum += member.frequency_sum
        island.top_frequency = larger(island.top_frequency, member.top_frequency)
        island.joint_frequency = larger(island.joint_frequency, member.joint_frequency)
        island.spring_frequency = larger(island.spring_frequency, member.spring_frequency)
        island.heaviest = larger(island.heaviest, member.heaviest)
        island.lightest = smaller(island.lightest, member.lightest)
    return solved_islands


@inline
def _assign_groups(sim: Sim, solved_islands: int) -> int:
    used, sim.bed.joint_substeps = sim.bed.active << SAND_GROUP, 0
    clear(sim.substep_groups[SAND_GROUP])
    for slot in range(sim.islands.count):
        island = sim.islands[slot]
        if island.parent != slot:
            island.substep_group = sim.islands[island.parent].substep_group
            continue
        solved = island.refs > 0
        island.substep_group = (
            choose_substep_group(sim, island, solved_islands) if solved and island.dynamic else 0
        )
        if island.sandy:
            if island.jointed and island.dynamic:
                sim.bed.joint_substeps = max(
                    sim.bed.joint_substeps, substeps_at(island.substep_group)
                )
            island.substep_group = SAND_GROUP
        if solved:
            group = sim.substep_groups[island.substep_group]
            if not used >> island.substep_group & 1:
                clear(group)
            used |= 1 << island.substep_group
            group.bodies += island.bodies
            group.refs += island.refs
            group.needs_doubles |= island.needs_doubles or island.heaviest > 1e5 * island.lightest
    return used
