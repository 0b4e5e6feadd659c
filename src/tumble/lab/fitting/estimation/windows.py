"""Fitting a stretch of time that grows, as a swing or bounce out of step is a false minimum."""

from collections.abc import Callable, Mapping

import numpy as np

from tumble.lab.fitting.estimation.observations import Observations
from tumble.lab.fitting.estimation.solve import Model, path_of

Values = Mapping[str, float]


def grow_window(
    data: Observations,
    model: Model,
    values: Values,
    refine: Callable[[Observations, Values], Values],
    astray: float = 0.1,
    growth: float = 1.3,
) -> Values:
    """Values from which all the data can be fitted at once.

    Each window ends where the last fit goes `astray` by that share of the extent, and is at least
    `growth` times as long as the one before.
    """
    times = np.sort(data.time[data.column])
    least, rms = 2 * len(values) + 4, 0.0
    path = path_of(model, data.time, values, data.centre)
    while least < len(times):
        miss = np.abs(data.pick(path) - data.values)
        is_far = miss > max(astray * data.extent, 4 * rms, 4 * data.jitter)
        end = max(times[least], data.time[data.column[is_far]].min(initial=np.inf))
        if end >= times[-1]:
            break
        window = data.until(end)
        closer = refine(window, values)
        onward = path_of(model, data.time, closer, data.centre)
        if np.isfinite(onward).all():
            values, path = closer, onward
            rms = window.rms(window.pick(path) - window.values)
        least = int(growth * len(window.values)) + 1
    return values
