"""Find the islands of touching bodies, and give each its substep group."""

import math

from tumble._engine.dynamics.joint_frequencies import note_joint_frequency
from tumble._engine.plane import extent
from tumble._engine.policy import SAND_GROUP, choose_substep_group, demand_of, substeps_at
from tumble._engine.types.scratch import ONE_POINT, ConstraintRef
from tumble._engine.types.state import DYNAMIC, NONE, STATIC, Body, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller
from tumble._jit.memory import clear, prefetch


@kernel
def find_islands(state: State) -> int:
    """Returns a bit for each substep group in use."""
    state.islands.count = state.awake.count
    for slot in range(state.planned, state.awake.count):  # just woken
        start_island(state, state.bodies[state.awake[slot]], slot)
    if not (state.solved.count or state.bed.active):
        return 0
    solved = state.solved
    for index in range(solved.count):
        soon = state.refs[solved[min(index + 16, solved.count - 1)]]
        prefetch(state.islands[max(soon.slot_a, soon.slot_b)], 1)
        _unite(state, state.refs[solved[index]])
    for contact in state.shape_contacts:
        body = state.bodies[contact.body]
        if body.awake and body.kind != STATIC:
            state.islands[body.slot].sandy = True
            state.islands[body.slot].refs += 1
            state.islands[body.slot].demand += demand_of(ONE_POINT)
    return _assign_groups(state, _add_up(state))


@inline
def start_island(state: State, body: Body, slot: int) -> None:
    """Each body begins a tick as an island of its own."""
    island, gravity = state.islands[slot], state.typical_gravity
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
def _root(state: State, slot: int) -> int:
    islands = state.islands
    while islands[slot].parent != slot:
        islands[slot].parent = islands[islands[slot].parent].parent
        slot = islands[slot].parent
    return slot


@inline
def _unite(state: State, ref: ConstraintRef) -> None:
    islands, low, high = state.islands, min(ref.slot_a, ref.slot_b), max(ref.slot_a, ref.slot_b)
    island = islands[high]
    island.refs += 1
    island.demand += demand_of(ref.kind)
    if low == NONE:
        island.supports += 1
        island.restless |= ref.moving_scenery
    elif islands[low].parent != island.parent:
        # The lower slot is the root, so a pass in order meets every root first.
        one, other = _root(state, low), _root(state, high)
        islands[max(one, other)].parent = min(one, other)
    if ref.sets_frequency:
        note_joint_frequency(state, ref, island)


@inline
def _add_up(state: State) -> int:
    """Gather the totals at each root. Returns how many islands the solver will take."""
    islands, solved_islands = state.islands, 0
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
def _assign_groups(state: State, solved_islands: int) -> int:
    used, state.bed.joint_substeps = state.bed.active << SAND_GROUP, 0
    clear(state.substep_groups[SAND_GROUP])
    for slot in range(state.islands.count):
        island = state.islands[slot]
        if island.parent != slot:
            island.substep_group = state.islands[island.parent].substep_group
            continue
        solved = island.refs > 0
        island.substep_group = (
            choose_substep_group(state, island, solved_islands) if solved and island.dynamic else 0
        )
        if island.sandy:
            if island.jointed and island.dynamic:
                state.bed.joint_substeps = max(
                    state.bed.joint_substeps, substeps_at(island.substep_group)
                )
            island.substep_group = SAND_GROUP
        if solved:
            group = state.substep_groups[island.substep_group]
            if not used >> island.substep_group & 1:
                clear(group)
            used |= 1 << island.substep_group
            group.bodies += island.bodies
            group.refs += island.refs
            group.needs_doubles |= island.needs_doubles or island.heaviest > 1e5 * island.lightest
    return used
