"""The velocities after one impact, by Poisson's law, which cannot add energy.

Compression stops every contact from closing. Expansion gives back e times the impulse that took.
Contacts that the bodies rest on take part, so a ball bounces off a crate on the floor as it would
off the floor. Elastic ones that bear no weight are struck in turn, which makes a cradle work.
"""

from tumble._engine.air.drag import coast
from tumble._engine.bounce import bears_weight, closing_speed, least_bounce, pressing
from tumble._engine.constraint import Motion, prepare, push, solve_friction, solve_normal
from tumble._engine.motion import move_to, plan_flight, straighten
from tumble._engine.pairs import across, may_collide, pair_friction, pair_restitution
from tumble._engine.plane import length
from tumble._engine.sleep import wake
from tumble._engine.state import DYNAMIC, NONE, Body, State, append
from tumble._engine.tolerances import TOUCH
from tumble._engine.touch import look
from tumble._engine.tree import first_overlap, next_overlap
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller, vec
from tumble._jit.rows import lane

MOST_KNOCKS = 32
_SWEEP_BUDGET = 2000  # contacts × sweeps
_ROUND_IN_PLACE = 100


@kernel
def resolve_impact(state: State, shape_a: int, shape_b: int, time: float) -> None:
    """Change the path of every body in the impact, and list those bodies in `state.cluster`."""
    state.cluster.count = state.knocks.count = 0
    a, b = state.shapes[shape_a].body, state.shapes[shape_b].body
    _join(state, a, time)
    _join(state, b, time)
    settles = _add_knock(state, shape_a, shape_b, time, True)
    _add_simultaneous_knocks(state, shape_a, shape_b, time)
    _add_supports(state, time)

    _solve_knocks(state)
    if _expand(state):
        _solve_knocks(state)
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
        move_to(body, time)
        # Rounds that go nowhere are the ones that may never end, so they count for more.
        body.rounds += 1 if length(body.position - start) > TOUCH * body.size else _ROUND_IN_PLACE
        body.in_cluster = True
        append(state.cluster, index)
    elif body.awake:
        move_to(body, time)  # a kinematic body keeps its path, but levers are taken from here


@kernel
def _add_knock(state: State, index_a: int, index_b: int, time: float, struck: bool) -> bool:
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
    if probe.count == 0 or probe.gap1 > 2 * TOUCH * size or state.knocks.count == MOST_KNOCKS:
        return False

    knock, row = state.knocks[state.knocks.count], lane(state.batches[state.knocks.count], 0)
    state.knocks.count += 1
    prepare(row, a, b, probe, pair_friction(shape_a, shape_b), 0.0)
    row.a, row.b = shape_a.body, shape_b.body
    knock.two_points, knock.rebound = probe.count == 2, 0.0
    closing = larger(closing_speed(a, b, probe.point1, probe.normal), 0.0)
    if knock.two_points:
        closing = larger(closing_speed(a, b, probe.point2, probe.normal), closing)
    restitution, pressed = pair_restitution(shape_a, shape_b), pressing(a, b, probe.normal)
    bounces = struck and (restitution * closing) ** 2 > least_bounce(
        state, a, b, probe.normal, size, 0.0
    )
    knock.restitution = restitution if bounces else 0.0
    return not bounces and pressed > 0


@kernel
def _add_simultaneous_knocks(state: State, shape_a: int, shape_b: int, time: float) -> None:
    """A table lands on both legs at once, and a box on both of two tiles."""
    a, b = state.bodies[state.shapes[shape_a].body], state.bodies[state.shapes[shape_b].body]
    if (
        b.kind == DYNAMIC
        and state.shapes[a.first_shape].next == state.shapes[b.first_shape].next == NONE
    ):
        return
    index = a.first_shape
    while index != NONE:
        shape = state.shapes[index]
        leaf = first_overlap(state, shape.box)
        while leaf != NONE:
            other_index = state.nodes[leaf].shape
            other = state.shapes[other_index]
            owner = state.bodies[other.body]
            same_side = other.body == state.shapes[shape_b].body or (
                b.kind != DYNAMIC and owner.kind != DYNAMIC
            )
            if (
                same_side
                and may_collide(a, shape, owner, other)
                and (index != shape_a or other_index != shape_b)
            ):
                _join(state, other.body, time)
                _add_knock(state, index, other_index, time, True)
            leaf = next_overlap(state, shape.box, leaf + 1)
        index = shape.next


