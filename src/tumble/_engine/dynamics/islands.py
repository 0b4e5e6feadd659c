"""Find the islands of touching bodies, and give each its substep group."""

import math

from tumble._engine.constraints.junctions import split_of
from tumble._engine.dynamics.girders import measure_frames
from tumble._engine.dynamics.handover import forget_spikes, island_of
from tumble._engine.dynamics.joint_frequencies import note_joint_frequency
from tumble._engine.dynamics.moments import measure_piles
from tumble._engine.dynamics.nets import weigh_catches
from tumble._engine.dynamics.pallets import find_pallets
from tumble._engine.dynamics.presses import weigh_presses
from tumble._engine.dynamics.structures import weigh_structures
from tumble._engine.island_kinds import is_braced_frame
from tumble._engine.plane import extent
from tumble._engine.policy import (
    choose_substep_group,
    demand_of,
    is_catching,
    is_clashing,
    is_laden,
    is_moving,
    is_pressing,
    is_rushing,
    is_sliding,
    pile_frequency,
    suits_direct,
)
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import DYNAMIC, NONE, STATIC, Body
from tumble._engine.types.direct import FEW_BODIES, MOST_DIRECT
from tumble._engine.types.scratch import (
    ANGLE_CONSTRAINT,
    ONE_POINT,
    POINT_CONSTRAINT,
    TWO_POINTS,
)
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import SAND_GROUP
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller
from tumble._jit.memory import clear, prefetch
from tumble._jit.parts import part_of
from tumble._jit.rows import append

_has_piles = PILES.is_loaded


@kernel
def find_islands(sim: Sim) -> int:
    """Returns a bit for each substep group in use."""
    sim.islands.count, sim.direct_islands.count = sim.awake.count, 0
    for slot in range(sim.planned, sim.awake.count):  # just woken
        start_island(sim, sim.bodies[sim.awake[slot]], slot)
    sim.pile_frequency, sim.any_pallets, sim.is_clashing = 0.0, False, False
    sim.pinching.count, sim.on_pallets.count, sim.any_laden, sim.any_whirls = 0, 0, False, False
    if not (sim.solved.count or sim.bed.active):
        return 0
    solved = sim.solved
    for index in range(solved.count):
        soon = sim.refs[solved[min(index + 16, solved.count - 1)]]
        prefetch(sim.islands[max(soon.slot_a, soon.slot_b)], 1)
        _unite(sim, solved[index])
    for contact in sim.shape_contacts:
        body = sim.bodies[contact.body]
        if body.awake and body.kind != STATIC:
            island = sim.islands[body.slot]
            island.sandy, island.refs = True, island.refs + 1
            island.demand += demand_of(ONE_POINT)
            island.sand_weight += contact.weight
    _add_up(sim)
    if sim.islands.count > FEW_BODIES and sim.solved.count > FEW_BODIES // 2:
        measure_piles(sim)
    sim.any_pallets = sim.on_pallets.count > 0 and _has_piles() and find_pallets(sim)
    # Without contacts, only a mesh is weighed, and that has many joints.
    if sim.constraints.count > (0 if sim.active.count or sim.bed.active else 2 * FEW_BODIES):
        _weigh_mechanisms(sim)
    return _assign_groups(sim)


@inline
def _weigh_mechanisms(sim: Sim) -> None:
    laden = pressing = catching = measured = False
    for slot in range(sim.islands.count):
        island = sim.islands[slot]
        if island.parent == slot and island.jointed:
            if is_braced_frame(island) and not measured:
                measure_frames(sim)
                measured = True
            laden, pressing = laden or is_laden(island), pressing or is_pressing(sim, island)
            catching |= is_catching(island)
    sim.any_laden = laden or catching
    if catching:
        weigh_catches(sim)
    if laden:
        weigh_structures(sim)
    if pressing:
        weigh_presses(sim)


