"""Bring each contact up to date, and choose between the contact solver and the impact stage."""

from tumble._engine.bounce import closing_speed, least_bounce, load_of, passing_velocity, pressing
from tumble._engine.collide import collide
from tumble._engine.events import note_touching
from tumble._engine.filters import is_solid
from tumble._engine.pairs import remove_contact
from tumble._engine.plane import Pose, dot, length, rotate
from tumble._engine.sleep import wake
from tumble._engine.state import DYNAMIC, Body, Contact, State
from tumble._engine.tolerances import MARGIN, SLOP, TOUCH
from tumble._engine.tree import overlaps
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller, vec
from tumble._jit.rows import prefetch

CROWD = 3  # neighbours
_SIZES_PER_RADIAN = 4.0


@kernel
def update_contacts(state: State) -> float:
    """List the solver's contacts in `links`. Returns about when a held body next bounces."""
    kept, next_bounce, fastest = 0, state.tick, 0.0
    state.links.count = 0
    place = 0
    for index in state.active:
        place += 1
        _prefetch_bodies(
            state, state.contacts[state.active[min(place + 8, state.active.count - 1)]]
        )
        contact = state.contacts[index]
        a, b = state.bodies[contact.a], state.bodies[contact.b]
        shape_a, shape_b = state.shapes[contact.shape_a], state.shapes[contact.shape_b]
        if contact.alive and not overlaps(shape_a.box, shape_b.box):
            remove_contact(state, index)
        if not contact.alive or not (a.awake or b.awake):
            contact.listed = False
            continue
        state.active[kept] = index
        kept += 1

        manifold = contact.manifold
        old_normal, old_count = manifold.normal, manifold.count
        travel = (
            state.tick * passing_velocity(a, b)
            if is_crowded(a, b) and not contact.sensor
            else vec(0.0, 0.0)
        )
        contact.ahead = 0.0
        if contact.loaded:
            # The solver holds levers and normal fixed. Taken at the start of the tick they would
            # lag the motion, and pump energy into anything that rocks.
            turn = larger(_turning(a), _turning(b)) * state.tick
            change = larger(length(travel) / contact.size, _SIZES_PER_RADIAN * turn)
            fastest = larger(fastest, change)
            contact.ahead = 0.5 * state.tick if change < 2 else 0.0
        at_a, at_b = _pose_after(a, contact.ahead), _pose_after(b, contact.ahead)
        collide(state, shape_a, at_a, shape_b, at_b, travel, contact.size, manifold)
        if contact.one_way:
            still_inside = contact.passing and manifold.separation < 0
            contact.passing = still_inside or not is_solid(
                state, shape_a, shape_b, manifold, contact.size
            )
        solid = manifold.count > 0 and not (contact.sensor or contact.passing)
        contact.solved = solid and _suits_solver(state, contact, a, b)

        if not (contact.solved and contact.loaded and dot(old_normal, manifold.normal) > 0.8):
            contact.force1 = contact.force2 = contact.friction_force = contact.rolling_torque = 0.0
            contact.loaded = False
        elif manifold.count < old_count:
            contact.force1, contact.force2 = contact.force1 + contact.force2, 0.0

        _update_touching(state, contact, solid)
        if contact.solved:
            if not (a.awake and b.awake):
                wake(state, contact.b if a.awake else contact.a)
            link = state.links[state.links.count]
            link.source, link.a, link.b = index, contact.a, contact.b
            link.two_points = manifold.count == 2
            state.links.count += 1
        elif contact.restitution > 0 and (a.held or b.held) and solid:
            closing = _deepest_closing(contact, a, b)
            if closing > 0:
                next_bounce = smaller(next_bounce, manifold.separation / closing)
    state.active.count = kept
    state.sliding_tempo = fastest / state.tick
    return next_bounce


@inline
def _update_touching(state: State, contact: Contact, solid: bool) -> None:
    """Parting takes a wider gap than meeting, so that a contact does not flicker."""
    near = contact.manifold.separation < (SLOP if contact.touching else TOUCH) * contact.size
    note_touching(state, contact, contact.loaded or (near and (solid or contact.sensor)))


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
    prefetch(state.shapes[contact.shape_a], 2)
    prefetch(state.shapes[contact.shape_b], 2)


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
        if gap < TOUCH * size:
            return True
        # In a crowd the solver also watches gaps that may close. A lone body is left to the
        # impact stage, which is exact.
        closing = larger(dot(a.travel - b.travel, normal), 0.0) + a.wobble + b.wobble
        sudden_stop = smaller(length(a.travel + b.travel), 0.1 * size)
        return is_crowded(a, b) and gap < MARGIN * size + smaller(closing, size) + sudden_stop

    closing, pressed = _deepest_closing(contact, a, b), pressing(a, b, normal)
    if closing <= 0 and gap < -SLOP * size:
        return True
    load = load_of(contact, a, b) if contact.loaded else 0.0
    if gap > TOUCH * size + (load + pressed * (a.held or b.held)) * state.pace**2:
        return False
    kept = contact.restitution if closing > 0 else 1.0
    rebound = kept**2 * (closing**2 + 2 * pressed * gap)
    return rebound <= least_bounce(state, a, b, normal, size, load)
