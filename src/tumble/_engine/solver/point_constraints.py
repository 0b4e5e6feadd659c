"""The solver's passes over pins: the constraints that hold two points together."""

from tumble._engine.constraints.coloring import lane_of, open_lane
from tumble._engine.constraints.contact import Motion, exchange, inverse, scenery_only, set_masses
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
from tumble._engine.constraints.softness import (
    BLOW_ENDS,
    JOINT_PUSH,
    lasting_force,
    push_speed,
    share_to_keep,
)
from tumble._engine.types.solver import Block, Pins
from tumble._engine.types.state import State
from tumble._jit.compile import inline
from tumble._jit.lanes import (
    Lanes,
    lane_sum,
    larger,
    largest_lane,
    multiply_add,
    root,
    smaller,
    vec,
)
from tumble._jit.memory import prefetch


@inline
def fill(state: State, block: Block) -> None:
    links, substep = block.pin_links, block.timing.substep
    for index in range(links.count):
        link, soon = links[index], links[min(index + 24, links.count - 1)]
        prefetch(state.constraints[soon.source], 2)
        if soon.lane == 0:
            prefetch(block.pins[soon.batch], 15)
        row, pin = open_lane(block.pins, link), state.constraints[link.source]
        a, b = state.bodies[link.a], state.bodies[link.b]
        set_masses(row, a, b)
        set_anchors(row, pin, a, b)
        # Sizes and forces for now: the next loop converts them, a batch at a time.
        row.push_speed, row.impulse_x, row.impulse_y = (
            smaller(a.size, b.size),
            pin.load.x,
            pin.load.y,
        )
    for pins in block.pins:
        pins.push_speed = JOINT_PUSH * push_speed(state, pins.push_speed)
        pins.impulse_x, pins.impulse_y = substep * pins.impulse_x, substep * pins.impulse_y
        pins.sum_x = pins.sum_y = pins.total_x = pins.total_y = 0.0
        _set_arms(pins, *unmoved_anchors(pins))


@inline
def keep_forces(state: State, block: Block) -> None:
    links, timing = block.pin_links, block.timing
    for index in range(links.count):
        prefetch(state.constraints[links[min(index + 32, links.count - 1)].source], 2)
        link = links[index]
        row, pin = lane_of(block.pins, link), state.constraints[link.source]
        pin.force = pin.load = vec(
            lasting_force(timing, pin.load.x, row.impulse_x),
            lasting_force(timing, pin.load.y, row.impulse_y),
        )
        pin.mean_force = vec(row.total_x, row.total_y) * (1 / state.pace)
        block.seats[link.mover_a].pushed = block.seats[link.mover_b].pushed = True


@inline
def aim(block: Block) -> None:
    for pins in block.pins:
        at_a, at_b = ends(block.movers, pins)
        a, b, gap = moved_anchors(
            pins, displacements(at_a), displacements(at_b), turns(at_a), turns(at_b)
        )
        spin_a, spin_b = pins.inverse_inertia_a, pins.inverse_inertia_b
        ax, ay = spin_a * (a.x - pins.arm_ax), spin_a * (a.y - pins.arm_ay)
        bx, by = spin_b * (b.x - pins.arm_bx), spin_b * (b.y - pins.arm_by)
        x, y = 0.5 * (pins.impulse_x - pins.nudge_x), 0.5 * (pins.impulse_y - pins.nudge_y)
        late_x, late_y = x + pins.nudge_x, y + pins.nudge_y
        _twist(at_a, ay * x - ax * y, ay * late_x - ax * late_y)
        _twist(at_b, bx * y - by * x, bx * late_y - by * late_x)
        _set_arms(pins, a, b, gap)


@inline
def _set_arms(pins: Pins, a: Point, b: Point, gap: Point) -> None:
    pins.arm_ax, pins.arm_ay, pins.arm_bx, pins.arm_by = a.x, a.y, b.x, b.y
    pins.gap_x, pins.gap_y = gap
    linear = pins.inverse_mass_a + pins.inverse_mass_b
    spin_a, spin_b = pins.inverse_inertia_a, pins.inverse_inertia_b
    xx = linear + spin_a * a.y * a.y + spin_b * b.y * b.y
    yy = linear + spin_a * a.x * a.x + spin_b * b.x * b.x
    xy = spin_a * a.x * a.y + spin_b * b.x * b.y
    scale = inverse(xx * yy - xy * xy)
    pins.mass_xx, pins.mass_xy, pins.mass_yy = scale * yy, scale * xy, scale * xx


