"""Cut the sorted grains into strips, list each strip's pairs, and give each pair a lane."""

import math

from numba.cpython.unsafe.numbers import trailing_zeros

from tumble._engine.particles.grid import find_neighbours
from tumble._engine.runtime.parallel_for import parallel_for
from tumble._engine.types.particles import COLORS, MOST_STRIPS, Strip
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import SINGLES
from tumble._jit.memory import carve, clear, copy
from tumble._jit.rows import fits

_FEWEST_GRAINS, _FEWEST_ROWS = 1200, 16  # in a strip
_BLOCK = 768  # pairs, whose grains fit the processor's fastest cache
_IDLE_SPACING = 2  # motes, so that no two threads write to one cache line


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
        carve(strip.bins, sim.strip_bins, (COLORS + 1) * index, COLORS + 1)
        carve(strip.pairs, sim.pairs, room * index, room)
        strip.pairs.count = 0


@kernel
def _color(sim: Sim, strip: Strip) -> None:
    """So that no batch holds a grain twice."""
    pairs, entries, bins, batches = strip.pairs, sim.grid_entries, strip.bins, 0
    for start in range(0, pairs.count, _BLOCK):
        end = min(start + _BLOCK, pairs.count)
        block = start if strip.end else -2 - start  # the boundary's differ from every strip's
        for color in range(COLORS + 1):
            bins[color] = 0
        for index in range(start, end):
            pair = pairs[index]
            a, b = entries[pair.a], entries[pair.b]
            at_a, at_b = a.colors * (a.block == block), b.colors * (b.block == block)
            pair.color = color = trailing_zeros(~(at_a | at_b))
            bit = (1 << color) & ((1 << COLORS) - 1)
            a.colors, a.block, b.colors, b.block = at_a | bit, block, at_b | bit, block
            bins[color] += 1 if bit else SINGLES
        for color in range(COLORS + 1):  # each bin's count becomes its end
            bins[color] += SINGLES * batches
            batches = (bins[color] + SINGLES - 1) // SINGLES
        for index in range(end - 1, start - 1, -1):
            pair = pairs[index]
            bins[pair.color] -= 1 if pair.color < COLORS else SINGLES
            pair.place = bins[pair.color]
    strip.batches.count = batches
