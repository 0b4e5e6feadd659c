"""The solver's passes over pins: the constraints that hold two points together."""

from tumble._engine.solver.contact_row import Motion, exchange, set_masses
from tumble._engine.solver.gather import (
    Four,
    displacements,
    ends,
    set_velocities,
    turns,
    velocities,
)
from tumble._engine.solver.joint_row import moved_anchors, set_anchors
from tumble._engine.solver.rows import Mover, Pins
from tumble._engine.solver.timing import (
    BLOW_ENDS,
    Timing,
    lasting_force,
    push_speed,
    take_stock,
)
from tumble._engine.state import NONE, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import WIDTH, Lanes, larger, multiply_add, pack, root, smaller, vec
from tumble._jit.rows import lane, prefetch

JOINT_PUSH = 4.0  # times a contact's push speed


@kernel
def fill_pins(state: State, substep: float) -> None:
    links = state.pin_links
    for index in range(links.count):
        link, soon = links[index], links[min(index + 8, links.count - 1)]
        prefetch(state.constraints[soon.source], 2)
        prefetch(state.bodies[soon.b], 2)
        if link.group != NONE:
            if soon.group != NONE and soon.place % WIDTH == 0:
                prefetch(state.pins[soon.place // WIDTH], 14)
            row = lane(state.pins[link.place // WIDTH], link.place % WIDTH)
            pin, a, b = state.constraints[link.source], state.bodies[link.a], state.bodies[link.b]
            set_masses(row, a, b)
            set_anchors(row, pin, a, b)
            row.a, row.b = link.mover_a, link.mover_b
            row.push_speed = JOINT_PUSH * push_speed(state, smaller(a.size, b.size))
            row.impulse_x, row.impulse_y = substep * pin.load.x, substep * pin.load.y
            row.sum_x = row.sum_y = row.total_x = row.total_y = 0.0
            state.seats[link.mover_a].pushed = state.seats[link.mover_b].pushed = True


@kernel
def keep_pin_forces(state: State, timing: Timing) -> None:
    for link in state.pin_links:
        if link.group != NONE:
            row = lane(state.pins[link.place // WIDTH], link.place % WIDTH)
            pin = state.constraints[link.source]
            pin.force = pin.load = vec(
                lasting_force(timing, pin.load.x, row.impulse_x),
                lasting_force(timing, pin.load.y, row.impulse_y),
            )
            pin.mean_force = vec(row.total_x, row.total_y) / state.pace


@kernel
def aim_pins(state: State) -> None:
    """Follow the bodies to where they are now, and turn the pins' share of the kick with them."""
    for index in range(state.pins.count):
        pins = state.pins[index]
        prefetch(state.pins[min(index + 3, state.pins.count - 1)], 13)
        (at_a, at_b), (frames_a, frames_b) = ends(state.movers, pins), ends(state.frames, pins)
        a, b, gap = moved_anchors(
            pins, displacements(at_a), displacements(at_b), turns(frames_a), turns(frames_b)
        )
        spin_a, spin_b = pins.inverse_inertia_a, pins.inverse_inertia_b
        ax, ay = spin_a * (a.x - pins.arm_ax), spin_a * (a.y - pins.arm_ay)
        bx, by = spin_b * (b.x - pins.arm_bx), spin_b * (b.y - pins.arm_by)
        late_x, late_y = pins.nudge_x, pins.nudge_y
        x, y = pins.impulse_x - late_x, pins.impulse_y - late_y
        _twist(at_a, ay * x - ax * y, ay * late_x - ax * late_y)
        _twist(at_b, bx * y - by * x, bx * late_y - by * late_x)
        pins.arm_ax, pins.arm_ay, pins.arm_bx, pins.arm_by = a.x, a.y, b.x, b.y
        pins.gap_x, pins.gap_y = gap

        linear = pins.inverse_mass_a + pins.inverse_mass_b
        xx = linear + spin_a * a.y * a.y + spin_b * b.y * b.y
        yy = linear + spin_a * a.x * a.x + spin_b * b.x * b.x
        xy = spin_a * a.x * a.y + spin_b * b.x * b.y
        scale = 1 / (xx * yy - xy * xy + 1e-300)
        pins.mass_xx, pins.mass_xy, pins.mass_yy = scale * yy, scale * xy, scale * xx


@inline
def _twist(four: Four, now: Lanes, later: Lanes) -> None:
    _twist_one(four[0], now.x, later.x)
    _twist_one(four[1], now.y, later.y)
    _twist_one(four[2], now.z, later.z)
    _twist_one(four[3], now.w, later.w)


@inline
def _twist_one(mover: Mover, now: float, later: float) -> None:
    """The soft pass has had its whole effect, so its share turns only after this half kick."""
    mover.kick += pack(0.0, 0.0, now, 0.0)
    mover.coasting -= pack(0.0, 0.0, later, 0.0)


@inline
def _pull(pins: Pins, a: Motion, b: Motion, x: Lanes, y: Lanes) -> tuple[Motion, Motion]:
    turn_a = multiply_add(pins.arm_ax, y, -pins.arm_ay * x)
    return exchange(pins, a, b, x, y, turn_a, multiply_add(pins.arm_bx, y, -pins.arm_by * x))


@inline
def slip(pins: Pins, a: Motion, b: Motion) -> tuple[Lanes, Lanes]:
    x = multiply_add(a.turn, pins.arm_ay, multiply_add(-b.turn, pins.arm_by, b.x - a.x))
    return x, multiply_add(-a.turn, pins.arm_ax, multiply_add(b.turn, pins.arm_bx, b.y - a.y))


@kernel
def warm_start_pins(state: State) -> None:
    for pins in state.pins:
        at_a, at_b = ends(state.movers, pins)
        a, b = _pull(pins, velocities(at_a), velocities(at_b), pins.impulse_x, pins.impulse_y)
        set_velocities(at_a, a)
        set_velocities(at_b, b)


@kernel
def pin_pass(state: State, timing: Timing, soft: bool, measure: bool) -> Lanes:
    change, (push_rate, firmness) = pack(0.0, 0.0, 0.0, 0.0), timing.joints
    firmness, last = firmness if soft else 1.0, state.pins.count - 1
    # The two passes run opposite ways, to reuse what is in the processor's cache.
    for done in range(last + 1):
        pins = state.pins[done if soft else last - done]
        prefetch(state.pins[min(done + 3, last) if soft else max(last - done - 3, 0)], 10)
        at_a, at_b = ends(state.movers, pins)
        a, b = velocities(at_a), velocities(at_b)
        x, y = slip(pins, a, b)
        if soft:
            # The anchors move on arcs, which over a substep bend away from their velocities.
            bend_a, bend_b = (
                (0.5 * timing.substep) * a.turn * a.turn,
                (0.5 * timing.substep) * b.turn * b.turn,
            )
            most = pins.push_speed
            x += (
                larger(smaller(push_rate * pins.gap_x, most), -most)
                + bend_a * pins.arm_ax
                - bend_b * pins.arm_bx
            )
            y += (
                larger(smaller(push_rate * pins.gap_y, most), -most)
                + bend_a * pins.arm_ay
                - bend_b * pins.arm_by
            )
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
            change = larger((abs(x) + abs(y)) / pins.push_speed, change)
        else:
            pins.sum_x += new_x
            pins.sum_y += new_y
    return change


@kernel
def take_stock_of_pins(state: State, moment: int) -> None:
    for pins in state.pins:
        x, y = pins.impulse_x, pins.impulse_y
        if moment >= BLOW_ENDS:
            pins.sum_x, pins.sum_y = pins.sum_x + x, pins.sum_y + y
        least = pins.mass_xx * pins.push_speed
        share, pins.earlier_load = take_stock(moment, root(x * x + y * y), pins.earlier_load, least)
        pins.impulse_x, pins.impulse_y = share * x, share * y
