"""Strings and gears, which hold a sum of coordinates of several bodies.

A linkage's constraints are LINKs, which only make its bodies one island, and then TERMs. The first
link is its head. A gear has a term for each joint, and a string one for each span. That measures
the string from a mark on one wheel to a mark on the next.
"""

import math

from tumble._engine.joint_graph import next_joint
from tumble._engine.plane import cross, dot, left, rotate
from tumble._engine.types.data import (
    ANGLE,
    GRIPS,
    LIFTED,
    LINK,
    NONE,
    SLIDE,
    SPAN,
    TERM,
    Body,
    Constraint,
)
from tumble._engine.types.linkages import Sum, Term
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, Vec, lane_sum, larger, pack, smaller, vec


@inline
def is_head(sim: Sim, index: int) -> bool:
    return sim.constraints[index].role == LINK and sim.constraints[index].owner == index


@inline
def mass_lanes(body: Body) -> Lanes:
    return pack(body.mass, body.mass, body.inertia, 0.0)


@inline
def velocity_lanes(body: Body) -> Lanes:
    return pack(body.velocity.x, body.velocity.y, body.angular_velocity, 0.0)


@inline
def set_velocity(body: Body, velocity: Lanes) -> None:
    body.velocity, body.angular_velocity = vec(velocity.x, velocity.y), velocity.z


@inline
def tangent_of(gap: Vec, step: float) -> tuple[Vec, float]:
    """The direction and the length of a span. `step` is the second signed radius less the first."""
    length = math.sqrt(larger(dot(gap, gap) - step * step, 1e-200))
    along = length * gap - step * left(gap)
    return along / larger(math.sqrt(dot(along, along)), 1e-300), length


@inline
def turn_between(one: Vec, other: Vec) -> float:
    return math.atan2(cross(one, other), dot(one, other))


@inline
def bearing_of(way: Vec, near: float) -> float:
    """The angle of a direction, within half a turn of `near`."""
    turn = math.atan2(way.y, way.x) - near
    return near + turn - math.tau * math.floor(turn / math.tau + 0.5)


@kernel
def list_sums(sim: Sim, head: int) -> None:
    """Add a linkage to `sim.sums` and `sim.terms`, with Jacobians for where the bodies are."""
    index, size = head, math.inf
    while sim.constraints[index].role == LINK:
        link = sim.constraints[index]
        size = smaller(size, smaller(sim.bodies[link.a].size, sim.bodies[link.b].size))
        index = link.sibling
    first, opens, total = index, True, sim.sums[sim.sums.count]
    while index != NONE and sim.constraints[index].role == TERM:
        part = sim.constraints[index]
        if opens:
            total, opens = sim.sums[sim.sums.count], False
            sim.sums.count += 1
            total.head, total.first, total.size, total.value = head, sim.terms.count, size, 0.0
            total.two_way = part.kind != SPAN
        total.value -= part.weight * part.target
        if part.wrap != LIFTED:
            total.value += part.weight * _add_term(sim, first, index)
            total.end, first, opens = sim.terms.count, part.sibling, part.wrap == GRIPS
        index = part.sibling


@inline
def _add_term(sim: Sim, first: int, last: int) -> float:
    term, start, end = sim.terms[sim.terms.count], sim.constraints[first], sim.constraints[last]
    sim.terms.count += 1
    a, b = sim.bodies[start.a], sim.bodies[end.b]
    term.a, term.b, term.first, term.last = start.a, end.b, first, last
    term.kind, term.weight, term.radius_a, term.radius_b = (
        end.kind,
        end.weight,
        start.radius_a,
        end.radius_b,
    )
    term.anchor_a, term.anchor_b = (
        rotate(a.rotation, start.anchor_a),
        rotate(b.rotation, end.anchor_b),
    )
    term.gap = (b.position - a.position) + (term.anchor_b - term.anchor_a)
    term.axis, term.value = rotate(a.rotation, end.axis), b.angle - a.angle
    if term.kind == SLIDE:
        term.value = dot(term.gap, term.axis)
    elif term.kind == SPAN:
        term.axis, term.length = tangent_of(term.gap, term.radius_b - term.radius_a)
        term.bearing = bearing_of(term.axis, end.bearing)
        term.value = term.length + term.radius_a * (term.bearing - a.angle)
        term.value -= term.radius_b * (term.bearing - b.angle)
    term.stiffening, still = 0.0, pack(0.0, 0.0, 0.0, 0.0)
    _, term.at_a, term.at_b = term_after(term, still, still)
    return term.value


