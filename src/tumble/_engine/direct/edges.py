"""What slides along a face comes to its end, though a row takes the face to be endless."""

import math

from tumble._engine.collision.distance import corners, edge_end
from tumble._engine.dynamics.bounce import closing_speed
from tumble._engine.periodic import shortest
from tumble._engine.plane import dot, left, unrotate
from tumble._engine.tolerances import TOUCH
from tumble._engine.types.data import Contact
from tumble._engine.types.model import INTERNAL_AT_END, INTERNAL_AT_START
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, smaller

# In sizes.
_AT_END = 1e-7  # as a point is that was clipped to the face
_PAST, _OVERHANG = 10 * TOUCH, 0.1


@inline
def _outward(contact: Contact) -> Vec:
    """The face's normal."""
    return -contact.manifold.normal if contact.manifold.flipped else contact.manifold.normal


@inline
def _sliding(sim: Sim, contact: Contact, point: Vec) -> float:
    """Of the other shape's corner, or the centre of its rounding, towards the face's end."""
    flipped, normal = contact.manifold.flipped, _outward(contact)
    centre = point + sim.shapes[contact.shape_a if flipped else contact.shape_b].radius * normal
    a, b = sim.bodies[contact.a], sim.bodies[contact.b]
    return closing_speed(a, b, centre, left(normal)) * (1.0 if flipped else -1.0)


@kernel
def _room(sim: Sim, contact: Contact, point: Vec) -> tuple[float, float]:
    """To the face's start and to its end. It is infinite where the surface goes on."""
    shape = sim.shapes[contact.shape_b if contact.manifold.flipped else contact.shape_a]
    body, behind, ahead = sim.bodies[shape.body], math.inf, math.inf
    point = unrotate(body.rotation, shortest(sim, point - body.position))
    normal = unrotate(body.rotation, _outward(contact))
    for index in corners(shape):
        face = sim.vertices[index]
        if dot(face.normal, normal) > 1 - 1e-9 and not shape.endless:
            marks = face.internal_edges | face.seams
            if not marks & INTERNAL_AT_START:
                behind = dot(point - face.point, left(normal))
            if not marks & INTERNAL_AT_END:
                ahead = dot(edge_end(sim.vertices, shape, index) - point, left(normal))
    return behind, ahead


@kernel
def time_to_edge(sim: Sim, contact: Contact) -> float:
    """Until a corner or a disc has just slid off the face, or an overhang has grown a little."""
    manifold, soonest = contact.manifold, math.inf
    for second in range(0 if manifold.at_vertices or manifold.curved else manifold.count):
        point = manifold.point2 if second else manifold.point1
        speed, (behind, ahead) = _sliding(sim, contact, point), _room(sim, contact, point)
        room = (ahead if speed > 0 else behind) / contact.size
        way = room + _PAST if room > _AT_END else _OVERHANG
        soonest = smaller(way * contact.size / abs(speed), soonest)
    return soonest


@inline
def overhang_shift(sim: Sim, contact: Contact, point: Vec, substep: float) -> Vec:
    """Under an overhang, a point is the face's own corner. This takes it to mid-substep."""
    slid = 0.5 * substep * _sliding(sim, contact, point)
    at_end = (
        abs(slid) > TOUCH * contact.size
        and min(_room(sim, contact, point)) < _AT_END * contact.size
    )
    return (-slid * at_end) * left(_outward(contact))
