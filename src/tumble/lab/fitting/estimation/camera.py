"""How far the camera may be rolled, and its scale be wrong."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tumble._checks import Range, number

ROLL_ERROR_DEG = 2.0
SCALE_ERROR = 0.03

ROLL, ZOOM = "camera roll", "camera zoom"
"""As parameters: the track is the path turned anticlockwise by `ROLL`, and times exp(`ZOOM`)."""

_ROLL_ERROR = Range(lambda x: (x >= 0) & (x <= 20), "a number of degrees from 0 to 20")
_SCALE_ERROR = Range(lambda x: (x >= 0) & (x <= 0.3), "a share from 0 to 0.3, as in 0.03 for 3 %")


class Camera(NamedTuple):
    roll_error_deg: float
    scale_error: float

    @classmethod
    def checked(cls, roll_error_deg: object, scale_error: object) -> "Camera":
        return cls(
            number("roll_error_deg=", roll_error_deg, _ROLL_ERROR),
            number("scale_error=", scale_error, _SCALE_ERROR),
        )

    @property
    def limits(self) -> dict[str, float]:
        """The largest size of each parameter that is in doubt."""
        zoom = self.scale_error / (1 - self.scale_error)
        both = {ROLL: math.radians(self.roll_error_deg), ZOOM: zoom}
        return {name: limit for name, limit in both.items() if limit}

    @property
    def footnote(self) -> str:
        errors = [f"{self.roll_error_deg:g}° of camera roll"] * bool(self.roll_error_deg)
        errors += [f"{100 * self.scale_error:g} % of scale"] * bool(self.scale_error)
        allowance = f", which allow for {' and '.join(errors)}" if errors else ""
        return f"Brackets hold 95 % intervals{allowance}."


EXACT = Camera(0, 0)


def lens(values: Mapping[str, Any]) -> Any:
    """The complex factor by which the camera turns and scales a path."""
    return np.exp(values.get(ZOOM, 0) + 1j * values.get(ROLL, 0))


def camera_in_words(values: Mapping[str, float]) -> str:
    """What a fit found, or nothing if that rounds to none."""
    roll, excess = round(math.degrees(values[ROLL]), 1), round(100 * math.expm1(values[ZOOM]), 1)
    size = f"lengths {abs(excess):.1f} % too {'large' if excess > 0 else 'small'}"
    return " and ".join([f"a camera roll of {roll:.1f}°"] * bool(roll) + [size] * bool(excess))
