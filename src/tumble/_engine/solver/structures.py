"""The joints of a laden structure or a net close as fast as their loads need.

The usual push speed also bounds a joint's force, so a great load would pull it apart without end.
Other joints keep that bound: a limb that is crushed would be turned to and fro ever harder.
"""

from tumble._engine.constraints.coloring import lane_of
from tumble._engine.constraints.contact import Rows, inverse
from tumble._engine.dynamics.handover import island_between
from tumble._engine.policy import is_catching, is_stiffened_for_load
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import BatchRef, Block, Timing
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, smaller

_WIDEST_GAP = 0.05  # sizes, or radians


@inline
def _size_if_stiffened(sim: Sim, ref: BatchRef) -> float:
    a, b = sim.bodies[ref.a], sim.bodies[ref.b]
    island = island_between(sim, a, b)
    return smaller(a.size, b.size) * (is_stiffened_for_load(island) or is_catching(island))


@inline
def _bear(timing: Timing, row: Rows, kick: float, size: float) -> None:
    """A load that would add that speed in a substep, with room for it to grow."""
    gap = smaller(4 * timing.joint_compliance / timing.substep * kick, _WIDEST_GAP * size)
    row.push_speed = larger(row.push_speed, timing.joints.bias_rate * gap)


@inline
def bear_loads(sim: Sim, block: Block) -> None:
    for ref in block.point_refs:
        row = lane_of(block.point_batches, ref)
        x, y = abs(row.impulse_x) * inverse(row.mass_xx), abs(row.impulse_y) * inverse(row.mass_yy)
        _bear(block.timing, row, larger(x, y), _size_if_stiffened(sim, ref))
    for ref in block.axis_refs:
        axis, size = lane_of(block.axis_batches, ref), _size_if_stiffened(sim, ref)
        kick = abs(axis.impulse1) * inverse(axis.mass1)
        _bear(block.timing, axis, kick, 1.0 if axis.is_angle and size else size)
