"""How a track bends away from the plane that stands for it through a tick."""

import math

from tumble._engine.collision.bezier import nearest_spot
from tumble._engine.collision.tracks import section_and_hull
from tumble._engine.constraints.bead import motion_on
from tumble._engine.plane import cross, dot, unrotate
from tumble._engine.runtime.parts import TRACKS
from tumble._engine.types.data import Contact
from tumble._engine.types.sim import Sim
from tumble._jit.lanes import larger
from tumble._jit.parts import part_of


@part_of(TRACKS)
def bend_of(sim: Sim, contact: Contact) -> float:
    """The acceleration at which the gap closes, for a manifold from the middle of the tick."""
    manifold, (section, hull) = contact.manifold, section_and_hull(sim, contact)
    under_corner = (section.body == contact.a) != manifold.flipped
    if manifold.at_vertices or not (under_corner and contact.ahead):
        return 0.0
    wall, body = sim.bodies[section.body], sim.bodies[hull.body]
    outwards = manifold.normal if section.body == contact.a else -manifold.normal
    middle = manifold.point1 + hull.radius * outwards
    spot = nearest_spot(sim.vertices, section, motion_on(wall, body, middle)[0])
    now = middle - contact.ahead * body.velocity
    passing, upwards = motion_on(wall, body, now)[1], unrotate(wall.rotation, outwards)
    hollow = math.copysign(1.0, cross(spot.tangent, upwards)) * spot.curvature
    bend = hollow * dot(passing, spot.tangent) ** 2 / larger(1 - hollow * hull.radius, 0.1)
    # The Coriolis and centrifugal terms of a track that turns, and the swing of the corner.
    spin = wall.angular_velocity
    bend += 2 * spin * cross(passing, upwards) + spin**2 * dot(wall.position - now, outwards)
    return bend - body.angular_velocity**2 * dot(body.position - now, outwards)
