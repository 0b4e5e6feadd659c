"""Light knots on rods, ropes or strings can whip far faster than the weights that they bear.

One whose swing changes within a substep is left stretching, and stopping that takes energy.
"""

from tumble._engine.direct.active_set import rate_of
from tumble._engine.direct.linkages import work_at_stake_in_strings
from tumble._engine.direct.rows import is_rope
from tumble._engine.plane import extent
from tumble._engine.policy import shows_in_energy
from tumble._engine.runtime.parts import MECHANISMS
from tumble._engine.types.direct import STIFFENING, UNILATERAL
from tumble._engine.types.sim import Sim
from tumble._jit.lanes import larger
from tumble._jit.parts import part_of


@part_of(MECHANISMS)
def is_whipping(sim: Sim, substep: float) -> bool:
    """Whether the solved substep is too long for that."""
    if sim.workspace.yields:
        return False
    work = work_at_stake_in_strings(sim) if sim.sums.count else 0.0
    for index in range(1, sim.workspace.joint_rows):
        across, along = sim.rows[index], sim.rows[index - 1]
        if across.role == STIFFENING and along.role <= UNILATERAL and along.impulse:
            start = rate_of(across, sim.members[across.a].start, sim.members[across.b].start)
            turn = substep * across.rate / larger(extent(along.gap), along.size)
            work += abs(along.impulse * turn * (across.rate - start))
    return shows_in_energy(sim, work)


@part_of(MECHANISMS)
def lost_in_taut_ropes(sim: Sim) -> float:
    """As they ring, which shorter substeps would cure. It is no landing."""
    lost = 0.0
    for index in range(sim.workspace.joint_rows):
        row = sim.rows[index]
        if is_rope(row) and row.start_rate > -0.03 * sim.workspace.speed:
            lost -= row.impulse * row.rate
    return lost
