"""The energy that Python's edits bring in, and the totals."""

import math

from tumble._engine.dynamics.joints import spring_energy
from tumble._engine.gravity import energy_of, total_energy_of
from tumble._engine.particles.bed import sand_energy, unbooked_sand
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import vec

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


@kernel
def _unbooked(sim: Sim) -> tuple[float, float]:
    """What came with new and removed bodies since the last step, and what other edits did."""
    added, work = 0.0, 0.0
    for index in sim.edited:
        body = sim.bodies[index]
        body.rotation = vec(math.cos(body.angle), math.sin(body.angle))
        energy = total_energy_of(sim, body)
        if math.isnan(body.booked_energy):
            added += energy
        elif body.alive:
            work += energy - body.booked_energy
        else:
            added -= body.booked_energy
    return added, work + spring_energy(sim) - sim.ledger.booked_springs


@inline
def book_edits(sim: Sim) -> None:
    added, work = _unbooked(sim)
    sim.ledger.added += added
    sim.ledger.work += work
    sim.ledger.booked_springs = spring_energy(sim)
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
        potential,
        spring,
        added,
        work,
        ledger.drag,
        ledger.friction,
        ledger.impacts,
        ledger.damping,
    )
