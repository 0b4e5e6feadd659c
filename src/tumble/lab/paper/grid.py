"""The paper's 140,800 throws, with its labels and with the true ranges."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from tumble.air.drag import LinearDrag
from tumble.flight.throw import throw
from tumble.lab.paper.published import GRAVITY, GRID, INPUTS, PREDICTIONS, TEST_SHARE, Row
from tumble.lab.sweeping.chunk import ERROR
from tumble.lab.sweeping.sweep import sweep

SERIES, TRUE_RANGE = "series", "true_range"

_ROUNDING_ULPS = 4  # that the dozen operations of the series may be off by


def series(mass: Any, angle_deg: Any, speed: Any, b: Any) -> Any:
    """The paper's label, which is not the range: the positive root x of

    tanθ − g·x / (2·v²·cos²θ) − b·g·x² / (3·m·v³·cos³θ) = 0
    """
    angle = np.radians(angle_deg)
    across = speed * np.cos(angle)
    slope, bend = np.tan(angle), GRAVITY / (2 * across**2)
    drag = b * GRAVITY / (3 * mass * across**3)
    return 2 * slope / (bend + np.sqrt(bend**2 + 4 * drag * slope))  # this form cancels nothing


def both_labels(mass: Any, angle_deg: Any, speed: Any, b: Any) -> dict[str, Any]:
    flight = throw(speed, angle_deg, mass=mass, drag=LinearDrag(b), gravity=GRAVITY)
    return {SERIES: series(mass, angle_deg, speed, b), TRUE_RANGE: flight.range}


def farthest_possible(rows: pd.DataFrame) -> Any:
    """Drag takes all the forward speed within m·v·cosθ / b, however long the throw lasts."""
    return rows["mass"] * rows["speed"] * np.cos(np.radians(rows["angle_deg"])) / rows["b"]


def build_grid() -> pd.DataFrame:
    return _labelled(GRID)


def recompute(rows: Sequence[Row]) -> pd.DataFrame:
    """Rows of the paper's tables, with our labels."""
    return _labelled(pd.DataFrame(rows)[INPUTS])


def reproduces(row: Row) -> bool:
    """Whether our label gives every digit that the paper printed."""
    ours, printed = float(series(*row[:4])), Decimal(row.label)
    last_digit = Decimal(10) ** -len(row.label.partition(".")[2])
    low = printed if row in PREDICTIONS else printed - last_digit / 2
    slack = Decimal(_ROUNDING_ULPS * math.ulp(ours))
    return low - slack <= Decimal(ours) < low + last_digit + slack


def split(grid: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Training and test rows, at random. Those that the paper shows predictions for are tested."""
    shown = pd.MultiIndex.from_frame(grid[INPUTS]).isin([row[:4] for row in PREDICTIONS])
    order = np.argsort(np.random.default_rng(seed).random(len(grid)) - shown)
    tested = round(TEST_SHARE * len(grid))
    return grid.iloc[np.sort(order[tested:])], grid.iloc[np.sort(order[:tested])]


def _labelled(over: Any) -> pd.DataFrame:
    table = sweep(both_labels, over, vectorized=True, workers=1, progress=False)
    return table.drop(columns=ERROR)
