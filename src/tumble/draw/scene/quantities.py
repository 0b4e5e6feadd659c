"""Choosing numbers for a picture: ones that read well, and a fair sample of rows."""

import math

import numpy as np

from tumble.draw.scene.primitives import Indices

_ROUND_NUMBERS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def round_up(value: float) -> float:
    """The least round number, such as 0.025 or 40, that is not below `value`."""
    exponent = math.floor(math.log10(value))
    return min(n for digits in _ROUND_NUMBERS if (n := float(f"{digits}e{exponent}")) >= value)


def spread(rows: int, most: int) -> Indices:
    """Up to `most` of so many rows, evenly spaced from the first to the last."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(np.intp)
