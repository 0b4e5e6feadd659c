"""The rows of joints."""

import math

from tumble._engine.direct.beams import stiffen_beam
from tumble._engine.direct.linkage_rows import add_linkages
from tumble._engine.direct.rows import (
    aim,
    hold,
    hold_off,
    is_rope,
    new_row,
    place_of,
    resist,
    ride,
)
from tumble._engine.direct.taut_chains import let_taut_joints_yield
from tumble._engine.direct.tracks import aim_beads
from tumble._engine.joint_graph import next_joint
from tumble._engine.plane import dot, extent, length, rotate
from tumble._engine.policy import is_light
from tumble._engine.runtime.parts import MECHANISMS
from tumble._engine.types.data import (
    ANGLE,
    AT_MOST,
    DISTANCE,
    DYNAMIC,
    EQUAL,
    MOTOR,
    NONE,
    POINT,
    SLIDE,
    SPRING,
    TERM,
    Body,
    Constraint,
)
from tumble._engine.types.direct import (
    BILATERAL,
    DAMPING,
    DRIVE,
    ELASTIC,
    FEW_BODIES,
    STIFFENING,
    UNILATERAL,
    DirectRow,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, smaller, vec
from tumble._jit.parts import part_of


@inline
def add_joints(sim: Sim, substep: float, slack: float) -> None:
    sim.workspace.joint_rows, sim.workspace.has_loops, sim.workspace.rods = 0, False, 0
    if sim.constraints.count:
        _add_joints(sim, substep, slack)


@part_of(MECHANISMS)
def _add_joints(sim: Sim, substep: float, slack: float) -> None:
    """An impact leaves out motors and springs, and stops with more than `slack` sizes to go."""
    if sim.has_tracks:
        aim_beads(sim, substep)
    for index in sim.cluster:
        edge = sim.bodies[index].first_joint
        while edge != NONE:
            joint = sim.constraints[edge >> 1]
            once = edge & 1 == 1 or sim.bodies[joint.b].kind != DYNAMIC
            if once and joint.role < (TERM if substep > 0 else MOTOR):
                _add_constraint(sim, edge >> 1, joint, substep, slack)
            edge = next_joint(sim, edge)
    if sim.has_linkages:
        add_linkages(sim, substep, slack)
    sim.workspace.joint_rows = sim.rows.count
    if substep > 0:
        let_taut_joints_yield(sim, substep, _agree_if_redundant(sim))
    if sim.workspace.count > FEW_BODIES and not sim.workspace.yields:
        stiffen_beam(sim)


@inline
def _agree_if_redundant(sim: Sim) -> bool:
    """Rows that repeat each other must ask for the same, or they lock in an enormous stress."""
    spare = loops = ropes = 0
    is_held = False
    for row in sim.rows:
        is_held |= max(row.a, row.b) >= sim.workspace.count
        if row.role == BILATERAL:
            spare, loops = spare + 1, loops + (row.kind != ANGLE and row.part == 0)
        ropes += is_rope(row) and row.value < 0.1 * row.size
    for index in sim.cluster:
        if sim.bodies[index].joint_count:
            spare, loops = spare - 3, loops - 1
    sim.workspace.has_loops = spare + ropes + 3 * (not is_held) > 0 or loops + ropes > 1
    sim.workspace.is_held = is_held
    for index in range(sim.rows.count * (spare > 0)):
        row = sim.rows[index]
        if row.role == BILATERAL:
            row.target = 0.5 * row.start_rate
    return spare > 0


@inline
def _add_constraint(sim: Sim, index: int, joint: Constraint, substep: float, slack: float) -> None:
    a, b = sim.bodies[joint.a], sim.bodies[joint.b]
    one, other, size = place_of(sim, joint.a), place_of(sim, joint.b), smaller(a.size, b.size)
    at_a = at_b = gap = axis = vec(0.0, 0.0)
    value = b.angle - a.angle
    if joint.kind != ANGLE:
        at_a, at_b = rotate(a.rotation, joint.anchor_a), rotate(b.rotation, joint.anchor_b)
        gap = (b.position - a.position) + (at_b - at_a)
    if joint.kind == POINT:
        for part in range(2):
            row, axis = (
                new_row(sim, index, one, other, POINT, BILATERAL, size),
                vec(1 - part, part),
            )
            row.part, row.value = part, dot(gap, axis)
            aim(sim, row, at_a, at_b, gap, axis)
            hold(sim, row, substep, dot(joint.load, axis), dot(joint.slip, axis))
        if sim.near.count and a.kind == b.kind:
            _damp_ripples(sim, index, substep, smaller(extent(at_a), extent(at_b)))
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
    row = new_row(sim, index, one, other, joint.kind, role, size)
    row.sign = -1.0 if joint.role == AT_MOST else 1.0
    row.value = row.sign * (value - joint.target)
    aim(sim, row, at_a, at_b, gap, row.sign * axis)
    if role == BILATERAL:
        hold(sim, row, substep, joint.load.x, joint.slip.x)
    elif role == DRIVE:
        lag = 0.5 * substep * joint.servo  # a servo's speed follows its error at the end
        speed = (joint.speed - joint.servo * row.value - lag * row.start_rate) / (1 + lag)
        slips = abs(joint.load.x) > (1 - 1e-9) * joint.max_force
        resist(row, speed, substep * joint.max_force, substep * joint.load.x, slips)
        # Where it has stalled and nothing else acts, this sets the scale of rounding.
        push = abs(row.impulse) / (sim.workspace.mass * (size if joint.kind == ANGLE else 1.0))
        sim.workspace.speed = larger(sim.workspace.speed, sim.tolerance * push)
        sim.workspace.stir = larger(sim.workspace.stir, sim.tolerance * push)
    elif role == ELASTIC:
        _stretch(row, joint, a, b, substep)
    elif row.value > slack * row.size:
        sim.rows.count -= 1
        return
    else:
        hold_off(row, substep, joint.load.x)
        if joint.kind == DISTANCE and joint.load.x > 0:  # or a chain of ropes would creep longer
            _keep_taut(sim, row, substep, joint.slip.x)
    if joint.kind == DISTANCE and substep > 0:
        new_row(sim, index, one, other, DISTANCE, STIFFENING, size)
        sim.workspace.rods += 1


@inline
def _keep_taut(sim: Sim, row: DirectRow, substep: float, last_rate: float) -> None:
    """A loaded rope rings as a rod does, and needs no more precision than one."""
    ride(sim, row, substep, last_rate)
    if row.rides:  # its ringing must stay small enough for that
        ringing = substep * abs(row.start_rate) / (0.5 * sim.tolerance * row.size)
        sim.workspace.ringing = larger(sim.workspace.ringing, ringing)
    elif substep > 0 and row.value < -sim.tolerance * row.size:
        row.target = 0.0  # stopping it by the substep's end would stretch it further
    row.rides = False


@inline
def _damp_ripples(sim: Sim, index: int, substep: float, lever: float) -> None:
    """Landings set a loaded chain's light links zigzagging, faster than a substep can follow."""
    joint = sim.constraints[index]
    a, b = sim.bodies[joint.a], sim.bodies[joint.b]
    if is_light(sim, larger(a.mass, b.mass)):
        inertia, stiff = larger(a.inertia, b.inertia), substep**2 * extent(joint.load) * lever
        row = new_row(sim, index, a.place, b.place, ANGLE, DAMPING, 1.0)
        row.stiffness = larger(stiff - 0.25 * inertia, 0.3 * math.sqrt(stiff * inertia))
        zero = vec(0.0, 0.0)
        aim(sim, row, zero, zero, zero, zero)


@inline
def _stretch(row: DirectRow, spring: Constraint, a: Body, b: Body, substep: float) -> None:
    """The midpoint rule, which keeps a spring's energy. It leans towards the end of the substep
    only for what is too quick for it to follow, and would ring."""
    inverse_mass = (a.inverse_mass + b.inverse_mass) * (row.kind != ANGLE)
    if row.kind != SLIDE:  # whose bodies cannot turn freely, since they must keep to the axis
        inverse_mass += a.inverse_inertia * row.at_a.z**2 + b.inverse_inertia * row.at_b.z**2
    elastic, viscous = 0.5 * substep**2 * spring.stiffness, substep * spring.damping
    lean = larger(1 - 2 / (inverse_mass * (elastic + viscous) + 1e-300), 0.0)
    wanted = elastic + viscous + lean * (3 * elastic + viscous)
    row.stiffness, row.limit = smaller(wanted, 1e3 * row.stiffness), viscous
    share = row.stiffness / wanted if wanted else 0.0
    row.impulse = -share * substep * spring.stiffness * row.value
    row.warm = row.impulse + share * lean * (2 * elastic + viscous) * row.start_rate
    if spring.max_force:
        row.low, row.high = -substep * spring.max_force, substep * spring.max_force
        row.impulse = smaller(larger(row.impulse, row.low), row.high)
