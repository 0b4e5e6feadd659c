"""The scenery as it would look without the objects."""

from collections.abc import Sequence

import numpy as np

from tumble._checks import Floats
from tumble.lab.video.camera import Disc
from tumble.lab.video.clip import Image
from tumble.lab.video.images import Patch
from tumble.lab.video.libraries import cv2

_STEP = (5, 5, 5)  # levels of colour; so what only passes by leaves little trace
_SAMPLES = 24  # along the picture's height, at which the light is measured


class Background:
    """A running median of the frames, which keeps what it last saw behind each object."""

    def __init__(self, image: Image, center: Floats, behind: Patch) -> None:
        """`behind` is the square about `center` without the object."""
        self.image = image.copy()
        own = np.indices(behind.shape[:2]).reshape(2, -1).T
        points = own - len(behind) // 2 + np.round(center[::-1]).astype(int)
        inside = ((points >= 0) & (points < image.shape[:2])).all(axis=1)
        self.image[*points[inside].T] = behind[*own[inside].T].round()
        self._owed = np.zeros(2)
        self._scratch = np.empty_like(image)

    def shift(self, by: Floats) -> None:
        """Follow the camera. Only whole pixels are moved, as anything else would blur it."""
        self._owed += by
        whole = np.round(self._owed)
        if whole.any():
            self._owed -= whole
            self.image = cv2.warpAffine(
                self.image,
                np.column_stack([np.eye(2), whole]),
                self.image.shape[1::-1],
                flags=cv2.INTER_NEAREST,
                borderMode=cv2.BORDER_REPLICATE,
            )

    def relight(self, image: Image) -> Floats:
        """Take on the light of `image`, and return by what factor each colour has changed."""
        step = max(1, len(image) // _SAMPLES)
        now, before = (one[::step, ::step].reshape(-1, 3) + 8.0 for one in (image, self.image))
        gain = np.median(now / before, axis=0)
        if np.abs(gain - 1).max() < 0.02:  # less would be lost in rounding
            return np.ones(3)
        self.image = cv2.transform(self.image, np.diag(gain))
        return gain

    def update(self, image: Image, objects: Sequence[Disc]) -> None:
        kept = []
        for center, radius in objects:
            low = np.maximum(np.round(center - radius), 0).astype(int)
            high = np.maximum(np.round(center + radius) + 1, 0).astype(int)
            box = np.s_[low[1] : high[1], low[0] : high[0]]
            kept.append((box, self.image[box].copy()))
        # In place, since making arrays of this size takes longer than the sums.
        lowest = cv2.subtract(self.image, _STEP, self._scratch)
        highest = cv2.add(self.image, _STEP, self.image)
        cv2.min(cv2.max(lowest, image, lowest), highest, self.image)
        for box, colors in kept:
            self.image[box] = colors
