"""Find the zones: bodies that no others can reach within the step. Choose those that lead.

The world is cut into bands along one axis, and a zone is a run of bands with something in them.
"""

import math

from numba.cpython.unsafe.numbers import trailing_zeros

from tumble._engine.joint_graph import across_joint, next_joint
from tumble._engine.plane import dot, extent
from tumble._engine.policy import frequency_of, saving_by_lead, ticks_in_step
from tumble._engine.types.data import DYNAMIC, NONE, Body
from tumble._engine.types.scratch import BANDS
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller, vec
from tumble._jit.memory import clear


@inline
def choose_leaders(sim: Sim) -> bool:
    """Says whether some zones need so many fewer ticks that it pays. The other bodies `wait`."""
    low, high = vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    for index in sim.awake:
        position = sim.bodies[index].position
        low, high = smaller(low, position), larger(high, position)
    sand_low, sand_high, speed = vec(math.inf, math.inf), vec(-math.inf, -math.inf), 0.0
    for grain in sim.grains:
        sand_low = smaller(sand_low, grain.position - grain.radius)
        sand_high = larger(sand_high, grain.position + grain.radius)
        speed = larger(speed, extent(grain.velocity))
    sand_low, sand_high = sand_low - _farthest(sim, speed), sand_high + _farthest(sim, speed)
    low, high = smaller(low, sand_low), larger(high, sand_high)
    for attempt in range(2):
        axis = vec(1.0 - attempt, 1.0 * attempt)
        sim.band_axis = axis * (BANDS / (dot(high - low, axis) + 1e-100))
        sim.band_origin = low
        taken = _fill_bands(sim)
        sandy = _bands_between(sim, sand_low, sand_high, 0.0) if sim.grains.count else 0
        leading = _best_to_lead(sim, taken | sandy, sandy)
        if leading:
            for index in sim.awake:
                body = sim.bodies[index]
                body.waits = not leading >> _band(sim, body.position, 0.0) & 1
            return True
    return False


@inline
def _farthest(sim: Sim, speed: float) -> float:
    """That something goes in the rest of the step, with room to be struck or pushed."""
    return 2 * sim.remaining * (speed + sim.remaining * sim.typical_gravity)


@inline
def _band(sim: Sim, point: Vec, beyond: float) -> int:
    place = dot(point + beyond - sim.band_origin, sim.band_axis)
    return int(smaller(larger(place, 0.0), BANDS - 1.0))


@kernel
def _bands_between(sim: Sim, low: Vec, high: Vec, margin: float) -> int:
    """A bit for each."""
    return (2 << _band(sim, high, margin)) - (1 << _band(sim, low, -margin))


@inline
def _radius(sim: Sim, body: Body) -> float:
    if body.kind == DYNAMIC:
        return body.reach + body.size
    radius, shape = 0.0, body.first_shape
    while shape != NONE:
        radius = larger(radius, 1e100 if sim.shapes[shape].endless else sim.shapes[shape].radius)
        shape = sim.shapes[shape].next
    return body.reach + radius


@inline
def _fill_bands(sim: Sim) -> int:
    """Returns a bit for each that a body or a joint may enter."""
    taken, sim.bands.count = 0, BANDS
    for band in sim.bands:
        clear(band)
    for index in sim.awake:
        body = sim.bodies[index]
        low = high = body.position
        edge = body.first_joint if body.joint_count else NONE
        while edge != NONE:
            other, edge = sim.bodies[across_joint(sim, edge)], next_joint(sim, edge)
            if other.awake:
                low, high = smaller(low, other.position), larger(high, other.position)
        margin = _radius(sim, body) + _farthest(sim, extent(body.velocity))
        taken |= _bands_between(sim, low, high, margin)
        if body.kind == DYNAMIC:
            band = sim.bands[_band(sim, body.position, 0.0)]
            band.bodies += 1
            band.frequency += frequency_of(body, sim.typical_gravity)
    return taken


@inline
def _best_to_lead(sim: Sim, taken: int, sandy: int) -> int:
    """Returns their bands. The first rows of `sim.bands` become the zones."""
    zones, finest = 0, 1 << _band(sim, sim.finest_pile, 0.0)
    while taken:
        first, bands = trailing_zeros(taken), taken & ~(taken + (taken & -taken))
        taken, bodies, frequency = taken ^ bands, 0, 0.0
        for place in range(first, trailing_zeros(bands + (1 << first))):
            bodies += sim.bands[place].bodies
            frequency += sim.bands[place].frequency
        frequency = larger(frequency / max(bodies, 1), sim.pile_frequency * (bands & finest != 0))
        zone, zones = sim.bands[zones], zones + 1
        zone.bodies, zone.bands = bodies, bands
        zone.ticks = math.inf if bands & sandy else 1.0 * ticks_in_step(sim, frequency)
    sim.bands.count, best, most = zones, 0, 0.0
    for finest_leader in sim.bands:
        leading = bodies = count = 0
        for zone in sim.bands:
            if zone.ticks <= finest_leader.ticks:
                leading, bodies, count = leading | zone.bands, bodies + zone.bodies, count + 1
        saving = saving_by_lead(sim, bodies, finest_leader.ticks)
        if saving > most and count < zones:
            best, most = leading, saving
    return best