@inline
def _twist(end: End, now: Lanes, later: Lanes) -> None:
    """Correct the half kick just given. The next takes in all that parts the two velocities.

    The soft pass has had its whole effect, so its share turns only then.
    """
    x, y, turn = velocities(end)
    set_velocities(end, Motion(x, y, turn + now))
    x, y, turn = coastings(end)
    set_coastings(end, Motion(x, y, turn - later))


@inline
def _pull(pins: Pins, a: Motion, b: Motion, x: Lanes, y: Lanes) -> tuple[Motion, Motion]:
    turn_a = multiply_add(pins.arm_ax, y, -pins.arm_ay * x)
    return exchange(pins, a, b, x, y, turn_a, multiply_add(pins.arm_bx, y, -pins.arm_by * x))


@inline
def _slip(pins: Pins, a: Motion, b: Motion) -> tuple[Lanes, Lanes]:
    x = multiply_add(a.turn, pins.arm_ay, multiply_add(-b.turn, pins.arm_by, b.x - a.x))
    return x, multiply_add(-a.turn, pins.arm_ax, multiply_add(b.turn, pins.arm_bx, b.y - a.y))


@inline
def warm_start(block: Block) -> None:
    for pins in block.pins:
        at_a, at_b = ends(block.movers, pins)
        a, b = _pull(pins, kicks(at_a), kicks(at_b), pins.impulse_x, pins.impulse_y)
        set_kicks(at_a, a)
        set_kicks(at_b, b)


@inline
def solve(block: Block, soft: bool, measure: bool) -> float:
    change, push_rate = 0.0, block.timing.joints.push_rate
    firmness, half = block.timing.joints.firmness if soft else 1.0, 0.5 * block.timing.substep
    last = block.pins.count - 1
    for done in range(last + 1):
        pins = block.pins[done if soft else last - done]
        if soft:
            prefetch(block.pins[min(done + 5, last)], 14)
        at_a, at_b = ends(block.movers, pins)
        a, b = velocities(at_a), velocities(at_b)
        x, y = _slip(pins, a, b)
        if soft:
            # The anchors move on arcs, which over a substep bend away from their velocities.
            bend_a, bend_b, most = half * a.turn * a.turn, half * b.turn * b.turn, pins.push_speed
            x += bend_a * pins.arm_ax - bend_b * pins.arm_bx
            y += bend_a * pins.arm_ay - bend_b * pins.arm_by
            x += larger(smaller(push_rate * pins.gap_x, most), -most)
            y += larger(smaller(push_rate * pins.gap_y, most), -most)
        old_x, old_y = pins.impulse_x, pins.impulse_y
        new_x = firmness * (old_x - multiply_add(pins.mass_xx, x, pins.mass_xy * y))
        new_y = firmness * (old_y - multiply_add(pins.mass_yy, y, pins.mass_xy * x))
        pins.impulse_x, pins.impulse_y = new_x, new_y
        a, b = _pull(pins, a, b, new_x - old_x, new_y - old_y)
        set_velocities(at_a, a)
        set_velocities(at_b, b)
        if soft:
            pins.nudge_x, pins.nudge_y = new_x - old_x, new_y - old_y
        elif measure:
            change = larger(largest_lane((abs(x) + abs(y)) * inverse(pins.push_speed)), change)
        else:
            pins.sum_x += new_x
            pins.sum_y += new_y
    return change


@inline
def take_stock(block: Block, moment: int) -> None:
    for pins in block.pins:
        x, y = pins.impulse_x, pins.impulse_y
        if moment >= BLOW_ENDS:
            pins.sum_x, pins.sum_y = pins.sum_x + x, pins.sum_y + y
        load, least = root(x * x + y * y), pins.mass_xx * pins.push_speed
        share, pins.earlier_load = share_to_keep(moment, load, pins.earlier_load, least)
        pins.impulse_x, pins.impulse_y = share * x, share * y


@inline
def account(block: Block, jerked: bool) -> None:
    for pins in block.pins:
        if block.has_moving_scenery or jerked:
            a, b = mean_velocities(block, pins)
            x, y = _slip(pins, *scenery_only(pins, a, b))
            block.ledger.work -= lane_sum(pins.sum_x * x + pins.sum_y * y)
            x, y = _slip(pins, a, b)
            block.ledger.impacts -= jerked * lane_sum(pins.sum_x * x + pins.sum_y * y)
        pins.total_x, pins.total_y = pins.total_x + pins.sum_x, pins.total_y + pins.sum_y
        pins.sum_x = pins.sum_y = 0.0
