"""A light body with many joints, as the hub of a paddle wheel, where it is the vector solver's.

Solved one after another, each joint would pass its body's velocity to the next, through the hub,
and they would fly apart. So they share the hub's mass, as contacts do a pallet's.
"""

from tumble._engine.plane import dot
from tumble._engine.types.data import ANGLE, Body, Constraint
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec

MOST_HOLDS = 8  # of a body that is no hub, as in a lattice


@inline
def _give(joint: Constraint, body: Body, anchor: Vec) -> float:
    if joint.kind == ANGLE:
        return body.inverse_inertia
    return body.inverse_mass + body.inverse_inertia * dot(anchor, anchor)


@inline
def _split(body: Body) -> float:
    """Into half as many parts as it has hinges, which is as much as stays stable."""
    return 0.25 * body.holds if body.holds > MOST_HOLDS else 1.0


@kernel
def share_at_hubs(joint: Constraint, a: Body, b: Body) -> float:
    """Of its impulse, which the joint takes in a pass. It is that much softer too."""
    at_a, at_b = _give(joint, a, joint.anchor_a), _give(joint, b, joint.anchor_b)
    shared = at_a * _split(a) + at_b * _split(b)
    return (at_a + at_b) / shared if shared else 1.0
