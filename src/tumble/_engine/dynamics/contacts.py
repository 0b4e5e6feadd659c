"""Bring each contact up to date, and choose between the contact solver and the impact stage."""

import math

from tumble._engine.collision.contact_graph import remove_contact
from tumble._engine.collision.filters import pair_belt_speed
from tumble._engine.collision.materials import special_value
from tumble._engine.collision.proxies import are_near
from tumble._engine.collision.recycle import follow_discs, recycle, sure_gap, watched_gap
from tumble._engine.dynamics.bounce import (
    bears_weight,
    closing_speed,
    deepest_point,
    is_dead,
    least_bounce,
    load_of,
    pressing,
    slip_speed,
)
from tumble._engine.dynamics.manifolds import find_manifold, is_hemmed_in, wraps
from tumble._engine.dynamics.pallets import is_on_pallet
from tumble._engine.dynamics.pinches import pinches
from tumble._engine.dynamics.refs import list_if_solved, note_ends
from tumble._engine.dynamics.sleep import wake
from tumble._engine.events import note_touching
from tumble._engine.periodic import bring_near, put_back
from tumble._engine.plane import dot, extent, length
from tumble._engine.policy import dwarfs, strain_of_load, strikes_calm_pile
from tumble._engine.runtime.parallel_for import parallel_for_pairs, partition
from tumble._engine.runtime.parts import SURFACES, TRACKS
from tumble._engine.tolerances import BODY_PENETRATION, MARGIN, SLOP, TOUCH, WALL_PENETRATION
from tumble._engine.types.data import DYNAMIC, HANDS_ON, Body, Contact
from tumble._engine.types.model import KINETIC_FRICTION, STATIC_FRICTION
from tumble._engine.types.scratch import (
    ASLEEP,
    ONE_POINT,
    PARTED,
    QUIET,
    TOUCHES,
    TWO_POINTS,
    UNSOLVED,
    Chunk,
    ConstraintRef,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller
from tumble._jit.memory import copy, prefetch
from tumble._jit.parts import part_of

_CREEP, _MOST_CREEP = 5e-3, 3e-2  # × √(g·size): soft contacts that slip no faster are at rest


@kernel
def update_contacts(sim: Sim) -> None:
    """Give each active contact its ref."""
    sim.solved.count = done = 0
    while done < sim.active.count:  # those of bodies that it wakes join the end
        parallel_for_pairs(sim, _look_at_contacts, partition(sim, done, sim.active.count, 256))
        done = _take_news(sim, done)
    sim.refs.count = done


@kernel
def _look_at_contacts(sim: Sim, chunk: Chunk) -> None:
    active, last = sim.active, chunk.end - 1
    for place in range(chunk.first, chunk.end):
        prefetch(sim.contacts[active[min(place + 28, last)]], 1)
        _prefetch_details(sim, sim.contacts[active[min(place + 14, last)]])
        contact, ref = sim.contacts[active[place]], sim.refs[place]
        a, b = sim.bodies[contact.a], sim.bodies[contact.b]
        ref.source, ref.a, ref.b = active[place], contact.a, contact.b
        if not (contact.alive and (contact.loaded or _stay_paired(sim, contact, place))):
            ref.news = PARTED
        elif not (a.awake or b.awake):
            # One that is made while its bodies are parked must be here when their turn comes.
            ref.kind, ref.clearance = UNSOLVED, math.inf
            ref.news = QUIET if sim.is_parked else ASLEEP
        else:
            home = bring_near(sim, a, b)
            ref.kind, ref.news, ref.clearance = UNSOLVED, QUIET, sure_gap(sim, contact, a, b)
            if ref.clearance == 0:
                _refresh(sim, contact, ref, a, b)
            elif ref.clearance > 1.5 * contact.size and not _boxes_meet(sim, contact):
                ref.news = PARTED
            put_back(sim, b, home)


@inline
def _stay_paired(sim: Sim, contact: Contact, place: int) -> bool:
    """Boxes that part often meet again soon, so they are seldom checked."""
    return (place + sim.ticks) & 7 != 0 or _boxes_meet(sim, contact)


@inline
def _boxes_meet(sim: Sim, contact: Contact) -> bool:
    return are_near(sim, sim.proxies[contact.shape_a], sim.proxies[contact.shape_b])


@inline
def _prefetch_news(sim: Sim, ref: ConstraintRef) -> None:
    prefetch(sim.contacts[ref.source], 1)
    prefetch(sim.edges[2 * ref.source], 1)
    prefetch(sim.bodies[ref.a], 7)
    prefetch(sim.bodies[ref.b], 7)


@inline
def _take_news(sim: Sim, first: int) -> int:
    """Drop the contacts that have parted or fallen asleep. Returns how many are left."""
    refs, kept, first_solved, wakes = sim.refs, first, sim.solved.count, False
    last = sim.active.count - 1
    for place in range(first, last + 1):
        ref, soon = refs[place], refs[min(place + 48, last)]
        if soon.news != QUIET:
            _prefetch_news(sim, soon)
        if ref.news != QUIET:
            contact = sim.contacts[ref.source]
            if ref.news == TOUCHES:
                note_touching(sim, contact, not contact.touching)
            else:
                if ref.news == PARTED and contact.alive:
                    remove_contact(sim, ref.source)
                contact.listed = False
                continue
        wakes |= ref.wakes & (ref.kind != UNSOLVED)
        if kept < place:
            sim.active[kept] = ref.source
            copy(ref, refs[kept])
        list_if_solved(sim, kept)
        kept += 1
    sim.active.count = kept
    for place in range(first_solved, sim.solved.count if wakes else 0):
        ref = refs[sim.solved[place]]
        if ref.wakes:
            wake(sim, ref.a)
            wake(sim, ref.b)
            note_ends(ref, sim.bodies[ref.a], sim.bodies[ref.b])
    return kept


@inline
def _refresh(sim: Sim, contact: Contact, ref: ConstraintRef, a: Body, b: Body) -> None:
    manifold = contact.manifold
    old_normal, old_count = manifold.normal, manifold.count
    if not (recycle(contact, a, b) if contact.recyclable else follow_discs(sim, contact, a, b)):
        find_manifold(sim, contact, a, b)
    solid = manifold.count > 0 and not (contact.sensor or contact.passing)
    contact.solved = solid and _suits_solver(sim, contact, a, b)
    carry_forces(contact, contact.solved, old_normal, old_count)
    touches = _touches(contact, solid) or (manifold.curved and is_handed_on(contact))
    if contact.one_way and touches and not (contact.touching or contact.loaded or contact.sensor):
        touches = _deepest_closing(contact, a, b) >= 0  # or it is only coming out of the top
    ref.news = QUIET if touches == contact.touching else TOUCHES
    if contact.solved:
        if contact.restitution > 0:
            forgive_overlap(sim, contact)
        if sim.has_special_surfaces:
            choose_friction(sim, contact)
        note_ends(ref, a, b)
        ref.strain = strain_of_load(
            sim, (contact.force1 + contact.force2) * larger(a.inverse_mass, b.inverse_mass)
        )
        ref.clash, ref.meshes, ref.heaps = 0.0, False, False
        if a.joint_count and b.joint_count:
            passing = extent(a.velocity - b.velocity)
            rim = smaller(abs(a.angular_velocity) * a.reach, abs(b.angular_velocity) * b.reach)
            ref.clash, ref.meshes = passing / contact.size, contact.has_twins and 4 * passing < rim
            ref.heaps = not (dwarfs(a, b) or dwarfs(b, a))
        ref.conveys = contact.rolls_or_conveys and _belt_speed(sim, contact) != 0
        ref.wraps = a.joint_count + b.joint_count > 1 and wraps(sim, contact)
        ref.pinches, ref.on_pallet = pinches(sim, contact, a, b) > ref.wraps, is_on_pallet(a, b)
        contact.sunk = manifold.separation < -TOUCH * contact.size
        ref.kind = TWO_POINTS if manifold.count == 2 else ONE_POINT
        ref.clearance = manifold.separation + allowed_penetration(a, b, manifold.separation)
        return
    ref.kind, ref.clearance = UNSOLVED, manifold.separation


@inline
def _belt_speed(sim: Sim, contact: Contact) -> float:
    return pair_belt_speed(sim.shapes[contact.shape_a], sim.shapes[contact.shape_b])


@inline
def carry_forces(contact: Contact, solved: bool, old_normal: Vec, old_count: int) -> None:
    """Keep them for the warm start, if the new manifold is much like the old."""
    if not (solved and contact.loaded and dot(old_normal, contact.manifold.normal) > 0.8):
        contact.force1 = contact.force2 = contact.friction_force = contact.rolling_torque = 0.0
        contact.loaded = False
    elif contact.manifold.count < old_count:
        contact.force1, contact.force2 = contact.force1 + contact.force2, 0.0


@inline
def allowed_penetration(a: Body, b: Body, separation: float) -> float:
    """How deep an overlap the impact stage leaves to the solver, where that has the contact."""
    size = smaller(a.size, b.size)
    if a.kind != DYNAMIC or b.kind != DYNAMIC:
        # A small body under a deep pile rests deeper than that, and impacts would only shake it.
        resting = smaller(SLOP * size - separation, (2 * WALL_PENETRATION - SLOP) * size)
        return larger(WALL_PENETRATION * size, resting * (a.piled or b.piled))
    return BODY_PENETRATION * size + larger(-separation, 0.0)


@inline
def _touches(contact: Contact, solid: bool) -> bool:
    """Parting takes a wider gap than meeting, so that a contact does not flicker."""
    near = contact.manifold.separation < (SLOP if contact.touching else TOUCH) * contact.size
    return contact.loaded or (near and (solid or contact.sensor))


@part_of(TRACKS)
def is_handed_on(contact: Contact) -> bool:
    """A touch that has moved to the next section of a track lasts until that one has begun."""
    hands_on = contact.touching and contact.manifold.count == 0 and not contact.marks & HANDS_ON
    contact.marks = contact.marks & ~HANDS_ON | HANDS_ON * hands_on
    return hands_on


@part_of(SURFACES)
def choose_friction(sim: Sim, contact: Contact) -> None:
    """For the vector solver's tick: the static, unless the two are sliding."""
    a, b = sim.bodies[contact.a], sim.bodies[contact.b]
    shape_a, shape_b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    # Soft contacts slip a little for as long as they ring, as when they take up their load.
    scale = math.sqrt(sim.typical_gravity * contact.size)
    ringing = 3 * sim.tick * (extent(a.predicted_acceleration) + extent(b.predicted_acceleration))
    sticks = slip_speed(sim, contact) <= _CREEP * scale + smaller(ringing, _MOST_CREEP * scale)
    which = STATIC_FRICTION if sticks else KINETIC_FRICTION
    contact.friction = special_value(sim, shape_a, shape_b, which)


@inline
def forgive_overlap(sim: Sim, contact: Contact) -> None:
    """Pushing apart the balls of a cradle, which only just overlap, would set them moving."""
    manifold = contact.manifold
    if -SLOP * contact.size < manifold.separation < 0 and not bears_weight(sim, contact):
        manifold.gap1, manifold.gap2 = (
            manifold.gap1 - manifold.separation,
            manifold.gap2 - manifold.separation,
        )
        manifold.separation, contact.recyclable = 0.0, False


@inline
def _prefetch_details(sim: Sim, contact: Contact) -> None:
    prefetch(sim.contacts[0] if contact.far else contact, 4)  # either way, to save a branch
    prefetch(sim.bodies[contact.a], 3)
    prefetch(sim.bodies[contact.b], 3)


@inline
def _deepest_closing(contact: Contact, a: Body, b: Body) -> float:
    return closing_speed(a, b, deepest_point(contact), contact.manifold.normal)


@inline
def _approach(contact: Contact, a: Body, b: Body) -> float:
    """Sliding along a wall brings no bounce, but two bodies that slide past may turn the normal."""
    velocity = a.velocity - b.velocity
    return length(velocity) if a.kind == b.kind else abs(dot(velocity, contact.manifold.normal))


@inline
def _suits_solver(sim: Sim, contact: Contact, a: Body, b: Body) -> bool:
    gap, size, normal = contact.manifold.separation, contact.size, contact.manifold.normal
    if a.jammed or b.jammed or is_dead(sim, a, b, contact.restitution, _approach(contact, a, b)):
        if gap > -TOUCH * size and strikes_calm_pile(sim, a, b):
            return False
        if gap < (MARGIN if a.held or b.held else TOUCH) * size:
            return True
        # Among others the solver also watches gaps that may close. A lone body is left to the
        # impact stage, which is exact.
        closing = smaller(
            larger(dot(a.travel - b.travel, normal), 0.0) + a.deviation + b.deviation, size
        )
        return is_hemmed_in(a, b) and gap < watched_gap(a, b, closing)

    closing, pressed = _deepest_closing(contact, a, b), pressing(a, b, normal)
    # Joints may pull a body straight back, and an impact in each tick would keep them from closing.
    pulled = (a.batched and a.joint_count > 0) or (b.batched and b.joint_count > 0)
    if closing <= 0 and gap < (watched_gap(a, b, 0.0) if pulled else -SLOP * size):
        return True
    load = load_of(contact, a, b) if contact.loaded else 0.0
    if gap > TOUCH * size + (load + pressed * (a.held or b.held)) * sim.smoothed_dt**2:
        return False
    kept = contact.restitution if closing > 0 else 1.0
    rebound = kept**2 * (closing**2 + 2 * pressed * gap)
    return rebound <= least_bounce(sim, a, b, normal, size, contact.restitution, load)
