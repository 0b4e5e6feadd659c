"""The solver's passes over axis constraints: rods, ropes, slides, limits, motors and springs.

Each acts on one coordinate. A spring's elastic force is applied where the bodies are, as in
Verlet's method, which keeps its energy. Its damper is solved like a motor that yields.
"""

import math

from tumble._engine.constraints.bead import aim_bead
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
    find_coordinate,
    has_twin,
    moved_anchors,
    response,
    set_anchors,
    turn,
    unmoved_anchors,
)
from tumble._engine.constraints.junctions import share_at_junctions
from tumble._engine.constraints.softness import (
    JOINT_PUSH,
    last_impulse,
    lasting_force,
    push_speed,
)
from tumble._engine.plane import rotate
from tumble._engine.solver.preload import follow_preload, needs_preload
from tumble._engine.types.data import (
    ANGLE,
    AT_LEAST,
    AT_MOST,
    DISTANCE,
    DYNAMIC,
    LINK,
    MOTOR,
    SLIDE,
    SPRING,
    Body,
    Constraint,
)
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import AxisBatch, Block, Timing
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, if_positive, lane_sum, larger, largest_lane, smaller, vec
from tumble._jit.memory import clear, prefetch
from tumble._jit.rows import lane

_BOUNDLESS = 1e15  # and yet finite in single precision, over any substep


@inline
def fill(sim: Sim, block: Block) -> None:
    substep, compliance = block.timing.substep, block.timing.joint_compliance
    for batch in block.axis_batches:
        clear(batch)
    refs = block.axis_refs
    for index in range(refs.count):
        prefetch(sim.constraints[refs[min(index + 16, refs.count - 1)].source], 2)
        ref = refs[index]
        row, constraint = lane_of(block.axis_batches, ref), sim.constraints[ref.source]
        a, b = sim.bodies[ref.a], sim.bodies[ref.b]
        row.a, row.b = ref.index_a, ref.index_b
        if constraint.rides:
            aim_bead(sim, constraint, sim.tick)
        block.linked |= constraint.role == LINK
        set_masses(row, a, b)
        if not ref.variant:
            set_anchors(row, constraint, a, b)
            axis = rotate(a.rotation, constraint.axis)
            row.axis_x, row.axis_y = axis.x, axis.y
        row.impulse1 = substep * constraint.load.x

        size, kind, role = smaller(a.size, b.size), constraint.kind, constraint.role
        row.is_slide, row.is_distance, row.is_angle = kind == SLIDE, kind == DISTANCE, kind == ANGLE
        row.start = row.is_angle * (b.angle - a.angle) - constraint.target
        row.push_speed = JOINT_PUSH * push_speed(sim, size) / (size if kind == ANGLE else 1.0)
        row.sign, row.mass_scale = -1.0 if role == AT_MOST else 1.0, 1.0
        row.least, row.most, row.room = -math.inf, math.inf, 0.0
        row.share = (
            share_at_junctions(constraint, a, b) if block.has_junctions and role != SPRING else 1.0
        )
        row.push_speed /= row.share  # since it also bounds the force
        if role == MOTOR:
            row.is_motor, row.speed, row.servo = 1.0, constraint.speed, constraint.servo
            row.least, row.most = -substep * constraint.max_force, substep * constraint.max_force
        elif role == SPRING:
            _fill_spring(row, constraint, a, b, substep)
        elif role == LINK:
            row.least = row.most = 0.0
        else:
            row.is_rigid = 1.0
            if role == AT_LEAST or role == AT_MOST:  # noqa: SIM109
                row.is_stop, row.room = 1.0, _BOUNDLESS
            if has_twin(sim, constraint):
                twin = sim.constraints[constraint.sibling]
                row.room = smaller(twin.target - constraint.target, _BOUNDLESS)
                row.impulse1 -= substep * twin.load.x
            if needs_preload(constraint, compliance):
                load = follow_preload(sim, constraint, vec(row.impulse1 / substep, 0.0), compliance)
                if constraint.preloaded:
                    row.start -= (
                        row.sign * load.x * (compliance / row.share) * response(constraint, a, b)
                    )
    for batch in block.axis_batches:
        _set_error(batch, block.timing, _set_unmoved_geometry(batch))


@inline
def _set_unmoved_geometry(batch: AxisBatch) -> Lanes:
    at_a, at_b, gap = unmoved_anchors(batch)
    return _set_geometry(batch, at_a, at_b, gap, Point(batch.axis_x, batch.axis_y))


@inline
def overlook_gaps(block: Block) -> None:
    for batch in block.axis_batches:
        value = _set_unmoved_geometry(batch)
        error = batch.sign * (value + batch.start)
        allowed = batch.is_stop * smaller(larger(error, 0.0), batch.room)
        batch.start -= batch.is_rigid * batch.sign * (error - allowed)
        _set_error(batch, block.timing, value)