@kernel
def _add_supports(state: State, time: float) -> None:
    struck, most = state.knocks.count, 4 if state.hurried else MOST_KNOCKS
    for index in state.cluster:
        edge = state.bodies[index].first_edge
        while edge != NONE and state.knocks.count < most:
            contact, other = state.contacts[edge >> 1], across(state, edge)
            supports = contact.loaded and (contact.restitution == 0 or bears_weight(state, contact))
            if supports and not _has_knock(state, index, other, struck):
                _join(state, other, time)
                _add_knock(state, contact.shape_a, contact.shape_b, time, False)
            edge = state.edges[edge].next
        struck = state.knocks.count


@inline
def _has_knock(state: State, a: int, b: int, count: int) -> bool:
    for index in range(count):
        row = lane(state.batches[index], 0)
        if (row.a == a and row.b == b) or (row.a == b and row.b == a):
            return True
    return False


@inline
def _velocity(body: Body) -> Motion:
    return Motion(body.velocity.x, body.velocity.y, body.angular_velocity)


@inline
def _set_velocity(body: Body, motion: Motion) -> None:
    body.velocity, body.angular_velocity = vec(motion.x, motion.y), motion.turn


@kernel
def _solve_knocks(state: State) -> None:
    """Sweep until no contact closes."""
    knocks = state.knocks
    for index in range(knocks.count):
        row = lane(state.batches[index], 0)
        row.impulse1 = row.impulse2 = row.friction_impulse = 0.0
    for _ in range(
        8 if state.hurried and knocks.count > 1 else _SWEEP_BUDGET // max(knocks.count, 4)
    ):
        change = total = 0.0
        for index in range(knocks.count - 1, -1, -1):
            knock, row = knocks[index], lane(state.batches[index], 0)
            a, b = state.bodies[row.a], state.bodies[row.b]
            before, rubbed = row.impulse1 + row.impulse2, row.friction_impulse
            at_a, at_b, load = solve_normal(
                row, knock.two_points, _velocity(a), _velocity(b), 0.0, 0.0, 1.0
            )
            at_a, at_b = solve_friction(row, at_a, at_b, load + knock.rebound)
            _set_velocity(a, at_a)
            _set_velocity(b, at_b)
            change += abs(load - before) + abs(row.friction_impulse - rubbed)
            total += load + knock.rebound
        state.work += 1 + knocks.count // 4
        if change <= 1e-13 * total:
            break


@kernel
def _expand(state: State) -> bool:
    bounced = False
    for index in range(state.knocks.count):
        knock, row = state.knocks[index], lane(state.batches[index], 0)
        a, b = state.bodies[row.a], state.bodies[row.b]
        first, second = knock.restitution * row.impulse1, knock.restitution * row.impulse2
        at_a, at_b = push(row, knock.two_points, _velocity(a), _velocity(b), first, second)
        _set_velocity(a, at_a)
        _set_velocity(b, at_b)
        knock.rebound = first + second
        bounced |= knock.rebound > 0
    return bounced


@kernel
def _settle(state: State, remaining: float) -> None:
    """Carry bodies that stay in contact to the end of the tick, as one step of the solver would."""
    for index in state.cluster:
        body = state.bodies[index]
        start, start_spin = body.velocity, body.angular_velocity
        body.velocity += coast(body.damping, remaining)[0] * body.acceleration
        body.angular_velocity += remaining * body.angular_acceleration
        straighten(body)
        body.drift, body.angular_drift = start, start_spin
    for knock in state.knocks:
        knock.rebound = 0.0
    _solve_knocks(state)
    for index in state.cluster:
        body = state.bodies[index]
        body.drift = 0.5 * (body.drift - body.velocity)
        body.angular_drift = 0.5 * (body.angular_drift - body.angular_velocity)
        body.held, body.trend = True, vec(0.0, 0.0)
