"""The geometry of a constraint, for a whole batch or for one."""

from typing import NamedTuple

from tumble._engine.constraints.contact import Motion, Rows, inverse
from tumble._engine.constraints.impulses import Number
from tumble._engine.plane import rotate
from tumble._engine.types.data import (
    ANGLE,
    AT_LEAST,
    AT_MOST,
    DISTANCE,
    NONE,
    SLIDE,
    Body,
    Constraint,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import root


class Point(NamedTuple):
    x: Number
    y: Number


class Coordinate(NamedTuple):
    """A coordinate, and how the bodies' motions change it."""

    value: Number  # without the angle
    normal: Point
    arm_a: Number
    arm_b: Number


@inline
def turn(by: Motion, x: Number, y: Number) -> Point:
    return Point(by.x * x - by.y * y, by.y * x + by.x * y)


@inline
def find_coordinate(
    a: Point,
    b: Point,
    gap: Point,
    axis: Point,
    is_slide: Number,
    is_distance: Number,
    is_angle: Number,
) -> Coordinate:
    """`a` and `b` are the anchors from each centre, and `gap` leads from one to the other."""
    scale = is_distance * inverse(root(gap.x * gap.x + gap.y * gap.y))
    x, y = scale * gap.x + is_slide * axis.x, scale * gap.y + is_slide * axis.y
    # An axis turns with a, so a's lever reaches all the way to b's anchor.
    arm_a = (a.x + gap.x) * y - (a.y + gap.y) * x + is_angle
    return Coordinate(x * gap.x + y * gap.y, Point(x, y), arm_a, b.x * y - b.y * x + is_angle)


@kernel
def measure(constraint: Constraint, a: Body, b: Body) -> Coordinate:
    """With `value` measured from the constraint's target."""
    at_a, at_b = rotate(a.rotation, constraint.anchor_a), rotate(b.rotation, constraint.anchor_b)
    gap, axis, kind = (
        b.position + at_b - a.position - at_a,
        rotate(a.rotation, constraint.axis),
        constraint.kind,
    )
    found = find_coordinate(
        Point(at_a.x, at_a.y),
        Point(at_b.x, at_b.y),
        Point(gap.x, gap.y),
        Point(axis.x, axis.y),
        1.0 * (kind == SLIDE),
        1.0 * (kind == DISTANCE),
        1.0 * (kind == ANGLE),
    )
    value = b.angle - a.angle if kind == ANGLE else found.value
    return Coordinate(value - constraint.target, found.normal, found.arm_a, found.arm_b)


@inline
def has_twin(sim: Sim, joint: Constraint) -> bool:
    """Whether it is a hinge's lower stop, with the upper for its sibling."""
    if not (joint.kind == ANGLE and joint.role == AT_LEAST and joint.sibling != NONE):
        return False
    twin = sim.constraints[joint.sibling]
    return twin.kind == ANGLE and twin.role == AT_MOST and twin.alive


@inline
def response(constraint: Constraint, a: Body, b: Body) -> float:
    """The acceleration of the coordinate for a unit of force."""
    _, _, arm_a, arm_b = measure(constraint, a, b)
    linear = 0.0 if constraint.kind == ANGLE else a.inverse_mass + b.inverse_mass
    return linear + a.inverse_inertia * arm_a**2 + b.inverse_inertia * arm_b**2


@inline
def set_anchors(row: Rows, constraint: Constraint, a: Body, b: Body) -> None:
    at_a, at_b = rotate(a.rotation, constraint.anchor_a), rotate(b.rotation, constraint.anchor_b)
    row.anchor_ax, row.anchor_ay, row.anchor_bx, row.anchor_by = at_a.x, at_a.y, at_b.x, at_b.y
    row.offset_x, row.offset_y = b.position.x - a.position.x, b.position.y - a.position.y


@inline
def unmoved_anchors(row: Rows) -> tuple[Point, Point, Point]:
    """Each anchor from its centre, and the gap between them."""
    a, b = Point(row.anchor_ax, row.anchor_ay), Point(row.anchor_bx, row.anchor_by)
    return a, b, Point(row.offset_x + (b.x - a.x), row.offset_y + (b.y - a.y))


@inline
def moved_anchors(
    row: Rows, a: Motion, b: Motion, turn_a: Motion, turn_b: Motion
) -> tuple[Point, Point, Point]:
    """The same, once the bodies have moved."""
    at_a, at_b = (
        turn(turn_a, row.anchor_ax, row.anchor_ay),
        turn(turn_b, row.anchor_bx, row.anchor_by),
    )
    gap = Point(
        row.offset_x + (b.x - a.x) + (at_b.x - at_a.x),
        row.offset_y + (b.y - a.y) + (at_b.y - at_a.y),
    )
    return at_a, at_b, gap
