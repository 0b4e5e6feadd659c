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
from tumble._engine.types.data import DYNAMIC, NONE, Body, Contact
from tumble._engine.types.scratch import Chunk
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger

MOST_ROUNDS = 100_000
# The work of a tick before it hurries. 10,000 is a millisecond or two.
_WORK_BUDGET, _CROWD_BUDGET = 10_000, 300
_LOSSES_IN_A_HURRY = 3


@kernel
def resolve_impacts(sim: Sim) -> None:
    _schedule_first_impacts(sim)
    budget = sim.work + int(_WORK_BUDGET + sim.thrift * (_CROWD_BUDGET - _WORK_BUDGET))
    while sim.toi_queue.count:
        sim.hurried = sim.work > budget
        index = sim.toi_queue[0]
        body = sim.bodies[index]
        time, other = body.impact_time, sim.shapes[body.impact_other].body
        if body.other_version != sim.bodies[other].version:
            _predict(sim, index, time)
        elif body.rounds > 2 * MOST_ROUNDS:
            _ride_out_tick(sim, index, sim.bodies[other], time)
        elif sim.shapes[body.impact_shape].sensor or sim.shapes[body.impact_other].sensor:
            contact = find_contact(sim, body.impact_shape, body.impact_other)
            note_touching(sim, sim.contacts[contact], True)
            _predict(sim, index, time)
        else:
            _strike(sim, body.impact_shape, body.impact_other, time)


@inline
def _strike(sim: Sim, shape_a: int, shape_b: int, time: float) -> None:
    lossy = pair_restitution(sim.shapes[shape_a], sim.shapes[shape_b]) < 1
    resolve_impact(sim, shape_a, shape_b, time)
    for index in sim.cluster:
        body = sim.bodies[index]
        body.in_cluster, body.version = False, body.version + 1
        cover_path(sim, index, measure_path(body, sim.tick))
        body.slack = 0.0
        # A crowd that loses energy collapses in ever more impacts. The solver ends that.
        body.losses += lossy or body.held
        collapsing = body.losses >= _LOSSES_IN_A_HURRY and body.pair_count >= HEMMED_IN
        body.jammed |= body.rounds > MOST_ROUNDS or (sim.hurried and collapsing)
    for index in sim.cluster:
        _predict(sim, index, time)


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
def _pick_close_calls(sim: Sim, chunk: Chunk) -> None:
    """The contacts whose bodies move far enough to strike."""
    for listed in range(chunk.first, chunk.end):
        ref = sim.refs[listed]
        if 2 * sim.farthest < ref.clearance:  # in a calm pile this settles nearly every contact
            continue
        a, b = sim.bodies[ref.a], sim.bodies[ref.b]
        motion = extent(a.travel - b.travel) + a.deviation + b.deviation
        if motion < ref.clearance:
            continue
        contact = sim.contacts[ref.source]
        clearance = ref.clearance if contact.solved else ref.clearance + _allowed_for(contact, a, b)
        if contact.solved:  # its normal is fresh, and sliding across it does not count
            closing = larger(dot(a.travel - b.travel, contact.manifold.normal), 0.0)
            motion = closing + a.deviation + b.deviation
        if not (motion < clearance or _is_inside(contact)):
            sim.picked_refs[chunk.first + chunk.picked] = ref.source
            chunk.picked += 1


@inline
def _allowed_for(contact: Contact, a: Body, b: Body) -> float:
    separation = contact.manifold.separation
    return (
        0.0 if contact.sensor else _allowed(a, b, contact.solved, contact.restitution, separation)
    )


