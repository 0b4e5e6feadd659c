"""A sparse symmetric matrix of 3 × 3 blocks, one row of them for each body, and its LDLᵀ factors.

Members come in the order of a flood fill and are eliminated backwards, so a tree has no fill.
"""

from tumble._engine.types.data import ANGLE, NONE
from tumble._engine.types.direct import Coupling, DirectRow, Member
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, lane_sum, larger, pack

_ROUNDING = 1e-15


@inline
def start_matrix(sim: Sim) -> None:
    sim.couplings.count = 0
    for index in range(sim.workspace.count):
        member = sim.members[index]
        mass, member.first_coupling = member.mass, NONE
        member.x, member.y = pack(mass.x, 0.0, 0.0, 0.0), pack(0.0, mass.y, 0.0, 0.0)
        member.z = pack(0.0, 0.0, mass.z + member.stiffening, 0.0)


@inline
def add_outer(block: Member | Coupling, column: Lanes, row: Lanes) -> None:
    block.x += row.x * column
    block.y += row.y * column
    block.z += row.z * column


@inline
def is_full(sim: Sim) -> bool:
    """Only long rows that have joined up within the tick could fill in so much."""
    return sim.couplings.count + 1 >= sim.couplings.needed


@inline
def coupling(sim: Sim, member: Member, other: int) -> Coupling:
    index = member.first_coupling
    while index != NONE:
        if sim.couplings[index].other == other:
            return sim.couplings[index]
        index = sim.couplings[index].next
    block = sim.couplings[sim.couplings.count]
    block.x = block.y = block.z = 0.0
    if is_full(sim):
        return block
    block.other, block.next, member.first_coupling = (
        other,
        member.first_coupling,
        sim.couplings.count,
    )
    sim.couplings.count += 1
    return block


@inline
def add_row(sim: Sim, row: DirectRow) -> None:
    """As a stiff spring on the velocities."""
    at_a, at_b, count = row.at_a, row.at_b, sim.workspace.count
    if row.kind == ANGLE:  # which touches one number of each block
        turn = pack(0.0, 0.0, row.stiffness, 0.0)
        sim.members[row.a].z += turn
        sim.members[row.b].z += turn
        if max(row.a, row.b) < count:
            coupling(sim, sim.members[max(row.a, row.b)], min(row.a, row.b)).z -= turn
        return
    add_outer(sim.members[row.a], row.stiffness * at_a, at_a)
    add_outer(sim.members[row.b], row.stiffness * at_b, at_b)
    if row.a < row.b < count:
        add_outer(coupling(sim, sim.members[row.b], row.a), -row.stiffness * at_a, at_b)
    elif row.b < row.a < count:
        add_outer(coupling(sim, sim.members[row.a], row.b), -row.stiffness * at_b, at_a)


@inline
def _factor_block(member: Member) -> None:
    """An explicit inverse would lose the masses beside the stiffness."""
    x, y, z = member.x, member.y, member.z
    first = 1 / x.x
    yx, zx = x.y * first, x.z * first
    second = 1 / larger(y.y - yx * x.y, _ROUNDING * y.y)
    rest = y.z - zx * x.y
    third = 1 / larger(z.z - zx * x.z - rest * second * rest, _ROUNDING * z.z)
    member.lower, member.pivots = pack(yx, zx, rest * second, 0.0), pack(first, second, third, 0.0)


@inline
def _eliminate(target: Member | Coupling, rows: Coupling, columns: Coupling, pivots: Lanes) -> None:
    add_outer(target, -pivots.x * rows.x, columns.x)
    add_outer(target, -pivots.y * rows.y, columns.y)
    add_outer(target, -pivots.z * rows.z, columns.z)


@kernel
def factor(sim: Sim) -> None:
    for index in range(sim.workspace.count - 1, -1, -1):
        member = sim.members[index]
        _factor_block(member)
        lower, pivots, at = member.lower, member.pivots, member.first_coupling
        while at != NONE:
            block = sim.couplings[at]
            block.y -= lower.x * block.x
            block.z -= lower.y * block.x + lower.z * block.y
            _eliminate(sim.members[block.other], block, block, pivots)
            before = member.first_coupling
            while before != at:
                seen = sim.couplings[before]
                early, late = (block, seen) if block.other < seen.other else (seen, block)
                _eliminate(coupling(sim, sim.members[late.other], early.other), early, late, pivots)
                before = seen.next
            at = block.next


@kernel
def substitute(sim: Sim) -> None:
    """Turn each member's `change` from an impulse into the velocity that it makes."""
    members, count = sim.members, sim.workspace.count
    for index in range(count - 1, -1, -1):
        member = members[index]
        given, lower, at = member.change, member.lower, member.first_coupling
        y = given.y - lower.x * given.x
        member.change = scaled = member.pivots * pack(
            given.x, y, given.z - lower.y * given.x - lower.z * y, 0.0
        )
        while at != NONE:
            block = sim.couplings[at]
            members[block.other].change -= (
                scaled.x * block.x + scaled.y * block.y + scaled.z * block.z
            )
            at = block.next
    for index in range(count):
        member = members[index]
        found, lower, at = member.change, member.lower, member.first_coupling
        while at != NONE:
            block = sim.couplings[at]
            other, at = members[block.other].change, block.next
            x, y, z = (
                lane_sum(block.x * other),
                lane_sum(block.y * other),
                lane_sum(block.z * other),
            )
            found -= member.pivots * pack(x, y, z, 0.0)
        y = found.y - lower.z * found.z
        member.change = pack(found.x - lower.x * y - lower.y * found.z, y, found.z, 0.0)
    for index in range(count, members.count):
        members[index].change = 0.0
