"""The rows of strings and gears. Each stands for a sum, whose terms have the Jacobians."""

from tumble._engine.constraints.linkage import is_head, list_cluster_sums, source_of
from tumble._engine.constraints.strings import lay_string, time_to_next_wrap
from tumble._engine.direct.rows import hold, hold_off, new_row, place_of, ride
from tumble._engine.joint_graph import next_joint
from tumble._engine.plane import extent
from tumble._engine.runtime.parts import LINKAGES
from tumble._engine.types.data import ANGLE, LINKED, NONE, SLIDE
from tumble._engine.types.direct import AT_LOW, BILATERAL, UNILATERAL
from tumble._engine.types.linkages import Sum
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import lane_sum, vec
from tumble._jit.parts import part_of


@part_of(LINKAGES)
def lay_strings(sim: Sim, substep: float) -> None:
    for index in sim.cluster:
        edge = sim.bodies[index].first_joint
        while edge != NONE:
            if edge & 1 and is_head(sim, edge >> 1):
                lay_string(sim, edge >> 1, substep)
            edge = next_joint(sim, edge)


@part_of(LINKAGES)
def longest_for_strings(sim: Sim) -> float:
    return time_to_next_wrap(sim, sim.tolerance)


@part_of(LINKAGES)
def add_linkages(sim: Sim, substep: float, slack: float) -> None:
    list_cluster_sums(sim)
    for term in sim.terms:
        term.place_a, term.place_b = place_of(sim, term.a), place_of(sim, term.b)
        a, b = sim.members[term.place_a], sim.members[term.place_b]
        a.bound = b.bound = True
        a.levered |= term.kind == SLIDE or (term.kind != ANGLE and extent(term.anchor_a) > 0)
        b.levered |= term.kind != ANGLE and extent(term.anchor_b) > 0
    for total in sim.sums:
        _add_row(sim, total, substep, slack)


@inline
def _add_row(sim: Sim, total: Sum, substep: float, slack: float) -> None:
    source, hub = source_of(sim, total), sim.bodies[sim.constraints[total.head].b].place
    total.row, role = sim.rows.count, BILATERAL if total.two_way else UNILATERAL
    row = new_row(sim, sim.terms[total.first].first, hub, hub, LINKED, role, total.size)
    row.at_a = row.at_b = 0.0
    row.anchor_a = row.anchor_b = vec(0.0, 0.0)
    row.value, row.start_rate = total.value, 0.0
    for index in range(total.first, total.end):
        term = sim.terms[index]
        a, b = sim.members[term.place_a], sim.members[term.place_b]
        row.start_rate += lane_sum(term.at_b * b.start - term.at_a * a.start)
    if total.two_way:
        hold(sim, row, substep, source.load.x, source.slip.x)
        return
    hold_off(row, substep, source.load.x)
    ride(sim, row, substep, source.slip.x)
    if row.value > (slack + 4 * sim.tolerance) * row.size:
        row.high, row.state = 0.0, AT_LOW
