"""The solver's passes over point constraints, which hold two points together."""

from tumble._engine.constraints.coloring import lane_of, open_lane
from tumble._engine.constraints.contact import (
    Motion,
    Rows,
    exchange,
    inverse,
    scenery_only,
    set_masses,
)
from tumble._engine.constraints.gather import (
    End,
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
from tumble._engine.constraints.joint import Point, moved_anchors, set_anchors, unmoved_anchors
from tumble._engine.constraints.junctions import share_at_junctions
from tumble._engine.constraints.softness import (
    JOINT_PUSH,
    last_impulse,
    lasting_force,
    push_speed,
)
from tumble._engine.solver.preload import follow_preload, needs_preload
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import Block, PointBatch
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, Vec, lane_sum, larger, multiply_add, smaller, vec
from tumble._jit.memory import prefetch


@inline
def fill(sim: Sim, block: Block) -> None:
    refs, substep, compliance = (
        block.point_refs,
        block.timing.substep,
        block.timing.joint_compliance,
    )
    for index in range(refs.count):
        ref, soon = refs[index], refs[min(index + 24, refs.count - 1)]
        prefetch(sim.constraints[soon.source], 2)
        if soon.lane == 0:
            prefetch(block.point_batches[soon.batch], 15)
        row, constraint = open_lane(block.point_batches, ref), sim.constraints[ref.source]
        a, b = sim.bodies[ref.a], sim.bodies[ref.b]
        set_masses(row, a, b)
        set_anchors(row, constraint, a, b)
        share = 1.0
        if block.has_junctions:
            row.share = share = share_at_junctions(constraint, a, b)
        if needs_preload(constraint, compliance):
            load = follow_preload(sim, constraint, constraint.load, compliance)
            _preload(row, (compliance / share) * load)
        # Sizes and forces for now: the next loop converts them, a batch at a time.
        row.push_speed, row.impulse_x, row.impulse_y = (
            smaller(a.size, b.size),
            constraint.load.x,
            constraint.load.y,
        )
    for batch in block.point_batches:
        batch.push_speed = JOINT_PUSH * push_speed(sim, batch.push_speed)
        if block.has_junctions:  # since that speed also bounds its force
            batch.push_speed *= inverse(batch.share)
        batch.impulse_x, batch.impulse_y = substep * batch.impulse_x, substep * batch.impulse_y
        batch.sum_x = batch.sum_y = batch.total_x = batch.total_y = batch.work = 0.0
        _set_arms(block, batch, *unmoved_anchors(batch))


@inline
def _preload(row: Rows, load: Vec) -> None:
    linear = row.inverse_mass_a + row.inverse_mass_b
    turn_a = row.inverse_inertia_a * (row.anchor_ax * load.y - row.anchor_ay * load.x)
    turn_b = row.inverse_inertia_b * (row.anchor_bx * load.y - row.anchor_by * load.x)
    row.offset_x -= linear * load.x - turn_a * row.anchor_ay - turn_b * row.anchor_by
    row.offset_y -= linear * load.y + turn_a * row.anchor_ax + turn_b * row.anchor_bx


@inline
def overlook_gaps(block: Block) -> None:
    for batch in block.point_batches:
        batch.offset_x, batch.offset_y = batch.offset_x - batch.gap_x, batch.offset_y - batch.gap_y
        batch.gap_x = batch.gap_y = 0.0


@inline
def keep_forces(sim: Sim, block: Block) -> None:
    refs, timing = block.point_refs, block.timing
    for index in range(refs.count):
        prefetch(sim.constraints[refs[min(index + 32, refs.count - 1)].source], 2)
        ref = refs[index]
        row, constraint = lane_of(block.point_batches, ref), sim.constraints[ref.source]
        x = last_impulse(timing, row.impulse_x, row.total_x)
        y = last_impulse(timing, row.impulse_y, row.total_y)
        constraint.force = constraint.load = vec(
            lasting_force(timing, constraint.load.x, x), lasting_force(timing, constraint.load.y, y)
        )
        constraint.torque = 0.0  # that of a limit which has been taken away
        constraint.mean_force = vec(row.total_x, row.total_y) * (1 / sim.smoothed_dt)
        block.body_refs[ref.index_a].pushed = block.body_refs[ref.index_b].pushed = True


@inline
def aim(block: Block) -> None:
    for batch in block.point_batches:
        at_a, at_b = ends(block.bodies, batch)
        a, b, gap = moved_anchors(
            batch, displacements(at_a), displacements(at_b), turns(at_a), turns(at_b)
        )
        spin_a, spin_b = batch.inverse_inertia_a, batch.inverse_inertia_b
        ax, ay = spin_a * (a.x - batch.arm_ax), spin_a * (a.y - batch.arm_ay)
        bx, by = spin_b * (b.x - batch.arm_bx), spin_b * (b.y - batch.arm_by)
        x, y = 0.5 * (batch.impulse_x - batch.nudge_x), 0.5 * (batch.impulse_y - batch.nudge_y)
        late_x, late_y = x + batch.nudge_x, y + batch.nudge_y
        _twist(at_a, ay * x - ax * y, ay * late_x - ax * late_y)
        _twist(at_b, bx * y - by * x, bx * late_y - by * late_x)
        _set_arms(block, batch, a, b, gap)


@inline
def _set_arms(block: Block, batch: PointBatch, a: Point, b: Point, gap: Point) -> None:
    batch.arm_ax, batch.arm_ay, batch.arm_bx, batch.arm_by = a.x, a.y, b.x, b.y
    batch.gap_x, batch.gap_y = gap
    linear = batch.inverse_mass_a + batch.inverse_mass_b
    spin_a, spin_b = batch.inverse_inertia_a, batch.inverse_inertia_b
    xx = linear + spin_a * a.y * a.y + spin_b * b.y * b.y
    yy = linear + spin_a * a.x * a.x + spin_b * b.x * b.x
    xy = spin_a * a.x * a.y + spin_b * b.x * b.y
    scale = inverse(xx * yy - xy * xy)
    if block.has_junctions:
        scale *= batch.share
    batch.mass_xx, batch.mass_xy, batch.mass_yy = scale * yy, scale * xy, scale * xx


@inline
def _twist(end: End, now: Lanes, later: Lanes) -> None:
    """Correct the half kick just given. The next takes in all that parts the two velocities.

    The solve pass has had its whole effect, so its share turns only then.
    """
    x, y, turn = velocities(end)
    set_velocities(end, Motion(x, y, turn + now))
    x, y, turn = coastings(end)
    set_coastings(end, Motion(x, y, turn - later))


@inline
def _pull(batch: PointBatch, a: Motion, b: Motion, x: Lanes, y: Lanes) -> tuple[Motion, Motion]:
    turn_a = multiply_add(batch.arm_ax, y, -batch.arm_ay * x)
    return exchange(batch, a, b, x, y, turn_a, multiply_add(batch.arm_bx, y, -batch.arm_by * x))


@inline
def _slip(batch: PointBatch, a: Motion, b: Motion) -> tuple[Lanes, Lanes]:
    x = multiply_add(a.turn, batch.arm_ay, multiply_add(-b.turn, batch.arm_by, b.x - a.x))
    return x, multiply_add(-a.turn, batch.arm_ax, multiply_add(b.turn, batch.arm_bx, b.y - a.y))


@inline
def warm_start(block: Block) -> None:
    for batch in block.point_batches:
        at_a, at_b = ends(block.bodies, batch)
        a, b = _pull(batch, kicks(at_a), kicks(at_b), batch.impulse_x, batch.impulse_y)
        set_kicks(at_a, a)
        set_kicks(at_b, b)


@inline
def solve(block: Block, biased: bool) -> None:
    bias_rate = block.timing.joints.bias_rate
    mass_scale, half = block.timing.joints.mass_scale if biased else 1.0, 0.5 * block.timing.substep
    # Past a radian in a substep, a limb that is crushed would be spun up without end.
    last, sharpest = block.point_batches.count - 1, 0.25 / half
    for done in range(last + 1):
        batch = block.point_batches[done if biased else last - done]
        if biased:
            prefetch(block.point_batches[min(done + 5, last)], 14)
        at_a, at_b = ends(block.bodies, batch)
        a, b = velocities(at_a), velocities(at_b)
        x, y = _slip(batch, a, b)
        if biased:
            # The anchors move on arcs, which over a substep bend away from their velocities.
            bend_a = smaller(half * a.turn * a.turn, sharpest)
            bend_b, most = smaller(half * b.turn * b.turn, sharpest), batch.push_speed
            x += bend_a * batch.arm_ax - bend_b * batch.arm_bx
            y += bend_a * batch.arm_ay - bend_b * batch.arm_by
            x += larger(smaller(bias_rate * batch.gap_x, most), -most)
            y += larger(smaller(bias_rate * batch.gap_y, most), -most)
        old_x, old_y = batch.impulse_x, batch.impulse_y
        new_x = mass_scale * (old_x - multiply_add(batch.mass_xx, x, batch.mass_xy * y))
        new_y = mass_scale * (old_y - multiply_add(batch.mass_yy, y, batch.mass_xy * x))
        batch.impulse_x, batch.impulse_y = new_x, new_y
        a, b = _pull(batch, a, b, new_x - old_x, new_y - old_y)
        set_velocities(at_a, a)
        set_velocities(at_b, b)
        if biased:
            batch.nudge_x, batch.nudge_y = new_x - old_x, new_y - old_y
        else:
            batch.sum_x += new_x
            batch.sum_y += new_y


@inline
def account(block: Block, jerked: bool) -> None:
    for batch in block.point_batches:
        if block.has_moving_scenery or jerked:
            a, b = mean_velocities(block, batch)
            x, y = _slip(batch, *scenery_only(batch, a, b))
            taken = batch.sum_x * x + batch.sum_y * y
            block.ledger.work, batch.work = block.ledger.work - lane_sum(taken), batch.work - taken
            x, y = _slip(batch, a, b)
            block.ledger.impacts -= jerked * lane_sum(batch.sum_x * x + batch.sum_y * y)
        batch.total_x, batch.total_y = batch.total_x + batch.sum_x, batch.total_y + batch.sum_y
        batch.sum_x = batch.sum_y = 0.0
