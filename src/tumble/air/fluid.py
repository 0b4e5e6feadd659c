"""Fluids."""

from dataclasses import dataclass

from tumble._checks import POSITIVE, number, show
from tumble.errors import InputError


@dataclass(frozen=True)
class Fluid:
    """`density` in kg/m³ and dynamic `viscosity` in Pa·s."""

    density: float
    viscosity: float

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            object.__setattr__(self, name, number(name, value, POSITIVE))


AIR = Fluid(density=1.204, viscosity=1.81e-5)
"""At 20 °C and sea level."""
WATER = Fluid(density=998.2, viscosity=1.002e-3)
"""At 20 °C."""
FLUIDS = {"air": AIR, "water": WATER}


def check_fluid(fluid: object) -> Fluid:
    if not isinstance(fluid, Fluid):
        raise InputError(
            f"fluid is {show(fluid)}. Give tb.AIR, tb.WATER or tb.Fluid(density, viscosity)."
        )
    return fluid
