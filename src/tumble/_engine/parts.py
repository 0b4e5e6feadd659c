"""The parts of the step that a world compiles only if it uses them."""

from tumble._engine.solver.singles import FEWEST_BODIES, IN_SINGLES
from tumble._engine.state import State
from tumble._jit.compile import inline
from tumble._jit.parts import Part

CURVES = Part("curves")
"""Flight under quadratic drag or attractors."""
JOINTS = Part("joints")
SAND = Part("sand")
CROWDS = Part("crowds", IN_SINGLES)
CROWDED_JOINTS = Part("crowded_joints", IN_SINGLES)
PARTS = CURVES, JOINTS, SAND, CROWDS, CROWDED_JOINTS

_has_curves, _has_joints, _has_sand, _has_crowds, _has_crowded_joints = (
    part.is_loaded for part in PARTS
)


@inline
def missing_part(state: State) -> int:
    """The place in PARTS of one that this world needs and lacks, or -1."""
    if (state.has_quadratic_drag or state.attractors.count) and not _has_curves():
        return 0
    if state.constraints.count and not _has_joints():
        return 1
    if (state.grains.count or state.bed.edited or state.bed.active) and not _has_sand():
        return 2
    if state.bodies.count > FEWEST_BODIES and not _has_crowds():
        return 3
    if state.bodies.count > FEWEST_BODIES and state.constraints.count and not _has_crowded_joints():
        return 4
    return -1
