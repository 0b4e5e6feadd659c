"""Arrays of numbers made small enough to go in a page. `web/tracks.js` reads them."""

import base64
import zlib
from typing import Any

import numpy as np

from tumble._checks import Floats

Json = dict[str, Any]

_ABSENT = -1
_MOST_BITS = 30


def pack(tracks: Floats, *, bits: int = 0, step: float = np.inf) -> Json:
    """(tracks, samples), each rounded to `step` or to `bits` of its range, whichever is finer.

    Neighbouring samples differ little, so their differences, a byte plane at a time, deflate well.
    """
    tracks = np.where(np.isfinite(tracks), tracks, np.nan)
    low = np.fmin.reduce(tracks, axis=1, initial=np.inf)
    high = np.fmax.reduce(tracks, axis=1, initial=-np.inf)
    low, high = np.where(low <= high, [low, high], 0.0)
    span = high - low
    steps = np.maximum(np.minimum(span / 2**bits, step), span / 2 ** (_MOST_BITS - 1))
    # Powers of two keep zero exact, so that a body at rest reads as at rest.
    steps = 2 ** np.floor(np.log2(np.maximum(steps, np.spacing(np.abs(high)) + 1e-300)))
    low = np.floor(low / steps) * steps
    levels = np.nan_to_num(np.round((tracks - low[:, None]) / steps[:, None]), nan=_ABSENT)
    changes = np.diff(levels.astype(np.int32).ravel(), prepend=np.int32(0))
    unsigned = ((changes << 1) ^ (changes >> 31)).astype("<i4")
    planes = unsigned.view(np.uint8).reshape(-1, 4).T
    raw = np.concatenate([low, steps]).astype("<f8").tobytes() + planes.tobytes()
    return {"shape": tracks.shape, "packed": base64.b64encode(zlib.compress(raw, 4)).decode()}
