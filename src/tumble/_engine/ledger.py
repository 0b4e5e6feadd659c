"""The energy that Python's edits bring in, and the totals."""

import math

from tumble._engine.dynamics.joints import spring_energy
from tumble._engine.gravity import energy_of, total_energy_of
from tumble._engine.particles.bed import sand_energy, unbooked_sand
from tumble._engine.types.state import State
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
def _unbooked(state: State) -> tuple[float, float]:
    """What came with new and removed bodies since the last step, and what other edits did."""
    added, work = 0.0, 0.0
    for index in state.edited:
        body = state.bodies[index]
        body.rotation = vec(math.cos(body.angle), math.sin(body.angle))
        energy = total_energy_of(state, body)
        if math.isnan(body.booked_energy):
            added += energy
        elif body.alive:
            work += energy - body.booked_energy
        else:
            added -= body.booked_energy
    return added, work + spring_energy(state) - state.ledger.booked_springs


@inline
def book_edits(state: State) -> None:
    added, work = _unbooked(state)
    state.ledger.added += added
    state.ledger.work += work
    state.ledger.booked_springs = spring_energy(state)
    for index in state.edited:
        state.bodies[index].booked_energy = total_energy_of(state, state.bodies[index])


@kernel
def totals(state: State) -> Totals:
    """One for each of ENTRIES."""
    (added, work), ledger = _unbooked(state), state.ledger
    kinetic, potential = sand_energy(state)
    work += unbooked_sand(state)
    for body in state.bodies:
        moving, raised = energy_of(state, body)
        kinetic, potential = kinetic + moving, potential + raised
    spring, added, work = spring_energy(state), ledger.added + added, ledger.work + work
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
