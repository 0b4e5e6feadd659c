"""When the rows of a recording fall, and whether they fit in memory."""

import math
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble._machine import spare_memory
from tumble.errors import InputError

_MOST_STEPS = 1e12
_ROUNDING = 1e-9  # of a step: 0.3 s is three steps of 0.1 s, whatever the floats say


class Stretch(NamedTuple):
    """Evenly spaced rows of a recording."""

    rows: int
    interval: float
    steps_per_row: int


def plan_rows(duration: float, dt: float, record_every: float | None) -> list[Stretch]:
    """Rows fall on multiples of `record_every`, and on the end."""
    if duration / min(dt, record_every or dt) > _MOST_STEPS:
        shortest = "dt" if dt <= (record_every or dt) else "record_every"
        raise InputError(
            f"A run of {duration:g} s takes over {_MOST_STEPS:g} steps of "
            f"{min(dt, record_every or dt):g} s. Shorten it, or raise {shortest}."
        )

    def steps_in(interval: float) -> int:
        return max(1, math.ceil(interval / dt - _ROUNDING))

    if duration == 0:
        return []
    if record_every is None:
        return [Stretch(steps_in(duration), duration / steps_in(duration), 1)]
    rows = math.floor(duration / record_every + _ROUNDING)
    plan = [Stretch(rows, record_every, steps_in(record_every))] if rows else []
    rest = duration - rows * record_every
    if rest > _ROUNDING * record_every or not rows:
        plan.append(Stretch(1, rest, steps_in(rest)))
    return plan


def row_count(plan: list[Stretch]) -> int:
    return 1 + sum(stretch.rows for stretch in plan)


def row_times(plan: list[Stretch], duration: float) -> Floats:
    times: Floats = np.arange(row_count(plan), dtype=np.float64) * (
        plan[0].interval if plan else 0.0
    )
    times[-1] = duration
    return times


def check_memory(rows: int, bodies: int, duration: float, grains: int = 0) -> None:
    row_bytes = 56 * bodies + 28 * grains + 176
    budget = spare_memory(rows * row_bytes)
    if rows * row_bytes > budget:
        interval = duration / max(1.0, 0.8 * budget / row_bytes)
        unit = 10 ** math.floor(math.log10(interval))
        raise InputError(
            f"A recording of {rows:,} rows takes {rows * row_bytes / 1e9:,.1f} GB, and "
            f"{budget / 1e9:.1f} GB can be spared. "
            f"Use record_every={math.ceil(interval / unit) * unit:g} or more. "
            "If the run is long, a longer dt also saves time."
        )
