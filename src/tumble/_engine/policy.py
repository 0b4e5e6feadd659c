"""The choices of effort: how long a tick is, and how many substeps an island gets.

Contacts are found once a tick, so a tick must be short beside the time a body takes to fall its
own size. That is what makes a millimetre world behave like a metre one.
"""

import math

from tumble._engine.gravity import attraction, orbital_frequency
from tumble._engine.plane import length
from tumble._engine.runtime.parallel_for import parallel_for, partition
from tumble._engine.types.data import DYNAMIC
from tumble._engine.types.scratch import ONE_POINT, TWO_POINTS, Chunk, Island
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import SUBSTEP_GROUPS
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, pack, smaller
from tumble._jit.memory import prefetch

MOST_TICKS = 1e9
_LONGEST_TICK, _LONGEST_IN_A_CROWD = 0.1, 0.15  # × √(size/g)
_CROWD = 250  # bodies awake; by twice as many, thrift is whole
_LONGEST_SLIDE = 0.5  # sizes
_SHORTEST_CUT = 1 / 32  # of a tick
_CUT_BUDGET = 256  # constraints


@kernel
def _survey(sim: Sim, chunk: Chunk) -> None:
    sums, uniform = pack(0.0, 0.0, 0.0, 0.0), length(sim.gravity)
    for slot in range(chunk.first, chunk.end):
        prefetch(sim.bodies[sim.awake[min(slot + 32, chunk.end - 1)]], 2)
        body = sim.bodies[sim.awake[slot]]
        if body.kind == DYNAMIC:
            weight, orbit = uniform, 0.0
            if sim.attractors.count:
                weight = length(sim.gravity + attraction(sim, body.size, body.position))
                orbit = orbital_frequency(sim, body.size, body.position, body.velocity)
            # In orbit, its size matters only when something is near.
            near = body.pair_count + body.joint_count > 0
            sums += pack(math.sqrt((weight if near else uniform) / body.size), orbit, weight, 1.0)
    chunk.sums = sums


@kernel
def choose_tick(sim: Sim) -> bool:
    """Says whether the step takes few enough of them."""
    parallel_for(sim, _survey, partition(sim, 0, sim.awake.count, 512))
    sums = pack(0.0, 0.0, 0.0, 0.0)
    for chunk in sim.chunks:
        sums += chunk.sums
    frequency, orbit, gravity, count = sums.x, sums.y, sums.z, sums.w
    sim.typical_gravity = gravity / count if count else length(sim.gravity)
    sim.thrift = smaller(larger(count / _CROWD - 1, 0.0), 1.0)
    allowed = _LONGEST_TICK + sim.thrift * (_LONGEST_IN_A_CROWD - _LONGEST_TICK)
    per_second = larger(frequency / allowed, 2 * orbit / _LONGEST_TICK) / larger(count, 1.0)
    if not sim.step_length * per_second < MOST_TICKS:
        return False
    longest = sim.full_tick = sim.step_length / max(1, math.ceil(sim.step_length * per_second))
    if sim.last_sliding_frequency > 0:
        followed = _LONGEST_SLIDE / sim.last_sliding_frequency
        longest = smaller(larger(followed, _SHORTEST_CUT * longest), longest)
    if sim.grains.count:
        longest = smaller(larger(1 / sand_ticks_a_second(sim), 2 * sim.bed.substep), longest)
    sim.tick = sim.remaining / max(1, math.ceil(sim.remaining / longest - 1e-6))
    # This sets the contacts' stiffness, so one odd short step must not change it.
    sim.smoothed_dt = larger(sim.full_tick, 0.9 * sim.last_smoothed_dt)
    return True


@inline
def cut_tick(sim: Sim, next_bounce: float, refs: int) -> None:
    """A held body bounces with its velocity at the end of the tick, so end it right there."""
    small = refs <= _CUT_BUDGET
    end = larger(next_bounce * (1 + 1e-6), _SHORTEST_CUT * sim.full_tick)
    if small and not sim.bed.active and end < sim.remaining - _SHORTEST_CUT * sim.full_tick:
        sim.tick = smaller(sim.tick, end)
    # A small world can also afford ticks short enough to follow fast sliding round a curve.
    sim.last_smoothed_dt, sim.last_sliding_frequency = (
        sim.smoothed_dt,
        sim.sliding_frequency if small else 0.0,
    )


