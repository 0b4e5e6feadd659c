"""Each grain remembers the forces on its contacts, since the list of pairs does not last."""

from tumble._engine.types.particles import ContactHistory
from tumble._jit.compile import inline
from tumble._jit.lanes import SINGLES
from tumble._jit.rows import lane


@inline
def _place(history: ContactHistory, other: int) -> int:
    """Its own, or else the first that is free, or else the last. No branch could be foreseen."""
    place = SINGLES - 1
    for index in range(SINGLES - 2, -1, -1):
        known = lane(history, index).other
        place = index if (known == other) | (known == 0) else place
    return place


@inline
def recall(history: ContactHistory, other: int) -> tuple[float, float, float]:
    """The normal force, the friction and the rolling torque."""
    remembered = lane(history, _place(history, other))
    known = 1.0 * (remembered.other == other)
    return known * remembered.normal, known * remembered.friction, known * remembered.rolling


@inline
def remember(
    history: ContactHistory, other: int, normal: float, friction: float, rolling: float
) -> None:
    """A disc touches at most six as large. Any past eight start each solve from nothing."""
    remembered = lane(history, _place(history, other))
    if (remembered.other == 0) | (remembered.other == other):
        remembered.other, remembered.normal = other, normal
        remembered.friction, remembered.rolling = friction, rolling


@inline
def forget(history: ContactHistory) -> None:
    for index in range(SINGLES):
        lane(history, index).other = 0
