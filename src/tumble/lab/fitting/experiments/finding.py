"""What each experiment works out, and the steps that they share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from tumble._checks import Floats
from tumble.lab.fitting.checks import require_motion, require_samples
from tumble.lab.fitting.estimation.camera import Camera
from tumble.lab.fitting.estimation.observations import Observations
from tumble.lab.fitting.estimation.samples import Samples
from tumble.lab.fitting.estimation.solution import Interval, Quantity, Solution
from tumble.lab.fitting.estimation.solve import Model, Parameter, Points, Problem, solve
from tumble.lab.fitting.estimation.windows import Values
from tumble.lab.fitting.experiments.recorded import Apparatus
from tumble.lab.track import Track

Mask = NDArray[np.bool_]
Estimate = tuple[float, Interval]

_FEWEST_SAMPLES = 8
_FEWEST_AT_REST = 4


class Conditions(NamedTuple):
    mass: float | None
    gravity: float
    camera: Camera


class Finding(NamedTuple):
    used: Sequence[Mask]
    model: Model
    solution: Solution
    estimates: Mapping[str, Estimate]
    apparatus: Apparatus
    reason: str | None
    notes: Sequence[str]


def estimate(solution: Solution, quantities: Mapping[str, Quantity]) -> dict[str, Estimate]:
    return {name: (of(solution.values), solution.interval(of)) for name, of in quantities.items()}


def start_of(tracks: Sequence[Track], used: Sequence[Mask]) -> float:
    return min(float(track.time[mask][0]) for track, mask in zip(tracks, used, strict=True))


def observe(tracks: Sequence[Track], used: Sequence[Mask]) -> Observations:
    """On a clock that starts with the first sample used."""
    for track, mask in zip(tracks, used, strict=True):
        require_samples(track, int(mask.sum()), _FEWEST_SAMPLES, "samples in motion")
    parts = [track[mask] for track, mask in zip(tracks, used, strict=True)]
    require_motion(*parts)
    samples = [Samples.since(part, start_of(tracks, used)) for part in parts]
    return Observations(samples, complex(points_of(samples[0]).mean()))


def solve_in_any_frame(
    data: Observations, model: Model, start: Values, free: Mapping[str, Parameter], camera: Camera
) -> Solution:
    """For a model that can take any size and tilt, so that the camera only widens the intervals."""
    return Problem(data, model, solve(data, model, start, free).values, free, camera).at_start()


def points_of(samples: Samples) -> Points:
    return samples.values[:-1].sum(axis=0) + 1j * samples.height


def main_direction(points: Points) -> complex:
    """Of the line that passes closest to the points."""
    return complex(np.exp(0.5j * np.angle(np.sum((points - points.mean()) ** 2))))


def in_motion(track: Track) -> Mask:
    """All but the samples at either end in which the object is held, or has come to rest."""
    samples = Samples.since(track, track.time[0])
    band = max(5 * float(np.linalg.norm(samples.jitter)), 0.01 * samples.extent)
    points = median_filter(track.position, (3, 1), mode="mirror")  # a stray sample is no motion
    first = _at_rest(samples.time, points, band)
    last = len(track) - _at_rest(samples.backwards().time, points[::-1], band)
    return (np.arange(len(track)) >= first) & (np.arange(len(track)) < last)


def _at_rest(time: Floats, points: Floats, band: float) -> int:
    """How many leading samples stay in place for longer than a turning point explains."""
    distance = np.linalg.norm(points - np.median(points[:3], axis=0), axis=1)
    near, far = (int(np.argmax(distance > reach)) for reach in (band, 4 * band))
    # Under a steady acceleration, four times the distance takes at least 1.6 times as long.
    return near if far >= near >= _FEWEST_AT_REST and time[far] < 1.6 * time[near - 1] else 0
