"""The rows of contacts."""

from tumble._engine.collision.filters import pair_belt_speed, pair_rolling_arm
from tumble._engine.collision.manifold import is_circle
from tumble._engine.direct.active_set import rate_of
from tumble._engine.direct.edges import overhang_shift
from tumble._engine.direct.friction_disc import ROWS_A_BODY
from tumble._engine.direct.rows import YIELDING, aim, hold_off, new_row, place_of, resist, ride
from tumble._engine.direct.tracks import bend_row, is_on_track
from tumble._engine.plane import Pose, dot, left, length, place
from tumble._engine.policy import is_sharp
from tumble._engine.tolerances import TOUCH
from tumble._engine.types.data import (
    ANGLE,
    DISTANCE,
    DYNAMIC,
    PIVOTS,
    POINT,
    ROLLS,
    SLIDE,
    SLIPS,
    Contact,
    Manifold,
)
from tumble._engine.types.direct import ACTIVE, FRICTION, ROLLING, UNILATERAL, DirectRow
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, pack, smaller


@kernel
def add_contact(
    sim: Sim, index: int, manifold: Manifold, substep: float, slack: float, restitution: float
) -> None:
    """Points with a gap of more than `slack` sizes are left out. b must be near a, if they wrap."""
    contact, first = sim.contacts[index], sim.rows.count
    if first + 4 + ROWS_A_BODY * sim.workspace.count > sim.rows.needed:  # impacts keep them apart
        return
    # The row's a has the face, and its b the round point.
    flipped = manifold.flipped
    index_a, index_b = (contact.b, contact.a) if flipped else (contact.a, contact.b)
    face = sim.shapes[contact.shape_b if flipped else contact.shape_a]
    rider = sim.shapes[contact.shape_a if flipped else contact.shape_b]
    radius_a, radius_b = face.radius, rider.radius
    a, b, normal = (
        sim.bodies[index_a],
        sim.bodies[index_b],
        -manifold.normal if flipped else manifold.normal,
    )
    one, other, load = place_of(sim, index_a), place_of(sim, index_b), 0.0
    kind = SLIDE if not manifold.at_vertices else DISTANCE if contact.marks & PIVOTS else POINT
    stands = manifold.count == 2 and is_circle(face)
    kind = DISTANCE if stands else kind
    deeper_first = manifold.count == 2 and manifold.gap1 < manifold.gap2
    slides_off = (
        manifold.count == 2 and substep > 0 and is_sharp(sim) and not (manifold.curved or stands)
    )
    for turn in range(manifold.count):  # the deeper comes last, for the friction to follow
        second = (turn == 1) != deeper_first
        point, gap = (
            (manifold.point2, manifold.gap2) if second else (manifold.point1, manifold.gap1)
        )
        if gap > slack * contact.size:
            continue
        if slides_off:
            point += overhang_shift(sim, contact, point, substep)
        centre_b = manifold.point2 if manifold.at_vertices else point + radius_b * normal
        centre_a = (
            point - (radius_a if manifold.at_vertices and radius_a else gap + radius_a) * normal
        )
        axis = normal
        if stands:  # each corner goes round the circle's centre
            centre_a = place(Pose(a.position, a.rotation), sim.vertices[face.first_vertex].point)
            axis = (centre_b - centre_a) / length(centre_b - centre_a)
        row = new_row(sim, index, one, other, kind, UNILATERAL, contact.size)
        row.of_contact, row.part, row.value, row.limit = True, second, gap, restitution
        aim(sim, row, centre_a - a.position, centre_b - b.position, centre_b - centre_a, axis)
        hold_off(row, substep, contact.force2 if second else contact.force1)
        sim.workspace.stir = larger(sim.workspace.stir, -row.start_rate)
        if manifold.curved:
            radius_b = bend_row(sim, contact, row, radius_b, substep)
        elif kind == SLIDE and manifold.count == 1 and radius_b > a.size:  # a face rolls on it
            ride(sim, row, substep, manifold.last_rate)
        elif sim.has_tracks and substep > 0 and is_on_track(sim, b if b.kind == DYNAMIC else a):
            # A track may set it down with no speed at all, so it is not braked on the way.
            row.target = smaller(row.target, -larger(gap, 0.0) / substep)
        if larger(a.substep, b.substep) == 0 and gap < TOUCH * contact.size and row.start_rate == 0:
            row.state = ACTIVE  # or a new tower's weight would be found a contact at a time
        row.yields = max(one, other) > sim.workspace.count
        row.stiffness *= YIELDING if row.yields else 1.0
        load += row.impulse
    if sim.rows.count > first:
        _add_friction(
            sim,
            contact,
            sim.rows[sim.rows.count - 1],
            radius_b,
            load,
            substep,
            -1.0 if flipped else 1.0,
        )


@inline
def _add_friction(
    sim: Sim,
    contact: Contact,
    normal: DirectRow,
    radius: float,
    load: float,
    substep: float,
    sign: float,
) -> None:
    """The points lie on one tangent, so one row serves them both."""
    shape_a, shape_b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    a, b, axis = sim.members[normal.a], sim.members[normal.b], normal.axis
    for role in range(FRICTION, ROLLING + 1):
        limit = contact.friction if role == FRICTION else pair_rolling_arm(shape_a, shape_b)
        if limit == 0:
            continue
        row = new_row(
            sim,
            normal.source,
            normal.a,
            normal.b,
            SLIDE if role == FRICTION else ANGLE,
            role,
            contact.size,
        )
        row.of_contact, row.limit, row.radius, row.sign = True, limit, radius, sign
        row.stiffness *= YIELDING if normal.yields else 1.0
        if role == FRICTION:
            tangent, row.speed = left(axis), pair_belt_speed(shape_a, shape_b)
            row.at_a = pack(
                tangent.x, tangent.y, dot(normal.anchor_a + normal.gap, axis) - radius, 0.0
            )
            row.at_b = pack(tangent.x, tangent.y, dot(normal.anchor_b, axis) - radius, 0.0)
        else:
            row.at_a = row.at_b = pack(0.0, 0.0, sign, 0.0)
        row.start_rate = rate_of(row, a.start, b.start)
        force, bit = (
            (contact.friction_force, SLIPS) if role == FRICTION else (contact.rolling_torque, ROLLS)
        )
        resist(row, -row.speed, limit * load, substep * force, contact.marks & bit != 0)
