"""The manifold of two hulls that each have an edge."""

import math

from tumble._engine.collision.distance import corners, edge_end
from tumble._engine.collision.vertices import meet_at_vertices, meeting_normal, within_corner
from tumble._engine.plane import Pose, cross, dot, left, length, place, rotate, seen_from, unrotate
from tumble._engine.tolerances import DEEPEST, SLOP, TOUCH
from tumble._engine.types.data import Manifold
from tumble._engine.types.model import DIAGONAL, Shape
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller

_SLIDING = 0.05  # radians; what comes at a face less steeply may be resting on it


@inline
def lowest(sim: Sim, shape: Shape, direction: Vec) -> float:
    lowest = math.inf
    for index in corners(shape):
        lowest = smaller(lowest, dot(direction, sim.vertices[index].point))
    return lowest


@inline
def _apart_along(sim: Sim, a: Shape, b: Shape, b_pose: Pose, axis: Vec) -> float:
    extents = lowest(sim, a, -axis) + lowest(sim, b, unrotate(b_pose.rotation, axis))
    return extents + dot(axis, b_pose.position)


@inline
def _best_face(
    sim: Sim, shape: Shape, other: Shape, other_pose: Pose, outer: bool
) -> tuple[float, int]:
    """The face of `shape` that the other hull is farthest outside, and how far.

    With `outer`, a diagonal does not count.
    """
    best, best_index = -math.inf, shape.first_vertex
    if not other.endless:
        for index in corners(shape):
            face = sim.vertices[index]
            distance = lowest(sim, other, unrotate(other_pose.rotation, face.normal))
            distance += dot(face.normal, other_pose.position - face.point)
            if distance > best and not (outer and face.internal_edges & DIAGONAL):
                best, best_index = distance, index
    return best, best_index


@inline
def _nearest_vertices(sim: Sim, a: Shape, b: Shape, b_pose: Pose) -> tuple[float, int, int]:
    """How far the hulls are apart along the line between their nearest vertices, and those two."""
    best, corner_a, corner_b = math.inf, a.first_vertex, b.first_vertex
    for j in corners(b):
        point = place(b_pose, sim.vertices[j].point)
        for i in corners(a):
            offset = point - sim.vertices[i].point
            nearer, best = dot(offset, offset) < best, smaller(dot(offset, offset), best)
            corner_a, corner_b = i if nearer else corner_a, j if nearer else corner_b
    on_a, on_b = sim.vertices[corner_a].point, place(b_pose, sim.vertices[corner_b].point)
    axis = (on_b - on_a) / math.sqrt(best)
    return _apart_along(sim, a, b, b_pose, axis), corner_a, corner_b


