"""Who takes part in one impact, and where they go from it.

Joints and the contacts that bodies rest on take part, so a ball bounces off a crate on the floor
as it would off the floor. Elastic contacts that bear no weight are struck in turn instead, which
makes a cradle work.
"""

from tumble._engine.air.drag import coast
from tumble._engine.collision.contact_graph import ensure_contact, find_contact
from tumble._engine.collision.filters import is_one_way, is_solid, may_collide, pair_belt_speed
from tumble._engine.collision.materials import pair_friction, pair_restitution
from tumble._engine.collision.tree import first_overlap, next_overlap
from tumble._engine.constraints.contact import find_masses, set_geometry, set_masses
from tumble._engine.constraints.joint import measure
from tumble._engine.continuous.bracing import find_braced
from tumble._engine.continuous.direct_islands import finish_early, is_under_way
from tumble._engine.continuous.drifts import has_drift_to_keep, note_drift
from tumble._engine.continuous.impact_solver import (
    close_accounts,
    collide_rigidly,
    compress,
    open_accounts,
)
from tumble._engine.continuous.linkages import add_struck_linkages
from tumble._engine.continuous.time_of_impact import look
from tumble._engine.dynamics.bounce import closing_speed, least_bounce, passes_blows_on, pressing
from tumble._engine.dynamics.passing import has_landed_on, is_passing_through
from tumble._engine.dynamics.paths import catch_up, replan_flight, straighten
from tumble._engine.dynamics.sleep import wake
from tumble._engine.events import note_hit, note_touching
from tumble._engine.floor import rub_cluster
from tumble._engine.following import follow_cluster
from tumble._engine.joint_graph import across_joint, next_joint
from tumble._engine.periodic import bring_near, put_back
from tumble._engine.plane import dot, length, rotate
from tumble._engine.policy import LONG_ROUND
from tumble._engine.runtime.parts import MECHANISMS
from tumble._engine.tolerances import MARGIN, SLOP, TOUCH, WALL_PENETRATION
from tumble._engine.types.data import ANGLE, AT_MOST, DYNAMIC, EQUAL, LINK, MOTOR, NONE, POINT
from tumble._engine.types.scratch import MOST_CONSTRAINTS
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller, vec
from tumble._jit.memory import clear
from tumble._jit.parts import part_of
from tumble._jit.rows import append, lane

# Supports, and then joints, are taken in while there are fewer than these. Stops get the rest.
_SUPPORTS, _SUPPORTS_IN_A_HURRY, _JOINTS = 32, 4, 47


@kernel
def resolve_impact(sim: Sim, shape_a: int, shape_b: int, time: float) -> bool:
    """Change the path of every body in the impact, and list those bodies in `sim.cluster`.

    Says whether the two stay pressed together, so that something must hold them apart.
    """
    sim.cluster.count = sim.impact_constraints.count = 0
    _join(sim, sim.shapes[shape_a].body, time)
    _join(sim, sim.shapes[shape_b].body, time)
    stays, normal = _add_contact(sim, shape_a, shape_b, time, True), sim.probe.normal
    _add_simultaneous_contacts(sim, shape_a, shape_b, time)
    struck = sim.impact_constraints.count
    sim.sums.count = 0
    _add_supports(sim, time, find_braced(sim, sim.shapes[shape_a].body, sim.shapes[shape_b].body))
    if sim.has_linkages:
        add_struck_linkages(sim)

    while True:
        follow_cluster(sim)
        open_accounts(sim)
        collide_rigidly(sim, struck > 0)
        close_accounts(sim)
        _report(sim, struck)
        follow_cluster(sim)
        if not (sim.constraints.count and _add_stops_in_reach(sim, time)):
            break
        struck, sim.hurried = 0, False
    if sim.has_floor:
        rub_cluster(sim)
    for index in sim.cluster:
        body = sim.bodies[index]
        if body.held:
            straighten(body)
        else:
            replan_flight(sim, body)
    a, b = sim.bodies[sim.shapes[shape_a].body], sim.bodies[sim.shapes[shape_b].body]
    # A held body's path is now straight, so a free one may fall into it though both were falling.
    falling = dot(a.acceleration - b.acceleration, normal)
    return stays and larger(pressing(a, b, normal), falling) > 0


