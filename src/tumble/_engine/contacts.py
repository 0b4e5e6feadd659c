"""Bring each contact up to date, and choose between the contact solver and the impact stage."""

from tumble._engine.bounce import (
    bears_weight,
    closing_speed,
    least_bounce,
    load_of,
    passing_velocity,
    pressing,
)
from tumble._engine.collide import collide
from tumble._engine.events import note_touching
from tumble._engine.filters import is_solid
from tumble._engine.pairs import remove_contact
from tumble._engine.plane import Pose, dot, extent, length, rotate
from tumble._engine.recycle import follow_discs, recycle, remember
from tumble._engine.sleep import wake
from tumble._engine.state import DYNAMIC, Body, Contact, State
from tumble._engine.tolerances import MARGIN, SLOP, TOUCH, WALL_GIVE
from tumble._engine.tree import meets
from tumble._engine.wrapping import bring_near
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller, vec
from tumble._jit.rows import prefetch

CROWD = 3  # neighbours
_SIZES_PER_RADIAN = 4.0
_STEADY = 2e-3  # sizes a tick


@kernel
def update_contacts(state: State) -> float:
    """List the solver's contacts in `links`. Returns about when a held body next bounces."""
    kept, place, next_bounce, active = 0, 0, state.tick, state.active
    state.links.count, state.sliding_tempo = 0, 0.0
    for index in active:
        place += 1
        prefetch(state.contacts[active[min(place + 16, active.count - 1)]], 4)
        _prefetch_bodies(state, state.contacts[active[min(place + 8, active.count - 1)]])
        contact = state.contacts[index]
        a, b = state.bodies[contact.a], state.bodies[contact.b]
        if (
            contact.alive
            and not contact.loaded
            and not meets(
                state, state.shapes[contact.shape_a].box, state.shapes[contact.shape_b].box
            )
        ):
            remove_contact(state, index)
        if not contact.alive or not (a.awake or b.awake):
            contact.listed = False
            continue
        active[kept] = index
        kept += 1

        home = bring_near(state, a, b)
        solid = _refresh(state, contact, a, b)
        if contact.solved:
            if not (a.awake and b.awake):
                wake(state, contact.b if a.awake else contact.a)
            link = state.links[state.links.count]
            link.source, link.a, link.b = index, contact.a, contact.b
            link.two_points = contact.manifold.count == 2
            state.links.count += 1
        elif contact.restitution > 0 and (a.held or b.held) and solid:
            closing = _deepest_closing(contact, a, b)
            if closing > 0:
                next_bounce = smaller(next_bounce, contact.manifold.separation / closing)
        b.position = home
    active.count = kept
    return next_bounce


@inline
def _refresh(state: State, contact: Contact, a: Body, b: Body) -> bool:
    """Says whether the two would stop each other."""
    manifold = contact.manifold
    old_normal, old_count = manifold.normal, manifold.count
    if not (recycle(contact, a, b) if contact.recyclable else follow_discs(state, contact, a, b)):
        _find_manifold(state, contact, a, b)
    solid = manifold.count > 0 and not (contact.sensor or contact.passing)
    contact.solved = solid and _suits_solver(state, contact, a, b)
    if not (contact.solved and contact.loaded and dot(old_normal, manifold.normal) > 0.8):
        contact.force1 = contact.force2 = contact.friction_force = contact.rolling_torque = 0.0
        contact.loaded = False
    elif manifold.count < old_count:
        contact.force1, contact.force2 = contact.force1 + contact.force2, 0.0
    _update_touching(state, contact, solid)
    if contact.solved and contact.restitution > 0:
        _forgive_overlap(state, contact)
    return solid


