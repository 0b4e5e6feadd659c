"""Motion under drag."""

import math

from tumble._jit.compile import inline, kernel


@kernel
def _coast_with_drag(rate: float, time: float) -> tuple[float, float]:
    x = rate * time
    if x > 0.25:
        gained = -math.expm1(-x) / rate
        return gained, (time - gained) / rate
    # The difference above cancels as the drag goes to zero, so sum (e⁻ˣ − 1 + x) / x² instead.
    series = 1.0
    for n in range(13, 2, -1):
        series = 1 - x * series * (1 / n)
    gone = 0.5 * time * time * series
    return time - rate * gone, gone


@inline
def coast(rate: float, time: float) -> tuple[float, float]:
    """The speed and distance that a unit of starting acceleration adds, as linear drag fades it.

    With a constant force and drag `rate` = b/m, v(t) = v + a·gained and x(t) = x + v·t + a·gone.
    """
    if rate == 0:
        return time, 0.5 * time * time
    return _coast_with_drag(rate, time)
