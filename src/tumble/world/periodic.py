"""What a world with joined edges can hold."""

import numpy as np

from tumble._checks import LENGTH, pair, show
from tumble.errors import InputError
from tumble.world.bodies.geometry import Geometry

Wrap = tuple[float, float]

_LEAST_GRAINS = 4  # across, so that no grain touches another on both sides


def checked_wrap(value: object) -> Wrap:
    left, right = pair("wrap_x", value).tolist()
    if not LENGTH.holds(right - left):
        raise InputError(
            f"wrap_x is {show(value)}. Give (left, right), with right 1e-20 to 1e20 beyond left."
        )
    return left, right


def check_grains_fit(wrap: Wrap | None, radius: float) -> None:
    if wrap and wrap[1] - wrap[0] < _LEAST_GRAINS * 2 * radius:
        raise InputError(
            f"wrap_x is {wrap[1] - wrap[0]:g} m wide, under {_LEAST_GRAINS} grains of radius "
            f"{radius:g} m. Widen it, or use a smaller radius."
        )


def check_bodies_fit(wrap: Wrap | None, shapes: Geometry, which: int | slice = slice(None)) -> None:
    """A dynamic body that is wider than the world would pass through itself."""
    if wrap:
        radius = shapes.radius[which] if np.ndim(shapes.radius) else shapes.radius
        width = np.max(np.ptp(shapes.points[which, :, 0], axis=-1) + 2 * radius, initial=0)
        if width > wrap[1] - wrap[0]:
            raise InputError(
                f"The {shapes.form} is {width:g} m wide, and wrap_x only {wrap[1] - wrap[0]:g} m. "
                "Make it narrower, or not dynamic."
            )
