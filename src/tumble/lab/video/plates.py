"""Looking ahead for what is behind each object in the first frame."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.errors import InputError
from tumble.lab.video.camera import Camera, transformed
from tumble.lab.video.clip import Frame
from tumble.lab.video.images import Patch, Pyramid, crop, distance, level_for, offsets, to_level

_LOOK_AHEAD = 300  # frames
_REACH = 2.4  # sizes; a long object may extend this far from the point that was given
_SAMPLES = 5
_GONE = 25.0  # a change of colour which shows that the object has left
_SETTLED = 0.25  # the share of that change by which the place may still vary


class Plate(NamedTuple):
    """The square about an object's start, from when the object was farthest from there."""

    square: Patch
    is_clear: bool
    """Whether it is sure to have left its place altogether."""


def clean_plates(frames: Iterator[Frame], points: Floats, sizes: Floats) -> list[Plate]:
    pyramid = Pyramid(next(frames).image)
    camera = Camera(pyramid, list(zip(points, sizes, strict=True)))
    places = [_Place(pyramid, *hint) for hint in zip(points, sizes, strict=True)]
    with suppress(InputError):  # damage matters only if it is in the frames that are tracked
        for frame in islice(frames, _LOOK_AHEAD):
            pyramid = Pyramid(frame.image)
            camera.follow(pyramid, [])
            for place in places:
                place.watch(pyramid, camera.view)
            if all(len(place.clear) >= _SAMPLES for place in places):
                break
    return [place.plate() for place in places]


class _Place:
    def __init__(self, pyramid: Pyramid, at: Floats, size: float) -> None:
        self._level = level_for(size)
        self._center, size = np.round(to_level(at, self._level)), size / 2**self._level
        self._at, self._half = at, round(_REACH * size)
        self._core = np.hypot(*offsets(self._half)) < size / 2
        self._most_changed = 0.0, crop(pyramid[self._level], self._center, self._half)
        self._seen = [self._most_changed[1][self._core]]
        self._wait = 0
        self.clear: list[Patch] = []

    def watch(self, pyramid: Pyramid, view: Floats) -> None:
        """The object has gone if its place has changed, and has since stayed as it is."""
        shift = (transformed(view, self._at) - self._at) / 2**self._level
        square = crop(pyramid[self._level], self._center + shift, self._half)
        now = square[self._core]
        self._seen.append(now)
        if self.clear:
            self._wait -= 1
            lately = [self.clear[0][self._core]]
        else:
            lately = self._seen[-max(3, len(self._seen) // 3) :]
        change = _change(self._seen[:1], now)
        if change > self._most_changed[0]:
            self._most_changed = change, square
        is_gone = (
            change > _GONE and _change(lately[:: 1 + len(lately) // 8], now) < _SETTLED * change
        )
        if is_gone and self._wait <= 0 and len(self.clear) < _SAMPLES:
            self.clear.append(square)
            self._wait = len(self._seen) // 6

    def plate(self) -> Plate:
        # The median is without the object as it passes by, and without a hand.
        return Plate(np.median(self.clear or [self._most_changed[1]], axis=0), bool(self.clear))


def _change(earlier: Sequence[Patch], now: Patch) -> float:
    """The greatest of their root mean square distances from it."""
    return float(np.sqrt((distance(np.array(earlier), now) ** 2).mean(axis=1).max()))
