"""Turn an island's bodies, joints and contacts into members and rows."""

import math

from tumble._engine.air.drag import coast
from tumble._engine.collision.filters import next_joint, pair_belt_speed, pair_rolling_arm
from tumble._engine.direct.active_set import rate_of
from tumble._engine.dynamics.paths import applied_acceleration
from tumble._engine.plane import cross, dot, extent, left, length, rotate
from tumble._engine.policy import MOST_DIRECT
from tumble._engine.tolerances import TOUCH
from tumble._engine.types.data import (
    ANCHOR,
    ANGLE,
    AT_MOST,
    DISTANCE,
    DYNAMIC,
    EQUAL,
    KINEMATIC,
    MOTOR,
    NONE,
    PIVOTS,
    POINT,
    ROLLS,
    SLIDE,
    SLIPS,
    SPRING,
    Body,
    Constraint,
    Contact,
    Manifold,
)
from tumble._engine.types.direct import (
    ACTIVE,
    AT_HIGH,
    AT_LOW,
    BILATERAL,
    DRIVE,
    ELASTIC,
    FRICTION,
    ROLLING,
    STIFFENING,
    UNILATERAL,
    DirectRow,
    Member,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, pack, smaller, vec
from tumble._jit.rows import fits

# A rigid row's stiffness over the island's mass, and the most that rounding allows over the least.
_RIGID, _LEAST_RIGID, _DIGITS = 1e5, 1e2, 1e11
_YIELDING = 1e-2
_IMMOVABLE = 1e200
_RINGING = 0.08  # about the most that stays stable beside the closing of gaps
_TAUT = 10.0  # × all the island's loads


@inline
def _start_member(member: Member, index: int, body: Body) -> None:
    member.start = member.mean = pack(body.velocity.x, body.velocity.y, body.angular_velocity, 0.0)
    member.applied = member.mass = member.stiffening = 0.0
    member.body, member.levered, member.bound = index, False, False


@kernel
def start_members(sim: Sim, substep: float) -> None:
    """Of the bodies in `sim.cluster`. A substep of 0 is an impact."""
    space, lightest, inertia = sim.workspace, math.inf, 0.0
    space.count, space.mass, space.speed, space.supported = sim.cluster.count, 0.0, 0.0, False
    sim.members.count, sim.rows.count = space.count + 1, 0
    space.loads = space.motion = space.energy = space.ringing = 0.0
    space.taut = False
    for place in range(space.count):
        member, body = sim.members[place], sim.bodies[sim.cluster[place]]
        _start_member(member, sim.cluster[place], body)
        body.place, mass = place, 2 * body.mass
        if body.drag_rate * substep > 0:  # which makes linear drag exact
            mass *= substep / coast(body.drag_rate, substep)[0]
        member.mass = pack(
            mass, mass, 2 * body.inertia if body.inverse_inertia else _IMMOVABLE, 0.0
        )
        pull = applied_acceleration(sim, body, substep) - body.drag_rate * body.velocity
        torque = (body.torque + body.step_torque) * (body.inverse_inertia > 0)
        member.applied = substep * pack(body.mass * pull.x, body.mass * pull.y, torque, 0.0)
        rim = abs(body.angular_velocity) * (body.reach + body.size)
        swing = dot(body.velocity, body.velocity) + rim**2
        space.speed = larger(space.speed, extent(body.velocity) + rim + substep * extent(pull))
        space.motion = larger(space.motion, extent(body.velocity) + rim)
        space.energy += body.mass * (0.5 * swing + 0.01 * extent(pull) * body.size)
        space.mass, lightest = space.mass + body.mass, smaller(lightest, body.mass)
        inertia += body.inertia + body.mass * body.size**2
        space.loads += body.mass * (extent(pull) + swing / body.size) + abs(torque) / body.size
    _start_member(sim.members[space.count], ANCHOR, sim.bodies[ANCHOR])
    rigid = larger(smaller(_RIGID, _DIGITS * lightest / space.mass), _LEAST_RIGID)
    space.stiffness, space.angular_stiffness = rigid * space.mass, rigid * inertia


@inline
def _place_of(sim: Sim, index: int) -> int:
    body, members = sim.bodies[index], sim.members
    if body.kind == DYNAMIC:
        return body.place
    sim.workspace.supported = True
    if not (body.kind == KINEMATIC and body.awake):
        return sim.workspace.count
    for place in range(sim.workspace.count + 1, members.count):
        if members[place].body == index:
            return place
    _start_member(members[members.count], index, body)
    members.count += 1
    return members.count - 1


@inline
def _new_row(sim: Sim, source: int, a: int, b: int, kind: int, role: int, size: float) -> DirectRow:
    row = sim.rows[sim.rows.count]
    sim.rows.count += 1
    row.a, row.b, row.source, row.kind, row.role, row.state, row.part = (
        a,
        b,
        source,
        kind,
        role,
        ACTIVE,
        0,
    )
    row.of_contact = row.yields = False
    row.stiffness = sim.workspace.angular_stiffness if kind == ANGLE else sim.workspace.stiffness
    row.target = row.warm = row.impulse = row.value = row.speed = row.limit = row.play = 0.0
    row.low, row.high = 0.0 if role == UNILATERAL else -math.inf, math.inf
    row.size, row.sign = 1.0 if kind == ANGLE else size, 1.0
    return row


@inline
def _aim(sim: Sim, row: DirectRow, anchor_a: Vec, anchor_b: Vec, gap: Vec, axis: Vec) -> None:
    a, b = sim.members[row.a], sim.members[row.b]
    if row.kind == ANGLE:
        row.at_a = row.at_b = pack(0.0, 0.0, row.sign, 0.0)
    else:
        row.anchor_a, row.anchor_b, row.gap, row.axis = anchor_a, anchor_b, gap, axis
        row.at_a = pack(
            axis.x, axis.y, cross(anchor_a + gap if row.kind == SLIDE else anchor_a, axis), 0.0
        )
        row.at_b = pack(axis.x, axis.y, cross(anchor_b, axis), 0.0)
        a.levered |= (row.kind == SLIDE) | (extent(anchor_a) > 1e-9 * row.size)
        b.levered |= extent(anchor_b) > 1e-9 * row.size
    a.bound = b.bound = True
    row.start_rate = rate_of(row, a.start, b.start)


@inline
def _hold_off(row: DirectRow, substep: float, force: float) -> None:
    """A contact or a stop may close only so fast that it rests, touching, a substep later."""
    if substep == 0:
        row.target = 0.5 * row.start_rate
    else:
        halfway = larger(larger(row.value, 0.0) / substep + 0.5 * row.start_rate, 0.0)
        row.target = smaller(0.5 * (row.start_rate - halfway), 0.0)  # so that it does no work
    row.warm = row.impulse = substep * force
    row.state = ACTIVE if force > 0 or row.start_rate < row.target else AT_LOW


@inline
def _resist(row: DirectRow, speed: float, most: float, impulse: float, slips: bool) -> None:
    """Bring the rate to `speed` at the end of the substep, with an impulse of at most `most`."""
    row.target, row.low, row.high = 0.5 * (row.start_rate + speed), -most, most
    if slips or most == 0:
        row.state, impulse = (AT_HIGH, most) if row.start_rate < speed else (AT_LOW, -most)
    row.warm = row.impulse = smaller(larger(impulse, -most), most)


@kernel
def add_joints(sim: Sim, substep: float, slack: float) -> None:
    """An impact leaves out motors and springs, and stops with more than `slack` sizes to go."""
    for index in sim.cluster:
        edge = sim.bodies[index].first_joint
        while edge != NONE:
            joint = sim.constraints[edge >> 1]
            once = edge & 1 == 1 or sim.bodies[joint.b].kind != DYNAMIC
            if once and (substep > 0 or joint.role < MOTOR):
                _add_constraint(sim, edge >> 1, joint, substep, slack)
            edge = next_joint(sim, edge)
    if substep > 0:
        _let_taut_joints_yield(sim, substep)


@inline
def _add_constraint(sim: Sim, index: int, joint: Constraint, substep: float, slack: float) -> None:
    a, b = sim.bodies[joint.a], sim.bodies[joint.b]
    one, other, size = _place_of(sim, joint.a), _place_of(sim, joint.b), smaller(a.size, b.size)
    at_a = at_b = gap = axis = vec(0.0, 0.0)
    value = b.angle - a.angle
    if joint.kind != ANGLE:
        at_a, at_b = rotate(a.rotation, joint.anchor_a), rotate(b.rotation, joint.anchor_b)
        gap = (b.position - a.position) + (at_b - at_a)
    if joint.kind == POINT:
        for part in range(2):
            row, axis = (
                _new_row(sim, index, one, other, POINT, BILATERAL, size),
                vec(1 - part, part),
            )
            row.part, row.value = part, dot(gap, axis)
            _aim(sim, row, at_a, at_b, gap, axis)
            _hold(sim, row, substep, dot(joint.load, axis), dot(joint.slip, axis))
        return
    if joint.kind == SLIDE:
        axis = rotate(a.rotation, joint.axis)
        value = dot(gap, axis)
    elif joint.kind == DISTANCE:
        value = length(gap)
        axis = gap / larger(value, 1e-300)
    role = (
        BILATERAL
        if joint.role == EQUAL
        else DRIVE
        if joint.role == MOTOR
        else ELASTIC
        if joint.role == SPRING
        else UNILATERAL
    )
    row = _new_row(sim, index, one, other, joint.kind, role, size)
    row.sign = -1.0 if joint.role == AT_MOST else 1.0
    row.value = row.sign * (value - joint.target)
    _aim(sim, row, at_a, at_b, gap, row.sign * axis)
    if role == BILATERAL:
        _hold(sim, row, substep, joint.load.x, joint.slip.x)
    elif role == DRIVE:
        speed, slips = (
            joint.speed - joint.servo * row.value,
            abs(joint.load.x) > (1 - 1e-9) * joint.max_force,
        )
        _resist(row, speed, substep * joint.max_force, substep * joint.load.x, slips)
    elif role == ELASTIC:
        _stretch(row, joint, a, b, substep)
    elif row.value > slack * row.size:
        sim.rows.count -= 1
        return
    else:
        _hold_off(row, substep, joint.load.x)
    if joint.kind == DISTANCE and substep > 0:
        _new_row(sim, index, one, other, DISTANCE, STIFFENING, size)


@inline
def _hold(sim: Sim, row: DirectRow, substep: float, force: float, last_rate: float) -> None:
    """Holding the mean rate at 0 keeps energy, but turns any rate at the start into its opposite.

    That ringing is damped. Where it is too strong for that, the next substep begins with an impact.
    """
    row.warm = row.impulse = substep * force
    row.play = 0.5 * sim.tolerance * row.size
    # Near rest, any other target would fight the friction's.
    if substep == 0 or sim.workspace.motion < 0.5 * sim.workspace.speed:
        row.target = 0.5 * row.start_rate
        return
    ringing = _RINGING * (row.start_rate - last_rate)
    sim.workspace.ringing = larger(sim.workspace.ringing, substep * abs(ringing) / row.play)
    if substep * abs(ringing) < row.play:
        row.target = ringing
    else:
        sim.bodies[sim.cluster[0]].jerked = True
    # Newton's method leaves a small gap, and closing it undoes the work that opened it.
    if abs(row.value) < 2 * row.play:
        row.target -= 0.5 * row.value / larger(substep, sim.workspace.usual_substep)


@inline
def _let_taut_joints_yield(sim: Sim, substep: float) -> None:
    """A straight chain of rigid links could bear no weight across it, at any tension.

    So joints creep under a tension far above the loads, and the sag that follows relieves it.
    """
    space, tension = sim.workspace, 0.0
    most = substep * space.loads
    for row in sim.rows:
        if row.role == DRIVE or row.role == ELASTIC:
            size = smaller(
                sim.bodies[sim.members[row.a].body].size, sim.bodies[sim.members[row.b].body].size
            )
            most += abs(row.impulse) / (size if row.kind == ANGLE else 1.0)
        elif row.role == BILATERAL and (row.kind == POINT or row.kind == DISTANCE):
            tension = larger(tension, abs(row.impulse))
    most *= _TAUT
    space.taut = tension > 0.5 * most > 0
    for index in range(sim.rows.count * space.taut):
        row = sim.rows[index]
        if row.role != BILATERAL or not (row.kind == POINT or row.kind == DISTANCE):
            continue
        row.play, row.target = 10 * sim.tolerance * row.size, 0.0
        if abs(row.impulse) > 0.25 * most:
            row.warm = row.impulse = row.warm * smaller(most / tension, 1.0)
            row.stiffness, row.yields = _YIELDING * row.stiffness, True
            for side in range(2):  # as in any chain that snaps taut, the shaking dies
                member = sim.members[row.b if side else row.a]
                damping = substep * abs(row.warm) * length(row.anchor_b if side else row.anchor_a)
                member.mass += pack(0.0, 0.0, damping, 0.0)
                member.applied -= pack(0.0, 0.0, damping * member.start.z, 0.0)


@inline
def _stretch(row: DirectRow, spring: Constraint, a: Body, b: Body, substep: float) -> None:
    """The midpoint rule, which keeps a spring's energy. It leans towards the end of the substep
    only for what is too quick for it to follow, and would ring."""
    inverse_mass = (a.inverse_mass + b.inverse_mass) * (row.kind != ANGLE)
    inverse_mass += a.inverse_inertia * row.at_a.z**2 + b.inverse_inertia * row.at_b.z**2
    elastic, viscous = 0.5 * substep**2 * spring.stiffness, substep * spring.damping
    lean = larger(1 - 2 / (inverse_mass * (elastic + viscous) + 1e-300), 0.0)
    wanted = elastic + viscous + lean * (3 * elastic + viscous)
    row.stiffness, row.limit = smaller(wanted, 1e3 * row.stiffness), viscous
    share = row.stiffness / wanted if wanted else 0.0
    row.impulse = -share * substep * spring.stiffness * row.value
    row.warm = row.impulse + share * lean * (2 * elastic + viscous) * row.start_rate


@kernel
def add_contact(
    sim: Sim, index: int, manifold: Manifold, substep: float, slack: float, restitution: float
) -> None:
    """Points with a gap of more than `slack` sizes are left out. b must be near a, if they wrap."""
    contact, first = sim.contacts[index], sim.rows.count
    if first + 4 > sim.rows.needed:  # impacts will keep these two apart
        return
    # The row's a has the face, and its b the round point.
    flipped = manifold.flipped
    index_a, index_b = (contact.b, contact.a) if flipped else (contact.a, contact.b)
    shape_a, shape_b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    radius_a, radius_b = (
        (shape_b.radius, shape_a.radius) if flipped else (shape_a.radius, shape_b.radius)
    )
    a, b, normal = (
        sim.bodies[index_a],
        sim.bodies[index_b],
        -manifold.normal if flipped else manifold.normal,
    )
    one, other, load = _place_of(sim, index_a), _place_of(sim, index_b), 0.0
    kind = SLIDE if not manifold.at_vertices else DISTANCE if contact.marks & PIVOTS else POINT
    deeper_first = manifold.count == 2 and manifold.gap1 < manifold.gap2
    for turn in range(manifold.count):  # the deeper comes last, for the friction to follow
        second = (turn == 1) != deeper_first
        point, gap = (
            (manifold.point2, manifold.gap2) if second else (manifold.point1, manifold.gap1)
        )
        if gap > slack * contact.size:
            continue
        centre_b = manifold.point2 if manifold.at_vertices else point + radius_b * normal
        centre_a = (
            point - (radius_a if manifold.at_vertices and radius_a else gap + radius_a) * normal
        )
        row = _new_row(sim, index, one, other, kind, UNILATERAL, contact.size)
        row.of_contact, row.part, row.value, row.limit = True, second, gap, restitution
        _aim(sim, row, centre_a - a.position, centre_b - b.position, centre_b - centre_a, normal)
        _hold_off(row, substep, contact.force2 if second else contact.force1)
        if larger(a.substep, b.substep) == 0 and gap < TOUCH * contact.size and row.start_rate == 0:
            row.state = ACTIVE  # or a new tower's weight would be found a contact at a time
        row.yields = max(one, other) > sim.workspace.count
        row.stiffness *= _YIELDING if row.yields else 1.0
        load += row.impulse
    if sim.rows.count > first:
        _add_friction(
            sim,
            contact,
            sim.rows[sim.rows.count - 1],
            sim.rows.count - first,
            radius_b,
            load,
            substep,
            -1.0 if flipped else 1.0,
        )


@inline
def _add_friction(
    sim: Sim,
    contact: Contact,
    normal: DirectRow,
    points: int,
    radius: float,
    load: float,
    substep: float,
    sign: float,
) -> None:
    """The points lie on one tangent, so one row serves them both."""
    shape_a, shape_b, stiffness = (
        sim.shapes[contact.shape_a],
        sim.shapes[contact.shape_b],
        normal.stiffness,
    )
    a, b, axis = sim.members[normal.a], sim.members[normal.b], normal.axis
    for role in range(FRICTION, ROLLING + 1):
        limit = contact.friction if role == FRICTION else pair_rolling_arm(shape_a, shape_b)
        if limit == 0:
            continue
        row = _new_row(
            sim,
            normal.source,
            normal.a,
            normal.b,
            SLIDE if role == FRICTION else ANGLE,
            role,
            contact.size,
        )
        row.of_contact, row.part, row.limit, row.radius, row.sign = (
            True,
            points,
            limit,
            radius,
            sign,
        )
        row.stiffness *= stiffness / sim.workspace.stiffness
        if role == FRICTION:
            tangent, row.speed = left(axis), pair_belt_speed(shape_a, shape_b)
            row.at_a = pack(
                tangent.x, tangent.y, dot(normal.anchor_a + normal.gap, axis) - radius, 0.0
            )
            row.at_b = pack(tangent.x, tangent.y, dot(normal.anchor_b, axis) - radius, 0.0)
        else:
            row.at_a = row.at_b = pack(0.0, 0.0, sign, 0.0)
        row.start_rate = rate_of(row, a.start, b.start)
        force, bit = (
            (contact.friction_force, SLIPS) if role == FRICTION else (contact.rolling_torque, ROLLS)
        )
        _resist(row, -row.speed, limit * load, substep * force, contact.marks & bit != 0)


@inline
def has_room_for_direct(sim: Sim) -> bool:
    most = min(sim.bodies.count, MOST_DIRECT)
    return fits(sim.rows, 256 + 32 * most + 2 * sim.constraints.count) & fits(
        sim.couplings, most * most // 2
    )
