"""One joint's geometry and loads, and the changes that reach all its constraints.

A joint is known by its `owner`. With NONE, as for a broken one, the loads are zero.
"""

import math

from tumble._checks import Floats
from tumble._engine.plane import dot, left, rotate
from tumble._engine.types.data import DYNAMIC, LINK, NONE, TERM, Body, Constraint
from tumble._engine.types.sim import Sim, open_sim
from tumble._jit.arrays import two_vectors, vector
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, vec
from tumble._jit.quick import Quick
from tumble._jit.rows import append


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


@inline
def _tension(sim: Sim, owner: int) -> float:
    if owner == NONE:
        return 0.0
    gap = gap_of(sim, sim.constraints[owner])
    apart = math.hypot(gap.x, gap.y)
    return 0.0 - dot(_load(sim, owner)[0], gap) / apart if apart else 0.0


@Quick
def tension(address: int, owner: int) -> float:
    return _tension(open_sim(address), owner)


@Quick
def reel(address: int, owner: int, length: float) -> None:
    """Give a rod or a rope a new length, which is work against its tension."""
    sim = open_sim(address)
    sim.ledger.work += _tension(sim, owner) * (sim.constraints[owner].target - length)
    sim.constraints[owner].target = length


@inline
def mark_edited(sim: Sim, slot: int) -> None:
    if not sim.bodies[slot].edited:
        sim.bodies[slot].edited = True
        append(sim.edited, slot)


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
def note_idleness(address: int, owner: int) -> None:
    note_idleness_of(open_sim(address), owner)


@inline
def note_idleness_of(sim: Sim, owner: int) -> None:
    """A joint does nothing while a body of it is disabled, or none is dynamic."""
    index, disabled, moves = owner, False, False
    while index != NONE:
        part = sim.constraints[index]
        a, b, index = sim.bodies[part.a], sim.bodies[part.b], part.sibling
        disabled |= a.disabled or b.disabled
        moves |= a.kind == DYNAMIC or b.kind == DYNAMIC
    idle, index = disabled or not moves, owner
    if sim.constraints[owner].alive and idle != sim.constraints[owner].idle:
        while index != NONE:
            part = sim.constraints[index]
            part.load = part.force = part.mean_force = vec(0.0, 0.0)
            part.torque = part.mean_torque = part.tension = 0.0
            part.idle, index = idle, part.sibling
        relink(sim, owner, False)
