"""Why no drag law should be believed for a track, and what to watch for when one is."""

from collections.abc import Iterator, Mapping

import numpy as np

from tumble.lab.fitting.checks import EARTH_GRAVITY
from tumble.lab.fitting.drag.bounces import bounces_off_ceiling, find_arcs
from tumble.lab.fitting.drag.choice import contenders
from tumble.lab.fitting.drag.motion import Law
from tumble.lab.fitting.drag.solve import LawFit, solve_laws
from tumble.lab.fitting.estimation.camera import camera_in_words
from tumble.lab.fitting.estimation.samples import typical_size
from tumble.lab.fitting.wording import missed_by, slow_motion
from tumble.lab.track import Track

_WRONG_GRAVITY = 1.25  # as a factor; taking 25 frames a second for 30 makes 1.44
_CLEARLY_OFF = 1.1  # for the nearer end of its interval, which is wide in a noisy drop
_DOUBTFUL_GRAVITY = 1.03
_MOST_SPEED_GAIN = 0.15  # as the logarithm of a factor, over the whole track
_STRAY = 7  # standard deviations

_NOT_FLIGHT = (
    "The motion is not free flight: {}. Fit only the samples in which the object flies, or fit it "
    "as a pendulum, spring, slope or collision."
)
_MAY_BE_SLOPE = ' If it was on a ramp or a pulley, experiment="slope" gives its acceleration.'
_SPEEDS_UP = _NOT_FLIGHT.format("the object gains speed that gravity does not give it")


def reason_to_reject(
    track: Track, models: Mapping[Law, LawFit], free: Mapping[Law, LawFit], gravity: float | None
) -> str | None:
    """`free` are the same laws with gravity fitted, as `models` are if `gravity` is None."""
    best, best_free = models[contenders(models)[0]], free[contenders(free)[0]]
    expected = gravity or EARTH_GRAVITY
    if bounces_off_ceiling(best.samples):
        samples = best.samples.upside_down()
        flipped = solve_laws(samples, find_arcs(samples), None, best_free.camera)
        upright = flipped[contenders(flipped)[0]]
        if upright.adjusted.rms < best_free.adjusted.rms and not _misses(upright):
            return _flipped(track, upright["gravity"], expected)
    if _misses(closest := min(free.values(), key=lambda one: one.adjusted.rms)):
        return _NOT_FLIGHT.format(_miss(closest))
    if _speeds_up(free):
        return _SPEEDS_UP
    if gravity is None or best_free.adjusted.clearly_beats(best.adjusted):
        low, high = best_free.interval("gravity")
        if high < 0:
            return _flipped(track, -best_free["gravity"], expected)
        if low <= 0 and high < expected / _WRONG_GRAVITY:
            return _NOT_FLIGHT.format("the object does not fall")
        if gravity and _is_wrong(best_free, gravity):
            return _wrong_scale(track, best_free["gravity"], gravity)
    if _speeds_up(models):
        return _SPEEDS_UP
    if "restitution" in best.scales and best.interval("restitution")[0] > 1.05:
        return _NOT_FLIGHT.format("the object leaves the floor faster than it arrives")
    return _NOT_FLIGHT.format(_miss(best)) if _misses(best) else None


