"""Finding an appearance in a frame: roughly over an area, and then to a fraction of a pixel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.lab.video.appearance import Appearance, Pose
from tumble.lab.video.clip import Image
from tumble.lab.video.images import NOISE, halved
from tumble.lab.video.libraries import cv2
from tumble.lab.video.sprite import Comparison

Corner = NDArray[np.int_]

_SEARCH_SIZE = 6.5  # pixels; a search halves the picture while the object stays this large
_PEAKS = 4
_ITERATIONS = 8
_SETTLED = 0.08  # pixels; the error after a step is much less than the step


class Match(NamedTuple):
    pose: Pose
    score: float
    """1 if the frame is just as the object would make it, and 0 if it is nothing like that."""
    comparison: Comparison


class Matcher(NamedTuple):
    appearance: Appearance
    image: Image
    background: Image

    def search(self, pose: Pose, reach: float) -> list[Floats]:
        """The few best places within `reach` of `pose`."""
        sprite, size = self.appearance.sprite(pose), self.appearance.size
        low, high = (
            np.clip(pose.center + side * (reach + sprite.half), 0, self.image.shape[1::-1]).astype(
                int
            )
            for side in (-1, 1)
        )
        low, high = self._changed(low, high, sprite.half)
        if (high - low).min() < size / 2:
            return []
        box, halvings = _box(low, high), max(0, int(np.log2(size / _SEARCH_SIZE)))
        scores, offset = sprite.scores(self.image[box], self.background[box], halvings)
        apart = 2 * max(1, round(size / 2**halvings / 4)) + 1
        is_peak = scores == cv2.dilate(scores, np.ones((apart, apart), np.uint8))
        peaks = np.argwhere(is_peak & (scores > max(0.2, 0.7 * scores.max())))
        best = peaks[np.argsort(-scores[*peaks.T])[:_PEAKS]]
        return list(1.0 * low + offset + (best[:, ::-1] << halvings))

    def align(self, poses: Sequence[Pose]) -> Match:
        """From the best of `poses`, to the position and the angle that fit best."""
        sprites, size = [self.appearance.sprite(pose) for pose in poses], self.appearance.size
        tried = [
            (pose, sprite, sprite.at(self.image, self.background, pose.center))
            for pose, sprite in zip(poses, sprites, strict=True)
        ]
        pose, sprite, comparison = (
            tried[0] if len(tried) == 1 else max(tried, key=lambda one: one[2].score())
        )
        for _ in range(_ITERATIONS):
            step = comparison.step(size)
            step /= max(1, np.abs(step).max() / (size / 6))
            pose = Pose(pose.center + step[:2], pose.angle + step[2] / size, pose.blur)
            sprite = self.appearance.sprite(pose) if step[2] else sprite
            comparison = sprite.at(self.image, self.background, pose.center)
            if np.abs(step * (1, 1, 0.5)).max() < _SETTLED:
                break
        return Match(pose, comparison.score(), comparison)

    def _changed(self, low: Corner, high: Corner, margin: int) -> tuple[Corner, Corner]:
        """The part of a box that differs from the background, which in a wide one is little."""
        if (high - low).min() < 4 * margin:
            return low, high
        change = halved(cv2.absdiff(self.image[_box(low, high)], self.background[_box(low, high)]))
        x, y, *extent = cv2.boundingRect(~cv2.inRange(change, (0, 0, 0), (1.5 * NOISE,) * 3))
        start, extent = low + (2 * x, 2 * y), 2 * np.array(extent)
        if not extent.any():
            return low, low
        return np.maximum(low, start - margin), np.minimum(high, start + extent + margin)


def _box(low: Corner, high: Corner) -> tuple[slice, slice]:
    return np.s_[low[1] : high[1], low[0] : high[0]]
