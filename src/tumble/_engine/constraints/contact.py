"""The equations of one contact.

Each function serves both a whole `Batch` on SIMD lanes, in the contact solver, and a single lane
of plain floats, in an impact.
"""

from typing import Any, NamedTuple

from tumble._engine.constraints.impulses import Number, normal_impulse, resisting_impulse
from tumble._engine.plane import cross, dot
from tumble._engine.types.data import Body, Manifold
from tumble._jit.compile import inline
from tumble._jit.lanes import if_positive, larger, multiply_add

Rows = Any
"""A Batch, or one lane of it."""


class Motion(NamedTuple):
    """A velocity or a displacement."""

    x: Number
    y: Number
    turn: Number


@inline
def set_masses(row: Rows, a: Body, b: Body) -> None:
    row.inverse_mass_a, row.inverse_inertia_a = a.inverse_mass, a.inverse_inertia
    row.inverse_mass_b, row.inverse_inertia_b = b.inverse_mass, b.inverse_inertia


@inline
def set_geometry(row: Rows, a: Body, b: Body, manifold: Manifold, ahead: float) -> None:
    """Fill in one lane, from a manifold found `ahead` seconds on."""
    centre_a, centre_b = a.position + ahead * a.velocity, b.position + ahead * b.velocity
    normal, point = manifold.normal, manifold.point1
    parting, spin_a, spin_b = (
        dot(b.velocity - a.velocity, normal),
        a.angular_velocity,
        b.angular_velocity,
    )
    row.normal_x, row.normal_y = normal.x, normal.y
    set_masses(row, a, b)
    row.arm1_a = arm_a = cross(point - centre_a, normal)
    # A normal that looks ahead misses b's vertex, and would turn a smooth disc.
    through = manifold.point2 if manifold.at_vertices else point
    row.arm1_b = arm_b = cross(through - centre_b, normal)
    row.start_gap1 = manifold.gap1 - ahead * (parting + spin_b * arm_b - spin_a * arm_a)
    if manifold.count == 2:
        row.arm2_a = arm_a = cross(manifold.point2 - centre_a, normal)
        row.arm2_b = arm_b = cross(manifold.point2 - centre_b, normal)
        row.start_gap2 = manifold.gap2 - ahead * (parting + spin_b * arm_b - spin_a * arm_a)
        point = point if manifold.gap1 < manifold.gap2 else manifold.point2
    # Points that touch lie on one tangent, so one friction impulse serves them both.
    row.friction_arm_a = dot(point - centre_a, normal)
    row.friction_arm_b = dot(point - centre_b, normal)


@inline
def inverse(value: Number) -> Number:
    """0 in an empty lane."""
    return if_positive(value, 1 / value)


@inline
def response(row: Rows, arms_a: Number, arms_b: Number) -> Number:
    linear = row.inverse_mass_a + row.inverse_mass_b
    return linear + row.inverse_inertia_a * arms_a + row.inverse_inertia_b * arms_b


@inline
def find_masses(row: Rows, two_points: bool) -> None:
    """The impulse that changes the speed at each point by one."""
    arm_a, arm_b = row.friction_arm_a, row.friction_arm_b
    row.friction_mass = inverse(response(row, arm_a * arm_a, arm_b * arm_b))
    row.mass1 = inverse(response(row, row.arm1_a * row.arm1_a, row.arm1_b * row.arm1_b))
    if two_points:
        row.mass2 = inverse(response(row, row.arm2_a * row.arm2_a, row.arm2_b * row.arm2_b))
        between = response(row, row.arm1_a * row.arm2_a, row.arm1_b * row.arm2_b)
        row.coupling1, row.coupling2 = between * row.mass1, between * row.mass2
        row.uncoupling = 1 / larger(1 - row.coupling1 * row.coupling2, 1e-12)


@inline
def _along(x: Number, y: Number, arm_a: Number, arm_b: Number, a: Motion, b: Motion) -> Number:
    linear = multiply_add(b.x - a.x, x, (b.y - a.y) * y)
    return multiply_add(-a.turn, arm_a, multiply_add(b.turn, arm_b, linear))


@inline
def parting1(row: Rows, a: Motion, b: Motion) -> Number:
    """How the two motions open the gap at the first point."""
    return _along(row.normal_x, row.normal_y, row.arm1_a, row.arm1_b, a, b)


@inline
def parting2(row: Rows, a: Motion, b: Motion) -> Number:
    return _along(row.normal_x, row.normal_y, row.arm2_a, row.arm2_b, a, b)


@inline
def sliding(row: Rows, a: Motion, b: Motion) -> Number:
    return _along(-row.normal_y, row.normal_x, row.friction_arm_a, row.friction_arm_b, a, b)


