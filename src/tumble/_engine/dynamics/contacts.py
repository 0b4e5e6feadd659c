"""Bring each contact up to date, and choose between the contact solver and the impact stage."""

from tumble._engine.collision.contact_graph import remove_contact
from tumble._engine.collision.filters import is_solid
from tumble._engine.collision.manifold import collide
from tumble._engine.collision.recycle import follow_discs, recycle, remember, sure_gap, watched_gap
from tumble._engine.collision.tree import meets
from tumble._engine.dynamics.bounce import (
    bears_weight,
    closing_speed,
    deepest_point,
    least_bounce,
    load_of,
    passing_velocity,
    pressing,
)
from tumble._engine.dynamics.refs import list_if_solved, note_ends
from tumble._engine.dynamics.sleep import wake
from tumble._engine.events import note_touching
from tumble._engine.periodic import bring_near, put_back
from tumble._engine.plane import Pose, dot, extent, length, rotate
from tumble._engine.runtime.parallel_for import parallel_for_pairs, partition
from tumble._engine.tolerances import BODY_PENETRATION, MARGIN, SLOP, TOUCH, WALL_PENETRATION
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
from tumble._engine.types.state import DYNAMIC, Body, Contact, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller, vec
from tumble._jit.memory import copy, prefetch

HEMMED_IN = 3  # neighbours
_SIZES_PER_RADIAN = 4.0
_STEADY, _STEADY_JOINTED = 2e-3, 1e-6  # sizes a tick; a hinge has no friction to damp a wobble


@kernel
def update_contacts(state: State) -> float:
    """Give each active contact its link. Returns about when a held body next bounces."""
    state.solved.count, state.sliding_frequency, soonest, done = 0, 0.0, 0.0, 0
    while done < state.active.count:  # those of bodies that it wakes join the end
        chunks = partition(state, done, state.active.count, 256)
        parallel_for_pairs(state, _look_at_contacts, chunks)
        for chunk in chunks:
            state.sliding_frequency = larger(state.sliding_frequency, chunk.sliding_frequency)
            soonest = smaller(soonest, chunk.next_bounce)
        done = _take_news(state, done)
    state.refs.count = done
    return state.tick + soonest


@kernel
def _look_at_contacts(state: State, chunk: Chunk) -> None:
    active, last = state.active, chunk.end - 1
    for place in range(chunk.first, chunk.end):
        prefetch(state.contacts[active[min(place + 28, last)]], 1)
        _prefetch_details(state, state.contacts[active[min(place + 14, last)]])
        contact, ref = state.contacts[active[place]], state.refs[place]
        a, b = state.bodies[contact.a], state.bodies[contact.b]
        ref.source, ref.a, ref.b = active[place], contact.a, contact.b
        if not (contact.alive and (contact.loaded or _stay_paired(state, contact, place))):
            ref.news = PARTED
        elif not (a.awake or b.awake):
            ref.news = ASLEEP
        else:
            home = bring_near(state, a, b)
            ref.kind, ref.news, ref.clearance = UNSOLVED, QUIET, sure_gap(contact, a, b)
            if ref.clearance == 0:
                _refresh(state, chunk, contact, ref, a, b)
            put_back(state, b, home)


@inline
def _stay_paired(state: State, contact: Contact, place: int) -> bool:
    """In a crowd, boxes that part often meet again soon, so they are seldom checked."""
    if state.thrift == 1 and (place + state.ticks) & 7:
        return True
    return meets(state, state.shapes[contact.shape_a].box, state.shapes[contact.shape_b].box)


