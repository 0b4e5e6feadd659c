"""The operations that change a world. Each leaves it as the same call on a `World` would."""

import math

from tumble._engine.batch.reading import cell, copy_material, copy_numbers, field_of, rotation_of
from tumble._engine.batch.types import (
    ADD_TO_BODY,
    APPLY_FORCE,
    APPLY_IMPULSE,
    SET_BODY,
    SET_FRICTION,
    SET_JOINT,
    SET_POINTS,
    SET_RATIO,
    SET_STRING_LENGTH,
    SET_TARGET_ANGLE,
    SET_WIND,
    Operation,
)
from tumble._engine.dynamics.joints import mark_edited
from tumble._engine.handles.linkages import reel, shift_gear
from tumble._engine.plane import cross, dot, extent, left, length, unrotate
from tumble._engine.types.data import AT_MOST, DYNAMIC, NONE, Body
from tumble._engine.types.model import INTERNAL_AT_END, INTERNAL_AT_START, Shape
from tumble._engine.types.sim import Sim
from tumble._jit.addresses import pair_at, real_at
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, vec

_POSITION, _ANGLE, _GRAVITY_SCALE = (
    Body.numba_type.fields[name][0] for name in ("position", "angle", "gravity_scale")
)


@inline
def write(sim: Sim, operation: Operation, row: int, world: int) -> None:
    kind, given = operation.kind, cell(operation.values, world)
    if SET_JOINT <= kind <= SET_TARGET_ANGLE:
        joint = sim.constraints[row]
        if joint.alive:
            copy_numbers(given, field_of(sim, operation, row), operation.width)
            if kind == SET_TARGET_ANGLE:
                joint.target += joint.start_angle
            sim.bodies[joint.b].displaced |= joint.role <= AT_MOST
            mark_edited(sim, joint.a)
            mark_edited(sim, joint.b)
    elif kind > SET_JOINT:
        _set_surroundings(sim, field_of(sim, operation, row), given, kind == SET_WIND)
    elif kind == SET_STRING_LENGTH:
        reel(sim, row, real_at(given).value)
    elif kind == SET_RATIO:
        shift_gear(sim, row, real_at(given).value)
    else:
        if kind == SET_BODY and operation.field == _GRAVITY_SCALE:
            _scale_gravity(sim.bodies[row], real_at(given).value)
        elif kind == SET_BODY:
            sim.bodies[row].displaced |= operation.field == _POSITION or operation.field == _ANGLE
            copy_numbers(given, field_of(sim, operation, row), operation.width)
        elif kind == ADD_TO_BODY:
            real_at(field_of(sim, operation, row)).value += real_at(given).value
        elif kind <= APPLY_IMPULSE:
            _push(sim.bodies[row], operation, pair_at(given).value, world)
        elif kind <= SET_FRICTION:
            _set_material(sim, operation, sim.bodies[row], given)
        elif kind == SET_POINTS:
            _set_points(sim, sim.bodies[row], given, operation.width // 2)
        mark_edited(sim, row)


@inline
def _scale_gravity(body: Body, scale: float) -> None:
    """Its buoyancy is the air's, plus the share of gravity that it does not feel."""
    body.buoyancy = (body.buoyancy - (1 - body.gravity_scale)) + (1 - scale)
    body.gravity_scale = scale


@inline
def _push(body: Body, operation: Operation, push: Vec, world: int) -> None:
    moment = 0.0
    if operation.points.address:
        moment = cross(pair_at(cell(operation.points, world)).value - body.position, push)
    if operation.kind == APPLY_FORCE:
        body.step_force += push
        body.step_torque += moment
    else:
        body.velocity += push / vec(body.mass, body.mass)
        body.angular_velocity += moment * body.inverse_inertia


@inline
def _set_material(sim: Sim, operation: Operation, body: Body, given: int) -> None:
    body.refilter, index = True, body.first_shape
    while index != NONE:
        copy_material(sim, operation, given, field_of(sim, operation, index))
        shape = sim.shapes[index]
        if operation.kind == SET_FRICTION:
            shape.yields_friction = False
            shape.static_friction *= shape.static_friction >= shape.friction
            sim.has_special_surfaces |= shape.static_friction > 0
        index = shape.next


@kernel
def _set_surroundings(sim: Sim, field: int, given: int, only_with_drag: bool) -> None:
    """Gravity or the wind, which wakes all that feels it."""
    if extent(pair_at(field).value - pair_at(given).value) == 0:
        return
    pair_at(field).value = pair_at(given).value
    if sim.grains.count:
        everywhere, sim.disturbed.count, sim.bed.edited = sim.disturbed[0], 1, True
        everywhere.low, everywhere.high = vec(-math.inf, -math.inf), vec(math.inf, math.inf)
    for index in range(sim.bodies.count):
        body = sim.bodies[index]
        feels = not only_with_drag or body.linear_drag + body.quadratic_drag > 0
        if body.alive and body.kind == DYNAMIC and feels:
            mark_edited(sim, index)


@inline
def _is_flat_or_hollow(before: Vec, after: Vec) -> bool:
    """Of the corner between two edges, by their normals."""
    return dot(before, after) > 0 and cross(before, after) < 1e-6 * dot(before, after)


@kernel
def _join_segments(sim: Sim, first: Shape, second: Shape) -> None:
    """Each side of a chain is a surface, and the far one runs backwards."""
    for side in range(2):
        before = sim.vertices[second.first_vertex + 1 if side else first.first_vertex]
        after = sim.vertices[first.first_vertex + 1 if side else second.first_vertex]
        if _is_flat_or_hollow(before.normal, after.normal):
            before.internal_edges |= INTERNAL_AT_END
            after.internal_edges |= INTERNAL_AT_START
            first.has_internal_edges = second.has_internal_edges = True


@kernel
def _set_points(sim: Sim, chain: Body, given: int, count: int) -> None:
    """The chain keeps its position and angle. A closed one has a point for each segment."""
    rotation, index, last, done = rotation_of(chain), chain.first_shape, NONE, 0
    chain.reach, chain.refilter = 0.0, True
    while index != NONE:
        shape = sim.shapes[index]
        start, end = sim.vertices[shape.first_vertex], sim.vertices[shape.first_vertex + 1]
        start.point = unrotate(rotation, pair_at(given + 16 * done).value - chain.position)
        done += 1
        end.point = unrotate(rotation, pair_at(given + 16 * (done % count)).value - chain.position)
        end.normal = left(end.point - start.point) / length(end.point - start.point)
        start.normal, start.internal_edges, end.internal_edges = -end.normal, 0, 0
        shape.has_internal_edges = False
        chain.reach = larger(chain.reach, larger(length(start.point), length(end.point)))
        if last != NONE:
            _join_segments(sim, sim.shapes[last], shape)
        last, index = index, shape.next
    if done == count:
        _join_segments(sim, sim.shapes[last], sim.shapes[chain.first_shape])
    edge = chain.first_edge
    while edge != NONE:  # what its contacts remember is of the old segments
        contact, edge = sim.contacts[edge >> 1], sim.edges[edge].next
        contact.recyclable = contact.apart = contact.loaded = False


@inline
def is_valid(operation: Operation, world: int) -> bool:
    given, valid = cell(operation.values, world), True
    for index in range(operation.width):
        valid &= operation.low <= real_at(given + 8 * index).value <= operation.high
    if operation.points.address:
        at = pair_at(cell(operation.points, world)).value
        valid &= math.isfinite(at.x) and math.isfinite(at.y)
    if operation.kind == SET_POINTS:
        last = operation.width // 2 - 1
        for index in range(last + operation.field):  # `field` says whether it is closed
            after = given + 16 * (0 if index == last else index + 1)
            valid &= length(pair_at(after).value - pair_at(given + 16 * index).value) > 0
    return valid
