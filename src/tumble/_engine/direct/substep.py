"""Take an island through one substep: any impacts at its start, and then the midpoint rule.

Every body then has a path of constant acceleration, which the impact stage can follow.
"""

import math

from tumble._engine.direct.contacts import add_resting_contacts, any_struck, find_near
from tumble._engine.direct.control import (
    guess_velocities,
    longest_substep,
    plan_next_substep,
    skips_nothing,
    spend,
    start_short,
    time_to_speed,
    turns_little,
    wanted_substep,
)
from tumble._engine.direct.floor_rows import add_floor, keep_floor_forces
from tumble._engine.direct.impact import resolve_impact, take_jerks
from tumble._engine.direct.joint_rows import add_joints
from tumble._engine.direct.joint_work import undo_joint_work
from tumble._engine.direct.landings import await_landings, first_overshoot, note_closed_stops
from tumble._engine.direct.linkage_rows import lay_strings
from tumble._engine.direct.newton import give_way, solve_safely, solve_substep
from tumble._engine.direct.projection import project, violations
from tumble._engine.direct.results import (
    book_work,
    energy_made,
    keep_forces,
    note_hits,
    release_squeezed,
    report_impulses,
)
from tumble._engine.direct.rows import mends, start_members
from tumble._engine.direct.self_stress import drop_self_stress
from tumble._engine.direct.taut_chains import begins_to_yield
from tumble._engine.dynamics.paths import straighten
from tumble._engine.policy import (
    LARGEST_VIOLATION,
    SHORTEST_SUBSTEP,
    cautious_substep,
    foresight,
    friction_precision,
    gap_left_open,
    is_sharp,
    landing_time,
    least_closing,
    makes_energy,
    newton_gap,
)
from tumble._engine.runtime.parts import DIRECT
from tumble._engine.types.data import NONE
from tumble._engine.types.direct import DRIVE, ELASTIC, STIFFENING
from tumble._engine.types.ledger import Ledger, post
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller, vec
from tumble._jit.memory import clear
from tumble._jit.parts import part_of

_ROUNDING = 1e-9


@part_of(DIRECT)
def take_substep(
    sim: Sim, time: float, remaining: float, closed: int, struck: bool, account: Ledger
) -> float:
    """The bodies in `sim.cluster` are at `time`, where the contact `closed` may just have done so.

    Returns the substep's length, and leaves in `account` what it has booked.
    """
    usual = sim.workspace.usual_substep = wanted_substep(sim)
    sim.workspace.landing_time = landing_time(sim, usual)
    substep = _fit(remaining, smaller(usual, remaining))
    if _take_impacts(sim, time, substep, closed, struck):
        substep = _fit(remaining, smaller(wanted_substep(sim), remaining))
    if sim.has_linkages:
        lay_strings(sim, usual)
    shortest, gives_up = SHORTEST_SUBSTEP * sim.smoothed_dt, False
    while True:
        start_members(sim, substep)
        add_joints(sim, substep, math.inf)
        add_resting_contacts(sim, substep, closed)
        if sim.has_floor:
            add_floor(sim, substep)
        sharp = is_sharp(sim) and not gives_up
        landing = await_landings(sim, substep) if sharp else math.inf
        if landing < substep:
            substep = landing
            continue
        longest = longest_substep(sim)
        if substep > 1.02 * larger(longest, shortest):
            substep = larger(longest, shortest)
            substep = 0.5 * remaining if remaining < 1.5 * substep else substep
            continue
        if gives_up:
            if not solve_safely(sim, substep):
                give_way(sim, substep)
            sim.missed += 1
        else:
            guess_velocities(sim, substep)
        solved = gives_up or solve_substep(sim, substep, newton_gap(sim), friction_precision(sim))
        if release_squeezed(sim):
            find_near(sim, time, substep, closed)
            continue
        if sharp and solved:
            sooner = smaller(first_overshoot(sim, substep), time_to_speed(sim, substep))
            if sooner < substep:
                substep = sooner
                continue
        worst, grown = violations(sim, substep)
        solved = solved and not makes_energy(sim, energy_made(sim))
        if gives_up or (solved and grown <= LARGEST_VIOLATION and turns_little(sim, substep)):
            if gives_up or skips_nothing(sim, substep):
                break
        elif begins_to_yield(sim, substep):
            substep = _fit(remaining, smaller(cautious_substep(sim), remaining))
            continue
        else:
            gives_up = substep <= shortest or not spend(sim, True)
            if not gives_up:
                start_short(sim, substep)
        substep = _fit(remaining, 0.5 * substep)
    sim.workspace.least_closing = 0.0
    drop_self_stress(sim, substep)
    _finish(sim, substep, usual, worst, account)
    return substep


