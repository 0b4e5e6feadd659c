"""The solver's passes over lines: rods, ropes, slides, limits, motors and springs.

Each acts on one coordinate. A spring's elastic force is applied where the bodies are, as in
Verlet's method, which keeps its energy. Its damper is solved like a motor that yields.
"""

import math

from tumble._engine.constraints.coloring import lane_of
from tumble._engine.constraints.contact import (
    Motion,
    Rows,
    inverse,
    parting1,
    push1,
    scenery_only,
    set_masses,
    sliding,
)
from tumble._engine.constraints.gather import (
    coastings,
    displacements,
    ends,
    kicks,
    mean_velocities,
    set_coastings,
    set_kicks,
    set_velocities,
    turns,
    velocities,
)
from tumble._engine.constraints.joint import (
    Point,
    find_line,
    moved_anchors,
    response,
    set_anchors,
    turn,
    unmoved_anchors,
)
from tumble._engine.constraints.softness import (
    BLOW_ENDS,
    JOINT_PUSH,
    lasting_force,
    push_speed,
    share_to_keep,
)
from tumble._engine.plane import rotate
from tumble._engine.types.solver import Block, Lines, Timing
from tumble._engine.types.state import (
    ANGLE,
    AT_LEAST,
    AT_MOST,
    AXIS,
    DISTANCE,
    DYNAMIC,
    MOTOR,
    SPRING,
    Body,
    Constraint,
    State,
)
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, if_positive, lane_sum, larger, largest_lane, smaller, vec
from tumble._jit.memory import clear, prefetch
from tumble._jit.rows import lane


@inline
def fill(state: State, block: Block) -> None:
    substep = block.timing.substep
    for lines in block.lines:
        clear(lines)
    links = block.line_links
    for index in range(links.count):
        prefetch(state.constraints[links[min(index + 16, links.count - 1)].source], 2)
        link = links[index]
        row, line = lane_of(block.lines, link), state.constraints[link.source]
        a, b = state.bodies[link.a], state.bodies[link.b]
        row.a, row.b = link.mover_a, link.mover_b
        set_masses(row, a, b)
        if not link.variant:
            set_anchors(row, line, a, b)
            axis = rotate(a.rotation, line.axis)
            row.axis_x, row.axis_y = axis.x, axis.y
        row.impulse1 = substep * line.load.x

        size, kind, role = smaller(a.size, b.size), line.kind, line.role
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
    for lines in block.lines:
        (at_a, at_b, gap), along = unmoved_anchors(lines), Point(lines.axis_x, lines.axis_y)
        _set_error(lines, block.timing, _set_geometry(lines, at_a, at_b, gap, along))


@inline
def _fill_spring(row: Rows, line: Constraint, a: Body, b: Body, substep: float) -> None:
    gives = substep * response(line, a, b)
    row.firmness = 1 - 1 / (1 + line.damping * gives)
    # A spring that is too stiff for the substeps would blow up, so it becomes as stiff as a rod.
    shared = max(a.joint_count * (a.kind == DYNAMIC), b.joint_count * (b.kind == DYNAMIC))
    strain = 0.5 * substep * line.stiffness * gives * shared
    row.stiffness = substep * line.stiffness / math.sqrt(1 + strain * strain)


@inline
def keep_forces(state: State, block: Block) -> None:
    for link in block.line_links:
        row, line = lane_of(block.lines, link), state.constraints[link.source]
        line.load = vec(lasting_force(block.timing, line.load.x, row.impulse1), 0.0)
        now, mean = line.load.x + row.elastic / block.timing.substep, row.total / state.pace
        normal, twist = vec(row.normal_x, row.normal_y), row.is_angle * row.sign
        line.force, line.torque = now * normal, now * twist
        line.mean_force, line.mean_torque = mean * normal, mean * twist
        block.seats[link.mover_a].pushed = block.seats[link.mover_b].pushed = True


@inline
def aim(block: Block) -> None:
    """Take back the lines' share of the half kick just given, and give it along the new lines."""
    for row in block.lines:
        at_a, at_b = ends(block.movers, row)
        moved_a, moved_b = displacements(at_a), displacements(at_b)
        value = moved_b.turn - moved_a.turn
        if _is_angle(row) and largest_lane(row.stiffness) == 0:  # such a line never turns
            _set_error(row, block.timing, value)
            continue

        # The soft pass has had its whole effect, so its share turns only with the next half kick.
        half = 0.5 * (row.impulse1 - row.nudge + row.elastic)
        now_a, now_b = push1(row, velocities(at_a), velocities(at_b), -half)
        late_a, late_b = push1(row, coastings(at_a), coastings(at_b), half + row.nudge)
        if not _is_angle(row):
            turn_a = turns(at_a)
            a, b, gap = moved_anchors(row, moved_a, moved_b, turn_a, turns(at_b))
            value = _set_geometry(row, a, b, gap, turn(turn_a, row.axis_x, row.axis_y))
        _set_error(row, block.timing, value)
        half = 0.5 * (row.impulse1 - row.nudge + row.elastic)
        now_a, now_b = push1(row, now_a, now_b, half)
        late_a, late_b = push1(row, late_a, late_b, -(half + row.nudge))
        set_velocities(at_a, now_a)
        set_velocities(at_b, now_b)
        set_coastings(at_a, late_a)
        set_coastings(at_b, late_b)


