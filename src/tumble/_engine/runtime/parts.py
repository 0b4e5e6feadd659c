"""The parts of the step that a world compiles only if it uses them.

Those that share kernels stand side by side, and the first share the most with the step itself.
"""

from tumble._engine.types.direct import FEW_BODIES
from tumble._engine.types.sim import Sim
from tumble._engine.types.singles import FEWEST_BODIES, IN_SINGLES
from tumble._jit.compile import inline
from tumble._jit.parts import Part, lacking

PARTS = Part.every

DIRECT = Part("direct")
"""The direct solver. Every world loads it, but another core can compile it."""

SURFACES = Part("surfaces")
"""Static friction, rules for pairs, and sticky bodies."""

SEAMS = Part("seams")
"""Surfaces that are made of several shapes."""

TRACKS = Part("tracks")
"""Arcs, curves and beads."""

TRACK_QUERIES = Part("track_queries")
"""No step needs it, so a query loads it."""

MECHANISMS = Part("mechanisms")
"""Joints, outside the vector solver."""

LINKAGES = Part("linkages")
"""Strings and gears."""

FLOOR = Part("floor")
"""Floor friction and angular damping."""

RAMPS = Part("ramps")
"""The acceleration of kinematic bodies."""

WATER, MUTUAL_GRAVITY = Part("water"), Part("mutual_gravity")
"""The energy needs these even before a step, so Python loads them as soon as a world has either."""

PILES = Part("piles")
"""The vector solver."""
JOINTS = Part("joints")
"""And its share for joints."""
CROWDS = Part("crowds", IN_SINGLES)
CROWDED_JOINTS = Part("crowded_joints", IN_SINGLES)
SAND = Part("sand")

CURVES = Part("curves")
"""Flight under quadratic drag or attractors."""


def load_parts(bits: int) -> None:
    for bit, part in enumerate(PARTS):
        if bits >> bit & 1:
            part.load()


@inline
def missing_parts(sim: Sim) -> int:
    """A bit for each of PARTS that this world needs and lacks."""
    jointed, large = sim.constraints.count > 0, sim.bodies.count > FEWEST_BODIES
    sandy = sim.grains.count > 0 or sim.bed.edited or sim.bed.active
    piled = sandy or sim.bodies.count > FEW_BODIES + 1
    return (
        lacking(DIRECT, True)
        | lacking(SURFACES, sim.has_special_surfaces)
        | lacking(SEAMS, sim.has_seams)
        | lacking(TRACKS, sim.has_tracks)
        | lacking(MECHANISMS, jointed or sim.has_sticky)
        | lacking(LINKAGES, sim.has_linkages)
        | lacking(FLOOR, sim.has_floor)
        | lacking(RAMPS, sim.has_kinematic)
        | lacking(PILES, piled)
        | lacking(JOINTS, piled and jointed)
        | lacking(CROWDS, large)
        | lacking(CROWDED_JOINTS, large and jointed)
        | lacking(SAND, sandy)
        | lacking(CURVES, sim.has_quadratic_drag or sim.attractors.count > 0)
    )
