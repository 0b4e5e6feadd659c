"""What holds for all the sand: its scale, its energy, and the load of its depth."""

import math

from tumble._engine.collision.tree import box_between, first_overlap, next_overlap
from tumble._engine.dynamics.sleep import wake
from tumble._engine.gravity import attraction, attractor_potential
from tumble._engine.particles.sleep import wake_region
from tumble._engine.plane import dot, length
from tumble._engine.runtime.parts import SAND
from tumble._engine.types.data import NONE
from tumble._engine.types.particles import Bed
from tumble._engine.types.sim import Sim
from tumble._engine.water import soak_grain
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, larger, smaller, vec
from tumble._jit.parts import part_of

_LEAST_LOAD, _MOST_LOAD = 10.0, 2000.0  # × gravity
_LOAD_RISES, _LOAD_FALLS = 3.0, 6.0  # × √(size/g)
_LARGE = 1.5  # × the typical size: grains beyond it do not widen the cells
_CELL_MARGIN = 0.4  # of the size
_HEADROOM = 1.8  # × the load of its depth: what a new bed is ready for
TILE_SIZES = 8.0
"""The side of a tile, in sizes of the typical grain."""


@kernel
def sand_energy(sim: Sim) -> tuple[float, float]:
    """Kinetic and potential."""
    kinetic = potential = 0.0
    for grain in sim.grains:
        spin = grain.angular_velocity * grain.radius
        kinetic += grain.mass * (0.5 * dot(grain.velocity, grain.velocity) + 0.25 * spin * spin)
        potential += grain.mass * (grain.buoyancy - 1) * dot(sim.gravity, grain.position)
        if sim.attractors.count:
            potential += grain.mass * attractor_potential(sim, 2 * grain.radius, grain.position)
        if sim.waters.count:
            potential += grain.mass * soak_grain(sim, grain, grain.position).w
    return kinetic, potential


@inline
def unbooked_sand(sim: Sim) -> float:
    if not sim.bed.edited:
        return 0.0
    kinetic, potential = sand_energy(sim)
    return kinetic + potential - sim.bed.booked_energy


@part_of(SAND)
def take_in_sand(sim: Sim) -> None:
    """After Python has changed the grains."""
    bed, grains = sim.bed, sim.grains
    work = unbooked_sand(sim)
    sim.ledger.work, bed.booked_energy, bed.edited = (
        sim.ledger.work + work,
        bed.booked_energy + work,
        False,
    )
    if grains.count:
        _survey(sim)
        for region in sim.disturbed:
            wake_region(sim, region.low, region.high)
    for region in sim.disturbed:
        if math.isfinite(region.low.x):  # or no grain has come or gone
            _wake_bodies(sim, box_between(region.low - bed.size, region.high + bed.size))
    sim.disturbed.count = 0


@inline
def _wake_bodies(sim: Sim, box: Lanes) -> None:
    """No grain may be left to wake what the others lay on."""
    leaf = first_overlap(sim, box)
    while leaf != NONE:
        wake(sim, sim.shapes[sim.nodes[leaf].shape].body)
        leaf = next_overlap(sim, box, leaf + 1)


@inline
def _survey(sim: Sim) -> None:
    bed, total, gravity = sim.bed, 0.0, 0.0
    bed.mass, bed.tangled = 0.0, False
    for grain in sim.grains:
        total, bed.mass = total + 2 * grain.radius, bed.mass + grain.mass
        bed.tangled |= grain.tangled
        pull = sim.gravity + attraction(sim, 2 * grain.radius, grain.position)
        gravity += length(pull + grain.field_acceleration)
    bed.size, bed.gravity = total / sim.grains.count, gravity / sim.grains.count
    widest, low, high = 0.0, vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    for grain in sim.grains:
        if 2 * grain.radius < _LARGE * bed.size:
            widest = larger(widest, 2 * grain.radius)
        low, high = (
            smaller(low, grain.position - grain.radius),
            larger(high, grain.position + grain.radius),
        )
    bed.cell, bed.box = widest + _CELL_MARGIN * bed.size, box_between(low, high)
    if not 0.8 * bed.surveyed < sim.grains.count < 1.25 * bed.surveyed:
        bed.depth = smaller(sim.grains.count * bed.size / (high.x - low.x), _MOST_LOAD)
        bed.surveyed = sim.grains.count
    if sim.grains.count > 1.25 * bed.counted:
        # The load of a sudden fill is guessed, and generously: grains that stiffen under load
        # swell against whatever confines them.
        bed.load = larger(bed.load, _HEADROOM * bed.gravity * bed.depth)
    bed.counted = sim.grains.count
    if not 0.5 < bed.tile / (TILE_SIZES * bed.size) < 2:
        bed.tile = TILE_SIZES * bed.size
        wake_region(sim, vec(-math.inf, -math.inf), vec(math.inf, math.inf))


@inline
def pull_on(bed: Bed) -> float:
    return larger(bed.gravity, bed.centrifugal)


@inline
def note_load(sim: Sim, mean_load: float) -> None:
    bed = sim.bed
    if bed.has_sleepers and mean_load < bed.load:
        return  # the deepest grains may be the ones that sleep
    lag = _LOAD_RISES if mean_load > bed.load else _LOAD_FALLS
    share = smaller(sim.tick * math.sqrt(pull_on(bed) / bed.size) / lag, 1.0)
    bed.load = smaller(bed.load + share * (mean_load - bed.load), _MOST_LOAD * pull_on(bed))


@inline
def usual_load(sim: Sim) -> float:
    return larger(sim.bed.load, _LEAST_LOAD * pull_on(sim.bed))


@inline
def impact_load(sim: Sim) -> float:
    """A contact's load counts for no more than this, since an impact says nothing about depth."""
    return 5 * usual_load(sim)
