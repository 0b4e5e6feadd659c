"""The units in which pictures state lengths and times."""

import numpy as np
from numpy.typing import ArrayLike

_MOST_GRAVITY = 50  # m/s², twice Jupiter's
_TIMES = ("years", 365.25 * 86400), ("days", 86400), ("h", 3600)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def is_in_metres(gravity: ArrayLike, y_down: bool) -> bool:
    """A world states no unit, but a gravity of hundreds, or none on a screen, tells of another.

    That may be pixels or millimetres, so the pictures of such a world name none.
    """
    strongest = np.abs(np.nan_to_num(gravity)).max()
    return bool(strongest <= _MOST_GRAVITY and (strongest or not y_down))


def labelled(quantity: str, *unit: str) -> str:
    """As in "x (10³ km)", or "x" where all the parts of the unit are empty."""
    return f"{quantity} ({' '.join(filter(None, unit))})" if any(unit) else quantity


def power_of_ten(power: int) -> str:
    return f"10{str(power).translate(_RAISED)}" if power else ""


def times_in_words(*seconds: float) -> str:
    """A time, or a span as in "0 to 27.3 days", in the largest unit that it counts several of."""
    unit, size = next((one for one in _TIMES if max(seconds) >= 2.5 * one[1]), ("s", 1))
    return f"{' to '.join(f'{time / size:.4g}' for time in seconds)} {unit}"
