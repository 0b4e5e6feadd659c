"""Checking the numbers that users give to pictures, and choosing ones that read well."""

import math
from numbers import Real

from tumble.errors import InputError

_ROUND_NUMBERS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def positive(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} is {value!r}. Give a finite number above zero.")
    return float(value)


def round_up(value: float) -> float:
    """The least round number, such as 0.025 or 40, that is not below `value`."""
    exponent = math.floor(math.log10(value))
    return min(n for digits in _ROUND_NUMBERS if (n := float(f"{digits}e{exponent}")) >= value)
