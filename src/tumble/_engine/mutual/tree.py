"""The pull of all bodies on each, by the tree method of Barnes and Hut, with quadrupoles."""

import math

from tumble._engine.gravity import has_mass
from tumble._engine.plane import dot, length
from tumble._engine.runtime.parallel_for import parallel_for, partition
from tumble._engine.types.mutual import Cell, PointMass
from tumble._engine.types.scratch import Chunk
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, pack, smaller, vec
from tumble._jit.memory import clear, swap

_LEAF = 16  # bodies
_ONE_LEAF = 64  # so few are summed exactly
_OPENING = 0.3  # the most that a cell's radius is of its distance, at a tolerance of 0.001


@kernel
def plant(sim: Sim) -> None:
    """List the dynamic bodies, and sort them into cells."""
    masses, cells = sim.point_masses, sim.cells_of_mass
    masses.count, cells.count = 0, 1
    for index in range(sim.bodies.count):
        body = sim.bodies[index]
        if has_mass(body):
            one = masses[masses.count]
            masses.count += 1
            clear(one)
            one.position, one.velocity, one.mass = body.position, body.velocity, body.mass
            one.size, one.body, one.free = body.size, index, not body.held
    # Cells that wait for their turn lie at the far end of the table.
    waiting, cells.count = cells.capacity - 1, 0
    cells[waiting].first, cells[waiting].end = 0, masses.count
    while waiting < cells.capacity:
        first, end = cells[waiting].first, cells[waiting].end
        cells[cells.count].first, cells[cells.count].end = first, end
        cells.count, waiting = cells.count + 1, waiting + 1
        if end - first > _LEAF and masses.count > _ONE_LEAF:
            middle, waiting = _split(sim, first, end), waiting - 2
            cells[waiting].first, cells[waiting].end = first, middle
            cells[waiting + 1].first, cells[waiting + 1].end = middle, end
    for index in range(cells.count - 1, -1, -1):
        cell = cells[index]
        has_children = index + 1 < cells.count and cells[index + 1].first == cell.first
        cell.skip = cells[cells[index + 1].skip].skip if has_children else index + 1


@inline
def _split(sim: Sim, first: int, end: int) -> int:
    masses, low, high = sim.point_masses, vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    for index in range(first, end):
        low, high = smaller(low, masses[index].position), larger(high, masses[index].position)
    axis = vec(1.0, 0.0) if high.x - low.x > high.y - low.y else vec(0.0, 1.0)
    middle = first
    for index in range(first, end):
        if dot(masses[index].position, axis) < 0.5 * dot(low + high, axis):
            swap(masses[index], masses[middle])
            middle += 1
    return middle if first < middle < end else (first + end) // 2


@kernel
def weigh_cells(sim: Sim) -> None:
    for cell in sim.cells_of_mass:
        cell.mass = cell.heaviest = cell.radius = cell.spread = 0.0
        moment = momentum = vec(0.0, 0.0)
        for index in range(cell.first, cell.end):
            one = sim.point_masses[index]
            cell.mass, cell.heaviest = cell.mass + one.mass, larger(cell.heaviest, one.mass)
            moment, momentum = moment + one.mass * one.position, momentum + one.mass * one.velocity
        cell.centre, cell.velocity, cell.quadrupole = moment / cell.mass, momentum / cell.mass, 0.0
        for index in range(cell.first, cell.end):
            one = sim.point_masses[index]
            arm = one.position - cell.centre
            cell.quadrupole += one.mass * pack(arm.x * arm.x, arm.x * arm.y, arm.y * arm.y, 0.0)
            cell.radius = larger(cell.radius, length(arm) + 0.25 * one.size)
            cell.spread = larger(cell.spread, length(one.velocity - cell.velocity))


@inline
def core_of(a: PointMass, b: PointMass) -> float:
    """Within it the pull fades, as in a uniform ball. Discs that touch are twice as far apart."""
    return 0.25 * (a.size + b.size)


@inline
def pull_between(a: PointMass, b: PointMass) -> Vec:
    """On a, over G and both masses."""
    offset = b.position - a.position
    squared = larger(dot(offset, offset), core_of(a, b) ** 2)
    return offset / (squared * math.sqrt(squared))


@kernel
def sum_pulls(sim: Sim) -> None:
    """Give each its `pull` and its `potential`."""
    weigh_cells(sim)
    parallel_for(sim, _sum_pulls, partition(sim, 0, sim.point_masses.count, 128))
    excess = vec(0.0, 0.0)
    for one in sim.point_masses:
        excess += one.mass * one.pull
    for one in sim.point_masses:  # cells do not pull quite as they are pulled
        one.pull -= excess / sim.cells_of_mass[0].mass
    sim.work += 8 * sim.point_masses.count


@kernel
def _sum_pulls(sim: Sim, chunk: Chunk) -> None:
    masses, cells, strength = sim.point_masses, sim.cells_of_mass, sim.mutual_gravity
    opening = smaller(_OPENING * (1e3 * sim.tolerance) ** (1 / 3), 0.7)
    for own in range(chunk.first, chunk.end):
        one, pull, potential, index = masses[own], vec(0.0, 0.0), 0.0, 0
        while index < cells.count:
            cell = cells[index]
            offset = cell.centre - one.position
            if dot(offset, offset) * opening**2 > (cell.radius + 0.25 * one.size) ** 2:
                far_pull, far_potential = _from_afar(cell, offset)
                pull, potential, index = pull + far_pull, potential + far_potential, cell.skip
                continue
            index += 1
            for number in range(cell.first, cell.end if cell.skip == index else 0):
                other = masses[number]
                offset, core = other.position - one.position, core_of(one, other)
                squared = dot(offset, offset)
                inverse = (number != own) / math.sqrt(larger(squared, core * core))
                cubed = inverse * inverse * inverse
                pull += (other.mass * cubed) * offset
                potential -= other.mass * (1.5 * inverse - 0.5 * squared * cubed)
        one.pull, one.potential = strength * pull, strength * potential


@inline
def _from_afar(cell: Cell, offset: Vec) -> tuple[Vec, float]:
    moments, per_square = cell.quadrupole, 1 / dot(offset, offset)
    inverse, trace = math.sqrt(per_square), moments.x + moments.z
    turned = vec(
        moments.x * offset.x + moments.y * offset.y, moments.y * offset.x + moments.z * offset.y
    )
    along = dot(turned, offset) * per_square
    potential = -inverse * (cell.mass + per_square * (1.5 * along - 0.5 * trace))
    radial = cell.mass + per_square * (7.5 * along - 1.5 * trace)
    return (inverse * per_square) * (radial * offset - (3 * per_square) * turned), potential
