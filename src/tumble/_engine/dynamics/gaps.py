"""The gaps that the user opens in joints. What a joint does to close one is work, and not error."""

from tumble._engine.constraints.joint import measure
from tumble._engine.constraints.linkage import list_sums
from tumble._engine.joint_graph import next_joint
from tumble._engine.plane import extent, rotate
from tumble._engine.runtime.parts import LINKAGES, MECHANISMS
from tumble._engine.tolerances import SLOP
from tumble._engine.types.data import ANGLE, AT_MOST, EQUAL, LINK, NONE, POINT, Body, Constraint
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller
from tumble._jit.parts import part_of

_TICKS = 8  # in which the solvers close what is left of a gap that is no longer wide


@inline
def is_mending(sim: Sim, index: int) -> bool:
    """Whether a constraint's joint is closing such a gap."""
    return sim.ticks < sim.constraints[sim.constraints[index].owner].mends_until


@inline
def _mend(sim: Sim, joint: Constraint, gap: float) -> None:
    joint.gap = gap
    sim.mends_until = joint.mends_until = sim.ticks + _TICKS


@inline
def note_gaps(sim: Sim, body: Body, relinked: bool) -> None:
    """Of an edited body. A joint that is new, or no longer idle, may start with one."""
    edge = body.first_joint if body.displaced or (relinked and body.refilter) else NONE
    while edge != NONE:
        owner = sim.constraints[edge >> 1].owner
        gap = _widest_gap(sim, owner)
        if body.displaced or gap > 2 * sim.tolerance:
            _mend(sim, sim.constraints[owner], gap)
        edge = next_joint(sim, edge)
    body.displaced = False


@part_of(MECHANISMS)
def follow_gaps(sim: Sim) -> bool:
    """A joint mends for as long as its gap narrows. Says if any of the vector solver's does."""
    is_soft = False
    for index in range(sim.constraints.count):
        joint = sim.constraints[index]
        if sim.ticks < joint.mends_until and joint.alive > joint.idle:
            gap = _widest_gap(sim, index)
            if gap < joint.gap - SLOP:
                _mend(sim, joint, gap)
            is_soft |= sim.bodies[joint.a].batched or sim.bodies[joint.b].batched
    return is_soft


@kernel
def _widest_gap(sim: Sim, owner: int) -> float:
    """In sizes, or in radians."""
    widest = _gap_in_linkage(sim, owner) if sim.constraints[owner].role == LINK else 0.0
    index = owner
    while index != NONE:
        part, index = sim.constraints[index], sim.constraints[index].sibling
        if part.role <= AT_MOST:
            widest = larger(widest, _gap(part, sim.bodies[part.a], sim.bodies[part.b]))
    return widest


@inline
def _gap(part: Constraint, a: Body, b: Body) -> float:
    size = 1.0 if part.kind == ANGLE else smaller(a.size, b.size)
    if part.kind == POINT:
        arms = rotate(b.rotation, part.anchor_b) - rotate(a.rotation, part.anchor_a)
        return extent(b.position - a.position + arms) / size
    value = measure(part, a, b).value / size
    return abs(value) if part.role == EQUAL else value if part.role == AT_MOST else -value


@part_of(LINKAGES)
def _gap_in_linkage(sim: Sim, head: int) -> float:
    sim.sums.count = sim.terms.count = 0
    list_sums(sim, head)
    widest = 0.0
    for total in sim.sums:
        widest = larger(widest, (abs(total.value) if total.two_way else -total.value) / total.size)
    sim.sums.count = sim.terms.count = 0
    return widest
