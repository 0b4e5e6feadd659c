"""Sort the grains into a grid, and list the pairs that may touch in this tick.

The grid's rows are laid end to end and wrap round a table a few times as long as there are grains,
so it has no edges, and a grain that flies off costs nothing.
"""

import math

from numba.cpython.unsafe.numbers import trailing_zeros

from tumble._engine.particles.sleep import tile_at, whole
from tumble._engine.periodic import shortest, wrap_width
from tumble._engine.plane import dot, extent, length
from tumble._engine.types.particles import GridEntry, Strip
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller
from tumble._jit.memory import prefetch

_CALM_SKIN, _BUSY_SKIN = 0.02, 0.15  # of the radius
_FARTHEST = 48.0  # cells that a fast grain looks ahead
_FEWEST_CELLS = 4096


@inline
def _key(sim: Sim, column: int, row: int) -> int:
    return (row * sim.bed.stride + column) & sim.bed.mask


@inline
def _cell_of(sim: Sim, point: Vec) -> tuple[int, int]:
    scale = sim.bed.per_cell
    return whole((point.x - sim.wrap.x) * scale), whole(point.y * scale)


@inline
def _home_of(sim: Sim, point: Vec) -> tuple[int, int]:
    column, row = _cell_of(sim, point)
    return (column % sim.bed.columns if sim.bed.columns else column), row


@inline
def _lay_out_grid(sim: Sim) -> None:
    bed, width = sim.bed, wrap_width(sim)
    bed.columns = max(whole(width / bed.cell), 3) if width else 0
    bed.per_cell = bed.columns / width if width else 1 / bed.cell
    cells = _FEWEST_CELLS
    while cells < 2 * sim.grains.count:
        cells *= 2
    across, up = (
        3 - (bed.box.x + bed.box.z) * bed.per_cell,
        3 - (bed.box.y + bed.box.w) * bed.per_cell,
    )
    # If the rows do not fit, the golden ratio spreads them evenly round the table.
    bed.stride, bed.mask = whole(across if across * up <= cells else 0.618034 * cells), cells - 1


@kernel
def sort_grains(sim: Sim) -> None:
    _lay_out_grid(sim)
    bed, grains, cells, entries = sim.bed, sim.grains, sim.cells, sim.grid_entries
    for key in range(bed.mask + 3):
        cells[key] = 0
    for index in range(grains.count):
        prefetch(grains[min(index + 8, grains.count - 1)], 1)
        cells[_key(sim, *_home_of(sim, grains[index].position)) + 2] += 1
    for key in range(2, bed.mask + 3):
        cells[key] += cells[key - 1]

    entries.count = sim.particles.count = grains.count
    all_awake, roomy = not sim.may_sleep or sim.time < bed.all_awake_until, 0.5 / bed.per_cell
    skin = smaller(_CALM_SKIN + 2 * bed.frequency * sim.tick, _BUSY_SKIN)
    bed.has_sleepers, farthest = False, 0.0
    fall = 0.5 * sim.tick**2 * bed.gravity
    for index in range(grains.count):
        grain = grains[index]
        prefetch(grains[min(index + 8, grains.count - 1)], 2)
        column, row = _home_of(sim, grain.position)
        key = _key(sim, column, row) + 1
        entry = entries[cells[key]]
        cells[key] += 1
        entry.grain, entry.column, entry.row = index, column, row
        entry.position, entry.travel, entry.radius = (
            grain.position,
            sim.tick * grain.velocity,
            grain.radius,
        )
        entry.serial, entry.friction, entry.rolling = (
            grain.serial,
            math.sqrt(grain.friction),
            grain.rolling,
        )
        entry.asleep = not all_awake and sim.time >= tile_at(sim, grain.position).awake_until
        bed.has_sleepers |= entry.asleep
        entry.reach = grain.radius * (1 + skin) + (0.0 if grain.held else fall)
        entry.touched, entry.crowded, entry.passing = False, False, grain.passing != 0
        entry.inverse_mass, entry.pinched, entry.squashed = 1 / grain.mass, False, False
        entry.wide = entry.reach + length(entry.travel) > roomy
        if entry.wide:
            farthest = larger(farthest, extent(entry.travel))
        else:
            entry.reach += length(entry.travel)
    bed.farthest = smaller(farthest, _FARTHEST / 4 / bed.per_cell)


@inline
def grains_in(sim: Sim, column: int, row: int) -> int:
    key = _key(sim, column % sim.bed.columns if sim.bed.columns else column, row)
    return sim.cells[key + 1] - sim.cells[key]


