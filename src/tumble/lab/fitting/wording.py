"""Numbers, counts and tables as the reports of fits write them."""

import math
from collections.abc import Sequence

import numpy as np

from tumble.lab.fitting.estimation.solution import Interval
from tumble.lab.track import Track

WIDTH = 100

_SLOWED = 1 / 3  # of gravity: half speed leaves a quarter


def bracketed(value: float, interval: Interval) -> str:
    """As in `0.231 (0.219 to 0.243)`, with enough digits to tell the three apart."""
    (low, high), digits = interval, 3
    while digits < 6 and math.isfinite(high) and high - low < abs(value) * 10.0 ** (1 - digits):
        digits += 1
    return f"{value:.{digits}g} ({low:.{digits}g} to {high:.{digits}g})"


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def label(track: Track) -> str:
    """To begin a sentence with."""
    if track.source is None:
        return f"The track {track.name!r}" if track.name else "The track"
    is_whole_file = track.name in ("", track.source.stem)
    return str(track.source) if is_whole_file else f"{track.source} ({track.name})"


def missed_by(rms: float, extent: float) -> str:
    return f"misses by {rms:.2g} m RMS, on a track {extent:.2g} m across"


def skipped(track: Track) -> str:
    if track.footage:
        return f"lost in {counted(track.skipped, 'frame')}"
    return f"{counted(track.skipped, 'blank sample')} skipped"


def slow_motion(track: Track, share: float) -> str | None:
    """The remedy, if a video shows so small a share of gravity that it may play slowly."""
    if track.footage is None or not 0 < share < _SLOWED:
        return None
    rate = 1 / np.median(np.diff(np.unique(track.footage.time))) / math.sqrt(share)
    return (
        "If the video plays in slow motion, pass the rate at which it was filmed, which is near "
        f"fps={float(f'{rate:.2g}'):g}. Otherwise check the scale."
    )


def finite(value: float | None) -> float | None:
    """JSON has no infinity."""
    return value if value is not None and math.isfinite(value) else None