@inline
def _take_news(state: State, first: int) -> int:
    """Drop the contacts that have parted or fallen asleep. Returns how many are left."""
    refs, kept, first_solved, wakes = state.refs, first, state.solved.count, False
    for place in range(first, state.active.count):
        ref = refs[place]
        if ref.news != QUIET:
            contact = state.contacts[ref.source]
            if ref.news == TOUCHES:
                note_touching(state, contact, not contact.touching)
            else:
                if ref.news == PARTED and contact.alive:
                    remove_contact(state, ref.source)
                contact.listed = False
                continue
        wakes |= ref.wakes & (ref.kind != UNSOLVED)
        if kept < place:
            state.active[kept] = ref.source
            copy(ref, refs[kept])
        list_if_solved(state, kept)
        kept += 1
    state.active.count = kept
    for place in range(first_solved, state.solved.count if wakes else 0):
        ref = refs[state.solved[place]]
        if ref.wakes:
            wake(state, ref.a)
            wake(state, ref.b)
            note_ends(ref, state.bodies[ref.a], state.bodies[ref.b])
    return kept


@inline
def _refresh(
    state: State, chunk: Chunk, contact: Contact, ref: ConstraintRef, a: Body, b: Body
) -> None:
    manifold = contact.manifold
    old_normal, old_count = manifold.normal, manifold.count
    if not (recycle(contact, a, b) if contact.recyclable else follow_discs(state, contact, a, b)):
        _find_manifold(state, chunk, contact, a, b)
    solid = manifold.count > 0 and not (contact.sensor or contact.passing)
    contact.solved = solid and _suits_solver(state, contact, a, b)
    if not (contact.solved and contact.loaded and dot(old_normal, manifold.normal) > 0.8):
        contact.force1 = contact.force2 = contact.friction_force = contact.rolling_torque = 0.0
        contact.loaded = False
    elif manifold.count < old_count:
        contact.force1, contact.force2 = contact.force1 + contact.force2, 0.0
    ref.news = QUIET if _touches(contact, solid) == contact.touching else TOUCHES
    if contact.solved:
        if contact.restitution > 0:
            _forgive_overlap(state, contact)
        note_ends(ref, a, b)
        contact.sunk = manifold.separation < -TOUCH * contact.size
        ref.kind = TWO_POINTS if manifold.count == 2 else ONE_POINT
        ref.clearance = manifold.separation + allowed_penetration(a, b, manifold.separation)
        return
    ref.kind, ref.clearance = UNSOLVED, manifold.separation
    if contact.restitution > 0 and (a.held or b.held) and solid:
        closing = _deepest_closing(contact, a, b)
        if closing > 0:
            chunk.next_bounce = smaller(
                chunk.next_bounce, manifold.separation / closing - state.tick
            )


@inline
def allowed_penetration(a: Body, b: Body, separation: float) -> float:
    """How deep an overlap the impact stage leaves to the solver, where that has the contact."""
    size = smaller(a.size, b.size)
    if a.kind != DYNAMIC or b.kind != DYNAMIC:
        return WALL_PENETRATION * size
    return BODY_PENETRATION * size + larger(-separation, 0.0)


@inline
def _find_manifold(state: State, chunk: Chunk, contact: Contact, a: Body, b: Body) -> None:
    shape_a, shape_b, manifold = (
        state.shapes[contact.shape_a],
        state.shapes[contact.shape_b],
        contact.manifold,
    )
    at_a, at_b = Pose(a.position, a.rotation), Pose(b.position, b.rotation)
    travel, contact.ahead = vec(0.0, 0.0), 0.0
    # Free bodies that bounce are left wholly to the impact stage, which does not look ahead.
    watched = is_hemmed_in(a, b) if contact.restitution == 0 else a.held or b.held
    if watched and not contact.sensor:
        travel = state.tick * passing_velocity(a, b)
    if contact.loaded:
        turn = larger(_turning(a), _turning(b)) * state.tick * _SIZES_PER_RADIAN * contact.size
        steady = _STEADY_JOINTED if a.joint_count + b.joint_count else _STEADY
        if larger(extent(travel), turn) > steady * contact.size:
            # The solver holds levers and normal fixed. Taken at the start of the tick they would
            # lag the motion, and pump energy into anything that rocks.
            change = larger(length(travel), turn) / contact.size
            chunk.sliding_frequency = larger(chunk.sliding_frequency, change / state.tick)
            if change < 2:
                contact.ahead = 0.5 * state.tick
                at_a, at_b = _pose_after(a, contact.ahead), _pose_after(b, contact.ahead)
    collide(state, shape_a, at_a, shape_b, at_b, travel, contact.size, manifold)
    remember(contact, a, b)
    if contact.unjoined:
        # Links overlap at their hinge. Wedging them apart when it breaks would fling them.
        contact.unjoined, contact.passing = (
            False,
            manifold.separation < -WALL_PENETRATION * contact.size,
        )
    if contact.one_way or contact.passing:
        still_inside = contact.passing and manifold.separation < 0
        contact.passing = still_inside or not is_solid(
            state, shape_a, shape_b, manifold, contact.size
        )
        contact.recyclable &= not contact.passing


