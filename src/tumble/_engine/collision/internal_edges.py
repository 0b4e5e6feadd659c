"""Internal edges: contacts with the next piece of a surface that is made of many.

A body that slides towards the next segment of a bowl is nearest to that segment's corner, but it
will arrive along its face. Given the corner's normal, the solver would stop it there.
"""

import math

from tumble._engine.collision.distance import corners, edge_end, next_corner, previous_corner
from tumble._engine.collision.hulls import clip_to_face, lowest
from tumble._engine.plane import Pose, dot, left, length, place, rotate, seen_from, unrotate
from tumble._engine.runtime.parts import SEAMS
from tumble._engine.tolerances import DEEPEST, LOOK_AHEAD, SLOP, TOUCH
from tumble._engine.types.data import DYNAMIC, Manifold
from tumble._engine.types.model import (
    BURIED,
    DIAGONAL,
    GENTLE,
    INTERNAL_AT_END,
    INTERNAL_AT_START,
    Shape,
    Vertex,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger
from tumble._jit.parts import part_of

_ALIGNED = 0.99


@part_of(SEAMS)
def hide_internal_edges(
    sim: Sim,
    a: Shape,
    position_a: Vec,
    rotation_a: Vec,
    b: Shape,
    position_b: Vec,
    rotation_b: Vec,
    travel: Vec,
    size: float,
    out: Manifold,
) -> None:
    """Mend the manifold, so that the pieces act as one surface."""
    at_a, at_b = Pose(position_a, rotation_a), Pose(position_b, rotation_b)
    flipped = not a.has_internal_edges or (
        b.has_internal_edges and sim.bodies[b.body].kind != DYNAMIC
    )
    surface, frame, rider, at_rider = (b, at_b, a, at_a) if flipped else (a, at_a, b, at_b)
    if not _glide(
        sim, surface, frame, rider, at_rider, -travel if flipped else travel, size, flipped, out
    ):
        pose = seen_from(frame, at_rider)
        normal = unrotate(frame.rotation, -out.normal if flipped else out.normal)
        if not rider.endless and _is_hidden(sim, surface, rider, pose, normal, size):
            _meet_outer_face(sim, surface, frame, rider, pose, size, flipped, out)


@kernel
def is_past_seam(sim: Sim, surface: Shape, point: Vec) -> bool:
    """Whether a point, in the surface's frame, lies over the piece that carries a face on."""
    for index in corners(surface):
        face = sim.vertices[index]
        marks, along = face.internal_edges | face.seams, left(face.normal)
        if not marks & BURIED and dot(point - face.point, face.normal) > 0:
            before = dot(face.point - point, along) > 0
            after = dot(point - edge_end(sim.vertices, surface, index), along) > 0
            if marks & (INTERNAL_AT_START * before | INTERNAL_AT_END * after):
                return True
    return False


@inline
def _marks(surface: Shape, rider: Shape, face: Vertex) -> int:
    """A seam is none to a body that passes through the other side of it."""
    return face.internal_edges | face.seams * (surface.neighbor_layers & rider.ignored_layers == 0)


@inline
def _height_over(sim: Sim, face: Vertex, rider: Shape, pose: Pose) -> float:
    height = lowest(sim, rider, unrotate(pose.rotation, face.normal)) - rider.radius
    return height + dot(face.normal, pose.position - face.point)


@inline
def _is_over(
    sim: Sim, face: Vertex, gentle: int, rider: Shape, pose: Pose, height: float, size: float
) -> bool:
    """Whether the rider is on a face's side of the surface. A pile may have pressed it in.

    At a sharp corner, one that seems sunk into the face may be outside the next piece.
    """
    if height > -SLOP * size:
        return True
    if not (gentle and height > -DEEPEST * size):
        return False
    top = rider.radius - lowest(sim, rider, -unrotate(pose.rotation, face.normal))
    return top + dot(face.normal, pose.position - face.point) > -height


@kernel
def _is_hidden(
    sim: Sim, surface: Shape, rider: Shape, pose: Pose, normal: Vec, size: float
) -> bool:
    """Whether a normal leads into the next piece."""
    for index in corners(surface):
        face = sim.vertices[index]
        marks, lean = _marks(surface, rider, face), dot(normal, left(face.normal))
        end = INTERNAL_AT_END if lean > 0 else INTERNAL_AT_START
        if marks & BURIED:
            if dot(normal, face.normal) > _ALIGNED:
                return True
        elif abs(lean) > 1e-9 and marks & end:
            after, before = next_corner(surface, index), previous_corner(surface, index)
            beyond = sim.vertices[after if lean > 0 else before]
            between = dot(normal, face.normal) > dot(beyond.normal, face.normal) - 1e-9
            if between and _marks(surface, rider, beyond) & BURIED:
                return True
            height, gentle = _height_over(sim, face, rider, pose), marks & GENTLE * end
            facing = dot(normal, face.normal) > -_ALIGNED
            if facing and _is_over(sim, face, gentle, rider, pose, height, size):
                return True
    return False


@kernel
def _meet_outer_face(
    sim: Sim,
    surface: Shape,
    frame: Pose,
    rider: Shape,
    pose: Pose,
    size: float,
    flipped: bool,
    out: Manifold,
) -> None:
    """The one that the rider is least far through, if it lies over that. Else they do not meet."""
    out.count, out.at_vertices = 0, False
    if out.separation > 0:
        return
    best, chosen, down = -math.inf, surface.first_vertex, unrotate(frame.rotation, sim.gravity)
    for index in corners(surface):
        face = sim.vertices[index]
        height = _height_over(sim, face, rider, pose)
        if _marks(surface, rider, face) & BURIED:  # deep in a mass of tiles, the way out is up
            height = -1e100 * (2 + dot(face.normal, down) / (length(down) + 1e-300))
        if height > best:
            best, chosen = height, index
    face, normal = sim.vertices[chosen], rotate(frame.rotation, sim.vertices[chosen].normal)
    height = _height_over(sim, face, rider, pose)
    # A rider that brushes a piece's tip is not sunk through the face on its far side.
    brushes = out.separation > -SLOP * size and height < -DEEPEST * size
    if brushes or _marks(surface, rider, face) & (DIAGONAL | BURIED) == DIAGONAL:
        return
    out.separation = out.gap1 = height
    out.normal, out.flipped = -normal if flipped else normal, flipped
    if rider.vertex_count > 1:
        clip_to_face(sim, surface, chosen, rider, pose, size, out)
        if flipped and out.count == 2:
            out.point1, out.point2, out.gap1, out.gap2 = out.point2, out.point1, out.gap2, out.gap1
    else:
        centre, tangent = place(pose, sim.vertices[rider.first_vertex].point), left(face.normal)
        beside = larger(
            dot(face.point - centre, tangent),
            dot(centre - edge_end(sim.vertices, surface, chosen), tangent),
        )
        out.count, out.point1 = beside <= TOUCH * size, centre - rider.radius * face.normal
    out.point1, out.point2 = place(frame, out.point1), place(frame, out.point2)


@kernel
def _glide(
    sim: Sim,
    surface: Shape,
    at_surface: Pose,
    rider: Shape,
    at_rider: Pose,
    travel: Vec,
    size: float,
    flipped: bool,
    out: Manifold,
) -> bool:
    """If the rider is about to cross a flat or hollow corner onto a face, meet its plane."""
    pose, travel = seen_from(at_surface, at_rider), unrotate(at_surface.rotation, travel)
    for index in corners(surface):
        face = sim.vertices[index]
        along = dot(travel, left(face.normal))
        marks = _marks(surface, rider, face)
        end = INTERNAL_AT_START if along > 0 else INTERNAL_AT_END
        if marks & BURIED or not marks & end:
            continue
        normal = rotate(at_surface.rotation, face.normal)
        if dot(normal, -out.normal if flipped else out.normal) > 1 - 1e-12 and out.count:
            return True
        onward = math.copysign(1.0, along) * left(face.normal)
        corner = face.point if along > 0 else edge_end(sim.vertices, surface, index)
        least, offset = math.inf, corner
        for vertex in corners(rider):
            point = place(pose, sim.vertices[vertex].point) - corner
            height = dot(point, face.normal - SLOP * onward)  # of two level corners, the leading
            if height < least:
                least, offset = height, point
        gap = dot(offset, face.normal) - rider.radius
        ahead, closing = -dot(offset, onward), -dot(travel, face.normal)
        # A rider outside the bend crosses the plane of its inner side too: early, or head on.
        room = larger(gap, 0.0) + SLOP * size
        if marks & GENTLE * end and sim.bodies[rider.body].piled:
            # It follows a curve for the whole tick, and a tangent crosses each later one halfway.
            room = 2 * (gap + DEEPEST * size)
        early = (ahead - 0.5 * size) * closing > abs(along) * room
        head_on = closing > 3 * abs(along) and dot(corner - pose.position, onward) > SLOP * size
        arrives = not (early or head_on) and -SLOP * size <= ahead < (LOOK_AHEAD + 1) * abs(along)
        if arrives and _is_over(sim, face, marks & GENTLE * end, rider, pose, gap, size):
            out.normal, out.flipped, out.count = -normal if flipped else normal, flipped, 1
            out.separation = out.gap1 = gap
            out.at_vertices = False
            out.point1 = place(at_surface, corner + offset - rider.radius * face.normal)
            return True
    return False
