"""The samples at either end of a track that are no part of a flight that can be fitted."""

import numpy as np
from scipy.ndimage import median_filter

from tumble._checks import Floats
from tumble.lab.fitting.drag.bounces import find_arcs
from tumble.lab.fitting.estimation.samples import Samples

_FEWEST_AT_REST = 4
_STILL = 0.05  # of the track's height: the most that noise is taken to move an object at rest
_ARC = 8  # samples: few enough to be a parabola whatever the drag
_FEWEST_IN_ARC = 6


def in_flight(samples: Samples, gravity: float) -> slice:
    """The samples between those in which the object is held, and those in which it has landed."""
    return slice(_at_rest(samples, gravity), len(samples) - _at_rest(samples.backwards(), gravity))


def within_one_arc(samples: Samples) -> slice:
    """Leave out what lies beyond a bounce at either end, if that is too little to measure it."""
    part = within_bounces(samples)
    # Another bounce fixes the floor and the restitution, and then the model explains these too.
    is_one_arc = part.stop - part.start >= _FEWEST_IN_ARC and not find_arcs(samples[part]).bounces
    return part if is_one_arc else slice(0, len(samples))


def within_bounces(samples: Samples) -> slice:
    """Leave out the few samples that lie beyond a bounce at either end."""
    return slice(_beyond_bounce(samples), len(samples) - _beyond_bounce(samples.backwards()))


def _at_rest(samples: Samples, gravity: float) -> int:
    """How many leading samples keep their height for longer than anything in flight can."""
    height = median_filter(samples.height, 3, mode="mirror")  # a stray sample is no motion
    noise = 5 * float(samples.jitter[-1])
    # Noise at rest drifts, or flickers by a pixel, so jitter understates it. The outer half of
    # the stretch that is roughly still shows its real size.
    roughly = _count_within(height, np.median(height[:5]), max(noise, _STILL * np.ptp(height)))
    outer = height[: roughly // 2 + 1]
    level = np.median(outer)
    pixel = np.diff(np.unique(samples.height)).min(initial=_STILL * np.ptp(height))
    band = max(0.8 * noise, 1.5 * np.ptp(outer), 1.5 * pixel)
    count = _count_within(height, level, band)
    if not _FEWEST_AT_REST <= count < len(samples):
        return 0
    least_fall = gravity * samples.time[count - 1] ** 2 / 8  # with the apex in the middle
    # A slow sinker also stays in the band, but it goes no faster afterwards.
    sets_off = np.ptp(height[: 2 * count + 1]) > 5 * band
    return count if least_fall > 3 * band and sets_off else 0


def _count_within(height: Floats, level: float, band: float) -> int:
    return int(np.logical_and.accumulate(np.abs(height - level) <= band).sum())


def _beyond_bounce(samples: Samples) -> int:
    """How many leading samples stand clearly above the rising arc that follows them."""
    for count in (3, 2, 1):
        time, height = samples.time[count : count + _ARC], samples.height[count : count + _ARC]
        if len(time) < _FEWEST_IN_ARC or height[1] <= height[0]:
            continue
        arc = np.polynomial.Polynomial.fit(time, height, 2)
        noise = max(np.std(arc(time) - height, ddof=3), samples.jitter[-1])
        clearly = 10 * noise + 0.1 * (height[1] - height[0])
        if (samples.height[:count] - arc(samples.time[:count]) > clearly).all():
            # It takes two samples to show a speed, and one that falls to be a bounce.
            return 0 if count > 1 and find_arcs(samples).bounces else count
    return 0