@kernel
def _join(sim: Sim, index: int, time: float) -> None:
    body = sim.bodies[index]
    if body.kind == DYNAMIC and not body.in_cluster:
        wake(sim, index)
        start = body.position
        catch_up(sim, body, time)
        free = length(body.position - start) > TOUCH * body.size and not body.piled
        if is_under_way(body):
            finish_early(body, time)
        body.rounds += 1 if free else LONG_ROUND
        body.in_cluster, body.coasting = True, False
        note_drift(sim, body)
        append(sim.cluster, index)
    elif body.awake:
        # A kinematic body keeps its path, but levers start from here.
        catch_up(sim, body, time)


@inline
def _stops(sim: Sim, index_a: int, index_b: int, size: float) -> bool:
    """Where they meet as in `sim.probe`."""
    a, b = sim.shapes[index_a], sim.shapes[index_b]
    found = find_contact(sim, index_a, index_b) if is_one_way(a) or is_one_way(b) else NONE
    landed = found != NONE and has_landed_on(sim.contacts[found])
    return is_solid(sim, a, b, sim.probe, size, landed)


@kernel
def _add_contact(sim: Sim, index_a: int, index_b: int, time: float, struck: bool) -> bool:
    """Add the touching points of two shapes. Says whether they touch and do not bounce."""
    shape_a, shape_b, probe = sim.shapes[index_a], sim.shapes[index_b], sim.probe
    a, b = sim.bodies[shape_a.body], sim.bodies[shape_b.body]
    size = smaller(a.size, b.size)
    look(sim, shape_a, shape_b, time)
    if probe.count == 2:
        near = larger(smaller(probe.gap1, probe.gap2), 0.0) + TOUCH * size
        if probe.gap1 > near:
            probe.point1, probe.gap1, probe.count = probe.point2, probe.gap2, 1
        elif probe.gap2 > near:
            probe.count = 1
    apart = probe.count == 0 or probe.gap1 > 2 * TOUCH * size
    if (
        apart
        or sim.impact_constraints.count == MOST_CONSTRAINTS
        or not _stops(sim, index_a, index_b, size)
    ):
        return False

    if struck and a.kind != b.kind and probe.separation < -WALL_PENETRATION * size:
        # Each search for an impact lets it sink a little, which a thousand impacts must not add up.
        body, outwards = (a, -probe.normal) if a.kind == DYNAMIC else (b, probe.normal)
        body.position += SLOP * size * outwards

    impact, row = (
        sim.impact_constraints[sim.impact_constraints.count],
        lane(sim.batches[sim.impact_constraints.count], 0),
    )
    sim.impact_constraints.count += 1
    home = bring_near(sim, a, b)
    set_geometry(row, a, b, probe, 0.0)
    find_masses(row, probe.count == 2)
    row.friction = pair_friction(sim, shape_a, shape_b)
    row.a, row.b, row.belt_speed = shape_a.body, shape_b.body, pair_belt_speed(shape_a, shape_b)
    impact.shape_a, impact.shape_b, impact.constraint = index_a, index_b, NONE
    impact.two_points, impact.two_way, impact.slack = probe.count == 2, False, 0.0
    point, closing = probe.point1, larger(closing_speed(a, b, probe.point1, probe.normal), 0.0)
    if impact.two_points:
        point, closing = (
            0.5 * (point + probe.point2),
            larger(closing_speed(a, b, probe.point2, probe.normal), closing),
        )
    impact.point_x, impact.point_y, impact.closing = point.x, point.y, closing
    put_back(sim, b, home)

    restitution = pair_restitution(sim, shape_a, shape_b)
    slowest = least_bounce(sim, a, b, probe.normal, size, restitution, 0.0)
    bounces = struck and (restitution * closing) ** 2 > slowest
    impact.restitution = restitution if bounces else 0.0
    return not bounces