@inline
def _turned(vector: Vec, move: Lanes) -> Vec:
    if move.z == 0 or dot(vector, vector) == 0:
        return vector
    return math.cos(move.z) * vector + math.sin(move.z) * left(vector)


@kernel
def term_after(term: Term, move_a: Lanes, move_b: Lanes) -> tuple[float, Lanes, Lanes]:
    """The change in a term once its bodies have moved, and its Jacobians there, with its weight."""
    weight = term.weight
    if term.kind == ANGLE:
        turn = pack(0.0, 0.0, weight, 0.0)
        return weight * (move_b.z - move_a.z), turn, turn
    arm_a, arm_b = _turned(term.anchor_a, move_a), _turned(term.anchor_b, move_b)
    shift = move_b - move_a
    gap = term.gap + (arm_b - term.anchor_b) - (arm_a - term.anchor_a) + vec(shift.x, shift.y)
    if term.kind == SLIDE:
        axis = _turned(term.axis, move_a)
        change, lever_a, lever_b = (
            dot(gap, axis) - term.value,
            cross(arm_a + gap, axis),
            cross(arm_b, axis),
        )
    else:
        axis, length = tangent_of(gap, term.radius_b - term.radius_a)
        change = length - term.length - term.radius_a * move_a.z + term.radius_b * move_b.z
        change -= (term.radius_b - term.radius_a) * turn_between(term.axis, axis)
        lever_a, lever_b = cross(arm_a, axis) + term.radius_a, cross(arm_b, axis) + term.radius_b
    at_a, at_b = pack(axis.x, axis.y, lever_a, 0.0), pack(axis.x, axis.y, lever_b, 0.0)
    return weight * change, weight * at_a, weight * at_b


@inline
def rate_now(sim: Sim, total: Sum) -> float:
    rate = 0.0
    for index in range(total.first, total.end):
        term = sim.terms[index]
        a, b = velocity_lanes(sim.bodies[term.a]), velocity_lanes(sim.bodies[term.b])
        rate += lane_sum(term.at_b * b - term.at_a * a)
    return rate


@inline
def source_of(sim: Sim, total: Sum) -> Constraint:
    """The constraint that keeps its load."""
    return sim.constraints[sim.terms[total.first].first]


@kernel
def set_load(sim: Sim, total: Sum, load: float) -> None:
    """A string shows its force on its last span, and a gear on its second joint."""
    for index in range(total.first, total.end):
        term = sim.terms[index]
        which = term.first
        while True:
            part = sim.constraints[which]
            part.tension, part.load = load, vec(load, 0.0)
            if which == term.last:
                break
            which = part.sibling
        if part.sibling == NONE or sim.constraints[part.sibling].role != part.role:
            part.force = load * vec(term.at_b.x, term.at_b.y)
            part.torque = load * term.weight * (term.kind == ANGLE)


@kernel
def note_mean_load(sim: Sim, seconds: float) -> None:
    """Add to each head the greatest impulse of its sums, by which the linkage may break."""
    most = 0.0
    for index in range(sim.sums.count):
        total = sim.sums[index]
        last, head = sim.terms[total.end - 1], sim.constraints[total.head]
        most = larger(most, abs(total.impulse * last.weight) / seconds)
        if index + 1 == sim.sums.count or sim.sums[index + 1].head != total.head:
            if last.kind == ANGLE:
                head.mean_torque += most
            else:
                head.mean_force += vec(most, 0.0)
            most = 0.0


@inline
def yielding(sim: Sim, index: int, impulse: Lanes) -> Lanes:
    body = sim.bodies[index]
    return pack(body.inverse_mass, body.inverse_mass, body.inverse_inertia, 0.0) * impulse


@inline
def end_of(sim: Sim, side: int) -> tuple[int, Lanes]:
    term = sim.terms[side >> 1]
    return (term.b, term.at_b) if side & 1 else (term.a, -term.at_a)


@kernel
def response_of(sim: Sim, total: Sum) -> float:
    """The change in its rate for a unit of impulse."""
    response = 0.0
    for side in range(2 * total.first, 2 * total.end):
        body, at = end_of(sim, side)
        for other_side in range(2 * total.first, 2 * total.end):  # a body may be in several terms
            other, at_other = end_of(sim, other_side)
            response += lane_sum(at_other * yielding(sim, body, at)) * (other == body)
    return response


@kernel
def list_cluster_sums(sim: Sim) -> None:
    sim.sums.count = sim.terms.count = 0
    for index in sim.cluster:
        edge = sim.bodies[index].first_joint
        while edge != NONE:
            if edge & 1 and is_head(sim, edge >> 1):
                list_sums(sim, edge >> 1)
            edge = next_joint(sim, edge)