@kernel
def collide_hulls(
    sim: Sim, a: Shape, at_a: Pose, b: Shape, at_b: Pose, travel: Vec, size: float, out: Manifold
) -> None:
    b_from_a, a_from_b = seen_from(at_a, at_b), seen_from(at_b, at_a)
    distance_a, face_a = _best_face(sim, a, b, b_from_a, False)
    distance_b, face_b = _best_face(sim, b, a, a_from_b, False)
    radius = a.radius + b.radius
    if radius > 0 and not a.endless and not b.endless:
        distance, corner_a, corner_b = _nearest_vertices(sim, a, b, b_from_a)
        if distance > larger(distance_a, distance_b) + 1e-12 * size:
            on_a = place(at_a, sim.vertices[corner_a].point)
            on_b = place(at_b, sim.vertices[corner_b].point)
            normal = meeting_normal(on_b - on_a, radius, travel, size)
            normal = within_corner(sim, a, corner_a, at_a.rotation, normal)
            normal = -within_corner(sim, b, corner_b, at_b.rotation, -normal)
            meet_at_vertices(on_a, a.radius, on_b, b.radius, normal, out)
            return

    # Favouring one side keeps the normal from flickering between two faces that lie flat.
    out.flipped = distance_b > distance_a + 0.1 * TOUCH * size
    is_inside = sim.vertices[face_b if out.flipped else face_a].internal_edges & DIAGONAL != 0
    gap = larger(distance_a, distance_b) - radius
    if is_inside:
        outer_a, index_a = _best_face(sim, a, b, b_from_a, True)
        outer_b, index_b = _best_face(sim, b, a, a_from_b, True)
        outer_gap = larger(outer_a, outer_b) - radius
        # If only a diagonal parts them, the piece beyond it is nearer, and meets the other hull.
        if outer_gap > smaller(gap, 0.0) - SLOP * size or (
            gap < -DEEPEST * size and outer_gap > -math.inf
        ):
            distance_a, face_a, distance_b, face_b = outer_a, index_a, outer_b, index_b
            out.flipped, is_inside = distance_b > distance_a + 0.1 * TOUCH * size, False
    if out.flipped:
        a, b, at_a, b_from_a, face_a, distance_a = b, a, at_b, a_from_b, face_b, distance_b
    out.separation = distance_a - radius
    clip_to_face(sim, a, face_a, b, b_from_a, size, out)
    if is_inside:
        out.count = 0
    elif gap > larger(out.separation, 0.0) + SLOP * size:  # the face stands in for a diagonal
        out.count *= _is_over_face(sim, a, face_a, 0.5 * (out.point1 + out.point2))
    if radius == 0 and sim.bodies[a.body].kind != sim.bodies[b.body].kind and not a.endless:
        heading = unrotate(at_a.rotation, -travel if out.flipped else travel)
        out.count *= not _grazes(sim, a, sim.vertices[face_a].normal, b, b_from_a, heading, size)
    normal = rotate(at_a.rotation, sim.vertices[face_a].normal)
    out.normal = -normal if out.flipped else normal
    out.point1, out.point2 = place(at_a, out.point1), place(at_a, out.point2)
    if out.flipped and out.count == 2:  # keep their order, which the warm start relies on
        out.point1, out.point2, out.gap1, out.gap2 = out.point2, out.point1, out.gap2, out.gap1


@kernel
def _is_over_face(sim: Sim, shape: Shape, face: int, point: Vec) -> bool:
    start, end = sim.vertices[face].point, edge_end(sim.vertices, shape, face)
    return dot(point - start, end - start) >= 0 and dot(point - end, end - start) <= 0


@kernel
def _grazes(
    sim: Sim, shape: Shape, normal: Vec, other: Shape, pose: Pose, heading: Vec, size: float
) -> bool:
    """Whether a corner that heads for a face will at most clip its end, as a ramp's crest does."""
    closing, aside = -dot(normal, heading), cross(heading, normal)
    if not (closing > _SLIDING * abs(aside) and aside):
        return False
    axis = math.copysign(1 / length(heading), aside) * left(heading)
    return _apart_along(sim, shape, other, pose, axis) > -SLOP * size


@inline
def clip_to_face(
    sim: Sim, shape: Shape, face: int, other: Shape, pose: Pose, size: float, out: Manifold
) -> None:
    """Find the points of `other` over a face of `shape`, in the frame of `shape`."""
    origin, normal = sim.vertices[face].point, sim.vertices[face].normal
    tangent, facing = left(normal), unrotate(pose.rotation, normal)
    edge, best = other.first_vertex, math.inf
    for index in corners(other):
        alignment = dot(facing, sim.vertices[index].normal)
        if alignment < best:
            edge, best = index, alignment
    # Facing edges run opposite ways, so `high` is farther along the face than `low`.
    high = place(pose, sim.vertices[edge].point) - origin
    low = place(pose, edge_end(sim.vertices, other, edge)) - origin
    out.count = 2

    if not shape.endless:
        width = dot(tangent, edge_end(sim.vertices, shape, face) - origin)
        start, end = dot(tangent, low), dot(tangent, high)
        slop = smaller(SLOP * size, 0.25 * width) if shape.radius + other.radius == 0 else 0.0
        if end < slop or start > width - slop:
            along = left(facing)
            centre = dot(tangent, pose.position - origin)
            first, last = (centre + lowest(sim, other, along), centre - lowest(sim, other, -along))
            if last < slop or first > width - slop:
                out.count = 0  # corner meets corner, as between two tiles
                return
        if end > start:
            slope = (high - low) / (end - start)
            low, high = (
                low + slope * (smaller(larger(0.0, start), end) - start),
                low + slope * (larger(smaller(width, end), start) - start),
            )
    radius = shape.radius + other.radius
    out.gap1, out.gap2 = dot(normal, low) - radius, dot(normal, high) - radius
    out.point1 = origin + low - other.radius * normal
    out.point2 = origin + high - other.radius * normal
