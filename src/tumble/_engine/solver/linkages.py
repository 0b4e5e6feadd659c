"""The solver's passes over strings and gears. They are few, and are solved one by one.

Their substep group is always one block, in double precision.
"""

import math

from tumble._engine.constraints.junctions import split_of
from tumble._engine.constraints.linkage import (
    end_of,
    is_head,
    list_sums,
    note_mean_load,
    rate_now,
    response_of,
    set_load,
    source_of,
    term_after,
    velocity_lanes,
    yielding,
)
from tumble._engine.constraints.softness import JOINT_PUSH, last_impulse, lasting_force, push_speed
from tumble._engine.constraints.strings import lay_string
from tumble._engine.runtime.parts import LINKAGES
from tumble._engine.types.data import DYNAMIC, NONE
from tumble._engine.types.linkages import Sum, Term
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import IDLE, BatchRef, Timing
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, lane_sum, larger, smaller
from tumble._jit.parts import part_of
from tumble._jit.rows import View


@inline
def _place(sim: Sim, index: int) -> int:
    body = sim.bodies[index]
    return sim.islands[body.slot].solver_body if body.kind == DYNAMIC else IDLE


@inline
def _motion(sim: Sim, index: int, place: int, time: float) -> tuple[Lanes, Lanes]:
    """How far a body has moved in this tick, and its velocity."""
    if place == IDLE:
        return time * velocity_lanes(sim.bodies[index]), velocity_lanes(sim.bodies[index])
    return sim.solver_bodies[place].moved, sim.solver_bodies[place].velocity


@inline
def _kick(sim: Sim, term: Term, at_a: Lanes, at_b: Lanes, given: float) -> None:
    """Add impulses to the bodies' kicks, and a share of them to what those have `given` already."""
    for side in range(2):
        body = sim.solver_bodies[term.place_b if side else term.place_a]
        change = yielding(sim, term.b, at_b) if side else -yielding(sim, term.a, at_a)
        body.kick += change
        body.velocity, body.coasting = (
            body.velocity + given * change,
            body.coasting + given * change,
        )


@part_of(LINKAGES)
def start_linkages(sim: Sim, refs: View[BatchRef], timing: Timing) -> None:
    for index in range(refs.count):
        if is_head(sim, refs[index].source):
            lay_string(sim, refs[index].source, timing.substep)
    sim.sums.count = sim.terms.count = 0
    for index in range(refs.count):
        if is_head(sim, refs[index].source):
            list_sums(sim, refs[index].source)
    for total in sim.sums:
        total.impulse = timing.substep * source_of(sim, total).load.x
        total.error, total.rate, total.given = total.value, rate_now(sim, total), 0.0
        for index in range(total.first, total.end):
            term = sim.terms[index]
            term.place_a, term.place_b = _place(sim, term.a), _place(sim, term.b)
            _kick(sim, term, total.impulse * term.at_a, total.impulse * term.at_b, 0.0)


@kernel
def _solve(sim: Sim, total: Sum, excess: float, mass_scale: float) -> float:
    """Returns the change in its rate."""
    response, split = response_of(sim, total), 1.0
    for side in range(2 * total.first, 2 * total.end * sim.has_junctions):
        split = larger(split, split_of(sim.bodies[end_of(sim, side)[0]]))
    old, least = total.impulse, -math.inf if total.two_way else 0.0
    wanted = mass_scale * (old - excess / (split * response))
    total.impulse = larger(wanted, least) if response > 0 else 0.0
    for side in range(2 * total.first, 2 * total.end):
        body, at = end_of(sim, side)
        change = yielding(sim, body, (total.impulse - old) * at)
        sim.solver_bodies[_place(sim, body)].velocity += change
    return (total.impulse - old) * response


@part_of(LINKAGES)
def solve_linkages(sim: Sim, timing: Timing, done: int) -> None:
    substep = timing.substep
    for total in sim.sums:
        after = total.value
        for index in range(total.first, total.end):
            term = sim.terms[index]
            move_a, a = _motion(sim, term.a, term.place_a, done * substep)
            move_b, b = _motion(sim, term.b, term.place_b, done * substep)
            after += term_after(term, move_a + substep * a, move_b + substep * b)[0]
        slack, most = (
            larger(total.error, 0.0) * (not total.two_way),
            JOINT_PUSH * push_speed(sim, total.size),
        )
        eased = larger(smaller(timing.joints.bias_rate * (total.error - slack), most), -most)
        _solve(
            sim, total, (after - total.error + slack) / substep + eased, timing.joints.mass_scale
        )


@part_of(LINKAGES)
def relax_linkages(sim: Sim, timing: Timing, done: int) -> None:
    """Follow the bodies to where they are now, and turn the kick with them."""
    for total in sim.sums:
        total.error, rate, scenery, moved = total.value, 0.0, 0.0, NONE
        for index in range(total.first, total.end):
            term = sim.terms[index]
            move_a = _motion(sim, term.a, term.place_a, done * timing.substep)[0]
            move_b = _motion(sim, term.b, term.place_b, done * timing.substep)[0]
            change, at_a, at_b = term_after(term, move_a, move_b)
            _kick(
                sim,
                term,
                total.impulse * (at_a - term.at_a),
                total.impulse * (at_b - term.at_b),
                0.5,
            )
            total.error, term.at_a, term.at_b = total.error + change, at_a, at_b
        for side in range(2 * total.first, 2 * total.end):
            body, at = end_of(sim, side)
            share = lane_sum(at * _motion(sim, body, _place(sim, body), 0.0)[1])
            rate, scenery = rate + share, scenery + share * (_place(sim, body) == IDLE)
            moved = moved if _place(sim, body) == IDLE else body
        slack = larger(total.error, 0.0) * (not total.two_way)
        rate += _solve(sim, total, rate + slack / timing.substep, 1.0)
        sim.ledger.work -= total.impulse * scenery
        if moved != NONE:
            sim.islands[sim.bodies[moved].slot].scenery_work -= total.impulse * scenery
        sim.ledger.impacts -= total.impulse * 0.5 * (rate + total.rate) * (not total.two_way)
        total.rate, total.given = rate, total.given + total.impulse


@part_of(LINKAGES)
def finish_linkages(sim: Sim, timing: Timing) -> None:
    for total in sim.sums:
        impulse = last_impulse(timing, total.impulse, total.given)
        set_load(sim, total, lasting_force(timing, source_of(sim, total).load.x, impulse))
        total.impulse = total.given
    note_mean_load(sim, sim.smoothed_dt)