@inline
def _fill_spring(row: Rows, constraint: Constraint, a: Body, b: Body, substep: float) -> None:
    inverse_mass = substep * response(constraint, a, b)
    row.mass_scale = 1 - 1 / (1 + constraint.damping * inverse_mass)
    # A spring that is too stiff for the substeps would blow up, so it becomes as stiff as a rod.
    shared = max(a.joint_count * (a.kind == DYNAMIC), b.joint_count * (b.kind == DYNAMIC))
    strain = 0.5 * substep * constraint.stiffness * inverse_mass * shared
    row.stiffness = substep * constraint.stiffness / math.sqrt(1 + strain * strain)
    if constraint.max_force:
        row.is_servo, most = 1.0, substep * constraint.max_force
        row.least, row.most = -most, most


@inline
def keep_forces(sim: Sim, block: Block) -> None:
    for ref in block.axis_refs:
        row, constraint = lane_of(block.axis_batches, ref), sim.constraints[ref.source]
        impulse = (
            last_impulse(block.timing, row.impulse1, row.total)
            if not row.stiffness
            else row.impulse1
        )
        if has_twin(sim, constraint):
            twin = sim.constraints[constraint.sibling]
            load = lasting_force(block.timing, constraint.load.x - twin.load.x, impulse)
            twin.load, twin.torque = vec(larger(-load, 0.0), 0.0), smaller(load, 0.0)
            twin.mean_torque, load = 0.0, larger(load, 0.0)
        else:
            load = lasting_force(block.timing, constraint.load.x, impulse)
        constraint.load = vec(load, constraint.load.y)
        now, mean = load + row.elastic / block.timing.substep, row.total / sim.smoothed_dt
        normal, twist = vec(row.normal_x, row.normal_y), row.is_angle * row.sign
        constraint.force, constraint.torque = now * normal, now * twist
        constraint.mean_force, constraint.mean_torque = mean * normal, mean * twist
        if row.is_distance:
            constraint.tension = -now * row.sign
        block.body_refs[ref.index_a].pushed = block.body_refs[ref.index_b].pushed = True


@inline
def aim(block: Block) -> None:
    """Take back their share of the half kick just given, and give it along the new axes."""
    for row in block.axis_batches:
        at_a, at_b = ends(block.bodies, row)
        moved_a, moved_b = displacements(at_a), displacements(at_b)
        value = moved_b.turn - moved_a.turn
        if _is_angle(row) and largest_lane(row.stiffness) == 0:  # such an axis never turns
            _set_error(row, block.timing, value)
            continue

        # The solve pass has had its whole effect, so its share turns only with the next half kick.
        half = 0.5 * (row.impulse1 - row.nudge + row.elastic)
        now_a, now_b = push1(row, velocities(at_a), velocities(at_b), -half)
        late_a, late_b = push1(row, coastings(at_a), coastings(at_b), half + row.nudge)
        if not _is_angle(row):
            turn_a = turns(at_a)
            a, b, gap = moved_anchors(row, moved_a, moved_b, turn_a, turns(at_b))
            value = _set_geometry(row, a, b, gap, turn(turn_a, row.axis_x, row.axis_y))
        capped = row.impulse1 + row.elastic
        _set_error(row, block.timing, value)
        # A servo at its greatest torque stays there, whatever its spring does.
        row.impulse1 += if_positive(
            abs(capped) - 0.999 * row.most, capped - row.elastic - row.impulse1
        )
        half = 0.5 * (row.impulse1 - row.nudge + row.elastic)
        now_a, now_b = push1(row, now_a, now_b, half)
        late_a, late_b = push1(row, late_a, late_b, -(half + row.nudge))
        set_velocities(at_a, now_a)
        set_velocities(at_b, now_b)
        set_coastings(at_a, late_a)
        set_coastings(at_b, late_b)


@inline
def _is_angle(row: AxisBatch) -> bool:
    """A batch holds angles only, or none."""
    return lane(row, 0).is_angle == 1


@inline
def _set_geometry(row: AxisBatch, a: Point, b: Point, gap: Point, axis: Point) -> Lanes:
    """Returns the length or the slide."""
    value, normal, arm_a, arm_b = find_coordinate(
        a, b, gap, axis, row.is_slide, row.is_distance, row.is_angle
    )
    row.normal_x, row.normal_y = x, y = Point(row.sign * normal.x, row.sign * normal.y)
    row.arm1_a, row.arm1_b = row.sign * arm_a, row.sign * arm_b
    inverse_mass = (1 - row.is_angle) * (row.inverse_mass_a + row.inverse_mass_b)
    inverse_mass += row.inverse_inertia_a * arm_a * arm_a + row.inverse_inertia_b * arm_b * arm_b
    row.mass1 = row.share * inverse(inverse_mass)
    row.friction_arm_a, row.friction_arm_b = a.x * x + a.y * y, b.x * x + b.y * y
    row.bend = row.sign * row.is_distance * inverse(value)
    return value


