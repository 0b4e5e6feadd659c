"""Drag laws: the force on a body from its velocity u relative to the wind."""

from dataclasses import dataclass

from tumble._checks import NOT_NEGATIVE, number


@dataclass(frozen=True)
class LinearDrag:
    """The force −b·u, with b in kg/s: slow motion through a viscous fluid."""

    b: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "b", number("b", self.b, NOT_NEGATIVE))
