"""Contacts with tracks, and beads. Through one substep a track is the circle that fits it best."""

import math

from tumble._engine.collision.bezier import (
    BEFORE,
    PAST,
    WITHIN,
    end_of,
    mean_curvature,
    nearest_spot,
)
from tumble._engine.collision.bulges import is_gentle
from tumble._engine.collision.distance import corners
from tumble._engine.collision.tracks import section_and_hull, takes_corner
from tumble._engine.constraints.bead import FLAT, aim_bead, find_on_wire, motion_on
from tumble._engine.direct.rows import ride
from tumble._engine.joint_graph import next_joint
from tumble._engine.plane import Pose, cross, dot, length, place, unrotate
from tumble._engine.policy import track_limit
from tumble._engine.runtime.parts import TRACKS
from tumble._engine.tolerances import MARGIN
from tumble._engine.types.data import DISTANCE, NONE, Body, Contact
from tumble._engine.types.direct import DirectRow
from tumble._engine.types.model import Shape
from tumble._engine.types.sim import Sim
from tumble._jit.compile import kernel
from tumble._jit.lanes import Vec, larger, smaller
from tumble._jit.parts import part_of

_SNUG = 1e-3  # sizes by which a disc must be smaller than a hollow, to go round in it


@part_of(TRACKS)
def bend_row(sim: Sim, contact: Contact, row: DirectRow, radius: float, substep: float) -> float:
    """Give the track's end of a row its curvature. Returns the radius of the row's round end."""
    manifold = contact.manifold
    if manifold.at_vertices:
        return radius
    section, hull = section_and_hull(sim, contact)
    wall, body = sim.bodies[section.body], sim.bodies[hull.body]
    under_corner = (section.body == contact.a) != manifold.flipped
    outwards = row.axis if under_corner else -row.axis
    point, velocity = motion_on(wall, body, manifold.point1 + radius * outwards)
    spot = nearest_spot(sim.vertices, section, point)
    side = math.copysign(1.0, cross(spot.tangent, unrotate(wall.rotation, outwards)))
    ride(sim, row, substep, manifold.last_rate)
    if under_corner:
        height = row.value + radius
        travel = (
            substep * dot(velocity, spot.tangent) / larger(1 - side * spot.curvature * height, 0.1)
        )
        hollow = side * mean_curvature(sim.vertices, section, spot, travel, row.size)
        if abs(hollow) * row.size > FLAT and hollow * (height + _SNUG * row.size) < 1:
            row.kind, row.sign = DISTANCE, -math.copysign(1.0, hollow)
            row.anchor_a, row.gap = row.anchor_a + outwards / hollow, row.gap - outwards / hollow
        return radius
    bulge = -side * spot.curvature
    tangent = abs(dot(spot.tangent, unrotate(wall.rotation, outwards))) < 1e-6  # or it is an end
    if not (tangent and spot.beyond == WITHIN and bulge > 0) or is_gentle(
        sim, 1 / bulge, hull, row.size
    ):
        return radius
    row.anchor_b, row.gap = row.anchor_b + row.axis / bulge, row.gap + row.axis / bulge
    return 1 / bulge


@part_of(TRACKS)
def is_on_track(sim: Sim, body: Body) -> bool:
    edge = body.first_edge
    while edge != NONE:
        manifold = sim.contacts[edge >> 1].manifold
        if manifold.curved and manifold.separation < MARGIN * body.size:
            return True
        edge = sim.edges[edge].next
    return False


@part_of(TRACKS)
def aim_beads(sim: Sim, substep: float) -> None:
    for index in sim.cluster:
        edge = sim.bodies[index].first_joint
        while edge != NONE:
            if sim.constraints[edge >> 1].rides:
                aim_bead(sim, sim.constraints[edge >> 1], substep)
            edge = next_joint(sim, edge)


@part_of(TRACKS)
def longest_on_tracks(sim: Sim) -> float:
    longest = math.inf
    for index in sim.cluster:
        body = sim.bodies[index]
        edge = body.first_edge
        while edge != NONE:
            contact, edge = sim.contacts[edge >> 1], sim.edges[edge].next
            if contact.manifold.curved and not (contact.sensor or contact.passing):
                section, hull = section_and_hull(sim, contact)
                for corner in corners(hull):
                    if takes_corner(section, hull, corner):
                        point = place(
                            Pose(body.position, body.rotation), sim.vertices[corner].point
                        )
                        point, velocity = motion_on(sim.bodies[section.body], body, point)
                        rides = contact.solved and contact.manifold.separation < MARGIN * body.size
                        limit = _longest(
                            sim, section, point, velocity, hull.radius, body.size, rides
                        )
                        longest = smaller(longest, limit)
        edge = body.first_joint
        while edge != NONE:
            if sim.constraints[edge >> 1].rides:
                wire = sim.bodies[sim.constraints[edge >> 1].a]
                point, velocity = motion_on(wire, body, body.position)
                section = find_on_wire(sim, wire, point, 1e-6 * sim.tick * velocity)[0]
                longest = smaller(
                    longest, _longest(sim, section, point, velocity, 0.0, body.size, True)
                )
            edge = next_joint(sim, edge)
    return longest


@kernel
def _longest(
    sim: Sim, section: Shape, point: Vec, velocity: Vec, radius: float, size: float, rides: bool
) -> float:
    """A substep turns little, and ends just after a point on the surface enters or leaves."""
    sharpest = section.sharpest / larger(1 - section.sharpest * radius, 0.1)
    longest = track_limit(sim, sharpest * length(velocity)) if rides else math.inf
    for which in range(BEFORE, PAST + 1, 2):
        end = end_of(sim.vertices, section, which)
        ahead, speed = dot(end.point - point, end.tangent), dot(velocity, end.tangent)
        height = abs(cross(end.tangent, point - end.point)) - radius
        if ahead * speed > 0 and (rides or height < MARGIN * size + 0.25 * abs(ahead)):
            longest = smaller(longest, (abs(ahead) + sim.tolerance * size) / abs(speed))
    return longest
