"""Each grain remembers the forces on its contacts, since the list of pairs does not last."""

from numba.cpython.unsafe.numbers import trailing_zeros

from tumble._engine.types.particles import ContactHistory
from tumble._jit.compile import inline
from tumble._jit.lanes import SINGLES
from tumble._jit.rows import lane
from tumble._jit.shuffles import lanes_holding


@inline
def _place(history: ContactHistory, other: int) -> int:
    """Its own, or else the first that is free, or else the last. No branch could be foreseen."""
    places = lanes_holding(history, "other", other) | lanes_holding(history, "other", 0)
    return int(trailing_zeros(places | 1 << (SINGLES - 1)))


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
