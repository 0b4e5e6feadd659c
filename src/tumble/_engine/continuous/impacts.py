"""Follow every path through the tick, and resolve impacts in the order that they happen.

This is where bodies bounce, and why nothing passes through anything, however fast it goes.
"""

from tumble._engine.collision.contact_graph import ensure_contact, find_contact
from tumble._engine.collision.materials import pair_restitution
from tumble._engine.collision.proxies import cover_path
from tumble._engine.continuous.cluster import resolve_impact, settle_cluster
from tumble._engine.continuous.crushing import release_if_crushed
from tumble._engine.continuous.direct_islands import (
    advance_cluster,
    flood,
    is_in_crowd,
    is_under_way,
    resume,
    start_tick,
)
from tumble._engine.continuous.drifts import has_drift_to_keep, restore_drifts
from tumble._engine.continuous.prediction import predict, predict_at_walls, schedule_first_impacts
from tumble._engine.continuous.sticking import weld_if_sticky
from tumble._engine.continuous.toi_queue import cancel, propose_substep
from tumble._engine.dynamics.paths import catch_up, measure_path, moment_at, path_end, straighten
from tumble._engine.events import note_touching
from tumble._engine.plane import Pose, place, seen_from
from tumble._engine.policy import (
    HEMMED_IN,
    dwarfs,
    has_collapsed,
    is_among_many,
    is_endless,
    is_rattling,
    most_rounds,
)
from tumble._engine.types.data import DYNAMIC, NONE, STATIC, Body
from tumble._engine.types.direct import FEW_BODIES
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller


@kernel
def start_impacts(sim: Sim) -> None:
    schedule_first_impacts(sim)
    for root in sim.direct_islands:
        start_tick(sim, root)


@kernel
def resolve_impacts(sim: Sim) -> None:
    """Those up to the end of the tick."""
    while sim.toi_queue.count:
        index = sim.toi_queue[0]
        body = sim.bodies[index]
        time, shape, other = body.impact_time, body.impact_shape, body.impact_other
        if time > sim.tick:
            break
        sim.now = time
        if shape == NONE:
            resume(sim, index, time)
        elif _is_stale(sim, body) or _slips_through(sim, shape, other):
            predict(sim, index, time)
        elif is_endless(body) and not dwarfs(body, sim.bodies[sim.shapes[other].body]):
            _ride_out_tick(sim, index, sim.bodies[sim.shapes[other].body], time)
        elif _is_endless_for_other(body, sim.bodies[sim.shapes[other].body]):
            _ride_out_tick(sim, sim.shapes[other].body, body, time)
            predict(sim, index, time)
        elif sim.shapes[shape].sensor or sim.shapes[other].sensor:
            note_touching(sim, sim.contacts[find_contact(sim, shape, other)], True)
            predict(sim, index, time)
        else:
            _strike(sim, shape, other, time)
            if sim.has_sticky:
                weld_if_sticky(sim, shape, other, time)
    sim.now = 0.0


@inline
def _is_stale(sim: Sim, body: Body) -> bool:
    """Whether the other body of its next impact has since changed its path."""
    return body.other_version != sim.bodies[sim.shapes[body.impact_other].body].version


@inline
def _slips_through(sim: Sim, shape: int, other: int) -> bool:
    scenery = sim.bodies[sim.shapes[other].body].kind != DYNAMIC
    return scenery and release_if_crushed(sim, shape, other)


@inline
def _is_endless_for_other(body: Body, other: Body) -> bool:
    return other.kind == DYNAMIC and is_endless(other) and dwarfs(body, other)


@inline
def _slides_on_floor(body: Body) -> bool:
    return body.floor_friction > 0 and is_under_way(body)