@inline
def pass_time(sim: Sim) -> None:
    """Kahan's sum, so that sixty steps of 1/60 s make one second."""
    elapsed = sim.tick + sim.time_error
    time = sim.time + elapsed
    sim.time, sim.time_error = time, elapsed - (time - sim.time)
    sim.remaining -= sim.tick
    sim.ticks += 1


# Substeps for each √(size/g) of time. Stacks of flat faces show their sag more than heaps do.
_ROUND_SUBSTEPS, _FLAT_SUBSTEPS, _JOINTED_SUBSTEPS = 48.0, 72.0, 58.0
_SUBSTEPS_PER_RADIAN = 40.0  # of a joint's swing or a spring's ringing
_FINE_JOINT_SUBSTEPS = 32.0
# Those figures suit a pile this many bodies deep. In a crowd, a lower one gets down to this share.
_FULL_HEIGHT, _LEAST_SHARE = 12.0, 0.4
# Constraints × substeps that an island may spend beyond its basic need.
_SMALL_BUDGET = 1000.0  # shared out once there are more than a few islands
_UNEVEN_BUDGET = 30_000.0


@inline
def substeps_at(rank: int) -> int:
    """3, 4, 6, 8, 12, 16... Few ranks, so that many islands share their batches."""
    return (3 + (rank & 1)) << (rank >> 1)


@inline
def demand_of(kind: int) -> float:
    """Of a constraint."""
    return (
        _ROUND_SUBSTEPS
        if kind == ONE_POINT
        else _FLAT_SUBSTEPS
        if kind == TWO_POINTS
        else _JOINTED_SUBSTEPS
    )


@inline
def choose_substep_group(sim: Sim, island: Island, islands: int) -> int:
    """Every island gets enough for its typical body and its depth.

    Small ones can afford more: for their smallest body, their height, their joints and springs,
    and a heavy body that rests on a light one.
    """
    smoothed_dt, height = sim.smoothed_dt, island.bodies / larger(island.supports, 1.0)
    # A pile sinks by (height × substep)². With nothing under it, it bears no weight.
    depth = height / _FULL_HEIGHT if island.supports else 0.0
    need = 1 - sim.thrift * (1 - smaller(larger(depth, _LEAST_SHARE), 1.0))
    basic = (
        need * smoothed_dt * (island.demand / island.refs) * (island.frequency_sum / island.bodies)
    )

    finest = larger(smoothed_dt * _FLAT_SUBSTEPS * island.top_frequency, 2.0)
    fine = finest * larger(2.5, 0.5 * height)
    if island.jointed:
        swinging = _SUBSTEPS_PER_RADIAN * smoothed_dt * island.joint_frequency
        fine = larger(larger(fine, _FINE_JOINT_SUBSTEPS), swinging)
    fine *= 1.0 if island.supports else 1 - sim.thrift
    tall = smaller(fine, larger(_SMALL_BUDGET / max(1.0, islands / 4), 12.0) / island.refs)

    ratio = island.heaviest / island.lightest
    uneven = 0.5 * math.sqrt(ratio)
    uneven -= sim.thrift * larger(uneven - 0.25 * ratio / _FULL_HEIGHT, 0.0)
    uneven = finest * larger(uneven, (island.welds / 5) ** 2)  # a beam sags as its length⁴
    uneven = larger(uneven, _SUBSTEPS_PER_RADIAN * smoothed_dt * island.spring_frequency)

    wanted = larger(larger(basic, tall), smaller(uneven, _UNEVEN_BUDGET / island.refs))
    rank = 0
    while rank < SUBSTEP_GROUPS - 1 and substeps_at(rank) < wanted:
        rank += 1
    # A change of stiffness shakes an island, so one that hovers at a threshold stays.
    if rank == island.substep_group - 1 and wanted > 0.8 * substeps_at(rank) > basic:
        return island.substep_group
    return rank


_TRAVEL = 1.0  # sizes that touching grains typically move in a tick


@inline
def sand_ticks_a_second(sim: Sim) -> float:
    """Neighbours are found once a tick."""
    bed = sim.bed
    if not sim.grains.count or (sim.may_sleep and sim.time >= bed.awake_until):
        return 0.0
    return larger(bed.frequency / _TRAVEL, math.sqrt(bed.gravity / bed.size) / 0.6)
