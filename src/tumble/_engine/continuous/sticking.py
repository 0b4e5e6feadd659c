"""Weld sticky bodies where they meet. Python lists each weld as a joint before the next tick."""

import math

from tumble._engine.collision.filters import may_collide
from tumble._engine.collision.materials import sticks
from tumble._engine.continuous.time_of_impact import look
from tumble._engine.continuous.toi_queue import cancel, propose
from tumble._engine.dynamics.joints import mark_edited
from tumble._engine.dynamics.paths import moment_at
from tumble._engine.plane import unrotate
from tumble._engine.runtime.parts import SURFACES
from tumble._engine.tolerances import TOUCH
from tumble._engine.types.data import ANGLE, EQUAL, NONE, POINT, Body
from tumble._engine.types.model import Shape
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, smaller, vec
from tumble._jit.memory import clear
from tumble._jit.parts import part_of
from tumble._jit.rows import fits

_SPARE_ROWS = 64  # any that find no room are welded a tick later


@inline
def has_room_for_welds(sim: Sim) -> bool:
    return fits(sim.constraints, sim.constraints.count + _SPARE_ROWS)


@part_of(SURFACES)
def weld_if_sticky(sim: Sim, one: int, other: int, time: float) -> None:
    """After an impact. A second one at the same time then gives the two one motion."""
    a, b = sim.shapes[one], sim.shapes[other]
    if sticks(sim, a, b):
        look(sim, a, b, time)
        size = smaller(sim.bodies[a.body].size, sim.bodies[b.body].size)
        if sim.probe.separation < 2 * TOUCH * size and _weld(sim, a, b, sim.probe.point1, time):
            cancel(sim, a.body)
            propose(sim, time, one, other)


@part_of(SURFACES)
def weld_what_touches(sim: Sim) -> None:
    """At the end of a tick: those that met with no impact."""
    for index in sim.active:
        contact = sim.contacts[index]
        a, b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
        if (
            contact.alive
            and contact.touching
            and not (contact.sensor or contact.passing)
            and sticks(sim, a, b)
        ):
            look(sim, a, b, 0.0)
            _weld(sim, a, b, sim.probe.point1, 0.0)


@kernel
def _weld(sim: Sim, one: Shape, other: Shape, point: Vec, time: float) -> bool:
    first, a, b = sim.constraints.count, sim.bodies[one.body], sim.bodies[other.body]
    if sim.welded == _SPARE_ROWS or not may_collide(sim, one, other):
        return False
    angle_a, angle_b = _angle_at(a, time), _angle_at(b, time)
    turn_a, turn_b = (
        vec(math.cos(angle_a), math.sin(angle_a)),
        vec(math.cos(angle_b), math.sin(angle_b)),
    )
    for index in range(first, first + 2):
        weld = sim.constraints[index]
        clear(weld)
        weld.a, weld.b, weld.role, weld.alive = one.body, other.body, EQUAL, True
        weld.kind, weld.sibling = (POINT, first + 1) if index == first else (ANGLE, NONE)
        weld.anchor_a = unrotate(turn_a, point - moment_at(a, time).pose.position)
        weld.anchor_b = unrotate(turn_b, point - moment_at(b, time).pose.position)
        weld.target = weld.start_angle = angle_b - angle_a
        weld.owner, weld.made_at = first, sim.time + time
        weld.break_force = weld.break_torque = math.inf
        weld.next_at_a, a.first_joint = a.first_joint, 2 * index
        weld.next_at_b, b.first_joint = b.first_joint, 2 * index + 1
    # A disc has its rotation kept only while it has joints.
    a.rotation, b.rotation = (
        vec(math.cos(a.angle), math.sin(a.angle)),
        vec(math.cos(b.angle), math.sin(b.angle)),
    )
    a.joint_count, b.joint_count, a.jerked, b.jerked = (
        a.joint_count + 2,
        b.joint_count + 2,
        True,
        True,
    )
    sim.constraints.count, sim.welded = first + 2, sim.welded + 2
    a.refilter = b.refilter = True
    mark_edited(sim, one.body)
    mark_edited(sim, other.body)
    return True


@inline
def _angle_at(body: Body, when: float) -> float:
    time = when - body.clock
    return body.angle + time * (moment_at(body, when).spin - 0.5 * time * body.angular_acceleration)
