"""The energy that Python's edits bring in, and the totals."""

import math

from tumble._engine.dynamics.joints import spring_energy
from tumble._engine.gravity import energy_of, total_energy_of
from tumble._engine.mutual.kicks import book_mutual_energy, mutual_energy
from tumble._engine.particles.bed import sand_energy, unbooked_sand
from tumble._engine.plane import extent
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller, vec
from tumble._jit.memory import copy

_REBOUND_TICKS = 60
ENTRIES = (
    "kinetic",
    "potential",
    "spring",
    "added",
    "work",
    "drag",
    "friction",
    "impacts",
    "damping",
)
Totals = tuple[float, float, float, float, float, float, float, float, float]


@inline
def _mutual(sim: Sim) -> float:
    if not sim.mutual_gravity:
        return 0.0
    return mutual_energy(sim) if sim.edited.count else sim.ledger.booked_mutual


@kernel
def _unbooked(sim: Sim) -> tuple[float, float]:
    """What came with new and removed bodies since the last step, and what other edits did."""
    added, work, comes_or_goes = 0.0, 0.0, False
    for index in sim.edited:
        body = sim.bodies[index]
        body.rotation = vec(math.cos(body.angle), math.sin(body.angle))
        energy = total_energy_of(sim, body)
        comes_or_goes |= math.isnan(body.booked_energy) or not body.alive
        if math.isnan(body.booked_energy):
            added += energy
        elif body.alive:
            work += energy - body.booked_energy
        else:
            added -= body.booked_energy
    mutual = _mutual(sim) - sim.ledger.booked_mutual
    added, work = (added + mutual, work) if comes_or_goes else (added, work + mutual)
    return added, work + spring_energy(sim) - sim.ledger.booked_springs


@inline
def book_edits(sim: Sim) -> None:
    added, work = _unbooked(sim)
    sim.ledger.added += added
    sim.ledger.work += work
    sim.ledger.booked_springs, sim.ledger.booked_mutual = spring_energy(sim), 0.0
    if sim.mutual_gravity:
        book_mutual_energy(sim)
    for index in sim.edited:
        sim.bodies[index].booked_energy = total_energy_of(sim, sim.bodies[index])


@kernel
def totals(sim: Sim) -> Totals:
    """One for each of ENTRIES."""
    (added, work), ledger = _unbooked(sim), sim.ledger
    kinetic, potential = sand_energy(sim)
    work += unbooked_sand(sim)
    for body in sim.bodies:
        moving, raised = energy_of(sim, body)
        kinetic, potential = kinetic + moving, potential + raised
    spring, added, work = spring_energy(sim), ledger.added + added, ledger.work + work
    return (
        kinetic,
        potential + ledger.field_potential + _mutual(sim),
        spring,
        added,
        work,
        ledger.drag,
        ledger.friction,
        ledger.impacts,
        ledger.damping,
    )


@kernel
def unexplained(sim: Sim) -> float:
    """The energy that is held, less what the ledger has seen come and go within ticks."""
    (kinetic, potential), ledger = sand_energy(sim), sim.ledger
    held = kinetic + potential + spring_energy(sim)
    held += mutual_energy(sim) if sim.mutual_gravity else 0.0
    for body in sim.bodies:
        held += total_energy_of(sim, body)
    return held - ledger.work + ledger.drag + ledger.friction + ledger.impacts + ledger.damping


@inline
def book_soft_mending(sim: Sim, unexplained_before: float) -> None:
    """A soft joint jerks all its island as it closes a gap, so its work is known only by balance.

    That of a stop has been booked as an impact that gives energy.
    """
    sim.ledger.impacts = larger(sim.ledger.impacts, sim.settled_ledger.impacts)
    sim.ledger.work += unexplained(sim) - unexplained_before


@inline
def settle_ledger(sim: Sim, soft: bool) -> None:
    """No loss is negative. Energy that a tick gives back shows as error, until it is lost again.

    But `soft` contacts, in piles and sand, store energy as they are pressed, and that is booked
    under impacts. When they spring back, it is taken off again.
    """
    now, before = sim.ledger, sim.settled_ledger
    friction, impacts = now.friction - before.friction, now.impacts - before.impacts
    if friction < 0 or impacts < 0 or sim.returned_energy:
        lost = friction + impacts - sim.returned_energy
        sim.returned_energy, lost = larger(-lost, 0.0), larger(lost, 0.0)
        friction, impacts = larger(friction, 0.0), larger(impacts, 0.0)
        share = lost / (friction + impacts) if lost else 0.0
        now.friction, now.impacts = (
            before.friction + share * friction,
            before.impacts + share * impacts,
        )
        sim.recent_impacts += share * impacts * soft
    else:
        sim.recent_impacts += impacts * soft
    sprung = (
        smaller(
            larger(sim.returned_energy - 5 * sim.tolerance * sim.recent_impacts, 0.0),
            sim.recent_impacts,
        )
        * soft
    )
    now.impacts, sim.returned_energy = now.impacts - sprung, sim.returned_energy - sprung
    sim.recent_impacts = (sim.recent_impacts - sprung) * (1 - (sprung == 0) / _REBOUND_TICKS)
    now.damping = larger(now.damping, before.damping)
    if extent(sim.wind) == 0:
        now.drag = larger(now.drag, before.drag)
    copy(now, before)
