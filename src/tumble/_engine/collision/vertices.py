"""The manifold of two round vertices."""

import math

from tumble._engine.collision.distance import previous_corner
from tumble._engine.plane import cross, dot, length, rotate
from tumble._engine.tolerances import LOOK_AHEAD, SLOP
from tumble._engine.types.data import Manifold
from tumble._engine.types.model import Shape
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, larger, smaller, vec


@inline
def meeting_normal(offset: Vec, radius: float, travel: Vec, size: float) -> Vec:
    """The solver treats a contact as flat for a whole tick.

    Taking the normal where the two will touch or pass keeps a ball from tripping on a corner that
    it only skims.
    """
    aim, closing, speed2 = offset, -dot(offset, travel), dot(travel, travel)
    if closing > 0 and speed2 > 0:
        time = smaller(closing / speed2, LOOK_AHEAD)
        if length(offset + time * travel) < radius - SLOP * size:
            root = math.sqrt(larger(closing**2 - speed2 * (dot(offset, offset) - radius**2), 0.0))
            time = smaller(larger((closing - root) / speed2, 0.0), 1.0)
        aim = offset + time * travel
    distance = length(aim)
    return aim / distance if distance > 0 else vec(0.0, 1.0)


@inline
def within_corner(sim: Sim, hull: Shape, index: int, rotation: Vec, normal: Vec) -> Vec:
    """A normal that leans past a face's would hide that face, on which the other then lands."""
    first = rotate(rotation, sim.vertices[previous_corner(hull, index)].normal)
    second = rotate(rotation, sim.vertices[index].normal)
    if cross(first, normal) >= 0 and cross(normal, second) >= 0:
        return normal
    return first if dot(first, normal) > dot(second, normal) else second


@inline
def meet_at_vertices(
    a: Vec, radius_a: float, b: Vec, radius_b: float, normal: Vec, out: Manifold
) -> None:
    offset, radius = b - a, radius_a + radius_b
    gap = dot(offset, normal) - radius
    if gap < 0:  # what it will only skim is not yet an overlap
        gap = larger(gap, smaller(length(offset) - radius, 0.0))
    out.normal, out.separation, out.gap1, out.count, out.flipped = normal, gap, gap, 1, False
    out.at_vertices, out.point2 = True, b
    # On the surface of a round shape, so that friction gives it the right spin.
    out.point1 = a + radius_a * normal if radius_a > 0 else b - radius_b * normal