@inline
def _goes_direct(sim: Sim, shape_a: int, shape_b: int, time: float) -> bool:
    """Hand both bodies to the direct solver, with all that holds them, if that is not too much."""
    one, other = sim.shapes[shape_a].body, sim.shapes[shape_b].body
    a, b = sim.bodies[one], sim.bodies[other]
    if a.batched or b.batched or sim.overfilled:
        return False
    together = is_under_way(a) and (b.kind != DYNAMIC or (is_under_way(b) and a.leader == b.leader))
    # A row that slides takes in what it strikes, since the floor brakes all of it.
    together |= _slides_on_floor(a) or _slides_on_floor(b)
    contact = ensure_contact(sim, shape_a, shape_b)
    if contact == NONE or not flood(sim, one, other, sim.bodies.count if together else FEW_BODIES):
        return False
    advance_cluster(sim, time, contact, True)
    return True


@inline
def _is_lost_in_crowd(sim: Sim, shape_a: int, shape_b: int, loss: float) -> bool:
    """A pile is forming, which the direct solver would only follow to the vector solver."""
    one, other = sim.shapes[shape_a].body, sim.shapes[shape_b].body
    loose = sim.bodies[one].joint_count + sim.bodies[other].joint_count == 0
    many = sim.bodies.count > FEW_BODIES + 1
    return many and loose and loss > 0 and (is_in_crowd(sim, one) or is_in_crowd(sim, other))


@inline
def _strike(sim: Sim, shape_a: int, shape_b: int, time: float) -> None:
    a, b = sim.bodies[sim.shapes[shape_a].body], sim.bodies[sim.shapes[shape_b].body]
    bound = a.held or a.joint_count or (b.kind == DYNAMIC and (b.held or b.joint_count > 0))
    loss = 1 - pair_restitution(sim, sim.shapes[shape_a], sim.shapes[shape_b]) ** 2
    crowd = _is_lost_in_crowd(sim, shape_a, shape_b, loss)
    bound = bound or (not crowd and (is_rattling(sim, a) or is_rattling(sim, b)))
    if bound and not crowd and _goes_direct(sim, shape_a, shape_b, time):
        return
    crowd |= bound != 0 or is_among_many(sim, a) or is_among_many(sim, b)
    sim.hurried = a.piled or b.piled
    if resolve_impact(sim, shape_a, shape_b, time):
        contact = NONE if bound or a.batched or b.batched else ensure_contact(sim, shape_a, shape_b)
        if contact != NONE:  # free bodies have come to rest on each other
            return advance_cluster(sim, time, contact, False)
        settle_cluster(sim, smaller(path_end(sim, a), path_end(sim, b)) - time)
    if has_drift_to_keep(a) or has_drift_to_keep(b):
        restore_drifts(sim)
    for index in sim.cluster:
        body = sim.bodies[index]
        body.in_cluster, body.version = False, body.version + 1
        cover_path(sim, index, measure_path(body, path_end(sim, body)))
        body.slack = 0.0
        body.losses += larger(loss, 0.1 * body.held)
        hemmed_in = body.pair_count >= HEMMED_IN or is_rattling(sim, body)
        collapsed = crowd and hemmed_in and has_collapsed(sim, body.losses)
        body.jammed |= collapsed or body.rounds > most_rounds(body)
    for index in sim.cluster:
        predict(sim, index, time)


@kernel
def _ride_out_tick(sim: Sim, index: int, wall: Body, time: float) -> None:
    """Impacts need not end, as for a ball in a vice. Keep beside the wall until the next solve."""
    body = sim.bodies[index]
    end = path_end(sim, body)
    cancel(sim, index)
    catch_up(sim, body, time)
    straighten(body)
    carried = place(
        moment_at(wall, end).pose,
        seen_from(moment_at(wall, time).pose, Pose(body.position, body.rotation)).position,
    )
    if time < end:
        body.drift = (carried - body.position) / (end - time) - body.velocity
    body.angular_drift = -body.angular_velocity
    body.held, body.slack = True, 0.0
    body.version += 1
    sim.missed += 1
    if wall.kind != STATIC:  # which must not carry it through one that is
        cover_path(sim, index, measure_path(body, end))
        predict_at_walls(sim, index, time)
    propose_substep(sim, index)
