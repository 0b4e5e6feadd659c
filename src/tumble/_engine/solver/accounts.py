"""Write the solver's work into the ledger: each impulse times the mean speed along it.

A rigid joint does no work, except to stop a jerk that the user gave. What else it takes or gives
is not written anywhere, and so shows as numerical error.
"""

from tumble._engine.solver.contact_row import Motion, Number, Rows, parting1, parting2, sliding
from tumble._engine.solver.gather import across_lanes, ends, mean_velocities
from tumble._engine.solver.pins import slip
from tumble._engine.state import State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, pack, smaller


@inline
def scenery_only(row: Rows, a: Motion, b: Motion) -> tuple[Motion, Motion]:
    """The motions with those of dynamic bodies left out. Impulses along them are outside work."""
    at_a, at_b = (
        larger(1 - 1e300 * row.inverse_mass_a, 0.0),
        larger(1 - 1e300 * row.inverse_mass_b, 0.0),
    )
    return Motion(at_a * a.x, at_a * a.y, at_a * a.turn), Motion(
        at_b * b.x, at_b * b.y, at_b * b.turn
    )


@inline
def normal_work(row: Rows, two_points: bool, a: Motion, b: Motion) -> Number:
    work = row.sum1 * parting1(row, a, b)
    return work + row.sum2 * parting2(row, a, b) if two_points else work


@kernel
def write_ledger(state: State, substeps: int, first: bool) -> None:
    """Account for the last `substeps`. With `first`, they are the first of the tick."""
    for index in range(state.frames.count):
        state.frames[index].since = 0.5 * (state.frames[index].since + state.movers[index].velocity)
    _account_for_contacts(state, first)
    if state.pins.count + state.lines.count:
        _account_for_joints(state, substeps, first and state.jerked)
    for index in range(state.frames.count):
        state.frames[index].since = state.movers[index].velocity


@inline
def _account_for_contacts(state: State, first: bool) -> None:
    zero = work = friction = impacts = pack(0.0, 0.0, 0.0, 0.0)
    for listed in range(state.groups.count - 1, -1, -1):  # backwards, for the processor's cache
        group = state.groups[listed]
        for index in range(group.end - 1, group.first - 1, -1):
            batch = state.batches[index]
            at_a, at_b = ends(state.frames, batch)
            a, b = mean_velocities(at_a), mean_velocities(at_b)
            impacts -= normal_work(batch, group.two_points, a, b)
            friction -= batch.friction_sum * sliding(batch, a, b)
            if state.rolls_or_conveys:
                belt = -batch.friction_sum * batch.belt_speed
                friction += belt - batch.rolling_sum * (b.turn - a.turn)
                work += belt
            if state.has_moving_scenery:
                a, b = scenery_only(batch, a, b)
                work -= normal_work(batch, group.two_points, a, b) + batch.friction_sum * sliding(
                    batch, a, b
                )
                if state.rolls_or_conveys:
                    work -= batch.rolling_sum * (b.turn - a.turn)
            total = batch.sum1 + batch.sum2 if group.two_points else batch.sum1
            batch.total_impulse = total if first else batch.total_impulse + total
            batch.sum1 = batch.friction_sum = zero
            if group.two_points:
                batch.sum2 = zero
            if state.rolls_or_conveys:
                batch.rolling_sum = zero
    state.ledger.work += across_lanes(work)
    state.ledger.friction += across_lanes(friction)
    state.ledger.impacts += across_lanes(impacts)


@kernel
def _account_for_joints(state: State, substeps: int, jerked: bool) -> None:
    zero = work = friction = impacts = damping = pack(0.0, 0.0, 0.0, 0.0)
    for pins in state.pins:
        if state.has_moving_scenery or jerked:
            at_a, at_b = ends(state.frames, pins)
            a, b = mean_velocities(at_a), mean_velocities(at_b)
            x, y = slip(pins, *scenery_only(pins, a, b))
            work -= pins.sum_x * x + pins.sum_y * y
            x, y = slip(pins, a, b)
            impacts -= (1.0 * jerked) * (pins.sum_x * x + pins.sum_y * y)
        pins.total_x, pins.total_y = pins.total_x + pins.sum_x, pins.total_y + pins.sum_y
        pins.sum_x = pins.sum_y = zero
    for row in state.lines:
        at_a, at_b = ends(state.frames, row)
        a, b = mean_velocities(at_a), mean_velocities(at_b)
        done, impulse = row.sum1 * parting1(row, a, b), row.sum1 + substeps * row.elastic
        drives = smaller(1e300 * (abs(row.speed) + row.servo), 1.0)
        friction -= (row.is_motor - drives) * done
        work += drives * done - impulse * parting1(row, *scenery_only(row, a, b))
        impacts -= (row.is_rigid if jerked else row.is_stop) * done
        damping -= (1 - row.is_rigid - row.is_motor) * done
        row.total, row.sum1 = row.total + impulse, zero
    state.ledger.work += across_lanes(work)
    state.ledger.impacts += across_lanes(impacts)
    state.ledger.friction += across_lanes(friction)
    state.ledger.damping += across_lanes(damping)
