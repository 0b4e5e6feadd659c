"""What the tests of video film."""

import numpy as np

import tumble as tb
from benchmarks.filming import Film, Sprite, ball, clutter

FRAME = (320, 200)
SIZE = 16
TIMES = np.arange(24) / 30


def thrown(time):
    return 30 + 330 * time, 170 - 640 * time + 800 * time**2


def rolled(time):
    return 30 + 330 * time, 100 + 15 * time


def film(*sprites, times=TIMES, scenery=None, **faults):
    sprites = sprites or [Sprite(ball(SIZE), thrown)]
    return Film(clutter(FRAME) if scenery is None else scenery, sprites, times, **faults)


def tracked(film, path, size=SIZE, **options):
    """The first sprite of a film that is saved at `path`, in pixels unless a scale is given."""
    return tb.track_video(path, film.pixels()[0], size, **{"scale": 1} | options)


def misses(track, film, sprite=0):
    """In pixels."""
    return np.hypot(*(track.pixel - film.pixels(sprite)[track.frame]).T)
