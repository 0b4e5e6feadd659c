"""A body's mass and drag, as the engine's records hold them."""

from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tumble._checks import POSITIVE, Each, Floats, Range, derived, number_each
from tumble.air.drag import Curve, Drag, SphereDrag, force_of, sphere_volume

# Squares and inverses of these must not overflow.
LEAST, MOST = 1e-100, 1e100
SANE = Range(lambda x: (x > LEAST) & (x < MOST), "values that keep it from 1e-100 to 1e100")
WEIGHT = replace(POSITIVE, advice="For what must not move, use kind='static'.")
"""Of a mass or a density. Other engines take 0, or infinity, to mean static."""
INERTIA = replace(POSITIVE, advice="For what must not turn, use fixed_rotation=True.")


def mass_fields(mass: Each, inertia: Each) -> dict[str, Each]:
    mass, inertia = derived("mass", mass, SANE), derived("inertia", inertia, SANE)
    return {
        "mass": mass,
        "inertia": inertia,
        "inverse_mass": 1 / mass,
        "inverse_inertia": 1 / inertia,
    }


def drag_fields(
    drag: object, radius: Floats | None, mass: Floats, depth: float | None
) -> tuple[dict[str, Floats], Curve]:
    """`radius` is None except for circles, and `depth` unless a density gave the mass."""
    force = force_of(drag, radius)
    mass = mass * sphere_factor(drag, radius, depth)
    fields = {
        "linear_drag": number_each("drag", force.linear, len(mass)) / mass,
        "quadratic_drag": number_each("drag", force.quadratic, len(mass))
        / (1 if force.per_mass else mass),
        "reynolds": number_each("drag", force.reynolds, len(mass)),
        "buoyancy": force.displaced / mass,
        "lift": number_each("drag", force.lift, len(mass)) / mass * (radius is not None),
    }
    return fields, force.curve


def sphere_factor(drag: object, radius: Floats | None, depth: float | None) -> Floats:
    """The mass that drag acts on, over the body's: a disc flies as a sphere of its density."""
    if isinstance(drag, SphereDrag) and radius is not None and depth is not None:
        return sphere_volume(radius) / (np.pi * radius**2 * depth)
    return np.ones(1)


class Air(NamedTuple):
    """What `drag_fields` takes from a law for one body, apart from its mass."""

    numbers: tuple[Any, ...]
    """As the kernel `set_drag` takes them."""
    curve: Curve


@lru_cache(256)
def air_of(drag: object, radius: float | None) -> Air:
    force = force_of(drag, radii := None if radius is None else np.array([radius]))
    given = *force[:4], force.lift * (radius is not None)
    linear, quadratic, reynolds, displaced, lift = (number_each("drag", x, 1).item() for x in given)
    sphere = 0.0, 0.0
    if isinstance(drag, SphereDrag) and radii is not None:
        sphere = sphere_volume(radii).item(), (np.pi * radii**2).item()
    return Air((linear, quadratic, force.per_mass, reynolds, displaced, lift, *sphere), force.curve)


def laws_for_each(drag: Drag | None, count: int) -> list[Any]:
    """A law with an array of coefficients is another law for each body."""
    arrays = {k: v for k, v in (vars(drag) if drag else {}).items() if isinstance(v, np.ndarray)}
    if not arrays:
        return [drag] * count
    laws = [copy(drag) for _ in range(count)]
    for name, values in arrays.items():
        for law, value in zip(laws, number_each("drag", values, count).tolist(), strict=True):
            vars(law)[name] = value
    return laws