@inline
def _find_manifold(state: State, contact: Contact, a: Body, b: Body) -> None:
    shape_a, shape_b, manifold = (
        state.shapes[contact.shape_a],
        state.shapes[contact.shape_b],
        contact.manifold,
    )
    at_a, at_b = Pose(a.position, a.rotation), Pose(b.position, b.rotation)
    travel, contact.ahead = vec(0.0, 0.0), 0.0
    # Free bodies that bounce are left wholly to the impact stage, which does not look ahead.
    watched = is_crowded(a, b) if contact.restitution == 0 else a.held or b.held
    if watched and not contact.sensor:
        travel = state.tick * passing_velocity(a, b)
    if contact.loaded:
        turn = larger(_turning(a), _turning(b)) * state.tick * _SIZES_PER_RADIAN * contact.size
        if larger(extent(travel), turn) > _STEADY * contact.size:
            # The solver holds levers and normal fixed. Taken at the start of the tick they would
            # lag the motion, and pump energy into anything that rocks.
            change = larger(length(travel), turn) / contact.size
            state.sliding_tempo = larger(state.sliding_tempo, change / state.tick)
            if change < 2:
                contact.ahead = 0.5 * state.tick
                at_a, at_b = _pose_after(a, contact.ahead), _pose_after(b, contact.ahead)
    collide(state, shape_a, at_a, shape_b, at_b, travel, contact.size, manifold)
    remember(contact, a, b)
    if contact.unjoined:
        # Links overlap at their hinge. Wedging them apart when it breaks would fling them.
        contact.unjoined, contact.passing = False, manifold.separation < -WALL_GIVE * contact.size
    if contact.one_way or contact.passing:
        still_inside = contact.passing and manifold.separation < 0
        contact.passing = still_inside or not is_solid(
            state, shape_a, shape_b, manifold, contact.size
        )
        contact.recyclable &= not contact.passing


@inline
def _update_touching(state: State, contact: Contact, solid: bool) -> None:
    """Parting takes a wider gap than meeting, so that a contact does not flicker."""
    near = contact.manifold.separation < (SLOP if contact.touching else TOUCH) * contact.size
    note_touching(state, contact, contact.loaded or (near and (solid or contact.sensor)))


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
def _prefetch_bodies(state: State, contact: Contact) -> None:
    prefetch(state.bodies[contact.a], 3)
    prefetch(state.bodies[contact.b], 3)
    if not (contact.loaded and (contact.recyclable or contact.radius_a > 0)):
        prefetch(state.shapes[contact.shape_a], 1)
        prefetch(state.shapes[contact.shape_b], 1)


@inline
def is_crowded(a: Body, b: Body) -> bool:
    """Whether other contacts may change these bodies' paths within the tick."""
    if a.held or b.held:
        return True
    return a.kind == b.kind == DYNAMIC and a.pair_count >= CROWD and b.pair_count >= CROWD


@inline
def _deepest_closing(contact: Contact, a: Body, b: Body) -> float:
    manifold = contact.manifold
    second = manifold.count == 2 and manifold.gap2 < manifold.gap1
    return closing_speed(a, b, manifold.point2 if second else manifold.point1, manifold.normal)


@inline
def _suits_solver(state: State, contact: Contact, a: Body, b: Body) -> bool:
    gap, size, normal = contact.manifold.separation, contact.size, contact.manifold.normal
    if contact.restitution == 0 or a.jammed or b.jammed:
        if gap < (MARGIN if a.held or b.held else TOUCH) * size:
            return True
        # In a crowd the solver also watches gaps that may close. A lone body is left to the
        # impact stage, which is exact.
        closing = larger(dot(a.travel - b.travel, normal), 0.0) + a.wobble + b.wobble
        sudden_stop = smaller(extent(a.travel + b.travel), 0.1 * size)
        return is_crowded(a, b) and gap < MARGIN * size + smaller(closing, size) + sudden_stop

    closing, pressed = _deepest_closing(contact, a, b), pressing(a, b, normal)
    if closing <= 0 and gap < -SLOP * size:
        return True
    load = load_of(contact, a, b) if contact.loaded else 0.0
    if gap > TOUCH * size + (load + pressed * (a.held or b.held)) * state.pace**2:
        return False
    kept = contact.restitution if closing > 0 else 1.0
    rebound = kept**2 * (closing**2 + 2 * pressed * gap)
    return rebound <= least_bounce(state, a, b, normal, size, contact.restitution, load)
