"""The zones that lead take one long tick, and then the others catch up in short ones.

Meanwhile the bodies that wait are parked: to every stage they are asleep, though they keep their
velocities. Should anything reach one after all, it wakes as a sleeper would. Python never sees a
parked body.
"""

from tumble._engine.collision.contact_graph import activate
from tumble._engine.policy import choose_tick
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.scratch import CATCHING_UP, LEADING, TOGETHER
from tumble._engine.types.sim import Sim
from tumble._engine.zones.finding import choose_leaders
from tumble._jit.compile import inline
from tumble._jit.lanes import larger
from tumble._jit.memory import clear, copy
from tumble._jit.parts import part_of
from tumble._jit.rows import append

_TICKS_BETWEEN_LOOKS = 16  # for zones, in a world that had none


@part_of(PILES)
def look_for_zones(sim: Sim) -> None:
    """Once the tick for the whole world is chosen."""
    if not choose_leaders(sim):
        sim.next_zoning, sim.lead.last_smoothed_dt = sim.ticks + _TICKS_BETWEEN_LOOKS, 0.0
        return
    if not sim.lead.last_smoothed_dt:
        sim.lead.last_smoothed_dt = sim.last_smoothed_dt
        sim.lead.pile_frequency, sim.lead.finest_pile = sim.pile_frequency, sim.finest_pile
    sim.lead.time, sim.lead.time_error, sim.lead.remaining = sim.time, sim.time_error, sim.remaining
    sim.pace, sim.common_tick = LEADING, sim.tick
    park(sim)
    choose_tick(sim)


@inline
def _exchange_clocks(sim: Sim) -> None:
    lead = sim.lead
    sim.time, lead.time = lead.time, sim.time
    sim.time_error, lead.time_error = lead.time_error, sim.time_error
    sim.remaining, lead.remaining = lead.remaining, sim.remaining
    sim.last_smoothed_dt, lead.last_smoothed_dt = lead.last_smoothed_dt, sim.last_smoothed_dt
    sim.pile_frequency, lead.pile_frequency = lead.pile_frequency, sim.pile_frequency
    sim.finest_pile, lead.finest_pile = lead.finest_pile, sim.finest_pile


@part_of(PILES)
def park(sim: Sim) -> None:
    """The bodies that wait, with their contacts. The sand never leads."""
    kept = 0
    for index in sim.awake:
        body = sim.bodies[index]
        if body.waits:
            body.awake = False
            append(sim.parked_bodies, index)
        else:
            sim.awake[kept], body.slot = index, kept
            kept += 1
    sim.awake.count, kept = kept, 0
    for index in sim.active:
        contact = sim.contacts[index]
        if sim.bodies[contact.a].awake or sim.bodies[contact.b].awake:
            sim.active[kept] = index
            kept += 1
        else:
            contact.listed = False
            append(sim.parked_contacts, index)
    sim.active.count, sim.is_parked = kept, True
    if sim.pace == LEADING:
        _exchange_clocks(sim)
        copy(sim.bed, sim.parked_bed)
        clear(sim.bed)
        sim.parked_grains, sim.grains.count, sim.shape_contacts.count = sim.grains.count, 0, 0


@part_of(PILES)
def unpark(sim: Sim) -> None:
    for index in sim.parked_bodies:
        body = sim.bodies[index]
        if body.waits:
            body.awake, body.slot = True, sim.awake.count
            append(sim.awake, index)
    for index in sim.parked_contacts:
        activate(sim, index)
    sim.parked_bodies.count = sim.parked_contacts.count = 0
    sim.is_parked = False
    if sim.pace == LEADING:
        _exchange_clocks(sim)
        copy(sim.parked_bed, sim.bed)
        sim.grains.count = sim.parked_grains


@part_of(PILES)
def pass_the_turn(sim: Sim) -> None:
    """After a tick of either side."""
    if sim.pace == LEADING:
        unpark(sim)
        for index in sim.awake:
            sim.bodies[index].waits = not sim.bodies[index].waits
        sim.pace, sim.until = CATCHING_UP, sim.lead.remaining
    elif sim.remaining - sim.until < 0.5 * sim.tick:
        unpark(sim)
        sim.pace, sim.remaining, sim.until = TOGETHER, sim.until, 0.0
        sim.time, sim.time_error = sim.lead.time, sim.lead.time_error
        sim.pile_frequency = larger(sim.pile_frequency, sim.lead.pile_frequency)
