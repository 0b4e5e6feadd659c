"""One joint's geometry and loads, and the changes that reach all its constraints.

A joint is known by its `owner`. With NONE, as for a broken one, the loads are zero.
"""

import math

from tumble._checks import Floats
from tumble._engine.dynamics.joints import mark_edited
from tumble._engine.plane import dot, left, rotate
from tumble._engine.types.data import DYNAMIC, GRIPS, LINK, NONE, SLIDES, TERM, Body, Constraint
from tumble._engine.types.sim import Sim, open_sim
from tumble._jit.arrays import two_vectors, vector
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, vec
from tumble._jit.quick import Quick


@inline
def turned(body: Body, arm: Vec) -> Vec:
    """By its angle, since its `rotation` is out of date after an edit."""
    return rotate(vec(math.cos(body.angle), math.sin(body.angle)), arm)


@inline
def placed(sim: Sim, slot: int, point: Vec) -> Vec:
    return sim.bodies[slot].position + turned(sim.bodies[slot], point)


@inline
def gap_of(sim: Sim, part: Constraint) -> Vec:
    return placed(sim, part.b, part.anchor_b) - placed(sim, part.a, part.anchor_a)


@Quick
def anchors(address: int, owner: int) -> Floats:
    sim = open_sim(address)
    part = sim.constraints[owner]
    return two_vectors(placed(sim, part.a, part.anchor_a), placed(sim, part.b, part.anchor_b))


@Quick
def bead_anchors(address: int, owner: int) -> Floats:
    sim = open_sim(address)
    centre = sim.bodies[sim.constraints[owner].b].position
    return two_vectors(centre, centre)


@Quick
def distance(address: int, owner: int) -> float:
    sim = open_sim(address)
    gap = gap_of(sim, sim.constraints[owner])
    return math.hypot(gap.x, gap.y)


@inline
def _way_along(sim: Sim, rail: Constraint) -> Vec:
    """A rail's own axis lies across it."""
    return -left(turned(sim.bodies[rail.a], rail.axis))


@Quick
def translation(address: int, owner: int) -> float:
    sim = open_sim(address)
    return dot(gap_of(sim, sim.constraints[owner]), _way_along(sim, sim.constraints[owner]))


@Quick
def sliding_speed(address: int, owner: int) -> float:
    sim = open_sim(address)
    rail = sim.constraints[owner]
    a, b = sim.bodies[rail.a], sim.bodies[rail.b]
    carried = a.velocity + a.angular_velocity * left(b.position - a.position)
    return dot(b.velocity - carried, _way_along(sim, rail))


@inline
def _load(sim: Sim, owner: int) -> tuple[Vec, float]:
    """Of a string or a gear, only the terms count."""
    force, torque, index = vec(0.0, 0.0), 0.0, owner
    while index != NONE:
        part = sim.constraints[index]
        if part.role == TERM or sim.constraints[owner].role != LINK:
            force, torque = force + part.force, torque + part.torque
        index = part.sibling
    return force, torque


@Quick
def force(address: int, owner: int) -> Floats:
    return vector(_load(open_sim(address), owner)[0])


@Quick
def torque(address: int, owner: int) -> float:
    return _load(open_sim(address), owner)[1]


@Quick
def tension(address: int, owner: int) -> float:
    sim, total, index = open_sim(address), 0.0, owner
    while index != NONE:
        total, index = total + sim.constraints[index].tension, sim.constraints[index].sibling
    return total


@inline
def relink(sim: Sim, owner: int, unjoined: bool) -> None:
    """Have the next step rebuild the lists of its bodies' joints."""
    index, sim.joints_changed = owner, True
    while index != NONE:
        part = sim.constraints[index]
        for slot in (part.a, part.b):
            body = sim.bodies[slot]
            body.first_joint, body.joint_count = NONE, 0
            body.unjoined |= unjoined
            body.refilter = True
            mark_edited(sim, slot)
        index = part.sibling


@Quick
def set_collide(address: int, first: int, collide: bool) -> None:
    """From the constraint `first` on. The terms of a string or a gear always collide."""
    sim, index = open_sim(address), first
    while index != NONE and sim.constraints[index].role != TERM:
        sim.constraints[index].collide, index = collide, sim.constraints[index].sibling
    relink(sim, sim.constraints[first].owner, collide)


@Quick
def set_strength(address: int, owner: int, is_torque: bool, most: float) -> None:
    """The force or the torque beyond which it breaks."""
    sim, index = open_sim(address), owner
    sim.breakable |= most < math.inf
    while index != NONE:
        part = sim.constraints[index]
        part.break_force = part.break_force if is_torque else most
        part.break_torque = most if is_torque else part.break_torque
        mark_edited(sim, part.a)
        mark_edited(sim, part.b)
        index = part.sibling


@Quick
def review(address: int, owner: int) -> None:
    """After one of its bodies has changed its kind, or whether it is enabled or can turn."""
    sim = open_sim(address)
    if sim.constraints[owner].alive:
        if sim.constraints[owner].role == LINK:
            _keep_hub_dynamic(sim, owner)
            _let_go_of_still_wheels(sim, owner)
        note_idleness(sim, owner)


@inline
def _keep_hub_dynamic(sim: Sim, head: int) -> None:
    """Each link but the last joins another body to the hub."""
    old = new = sim.constraints[head].b
    link = sim.constraints[head]
    while sim.constraints[link.sibling].role == LINK:
        if sim.bodies[new].kind != DYNAMIC and sim.bodies[link.a].kind == DYNAMIC:
            new, link.a = link.a, old
        link = sim.constraints[link.sibling]
    link = sim.constraints[head]
    while sim.constraints[link.sibling].role == LINK:
        link.b, link = new, sim.constraints[link.sibling]
    if new != old:
        relink(sim, head, False)


@inline
def _let_go_of_still_wheels(sim: Sim, index: int) -> None:
    """The engine takes hold again of a wheel that turns."""
    while index != NONE:
        part, index = sim.constraints[index], sim.constraints[index].sibling
        if part.wrap == GRIPS and not sim.bodies[part.b].inverse_inertia:
            part.wrap = SLIDES


@inline
def note_idleness(sim: Sim, owner: int) -> None:
    """A joint does nothing while a body of it is disabled, or none is dynamic.

    Nor does a link or a stop of a string that has no body of its own to move.
    """
    index, disabled, moves = owner, False, False
    while index != NONE:
        part = sim.constraints[index]
        a, b, index = sim.bodies[part.a], sim.bodies[part.b], part.sibling
        disabled |= a.disabled or b.disabled
        moves |= a.kind == DYNAMIC or b.kind == DYNAMIC
    index, changed = owner, False
    while index != NONE:
        part = sim.constraints[index]
        a, b, index = sim.bodies[part.a], sim.bodies[part.b], part.sibling
        acts = part.a != part.b and (a.kind == DYNAMIC or b.kind == DYNAMIC)
        idle = disabled or not (moves if part.role == TERM else acts)
        if idle != part.idle:
            part.load = part.force = part.mean_force = vec(0.0, 0.0)
            part.torque = part.mean_torque = part.tension = 0.0
            part.idle, changed = idle, True
    if changed:
        relink(sim, owner, False)
