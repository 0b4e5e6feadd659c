"""Impacts, which take in every joint, stop and contact of the island at one instant."""

import math

from tumble._engine.constraints.linkage import set_velocity
from tumble._engine.direct.active_set import renew_rates
from tumble._engine.direct.contacts import add_struck_contacts
from tumble._engine.direct.joint_rows import add_joints
from tumble._engine.direct.landings import has_landed
from tumble._engine.direct.linkage_rows import lay_strings
from tumble._engine.direct.newton import solve_instant
from tumble._engine.direct.results import book_work, note_hits, release_squeezed, report_impulses
from tumble._engine.direct.rows import start_members
from tumble._engine.floor import rub_cluster
from tumble._engine.policy import effort_of_impact, jerk_speed
from tumble._engine.tolerances import TOUCH
from tumble._engine.types.data import ANGLE
from tumble._engine.types.direct import AT_LOW, BILATERAL, FRICTION, UNILATERAL
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller


@inline
def take_jerks(sim: Sim) -> bool:
    """Whether the bodies have velocities that their joints do not allow, as a user may set."""
    jerked = False
    for index in sim.cluster:
        jerked |= sim.bodies[index].jerked
        sim.bodies[index].jerked = False
    if not jerked:
        return False
    if sim.has_linkages:
        lay_strings(sim, 0.0)
    start_members(sim, 0.0)
    add_joints(sim, 0.0, TOUCH)
    size, jerked = sim.bodies[sim.cluster[0]].size, False
    for row in sim.rows:
        speed = abs(row.start_rate) * (size if row.kind == ANGLE else 1.0)
        jerked |= row.role == BILATERAL and speed > jerk_speed(sim)
    return jerked or has_landed(sim)


@kernel
def resolve_impact(sim: Sim, forced: int) -> None:
    """Poisson's law: stop every row from closing, then give back e times the impulse that took."""
    start_members(sim, 0.0)
    add_joints(sim, 0.0, 10 * TOUCH)
    add_struck_contacts(sim, forced)
    taken = restitution = 0.0
    for phase in range(2):
        solve_instant(sim)
        if release_squeezed(sim):
            return
        work = _work(sim)
        if phase == 1 and work > (1 + 1e-6) * taken:
            _scale(sim, math.sqrt(taken / work))
        restitution = math.sqrt(smaller(work / taken, 1.0)) if work * taken > 0 else 0.0
        taken = larger(-work, 0.0)
        book_work(sim, 0.0, sim.ledger)
        report_impulses(sim)
        bounces = False
        for row in sim.rows:
            bounces |= row.role == UNILATERAL and row.limit * row.impulse > 0
        for member in sim.members:
            member.start = member.mean = 2.0 * member.mean - member.start
        if phase == 1 or not bounces:
            break
        _start_expansion(sim)
    for row in sim.rows:
        row.impulse += row.true_rate * (phase == 1)
    sim.workspace.solves = effort_of_impact(sim, restitution)
    note_hits(sim, 1e-3, True)
    landed = restitution == 0 and has_landed(sim)
    # The blow may have set a small mechanism whirling, so it starts again as a new one does.
    restarts = sim.workspace.joint_rows > 0 and sim.workspace.count <= 2
    for place in range(sim.workspace.count):
        body = sim.bodies[sim.cluster[place]]
        set_velocity(body, sim.members[place].start)
        body.last_substep = 0.0
        if landed:
            body.smooth_time = 0.0
            body.substep *= not restarts
    if sim.has_floor:
        rub_cluster(sim)


@inline
def _work(sim: Sim) -> float:
    work = 0.0
    for row in sim.rows:
        work += row.impulse * (row.rate + row.speed)
    return work


@inline
def _scale(sim: Sim, share: float) -> None:
    """In a wedge that friction locks, the impulses can be far larger than the blow."""
    for member in sim.members:
        member.mean = member.start + share * (member.mean - member.start)
    for row in sim.rows:
        row.impulse *= share
    renew_rates(sim)


@inline
def _start_expansion(sim: Sim) -> None:
    """Each `start_rate` stays that before the impact, and `true_rate` keeps the first impulse."""
    renew_rates(sim)
    for row in sim.rows:
        row.true_rate, row.target = row.impulse, 0.5 * (row.rate - row.speed)
        if row.role == UNILATERAL:
            row.low = row.impulse = row.limit * row.impulse
            row.state = AT_LOW if row.limit else row.state
        else:
            row.impulse = 0.0
            if row.role >= FRICTION:
                row.low = row.high = 0.0
                row.state = AT_LOW
        row.warm = row.impulse
