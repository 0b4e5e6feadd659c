"""Follow every path through the tick, and resolve impacts in the order that they happen.

This is where bodies bounce, and why nothing passes through anything, however fast it goes.
"""

import math

from tumble._engine.collision.contact_graph import ensure_contact, find_contact
from tumble._engine.collision.filters import may_collide, pair_restitution
from tumble._engine.collision.proxies import cover_path, swept_box
from tumble._engine.collision.tree import first_overlap, meets, next_overlap
from tumble._engine.continuous.cluster import resolve_impact
from tumble._engine.continuous.time_of_impact import time_of_impact
from tumble._engine.continuous.toi_queue import cancel, propose
from tumble._engine.dynamics.bounce import least_bounce, load_of
from tumble._engine.dynamics.contacts import HEMMED_IN, allowed_penetration, is_hemmed_in
from tumble._engine.dynamics.paths import measure_path, moment_at, move_to, straighten
from tumble._engine.events import note_touching
from tumble._engine.plane import Pose, dot, extent, place, seen_from
from tumble._engine.runtime.parallel_for import parallel_for, partition
from tumble._engine.types.scratch import Chunk
from tumble._engine.types.state import DYNAMIC, NONE, Body, Contact, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger

MOST_ROUNDS = 100_000
# The work of a tick before it hurries. 10,000 is a millisecond or two.
_WORK_BUDGET, _CROWD_BUDGET = 10_000, 300
_LOSSES_IN_A_HURRY = 3


@kernel
def resolve_impacts(state: State) -> None:
    _schedule_first_impacts(state)
    budget = state.work + int(_WORK_BUDGET + state.thrift * (_CROWD_BUDGET - _WORK_BUDGET))
    while state.toi_queue.count:
        state.hurried = state.work > budget
        index = state.toi_queue[0]
        body = state.bodies[index]
        time, other = body.impact_time, state.shapes[body.impact_other].body
        if body.other_version != state.bodies[other].version:
            _predict(state, index, time)
        elif body.rounds > 2 * MOST_ROUNDS:
            _ride_out_tick(state, index, state.bodies[other], time)
        elif state.shapes[body.impact_shape].sensor or state.shapes[body.impact_other].sensor:
            contact = find_contact(state, body.impact_shape, body.impact_other)
            note_touching(state, state.contacts[contact], True)
            _predict(state, index, time)
        else:
            _strike(state, body.impact_shape, body.impact_other, time)


@inline
def _strike(state: State, shape_a: int, shape_b: int, time: float) -> None:
    lossy = pair_restitution(state.shapes[shape_a], state.shapes[shape_b]) < 1
    resolve_impact(state, shape_a, shape_b, time)
    for index in state.cluster:
        body = state.bodies[index]
        body.in_cluster, body.version = False, body.version + 1
        cover_path(state, index, measure_path(body, state.tick))
        body.slack = 0.0
        # A crowd that loses energy collapses in ever more impacts. The solver ends that.
        body.losses += lossy or body.held
        collapsing = body.losses >= _LOSSES_IN_A_HURRY and body.pair_count >= HEMMED_IN
        body.jammed |= body.rounds > MOST_ROUNDS or (state.hurried and collapsing)
    for index in state.cluster:
        _predict(state, index, time)


@inline
def _is_inside(contact: Contact) -> bool:
    """Of a sensor or a one-way shape, which then has nothing more to say."""
    return (contact.sensor and contact.touching) or (
        contact.passing and contact.manifold.separation < 0
    )


@inline
def _allowed(a: Body, b: Body, solved: bool, restitution: float, separation: float) -> float:
    """How deep an overlap is left to the contact solver."""
    if not solved and a.kind == b.kind == DYNAMIC:
        solved = a.jammed or b.jammed or (restitution == 0 and is_hemmed_in(a, b))
    return allowed_penetration(a, b, separation) if solved else 0.0


@kernel
def _pick_close_calls(state: State, chunk: Chunk) -> None:
    """The contacts whose bodies move far enough to strike."""
    for listed in range(chunk.first, chunk.end):
        ref = state.refs[listed]
        if 2 * state.farthest < ref.clearance:  # in a calm pile this settles nearly every contact
            continue
        a, b = state.bodies[ref.a], state.bodies[ref.b]
        motion = extent(a.travel - b.travel) + a.deviation + b.deviation
        if motion < ref.clearance:
            continue
        contact = state.contacts[ref.source]
        clearance = ref.clearance if contact.solved else ref.clearance + _allowed_for(contact, a, b)
        if contact.solved:  # its normal is fresh, and sliding across it does not count
            closing = larger(dot(a.travel - b.travel, contact.manifold.normal), 0.0)
            motion = closing + a.deviation + b.deviation
        if not (motion < clearance or _is_inside(contact)):
            state.picked_refs[chunk.first + chunk.picked] = ref.source
            chunk.picked += 1


