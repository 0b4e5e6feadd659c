"""A light body with many joints, as the hub of a paddle wheel, where it is the vector solver's.

Solved one after another, each joint would pass its body's velocity to the next, through the hub,
and they would fly apart. So they share the hub's mass, as contacts do a pallet's.
"""

from tumble._engine.plane import dot
from tumble._engine.types.data import ANGLE, POINT, Body, Constraint
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec

# Those of a body in a lattice, in hinges. A rod counts as half of one.
_MOST_HOLDS, _MOST_CLAIMS = 4.0, 2.6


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
def is_hub(body: Body) -> bool:
    return body.holds > _MOST_HOLDS or body.claims > _MOST_CLAIMS


@kernel
def note_hold(joint: Constraint, a: Body, b: Body, on_a: bool) -> None:
    body, claim = a if on_a else b, _claim_on_a(joint, a, b)
    hold = 1.0 if joint.kind == POINT else 0.5
    body.holds += hold
    body.claims += hold * (claim if on_a else 1 - claim)


@inline
def split_of(body: Body) -> float:
    """Into as many parts as it has hinges. With half as many, some wheels still fly apart."""
    return body.holds if is_hub(body) else 1.0


@kernel
def share_at_hubs(joint: Constraint, a: Body, b: Body) -> float:
    """Of its impulse, which the joint takes in a pass. It is that much softer too."""
    if a.kind != b.kind:  # the scenery passes nothing on
        return 1.0
    claim = _claim_on_a(joint, a, b)
    return 1 / (claim * split_of(a) + (1 - claim) * split_of(b))
