"""A junction: a light body with many joints, as in a paddle wheel, in the vector solver.

Solved one after another, each joint would pass its body's velocity to the next, through the
junction, and they would fly apart. So they share its mass, as contacts do a pallet's.
"""

from tumble._engine.plane import dot
from tumble._engine.types.data import ANGLE, EQUAL, POINT, SLIDE, TERM, Body, Constraint
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger

# A hinge is one hold, and a rod half of one. A body in a lattice has claims of 2.
_MOST_CLAIMS = 2.2
_MOST_HOLDS = 8.0  # whatever they claimed when they were made, since masses may change


@inline
def _give(joint: Constraint, body: Body, anchor: Vec) -> float:
    if joint.kind == ANGLE:
        return body.inverse_inertia
    return body.inverse_mass + body.inverse_inertia * dot(anchor, anchor)


@inline
def _claim_on_a(joint: Constraint, a: Body, b: Body) -> float:
    """The share of the joint's work that falls to that body."""
    at_a, at_b = _give(joint, a, joint.anchor_a), _give(joint, b, joint.anchor_b)
    return at_a / (at_a + at_b + 1e-300)


@inline
def is_junction(body: Body) -> bool:
    return body.holds > _MOST_HOLDS or body.claims > _MOST_CLAIMS


@kernel
def note_hold(joint: Constraint, a: Body, b: Body, on_a: bool) -> None:
    body, claim, hold = a if on_a else b, _claim_on_a(joint, a, b), 0.5
    claim = claim if on_a else 1 - claim
    if joint.kind == POINT or joint.kind == SLIDE:  # it may hold the angle too
        turning = body.inverse_inertia / (a.inverse_inertia + b.inverse_inertia + 1e-300)
        claim, hold = larger(claim, turning), 1.0 if joint.role == EQUAL else 0.5
    body.holds += hold
    body.claims += hold * claim * (a.kind == b.kind or joint.role == TERM)


@inline
def split_of(body: Body) -> float:
    """Into as many parts as it has hinges. With half as many, some wheels still fly apart."""
    return body.holds if is_junction(body) else 1.0


@kernel
def share_at_junctions(joint: Constraint, a: Body, b: Body) -> float:
    """Of its impulse, which the joint takes in a pass. It is that much softer too."""
    if a.kind != b.kind:  # the scenery passes nothing on
        return 1.0
    claim = _claim_on_a(joint, a, b)
    return 1 / (claim * split_of(a) + (1 - claim) * split_of(b))