@inline
def _run(sim: Sim, row: int, first: int, last: int) -> tuple[int, int, int]:
    """The entries of as many cells from `first` as lie side by side, and the next column."""
    columns = sim.bed.columns
    column = first % columns if columns else first
    key = _key(sim, column, row)
    count = min(last - first + 1, sim.bed.mask + 1 - key)
    if columns:
        count = min(count, columns - column)
    return sim.cells[key], sim.cells[key + count], first + count


@inline
def _add_pair(strip: Strip, i: int, j: int, a: GridEntry, b: GridEntry) -> None:
    pairs, inside = strip.pairs, (strip.first <= j) & (j < strip.end)
    place = pairs.count if inside else pairs.capacity - 1 - strip.crossing
    pair = pairs[min(max(place, 0), pairs.capacity - 1)]
    first = (a.radius < b.radius) | ((a.radius == b.radius) & (a.serial < b.serial))
    pair.index_a, pair.index_b = i if first else j, j if first else i
    counts = ~(a.asleep & b.asleep)
    pairs.count += counts & inside
    strip.crossing += counts & ~inside


@kernel
def find_neighbours(sim: Sim, strip: Strip) -> None:
    """Pairs that do not fit are still counted."""
    for i in range(strip.first, strip.end):
        a = sim.grid_entries[i]
        if a.wide:
            _search_widely(sim, strip, i)
            continue
        for up in range(2):
            column, row = a.column - up, a.row + up
            while column <= a.column + 1:
                start, end, column = _run(sim, row, column, a.column + 1)
                _search_run(
                    sim, strip, i, row, i + 1 if start <= i < end and not up else start, end
                )


@inline
def _search_run(sim: Sim, strip: Strip, i: int, row: int, start: int, end: int) -> None:
    """A bit is set for each that is near, which is faster than a branch that cannot be foreseen."""
    entries, a = sim.grid_entries, sim.grid_entries[i]
    while start < end:
        near, stop = 0, min(end, start + 63)
        for j in range(start, stop):
            b = entries[j]
            offset, reach = shortest(sim, b.position - a.position), a.reach + b.reach
            near |= ((dot(offset, offset) < reach * reach) & (b.row == row) & ~b.wide) << (
                j - start
            )
        while near:
            j = start + trailing_zeros(near)
            near &= near - 1
            _add_pair(strip, i, j, a, entries[j])
        start = stop


@inline
def _passes_within(offset: Vec, travel: Vec, reach: float) -> bool:
    share = smaller(larger(dot(offset, travel) / dot(travel, travel), 0.0), 1.0)
    miss = offset - share * travel
    return dot(miss, miss) < reach * reach


@inline
def _rank(sim: Sim, entry: GridEntry) -> float:
    """Of two wide grains the higher looks for the other: a large one, or else the faster."""
    large = 2 * entry.radius * sim.bed.per_cell > 1
    return 1e30 * entry.radius if large else extent(entry.travel)


@kernel
def _search_widely(sim: Sim, strip: Strip, i: int) -> None:
    a, cell = sim.grid_entries[i], 1 / sim.bed.per_cell
    travel, rank = a.travel * smaller(1.0, _FARTHEST * cell / extent(a.travel)), _rank(sim, a)
    margin = a.reach + (a.reach + sim.bed.farthest if 2 * a.radius > cell else 0.5 * cell)
    bottom = _cell_of(sim, a.position + smaller(travel, 0.0) - margin)[1]
    top = _cell_of(sim, a.position + larger(travel, 0.0) + margin)[1]
    for row in range(bottom, top + 1):
        # Only the stretch of the path that comes near this row.
        enters = (row * cell - margin - a.position.y) / travel.y
        leaves = ((row + 1) * cell + margin - a.position.y) / travel.y
        one, other = (
            smaller(larger(enters, 0.0), 1.0) * travel,
            larger(smaller(leaves, 1.0), 0.0) * travel,
        )
        first = _cell_of(sim, a.position + smaller(one, other) - margin)[0]
        last = _cell_of(sim, a.position + larger(one, other) + margin)[0]
        if sim.bed.columns:
            last = min(last, first + sim.bed.columns - 1)
        column = first
        while column <= min(last, first + sim.bed.mask):
            start, end, column = _run(sim, row, column, min(last, first + sim.bed.mask))
            for j in range(start, end):
                b = sim.grid_entries[j]
                if b.row != row or j == i or (b.wide and (_rank(sim, b), j) > (rank, i)):
                    continue
                # The other may go on as it is, or be stopped dead.
                offset, reach = shortest(sim, b.position - a.position), a.reach + b.reach
                near = _passes_within(offset, a.travel, reach)
                if b.wide and not near:
                    near = _passes_within(offset, a.travel - b.travel, reach) or _passes_within(
                        offset, -b.travel, reach
                    )
                if near:
                    _add_pair(strip, i, j, a, b)
