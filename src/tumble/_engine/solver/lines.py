"""The solver's passes over lines: rods, ropes, slides, limits, motors and springs.

Each acts on one coordinate. A spring's elastic force is applied where the bodies are, as in
Verlet's method, which keeps its energy. Its damper is solved like a motor that yields.
"""

import math

from tumble._engine.plane import rotate
from tumble._engine.solver.contact_row import Motion, Rows, parting1, push1, set_masses, sliding
from tumble._engine.solver.gather import (
    coastings,
    displacements,
    ends,
    kicks,
    set_coastings,
    set_kicks,
    set_velocities,
    turns,
    velocities,
)
from tumble._engine.solver.joint_row import (
    Point,
    find_line,
    measure,
    moved_anchors,
    set_anchors,
    turn,
)
from tumble._engine.solver.pins import JOINT_PUSH
from tumble._engine.solver.timing import (
    BLOW_ENDS,
    Timing,
    lasting_force,
    push_speed,
    take_stock,
)
from tumble._engine.state import (
    ANGLE,
    AT_LEAST,
    AT_MOST,
    AXIS,
    DISTANCE,
    DYNAMIC,
    MOTOR,
    NONE,
    SPRING,
    Body,
    Constraint,
    State,
)
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import WIDTH, Lanes, larger, pack, smaller, vec
from tumble._jit.rows import clear, lane


