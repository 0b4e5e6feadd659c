"""An island's members, and what all its rows have in common."""

import math

from tumble._engine.air.drag import coast
from tumble._engine.constraints.linkage import velocity_lanes
from tumble._engine.direct.active_set import rate_of
from tumble._engine.dynamics.gaps import is_mending
from tumble._engine.dynamics.paths import applied_acceleration, applied_torque
from tumble._engine.plane import cross, dot, extent, length
from tumble._engine.policy import WIDEST_ROW, shows_errors
from tumble._engine.runtime.parts import RAMPS
from tumble._engine.types.data import ANCHOR, ANGLE, DISTANCE, DYNAMIC, KINEMATIC, SLIDE, Body
from tumble._engine.types.direct import (
    ACTIVE,
    AT_HIGH,
    AT_LOW,
    FEW_BODIES,
    MOST_DIRECT,
    UNILATERAL,
    DirectRow,
    Member,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, pack, smaller
from tumble._jit.parts import part_of
from tumble._jit.rows import fits

# A rigid row's stiffness over the island's mass, and the most that rounding allows over the least.
_RIGID, _LEAST_RIGID, _DIGITS = 1e5, 1e2, 1e11
YIELDING = 1e-2
_IMMOVABLE, _ROUNDING = 1e200, 1e-12
_STEADY = 1e-4  # of its speed, which an island's stir is at least
_RINGING = 0.08  # about the most that stays stable beside the closing of gaps


@inline
def _start_member(member: Member, index: int, body: Body) -> None:
    member.start = member.mean = member.guess = velocity_lanes(body)
    member.applied = member.mass = member.stiffening = 0.0
    member.body, member.levered, member.bound = index, False, False


@kernel
def start_members(sim: Sim, substep: float) -> None:
    """Of the bodies in `sim.cluster`. A substep of 0 is an impact."""
    space, lightest, inertia, nimblest = sim.workspace, math.inf, 0.0, 0.0
    space.count, space.mass, space.speed, space.supported = sim.cluster.count, 0.0, 0.0, False
    sim.members.count, sim.rows.count, sim.sums.count = space.count + 1, 0, 0
    space.substep = substep
    space.loads = space.stir = space.motion = space.energy = space.ringing = 0.0
    space.taut, space.yields, space.floor_rows, space.switches = False, False, 0, 0
    space.is_held, space.leverage = False, 1.0
    space.smooth = shows_errors(sim, sim.bodies[sim.cluster[0]].smooth_time, space.count)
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
        torque = applied_torque(sim, body) * (body.inverse_inertia > 0)
        member.applied = substep * pack(body.mass * pull.x, body.mass * pull.y, torque, 0.0)
        rim = abs(body.angular_velocity) * (body.reach + body.size)
        swing = dot(body.velocity, body.velocity) + rim**2
        pulls = extent(pull) + (body.floor_friction if sim.has_floor else 0.0)
        space.speed = larger(space.speed, extent(body.velocity) + rim + substep * pulls)
        passing = extent(body.velocity - sim.bodies[sim.cluster[0]].velocity)
        turning = 2 * abs(body.angular_velocity) * body.reach  # a wheel's spin is only its travel
        space.stir = larger(space.stir, passing + turning + substep * pulls)
        space.motion = larger(space.motion, extent(body.velocity) + rim)
        space.energy += body.mass * (0.5 * swing + 0.01 * pulls * body.size)
        space.mass, lightest = space.mass + body.mass, smaller(lightest, body.mass)
        inertia += body.inertia + body.mass * body.size**2
        nimblest = larger(nimblest, body.inverse_inertia)
        space.loads += body.mass * (pulls + swing / body.size) + abs(torque) / body.size
    space.stir += _STEADY * space.speed
    _start_member(sim.members[space.count], ANCHOR, sim.bodies[ANCHOR])
    rigid = larger(smaller(_RIGID, _DIGITS * lightest / space.mass), _LEAST_RIGID)
    space.stiffness, space.angular_stiffness = rigid * space.mass, rigid * inertia
    space.lopsided = (
        larger(space.stiffness / lightest, space.angular_stiffness * nimblest) > _DIGITS
    )
    # Times the stiffness it is an impulse, which must not swamp the friction of the lightest.
    space.rounding = smaller(larger(1e-6 * lightest / space.stiffness, 5e-16), 1e-14)


@inline
def friction_share(sim: Sim, holds: int) -> float:
    """Of a rigid row's stiffness, for each of so many that hold the island to the scenery.

    They are then softer than the contacts between them, and share a push. Otherwise the nearest
    would take all that they can, and any change of it would have to pass them one by one.
    """
    least = _LEAST_RIGID * sim.workspace.mass / sim.workspace.stiffness
    return larger(1 / max(holds, 1), least) / max(holds, 1)


@part_of(RAMPS)
def _start_carrier(sim: Sim, member: Member, index: int) -> None:
    body = sim.bodies[index]
    _start_member(member, index, body)
    gaining = pack(body.acceleration.x, body.acceleration.y, body.angular_acceleration, 0.0)
    member.start += pack(body.drift.x, body.drift.y, body.angular_drift, 0.0)
    member.mean = member.guess = member.start + (0.5 * sim.workspace.substep) * gaining


@inline
def place_of(sim: Sim, index: int) -> int:
    body, members = sim.bodies[index], sim.members
    if body.kind == DYNAMIC:
        return body.place
    sim.workspace.supported = True
    if not (body.kind == KINEMATIC and body.awake):
        return sim.workspace.count
    for place in range(sim.workspace.count + 1, members.count):
        if members[place].body == index:
            return place
    _start_carrier(sim, members[members.count], index)
    members.count += 1
    return members.count - 1


@kernel
def most_stiffness(sim: Sim, a: int, b: int, kind: int) -> float:
    """Of a row between two members, beside which rounding leaves the lighter its mass."""
    one, other = sim.bodies[sim.members[a].body], sim.bodies[sim.members[b].body]
    if kind == ANGLE:
        return _DIGITS / larger(one.inverse_inertia, other.inverse_inertia)
    return _DIGITS / larger(one.inverse_mass, other.inverse_mass)


@inline
def new_row(sim: Sim, source: int, a: int, b: int, kind: int, role: int, size: float) -> DirectRow:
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
    row.of_contact = row.yields = row.rides = row.arrives = False
    row.stiffness = sim.workspace.angular_stiffness if kind == ANGLE else sim.workspace.stiffness
    if sim.workspace.lopsided:
        row.stiffness = smaller(row.stiffness, most_stiffness(sim, a, b, kind))
    row.target = row.warm = row.impulse = row.value = row.speed = row.limit = row.play = 0.0
    row.low, row.high = 0.0 if role == UNILATERAL else -math.inf, math.inf
    row.size, row.sign, row.revision, row.haste = 1.0 if kind == ANGLE else size, 1.0, 0.0, 1.0
    return row


@inline
def aim(sim: Sim, row: DirectRow, anchor_a: Vec, anchor_b: Vec, gap: Vec, axis: Vec) -> None:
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
def hold_off(row: DirectRow, substep: float, force: float) -> None:
    """A contact or a stop may close only so fast that it rests, touching, a substep later."""
    if substep == 0:
        row.target = 0.5 * row.start_rate
    else:
        halfway = larger(larger(row.value, 0.0) / substep + 0.5 * row.start_rate, 0.0)
        row.target = smaller(0.5 * (row.start_rate - halfway), 0.0)  # so that it does no work
    row.warm = row.impulse = substep * force
    row.state = ACTIVE if force > 0 or row.start_rate < row.target else AT_LOW


@inline
def resist(row: DirectRow, speed: float, most: float, impulse: float, slips: bool) -> None:
    """Bring the rate to `speed` at the end of the substep, with an impulse of at most `most`."""
    row.target, row.low, row.high = 0.5 * (row.start_rate + speed), -most, most
    if slips or most == 0:
        row.state, impulse = (AT_HIGH, most) if row.start_rate < speed else (AT_LOW, -most)
    row.warm = row.impulse = smaller(larger(impulse, -most), most)


@inline
def damp_levers(sim: Sim, row: DirectRow, substep: float) -> None:
    """A tension turns each body back into line. This takes that at the end of the substep."""
    for side in range(2):
        member = sim.members[row.b if side else row.a]
        damping = substep * abs(row.warm) * length(row.anchor_b if side else row.anchor_a)
        member.mass += pack(0.0, 0.0, damping, 0.0)
        member.applied -= pack(0.0, 0.0, damping * member.start.z, 0.0)


@inline
def is_rope(row: DirectRow) -> bool:
    return row.role == UNILATERAL and row.kind == DISTANCE and not row.of_contact


@inline
def mends(sim: Sim, row: DirectRow) -> bool:
    """Whether it is closing a gap that the user opened."""
    return row.role <= UNILATERAL and not row.of_contact and is_mending(sim, row.source)


@inline
def _closing_rate(sim: Sim, row: DirectRow, substep: float) -> float:
    """Of a small gap. Over a very short substep, half of it would be a blow."""
    if mends(sim, row):
        return 0.0  # the projection closes it, and books the work
    space = sim.workspace
    if abs(row.value) < _ROUNDING * row.size:
        return 0.0
    most = 0.02 * space.speed / (sim.bodies[sim.cluster[0]].size if row.kind == ANGLE else 1.0)
    # Under a great load its work would pass for a failure, and the gap would then never close.
    most = smaller(most, 0.002 * space.energy / (space.count * abs(row.impulse) + 1e-300))
    return larger(smaller(-0.5 * row.value / larger(substep, space.usual_substep), most), -most)


@inline
def calming_rate(row: DirectRow, last_rate: float) -> float:
    """The mean rate that damps a joint's ringing, and leaves a steady creep alone."""
    return _RINGING * (row.start_rate - last_rate)


@inline
def hold(sim: Sim, row: DirectRow, substep: float, force: float, last_rate: float) -> None:
    """Holding the mean rate at 0 keeps energy, but turns any rate at the start into its opposite.

    That ringing is damped. Where it is too strong for that, the next substep begins with an impact.
    """
    row.warm = row.impulse = substep * force
    row.play = 0.5 * sim.tolerance * row.size
    # Near rest, any other target would fight the friction's.
    if substep == 0 or sim.workspace.motion < 0.5 * sim.workspace.speed:
        row.target = 0.5 * row.start_rate
        return
    ringing = calming_rate(row, last_rate)
    sim.workspace.ringing = larger(sim.workspace.ringing, substep * abs(ringing) / row.play)
    if substep * abs(ringing) < row.play:
        row.target = ringing
    else:
        sim.bodies[sim.cluster[0]].jerked = True
    # Newton's method leaves a small gap, and closing it undoes the work that opened it. After a
    # jolt a chain may lie so straight that closing a wider one would fling it sideways.
    if abs(row.value) < (2.0 if sim.workspace.smooth else 0.25) * row.play:
        row.target += _closing_rate(sim, row, substep)


@inline
def ride(sim: Sim, row: DirectRow, substep: float, last_rate: float) -> None:
    """A taut rope, or a contact on a curve, rings as a joint does. Stopping that would brake it."""
    space, play = sim.workspace, 0.5 * sim.tolerance * row.size
    small = abs(row.value) < 2 * play and substep * abs(row.start_rate) < play
    if small and substep > 0 and space.motion >= 0.02 * space.speed:
        rings = row.impulse > 0 and substep * abs(last_rate) < play  # and has not just landed
        row.rides, row.target = True, calming_rate(row, last_rate) * rings
        row.target += _closing_rate(sim, row, substep)


@inline
def has_room_for_direct(sim: Sim) -> bool:
    most = min(sim.bodies.count, MOST_DIRECT)
    more = min(sim.bodies.count - most, sim.in_rows)
    rows = 256 + 36 * (most + more) + 3 * sim.constraints.count  # a damped hinge has three
    return (
        fits(sim.terms, sim.has_linkages * sim.constraints.count)
        & fits(sim.rows, rows)
        & fits(sim.cones, rows * (most > FEW_BODIES))
        & fits(sim.couplings, 2 + most * most // 2 + 2 * WIDEST_ROW * more)
    )
