"""How far soft joints would let a mechanism sag, whatever its levers make of its load.

By Clapeyron's theorem, the weight times its sag is the sum of each joint's load times its gap.
"""

from tumble._engine.constraints.joint import response
from tumble._engine.constraints.junctions import share_at_junctions
from tumble._engine.dynamics.handover import island_of, island_with
from tumble._engine.joint_graph import next_joint
from tumble._engine.plane import cross, dot, extent, rotate
from tumble._engine.policy import is_laden
from tumble._engine.runtime.parts import PILES
from tumble._engine.tolerances import SLOP
from tumble._engine.types.data import ANGLE, EQUAL, LINK, NONE, POINT, SPRING, Body, Constraint
from tumble._engine.types.scratch import ONE_POINT, TWO_POINTS
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec
from tumble._jit.parts import part_of


@inline
def _yield_at(body: Body, anchor: Vec, load: Vec) -> float:
    torque = cross(rotate(body.rotation, anchor), load)
    return dot(load, load) * body.inverse_mass + torque * torque * body.inverse_inertia


@inline
def _yield_of(joint: Constraint, a: Body, b: Body) -> float:
    if joint.kind == POINT:
        return _yield_at(a, joint.anchor_a, joint.load) + _yield_at(b, joint.anchor_b, joint.load)
    if joint.role == SPRING or joint.role == LINK or joint.rides:
        return 0.0
    return joint.load.x**2 * response(joint, a, b)


@inline
def _is_node(sim: Sim, body: Body) -> bool:
    """Its joints all meet at its centre, so its turning is no freedom of the structure."""
    edge = body.first_joint
    while edge != NONE:
        joint = sim.constraints[edge >> 1]
        anchor = joint.anchor_b if edge & 1 else joint.anchor_a
        if joint.kind == ANGLE or extent(anchor) > SLOP * body.size:
            return False
        edge = next_joint(sim, edge)
    return body.joint_count > 1


@part_of(PILES)
def weigh_structures(sim: Sim) -> None:
    """Once the islands are added up."""
    for place in sim.solved:
        ref = sim.refs[place]
        island, a, b = island_of(sim, ref), sim.bodies[ref.a], sim.bodies[ref.b]
        if not is_laden(island):
            continue
        if not ONE_POINT <= ref.kind <= TWO_POINTS:
            joint = sim.constraints[ref.source]
            share = share_at_junctions(joint, a, b) if sim.has_junctions else 1.0
            island.yielding += _yield_of(joint, a, b) / share
            island.restraints += 2 if joint.kind == POINT else joint.role == EQUAL
        elif a.kind == b.kind and (a.joint_count > 0) != (b.joint_count > 0):
            island.borne += sim.contacts[ref.source].force1 + sim.contacts[ref.source].force2
    for contact in sim.shape_contacts:
        body = sim.bodies[contact.body]
        if body.awake and body.joint_count and contact.weight:
            island_with(sim, body).borne += contact.weight
    for slot in range(sim.islands.count):
        body, island = sim.bodies[sim.awake[slot]], sim.islands[sim.islands[slot].parent]
        if body.joint_count and is_laden(island):
            island.borne += body.mass * sim.typical_gravity
            island.restraints += _is_node(sim, body)
            island.was_rigid |= not body.batched
            island.was_busy |= sim.time < body.crowded_until
