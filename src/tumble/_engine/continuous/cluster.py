"""Who takes part in one impact, and where they go from it.

Joints and the contacts that bodies rest on take part, so a ball bounces off a crate on the floor
as it would off the floor. Elastic contacts that bear no weight are struck in turn instead, which
makes a cradle work.
"""

from tumble._engine.air.drag import coast
from tumble._engine.collision.contact_graph import ensure_contact
from tumble._engine.collision.filters import (
    across_joint,
    is_solid,
    may_collide,
    next_joint,
    pair_belt_speed,
    pair_friction,
    pair_restitution,
)
from tumble._engine.collision.tree import first_overlap, next_overlap
from tumble._engine.constraints.contact import find_masses, set_geometry, set_masses
from tumble._engine.constraints.joint import measure
from tumble._engine.continuous.impact_solver import (
    MOST_CONSTRAINTS,
    close_accounts,
    compress,
    expand,
    open_accounts,
)
from tumble._engine.continuous.time_of_impact import look
from tumble._engine.dynamics.bounce import bears_weight, closing_speed, least_bounce, pressing
from tumble._engine.dynamics.paths import move_to, plan_flight, straighten
from tumble._engine.dynamics.sleep import wake
from tumble._engine.events import note_hit, note_touching
from tumble._engine.periodic import bring_near, put_back
from tumble._engine.plane import length, rotate
from tumble._engine.tolerances import TOUCH
from tumble._engine.types.state import AT_MOST, DYNAMIC, EQUAL, MOTOR, NONE, POINT, State, append
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller, vec
from tumble._jit.memory import clear
from tumble._jit.rows import lane

_ROUND_IN_PLACE = 100
_CONSTRAINTS_IN_A_HURRY = 4


@kernel
def resolve_impact(state: State, shape_a: int, shape_b: int, time: float) -> None:
    """Change the path of every body in the impact, and list those bodies in `state.cluster`."""
    state.cluster.count = state.impact_constraints.count = 0
    _join(state, state.shapes[shape_a].body, time)
    _join(state, state.shapes[shape_b].body, time)
    settles = _add_contact(state, shape_a, shape_b, time, True)
    _add_simultaneous_contacts(state, shape_a, shape_b, time)
    struck = state.impact_constraints.count
    _add_supports(state, time)

    open_accounts(state)
    compress(state)
    if expand(state):
        compress(state)
    close_accounts(state)
    _report(state, struck)
    for index in state.cluster:
        body = state.bodies[index]
        if body.held:
            straighten(body)
        else:
            plan_flight(state, body)
    if settles:
        _settle(state, state.tick - time)


@kernel
def _join(state: State, index: int, time: float) -> None:
    body = state.bodies[index]
    if body.kind == DYNAMIC and not body.in_cluster:
        wake(state, index)
        start = body.position
        move_to(state, body, time, state.ledger)
        # Rounds that go nowhere are the ones that may never end, so they count for more.
        body.rounds += 1 if length(body.position - start) > TOUCH * body.size else _ROUND_IN_PLACE
        body.in_cluster = True
        append(state.cluster, index)
    elif body.awake:
        # A kinematic body keeps its path, but levers start from here.
        move_to(state, body, time, state.ledger)


