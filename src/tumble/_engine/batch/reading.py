"""The operations that only look at a world."""

import math

from tumble._engine.batch.types import (
    BROKEN,
    GEAR_RATIO,
    GET,
    GET_FRICTIONS,
    GET_JOINT,
    GET_MATERIAL,
    GET_POINTS,
    JOINT_ANGLE,
    JOINT_DISTANCE,
    JOINT_SLIDE,
    JOINT_SPIN,
    JOINT_TARGET,
    MET,
    STRING_LEAST,
    STRING_LENGTH,
    TOUCHING,
    Column,
    Operation,
    open_header,
)
from tumble._engine.handles.linkages import gear_terms, least_length_of, length_of
from tumble._engine.plane import Pose, dot, left, length, place, rotate
from tumble._engine.record_buffer import COLUMNS
from tumble._engine.types.data import NONE, Body, Constraint
from tumble._engine.types.events import BEGIN, HIT
from tumble._engine.types.sim import Sim
from tumble._jit.addresses import address_of, flag_at, pair_at, real_at, word_at
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, vec


@inline
def cell(column: Column, index: int) -> int:
    return column.address + index * column.stride


@inline
def row_in(column: Column, source: int) -> int:
    return word_at(cell(column, source)).value if column.address else NONE


@inline
def field_of(sim: Sim, operation: Operation, row: int) -> int:
    """Its address."""
    if operation.table == NONE:
        return address_of(sim) + operation.field
    rows = open_header(address_of(sim) + operation.table).address
    return rows + row * operation.item + operation.field


@inline
def copy_numbers(source: int, target: int, width: int) -> None:
    """One or two."""
    real_at(target).value = real_at(source).value
    if width == 2:
        real_at(target + 8).value = real_at(source + 8).value


@inline
def copy_material(sim: Sim, operation: Operation, source: int, target: int) -> None:
    value = real_at(source).value
    real_at(target).value = 0 - value if operation.clockwise and sim.y_down else value


@inline
def rotation_of(body: Body) -> Vec:
    """The record's own may be from before an edit."""
    return vec(math.cos(body.angle), math.sin(body.angle))


@inline
def read(sim: Sim, operation: Operation, row: int, other: int, out: int) -> None:
    kind = operation.kind
    if kind == GET:
        copy_numbers(field_of(sim, operation, row), out, operation.width)
    elif kind == BROKEN:
        flag_at(out).value = not sim.constraints[row].alive
    elif kind == GET_MATERIAL:
        copy_material(sim, operation, field_of(sim, operation, sim.bodies[row].first_shape), out)
    elif kind == GET_FRICTIONS:
        pair_at(out).value = _frictions(sim, sim.bodies[row])
    elif kind == GET_POINTS:
        _read_points(sim, sim.bodies[row], out, operation.width // 2)
    elif kind == GET_JOINT:
        real_at(out).value = _coordinate(sim, row, operation.field)
    elif kind == TOUCHING:
        flag_at(out).value = _touches(sim, row, other)
    elif kind == MET:
        flag_at(out).value = _has_met(sim, row, other)
    else:
        flag_at(out).value = not (sim.bodies[row].awake or sim.bodies[row].edited)


@kernel
def _frictions(sim: Sim, body: Body) -> Vec:
    """Of its shapes, the highest kinetic one and the lowest static one that was given."""
    kinetic, static, index = 0.0, math.inf, body.first_shape
    while index != NONE:
        shape = sim.shapes[index]
        kinetic, index = max(kinetic, shape.friction), shape.next
        static = min(static, shape.static_friction) if shape.static_friction else static
    return vec(kinetic, static)


@kernel
def _read_points(sim: Sim, chain: Body, out: int, count: int) -> None:
    pose, following = Pose(chain.position, rotation_of(chain)), chain.first_shape
    vertex = NONE
    for index in range(count):
        if following == NONE:  # the far end of the last segment
            vertex += 1
        else:
            vertex, following = sim.shapes[following].first_vertex, sim.shapes[following].next
        pair_at(out + 16 * index).value = place(pose, sim.vertices[vertex].point)


@kernel
def _anchors(sim: Sim, joint: Constraint) -> tuple[Vec, Vec, Vec]:
    """From each centre, and the gap from a's to b's."""
    a, b = sim.bodies[joint.a], sim.bodies[joint.b]
    arm_a, arm_b = rotate(rotation_of(a), joint.anchor_a), rotate(rotation_of(b), joint.anchor_b)
    return arm_a, arm_b, (b.position + arm_b) - (a.position + arm_a)


@kernel
def _coordinate(sim: Sim, row: int, which: int) -> float:
    if which == STRING_LENGTH:
        return length_of(sim, row)
    if which == STRING_LEAST:
        return least_length_of(sim, row)
    if which == GEAR_RATIO:
        one, other = gear_terms(sim, row)
        return -one.weight / other.weight
    joint = sim.constraints[row]
    a, b = sim.bodies[joint.a], sim.bodies[joint.b]
    if which == JOINT_ANGLE:
        return b.angle - a.angle - joint.start_angle
    if which == JOINT_TARGET:
        return joint.target - joint.start_angle
    if which == JOINT_SPIN:
        return b.angular_velocity - a.angular_velocity
    arm_a, arm_b, gap = _anchors(sim, joint)
    if which == JOINT_DISTANCE:
        return length(gap)
    axis = -left(rotate(rotation_of(a), joint.axis))  # a rail's own is across the slide
    if which == JOINT_SLIDE:
        return dot(gap, axis)
    carried = a.velocity + a.angular_velocity * left(arm_a + gap)
    return dot(b.velocity + b.angular_velocity * left(arm_b) - carried, axis)


@kernel
def _touches(sim: Sim, body: int, other: int) -> bool:
    """Another body's sensor counts only if that body is asked about."""
    edge = sim.bodies[body].first_edge
    while edge != NONE:
        contact, far = sim.contacts[edge >> 1], sim.edges[edge]
        if contact.touching and (contact.sensor or contact.manifold.count > 0):
            wanted = far.body == other or (other == NONE and not sim.shapes[far.shape].sensor)
            if wanted and sim.bodies[far.body].alive:
                return True
        edge = far.next
    return False


@kernel
def _has_met(sim: Sim, body: int, other: int) -> bool:
    for event in sim.events:
        if (event.kind == BEGIN or event.kind == HIT) and (event.a == body or event.b == body):
            far = event.a + event.b - body
            senses = event.sensor and sim.shapes[sim.bodies[far].first_shape].sensor
            if far == other or (other == NONE and not senses):
                return True
    return False


@kernel
def read_joint_force(sim: Sim, constraint: int, out: int) -> None:
    """And after it the torque, and the tension."""
    force, torque, tension = vec(0.0, 0.0), 0.0, 0.0
    while constraint != NONE and sim.constraints[constraint].alive:
        part = sim.constraints[constraint]
        force, torque, tension = force + part.force, torque + part.torque, tension + part.tension
        constraint = part.sibling
    pair_at(out).value, real_at(out + 16).value = force, torque
    real_at(out + 24).value = tension


@kernel
def record(sim: Sim, slots: int, count: int, out: int) -> None:
    """A recording's row, for a list of bodies."""
    for index in range(count):
        body, at = sim.bodies[word_at(slots + 8 * index).value], out + 8 * COLUMNS * index
        pair_at(at).value, real_at(at + 16).value = body.position, body.angle
        pair_at(at + 24).value, real_at(at + 40).value = body.velocity, body.angular_velocity
