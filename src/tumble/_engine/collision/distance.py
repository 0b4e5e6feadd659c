"""From a point to a rounded convex hull, in the frame of the hull's body."""

import math

from tumble._engine.plane import dot, left, length
from tumble._engine.types.model import Shape, Vertex
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, vec
from tumble._jit.rows import Table


@inline
def corners(shape: Shape) -> range:
    return range(shape.first_vertex, shape.first_vertex + shape.vertex_count)


@inline
def next_corner(shape: Shape, index: int) -> int:
    return index + 1 if index < shape.first_vertex + shape.vertex_count - 1 else shape.first_vertex


@inline
def previous_corner(shape: Shape, index: int) -> int:
    return index - 1 if index > shape.first_vertex else index + shape.vertex_count - 1


@inline
def edge_end(vertices: Table[Vertex], shape: Shape, index: int) -> Vec:
    return vertices[next_corner(shape, index)].point


@inline
def nearest_feature(
    vertices: Table[Vertex], shape: Shape, point: Vec
) -> tuple[float, int, bool, Vec]:
    """The point's height over the face that it is farthest outside, that face, whether a corner is
    nearer than the face, and the corner."""
    best, face = -math.inf, shape.first_vertex
    for index in corners(shape):
        height = dot(vertices[index].normal, point - vertices[index].point)
        if height > best:
            best, face = height, index
    start, end = vertices[face].point, edge_end(vertices, shape, face)
    tangent = left(vertices[face].normal)
    before, past = dot(point - start, tangent) <= 0, dot(point - end, tangent) >= 0
    inside = shape.endless | ((best <= 0) & (shape.vertex_count > 2))
    return best, face, (before | past) and not inside, start if before else end


@inline
def distance_to(vertices: Table[Vertex], shape: Shape, point: Vec) -> tuple[float, Vec]:
    """Signed, with the outward normal."""
    height, face, at_corner, corner = nearest_feature(vertices, shape, point)
    if not at_corner:
        return height - shape.radius, vertices[face].normal
    distance = length(point - corner)
    return distance - shape.radius, (point - corner) / distance if distance > 0 else vertices[
        face
    ].normal


@inline
def half_plane(level: float, surface: Vertex) -> tuple[Vec, Vec]:
    """The corners of the ground."""
    if surface.normal.y > 0:
        return vec(-math.inf, -math.inf), vec(math.inf, level)
    return vec(-math.inf, level), vec(math.inf, math.inf)
