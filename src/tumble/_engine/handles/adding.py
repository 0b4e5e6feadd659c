"""Write the rows of a new solid or joint."""

import math
from typing import Any

from tumble._engine.dynamics.joints import mark_edited
from tumble._engine.handles.joints import note_idleness, relink
from tumble._engine.plane import extent, rotate
from tumble._engine.types.data import DYNAMIC, NONE, SPRING, Body
from tumble._engine.types.sim import Sim, open_sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, vec
from tumble._jit.memory import clear
from tumble._jit.quick import Quick
from tumble._jit.rows import Table

FULL = -1
Frames = tuple[tuple[float, float], tuple[float, float], float]


@inline
def _has_room(rows: Table[Any], free: Table[int]) -> bool:
    return free.count > 0 or rows.count < rows.capacity


@inline
def _take(rows: Table[Any], free: Table[int]) -> int:
    if free.count:
        free.count -= 1
        return free[free.count]
    rows.count += 1
    return rows.count - 1


@Quick
def add_solid(
    address: int,
    serial: int,
    kind: int,
    x: float,
    y: float,
    angle: float,
    velocity_x: float,
    velocity_y: float,
    spin: float,
    mass: float,
    inertia: float,
    fixed: bool,
    friction: float,
    yields_friction: bool,
    restitution: float,
    size: float,
    reach: float,
    radius: float,
    corners: int,
    half_x: float,
    half_y: float,
) -> int:
    """A circle, capsule or box, with a corner at (half_x, half_y). Returns its slot, or FULL."""
    sim = open_sim(address)
    fits = _has_room(sim.bodies, sim.free_bodies) and _has_room(sim.shapes, sim.free_shapes)
    if not fits or sim.vertices.count + corners > sim.vertices.capacity:
        return FULL
    slot, index = _take(sim.bodies, sim.free_bodies), _take(sim.shapes, sim.free_shapes)
    body, shape = sim.bodies[slot], sim.shapes[index]
    clear(body)
    body.kind, body.alive, body.serial, body.generation = kind, True, serial, serial
    body.first_edge = body.first_joint = body.queue_place = NONE
    body.booked_energy, body.gravity_scale = math.nan, 1.0
    body.position, body.velocity = vec(x, y), vec(velocity_x, velocity_y)
    body.angle, body.angular_velocity, body.reach, body.first_shape = angle, spin, reach, index
    body.mass = body.inertia = body.size = math.inf
    if kind == DYNAMIC:
        body.mass, body.inertia, body.size = mass, inertia, size
        body.inverse_mass, body.inverse_inertia = 1 / mass, 0.0 if fixed else 1 / inertia
    mark_edited(sim, slot)

    clear(shape)
    shape.alive, shape.body, shape.next, shape.layer, shape.radius = True, slot, NONE, 1, radius
    shape.friction, shape.yields_friction = friction, yields_friction
    shape.restitution = restitution
    shape.first_vertex, shape.vertex_count = sim.vertices.count, corners
    _add_hull(sim, corners, half_x, half_y, reach)
    return slot


@inline
def _add_hull(sim: Sim, corners: int, x: float, y: float, reach: float) -> None:
    first = sim.vertices.count
    sim.vertices.count += corners
    for index in range(corners):
        clear(sim.vertices[first + index])
    if corners == 1:
        sim.vertices[first].normal = vec(0.0, 1.0)
        return
    sim.vertices[first].point, sim.vertices[first + corners // 2].point = vec(-x, -y), vec(x, y)
    if corners == 4:
        sim.vertices[first + 1].point, sim.vertices[first + 3].point = vec(x, -y), vec(-x, y)
    for index in range(corners):
        vertex = sim.vertices[first + index]
        edge = sim.vertices[first + (index + 1) % corners].point - vertex.point
        length = 2 * reach if corners == 2 else abs(edge.x + edge.y)
        vertex.normal = vec(edge.y / length, -edge.x / length)


@Quick
def frames(address: int, a: int, b: int, x_a: float, y_a: float, x_b: float, y_b: float) -> Frames:
    """Two world points, each in its body's frame, and the angle between the bodies."""
    one, other = open_sim(address).bodies[a], open_sim(address).bodies[b]
    return _local(one, vec(x_a, y_a)), _local(other, vec(x_b, y_b)), other.angle - one.angle


@inline
def _local(body: Body, point: Vec) -> tuple[float, float]:
    local = rotate(vec(math.cos(-body.angle), math.sin(-body.angle)), point - body.position)
    return local.x, local.y


@Quick
def add_constraint(
    address: int,
    row: int,
    previous: int,
    kind: int,
    role: int,
    target: float,
    speed: float,
    max_force: float,
    stiffness: float,
    damping: float,
    servo: float,
    axis_x: float,
    axis_y: float,
) -> int:
    """After the `previous` of its joint, if any. NONE takes a new row. Returns that, or FULL."""
    sim = open_sim(address)
    if row == NONE:
        if sim.constraints.count == sim.constraints.capacity:
            return FULL
        row, sim.constraints.count = sim.constraints.count, sim.constraints.count + 1
    part = sim.constraints[row]
    clear(part)
    part.alive, part.sibling, part.owner = True, NONE, row
    if previous != NONE:
        before = sim.constraints[previous]
        before.sibling, part.owner, part.idle = row, before.owner, before.idle
    part.kind, part.role, part.target, part.speed = kind, role, target, speed
    part.max_force, part.stiffness, part.damping, part.servo = max_force, stiffness, damping, servo
    part.axis = vec(axis_x, axis_y)
    sim.springs += role == SPRING
    return row


@Quick
def share(
    address: int,
    owner: int,
    serial: int,
    a: int,
    b: int,
    anchor_ax: float,
    anchor_ay: float,
    anchor_bx: float,
    anchor_by: float,
    axis_x: float,
    axis_y: float,
    start_angle: float,
    collide: bool,
    break_force: float,
    break_torque: float,
) -> None:
    """Give a joint's new constraints what all of them have, and put it to work."""
    sim, index = open_sim(address), owner
    while index != NONE:
        part, index = sim.constraints[index], sim.constraints[index].sibling
        if not part.serial:
            part.serial, part.a, part.b = serial, a, b
            part.axis = part.axis if extent(part.axis) else vec(axis_x, axis_y)
            part.anchor_a, part.anchor_b = vec(anchor_ax, anchor_ay), vec(anchor_bx, anchor_by)
            part.start_angle, part.collide = start_angle, collide
            part.break_force, part.break_torque = break_force, break_torque
    note_idleness(sim, owner)
    relink(sim, owner, False)
