"""The energy of a world."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Joules = TypeVar("Joules", float, NDArray[np.float64])


@dataclass(frozen=True)
class Energy(Generic[Joules]):
    """Joules held by the dynamic bodies: numbers for a world, arrays for a recording."""

    kinetic: Joules
    """Of travel and of spin."""
    potential: Joules
    """Of height, measured from the origin."""

    @property
    def total(self) -> Joules:
        return self.kinetic + self.potential