@inline
def start_island(sim: Sim, body: Body, slot: int) -> None:
    """Each body begins a tick as an island of its own."""
    island, gravity = sim.islands[slot], sim.typical_gravity * larger(abs(1 - body.buoyancy), 1.0)
    clear(island)
    island.parent, island.substep_group, island.block, island.bodies = (
        slot,
        body.substep_group,
        NONE,
        1,
    )
    island.dynamic, island.jointed = body.kind == DYNAMIC, body.joint_count > 0
    island.mass = island.heaviest = island.lightest = body.mass
    if sim.has_junctions and island.jointed:
        island.lightest /= split_of(body)
    island.jointed_bodies, island.crowded = island.jointed, sim.time < body.crowded_until
    island.needs_doubles = not _fits_singles(body)
    island.joint_frequency = abs(body.angular_velocity) * island.jointed
    island.moving, island.rushing = is_moving(sim, body), is_rushing(sim, body.velocity, body.size)
    island.arrivals = island.moving and not body.direct
    pushed = extent(body.force + body.step_force)
    island.coasts = body.coasting and not pushed and _feels_only_gravity(sim, body)
    island.frequency_sum = island.top_frequency = math.sqrt(gravity / body.size)
    if sim.has_floor:
        island.grip_sum = body.floor_friction / body.size
        island.stirred = is_sliding(sim, body)
    blown = body.drag_rate * body.held
    if pushed or blown:
        pull = gravity + pushed / body.mass + blown * extent(sim.wind - body.velocity)
        island.frequency_sum = island.top_frequency = math.sqrt(pull / body.size)
        island.shoved = pushed > body.mass * (gravity + body.floor_friction)


@inline
def _feels_only_gravity(sim: Sim, body: Body) -> bool:
    air = body.linear_drag + body.quadratic_drag + abs(body.buoyancy)
    return (
        air + abs(body.torque) + abs(body.step_torque) + sim.attractors.count + sim.has_surroundings
        == 0
    )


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
def _unite(sim: Sim, place: int) -> None:
    ref = sim.refs[place]
    islands, low, high = sim.islands, min(ref.slot_a, ref.slot_b), max(ref.slot_a, ref.slot_b)
    island = islands[high]
    island.refs += 1
    island.demand += demand_of(ref.kind)
    of_contact = ONE_POINT <= ref.kind <= TWO_POINTS
    island.inner_contacts += of_contact & (low != NONE)
    island.links += (low != NONE) & (not of_contact) & (ref.kind != ANGLE_CONSTRAINT)
    island.pins += ref.kind == POINT_CONSTRAINT
    island.conveyed |= of_contact & ref.conveys
    if of_contact:
        island.contacts, island.load = island.contacts + 1, island.load + ref.strain
        island.clash = larger(island.clash, ref.clash)
        island.meshes, island.heaps = island.meshes + ref.meshes, island.heaps + ref.heaps
        if ref.pinches:
            append(sim.pinching, place)
        if ref.on_pallet:
            append(sim.on_pallets, place)
        if low != NONE and ref.strain:
            island.pressed += 1
            islands[low].pressed += 1
        if island.grip_sum:
            contact = sim.contacts[ref.source]
            island.sunk |= contact.manifold.separation < -sim.tolerance * contact.size
    if low == NONE:
        island.supports += 1
        island.restless |= ref.moving_scenery
    elif islands[low].parent != island.parent:
        # The lower slot is the root, so a pass in order meets every root first.
        one, other = _root(sim, low), _root(sim, high)
        islands[max(one, other)].parent = min(one, other)
    if ref.sets_frequency and _has_piles():
        note_joint_frequency(sim, ref, island)