@kernel
def _schedule_first_impacts(sim: Sim) -> None:
    parallel_for(sim, _pick_close_calls, partition(sim, 0, sim.refs.count, 1024))
    for chunk in sim.chunks:
        for listed in range(chunk.first, chunk.first + chunk.picked):
            contact = sim.contacts[sim.picked_refs[listed]]
            a, b = sim.bodies[contact.a], sim.bodies[contact.b]
            first, second = contact.shape_a, contact.shape_b
            if a.kind != DYNAMIC or (b.kind == DYNAMIC and not a.awake):
                first, second = second, first
            allowed = _allowed_for(contact, a, b)
            time = time_of_impact(sim, sim.shapes[first], sim.shapes[second], 0.0, allowed)
            propose(sim, time, first, second)
    # A body that the solver threw out of its box may meet shapes that it has no contact with.
    for index in sim.picked_bodies:
        _look_ahead(sim, index, 0.0, True)


@inline
def _is_struck(sim: Sim, contact: Contact) -> bool:
    """Whether an impact has set a resting elastic contact closing fast enough to bounce."""
    if contact.restitution == 0:
        return False
    a, b, normal = sim.bodies[contact.a], sim.bodies[contact.b], contact.manifold.normal
    spin = abs(a.angular_velocity) * a.reach + abs(b.angular_velocity) * b.reach
    rebound = contact.restitution * larger(dot(a.velocity - b.velocity, normal) + spin, 0.0)
    return rebound**2 > least_bounce(
        sim, a, b, normal, contact.size, contact.restitution, load_of(contact, a, b)
    )


@inline
def _predict(sim: Sim, index: int, time: float) -> None:
    """Put a body's next impact in the queue."""
    cancel(sim, index)
    _look_ahead(sim, index, time, False)


@kernel
def _look_ahead(sim: Sim, index: int, time: float, only_strangers: bool) -> None:
    body = sim.bodies[index]
    own = body.first_shape
    while own != NONE:
        shape = sim.shapes[own]
        box = swept_box(sim, body, shape)
        leaf = first_overlap(sim, box)
        while leaf != NONE:
            near = sim.nodes[leaf].shape
            other_shape = sim.shapes[near]
            other = sim.bodies[other_shape.body]
            # Past their share of impacts, bodies leave each other to the solver, but not the walls.
            spent = other.kind == DYNAMIC and max(body.rounds, other.rounds) > MOST_ROUNDS
            known = only_strangers and meets(
                sim, sim.proxies[own].paired_box, sim.proxies[near].paired_box
            )
            near_path = not known and meets(sim, box, swept_box(sim, other, other_shape))
            if near_path and not spent and may_collide(sim, shape, other_shape):
                _predict_pair(sim, own, near, time)
            leaf = next_overlap(sim, box, leaf + 1)
        own = shape.next


@inline
def _predict_pair(sim: Sim, own: int, near: int, time: float) -> None:
    shape, other, solved, separation = sim.shapes[own], sim.shapes[near], False, math.inf
    sensor = shape.sensor or other.sensor
    found = ensure_contact(sim, own, near) if sensor else find_contact(sim, own, near)
    if found != NONE:
        contact = sim.contacts[found]
        if _is_inside(contact):
            return
        solved, separation = (
            contact.solved and not _is_struck(sim, contact),
            contact.manifold.separation,
        )
    elif sensor:
        return
    a, b = sim.bodies[shape.body], sim.bodies[other.body]
    allowed = 0.0 if sensor else _allowed(a, b, solved, pair_restitution(shape, other), separation)
    propose(sim, time_of_impact(sim, shape, other, time, allowed), own, near)


@kernel
def _ride_out_tick(sim: Sim, index: int, wall: Body, time: float) -> None:
    """Impacts need not end, as for a ball in a vice. Keep beside the wall until the next solve."""
    body = sim.bodies[index]
    cancel(sim, index)
    move_to(sim, body, time, sim.ledger)
    straighten(body)
    carried = place(
        moment_at(wall, sim.tick).pose,
        seen_from(moment_at(wall, time).pose, Pose(body.position, body.rotation)).position,
    )
    if time < sim.tick:
        body.drift = (carried - body.position) / (sim.tick - time) - body.velocity
    body.angular_drift = -body.angular_velocity
    body.held, body.slack = True, 0.0
    body.version += 1