@kernel
def _add_contact(state: State, index_a: int, index_b: int, time: float, struck: bool) -> bool:
    """Add the touching points of two shapes. Says whether they stay pressed together."""
    shape_a, shape_b, probe = state.shapes[index_a], state.shapes[index_b], state.probe
    a, b = state.bodies[shape_a.body], state.bodies[shape_b.body]
    size = smaller(a.size, b.size)
    look(state, shape_a, shape_b, time)
    if probe.count == 2:
        near = larger(smaller(probe.gap1, probe.gap2), 0.0) + TOUCH * size
        if probe.gap1 > near:
            probe.point1, probe.gap1, probe.count = probe.point2, probe.gap2, 1
        elif probe.gap2 > near:
            probe.count = 1
    apart = probe.count == 0 or probe.gap1 > 2 * TOUCH * size
    if (
        apart
        or state.impact_constraints.count == MOST_CONSTRAINTS
        or not is_solid(state, shape_a, shape_b, probe, size)
    ):
        return False

    impact, row = (
        state.impact_constraints[state.impact_constraints.count],
        lane(state.batches[state.impact_constraints.count], 0),
    )
    state.impact_constraints.count += 1
    home = bring_near(state, a, b)
    set_geometry(row, a, b, probe, 0.0)
    find_masses(row, probe.count == 2)
    row.friction = pair_friction(shape_a, shape_b)
    row.a, row.b, row.belt_speed = shape_a.body, shape_b.body, pair_belt_speed(shape_a, shape_b)
    impact.shape_a, impact.shape_b, impact.constraint = index_a, index_b, NONE
    impact.two_points, impact.two_way = probe.count == 2, False
    point, closing = probe.point1, larger(closing_speed(a, b, probe.point1, probe.normal), 0.0)
    if impact.two_points:
        point, closing = (
            0.5 * (point + probe.point2),
            larger(closing_speed(a, b, probe.point2, probe.normal), closing),
        )
    impact.point_x, impact.point_y, impact.closing = point.x, point.y, closing
    put_back(state, b, home)

    restitution = pair_restitution(shape_a, shape_b)
    slowest = least_bounce(state, a, b, probe.normal, size, restitution, 0.0)
    bounces = struck and (restitution * closing) ** 2 > slowest
    impact.restitution = restitution if bounces else 0.0
    return not bounces and pressing(a, b, probe.normal) > 0


@kernel
def _add_simultaneous_contacts(state: State, shape_a: int, shape_b: int, time: float) -> None:
    """A table lands on both legs at once, and a box on both of two tiles."""
    a, b = state.bodies[state.shapes[shape_a].body], state.bodies[state.shapes[shape_b].body]
    simple = state.shapes[a.first_shape].next == state.shapes[b.first_shape].next == NONE
    index = NONE if simple and b.kind == DYNAMIC else a.first_shape
    while index != NONE:
        shape = state.shapes[index]
        leaf = first_overlap(state, shape.box)
        while leaf != NONE:
            near = state.nodes[leaf].shape
            other = state.shapes[near]
            both_scenery = b.kind != DYNAMIC and state.bodies[other.body].kind != DYNAMIC
            if (
                (both_scenery or other.body == state.shapes[shape_b].body)
                and (index != shape_a or near != shape_b)
                and not (shape.sensor or other.sensor)
                and may_collide(state, shape, other)
            ):
                _join(state, other.body, time)
                _add_contact(state, index, near, time, True)
            leaf = next_overlap(state, shape.box, leaf + 1)
        index = shape.next


@kernel
def _add_supports(state: State, time: float) -> None:
    most = _CONSTRAINTS_IN_A_HURRY if state.hurried else MOST_CONSTRAINTS
    for index in state.cluster:
        earlier, edge = state.impact_constraints.count, state.bodies[index].first_joint
        while edge != NONE and state.impact_constraints.count < most - 1:
            if not _has_constraint(state, index, across_joint(state, edge), earlier):
                _add_joint(state, edge >> 1, time)
            edge = next_joint(state, edge)
        edge = state.bodies[index].first_edge
        while edge != NONE and state.impact_constraints.count < most:
            contact, other = state.contacts[edge >> 1], state.edges[edge].body
            supports = contact.loaded and (contact.restitution == 0 or bears_weight(state, contact))
            if supports and not _has_constraint(state, index, other, earlier):
                _join(state, other, time)
                _add_contact(state, contact.shape_a, contact.shape_b, time, False)
            edge = state.edges[edge].next


@kernel
def _has_constraint(state: State, a: int, b: int, count: int) -> bool:
    for index in range(count):
        row = lane(state.batches[index], 0)
        if (row.a == a and row.b == b) or (row.a == b and row.b == a):
            return True
    return False


