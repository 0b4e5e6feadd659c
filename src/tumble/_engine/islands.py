"""Find the islands of touching bodies, and choose how many substeps each one gets."""

import math

from tumble._engine.plane import extent, length
from tumble._engine.solver.lines import response
from tumble._engine.solver.rows import Link
from tumble._engine.state import ANGLE, DISTANCE, DYNAMIC, EQUAL, SPRING, Island, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller
from tumble._jit.rows import Table

LEVELS = 16
SAND_LEVEL = LEVELS
"""Islands that touch grains are solved with them, in their substeps."""
# Substeps for each √(size/g) of time. Stacks of flat faces show their sag more than heaps of discs.
_ROUND_SUBSTEPS, _FLAT_SUBSTEPS, _JOINTED_SUBSTEPS = 54.0, 72.0, 68.0
_SUBSTEPS_PER_RADIAN = 40.0  # of a joint's swing or a spring's ringing
_FINE_JOINT_SUBSTEPS = 32.0
# Contacts × substeps that an island may spend beyond its basic need.
_SMALL_BUDGET = 1000.0  # shared out once there are more than a few islands
_UNEVEN_BUDGET = 30_000.0


@inline
def substeps_at(level: int) -> int:
    """3, 4, 6, 8, 12, 16... Few levels, so that many islands share their batches."""
    return (3 + (level & 1)) << (level >> 1)


@inline
def _root(state: State, slot: int) -> int:
    islands = state.islands
    while islands[slot].parent != slot:
        islands[slot].parent = islands[islands[slot].parent].parent
        slot = islands[slot].parent
    return slot


@kernel
def _unite(state: State, links: Table[Link]) -> None:
    islands = state.islands
    for link in links:
        a, b = state.bodies[link.a], state.bodies[link.b]
        if a.kind != DYNAMIC:
            a, b = b, a
        link.island = a.slot
        islands[a.slot].contacts += 1
        if b.kind == DYNAMIC:
            # The lower slot is the root, so a pass in order meets every root first.
            one, other = _root(state, a.slot), _root(state, b.slot)
            islands[max(one, other)].parent = min(one, other)
        else:
            islands[a.slot].supports += 1
            islands[a.slot].restless |= b.awake


@kernel
def _note_joint_tempos(state: State) -> None:
    """How fast rods swing round, and how fast springs ring."""
    for link in state.line_links:
        line, a, b = state.constraints[link.source], state.bodies[link.a], state.bodies[link.b]
        island = state.islands[link.island]
        island.welds += line.kind == ANGLE and line.role == EQUAL
        if line.kind == DISTANCE:
            swing = length(b.velocity - a.velocity) / larger(line.target, smaller(a.size, b.size))
            island.joint_tempo = larger(island.joint_tempo, swing)
        if line.role == SPRING:
            gives = response(line, a, b)
            ring = larger(math.sqrt(line.stiffness * gives), 0.25 * line.damping * gives)
            island.spring_tempo = larger(island.spring_tempo, ring)


