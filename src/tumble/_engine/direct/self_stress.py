"""In a braced frame, joints can load each other with any forces that balance.

Rigid rows that disagree in the least build up such forces, enormous ones, and then keep them. They
move nothing, so they are taken out: what is left is shared as among equally stiff members.
"""

from tumble._engine.direct.active_set import rate_of
from tumble._engine.direct.matrix import add_row, factor, start_matrix, substitute
from tumble._engine.runtime.parts import MECHANISMS
from tumble._engine.types.direct import BILATERAL
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import larger
from tumble._jit.parts import part_of

_REFINEMENTS = 3
_NOW_AND_THEN = 16  # ticks, for what creeps in


@inline
def drop_self_stress(sim: Sim, substep: float) -> None:
    """From the solved rows' impulses. It uses up the matrix."""
    if sim.workspace.has_loops and not sim.sums.count:
        _drop_self_stress(sim, substep)


@inline
def _has_changed(sim: Sim, substep: float) -> bool:
    most = before = 0.0
    for index in range(sim.workspace.joint_rows):
        row = sim.rows[index]
        if row.role == BILATERAL:
            load = sim.constraints[row.source].load
            most = larger(most, abs(row.impulse))
            before = larger(before, substep * abs(load.y if row.part else load.x))
    return abs(most - before) > 0.05 * before


@inline
def _bore_a_load(sim: Sim, substep: float) -> bool:
    """Whether what was taken out did, as the tension along a nearly straight deck does."""
    unborne, scale = 0.0, substep * sim.workspace.loads
    for place in range(sim.workspace.count):
        push = sim.members[place].mass * sim.members[place].change
        unborne += abs(push.x) + abs(push.y)
    for index in range(sim.workspace.joint_rows):
        row = sim.rows[index]
        scale = larger(scale, abs(row.wish - row.impulse) * (row.role == BILATERAL))
    return unborne > sim.tolerance * scale


@part_of(MECHANISMS)
def _drop_self_stress(sim: Sim, substep: float) -> None:
    if sim.ticks % _NOW_AND_THEN and not _has_changed(sim, substep):
        return
    members, count = sim.members, sim.workspace.joint_rows
    for member in members:
        member.stiffening = 0.0
    start_matrix(sim)
    for index in range(count):
        row = sim.rows[index]
        if row.role == BILATERAL:
            add_row(sim, row)
            row.wish, row.impulse = row.impulse, 0.0
    factor(sim)
    sim.workspace.factored = False
    for _ in range(_REFINEMENTS):
        for member in members:
            member.change = 0.0
        for index in range(count):
            row = sim.rows[index]
            if row.role == BILATERAL:
                members[row.a].change -= (row.wish - row.impulse) * row.at_a
                members[row.b].change += (row.wish - row.impulse) * row.at_b
        substitute(sim)
        for index in range(count):
            row = sim.rows[index]
            if row.role == BILATERAL:
                stretch = rate_of(row, members[row.a].change, members[row.b].change)
                row.impulse += row.stiffness * stretch
    if _bore_a_load(sim, substep):
        for index in range(count):
            row = sim.rows[index]
            row.impulse = row.wish if row.role == BILATERAL else row.impulse
