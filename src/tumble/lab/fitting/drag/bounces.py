"""Finding the bounces in a track, and rough values from which to fit them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

from tumble.lab.fitting.estimation.samples import Samples


class Arcs(NamedTuple):
    """One parabola between each two bounces, all with the same acceleration."""

    bounces: list[int]
    """The lowest sample of each bounce."""
    gravity: float
    restitution: float
    floor: float
    rms: float


def find_arcs(samples: Samples) -> Arcs:
    reach = float(np.ptp(samples.height))
    above_noise = max(10 * float(samples.jitter[-1]), 0.02 * reach)
    arcs = _split_at_dips(samples, above_noise)
    # Low hops hardly clear the noise, and with few samples to an arc the bounces themselves pass
    # for noise. So shallower dips get a try, and count if they explain most of the misfit.
    for depth in above_noise / 2, min(above_noise / 3, 0.1 * reach):
        eager = _split_at_dips(samples, depth)
        if eager.rms < 0.5 * arcs.rms:
            arcs = eager
    return arcs


def bounces_off_ceiling(samples: Samples) -> bool:
    """Whether the track makes more sense as bounces with the y axis flipped."""
    flipped = find_arcs(samples.upside_down())
    return bool(flipped.bounces) and flipped.rms < find_arcs(samples).rms


def _split_at_dips(samples: Samples, depth: float) -> Arcs:
    height = samples.height
    near_floor = height.min() + 0.3 * np.ptp(height)
    dips, _ = find_peaks(-height, height=-near_floor, prominence=depth)
    arcs = _parabolas(samples, dips.tolist())
    # The top of an upside-down throw is a dip too, but its arcs curve upwards.
    return arcs if arcs.gravity > 0 else _parabolas(samples, [])


def _parabolas(samples: Samples, bounces: list[int]) -> Arcs:
    time = samples.time
    edges = [0, *bounces, len(time) - 1]
    # A bounce's lowest sample may belong to either arc, so both take it.
    rows = np.concatenate([np.arange(first, last + 1) for first, last in pairwise(edges)])
    member = np.repeat(np.eye(len(edges) - 1), np.diff(edges) + 1, axis=0)
    t = time[rows, None]
    design = np.hstack([member, member * t, -(t**2) / 2])
    solution = np.linalg.lstsq(design, samples.height[rows])[0]
    rms = float(np.sqrt(np.mean((design @ solution - samples.height[rows]) ** 2)))
    gravity, floor = float(solution[-1]), float(samples.height.min())
    if not bounces:
        return Arcs(bounces, gravity, np.nan, floor, rms)
    before, after = solution[len(edges) - 1 :][:2] - gravity * time[bounces[0]]
    restitution = min(max(after / -before, 0.1), 1.0) if before < 0 else 0.5  # only a first guess
    return Arcs(bounces, gravity, float(restitution), floor, rms)