@kernel
def find_islands(state: State) -> int:
    """Returns a bit for each level in use."""
    islands, bodies = state.islands, state.bodies
    islands.count = state.awake.count
    for slot in range(islands.count):
        island = islands[slot]
        island.parent, island.restless, island.jointed, island.sandy = slot, False, False, False
        island.joint_tempo = island.spring_tempo = 0.0
        island.bodies = island.contacts = island.supports = island.level = island.welds = 0
        island.heaviest = island.tempo_sum = island.fastest_tempo = island.speed_drop = 0.0
        island.lightest = math.inf
    if (
        state.links.count + state.pin_links.count + state.line_links.count + state.touches.count
        == 0
    ):
        return 0
    _unite(state, state.links)
    _unite(state, state.pin_links)
    _unite(state, state.line_links)
    _note_joint_tempos(state)
    for touch in state.touches:
        body = bodies[touch.body]
        if body.kind == DYNAMIC and body.awake:
            islands[body.slot].sandy, islands[body.slot].contacts = (
                True,
                islands[body.slot].contacts + 1,
            )

    gravity, linked = state.typical_gravity, 0
    root_gravity = math.sqrt(gravity)
    for slot in range(islands.count):
        body, member = bodies[state.awake[slot]], islands[slot]
        member.parent = islands[member.parent].parent
        island = islands[member.parent]
        if member.parent != slot:
            island.contacts += member.contacts
            island.supports += member.supports
            island.restless |= member.restless
            island.welds += member.welds
            island.sandy |= member.sandy
            island.joint_tempo = larger(island.joint_tempo, member.joint_tempo)
            island.spring_tempo = larger(island.spring_tempo, member.spring_tempo)
        else:
            linked += body.pair_count + body.joint_count > 0
        if body.joint_count:
            island.jointed = True
            island.joint_tempo = larger(island.joint_tempo, abs(body.angular_velocity))
        tempo = (
            _JOINTED_SUBSTEPS
            if body.joint_count
            else _FLAT_SUBSTEPS
            if body.reach > 0
            else _ROUND_SUBSTEPS
        )
        tempo /= math.sqrt(body.size)
        pushed = extent(body.force + body.step_force) * body.inverse_mass
        island.bodies += 1
        island.tempo_sum += tempo * root_gravity
        island.level = max(island.level, body.level)
        island.fastest_tempo = larger(
            island.fastest_tempo, tempo * (math.sqrt(gravity + pushed) if pushed else root_gravity)
        )
        island.heaviest = larger(island.heaviest, body.mass)
        island.lightest = smaller(island.lightest, body.mass)

    levels, budget = 0, larger(_SMALL_BUDGET / max(1.0, linked / 4), 12.0)
    for slot in range(islands.count):
        island = islands[slot]
        if island.parent == slot:
            island.level = _choose_level(island, state.pace, budget) if island.contacts else 0
            levels |= (island.contacts > 0 and not island.sandy) << island.level
        root = islands[island.parent]
        island.level = SAND_LEVEL if root.sandy else root.level
        bodies[state.awake[slot]].level = 0 if root.sandy else root.level
    return levels


@kernel
def longest_substep_in_sand(state: State) -> float:
    """Joints that share the sand's substeps need them as short as they would have had alone."""
    substeps = 0
    for slot in range(state.islands.count):
        island = state.islands[slot]
        if island.parent == slot and island.sandy and island.jointed:
            level = min(_choose_level(island, state.pace, _SMALL_BUDGET), LEVELS - 1)
            substeps = max(substeps, substeps_at(level))
    return state.pace / substeps if substeps else math.inf


@inline
def _choose_level(island: Island, pace: float, budget: float) -> int:
    """Contacts stiffen with the substeps. Every island gets enough for its typical body.

    Small ones can afford more: for their smallest body, their height, their joints and springs,
    and a heavy body that rests on a light one.
    """
    basic = pace * island.tempo_sum / island.bodies
    finest = larger(pace * island.fastest_tempo, 2.0)
    height = island.bodies / larger(island.supports, 1.0)
    fine = finest * larger(2.5, 0.5 * height)
    if island.jointed:
        fine = larger(
            larger(fine, _FINE_JOINT_SUBSTEPS), _SUBSTEPS_PER_RADIAN * pace * island.joint_tempo
        )
    tall = smaller(fine, budget / island.contacts)
    uneven = finest * 0.5 * math.sqrt(island.heaviest / island.lightest)
    uneven = larger(uneven, _SUBSTEPS_PER_RADIAN * pace * island.spring_tempo)
    uneven = larger(uneven, finest * (island.welds / 5) ** 2)  # a beam sags as its length⁴
    wanted = larger(larger(basic, tall), smaller(uneven, _UNEVEN_BUDGET / island.contacts))
    level = 0
    while level < LEVELS - 1 and substeps_at(level) < wanted:
        level += 1
    # A change of stiffness shakes an island, so a need that hovers at a threshold keeps its level.
    if level == island.level - 1 and wanted > 0.8 * substeps_at(level) > basic:
        return island.level
    return level
