"""A chain that wraps a wheel or a peg.

Its links rock on the rim far faster than a tick, and would chatter on levers that were fixed for so
long. So those contacts are found afresh in each substep, as joints are.
"""

from tumble._engine.collision.distance import distance_to
from tumble._engine.collision.manifold import is_circle
from tumble._engine.constraints.coloring import lane_of
from tumble._engine.constraints.contact import Motion, Rows, parting1, push1, response, rub
from tumble._engine.periodic import shortest
from tumble._engine.plane import Pose, cross, dot, place, rotate, unrotate
from tumble._engine.runtime.parts import CROWDED_JOINTS, JOINTS
from tumble._engine.types.model import Shape
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import BatchRef, Block, SolverBody
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, Vec, pack, vec
from tumble._jit.memory import swap
from tumble._jit.parts import part_of


@inline
def _moved(sim: Sim, index: int, solver_body: SolverBody) -> Pose:
    """Its way so far in this tick, and its rotation now."""
    body, moved, turned = sim.bodies[index], solver_body.moved, solver_body.turned
    return Pose(vec(moved.x, moved.y), rotate(vec(turned.x, turned.y), body.rotation))


@inline
def _meet(sim: Sim, link: Shape, turn: Vec, wheel: Shape, at: Pose) -> tuple[float, Vec, Vec]:
    """The gap, the normal out of the link, and the point, all from the link's centre."""
    centre = place(at, sim.vertices[wheel.first_vertex].point)
    height, normal = distance_to(sim.vertices, link, unrotate(turn, centre))
    normal = rotate(turn, normal)
    return height - wheel.radius, normal, centre - wheel.radius * normal


@inline
def _unmoved(sim: Sim, index: int) -> Pose:
    return Pose(vec(0.0, 0.0), sim.bodies[index].rotation)


@inline
def _find_geometry(sim: Sim, ref: BatchRef, row: Rows, at_a: Pose, at_b: Pose) -> float:
    """Returns the gap."""
    contact = sim.contacts[ref.source]
    one, other = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    offset = shortest(sim, sim.bodies[ref.b].position - sim.bodies[ref.a].position)
    offset += at_b.position - at_a.position
    if is_circle(other):
        gap, normal, point = _meet(sim, one, at_a.rotation, other, Pose(offset, at_b.rotation))
    else:
        gap, normal, point = _meet(sim, other, at_b.rotation, one, Pose(-offset, at_a.rotation))
        normal, point = -normal, point + offset
    row.normal_x, row.normal_y = normal.x, normal.y
    row.arm1_a, row.arm1_b = cross(point, normal), cross(point - offset, normal)
    row.friction_arm_a, row.friction_arm_b = dot(point, normal), dot(point - offset, normal)
    return gap


@part_of(JOINTS, CROWDED_JOINTS)
def find_wraps(sim: Sim, block: Block) -> None:
    """Bring their refs to the front. The unused second gap of each keeps its true one."""
    refs, found = block.contact_refs, 0
    for index in range(refs.count):
        ref = refs[index]
        if ref.wraps:
            row = lane_of(block.batches, ref)
            # Other threads may not have filled in a boundary's solver bodies yet.
            gap = _find_geometry(sim, ref, row, _unmoved(sim, ref.a), _unmoved(sim, ref.b))
            row.start_gap1 = row.start_gap2 = gap
            swap(ref, refs[found])
            found += 1


@inline
def _motion(lanes: Lanes) -> Motion:
    return Motion(lanes.x, lanes.y, lanes.z)


@inline
def _kicks(row: Rows) -> tuple[Lanes, Lanes]:
    """What its impulses add to the two velocities."""
    still = Motion(0.0, 0.0, 0.0)
    a, b = push1(row, still, still, row.impulse1)
    a, b = rub(row, a, b, row.friction_impulse)
    return pack(a.x, a.y, a.turn, 0.0), pack(b.x, b.y, b.turn, 0.0)


@part_of(JOINTS, CROWDED_JOINTS)
def aim_wraps(sim: Sim, block: Block) -> None:
    """Follow the bodies to where they are now, and turn each contact's share of the kick."""
    for index in range(block.wraps):
        ref = block.contact_refs[index]
        row = lane_of(block.batches, ref)
        a, b = block.bodies[ref.index_a], block.bodies[ref.index_b]
        old_a, old_b = _kicks(row)
        # A pallet's contacts keep their shares of its mass.
        row.mass1 *= response(row, row.arm1_a**2, row.arm1_b**2)
        row.friction_mass *= response(row, row.friction_arm_a**2, row.friction_arm_b**2)
        gap = _find_geometry(sim, ref, row, _moved(sim, ref.a, a), _moved(sim, ref.b, b))
        row.mass1 /= response(row, row.arm1_a**2, row.arm1_b**2)
        row.friction_mass /= response(row, row.friction_arm_a**2, row.friction_arm_b**2)
        forgiven, row.start_gap2 = row.gap1 - row.start_gap2, gap
        row.start_gap1 = gap + forgiven - parting1(row, _motion(a.moved), _motion(b.moved))
        new_a, new_b = _kicks(row)
        _turn_kick(a, 0.5 * (new_a - old_a))
        _turn_kick(b, 0.5 * (new_b - old_b))


@inline
def _turn_kick(body: SolverBody, half: Lanes) -> None:
    now, late = body.velocity, body.coasting  # maybe singles
    body.velocity = pack(now.x, now.y, now.z, 0.0) + half
    body.coasting = pack(late.x, late.y, late.z, 0.0) - half