@inline
def _set_error(row: AxisBatch, timing: Timing, value: Lanes) -> None:
    error = row.sign * (value + row.start)
    row.elastic = -row.stiffness * error
    row.impulse1 = larger(smaller(row.impulse1, row.most - row.elastic), row.least - row.elastic)
    closing, easing = _biases(row, timing, error)
    row.relax_bias = row.servo * error - row.speed + closing
    row.solve_bias = row.relax_bias + easing
    closing, easing = _biases(row, timing, row.room - error)
    row.far_relax_bias, row.far_solve_bias = closing, closing + easing


@inline
def _biases(row: AxisBatch, timing: Timing, error: Lanes) -> tuple[Lanes, Lanes]:
    """A stop's open gap may close within the substep; any other error is eased away."""
    open_gap = row.is_stop * larger(error, 0.0)
    eased, most = timing.joints.bias_rate * (error - open_gap), row.push_speed
    return open_gap * (1 / timing.substep), row.is_rigid * larger(smaller(eased, most), -most)


@inline
def warm_start(block: Block) -> None:
    for row in block.axis_batches:
        at_a, at_b = ends(block.bodies, row)
        a, b = push1(row, kicks(at_a), kicks(at_b), row.impulse1 + row.elastic)
        set_kicks(at_a, a)
        set_kicks(at_b, b)


@inline
def _curvature(row: Rows, a: Motion, b: Motion) -> Lanes:
    """The coordinate's second derivative, if no force acted."""
    across = sliding(row, a, b)
    arcs = a.turn * a.turn * row.friction_arm_a - b.turn * b.turn * row.friction_arm_b
    return arcs + across * (row.bend * across + 2.0 * row.is_slide * a.turn)


@inline
def solve(block: Block, biased: bool) -> None:
    timing = block.timing
    for row in block.axis_batches:
        at_a, at_b = ends(block.bodies, row)
        a, b, bias, mass_scale = velocities(at_a), velocities(at_b), row.relax_bias, row.mass_scale
        far_bias = row.far_relax_bias
        if biased:
            bias, far_bias = row.solve_bias, row.far_solve_bias
            if not _is_angle(row):
                bias += (0.5 * timing.substep) * row.is_rigid * _curvature(row, a, b)
            # A servo with no give at all would rock a heavy load ever harder.
            give = 1 - timing.joints.mass_scale
            mass_scale -= row.is_rigid * give + smaller((2 * timing.substep) * row.servo, give)
        old, rate = row.impulse1, parting1(row, a, b)
        # A stop pulls only as the opposite one would push.
        pull = smaller(mass_scale * (old - row.mass1 * (rate - far_bias)), 0.0)
        least = if_positive(row.is_stop, pull) + if_positive(
            1 - row.is_stop, row.least - row.elastic
        )
        wanted = mass_scale * (old - row.mass1 * (rate + bias))
        row.impulse1 = new = larger(smaller(wanted, row.most - row.elastic), least)
        a, b = push1(row, a, b, new - old)
        set_velocities(at_a, a)
        set_velocities(at_b, b)
        if biased:
            row.nudge = new - old
        else:
            row.sum1, row.elastic_sum = row.sum1 + new, row.elastic_sum + row.elastic


@inline
def account(block: Block, jerked: bool) -> None:
    ledger, half = block.ledger, 0.5 * (block.done - block.written) * block.timing.substep
    for row in block.axis_batches:
        a, b = mean_velocities(block, row)
        rate = parting1(row, a, b)
        if not _is_angle(row):  # the axis has turned since the middle of that time
            rate -= half * _curvature(row, a, b)
        done = row.sum1 * rate
        impulse = row.sum1 + row.elastic_sum
        drives = if_positive(abs(row.speed) + row.servo, 1.0)
        ledger.friction -= lane_sum((row.is_motor - drives) * done)
        whole, taken = (
            impulse * rate,
            impulse * parting1(row, *scenery_only(row, a, b)),
        )
        ledger.work += lane_sum(drives * done + row.is_servo * whole - taken)
        row.work -= taken
        row.drive_work += (1 - row.is_rigid - row.is_motor + drives) * whole
        ledger.impacts -= lane_sum((row.is_rigid if jerked else row.is_stop) * done)
        ledger.damping -= lane_sum((1 - row.is_rigid - row.is_motor - row.is_servo) * done)
        row.total, row.sum1, row.elastic_sum = row.total + impulse, 0.0, 0.0
