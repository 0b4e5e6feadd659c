"""In a braced frame, joints can load each other with any forces that balance.

Rigid rows that disagree in the least build up such forces, enormous ones, and then keep them. They
move nothing, so they are taken out: what is left is shared as among equally stiff members.
"""

from tumble._engine.direct.active_set import rate_of
from tumble._engine.direct.matrix import add_row, factor, start_matrix, substitute
from tumble._engine.direct.rows import is_rope
from tumble._engine.runtime.parts import MECHANISMS
from tumble._engine.types.direct import BILATERAL, DirectRow
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, smaller
from tumble._jit.parts import part_of

_REFINEMENTS, _SLACKENINGS = 3, 4
_NOW_AND_THEN = 16  # ticks, for what creeps in


@inline
def drop_self_stress(sim: Sim, substep: float) -> None:
    """From the solved rows' impulses. It uses up the matrix."""
    if sim.workspace.has_loops and not sim.sums.count:
        _drop_self_stress(sim, substep)


@inline
def _is_taut_rope(row: DirectRow) -> bool:
    return is_rope(row) and row.impulse > 0


@inline
def _shares(row: DirectRow) -> bool:
    return row.role == BILATERAL or _is_taut_rope(row)


@inline
def _has_changed(sim: Sim, substep: float) -> bool:
    change = most = 0.0
    for index in range(sim.workspace.joint_rows):
        row = sim.rows[index]
        if _shares(row):
            load = sim.constraints[row.source].load
            before = substep * (load.y if row.part else load.x)
            change, most = larger(change, abs(row.impulse - before)), larger(most, abs(before))
    return change > 0.05 * most


@part_of(MECHANISMS)
def _drop_self_stress(sim: Sim, substep: float) -> None:
    if sim.ticks % _NOW_AND_THEN and not _has_changed(sim, substep):
        return
    for _ in range(_SLACKENINGS):
        _find_least_impulses(sim)
        if _bears_a_load(sim, substep) or _approach_least_impulses(sim):
            return


@inline
def _find_least_impulses(sim: Sim) -> None:
    """That do the same to the bodies. Each is left in its row's `wish`."""
    members, count = sim.members, sim.workspace.joint_rows
    for member in members:
        member.stiffening = 0.0
    start_matrix(sim)
    for index in range(count):
        row = sim.rows[index]
        row.wish = 0.0 if _shares(row) else row.impulse
        if _shares(row):
            add_row(sim, row)
    factor(sim)
    sim.workspace.factored = False
    for _ in range(_REFINEMENTS):
        for member in members:
            member.change = 0.0
        for index in range(count):
            row = sim.rows[index]
            members[row.a].change -= (row.impulse - row.wish) * row.at_a
            members[row.b].change += (row.impulse - row.wish) * row.at_b
        substitute(sim)
        for index in range(count):
            row = sim.rows[index]
            if _shares(row):
                stretch = rate_of(row, members[row.a].change, members[row.b].change)
                row.wish += row.stiffness * stretch


@inline
def _bears_a_load(sim: Sim, substep: float) -> bool:
    """Whether what would be taken out does, as the tension along a nearly straight deck does."""
    unborne, scale = 0.0, substep * sim.workspace.loads
    for place in range(sim.workspace.count):
        push = sim.members[place].mass * sim.members[place].change
        unborne += abs(push.x) + abs(push.y)
    for index in range(sim.workspace.joint_rows):
        scale = larger(scale, abs(sim.rows[index].wish - sim.rows[index].impulse))
    return unborne > sim.tolerance * scale


@inline
def _approach_least_impulses(sim: Sim) -> bool:
    """Until a rope goes slack, since it cannot push. Says whether none did."""
    share = 1.0
    for index in range(sim.workspace.joint_rows):
        row = sim.rows[index]
        if _is_taut_rope(row) and row.wish < 0:
            share = smaller(share, row.impulse / (row.impulse - row.wish))
    for index in range(sim.workspace.joint_rows):
        row = sim.rows[index]
        impulse = row.impulse + share * (row.wish - row.impulse)
        row.impulse = 0.0 if _is_taut_rope(row) and impulse < 1e-9 * row.impulse else impulse
    return share == 1
