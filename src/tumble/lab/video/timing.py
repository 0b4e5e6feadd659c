"""When each picture was taken, from the file's stamps and from how the objects moved."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d
from scipy.signal import find_peaks

from tumble._checks import Floats

Mask = NDArray[np.bool_]

_LEAST_STEP = 0.6  # pixels; a slower object cannot show that a picture is repeated
_STILL = 0.15  # a share of the steps before and after
_LONGEST_RUN = 7  # repeats in a row; a longer pause is the object's own
_OFF_BEAT = 0.1  # the share of the repeats that may miss a steady rhythm
_BENEFIT = 1.1  # of the doubt, which a steady rhythm has over the stamps
_HARMONICS, _PHASES = 64, 1024  # that are tried


def pictures(stamps: Floats, pixels: Floats) -> tuple[Mask, Floats]:
    """Which frames show the one before again, and the time of each of the others.

    `pixels` is (objects, frames, 2), NaN where lost. A repeat fills in for a dropped frame, and
    then the stamps are right; or it pads a slower camera to the file's rate, and then the pictures
    are evenly spaced. The motion shows which.
    """
    sure, repeated = _repeats(stamps, pixels)
    if padding := _padding(stamps, sure, repeated, pixels):
        (repeated, even), benefit = padding, _BENEFIT
    elif repeated.sum() < 2 or (~repeated).sum() < 5:
        return repeated, stamps[~repeated]
    else:
        is_seen = np.isfinite(pixels[:, ~repeated, 0]).sum(axis=0) > 0
        even, benefit = _evenly_spaced(stamps[~repeated], np.flatnonzero(~repeated), is_seen), 1.0
    times, paths = stamps[~repeated], pixels[:, ~repeated]
    is_even = (np.diff(even) > 0).all() and (
        _roughness(even, paths) < benefit * _roughness(times, paths)
    )
    return repeated, even if is_even else times


def _repeats(stamps: Floats, pixels: Floats) -> tuple[Mask, Mask]:
    """The frames that surely are repeats, and those that are so surely or probably.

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
    moved = np.hypot(*np.diff(pixels, axis=1, prepend=np.nan).T)
    typical = np.maximum(np.roll(moved, 1, axis=0), np.roll(moved, -1, axis=0))
    is_still = ~(moved > np.maximum(_LEAST_STEP, _STILL * typical)).any(axis=1)  # none moved
    repeated = (onward | turning & onward.any()) & is_still
    return onward & is_still, repeated | (np.diff(stamps, prepend=-np.inf) <= 0)


def _padding(
    stamps: Floats, sure: Mask, probable: Mask, pixels: Floats
) -> tuple[Mask, Floats] | None:
    """As `pictures`, if the repeats keep the rhythm of a steady camera that is padded.

    Frame n then shows picture floor(rate * n + phase). That tells the repeats also where the motion
    cannot: at the ends, at turning points and at rest.
    """
    if sure.sum() < 3 or not (np.diff(stamps) > 0).all():
        return None
    ticks = np.append(0, np.cumsum(np.maximum(1, np.round(np.diff(stamps) / period(stamps)))))
    steps = np.fmax.reduce(np.hypot(*np.diff(pixels, axis=1, prepend=np.nan).T), axis=1)
    around = maximum_filter1d(np.nan_to_num(steps), 2 * _LONGEST_RUN + 1)
    has_moved = steps > np.maximum(_LEAST_STEP, 2 * _STILL * around)
    signs = [sure, has_moved, probable, steps > _LEAST_STEP]
    evidence = np.select(signs, [-1, 1, -0.25, 0.25]) * (np.diff(ticks, prepend=-1) == 1)
    rate, phase = _rhythm(ticks, evidence)
    shown = np.floor(rate * ticks + phase)
    repeated = np.diff(shown, prepend=-1) == 0
    misses = np.where(repeated, has_moved, sure).sum()
    starts = np.diff(shown, prepend=0) > 0
    _, counts = np.unique(np.diff(ticks[starts]), return_counts=True)
    if len(counts) == 2 and counts.min() == 1:  # one odd beat does not show how often it comes
        rate = np.ptp(shown[starts]) / np.ptp(ticks[starts])
    repeated |= sure
    if misses > _OFF_BEAT * min(sure.sum(), has_moved.sum()) or (~repeated).sum() < 5:
        return None
    tick = (stamps[-1] - stamps[0]) / ticks[-1]
    return repeated, stamps[0] + shown[~repeated] * tick / rate


def _rhythm(ticks: Floats, evidence: Floats) -> tuple[float, float]:
    """The rate and the phase that fit `evidence`, which is positive where a picture seems new."""
    signal = np.zeros(16 * int(ticks[-1] + 1))
    signal[ticks.astype(int)] = (evidence - evidence.mean()) * (evidence != 0)
    # The rate is a frequency in the evidence, but its aliases and harmonics may be as strong.
    spectrum = np.abs(np.fft.fft(signal))
    peaks = find_peaks(spectrum)[0]
    peaks = peaks[np.argsort(-spectrum[peaks])[:_HARMONICS]]
    rates = (peaks[:, None] + np.arange(-4, 4.1, 0.25)).ravel() / len(signal)
    rates, phases = np.append(rates[(rates > 0) & (rates < 1)], 1), np.arange(_PHASES)
    scores = np.empty((len(rates), _PHASES))
    for score, rate in zip(scores, rates, strict=True):
        # A picture is new if rate * tick + phase has passed a whole number within the last tick.
        bins = np.bincount((-rate * ticks % 1 * _PHASES).astype(int) % _PHASES, evidence, _PHASES)
        sums = np.cumsum(np.tile(bins, 2))
        score[:] = sums[phases + _PHASES] - sums[phases + _PHASES - round(rate * _PHASES)]
    # Of the rates that do equally well, the one that most phases allow is the likeliest.
    is_best = scores == scores.max()
    best = is_best.sum(axis=1).argmax()
    middle = np.exp(2j * np.pi * (phases[is_best[best]] + 1) / _PHASES).sum()
    return float(rates[best]), float(np.angle(middle) / (2 * np.pi) % 1)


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
    """The sum of the changes in acceleration, without the first picture, which may be cut into."""
    times, paths = times[1:], paths[:, 1:]
    velocity = np.diff(paths, axis=1) / np.diff(times)[:, None]
    acceleration = np.diff(velocity, axis=1) / (times[2:] - times[:-2])[:, None]
    return float(np.nansum(np.hypot(*np.diff(acceleration, axis=1).T)))