@inline
def _is_angle(row: Lines) -> bool:
    """A batch holds angles only, or none."""
    return lane(row, 0).is_angle == 1


@inline
def _set_geometry(row: Lines, a: Point, b: Point, gap: Point, axis: Point) -> Lanes:
    """Returns the length or the slide."""
    value, normal, arm_a, arm_b = find_line(
        a, b, gap, axis, row.is_axis, row.is_distance, row.is_angle
    )
    row.normal_x, row.normal_y = x, y = Point(row.sign * normal.x, row.sign * normal.y)
    row.arm1_a, row.arm1_b = row.sign * arm_a, row.sign * arm_b
    gives = (1 - row.is_angle) * (row.inverse_mass_a + row.inverse_mass_b)
    gives += row.inverse_inertia_a * arm_a * arm_a + row.inverse_inertia_b * arm_b * arm_b
    row.mass1 = inverse(gives)
    row.friction_arm_a, row.friction_arm_b = a.x * x + a.y * y, b.x * x + b.y * y
    row.bend = row.sign * row.is_distance * inverse(value)
    return value


@inline
def _set_error(row: Lines, timing: Timing, value: Lanes) -> None:
    error = row.sign * (value + row.start)
    row.elastic = -row.stiffness * error
    # A stop's open gap may close within the substep; any other error is eased away.
    open_gap = row.is_stop * larger(error, 0.0)
    eased, most = timing.joints.push_rate * (error - open_gap), row.push_speed
    row.rigid_bias = row.servo * error - row.speed + open_gap * (1 / timing.substep)
    row.soft_bias = row.rigid_bias + row.is_rigid * larger(smaller(eased, most), -most)


@inline
def warm_start(block: Block) -> None:
    for row in block.lines:
        at_a, at_b = ends(block.movers, row)
        a, b = push1(row, kicks(at_a), kicks(at_b), row.impulse1 + row.elastic)
        set_kicks(at_a, a)
        set_kicks(at_b, b)


@inline
def _curvature(row: Rows, a: Motion, b: Motion) -> Lanes:
    """The coordinate's second derivative, if no force acted."""
    across = sliding(row, a, b)
    arcs = a.turn * a.turn * row.friction_arm_a - b.turn * b.turn * row.friction_arm_b
    return arcs + across * (row.bend * across + 2.0 * row.is_axis * a.turn)


@inline
def solve(block: Block, soft: bool, measure: bool) -> float:
    change, timing = 0.0, block.timing
    for row in block.lines:
        at_a, at_b = ends(block.movers, row)
        a, b, bias, firmness = velocities(at_a), velocities(at_b), row.rigid_bias, row.firmness
        if soft:
            bias = row.soft_bias
            if not _is_angle(row):
                bias += (0.5 * timing.substep) * row.is_rigid * _curvature(row, a, b)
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
            changes = row.is_rigid * abs(new - old) * inverse(row.mass1 * row.push_speed)
            change = larger(largest_lane(changes), change)
        else:
            row.sum1 += new
    return change


@inline
def take_stock(block: Block, moment: int) -> None:
    for row in block.lines:
        if moment >= BLOW_ENDS:
            row.sum1 += row.impulse1
        least = row.mass1 * row.push_speed
        share, row.earlier_load = share_to_keep(moment, abs(row.impulse1), row.earlier_load, least)
        row.impulse1 *= share


@inline
def account(block: Block, jerked: bool) -> None:
    ledger = block.ledger
    for row in block.lines:
        a, b = mean_velocities(block, row)
        done = row.sum1 * parting1(row, a, b)
        impulse = row.sum1 + (block.done - block.written) * row.elastic
        drives = if_positive(abs(row.speed) + row.servo, 1.0)
        ledger.friction -= lane_sum((row.is_motor - drives) * done)
        ledger.work += lane_sum(drives * done - impulse * parting1(row, *scenery_only(row, a, b)))
        ledger.impacts -= lane_sum((row.is_rigid if jerked else row.is_stop) * done)
        ledger.damping -= lane_sum((1 - row.is_rigid - row.is_motor) * done)
        row.total, row.sum1 = row.total + impulse, 0.0
