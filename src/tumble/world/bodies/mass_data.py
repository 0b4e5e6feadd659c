"""What a body weighs, or would if it were dynamic, and the parts that a compound is made of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tumble._checks import Point
from tumble.recording.subjects import Outline
from tumble.world.bodies import geometry


@dataclass(slots=True)
class MassData:
    """Copies of a world share these, so one is replaced and never changed."""

    mass: float
    inertia: float
    size: float
    fixed_rotation: bool = False
    centre: Point = (0.0, 0.0)
    """In the body's frame."""


@dataclass(frozen=True)
class PartEntry:
    number: int
    """That of its shapes: from 1, and never used again within its body."""
    name: str | None
    form: str
    color: str | None
    outlines: int
    """How many of the body's outlines are its own. They are in the order of the parts."""
    mass_data: MassData
    solid: bool
    """A sensor adds no mass, unless every part is one."""


def combined(parts: Sequence[MassData], fixed_rotation: bool = False) -> MassData:
    """By the parallel axis theorem. Walls have no mass, and so their common centre is unknown."""
    mass = sum(part.mass for part in parts)
    if not mass:
        return MassData(0.0, 0.0, math.inf)
    x, y = (sum(part.mass * part.centre[axis] for part in parts) / mass for axis in (0, 1))
    inertia = sum(part.inertia + part.mass * math.dist(part.centre, (x, y)) ** 2 for part in parts)
    return MassData(mass, inertia, min(part.size for part in parts), fixed_rotation, (x, y))


def weighed(outlines: Sequence[Outline], per_area: float) -> MassData:
    """Of solids of one density."""
    return combined([_weighed(outline, per_area) for outline in outlines])


def solid_area(outlines: Sequence[Outline], parts: Sequence[PartEntry]) -> float:
    solid = [part.solid for part in parts for _ in range(part.outlines)]
    return weighed([x for n, x in enumerate(outlines) if not any(solid) or solid[n]], 1.0).mass


def _weighed(outline: Outline, per_area: float) -> MassData:
    first, last = outline.points[[0, -1]].tolist()
    match outline.form:
        case "circle":
            shape = geometry.circles(first, float(outline.radius))
        case "capsule":
            shape = geometry.capsule(first, last, outline.radius)
        case "polygon":
            shape = geometry.polygon(outline.points)
        case _:
            return MassData(0.0, 0.0, math.inf)
    mass, (x, y) = float(per_area * shape.area), map(float, shape.centre)
    size = float(4 * shape.area / shape.perimeter)
    return MassData(mass, mass * float(shape.gyration), size, centre=(x, y))
