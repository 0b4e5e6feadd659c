"""Shrinking and cropping pictures. A whole-numbered point is the centre of a pixel."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.lab.video.clip import Image
from tumble.lab.video.libraries import cv2

Patch = NDArray[Any]
"""Part of a picture, with or without an axis of colours: in single precision, or a mask."""

NOISE = 8.0
"""A distance between colours that means nothing."""

_LARGEST = 26  # pixels
_CHANNELS = np.ones(3, np.float32)


class Pyramid:
    """A picture, halved as often as is asked for."""

    def __init__(self, image: Image) -> None:
        self._levels = [image]

    def __getitem__(self, level: int) -> Image:
        while len(self._levels) <= level:
            self._levels.append(halved(self._levels[-1]))
        return self._levels[level]


def halved(image: NDArray[Any]) -> NDArray[Any]:
    rows, columns = image.shape[0] // 2, image.shape[1] // 2
    even = image[: 2 * rows, : 2 * columns]
    return cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA)


def level_for(size: float) -> int:
    """How often to halve a picture so that an object in it is quick to match, and still sharp."""
    return max(0, math.ceil(math.log2(size / _LARGEST)))


def to_level(point: Floats, level: int) -> Floats:
    return (point + 0.5) / 2**level - 0.5


def from_level(point: Floats, level: int) -> Floats:
    return (point + 0.5) * 2**level - 0.5


def crop(image: Image, center: Floats, half: int) -> Patch:
    """A square of side 2 `half` + 1. Beyond the picture's edge, that edge is repeated."""
    side = 2 * half + 1
    return cv2.getRectSubPix(image, (side, side), tuple(center), patchType=cv2.CV_32F)


def distance(a: Patch, b: Patch) -> Patch:
    """Between the colours at each pixel."""
    return np.sqrt(np.square(a - b) @ _CHANNELS)


def offsets(half: int) -> tuple[Patch, Patch]:
    """The x and the y of a square's pixels from its centre, as a row and a column."""
    steps = np.arange(-half, half + 1, dtype=np.float32)
    return steps[None, :], steps[:, None]
