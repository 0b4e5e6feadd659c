"""The energy of a world, and where it has gone."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats

Joules = TypeVar("Joules", float, NDArray[np.float64])


@dataclass(frozen=True, repr=False)
class Energy(Generic[Joules]):
    """Joules: numbers for a world, and arrays for a recording.

    The first three are held now. The rest are sums since the world was made, each measured on its
    own, so that `total = added + work − lost + error`.
    """

    kinetic: Joules
    """Of travel and of spin."""
    potential: Joules
    """Of height above the origin, and of attractors."""
    spring: Joules
    added: Joules
    """Brought by new bodies, less what removed ones took away."""
    work: Joules
    """By forces, impulses, motors, moving scenery, and direct changes to the state."""
    drag: Joules
    friction: Joules
    """Sliding and rolling."""
    impacts: Joules
    """Also at joints' limits, and in ropes that snap taut."""
    damping: Joules
    """In springs."""

    def __repr__(self) -> str:
        def brief(joules: Joules) -> str:
            if isinstance(joules, np.ndarray):
                return f"{joules.flat[0]:.6g} → {joules.flat[-1]:.6g}"
            return f"{joules:.6g}"

        return f"Energy({', '.join(f'{name}={brief(x)}' for name, x in vars(self).items())})"

    @property
    def total(self) -> Joules:
        return self.kinetic + self.potential + self.spring

    @property
    def lost(self) -> Joules:
        return self.drag + self.friction + self.impacts + self.damping

    @property
    def error(self) -> Joules:
        """What is left over: the simulation's numerical error."""
        return self.total - (self.added + self.work - self.lost)


class BodyEnergy(NamedTuple, Generic[Joules]):
    """A body's own share of the ledger, in joules. It is 0 unless the body is dynamic."""

    translational: Joules
    """½mv²."""
    rotational: Joules
    """½Iω²."""
    potential: Joules
    """Of its height above the origin, of attractors, and of fields that state one."""

    @property
    def kinetic(self) -> Joules:
        return self.translational + self.rotational

    @property
    def total(self) -> Joules:
        return self.kinetic + self.potential


def kinetic_energies(mass: Floats, inertia: Floats, states: Floats) -> tuple[Floats, Floats]:
    """Translational and rotational. `states` ends in the six columns of a recording."""
    is_dynamic, spin = np.isfinite(mass), states[..., 5]
    squared = states[..., 3] ** 2 + states[..., 4] ** 2
    inertia = np.where(is_dynamic & (spin != 0), inertia, 0)
    return np.where(is_dynamic, mass, 0) * squared / 2, inertia * spin**2 / 2