@inline
def exchange(
    row: Rows, a: Motion, b: Motion, x: Number, y: Number, turn_a: Number, turn_b: Number
) -> tuple[Motion, Motion]:
    return Motion(
        multiply_add(-row.inverse_mass_a, x, a.x),
        multiply_add(-row.inverse_mass_a, y, a.y),
        multiply_add(-row.inverse_inertia_a, turn_a, a.turn),
    ), Motion(
        multiply_add(row.inverse_mass_b, x, b.x),
        multiply_add(row.inverse_mass_b, y, b.y),
        multiply_add(row.inverse_inertia_b, turn_b, b.turn),
    )


@inline
def push(
    row: Rows, two_points: bool, a: Motion, b: Motion, first: Number, second: Number
) -> tuple[Motion, Motion]:
    """Apply impulses along the normal."""
    if not two_points:
        return push1(row, a, b, first)
    turn_a = multiply_add(second, row.arm2_a, first * row.arm1_a)
    turn_b = multiply_add(second, row.arm2_b, first * row.arm1_b)
    total = first + second
    return exchange(row, a, b, total * row.normal_x, total * row.normal_y, turn_a, turn_b)


@inline
def push1(row: Rows, a: Motion, b: Motion, impulse: Number) -> tuple[Motion, Motion]:
    x, y = impulse * row.normal_x, impulse * row.normal_y
    return exchange(row, a, b, x, y, impulse * row.arm1_a, impulse * row.arm1_b)


@inline
def roll(row: Rows, a: Motion, b: Motion, impulse: Number) -> tuple[Motion, Motion]:
    """Apply an angular impulse."""
    turned_a = Motion(a.x, a.y, a.turn - row.inverse_inertia_a * impulse)
    return turned_a, Motion(b.x, b.y, b.turn + row.inverse_inertia_b * impulse)


@inline
def rub(row: Rows, a: Motion, b: Motion, impulse: Number) -> tuple[Motion, Motion]:
    """Apply an impulse along the tangent."""
    x, y = -impulse * row.normal_y, impulse * row.normal_x
    return exchange(row, a, b, x, y, impulse * row.friction_arm_a, impulse * row.friction_arm_b)


@inline
def solve_normal(
    row: Rows,
    two_points: bool,
    a: Motion,
    b: Motion,
    bias1: Number,
    bias2: Number,
    mass_scale: float,
) -> tuple[Motion, Motion, Number]:
    """Keep each point from closing faster than its bias. Also returns the load on the contact."""
    old1, excess1 = row.impulse1, parting1(row, a, b) + bias1
    if two_points:
        # Both points at once, or a box that lands flat would spin. The second point's impulse
        # as if neither could let go, and then one update of each, is the exact solution.
        old2, excess2 = row.impulse2, parting2(row, a, b) + bias2
        coupling1, coupling2 = row.coupling1, row.coupling2
        need1 = mass_scale * multiply_add(-excess1, row.mass1, multiply_add(coupling1, old2, old1))
        need2 = mass_scale * multiply_add(-excess2, row.mass2, multiply_add(coupling2, old1, old2))
        guess = larger(multiply_add(-coupling2, need1, need2) * row.uncoupling, 0.0)
        new1 = larger(multiply_add(-coupling1, guess, need1), 0.0)
        new2 = larger(multiply_add(-coupling2, new1, need2), 0.0)
        row.impulse2, second, load = new2, new2 - old2, new1 + new2
    else:
        new1 = load = normal_impulse(old1, row.mass1, excess1, mass_scale)
        second = new1  # unused
    row.impulse1 = new1
    a, b = push(row, two_points, a, b, new1 - old1, second)
    return a, b, load


@inline
def solve_friction(
    row: Rows, a: Motion, b: Motion, load: Number, belt: Number
) -> tuple[Motion, Motion]:
    old, slip = row.friction_impulse, sliding(row, a, b) + belt
    row.friction_impulse = new = resisting_impulse(
        old, row.friction_mass, slip, row.friction * load
    )
    return rub(row, a, b, new - old)


@inline
def solve_rolling(row: Rows, a: Motion, b: Motion, load: Number) -> tuple[Motion, Motion]:
    old, mass = row.rolling_impulse, inverse(row.inverse_inertia_a + row.inverse_inertia_b)
    row.rolling_impulse = new = resisting_impulse(
        old, mass, b.turn - a.turn, row.rolling_arm * load
    )
    return roll(row, a, b, new - old)


@inline
def scenery_only(row: Rows, a: Motion, b: Motion) -> tuple[Motion, Motion]:
    """The motions with those of dynamic bodies left out. Impulses along them are outside work."""
    at_a = 1 - if_positive(row.inverse_mass_a, 1.0)
    at_b = 1 - if_positive(row.inverse_mass_b, 1.0)
    only_a = Motion(at_a * a.x, at_a * a.y, at_a * a.turn)
    return only_a, Motion(at_b * b.x, at_b * b.y, at_b * b.turn)


@inline
def normal_work(row: Rows, two_points: bool, a: Motion, b: Motion) -> Number:
    work = row.sum1 * parting1(row, a, b)
    return work + row.sum2 * parting2(row, a, b) if two_points else work
