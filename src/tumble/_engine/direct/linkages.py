"""The share of strings and gears in each stage of a solve."""

import math

from tumble._engine.constraints.linkage import (
    note_mean_load,
    set_load,
    source_of,
    term_after,
    velocity_lanes,
)
from tumble._engine.direct.matrix import add_outer, coupling
from tumble._engine.plane import dot, left
from tumble._engine.runtime.parts import LINKAGES
from tumble._engine.types.data import ANGLE, SPAN
from tumble._engine.types.direct import ACTIVE
from tumble._engine.types.linkages import Sum, Term
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, lane_sum, larger, pack, vec
from tumble._jit.parts import part_of

_GAUSS = 0.5 / math.sqrt(3)


@kernel
def _mean_jacobians(sim: Sim, term: Term, substep: float) -> tuple[Lanes, Lanes]:
    """Over the substep, by Gauss's rule, which makes them a discrete gradient to fifth order."""
    a, b = substep * sim.members[term.place_a].mean, substep * sim.members[term.place_b].mean
    _, early_a, early_b = term_after(term, (0.5 - _GAUSS) * a, (0.5 - _GAUSS) * b)
    _, late_a, late_b = term_after(term, (0.5 + _GAUSS) * a, (0.5 + _GAUSS) * b)
    return 0.5 * (early_a + late_a), 0.5 * (early_b + late_b)


@part_of(LINKAGES)
def aim_linkages(sim: Sim, substep: float) -> None:
    for total in sim.sums:
        impulse = sim.rows[total.row].impulse
        for index in range(total.first, total.end):
            term = sim.terms[index]
            term.at_a, term.at_b = _mean_jacobians(sim, term, substep)
            term.stiffening = 0.5 * substep * impulse / term.length if term.kind == SPAN else 0.0
            if term.kind != ANGLE:
                force = impulse * vec(term.at_b.x, term.at_b.y)
                sim.members[term.place_a].stiffening -= dot(term.anchor_a, force)
                sim.members[term.place_b].stiffening += dot(term.anchor_b, force)


@part_of(LINKAGES)
def linkage_mismatch(sim: Sim, substep: float) -> float:
    """As `mismatch`, but a second."""
    worst = 0.0
    for total in sim.sums:
        row = sim.rows[total.row]
        row.true_rate = 0.0
        for index in range(total.first, total.end):
            term = sim.terms[index]
            at_a, at_b = _mean_jacobians(sim, term, substep)
            a, b = sim.members[term.place_a].mean, sim.members[term.place_b].mean
            row.true_rate += lane_sum(at_b * b - at_a * a)
        if row.impulse:
            worst = larger(worst, abs(row.true_rate - row.rate) / row.size)
    return worst


@kernel
def _rate(sim: Sim, total: Sum, changed: float) -> float:
    rate = 0.0
    for index in range(total.first, total.end):
        term = sim.terms[index]
        a, b = sim.members[term.place_a], sim.members[term.place_b]
        rate += lane_sum(term.at_b * b.mean - term.at_a * a.mean)
        if changed:
            rate += lane_sum(term.at_b * b.change - term.at_a * a.change)
    return rate


@part_of(LINKAGES)
def rate_linkages(sim: Sim, changed: float) -> None:
    """At the members' mean velocities, with their `change` or without."""
    for total in sim.sums:
        row = sim.rows[total.row]
        row.rate = _rate(sim, total, changed)
        row.wish = row.warm + row.stiffness * (row.target - row.rate)


@kernel
def _couple(sim: Sim, one: int, at_one: Lanes, other: int, at_other: Lanes) -> None:
    """Add an outer product to the matrix, if it falls in the half that is kept."""
    if one == other:
        add_outer(sim.members[one], at_one, at_other)
    elif one < other < sim.workspace.count:
        add_outer(coupling(sim, sim.members[other], one), at_one, at_other)


@inline
def _end(sim: Sim, side: int) -> tuple[int, Lanes]:
    term = sim.terms[side >> 1]
    return (term.place_b, term.at_b) if side & 1 else (term.place_a, -term.at_a)


