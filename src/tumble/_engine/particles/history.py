"""Each grain remembers the forces on its contacts, since the list of pairs does not last."""

from tumble._engine.types.particles import Grips
from tumble._jit.compile import inline
from tumble._jit.lanes import SINGLES
from tumble._jit.rows import lane


@inline
def recall(grips: Grips, other: int) -> tuple[float, float, float]:
    """The normal force, the friction and the rolling torque."""
    for index in range(SINGLES):
        grip = lane(grips, index)
        if grip.other == other:
            return grip.normal, grip.friction, grip.rolling
        if grip.other == 0:
            break
    return 0.0, 0.0, 0.0


@inline
def remember(grips: Grips, other: int, normal: float, friction: float, rolling: float) -> None:
    """A disc touches at most six as large. Any past eight start each solve from nothing."""
    for index in range(SINGLES):
        grip = lane(grips, index)
        if grip.other == 0 and index + 1 < SINGLES:
            lane(grips, index + 1).other = 0
        if grip.other == 0 or grip.other == other:
            grip.other, grip.normal, grip.friction, grip.rolling = other, normal, friction, rolling
            return


@inline
def forget(grips: Grips) -> None:
    lane(grips, 0).other = 0
