"""Which instants of a recording a picture shows, and how fast they play."""

import math

import numpy as np

from tumble._checks import Floats
from tumble.draw.scene.primitives import Indices
from tumble.errors import InputError
from tumble.recording.recording import Recording

# A GIF counts in hundredths of a second, and browsers stretch a delay of one to ten.
TICKS_A_SECOND = 100
_FINE_DELAY, _COARSE_DELAY = 2, 4
_SHORTEST = 0.04  # seconds of play: two frames
_LONGEST, _LONGEST_FOR_ANY_CROWD = 120, 10
_MOST_BODY_SECONDS = 100_000
_GRAINS_A_BODY = 5
_ROUND_NUMBERS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def round_up(value: float) -> float:
    """The least round number, such as 0.025 or 40, that is not below `value`."""
    exponent = math.floor(math.log10(value))
    return min(n for digits in _ROUND_NUMBERS if (n := float(f"{digits}e{exponent}")) >= value)


def spread(rows: int, most: int) -> Indices:
    """Up to `most` of so many rows, evenly spaced from the first to the last."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(np.intp)


def rows_around(time: Floats, times: Floats) -> tuple[Indices, Indices, Floats]:
    """The rows of `time` on either side of each of `times`, and the share of the way between."""
    exact = np.interp(times, time, np.arange(len(time))).round(8)  # so that a row's time is its own
    return np.floor(exact).astype(np.intp), np.ceil(exact).astype(np.intp), exact % 1


def between_rows(time: Floats, values: Floats, times: Floats) -> Floats:
    """`values`, a row for each `time`, at `times`. What is NaN in the next row stays until then."""
    before, after, share = rows_around(time, times)
    return values[before] + (np.nan_to_num(values[after] - values[before]).T * share).T


def require_recording(run: object) -> None:
    if not isinstance(run, Recording):
        raise InputError(f"Cannot draw {run!r}. Give the Recording that world.run() returns.")


def require_duration(run: Recording) -> None:
    require_recording(run)
    if not run.duration:
        raise InputError("This recording is of one instant. Run for longer, or use plot().")


def fitting_speed(run: Recording) -> float:
    """1 if `animate` takes this run in real time, or else a round `speed` at which it does."""
    require_duration(run)
    if run.duration < _SHORTEST:
        return round_up(run.duration / 4)
    return max(1.0, round_up(run.duration / _longest_play(run)))


def _longest_play(run: Recording) -> float:
    return min(_LONGEST, max(_LONGEST_FOR_ANY_CROWD, _MOST_BODY_SECONDS / max(1, _movable(run))))


def _movable(run: Recording) -> int:
    """How many bodies there are to draw, with grains counted by their cost."""
    grains = sum(int(sand.counts.max()) for sand in run.sands)
    return sum(subject.kind != "static" for subject in run.subjects) + grains // _GRAINS_A_BODY


def frame_times(run: Recording, speed: float) -> tuple[Floats, Indices]:
    """Each frame's simulated time, and its delay in ticks. The delays add up to the run."""
    fitting, play, longest = fitting_speed(run), run.duration / speed, _longest_play(run)
    if not _SHORTEST <= play <= longest * (1 + 1e-9):
        raise InputError(
            f"At speed={speed:g} this animation would play for {play:.4g} s, and one of this scene "
            f"can play for {_SHORTEST:g} to {longest:.4g} s. Use speed={fitting:g}."
        )
    is_light = play <= 20.5 and _movable(run) <= 300
    ticks = round(play * TICKS_A_SECOND)
    delay = _FINE_DELAY if is_light or play < 1 else _COARSE_DELAY
    starts = np.arange(ticks // delay) * delay
    times = run.time[0] + starts * speed / TICKS_A_SECOND
    times[-1] = run.time[-1]  # the outcome matters more than one frame's timing
    return times, np.diff(starts, append=ticks)
