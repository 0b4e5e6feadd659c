"""Numbers, counts and tables as the reports of fits write them."""

import math
from collections.abc import Sequence

from tumble.lab.fitting.estimation.solution import Interval
from tumble.lab.track import Track

WIDTH = 100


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


def finite(value: float | None) -> float | None:
    """JSON has no infinity."""
    return value if value is not None and math.isfinite(value) else None