@kernel
def fill_lines(state: State, substep: float) -> None:
    for lines in state.lines:
        clear(lines)
    for link in state.line_links:
        if link.group == NONE:
            continue
        row = lane(state.lines[link.place // WIDTH], link.place % WIDTH)
        line, a, b = state.constraints[link.source], state.bodies[link.a], state.bodies[link.b]
        set_masses(row, a, b)
        set_anchors(row, line, a, b)
        row.a, row.b, row.impulse1 = link.mover_a, link.mover_b, substep * line.load.x
        state.seats[link.mover_a].pushed = state.seats[link.mover_b].pushed = True

        axis, size, kind, role = (
            rotate(a.rotation, line.axis),
            smaller(a.size, b.size),
            line.kind,
            line.role,
        )
        row.axis_x, row.axis_y = axis.x, axis.y
        row.is_axis, row.is_distance, row.is_angle = kind == AXIS, kind == DISTANCE, kind == ANGLE
        row.start = row.is_angle * (b.angle - a.angle) - line.target
        row.push_speed = JOINT_PUSH * push_speed(state, size) / (size if kind == ANGLE else 1.0)
        row.sign, row.firmness = -1.0 if role == AT_MOST else 1.0, 1.0
        row.least, row.most = -math.inf, math.inf
        if role == MOTOR:
            row.is_motor, row.speed, row.servo = 1.0, line.speed, line.servo
            row.least, row.most = -substep * line.max_force, substep * line.max_force
        elif role == SPRING:
            _fill_spring(row, line, a, b, substep)
        else:
            row.is_rigid = 1.0
            if role == AT_LEAST or role == AT_MOST:  # noqa: SIM109
                row.is_stop, row.least = 1.0, 0.0


@inline
def response(line: Constraint, a: Body, b: Body) -> float:
    """The acceleration of the coordinate for a unit of force."""
    _, _, arm_a, arm_b = measure(line, a, b)
    linear = 0.0 if line.kind == ANGLE else a.inverse_mass + b.inverse_mass
    return linear + a.inverse_inertia * arm_a**2 + b.inverse_inertia * arm_b**2


@inline
def _fill_spring(row: Rows, line: Constraint, a: Body, b: Body, substep: float) -> None:
    gives = substep * response(line, a, b)
    row.firmness = 1 - 1 / (1 + line.damping * gives)
    # A spring that is too stiff for the substeps would blow up, so it becomes as stiff as a rod.
    shared = max(a.joint_count * (a.kind == DYNAMIC), b.joint_count * (b.kind == DYNAMIC))
    strain = 0.5 * substep * line.stiffness * gives * shared
    row.stiffness = substep * line.stiffness / math.sqrt(1 + strain * strain)


@kernel
def keep_line_forces(state: State, timing: Timing) -> None:
    for link in state.line_links:
        if link.group != NONE:
            row = lane(state.lines[link.place // WIDTH], link.place % WIDTH)
            line = state.constraints[link.source]
            line.load = vec(lasting_force(timing, line.load.x, row.impulse1), 0.0)
            now, mean = line.load.x + row.elastic / timing.substep, row.total / state.pace
            normal, twist = vec(row.normal_x, row.normal_y), row.is_angle * row.sign
            line.force, line.torque = now * normal, now * twist
            line.mean_force, line.mean_torque = mean * normal, mean * twist


@kernel
def aim_lines(state: State, timing: Timing) -> None:
    """Follow the bodies to where they are now, and turn the lines' share of the kick with them."""
    for row in state.lines:
        (at_a, at_b), (frames_a, frames_b) = ends(state.movers, row), ends(state.frames, row)
        moved_a, moved_b, turn_a = displacements(at_a), displacements(at_b), turns(frames_a)
        a, b, gap = moved_anchors(row, moved_a, moved_b, turn_a, turns(frames_b))
        axis = turn(turn_a, row.axis_x, row.axis_y)
        value, normal, arm_a, arm_b = find_line(
            a, b, gap, axis, row.is_axis, row.is_distance, row.is_angle
        )
        error = row.sign * (value + row.start + row.is_angle * (moved_b.turn - moved_a.turn))

        # The soft pass has had its whole effect, so its share turns only after this half kick.
        early = row.impulse1 - row.nudge
        kick_a, kick_b = push1(row, kicks(at_a), kicks(at_b), -(early + row.elastic))
        late_a, late_b = push1(row, coastings(at_a), coastings(at_b), row.nudge)
        row.normal_x, row.normal_y = x, y = Point(row.sign * normal.x, row.sign * normal.y)
        row.arm1_a, row.arm1_b, row.elastic = (
            row.sign * arm_a,
            row.sign * arm_b,
            -row.stiffness * error,
        )
        kick_a, kick_b = push1(row, kick_a, kick_b, early + row.elastic)
        late_a, late_b = push1(row, late_a, late_b, -row.nudge)
        set_coastings(at_a, late_a)
        set_coastings(at_b, late_b)
        set_kicks(at_a, kick_a)
        set_kicks(at_b, kick_b)

        gives = (1 - row.is_angle) * (row.inverse_mass_a + row.inverse_mass_b)
        gives += row.inverse_inertia_a * arm_a * arm_a + row.inverse_inertia_b * arm_b * arm_b
        row.mass1 = gives / (gives * gives + 1e-300)
        row.friction_arm_a, row.friction_arm_b = a.x * x + a.y * y, b.x * x + b.y * y
        row.bend = row.sign * row.is_distance / larger(value, 1e-100)

        # A stop's open gap may close within the substep; any other error is eased away.
        driven, free = (
            row.servo * error - row.speed,
            row.is_stop * larger(error, 0.0) / timing.substep,
        )
        eased = timing.joints.push_rate * (error - row.is_stop * larger(error, 0.0))
        row.rigid_bias = driven + free
        row.soft_bias = row.rigid_bias + row.is_rigid * larger(
            smaller(eased, row.push_speed), -row.push_speed
        )


@kernel
def warm_start_lines(state: State) -> None:
    for row in state.lines:
        at_a, at_b = ends(state.movers, row)
        a, b = push1(row, velocities(at_a), velocities(at_b), row.impulse1 + row.elastic)
        set_velocities(at_a, a)
        set_velocities(at_b, b)


@inline
def _curvature(row: Rows, a: Motion, b: Motion) -> Lanes:
    """The coordinate's second derivative, if no force acted."""
    across = sliding(row, a, b)
    arcs = a.turn * a.turn * row.friction_arm_a - b.turn * b.turn * row.friction_arm_b
    return arcs + across * (row.bend * across + 2.0 * row.is_axis * a.turn)


@kernel
def line_pass(state: State, timing: Timing, soft: bool, measure: bool) -> Lanes:
    change = pack(0.0, 0.0, 0.0, 0.0)
    for row in state.lines:
        at_a, at_b = ends(state.movers, row)
        a, b, bias, firmness = velocities(at_a), velocities(at_b), row.rigid_bias, row.firmness
        if soft:
            bias = row.soft_bias + (0.5 * timing.substep) * row.is_rigid * _curvature(row, a, b)
            firmness -= row.is_rigid * (1 - timing.joints.firmness)
        old = row.impulse1
        new = larger(
            smaller(firmness * (old - row.mass1 * (parting1(row, a, b) + bias)), row.most),
            row.least,
        )
        row.impulse1 = new
        a, b = push1(row, a, b, new - old)
        set_velocities(at_a, a)
        set_velocities(at_b, b)
        if soft:
            row.nudge = new - old
        elif measure:
            change = larger(row.is_rigid * abs(new - old) / (row.mass1 * row.push_speed), change)
        else:
            row.sum1 += new
    return change


@kernel
def take_stock_of_lines(state: State, moment: int) -> None:
    for row in state.lines:
        if moment >= BLOW_ENDS:
            row.sum1 += row.impulse1
        least = row.mass1 * row.push_speed
        share, row.earlier_load = take_stock(moment, abs(row.impulse1), row.earlier_load, least)
        row.impulse1 *= share
