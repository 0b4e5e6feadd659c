"""When each picture was taken, from the file's stamps and from how the objects moved."""

import math

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats

Mask = NDArray[np.bool_]

_LEAST_STEP = 0.6  # pixels; a slower object cannot show that a picture is repeated
_STILL = 0.15  # a share of the steps before and after
_LONGEST_RUN = 7  # repeats in a row; a longer pause is the object's own


def repeats(stamps: Floats, pixels: Floats) -> Mask:
    """Which frames show the one before again. `pixels` is (objects, frames, 2), NaN where lost.

    A repeat is compressed anew, so its pixels differ. It is known by an object that stops dead and
    goes on. One that turns back, or stops at an end of its track, may really have stopped, unless
    the clip has other repeats.
    """
    onward, turning = np.zeros((2, len(stamps)), dtype=bool)
    for path in pixels:
        steps = np.diff(path, axis=0, prepend=np.nan, append=np.nan)
        lengths = np.hypot(*steps.T)  # NaN before and after each stretch in which it was found
        for before in np.flatnonzero(~(lengths <= _LEAST_STEP)).tolist():
            for after in range(before + 2, min(before + _LONGEST_RUN + 2, len(steps))):
                pause, around = slice(before + 1, after), np.fmin(*lengths[[before, after]])
                if around > _LEAST_STEP and (lengths[pause] < _STILL * around).all():
                    (onward if steps[before] @ steps[after] > 0 else turning)[pause] = True
    repeated = onward | turning if onward.any() else onward
    moved = np.hypot(*np.diff(pixels, axis=1, prepend=np.nan).T)
    typical = np.maximum(np.roll(moved, 1, axis=0), np.roll(moved, -1, axis=0))
    repeated &= ~(moved > np.maximum(_LEAST_STEP, _STILL * typical)).any(axis=1)  # another did
    return repeated | (np.diff(stamps, prepend=-np.inf) <= 0)


def picture_times(stamps: Floats, repeated: Mask, pixels: Floats) -> Floats:
    """The time of each frame that is not a repeat.

    A repeat fills in for a dropped frame, and then the stamps are right; or it pads a slower
    camera to the file's rate, and then the pictures are evenly spaced. The motion shows which.
    """
    times, paths = stamps[~repeated], pixels[:, ~repeated]
    if repeated.sum() < 2 or len(times) < 5:
        return times
    even = _evenly_spaced(
        times, np.flatnonzero(~repeated), np.isfinite(paths[..., 0]).sum(axis=0) > 0
    )
    is_even = (np.diff(even) > 0).all() and _roughness(even, paths) < _roughness(times, paths)
    return even if is_even else times


def period(times: Floats) -> float:
    """The time from one picture to the next, where none was dropped."""
    gaps = np.diff(np.unique(times))
    usual = np.quantile(gaps, 0.4, method="lower")
    return float(gaps[np.abs(gaps / usual - 1) < 0.5].mean())


def _evenly_spaced(times: Floats, numbers: NDArray[np.intp], is_seen: Mask) -> Floats:
    """One rate is fitted to all the stretches, which end at a gap or where no repeats show."""
    held = np.diff(numbers)
    tick = np.median(np.diff(times) / held)
    padded = np.flatnonzero(held > 1)
    spacing = math.ceil(np.median(np.diff(padded))) + 1 if len(padded) > 1 else 1
    regular = np.convolve(held > 1, np.ones(spacing + 1))[spacing // 2 :][: len(held)] > 0
    regular &= np.diff(times) < (np.median(held) + 1.5) * tick
    regular &= is_seen[1:] & is_seen[:-1]
    stretch = np.append(0, np.cumsum(~regular))

    def centred(values: Floats) -> Floats:
        return values - (np.bincount(stretch, values) / np.bincount(stretch))[stretch]

    count, since = centred(np.arange(len(times), dtype=float)), centred(times)
    return times - since + count * (count @ since) / (count @ count or 1)


def _roughness(times: Floats, paths: Floats) -> float:
    """The sum of the changes in acceleration."""
    velocity = np.diff(paths, axis=1) / np.diff(times)[:, None]
    acceleration = np.diff(velocity, axis=1) / (times[2:] - times[:-2])[:, None]
    return float(np.nansum(np.hypot(*np.diff(acceleration, axis=1).T)))