def cautions(best: LawFit, best_free: LawFit, gravity: float | None, start: float) -> Iterator[str]:
    """What may bias a fit that was accepted. `start` is the time of the first sample."""
    if gravity is None and _is_wrong(best, EARTH_GRAVITY):
        yield (
            f"The fitted gravity is {best['gravity'] / EARTH_GRAVITY:.3g} times the Earth's. "
            "If that is not expected, check the scale and the frame rate."
        )
    if gravity and _differs(
        best_free, gravity, max(_DOUBTFUL_GRAVITY, 1 + best.camera.scale_error)
    ):
        yield (
            f"The track fits better with gravity {best_free['gravity']:.3g} m/s² than with "
            f"{gravity:g}. A small error of scale, perspective or lift would do that, and would "
            'bias the drag; gravity="fit" allows for the first.'
        )
    elif best.adjusted.clearly_beats(best.as_filmed) and (
        camera := camera_in_words(best.adjusted.values)
    ):
        yield (
            f"The track fits better with {camera}. The intervals allow for that, and the "
            "estimates do not: level the axes and check the scale."
        )
    bounces_sideways = "floor" in best.scales and "x" in best.scales
    noise = best.samples.jitter[0] + 1e-4 * best.samples.extent
    if bounces_sideways and best.adjusted.residuals[: len(best.samples)].std() > 1.5 * noise:
        yield (
            "The model's bounces are frictionless, and it does not follow x closely. Friction "
            "would pass for drag: for a steep bounce, height_only=True avoids that."
        )
    if (worst := _stray_sample(best)) is not None:
        yield (
            f"The sample at {start + best.samples.time[worst]:.4g} s is "
            f"{np.linalg.norm(best.residuals[:, worst]):.2g} m from the path, far more than is "
            "usual in this track. Check that it was marked in the right place."
        )


def _stray_sample(solution: LawFit) -> int | None:
    """The worst sample that is far from the path while its neighbours are not."""
    typical = typical_size(solution.residuals)[:, None] + 1e-4 * solution.samples.extent
    distance = (np.abs(solution.residuals) / typical).max(axis=0)
    padded = np.pad(distance, 1)
    is_stray = distance > np.maximum(_STRAY, 2 * np.maximum(padded[:-2], padded[2:]))
    return int(np.argmax(distance * is_stray)) if is_stray.any() else None


def _speeds_up(solutions: Mapping[Law, LawFit]) -> bool:
    linear = solutions["linear"]
    return linear.interval("rate")[1] * linear.samples.duration < -_MOST_SPEED_GAIN


def _is_wrong(solution: LawFit, gravity: float) -> bool:
    is_near = 1 / _WRONG_GRAVITY <= solution["gravity"] / gravity <= _WRONG_GRAVITY
    return not is_near and _differs(solution, gravity, _CLEARLY_OFF)


def _differs(solution: LawFit, gravity: float, factor: float) -> bool:
    low, high = solution.interval("gravity")
    return low > gravity * factor or high < gravity / factor


def _misses(solution: LawFit) -> bool:
    return solution.adjusted.data.is_missed_by(solution.adjusted.rms)


def _miss(solution: LawFit) -> str:
    return f"the closest model {missed_by(solution.as_filmed.rms, solution.samples.extent)}"


def _flipped(track: Track, upwards: float, gravity: float) -> str:
    reason = (
        f"The y axis seems flipped: the object falls upwards, at {upwards:.3g} m/s². "
        "Read the track with y_down=True, or without it if it was given."
    )
    in_scale = 1 / 2 < upwards / gravity < 2  # a smaller error is judged once the axis is right
    return reason if in_scale else f"{reason} {_wrong_scale(track, upwards, gravity)}"


def _wrong_scale(track: Track, implied: float, gravity: float) -> str:
    ratio = implied / gravity
    if remedy := slow_motion(track, ratio):
        return f"The track implies gravity of {implied:.3g} m/s², not {gravity:g}. {remedy}"
    size = (
        f"{_about(ratio)} times too large" if ratio > 1 else f"{_about(1 / ratio)} times too small"
    )
    slope = _MAY_BE_SLOPE * bool(track.height_only and ratio < 1)
    return (
        f"The track implies gravity of {implied:.3g} m/s², not {gravity:g}: its lengths are about "
        f"{size}, or its frame rate is wrong. Read it with scale={_about(1 / ratio)} (times any "
        f"scale already given), or check fps=.{slope}"
    )


def _about(factor: float) -> str:
    """Two digits, or a power of ten if it is near one, as a mistaken unit would be."""
    power = 10.0 ** round(np.log10(factor))
    return f"{power if abs(np.log(factor / power)) < 0.12 else float(f'{factor:.2g}'):g}"
