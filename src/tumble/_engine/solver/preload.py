"""A joint's force does not jump when its stiffness does: a preload makes up the difference.

A soft joint bears a load only by opening. One that came closed from the direct solver would drop
what it bears, and catch it with twice the force. One that was made stiffer would fling it.
"""

from tumble._engine.constraints.joint import response
from tumble._engine.dynamics.handover import island_between
from tumble._engine.plane import dot, length
from tumble._engine.policy import bears_lasting_loads
from tumble._engine.types.data import ANGLE, POINT, Constraint
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller, vec

PRESTRESSED = 1e-300  # a compliance as good as rigid
_FADING_TICKS = 32  # long beside the ringing of a structure
_WIDEST = 0.05  # sizes or radians of gap that one may stand in for
_SPENT = 1e-2  # of the load


@inline
def needs_preload(joint: Constraint, compliance: float) -> bool:
    return joint.preloaded | (joint.compliance != compliance)


@inline
def _carried_over(sim: Sim, joint: Constraint, preload: Vec, compliance: float) -> Vec:
    """Less what may come of a blow, which would hold the joint open once that had passed."""
    a, b = sim.bodies[joint.a], sim.bodies[joint.b]
    if not bears_lasting_loads(island_between(sim, a, b)):
        kept = (
            1.0 if joint.compliance == PRESTRESSED else smaller(joint.compliance / compliance, 1.0)
        )
        preload = (kept * joint.preloaded) * joint.preload  # so it stands in for no wider a gap
    give = a.inverse_mass + b.inverse_mass if joint.kind == POINT else response(joint, a, b)
    widest = _WIDEST * (1.0 if joint.kind == ANGLE else smaller(a.size, b.size))
    return preload * smaller(widest / (compliance * give * length(preload) + 1e-300), 1.0)


@kernel
def follow_preload(sim: Sim, joint: Constraint, load: Vec, compliance: float) -> Vec:
    """For this tick. What the load does not call for fades, since it would itself hold a gap."""
    preload = joint.preload if joint.preloaded else vec(0.0, 0.0)
    if 0 <= joint.compliance != compliance:
        preload = load - (joint.compliance / compliance) * (load - preload)
        preload = _carried_over(sim, joint, preload, compliance)
    own = dot(preload, preload)
    joint.compliance, joint.preloaded = compliance, own > _SPENT**2 * dot(load, load)
    if not joint.preloaded:
        return vec(0.0, 0.0)
    unwanted = smaller(larger(1 - dot(load, preload) / own, 0.0), 1.0)
    joint.preload = (1 - unwanted * sim.tick / (_FADING_TICKS * sim.smoothed_dt)) * preload
    return joint.preload
