"""Give the soft joints of a new mechanism the loads that rigid ones would bear, before it moves.

It would otherwise drop into its sag, and its joints would catch it with twice its weight. The
solver takes substeps so short that nothing moves, and keeps only the forces. By Gauss's principle
the right ones leave the least mass × acceleration², so the bodies are stopped whenever that rises
(Cundall's kinetic damping).
"""

import math

from tumble._engine.constraints.linkage import mass_lanes
from tumble._engine.dynamics.handover import island_of, island_with
from tumble._engine.dynamics.islands import drop_other_refs
from tumble._engine.joint_graph import can_break
from tumble._engine.policy import affords_prestress, is_narrow_girder, may_be_new
from tumble._engine.runtime.parts import JOINTS
from tumble._engine.solver import axis_constraints, point_constraints
from tumble._engine.solver.preload import PRESTRESSED
from tumble._engine.types.data import DYNAMIC, LINK, MOTOR
from tumble._engine.types.scratch import ONE_POINT, TWO_POINTS
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import Block
from tumble._jit.compile import inline
from tumble._jit.lanes import lane_sum, larger, pack
from tumble._jit.memory import clear
from tumble._jit.parts import part_of
from tumble._jit.rows import append

SHORTENING = 4096  # of a substep
_LEAST_GAIN, _MOST_ROUNDS = 1e-4, 4096


@part_of(JOINTS)
def single_out_new(sim: Sim, groups: int) -> int:
    """If any islands need a prestress, leave the solver only those. Returns the groups in use."""
    if not _count_new_joints(sim):
        return groups
    chosen = False
    for slot in range(sim.islands.count):
        island = sim.islands[slot]
        is_new = 2 * island.new_joints > island.links
        island.new_joints *= is_new and (affords_prestress(island) or is_narrow_girder(sim, island))
        chosen |= island.new_joints > 0
    if not chosen:
        return groups
    _leave_out_others(sim)
    sim.prestressing = True
    return 1  # the first alone


@inline
def _count_new_joints(sim: Sim) -> bool:
    found = False
    for slot in range(sim.islands.count):
        found |= sim.islands[slot].parent == slot and may_be_new(sim.islands[slot])
    for index in range(sim.solved.count if found else 0):
        ref = sim.refs[sim.solved[index]]
        island = island_of(sim, ref)
        if may_be_new(island) and not ONE_POINT <= ref.kind <= TWO_POINTS:
            joint = sim.constraints[ref.source]
            island.new_joints += joint.compliance <= 0 and joint.load.x == joint.load.y == 0
            island.new_joints -= island.refs * (joint.role == LINK)  # its gap would be a load
            island.brittle |= can_break(joint)
    return found


@inline
def _leave_out_others(sim: Sim) -> None:
    """And sand. The rest make up the first substep group.

    A girder bends too slowly for its substeps, so the direct solver is to give it a start.
    """
    group = sim.substep_groups[0]
    clear(group)
    group.needs_doubles, sim.direct_islands.count = True, 0
    for slot in range(sim.islands.count):
        island = sim.islands[slot]
        island.refs, island.substep_group = island.refs * (island.new_joints > 0), 0
        if island.refs and is_narrow_girder(sim, island):
            append(sim.direct_islands, sim.awake[slot])
            sim.in_rows += island.bodies
        if island.refs:
            group.bodies, group.refs = group.bodies + island.bodies, group.refs + island.refs
    drop_other_refs(sim)


@inline
def _start(sim: Sim, block: Block) -> None:
    """Gaps that the user left are no load."""
    point_constraints.overlook_gaps(block)
    axis_constraints.overlook_gaps(block)
    for batch in block.batches:
        batch.gap1 = batch.start_gap1 = larger(batch.start_gap1, 0.0)
        batch.gap2 = batch.start_gap2 = larger(batch.start_gap2, 0.0)
    block.timing.substeps, sim.prestress.checked_at, sim.prestress.checked = 2, 0, math.inf


@part_of(JOINTS)
def prestress_goes_on(sim: Sim, block: Block) -> bool:
    """Before each round of substeps."""
    state, now = sim.prestress, _constraint(sim, block)
    rounds = block.done // block.timing.substeps
    if rounds == 0:
        _start(sim, block)
        state.first = now
    if rounds == 0 or now > state.last:
        _stop(block)
        state.last = math.inf
    else:
        state.last = now
    if 4 * rounds < 5 * state.checked_at + 16:
        return True
    gain, state.checked, state.checked_at = state.checked - now, now, rounds
    return abs(gain) > _LEAST_GAIN * state.first and rounds < _MOST_ROUNDS


@inline
def _constraint(sim: Sim, block: Block) -> float:
    """Gauss's, of the bodies' kicks. A light island counts as much as a heavy one."""
    total = 0.0
    for index in range(1, block.bodies.count):
        body, solved = sim.bodies[block.body_refs[index].body], block.bodies[index]
        if body.kind == DYNAMIC:
            kick = solved.kick + (solved.velocity - solved.coasting)
            total += lane_sum(mass_lanes(body) * kick * kick) / island_with(sim, body).mass
    return total


@inline
def _stop(block: Block) -> None:
    for solved in block.bodies:
        solved.kick += solved.velocity - solved.coasting
        solved.velocity = solved.coasting = pack(0.0, 0.0, 0.0, 0.0)


@part_of(JOINTS)
def keep_prestress(sim: Sim) -> None:
    for place in sim.solved:
        ref = sim.refs[place]
        if not ONE_POINT <= ref.kind <= TWO_POINTS:
            joint = sim.constraints[ref.source]
            joint.preload, joint.preloaded = joint.load, joint.role < MOTOR
            joint.compliance = PRESTRESSED
