"""Internal edges: contacts with the next piece of a surface that is made of many.

A body that slides towards the next segment of a bowl is nearest to that segment's corner, but it
will arrive along its face. Given the corner's normal, the solver would stop it there.
"""

import math

from tumble._engine.collision.distance import corners, edge_end
from tumble._engine.plane import Pose, dot, left, place, rotate, seen_from, unrotate
from tumble._engine.tolerances import LOOK_AHEAD, SLOP
from tumble._engine.types.data import Manifold
from tumble._engine.types.model import INTERNAL_AT_END, INTERNAL_AT_START, Shape
from tumble._engine.types.sim import Sim
from tumble._jit.compile import kernel
from tumble._jit.lanes import Vec


@kernel
def glide_over_internal_edge(
    sim: Sim,
    surface: Shape,
    at_surface: Pose,
    rider: Shape,
    at_rider: Pose,
    travel: Vec,
    size: float,
    flipped: bool,
    out: Manifold,
) -> None:
    """If the rider is about to cross a flat or hollow corner onto a face, meet its plane."""
    pose, travel = seen_from(at_surface, at_rider), unrotate(at_surface.rotation, travel)
    for index in corners(surface):
        face = sim.vertices[index]
        along = dot(travel, left(face.normal))
        if not face.internal_edges & (INTERNAL_AT_START if along > 0 else INTERNAL_AT_END):
            continue
        normal = rotate(at_surface.rotation, face.normal)
        if dot(normal, -out.normal if flipped else out.normal) > 1 - 1e-12 and out.count:
            return
        onward = math.copysign(1.0, along) * left(face.normal)
        corner = face.point if along > 0 else edge_end(sim.vertices, surface, index)
        lowest, offset = math.inf, corner
        for vertex in corners(rider):
            point = place(pose, sim.vertices[vertex].point) - corner
            height = dot(point, face.normal - SLOP * onward)  # of two level corners, the leading
            if height < lowest:
                lowest, offset = height, point
        gap = dot(offset, face.normal) - rider.radius
        if gap > -SLOP * size and -SLOP * size <= -dot(offset, onward) < (LOOK_AHEAD + 1) * abs(
            along
        ):
            out.normal, out.flipped, out.count = -normal if flipped else normal, flipped, 1
            out.separation = out.gap1 = gap
            out.at_vertices = False
            out.point1 = place(at_surface, corner + offset - rider.radius * face.normal)
            return
