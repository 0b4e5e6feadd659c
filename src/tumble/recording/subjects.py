"""What a body looks like, apart from where it is."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["dynamic", "static", "kinematic"]
SLIDING = ("slider", "wheel")
"""The kinds of joint that run along a rail."""


@dataclass(frozen=True, eq=False)
class Outline:
    """One shape in its body's frame, whose origin is the centre of mass.

    `points` is (n, 2): the centre of a circle, the two end centres of a capsule, the corners of a
    polygon (anticlockwise, perhaps concave), the joints of a chain (a closed one repeats its
    first), or one point on the level surface of the ground.
    """

    form: Literal["circle", "capsule", "polygon", "chain", "ground"]
    points: NDArray[np.float64]
    radius: float = 0.0


@dataclass(frozen=True, eq=False)
class Reshape:
    """The outlines that a body has from a row on, about its centre of mass then."""

    row: int
    outlines: tuple[Outline, ...]


@dataclass(frozen=True, eq=False)
class Subject:
    """What a recording keeps about a body besides its motion."""

    label: str
    """The body's name, or one such as `box#12`. Unique within a recording."""
    named: bool
    kind: Kind
    outlines: tuple[Outline, ...]
    mass: float
    color: str | None = None
    sensor: bool = False
    """Whether all of its shapes are sensors."""
    inertia: float | None = None
    """About the centre of mass, where it is known."""
    reshapes: tuple[Reshape, ...] = ()
    """What became of `outlines` during the run, in order."""
    parts: tuple[str, ...] = ()
    """Of a compound, in the order that they came: names, or labels such as `box#2`.

    One that had gone before the run is empty.
    """

    def at(self, row: int) -> "Subject":
        """With the outlines that it had in a row."""
        last = next((one for one in reversed(self.reshapes) if one.row <= row), None)
        return replace(self, outlines=last.outlines, reshapes=()) if last else self


@dataclass(frozen=True, eq=False)
class Pulley:
    """A wheel or an eyelet that a string passes."""

    body: int | None
    """An index into the recording's subjects, or None for the fixed world."""
    centre: NDArray[np.float64]
    """In that body's frame."""
    radius: float
    """Above 0 if the string goes round it anticlockwise on its way from `a` to `b`."""


@dataclass(frozen=True, eq=False)
class Tie:
    """What a recording keeps about a joint, which holds from the time `start` until `end`."""

    kind: str
    a: int | None
    """An index into the recording's subjects, or None for the fixed world."""
    b: int | None
    """Likewise. Only a string may end on the fixed world."""
    anchors: NDArray[np.float64]
    """(2, 2): on `a` and on `b`, each in its body's frame."""
    start: float
    end: float
    over: tuple[Pulley, ...] = ()
    drums: tuple[float, float] = (0.0, 0.0)
    """The radii, signed as a pulley's, on which a string is wound about each anchor."""
