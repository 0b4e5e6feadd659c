"""The contact update, for bodies and grains, on plain floats or on lanes of either precision."""

from typing import Any

from tumble._jit.compile import inline
from tumble._jit.lanes import at_least, at_most, larger, multiply_add

Number = Any
"""A float, or lanes."""


@inline
def contact_bias(gap: Number, per_substep: float, bias_rate: float, push_speed: Number) -> Number:
    """An open gap may close within the substep, and an overlap is eased apart."""
    return at_least(at_least(per_substep * gap, bias_rate * gap), -push_speed)


@inline
def normal_impulse(old: Number, mass: Number, parting: Number, mass_scale: float) -> Number:
    """Stop the closing, but never pull. A mass scale under 1 yields like a damped spring."""
    return larger(mass_scale * multiply_add(-parting, mass, old), 0.0)


@inline
def resisting_impulse(old: Number, mass: Number, slip: Number, limit: Number) -> Number:
    """Stop sliding or rolling, as far as Coulomb's law allows."""
    return at_least(at_most(multiply_add(-slip, mass, old), limit), -limit)
