"""What every fit asks of a track."""

import numpy as np

from tumble._checks import show
from tumble.errors import InputError
from tumble.lab.fitting.wording import label
from tumble.lab.track import Track

EARTH_GRAVITY = 9.81
FEWEST_SAMPLES = 6


def checked_track(name: str, track: object) -> Track:
    if not isinstance(track, Track):
        raise InputError(
            f"{name} is {show(track)}. Give a Track, from read_track(path) or "
            "Track(time, position)."
        )
    require_samples(track, len(track))
    return track


def require_samples(
    track: Track, count: int, fewest: int = FEWEST_SAMPLES, what: str = "samples"
) -> None:
    if count < fewest:
        raise InputError(
            f"{label(track)} has only {max(count, 0)} {what}. A fit needs at least {fewest}: "
            "mark more frames."
        )


def require_motion(*tracks: Track) -> None:
    if not any(np.ptp(track.position, axis=0).any() for track in tracks):
        raise InputError(
            f"{label(tracks[0])} never moves. Check that its columns are the right ones."
        )