@part_of(LINKAGES)
def push_linkages(sim: Sim, fresh: bool) -> None:
    """Add them to the right side, and to a `fresh` matrix."""
    for total in sim.sums:
        row = sim.rows[total.row]
        push, active = row.impulse, row.state == ACTIVE
        if active:
            push = row.warm + row.stiffness * (row.target - _rate(sim, total, 0.0))
        for side in range(2 * total.first, 2 * total.end):
            place, at = _end(sim, side)
            sim.members[place].change += push * at
            for other_side in range(2 * total.first, 2 * total.end if fresh and active else 0):
                other, at_other = _end(sim, other_side)
                _couple(sim, place, row.stiffness * at, other, at_other)
    for term in sim.terms:  # a taut span resists turning from where its Jacobians were found
        if term.stiffening > 0:
            (at_a, at_b), a, b = _across(term), sim.members[term.place_a], sim.members[term.place_b]
            turned = lane_sum(at_a * (a.mean - a.guess) + at_b * (b.mean - b.guess))
            a.change -= (term.stiffening * turned) * at_a
            b.change -= (term.stiffening * turned) * at_b
            if fresh:
                _couple(sim, term.place_a, term.stiffening * at_a, term.place_a, at_a)
                _couple(sim, term.place_a, term.stiffening * at_a, term.place_b, at_b)
                _couple(sim, term.place_b, term.stiffening * at_b, term.place_a, at_a)
                _couple(sim, term.place_b, term.stiffening * at_b, term.place_b, at_b)


@inline
def _across(term: Term) -> tuple[Lanes, Lanes]:
    """How fast a span's ends pass each other, for a unit of each body's velocity."""
    across = left(term.axis)
    at_a = pack(-across.x, -across.y, -dot(term.anchor_a, term.axis), 0.0)
    return at_a, pack(across.x, across.y, dot(term.anchor_b, term.axis), 0.0)


@part_of(LINKAGES)
def work_at_stake_in_strings(sim: Sim) -> float:
    """As in rods: see whips.py."""
    work = 0.0
    for term in sim.terms:
        if term.stiffening > 0:
            (at_a, at_b), a, b = _across(term), sim.members[term.place_a], sim.members[term.place_b]
            mean = lane_sum(at_a * a.mean + at_b * b.mean)
            start = lane_sum(at_a * a.start + at_b * b.start)
            work += 2 * term.stiffening * abs(mean * (mean - start))
    return work


@part_of(LINKAGES)
def reel_in(sim: Sim, share: float) -> float:
    """Keep the angular momentum about each span that a projection shortens.

    Returns the most that it may take of any, as a share.
    """
    taken = 0.0
    for total in sim.sums:
        for index in range(total.first, total.end if not total.two_way else 0):
            term = sim.terms[index]
            at_a, at_b = _across(term)
            passing = lane_sum(
                at_a * velocity_lanes(sim.bodies[term.a])
                + at_b * velocity_lanes(sim.bodies[term.b])
            )
            row, per_length = sim.rows[total.row], share / larger(term.length, total.size)
            impulse = per_length * row.impulse * passing
            taken = larger(taken, per_length * abs(row.rate))
            sim.members[term.place_a].change += impulse * at_a
            sim.members[term.place_b].change += impulse * at_b
    return taken


@part_of(LINKAGES)
def scenery_work(sim: Sim) -> float:
    """Done on kinematic bodies."""
    work = 0.0
    for total in sim.sums:
        for side in range(2 * total.first, 2 * total.end):
            place, at = _end(sim, side)
            if place > sim.workspace.count:
                work += sim.rows[total.row].impulse * lane_sum(at * sim.members[place].mean)
    return work


@part_of(LINKAGES)
def report_linkages(sim: Sim) -> None:
    for total in sim.sums:
        total.impulse = sim.rows[total.row].impulse
    note_mean_load(sim, sim.smoothed_dt)


@part_of(LINKAGES)
def keep_linkage_forces(sim: Sim) -> None:
    for total in sim.sums:
        set_load(sim, total, source_of(sim, total).load.x)
