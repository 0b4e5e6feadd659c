"""Cut the sorted grains into strips, list each strip's pairs, and give each pair a lane."""

import math

from tumble._engine.constraints.coloring import color_graph
from tumble._engine.particles.grid import find_neighbours
from tumble._engine.runtime.parallel_for import parallel_for
from tumble._engine.types.data import NONE
from tumble._engine.types.particles import LAG, MOST_STRIPS, Strip
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import BINS
from tumble._jit.compile import inline, kernel
from tumble._jit.memory import carve, clear, copy
from tumble._jit.registers import REGISTER_SHIFT
from tumble._jit.rows import fits

_FEWEST_GRAINS, _FEWEST_ROWS = 1200, 16  # in a strip
_BLOCK = 2048  # pairs, whose grains fit the processor's fastest cache
_IDLE_SPACING = 4  # particles, so that no two threads write to one cache line


@inline
def boundary_of(sim: Sim) -> Strip:
    return sim.strips[sim.strips.count]


@inline
def particles_for(grains: int) -> int:
    return grains + _IDLE_SPACING * (MOST_STRIPS + 2)


@kernel
def list_pairs(sim: Sim) -> bool:
    """Says whether they fit, and their batches too."""
    _partition(sim)
    parallel_for(sim, find_neighbours, sim.strips)
    boundary, most, crossing = boundary_of(sim), 0, 0
    for strip in sim.strips:
        most, crossing = max(most, strip.pairs.count + strip.crossing), crossing + strip.crossing
    most = max(most, crossing) + 2
    if not fits(sim.pairs, most * (sim.strips.count + (sim.strips.count > 1))):
        return False
    for strip in sim.strips:
        for back in range(1, strip.crossing + 1):
            copy(strip.pairs[strip.pairs.capacity - back], boundary.pairs[boundary.pairs.count])
            boundary.pairs.count += 1
    parallel_for(sim, _color, sim.strips)
    _color(sim, boundary)
    batches = 0
    for index in range(sim.strips.count + 1):
        strip = sim.strips[index]
        carve(strip.batches, sim.pair_batches, batches, strip.batches.count)
        batches += strip.batches.count
    return fits(sim.pair_batches, batches)


@inline
def _partition(sim: Sim) -> None:
    """Into an even number, for two cores. Each has an equal share of the table of pairs."""
    grains = sim.grid_entries.count
    least = max(_FEWEST_GRAINS, _FEWEST_ROWS * int(math.sqrt(2 * grains)))
    count = sim.strips.count = min(max(grains // (2 * least) * 2, 1), MOST_STRIPS)
    room = sim.pairs.capacity // (count + (count > 1))
    for index in range(count + 1):
        strip = sim.strips[index]
        clear(strip)
        if index < count:
            strip.first, strip.end = grains * index // count, grains * (index + 1) // count
        strip.idle = grains + _IDLE_SPACING * (index + 1)
        carve(strip.bins, sim.strip_bins, BINS * index, BINS)
        carve(strip.pairs, sim.pairs, room * index, room)
        strip.pairs.count = 0


@kernel
def _color(sim: Sim, strip: Strip) -> None:
    pairs, entries, batches = strip.pairs, sim.grid_entries, LAG
    for start in range(0, pairs.count, _BLOCK):
        end = min(start + _BLOCK, pairs.count)
        batches = color_graph(
            pairs, start, end, entries, NONE, strip.bins, REGISTER_SHIFT, batches, LAG
        )
    strip.batches.count = batches
