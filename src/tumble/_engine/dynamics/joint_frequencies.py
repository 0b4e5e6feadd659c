"""How fast the joints of an island can move it, which its substeps must follow."""

import math

from tumble._engine.constraints.joint import response
from tumble._engine.plane import dot, extent, length
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import (
    ANGLE,
    AT_LEAST,
    AT_MOST,
    DISTANCE,
    EQUAL,
    LINK,
    MOTOR,
    POINT,
    SLIDE,
    SPRING,
    Body,
    Constraint,
)
from tumble._engine.types.scratch import ConstraintRef, Island
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, larger, smaller
from tumble._jit.parts import part_of

# Against a spring's ringing: these need to be stable, and not followed as closely.
_MOTOR_SHARE, _LEVER_SHARE = 0.25, 0.1
_STOP_SHARE = 0.06  # at which a stop yields to its load by a tenth of a radian


@inline
def sets_frequency(joint: Constraint, a: Body, b: Body) -> bool:
    """Most hinges, their friction and their slack limits never do."""
    if joint.kind == POINT:
        return (extent(joint.anchor_a) > 2 * a.size) | (extent(joint.anchor_b) > 2 * b.size)
    if joint.kind == ANGLE and joint.role == MOTOR:
        return joint.speed != 0 or joint.servo != 0
    return joint.kind != ANGLE or joint.role == EQUAL or joint.role == SPRING or joint.load.x > 0


@part_of(PILES)
def note_joint_frequency(sim: Sim, ref: ConstraintRef, island: Island) -> None:
    joint, a, b = sim.constraints[ref.source], sim.bodies[ref.a], sim.bodies[ref.b]
    island.needs_doubles |= joint.rides or joint.role == LINK
    island.welds += joint.kind == ANGLE and joint.role == EQUAL
    island.rods += joint.kind == DISTANCE and joint.role == EQUAL
    island.motored |= joint.role == MOTOR and joint.speed != 0
    if joint.role == MOTOR or joint.role == SPRING:
        island.drive = larger(island.drive, _force_of(joint, a, b) + 1e-300)
    if joint.kind != ANGLE:
        at_a, at_b = _mass_at(a, joint.anchor_a), _mass_at(b, joint.anchor_b)
        island.lightest = smaller(island.lightest, smaller(at_a, at_b))
    if joint.kind == DISTANCE:
        swing = length(b.velocity - a.velocity) / larger(joint.target, smaller(a.size, b.size))
        island.joint_frequency = larger(island.joint_frequency, swing)
    ring = 0.0 if joint.kind == ANGLE else _LEVER_SHARE * _lever_frequency(sim, joint, a, b)
    if joint.role == MOTOR and joint.kind == ANGLE:  # it may be pressing on a limit
        ring = _MOTOR_SHARE * math.sqrt(abs(joint.load.x) * response(joint, a, b))
    elif joint.kind == ANGLE and (joint.role == AT_LEAST or joint.role == AT_MOST):
        load = joint.load.x + (sim.constraints[joint.sibling].load.x if ref.has_twin else 0.0)
        ring = _STOP_SHARE * math.sqrt(load * response(joint, a, b))
    elif joint.role == SPRING:
        inverse_mass = response(joint, a, b)
        ring = larger(ring, math.sqrt(joint.stiffness * inverse_mass))
        ring = larger(ring, 0.25 * joint.damping * inverse_mass)
    island.spring_frequency = larger(island.spring_frequency, ring)


@inline
def _force_of(joint: Constraint, a: Body, b: Body) -> float:
    """Of a torque, halfway out to the rim of the body that it turns."""
    if joint.kind != ANGLE:
        return length(joint.mean_force)
    turned = b if b.inverse_inertia > a.inverse_inertia else a
    return 2 * abs(joint.mean_torque) / (turned.reach + 0.5 * turned.size)


@inline
def _mass_at(body: Body, anchor: Vec) -> float:
    """At the end of a long arm a body seems light, which slows its joints in settling a load."""
    return 1 / (dot(anchor, anchor) * body.inverse_inertia) if body.joint_count > 1 else math.inf


@inline
def _lever_frequency(sim: Sim, joint: Constraint, a: Body, b: Body) -> float:
    """A load on a long arm turns a small body back into line, as a stiff spring would."""
    arm_a, arm_b = length(joint.anchor_a), length(joint.anchor_b)
    if joint.kind == SLIDE:
        arm_a = length(b.position - a.position) + arm_b
    heavier = larger(a.mass if a.inverse_mass else 0.0, b.mass if b.inverse_mass else 0.0)
    load = larger(length(joint.load), sim.typical_gravity * heavier)
    return math.sqrt(load * (arm_a * a.inverse_inertia + arm_b * b.inverse_inertia))
