"""The narrow phase: the normal, and up to two points, where two rounded hulls meet.

The normal is the axis that separates them most. That is a face's normal or, for rounded shapes,
the line between the nearest two vertices. Work is done in the frame of one of the two bodies.
"""

from tumble._engine.collision.bulges import is_gentle_circle, stand_on_circle
from tumble._engine.collision.distance import corners, nearest_feature, next_corner
from tumble._engine.collision.hulls import collide_hulls
from tumble._engine.collision.internal_edges import hide_internal_edges
from tumble._engine.collision.tracks import collide_track
from tumble._engine.collision.vertices import meet_at_vertices, meeting_normal, within_corner
from tumble._engine.plane import Pose, dot, extent, length, place, rotate, unrotate
from tumble._engine.types.data import Manifold
from tumble._engine.types.model import DIAGONAL, Shape
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec


@inline
def collide(
    sim: Sim, a: Shape, at_a: Pose, b: Shape, at_b: Pose, travel: Vec, size: float, out: Manifold
) -> None:
    """Fill `out`. `travel` is how b will move against a, or zero for the normal as it is now."""
    out.at_vertices, out.curved = False, a.track | b.track != 0
    if out.curved:
        collide_track(
            sim, a, at_a.position, at_a.rotation, b, at_b.position, at_b.rotation, travel, size, out
        )
    elif is_circle(a) and is_circle(b):
        centre_a = place(at_a, sim.vertices[a.first_vertex].point)
        centre_b = place(at_b, sim.vertices[b.first_vertex].point)
        normal = meeting_normal(centre_b - centre_a, a.radius + b.radius, travel, size)
        meet_at_vertices(centre_a, a.radius, centre_b, b.radius, normal, out)
    else:
        if is_circle(a) or is_circle(b):
            out.flipped = is_circle(a)
            hull, at_hull, circle, at_circle = (
                (b, at_b, a, at_a) if out.flipped else (a, at_a, b, at_b)
            )
            _collide_circle(sim, hull, at_hull, circle, at_circle, travel, size, out)
        else:
            collide_hulls(sim, a, at_a, b, at_b, travel, size, out)
        if a.has_internal_edges or b.has_internal_edges:
            hide_internal_edges(
                sim,
                a,
                at_a.position,
                at_a.rotation,
                b,
                at_b.position,
                at_b.rotation,
                travel,
                size,
                out,
            )


@inline
def is_circle(shape: Shape) -> bool:
    return shape.vertex_count == 1 and not shape.endless


@kernel
def _collide_circle(
    sim: Sim,
    hull: Shape,
    at_hull: Pose,
    circle: Shape,
    at_circle: Pose,
    travel: Vec,
    size: float,
    out: Manifold,
) -> None:
    """`out.flipped` says whether the circle is the first of the two."""
    centre = place(at_circle, sim.vertices[circle.first_vertex].point)
    if circle.radius > size and is_gentle_circle(sim, hull, circle.radius, size):
        out.flipped = not out.flipped
        return stand_on_circle(sim, hull, at_hull, centre, circle.radius, out)
    local = unrotate(at_hull.rotation, centre - at_hull.position)
    height, face, at_corner, corner = nearest_feature(sim.vertices, hull, local)
    if at_corner and length(local - corner) > height + 1e-12 * size:
        is_start = extent(corner - sim.vertices[face].point) == 0
        index, corner = face if is_start else next_corner(hull, face), place(at_hull, corner)
        travel = -travel if out.flipped else travel
        normal = meeting_normal(centre - corner, hull.radius + circle.radius, travel, size)
        normal = within_corner(sim, hull, index, at_hull.rotation, normal)
        if out.flipped:
            meet_at_vertices(centre, circle.radius, corner, hull.radius, -normal, out)
        else:
            meet_at_vertices(corner, hull.radius, centre, circle.radius, normal, out)
        return
    if sim.vertices[face].internal_edges & DIAGONAL and height < 0:
        height, face = _nearest_outer_face(sim, hull, local, height, face)
    normal = rotate(at_hull.rotation, sim.vertices[face].normal)
    out.normal, out.point1, out.count = (
        -normal if out.flipped else normal,
        centre - circle.radius * normal,
        not sim.vertices[face].internal_edges & DIAGONAL,  # the piece beyond it is nearer
    )
    out.separation = out.gap1 = height - hull.radius - circle.radius


@inline
def _nearest_outer_face(
    sim: Sim, hull: Shape, point: Vec, height: float, face: int
) -> tuple[float, int]:
    """The way out for a point inside a piece, if the piece has a face that is no diagonal."""
    for index in corners(hull):
        other = sim.vertices[index]
        over = dot(other.normal, point - other.point)
        is_better = over > height or sim.vertices[face].internal_edges & DIAGONAL != 0
        if is_better and not other.internal_edges & DIAGONAL:
            height, face = over, index
    return height, face