@inline
def _take_impacts(sim: Sim, time: float, substep: float, closed: int, struck: bool) -> bool:
    """Says whether there were any."""
    find_near(sim, time, substep, closed)
    jerked, forced = take_jerks(sim), closed if struck else NONE
    impacts = 0
    while jerked or forced != NONE or (not sim.hurried and any_struck(sim, substep)):
        resolve_impact(sim, forced)
        impacts += 1
        sim.workspace.least_closing = least_closing(sim, impacts)
        # Normals that look ahead turn with each impact, so two may take it in turns to close.
        sim.workspace.landing_time *= impacts <= 2 * sim.cluster.count
        jerked, forced, sim.hurried = False, NONE, not spend(sim, True)
        find_near(sim, time, substep, closed)
    return impacts > 0


@inline
def _fit(remaining: float, wanted: float) -> float:
    return remaining / larger(math.ceil(smaller(remaining / wanted, 1e12) - 0.01), 1.0)


@kernel
def _finish(sim: Sim, substep: float, usual: float, violation: float, account: Ledger) -> None:
    """Book the results, and give each body its path."""
    clear(account)
    switched = sim.has_floor and keep_floor_forces(sim, substep)
    book_work(sim, substep, account)
    report_impulses(sim)
    note_hits(sim, 0.03, False)
    switched |= keep_forces(sim, substep, usual, True)
    if sim.workspace.landing_time and sim.workspace.joint_rows:
        note_closed_stops(sim, substep)
    early = size = 0.0
    idle = violation < _ROUNDING and _is_idle(sim)
    for row in sim.rows:
        if row.role != ELASTIC and row.role < STIFFENING:
            early += row.impulse * (row.rate - row.start_rate)
    for place in range(sim.workspace.count):
        member, body = sim.members[place], sim.bodies[sim.cluster[place]]
        gain = (2 / substep) * (member.mean - member.start)
        straighten(body)
        body.acceleration, body.angular_acceleration = vec(gain.x, gain.y), gain.z
        body.coasting, body.foresight = idle, foresight(sim, substep)
        body.early_loss, size = early, size + body.mass * body.size
    rough = plan_next_substep(sim, substep, account.impacts, switched)
    undo_joint_work(sim, substep, account)
    if violation > gap_left_open(sim, sim.workspace.speed * substep * sim.workspace.mass / size):
        _close_gaps(sim, substep, account)
    post(account, sim.ledger)
    spend(sim, rough or substep < SHORTEST_SUBSTEP * sim.smoothed_dt)


@inline
def _is_idle(sim: Sim) -> bool:
    """Whether all the bodies fall as one, with no row that does or ever will push."""
    space, first = sim.workspace, sim.members[0].mean
    for member in sim.members:
        spin = member.mean.z * sim.bodies[member.body].size
        apart = abs(member.mean.x - first.x) + abs(member.mean.y - first.y)
        if space.supported or apart + abs(spin) > _ROUNDING * space.speed:
            return False
    for row in sim.rows:
        drives = row.role == DRIVE and abs(row.target) > _ROUNDING * space.speed / row.size
        pushes = abs(row.impulse) > _ROUNDING * space.mass * space.speed
        if row.of_contact or row.role == ELASTIC or drives or pushes:
            return False
    return True


@inline
def _close_gaps(sim: Sim, substep: float, account: Ledger) -> None:
    work, is_users = project(sim, substep), False
    for row in sim.rows:
        is_users |= mends(sim, row)
    if is_users:
        account.work += work
    else:  # what undoing an overlap gives to springs and to weight was booked as lost in making it
        account.impacts -= smaller(larger(work, 0.0), larger(account.impacts, 0.0))
    for place in range(sim.workspace.count):
        member, body = sim.members[place], sim.bodies[sim.cluster[place]]
        gain = (1 / substep) * member.change
        move = (1 / substep) * member.mean - 0.5 * member.change  # so that the gain moves nothing
        body.drift, body.angular_drift = vec(move.x, move.y), move.z
        body.acceleration += vec(gain.x, gain.y)
        body.angular_acceleration += gain.z