@kernel
def _add_simultaneous_contacts(sim: Sim, shape_a: int, shape_b: int, time: float) -> None:
    """A table lands on both legs at once, and a box on both of two tiles."""
    a, b = sim.bodies[sim.shapes[shape_a].body], sim.bodies[sim.shapes[shape_b].body]
    simple = sim.shapes[a.first_shape].next == sim.shapes[b.first_shape].next == NONE
    index = NONE if simple and b.kind == DYNAMIC else a.first_shape
    while index != NONE:
        shape, box = sim.shapes[index], sim.proxies[index].box
        leaf = first_overlap(sim, box)
        while leaf != NONE:
            near = sim.nodes[leaf].shape
            other = sim.shapes[near]
            both_scenery = b.kind != DYNAMIC and sim.bodies[other.body].kind != DYNAMIC
            if (
                (both_scenery or other.body == sim.shapes[shape_b].body)
                and (index != shape_a or near != shape_b)
                and not (shape.sensor or other.sensor)
                and may_collide(sim, shape, other)
                and not _is_passing(sim, index, near)
            ):
                _join(sim, other.body, time)
                _add_contact(sim, index, near, time, True)
            leaf = next_overlap(sim, box, leaf + 1)
        index = shape.next


@inline
def _is_passing(sim: Sim, shape: int, other: int) -> bool:
    found = find_contact(sim, shape, other)
    return found != NONE and is_passing_through(sim.contacts[found])


@kernel
def _add_supports(sim: Sim, time: float, braced: int) -> None:
    most = _SUPPORTS_IN_A_HURRY if sim.hurried else _SUPPORTS
    for index in sim.cluster:
        earlier, edge = sim.impact_constraints.count, sim.bodies[index].first_joint
        while edge != NONE:
            has_room = sim.impact_constraints.count < _JOINTS
            if sim.constraints[edge >> 1].role == LINK:
                _join(sim, across_joint(sim, edge), time)
            elif has_room and not _has_constraint(sim, index, across_joint(sim, edge), earlier):
                _add_joint(sim, edge >> 1, time)
            edge = next_joint(sim, edge)
        edge = NONE if index == braced else sim.bodies[index].first_edge
        while edge != NONE and sim.impact_constraints.count < most:
            contact, other = sim.contacts[edge >> 1], sim.edges[edge].body
            supports = other != braced and passes_blows_on(sim, contact)
            if supports and not _has_constraint(sim, index, other, earlier):
                _join(sim, other, time)
                _add_contact(sim, contact.shape_a, contact.shape_b, time, False)
            edge = sim.edges[edge].next


@kernel
def _has_constraint(sim: Sim, a: int, b: int, count: int) -> bool:
    for index in range(count):
        row = lane(sim.batches[index], 0)
        if (row.a == a and row.b == b) or (row.a == b and row.b == a):
            return True
    return False


@part_of(MECHANISMS)
def _add_joint(sim: Sim, index: int, time: float) -> None:
    """Motors, springs and slack stops pass no impulse on."""
    constraint = sim.constraints[index]
    if constraint.role >= MOTOR or (constraint.role != EQUAL and constraint.load.x <= 0):
        return
    _join(sim, constraint.a, time)
    _join(sim, constraint.b, time)
    a, b = sim.bodies[constraint.a], sim.bodies[constraint.b]
    if constraint.kind == POINT:
        at_a, at_b = (
            rotate(a.rotation, constraint.anchor_a),
            rotate(b.rotation, constraint.anchor_b),
        )
        _add_axis(sim, index, vec(1.0, 0.0), -at_a.y, -at_b.y)
        _add_axis(sim, index, vec(0.0, 1.0), at_a.x, at_b.x)
    else:
        _, normal, arm_a, arm_b = measure(constraint, a, b)
        sign = -1.0 if constraint.role == AT_MOST else 1.0
        _add_axis(sim, index, sign * vec(normal.x, normal.y), sign * arm_a, sign * arm_b)


