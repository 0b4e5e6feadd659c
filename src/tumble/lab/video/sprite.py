"""An object drawn at one angle and blur, and how well it explains a piece of a frame.

Laid over the background, a sprite predicts the frame. So scenery that only resembles the object
explains nothing, and the object is known in front of any scenery.

Arrays here are planes, (channels, height, width), on which NumPy is several times faster.
"""

import math

import numpy as np

from tumble._checks import Floats
from tumble.lab.video.clip import Image
from tumble.lab.video.images import NOISE, Patch, crop, halved, offsets
from tumble.lab.video.libraries import cv2

_WORTH_TURNING = 0.05  # the share of the misfit that a turn must explain
_TO_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_TO_CHROMA = np.eye(3, dtype=np.float32) - _TO_LUMA
_LUMA, _CHROMA = 3 * np.outer(_TO_LUMA, _TO_LUMA), _TO_CHROMA.T @ _TO_CHROMA
_LEAST_CHROMA = 0.1  # its weight where the luma fits perfectly
_POOR_LUMA = 0.03  # a misfit, as a share of the object's contrast, at which chroma counts in full


class Sprite:
    def __init__(self, layers: Patch) -> None:
        """`layers` is (side, side, 4): the colours times the opacity, and the opacity."""
        self.half = len(layers) // 2
        opacity, rim = layers[..., 3], (2 * max(1, len(layers) // 16) + 1,) * 2
        # The object and a rim round it, in which the background must show.
        weight = cv2.blur(cv2.dilate(opacity, np.ones(rim, np.uint8)), rim)
        self._planes = np.concatenate([_planes(layers), weight[None] / (weight.sum() + 1e-9)])

    def at(self, image: Image, background: Image, center: Floats) -> "Comparison":
        middle = np.round(center)
        kernels = [_cubic_shift(by) for by in center - middle]
        stacked = self._planes.reshape(-1, 2 * self.half + 1)  # their borders are empty
        planes = cv2.sepFilter2D(stacked, -1, *kernels).reshape(self._planes.shape)
        weight = np.maximum(planes[4], 0)
        if min(*middle, *(image.shape[1::-1] - middle - 1)) < self.half:
            x, y = (along + at for along, at in zip(offsets(self.half), middle, strict=True))
            weight *= (x >= 0) & (x < image.shape[1]) & (y >= 0) & (y < image.shape[0])
        seen, behind = (_planes(crop(one, middle, self.half)) for one in (image, background))
        return Comparison(seen, behind, planes[:4], weight / (weight.sum() + 1e-9))

    def scores(self, image: Image, background: Image, halvings: int) -> tuple[Patch, Floats]:
        """`Comparison.change_score` at every pixel of the halved image, and the first's place."""
        planes = self._planes
        for _ in range(halvings):
            image, background = halved(image), halved(background)
            planes = np.array([halved(plane) for plane in planes])
        colors, opacity, weight = planes[:3], planes[3], planes[4]
        behind = _planes(background)
        change = _planes(image) - behind

        def correlate(plane: Patch, kernel: Patch | int) -> Patch:
            return cv2.filter2D(plane, -1, weight * kernel, borderType=cv2.BORDER_REPLICATE)

        shared = -correlate(_dot(change, behind), opacity)
        energy = correlate(_dot(change, change), 1) + correlate(_dot(behind, behind), opacity**2)
        energy += np.vdot(weight, _dot(colors, colors) + NOISE**2)
        for channel, color in enumerate(colors):
            shared += correlate(change[channel], color)
            energy -= 2 * correlate(behind[channel], opacity * color)
        return 2 * shared / (energy + 1e-9), np.full(2, self.half - (len(weight) // 2 << halvings))


class Comparison:
    """A square of the frame, beside the sprite laid over its background."""

    def __init__(self, seen: Patch, behind: Patch, planes: Patch, weight: Patch) -> None:
        self.behind, self._seen, self._planes, self._weight = behind, seen, planes, weight
        self._expected = self._change(planes)
        self.residual = seen - behind - self._expected

    def score(self) -> float:
        """The lesser of two likenesses, since a hand passes the first and scenery the second."""
        return min(self.change_score(), self.pattern_score())

    def change_score(self) -> float:
        """1 if the frame differs from the background just as the object would make it."""
        a, b = self._seen - self.behind, self._expected
        return 2 * self._mean(a, b) / (self._mean(a, a) + self._mean(b, b) + NOISE**2)

    def pattern_score(self) -> float:
        """The correlation between the frame and its prediction."""
        a, b = (
            one - (one.reshape(3, -1) @ self._weight.ravel())[:, None, None]
            for one in (self._seen, self.behind + self._expected)
        )
        spreads = (self._mean(a, a) + NOISE**2 / 2) * (self._mean(b, b) + NOISE**2 / 2)
        return self._mean(a, b) / math.sqrt(spreads)

    def step(self, size: float) -> Floats:
        """Gauss-Newton, in x, y and the angle times `size`. What does not fit counts for little."""
        misfit = _dot(self.residual, self.residual)
        weight = self._weight / (1 + misfit / (2 * (np.vdot(self._weight, misfit) + NOISE**2)))
        stacked = self._planes.reshape(-1, len(weight))
        across, down = (
            self._change(cv2.Sobel(stacked, -1, *order, ksize=1, scale=-0.5))
            for order in ((1, 0), (0, 1))
        )
        x, y = (along / np.float32(size) for along in offsets(len(weight) // 2))
        # The last is the object's brightness, which is fitted and then forgotten.
        slopes = np.array([across, down, x * down - y * across, self._expected])
        metric = self._metric(weight)
        weighted = (metric @ (slopes * weight).reshape(4, 3, -1)).reshape(4, -1)
        normal = (weighted @ slopes.reshape(4, -1).T).astype(float)
        inverse = np.linalg.inv(normal + np.eye(4) * (1e-3 * (normal[0, 0] + normal[1, 1]) + 1e-6))
        step = inverse @ (weighted @ self.residual.ravel())
        if step[2] ** 2 / inverse[2, 2] < _WORTH_TURNING * _energy(self.residual, metric, weight):
            step -= inverse[2] * step[2] / inverse[2, 2]  # a round object has no angle to find
            step[2] = 0
        return step[:3]

    def _metric(self, weight: Patch) -> Patch:
        """How to weigh a difference of colours.

        Video keeps chroma coarsely and at half the resolution, so that it lags behind a small move.
        It is trusted only as far as the luma fails to show the object.
        """
        misfit, contrast = (_energy(one, _LUMA, weight) for one in (self.residual, self._expected))
        return _LUMA + min(1.0, _LEAST_CHROMA + misfit / (_POOR_LUMA * contrast + 1e-9)) * _CHROMA

    def _change(self, planes: Patch) -> Patch:
        planes = planes.reshape(self._planes.shape)
        return planes[:3] - planes[3] * self.behind

    def _mean(self, a: Patch, b: Patch) -> float:
        return float(np.vdot(a * self._weight, b))


def _planes(picture: Image | Patch) -> Patch:
    return np.ascontiguousarray(picture.transpose(2, 0, 1), np.float32)


def _dot(a: Patch, b: Patch) -> Patch:
    return np.einsum("cij,cij->ij", a, b)


def _energy(planes: Patch, metric: Patch, weight: Patch) -> float:
    return float(np.vdot(metric @ (planes * weight).reshape(3, -1), planes))


def _cubic_shift(by: float) -> Patch:
    """The Catmull-Rom kernel that moves a picture by up to half a pixel."""
    gaps = (abs(tap + by) for tap in range(-2, 3))
    taps = [
        (1.5 * t - 2.5) * t * t + 1 if t < 1 else -0.5 * (t - 1) * min(t - 2, 0) ** 2 for t in gaps
    ]
    return np.array(taps, np.float32)