@inline
def _allowed_for(contact: Contact, a: Body, b: Body) -> float:
    separation = contact.manifold.separation
    return (
        0.0 if contact.sensor else _allowed(a, b, contact.solved, contact.restitution, separation)
    )


@kernel
def _schedule_first_impacts(state: State) -> None:
    parallel_for(state, _pick_close_calls, partition(state, 0, state.refs.count, 1024))
    for chunk in state.chunks:
        for listed in range(chunk.first, chunk.first + chunk.picked):
            contact = state.contacts[state.picked_refs[listed]]
            a, b = state.bodies[contact.a], state.bodies[contact.b]
            first, second = contact.shape_a, contact.shape_b
            if a.kind != DYNAMIC or (b.kind == DYNAMIC and not a.awake):
                first, second = second, first
            allowed = _allowed_for(contact, a, b)
            time = time_of_impact(state, state.shapes[first], state.shapes[second], 0.0, allowed)
            propose(state, time, first, second)
    # A body that the solver threw out of its box may meet shapes that it has no contact with.
    for index in state.picked_bodies:
        _look_ahead(state, index, 0.0, True)


@inline
def _is_struck(state: State, contact: Contact) -> bool:
    """Whether an impact has set a resting elastic contact closing fast enough to bounce."""
    if contact.restitution == 0:
        return False
    a, b, normal = state.bodies[contact.a], state.bodies[contact.b], contact.manifold.normal
    spin = abs(a.angular_velocity) * a.reach + abs(b.angular_velocity) * b.reach
    rebound = contact.restitution * larger(dot(a.velocity - b.velocity, normal) + spin, 0.0)
    return rebound**2 > least_bounce(
        state, a, b, normal, contact.size, contact.restitution, load_of(contact, a, b)
    )


@inline
def _predict(state: State, index: int, time: float) -> None:
    """Put a body's next impact in the queue."""
    cancel(state, index)
    _look_ahead(state, index, time, False)


@kernel
def _look_ahead(state: State, index: int, time: float, only_strangers: bool) -> None:
    body = state.bodies[index]
    own = body.first_shape
    while own != NONE:
        shape = state.shapes[own]
        box = swept_box(state, body, shape)
        leaf = first_overlap(state, box)
        while leaf != NONE:
            near = state.nodes[leaf].shape
            other_shape = state.shapes[near]
            other = state.bodies[other_shape.body]
            # Past their share of impacts, bodies leave each other to the solver, but not the walls.
            spent = other.kind == DYNAMIC and max(body.rounds, other.rounds) > MOST_ROUNDS
            known = only_strangers and meets(state, shape.paired_box, other_shape.paired_box)
            near_path = not known and meets(state, box, swept_box(state, other, other_shape))
            if near_path and not spent and may_collide(state, shape, other_shape):
                _predict_pair(state, own, near, time)
            leaf = next_overlap(state, box, leaf + 1)
        own = shape.next


@inline
def _predict_pair(state: State, own: int, near: int, time: float) -> None:
    shape, other, solved, separation = state.shapes[own], state.shapes[near], False, math.inf
    sensor = shape.sensor or other.sensor
    found = ensure_contact(state, own, near) if sensor else find_contact(state, own, near)
    if found != NONE:
        contact = state.contacts[found]
        if _is_inside(contact):
            return
        solved, separation = (
            contact.solved and not _is_struck(state, contact),
            contact.manifold.separation,
        )
    elif sensor:
        return
    a, b = state.bodies[shape.body], state.bodies[other.body]
    allowed = 0.0 if sensor else _allowed(a, b, solved, pair_restitution(shape, other), separation)
    propose(state, time_of_impact(state, shape, other, time, allowed), own, near)


@kernel
def _ride_out_tick(state: State, index: int, wall: Body, time: float) -> None:
    """Impacts need not end, as for a ball in a vice. Keep beside the wall until the next solve."""
    body = state.bodies[index]
    cancel(state, index)
    move_to(state, body, time, state.ledger)
    straighten(body)
    carried = place(
        moment_at(wall, state.tick).pose,
        seen_from(moment_at(wall, time).pose, Pose(body.position, body.rotation)).position,
    )
    if time < state.tick:
        body.drift = (carried - body.position) / (state.tick - time) - body.velocity
    body.angular_drift = -body.angular_velocity
    body.held, body.slack = True, 0.0
    body.version += 1
