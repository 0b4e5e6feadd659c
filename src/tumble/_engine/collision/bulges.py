"""A face on a bulge so gentle that it would rock faster than any substep, and too little to see.

The hull stands on its corners instead, as on flat ground.
"""

import math

from tumble._engine.collision.distance import corners, next_corner, previous_corner
from tumble._engine.plane import Pose, length, place
from tumble._engine.types.data import Manifold
from tumble._engine.types.model import Shape
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, smaller

_SAG = 10.0  # tolerances, in sizes
_LARGEST_WHEEL = 100.0  # sizes of a link, whose weight would then rock it within a substep


@inline
def is_gentle(sim: Sim, radius: float, hull: Shape, size: float) -> bool:
    """Whether a bulge of that radius can rise only a little between the hull's corners."""
    return sim.bodies[hull.body].reach ** 2 < 2 * _SAG * sim.tolerance * size * radius


@inline
def is_gentle_circle(sim: Sim, hull: Shape, radius: float, size: float) -> bool:
    """The vector solver can follow a link on a wheel: see solver/wraps.py."""
    body = sim.bodies[hull.body]
    wraps = body.batched and body.joint_count > 1 and radius < _LARGEST_WHEEL * body.size
    return is_gentle(sim, radius, hull, size) and not (hull.endless or wraps)


@inline
def _offset(sim: Sim, pose: Pose, index: int, centre: Vec) -> Vec:
    return place(pose, sim.vertices[index].point) - centre


@kernel
def stand_on_circle(
    sim: Sim, hull: Shape, at_hull: Pose, centre: Vec, radius: float, out: Manifold
) -> None:
    """On the lowest corner and the lower beside it. `out.flipped` says if the hull is first."""
    lowest, least = hull.first_vertex, math.inf
    for index in corners(hull):
        distance = length(_offset(sim, at_hull, index, centre))
        lowest, least = index if distance < least else lowest, smaller(distance, least)
    one = other = _offset(sim, at_hull, lowest, centre)
    before = _offset(sim, at_hull, previous_corner(hull, lowest), centre)
    after = _offset(sim, at_hull, next_corner(hull, lowest), centre)
    if length(before) < length(after):
        one = before
    else:
        other = after
    normal, radii = (one + other) / length(one + other), radius + hull.radius
    out.normal, out.count = -normal if out.flipped else normal, 2
    out.point1 = centre + one - hull.radius * normal
    out.point2 = centre + other - hull.radius * normal
    out.gap1, out.gap2, out.separation = length(one) - radii, length(other) - radii, least - radii