@kernel
def _add_joint(state: State, index: int, time: float) -> None:
    """Motors, springs and slack stops pass no impulse on."""
    constraint = state.constraints[index]
    if constraint.role >= MOTOR or (constraint.role != EQUAL and constraint.load.x <= 0):
        return
    _join(state, constraint.a, time)
    _join(state, constraint.b, time)
    a, b = state.bodies[constraint.a], state.bodies[constraint.b]
    if constraint.kind == POINT:
        at_a, at_b = (
            rotate(a.rotation, constraint.anchor_a),
            rotate(b.rotation, constraint.anchor_b),
        )
        _add_axis(state, index, vec(1.0, 0.0), -at_a.y, -at_b.y)
        _add_axis(state, index, vec(0.0, 1.0), at_a.x, at_b.x)
    else:
        _, normal, arm_a, arm_b = measure(constraint, a, b)
        sign = -1.0 if constraint.role == AT_MOST else 1.0
        _add_axis(state, index, sign * vec(normal.x, normal.y), sign * arm_a, sign * arm_b)


@kernel
def _add_axis(state: State, index: int, normal: Vec, arm_a: float, arm_b: float) -> None:
    constraint, impact = (
        state.constraints[index],
        state.impact_constraints[state.impact_constraints.count],
    )
    a, b = state.bodies[constraint.a], state.bodies[constraint.b]
    inverse_mass = length(normal) * (a.inverse_mass + b.inverse_mass)
    inverse_mass += a.inverse_inertia * arm_a**2 + b.inverse_inertia * arm_b**2
    if inverse_mass > 0:
        clear(impact)
        clear(state.batches[state.impact_constraints.count])
        row = lane(state.batches[state.impact_constraints.count], 0)
        state.impact_constraints.count += 1
        set_masses(row, a, b)
        row.a, row.b, row.normal_x, row.normal_y = constraint.a, constraint.b, normal.x, normal.y
        row.arm1_a, row.arm1_b, row.mass1 = arm_a, arm_b, 1 / inverse_mass
        impact.constraint, impact.two_way = index, constraint.role == EQUAL


@kernel
def _report(state: State, struck: int) -> None:
    for index in range(state.impact_constraints.count):
        impact, row = state.impact_constraints[index], lane(state.batches[index], 0)
        normal, impulse = vec(row.normal_x, row.normal_y), row.sum1 + row.sum2
        if impact.constraint != NONE:  # spread over a tick, so that it can break a joint
            constraint = state.constraints[impact.constraint]
            constraint.mean_force += (impulse / state.smoothed_dt) * normal
            if length(normal) == 0:
                constraint.mean_torque += impulse * row.arm1_b / state.smoothed_dt
        elif index < struck and impulse > 0:
            contact = ensure_contact(state, impact.shape_a, impact.shape_b)
            if contact != NONE:
                note_touching(state, state.contacts[contact], True)
            note_hit(
                state,
                row.a,
                row.b,
                vec(impact.point_x, impact.point_y),
                normal,
                impact.closing,
                impulse,
            )


@inline
def _settle(state: State, remaining: float) -> None:
    """Carry bodies that stay in contact to the end of the tick, as one step of the solver would."""
    open_accounts(state)
    for index in state.cluster:
        body = state.bodies[index]
        start, start_spin = body.velocity, body.angular_velocity
        body.velocity += coast(body.damping, remaining)[0] * body.acceleration
        body.angular_velocity += remaining * body.angular_acceleration
        straighten(body)
        body.drift, body.angular_drift = start, start_spin
    compress(state)
    close_accounts(state)
    for index in state.cluster:
        body = state.bodies[index]
        body.drift = 0.5 * (body.drift - body.velocity)
        body.angular_drift = 0.5 * (body.angular_drift - body.angular_velocity)
        body.held, body.predicted_acceleration = True, vec(0.0, 0.0)
