"""Find the islands of touching bodies, and choose how many substeps each one gets."""

import math

from tumble._engine.plane import length
from tumble._engine.state import DYNAMIC, Island, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller

LEVELS = 16
# Substeps for each √(size/g) of time. Stacks of flat faces show their sag more than heaps of discs.
_ROUND_SUBSTEPS, _FLAT_SUBSTEPS = 54.0, 72.0
# Contacts × substeps that an island may spend beyond its basic need.
_SMALL_BUDGET = 1000.0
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
def find_islands(state: State) -> int:
    """Returns a bit for each level in use."""
    islands, bodies = state.islands, state.bodies
    islands.count = state.awake.count
    for slot in range(islands.count):
        island = islands[slot]
        island.parent, island.restless = slot, False
        island.bodies = island.contacts = island.supports = island.level = 0
        island.heaviest = island.tempo_sum = island.fastest_tempo = island.speed_drop = 0.0
        island.lightest = math.inf
    if state.links.count == 0:
        return 0

    for link in state.links:
        a, b = bodies[link.a], bodies[link.b]
        if a.kind != DYNAMIC:
            a, b = b, a
        link.island = a.slot
        islands[a.slot].contacts += 1
        if b.kind == DYNAMIC:
            # The lower slot is the root, so the pass below meets every root first.
            one, other = _root(state, a.slot), _root(state, b.slot)
            islands[max(one, other)].parent = min(one, other)
        else:
            islands[a.slot].supports += 1
            islands[a.slot].restless |= b.awake

    gravity = length(state.gravity)
    for slot in range(islands.count):
        body, member = bodies[state.awake[slot]], islands[slot]
        member.parent = islands[member.parent].parent
        island = islands[member.parent]
        if member.parent != slot:
            island.contacts += member.contacts
            island.supports += member.supports
            island.restless |= member.restless
        tempo = (_FLAT_SUBSTEPS if body.reach > 0 else _ROUND_SUBSTEPS) / math.sqrt(body.size)
        pushed = length(body.force + body.step_force) * body.inverse_mass
        island.bodies += 1
        island.tempo_sum += tempo * math.sqrt(gravity)
        island.level = max(island.level, body.level)
        island.fastest_tempo = larger(island.fastest_tempo, tempo * math.sqrt(gravity + pushed))
        island.heaviest = larger(island.heaviest, body.mass)
        island.lightest = smaller(island.lightest, body.mass)

    levels = 0
    for slot in range(islands.count):
        island = islands[slot]
        if island.parent == slot:
            island.level = _choose_level(island, state.pace) if island.contacts else 0
            levels |= (island.contacts > 0) << island.level
        island.level = bodies[state.awake[slot]].level = islands[island.parent].level
    return levels


@inline
def _choose_level(island: Island, pace: float) -> int:
    """Contacts stiffen with the substeps. Every island gets enough for its typical body.

    Small ones can afford more: for their smallest body, for their height, and for a heavy body
    that rests on a light one.
    """
    basic = pace * island.tempo_sum / island.bodies
    finest = larger(pace * island.fastest_tempo, 2.0)
    height = island.bodies / larger(island.supports, 1.0)
    tall = smaller(finest * larger(2.5, 0.5 * height), _SMALL_BUDGET / island.contacts)
    uneven = finest * 0.5 * math.sqrt(island.heaviest / island.lightest)
    wanted = larger(larger(basic, tall), smaller(uneven, _UNEVEN_BUDGET / island.contacts))
    level = 0
    while level < LEVELS - 1 and substeps_at(level) < wanted:
        level += 1
    # A change of stiffness shakes an island, so a need that hovers at a threshold keeps its level.
    if level == island.level - 1 and wanted > 0.8 * substeps_at(level) > basic:
        return island.level
    return level
