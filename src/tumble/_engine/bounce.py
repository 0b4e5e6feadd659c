"""When two bodies that meet bounce, and when they come to rest."""

from tumble._engine.plane import dot, left
from tumble._engine.state import Body, State
from tumble._engine.tolerances import EXACT, TOUCH
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, larger


@inline
def closing_speed(a: Body, b: Body, point: Vec, normal: Vec) -> float:
    at_a = a.velocity + a.angular_velocity * left(point - a.position)
    at_b = b.velocity + b.angular_velocity * left(point - b.position)
    return dot(at_a - at_b, normal)


@inline
def pressing(a: Body, b: Body, normal: Vec) -> float:
    """The acceleration that would bring the two back together."""
    return larger(dot(a.trend - b.trend, normal), 0.0)


@inline
def hops(state: State, speed_squared: float, pressed: float, size: float) -> bool:
    """Whether parting at this speed opens a gap. With nothing to close it again, any speed does."""
    return speed_squared > 2 * pressed * TOUCH * size + (EXACT * size / state.pace) ** 2