@inline
def _add_up(sim: Sim) -> None:
    """Gather the totals at each root."""
    islands = sim.islands
    for slot in range(islands.count):
        member = islands[slot]
        member.parent = islands[member.parent].parent
        if member.parent == slot:
            continue
        island = islands[member.parent]
        island.bodies += 1
        island.refs += member.refs
        island.demand += member.demand
        island.supports += member.supports
        island.inner_contacts += member.inner_contacts
        island.crowded |= member.crowded
        island.conveyed |= member.conveyed
        island.motored |= member.motored
        island.coasts &= member.coasts
        island.moving += member.moving
        island.arrivals += member.arrivals
        island.rushing += member.rushing
        island.stirred |= member.stirred
        island.sunk |= member.sunk
        island.shoved |= member.shoved
        island.contacts += member.contacts
        island.load += member.load
        island.pressed = max(island.pressed, member.pressed)
        island.mass += member.mass
        island.welds += member.welds
        island.rods += member.rods
        island.pins += member.pins
        island.meshes += member.meshes
        island.heaps += member.heaps
        island.links += member.links
        island.jointed_bodies += member.jointed_bodies
        island.restless |= member.restless
        island.jointed |= member.jointed
        island.sandy |= member.sandy
        island.sand_weight += member.sand_weight
        island.needs_doubles |= member.needs_doubles
        island.substep_group = max(island.substep_group, member.substep_group)
        island.frequency_sum += member.frequency_sum
        island.grip_sum += member.grip_sum
        island.top_frequency = larger(island.top_frequency, member.top_frequency)
        island.joint_frequency = larger(island.joint_frequency, member.joint_frequency)
        island.spring_frequency = larger(island.spring_frequency, member.spring_frequency)
        island.clash = larger(island.clash, member.clash)
        island.drive = larger(island.drive, member.drive)
        island.heaviest = larger(island.heaviest, member.heaviest)
        island.lightest = smaller(island.lightest, member.lightest)


@inline
def _assign_groups(sim: Sim) -> int:
    used, sim.bed.body_rank = sim.bed.active << SAND_GROUP, NONE
    clear(sim.substep_groups[SAND_GROUP])
    drops = handed_over = False
    for slot in range(sim.islands.count):
        island = sim.islands[slot]
        if island.parent != slot:
            island.substep_group = sim.islands[island.parent].substep_group
            continue
        island.coasts &= island.supports + island.inner_contacts == 0 and not island.sandy
        if island.coasts:  # in free fall as one, so free flight is exact
            island.refs, drops = 0, True
        island.direct = island.refs > 0 and island.dynamic and suits_direct(sim, island)
        if island.direct:
            append(sim.direct_islands, sim.awake[slot])
            sim.in_rows += island.bodies * (island.grip_sum > 0 or island.bodies > MOST_DIRECT)
            island.refs, drops = 0, True
        solved = island.refs > 0
        handed_over |= solved and sim.bodies[sim.awake[slot]].direct
        island.substep_group = choose_substep_group(sim, island) if solved and island.dynamic else 0
        if island.sandy:
            if island.dynamic and (island.jointed or island.inner_contacts):
                sim.bed.body_rank = max(sim.bed.body_rank, island.substep_group)
            island.substep_group = SAND_GROUP
        if solved and island.dynamic and not island.sandy:
            sim.is_clashing |= is_clashing(sim, island)
            frequency = pile_frequency(sim, island)
            if frequency > sim.pile_frequency:
                sim.pile_frequency = frequency
                sim.finest_pile = sim.bodies[sim.awake[slot]].position
        if solved:
            group = sim.substep_groups[island.substep_group]
            if not used >> island.substep_group & 1:
                clear(group)
            used |= 1 << island.substep_group
            group.bodies += island.bodies
            group.refs += island.refs
            group.needs_doubles |= island.needs_doubles or island.heaviest > 1e5 * island.lightest
    if used and drops:
        drop_other_refs(sim)
    if handed_over:
        forget_spikes(sim)
    return used


@part_of(PILES)
def drop_other_refs(sim: Sim) -> None:
    """Leave those of the vector solver's islands."""
    kept = 0
    for place in sim.solved:
        ref = sim.refs[place]
        sim.solved[kept] = place
        kept += island_of(sim, ref).refs > 0
    sim.solved.count = kept
