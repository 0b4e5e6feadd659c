"""What a camera and a tracker do to a true path."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

Floats = NDArray[np.float64]


def film(
    paths: Sequence[Floats],
    rng: np.random.Generator,
    noise: float | tuple[float, float],
    correlation: float,
    is_askew: bool,
) -> list[Floats]:
    """Add AR(1) noise. A camera that is askew is off by 2° and by 3 %, either way."""
    shocks = rng.normal(size=(len(paths), *paths[0].shape))
    shocks[:, 1:] *= np.sqrt(1 - correlation**2)  # so that every sample is equally noisy
    roll, error = rng.choice((-1, 1), 2) * (np.radians(2), 0.03) * is_askew
    lens = (1 + error) * np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
    return list(np.array(paths) @ lens + lfilter([1], [1, -correlation], shocks, axis=1) * noise)