@inline
def _touches(contact: Contact, solid: bool) -> bool:
    """Parting takes a wider gap than meeting, so that a contact does not flicker."""
    near = contact.manifold.separation < (SLOP if contact.touching else TOUCH) * contact.size
    return contact.loaded or (near and (solid or contact.sensor))


@inline
def _forgive_overlap(state: State, contact: Contact) -> None:
    """Pushing apart the balls of a cradle, which only just overlap, would set them moving."""
    manifold = contact.manifold
    if -SLOP * contact.size < manifold.separation < 0 and not bears_weight(state, contact):
        manifold.gap1, manifold.gap2 = (
            manifold.gap1 - manifold.separation,
            manifold.gap2 - manifold.separation,
        )
        manifold.separation, contact.recyclable = 0.0, False


@inline
def _turning(body: Body) -> float:
    return abs(body.angular_velocity) if body.reach > 0 else 0.0


@inline
def _pose_after(body: Body, time: float) -> Pose:
    half = 0.5 * time * body.angular_velocity if body.reach > 0 else 0.0
    turn = vec(1 - half * half, 2 * half) / (1 + half * half)  # a rotation, without the sine
    return Pose(body.position + time * body.velocity, rotate(turn, body.rotation))


@inline
def _prefetch_details(state: State, contact: Contact) -> None:
    prefetch(state.contacts[0] if contact.far else contact, 4)  # either way, to save a branch
    prefetch(state.bodies[contact.a], 3)
    prefetch(state.bodies[contact.b], 3)


@inline
def is_hemmed_in(a: Body, b: Body) -> bool:
    """Whether other contacts may change these bodies' paths within the tick."""
    if a.held or b.held:
        return True
    return a.kind == b.kind == DYNAMIC and a.pair_count >= HEMMED_IN and b.pair_count >= HEMMED_IN


@inline
def _deepest_closing(contact: Contact, a: Body, b: Body) -> float:
    return closing_speed(a, b, deepest_point(contact), contact.manifold.normal)


@inline
def _suits_solver(state: State, contact: Contact, a: Body, b: Body) -> bool:
    gap, size, normal = contact.manifold.separation, contact.size, contact.manifold.normal
    if contact.restitution == 0 or a.jammed or b.jammed:
        if gap < (MARGIN if a.held or b.held else TOUCH) * size:
            return True
        # Among others the solver also watches gaps that may close. A lone body is left to the
        # impact stage, which is exact.
        closing = smaller(
            larger(dot(a.travel - b.travel, normal), 0.0) + a.deviation + b.deviation, size
        )
        return is_hemmed_in(a, b) and gap < watched_gap(a, b, closing)

    closing, pressed = _deepest_closing(contact, a, b), pressing(a, b, normal)
    if closing <= 0 and gap < -SLOP * size:
        return True
    load = load_of(contact, a, b) if contact.loaded else 0.0
    if gap > TOUCH * size + (load + pressed * (a.held or b.held)) * state.smoothed_dt**2:
        return False
    kept = contact.restitution if closing > 0 else 1.0
    rebound = kept**2 * (closing**2 + 2 * pressed * gap)
    return rebound <= least_bounce(state, a, b, normal, size, contact.restitution, load)
