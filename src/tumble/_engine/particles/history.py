"""Each grain remembers the forces on its contacts, since the list of pairs does not last."""

from tumble._engine.types.particles import ContactHistory
from tumble._jit.compile import inline
from tumble._jit.lanes import SINGLES
from tumble._jit.rows import lane


@inline
def recall(history: ContactHistory, other: int) -> tuple[float, float, float]:
    """The normal force, the friction and the rolling torque."""
    for index in range(SINGLES):
        remembered = lane(history, index)
        if remembered.other == other:
            return remembered.normal, remembered.friction, remembered.rolling
        if remembered.other == 0:
            break
    return 0.0, 0.0, 0.0


@inline
def remember(
    history: ContactHistory, other: int, normal: float, friction: float, rolling: float
) -> None:
    """A disc touches at most six as large. Any past eight start each solve from nothing."""
    for index in range(SINGLES):
        remembered = lane(history, index)
        if remembered.other == 0 and index + 1 < SINGLES:
            lane(history, index + 1).other = 0
        if remembered.other == 0 or remembered.other == other:
            remembered.other, remembered.normal, remembered.friction, remembered.rolling = (
                other,
                normal,
                friction,
                rolling,
            )
            return


@inline
def forget(history: ContactHistory) -> None:
    lane(history, 0).other = 0
