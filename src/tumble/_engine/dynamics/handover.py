"""An island that goes from the direct solver to the vector solver."""

from tumble._engine.plane import extent
from tumble._engine.policy import (
    substeps_at,
)
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import DYNAMIC, Body
from tumble._engine.types.scratch import (
    ANGLE_CONSTRAINT,
    ONE_POINT,
    TWO_POINTS,
    ConstraintRef,
    Island,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import smaller, vec
from tumble._jit.parts import part_of

_SPIKE = 0.02  # sizes that it would move them in a substep


@inline
def root_of(sim: Sim, ref: ConstraintRef) -> int:
    return sim.islands[max(ref.slot_a, ref.slot_b)].parent


@inline
def island_of(sim: Sim, ref: ConstraintRef) -> Island:
    return sim.islands[root_of(sim, ref)]


@inline
def island_with(sim: Sim, body: Body) -> Island:
    return sim.islands[sim.islands[body.slot].parent]


@inline
def island_between(sim: Sim, a: Body, b: Body) -> Island:
    """Of a joint's two bodies."""
    return island_with(sim, a if a.kind == DYNAMIC else b)


@inline
def _force_of(sim: Sim, ref: ConstraintRef, size: float) -> float:
    if ONE_POINT <= ref.kind <= TWO_POINTS:
        return sim.contacts[ref.source].force1 + sim.contacts[ref.source].force2
    joint = sim.constraints[ref.source]
    return (
        0.0 if joint.rides else extent(joint.load) / (size if ref.kind == ANGLE_CONSTRAINT else 1.0)
    )


@part_of(PILES)
def forget_spikes(sim: Sim) -> None:
    """Rigid rows can briefly bear forces that, as a warm start, would fling soft ones apart.

    They balance each other, so an island that has one forgets them all.
    """
    for place in sim.solved:
        ref = sim.refs[place]
        a, b = sim.bodies[ref.a], sim.bodies[ref.b]
        if a.direct or b.direct:
            island, size = island_of(sim, ref), smaller(a.size, b.size)
            most = _SPIKE * size * (substeps_at(island.substep_group) / sim.smoothed_dt) ** 2
            most = most / (a.inverse_mass + b.inverse_mass) + 2 * island.mass * sim.typical_gravity
            # On a floor, any force along a row would spring it.
            island.spiked |= _force_of(sim, ref, size) > most or island.grip_sum > 0
    for place in sim.solved:
        ref = sim.refs[place]
        if island_of(sim, ref).spiked and (sim.bodies[ref.a].direct or sim.bodies[ref.b].direct):
            if ONE_POINT <= ref.kind <= TWO_POINTS:
                contact = sim.contacts[ref.source]
                contact.force1 = contact.force2 = contact.friction_force = 0.0
            elif not sim.constraints[ref.source].rides:
                sim.constraints[ref.source].load = vec(0.0, 0.0)
