"""How many substeps an island gets. Contacts and joints stiffen with them."""

import math

from tumble._engine.scratch import ONE_POINT, TWO_POINTS, Island
from tumble._engine.state import State
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, smaller

LEVELS = 16
SAND_LEVEL = LEVELS
"""Islands that touch grains are solved with them, in their substeps."""

# Substeps for each √(size/g) of time. Stacks of flat faces show their sag more than heaps do.
_ROUND_SUBSTEPS, _FLAT_SUBSTEPS, _JOINTED_SUBSTEPS = 48.0, 72.0, 58.0
_SUBSTEPS_PER_RADIAN = 40.0  # of a joint's swing or a spring's ringing
_FINE_JOINT_SUBSTEPS = 32.0
# Those figures suit a pile this many bodies deep. In a crowd, a lower one gets down to this share.
_FULL_HEIGHT, _LEAST_SHARE = 12.0, 0.4
# Links × substeps that an island may spend beyond its basic need.
_SMALL_BUDGET = 1000.0  # shared out once there are more than a few islands
_UNEVEN_BUDGET = 30_000.0


@inline
def substeps_at(level: int) -> int:
    """3, 4, 6, 8, 12, 16... Few levels, so that many islands share their batches."""
    return (3 + (level & 1)) << (level >> 1)


@inline
def demand_of(kind: int) -> float:
    """Of a link."""
    return (
        _ROUND_SUBSTEPS
        if kind == ONE_POINT
        else _FLAT_SUBSTEPS
        if kind == TWO_POINTS
        else _JOINTED_SUBSTEPS
    )


@inline
def choose_level(state: State, island: Island, islands: int) -> int:
    """Every island gets enough for its typical body and its depth.

    Small ones can afford more: for their smallest body, their height, their joints and springs,
    and a heavy body that rests on a light one.
    """
    pace, height = state.pace, island.bodies / larger(island.supports, 1.0)
    # A pile sinks by (height × substep)². With nothing under it, it bears no weight.
    depth = height / _FULL_HEIGHT if island.supports else 0.0
    need = 1 - state.thrift * (1 - smaller(larger(depth, _LEAST_SHARE), 1.0))
    basic = need * pace * (island.demand / island.links) * (island.tempo_sum / island.bodies)

    finest = larger(pace * _FLAT_SUBSTEPS * island.fastest_tempo, 2.0)
    fine = finest * larger(2.5, 0.5 * height)
    if island.jointed:
        swinging = _SUBSTEPS_PER_RADIAN * pace * island.joint_tempo
        fine = larger(larger(fine, _FINE_JOINT_SUBSTEPS), swinging)
    fine *= 1.0 if island.supports else 1 - state.thrift
    tall = smaller(fine, larger(_SMALL_BUDGET / max(1.0, islands / 4), 12.0) / island.links)

    ratio = island.heaviest / island.lightest
    uneven = 0.5 * math.sqrt(ratio)
    uneven -= state.thrift * larger(uneven - 0.25 * ratio / _FULL_HEIGHT, 0.0)
    uneven = finest * larger(uneven, (island.welds / 5) ** 2)  # a beam sags as its length⁴
    uneven = larger(uneven, _SUBSTEPS_PER_RADIAN * pace * island.spring_tempo)

    wanted = larger(larger(basic, tall), smaller(uneven, _UNEVEN_BUDGET / island.links))
    level = 0
    while level < LEVELS - 1 and substeps_at(level) < wanted:
        level += 1
    # A change of stiffness shakes an island, so a need that hovers at a threshold keeps its level.
    if level == island.level - 1 and wanted > 0.8 * substeps_at(level) > basic:
        return island.level
    return level