@part_of(MECHANISMS)
def _add_stops_in_reach(sim: Sim, time: float) -> bool:
    """Those that the blow would carry a body past within the tick. Says whether to solve again."""
    again, remaining = False, sim.tick - time
    for place in range(sim.cluster.count):
        edge = sim.bodies[sim.cluster[place]].first_joint
        while edge != NONE and sim.impact_constraints.count < MOST_CONSTRAINTS:
            index, edge = edge >> 1, next_joint(sim, edge)
            stop = sim.constraints[index]
            if not EQUAL < stop.role < MOTOR:
                continue
            a, b = sim.bodies[stop.a], sim.bodies[stop.b]
            value, along, arm_a, arm_b = measure(stop, a, b)
            sign, normal = -1.0 if stop.role == AT_MOST else 1.0, vec(along.x, along.y)
            rate = dot(normal, b.velocity - a.velocity)
            rate += arm_b * b.angular_velocity - arm_a * a.angular_velocity
            if has_drift_to_keep(a) or has_drift_to_keep(b):
                drift = dot(normal, b.drift - a.drift)
                drift += arm_b * b.angular_drift - arm_a * a.angular_drift
                rate += sign * smaller(sign * drift, 0.0)
            unit = 1.0 if stop.kind == ANGLE else smaller(a.size, b.size)
            if larger(sign * value, 0.0) + remaining * sign * rate < -MARGIN * unit:
                if _has_joint(sim, index):
                    again |= sim.hurried  # which took too few iterations
                    continue
                again = True
                _join(sim, stop.a, time)
                _join(sim, stop.b, time)
                value, count = sign * measure(stop, a, b).value, sim.impact_constraints.count
                _add_axis(sim, index, sign * normal, sign * arm_a, sign * arm_b)
                sim.impact_constraints[count].slack = larger(value, 0.0) / remaining
    return again


@inline
def _has_joint(sim: Sim, index: int) -> bool:
    found = False
    for impact in sim.impact_constraints:
        found |= impact.constraint == index
    return found


@kernel
def _add_axis(sim: Sim, index: int, normal: Vec, arm_a: float, arm_b: float) -> None:
    constraint, impact = (
        sim.constraints[index],
        sim.impact_constraints[sim.impact_constraints.count],
    )
    a, b = sim.bodies[constraint.a], sim.bodies[constraint.b]
    inverse_mass = length(normal) * (a.inverse_mass + b.inverse_mass)
    inverse_mass += a.inverse_inertia * arm_a**2 + b.inverse_inertia * arm_b**2
    if inverse_mass > 0:
        clear(impact)
        clear(sim.batches[sim.impact_constraints.count])
        row = lane(sim.batches[sim.impact_constraints.count], 0)
        sim.impact_constraints.count += 1
        set_masses(row, a, b)
        row.a, row.b, row.normal_x, row.normal_y = constraint.a, constraint.b, normal.x, normal.y
        row.arm1_a, row.arm1_b, row.mass1 = arm_a, arm_b, 1 / inverse_mass
        impact.constraint, impact.two_way = index, constraint.role == EQUAL


@kernel
def _report(sim: Sim, struck: int) -> None:
    for index in range(sim.impact_constraints.count):
        impact, row = sim.impact_constraints[index], lane(sim.batches[index], 0)
        normal, impulse = vec(row.normal_x, row.normal_y), row.sum1 + row.sum2
        if impact.constraint != NONE:  # spread over a tick, so that it can break a joint
            constraint = sim.constraints[impact.constraint]
            constraint.mean_force += (impulse / sim.smoothed_dt) * normal
            if length(normal) == 0:
                constraint.mean_torque += impulse * row.arm1_b / sim.smoothed_dt
        elif index < struck and impulse > 0:
            contact = ensure_contact(sim, impact.shape_a, impact.shape_b)
            if contact != NONE:
                note_touching(sim, sim.contacts[contact], True)
            note_hit(
                sim,
                impact.shape_a,
                impact.shape_b,
                vec(impact.point_x, impact.point_y),
                normal,
                impact.closing,
                impulse,
            )


@inline
def settle_cluster(sim: Sim, remaining: float) -> None:
    """Carry bodies that stay in contact to the end of the tick, as one step of the solver would."""
    open_accounts(sim)
    for index in sim.cluster:
        body = sim.bodies[index]
        start, start_spin = body.velocity, body.angular_velocity
        body.velocity += coast(body.damping, remaining)[0] * body.acceleration
        body.angular_velocity += remaining * body.angular_acceleration
        straighten(body)
        body.drift, body.angular_drift = start, start_spin
    compress(sim)
    close_accounts(sim)
    for index in sim.cluster:
        body = sim.bodies[index]
        body.drift = 0.5 * (body.drift - body.velocity)
        body.angular_drift = 0.5 * (body.angular_drift - body.angular_velocity)
        body.held, body.predicted_acceleration = True, vec(0.0, 0.0)
