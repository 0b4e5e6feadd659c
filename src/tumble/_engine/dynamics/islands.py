"""Find the islands of touching bodies, and give each its level."""

import math

from tumble._engine.dynamics.joint_frequencies import note_joint_tempo
from tumble._engine.plane import extent
from tumble._engine.policy import SAND_LEVEL, choose_level, demand_of, substeps_at
from tumble._engine.types.scratch import ONE_POINT, Link
from tumble._engine.types.state import DYNAMIC, NONE, STATIC, Body, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller
from tumble._jit.memory import clear, prefetch


@kernel
def find_islands(state: State) -> int:
    """Returns a bit for each level in use."""
    state.islands.count = state.awake.count
    for slot in range(state.planned, state.awake.count):  # just woken
        start_island(state, state.bodies[state.awake[slot]], slot)
    if not (state.solved.count or state.bed.active):
        return 0
    solved = state.solved
    for index in range(solved.count):
        soon = state.links[solved[min(index + 16, solved.count - 1)]]
        prefetch(state.islands[max(soon.slot_a, soon.slot_b)], 1)
        _unite(state, state.links[solved[index]])
    for touch in state.touches:
        body = state.bodies[touch.body]
        if body.awake and body.kind != STATIC:
            state.islands[body.slot].sandy = True
            state.islands[body.slot].links += 1
            state.islands[body.slot].demand += demand_of(ONE_POINT)
    return _assign_levels(state, _add_up(state))


@inline
def start_island(state: State, body: Body, slot: int) -> None:
    """Each body begins a tick as an island of its own."""
    island, gravity = state.islands[slot], state.typical_gravity
    clear(island)
    island.parent, island.level, island.block, island.bodies = slot, body.level, NONE, 1
    island.dynamic, island.jointed = body.kind == DYNAMIC, body.joint_count > 0
    island.heaviest = island.lightest = body.mass
    island.needs_doubles = not _fits_singles(body)
    island.joint_tempo = abs(body.angular_velocity) * island.jointed
    pushed = extent(body.force + body.step_force)
    island.tempo_sum = island.fastest_tempo = math.sqrt(gravity / body.size)
    if pushed:
        island.fastest_tempo = math.sqrt((gravity + pushed / body.mass) / body.size)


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
def _unite(state: State, link: Link) -> None:
    islands, low, high = state.islands, min(link.slot_a, link.slot_b), max(link.slot_a, link.slot_b)
    island = islands[high]
    island.links += 1
    island.demand += demand_of(link.kind)
    if low == NONE:
        island.supports += 1
        island.restless |= link.stirs
    elif islands[low].parent != island.parent:
        # The lower slot is the root, so a pass in order meets every root first.
        one, other = _root(state, low), _root(state, high)
        islands[max(one, other)].parent = min(one, other)
    if link.sets_tempo:
        note_joint_tempo(state, link, island)


@inline
def _add_up(state: State) -> int:
    """Gather the totals at each root. Returns how many islands the solver will take."""
    islands, linked = state.islands, 0
    for slot in range(islands.count):
        member = islands[slot]
        member.parent = islands[member.parent].parent
        if member.parent == slot:
            linked += member.links > 0
            continue
        island = islands[member.parent]
        linked += (island.links == 0) & (member.links > 0)
        island.bodies += 1
        island.links += member.links
        island.demand += member.demand
        island.supports += member.supports
        island.welds += member.welds
        island.restless |= member.restless
        island.jointed |= member.jointed
        island.sandy |= member.sandy
        island.needs_doubles |= member.needs_doubles
        island.level = max(island.level, member.level)
        island.tempo_sum += member.tempo_sum
        island.fastest_tempo = larger(island.fastest_tempo, member.fastest_tempo)
        island.joint_tempo = larger(island.joint_tempo, member.joint_tempo)
        island.spring_tempo = larger(island.spring_tempo, member.spring_tempo)
        island.heaviest = larger(island.heaviest, member.heaviest)
        island.lightest = smaller(island.lightest, member.lightest)
    return linked


@inline
def _assign_levels(state: State, linked: int) -> int:
    used, state.bed.joint_substeps = state.bed.active << SAND_LEVEL, 0
    clear(state.levels[SAND_LEVEL])
    for slot in range(state.islands.count):
        island = state.islands[slot]
        if island.parent != slot:
            island.level = state.islands[island.parent].level
            continue
        solved = island.links > 0
        island.level = choose_level(state, island, linked) if solved and island.dynamic else 0
        if island.sandy:
            if island.jointed and island.dynamic:
                state.bed.joint_substeps = max(state.bed.joint_substeps, substeps_at(island.level))
            island.level = SAND_LEVEL
        if solved:
            level = state.levels[island.level]
            if not used >> island.level & 1:
                clear(level)
            used |= 1 << island.level
            level.bodies += island.bodies
            level.links += island.links
            level.needs_doubles |= island.needs_doubles or island.heaviest > 1e5 * island.lightest
    return used
