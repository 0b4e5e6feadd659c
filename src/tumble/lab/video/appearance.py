"""What an object looks like, and how well that explains a piece of a frame.

The object is a template with an opacity at each pixel. Turned, smeared by its motion and laid over
the background, it predicts the frame. So scenery that only resembles it explains nothing, and it
is known in front of any scenery.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from tumble._checks import Floats
from tumble.lab.video.clip import Image
from tumble.lab.video.images import Patch, crop, distance, dot, halved, offsets
from tumble.lab.video.libraries import cv2

_REACH = 0.8  # of the template from its centre, in sizes
_NOISE = 8.0  # a distance between colours that means nothing
_COLOR_RATE, _OPACITY_RATE = 0.25, 0.08  # the share that each frame replaces
_ANCHOR = 0.3  # the share that stays as in the first frame, so that the template cannot creep
_WORTH_TURNING = 0.05
_ITERATIONS = 8
_SEARCH_SIZE = 8  # pixels; a search halves the picture while the object stays this large


Pixel = NDArray[np.int_]


class Pose(NamedTuple):
    center: Floats
    angle: float
    blur: Floats
    """How far the object moves while the shutter is open, beyond what the template shows."""


class Match(NamedTuple):
    pose: Pose
    score: float
    """1 if the frame is just as the object would make it, and 0 if it is nothing like that."""


class Appearance:
    def __init__(self, image: Image, center: Floats, size: float, plate: Patch | None) -> None:
        """`plate` is what lies behind it, about the nearest whole pixel, if that is known."""
        self.size, self.half = size, math.ceil(_REACH * size) + 2
        radius = np.hypot(*offsets(self.half)) / size
        self._limit = np.clip((_REACH - radius) / 0.15, 0, 1)
        self._core, self._outskirts = radius < 0.35, 0.45 * np.minimum(radius / 0.55, 1) ** 2
        self._first = crop(image, center, self.half)
        self._recent = self._first.copy()
        opacity = _segment(self._first, radius)
        # How far each pixel has lately been from the background, and from the template.
        self._from_background, self._from_template = 4 * _NOISE * np.array([opacity, 1 - opacity])
        if plate is not None:
            behind = crop(plate, len(plate) // 2 + center - np.round(center), self.half)
            self._from_background = distance(self._first, behind)
            self._from_template = (1 - opacity) * np.maximum(4 * _NOISE, self._from_background)
        self._first_behind = self._first if plate is None else behind
        self._recent_behind = self._first_behind.copy()
        self._count = 1
        self._compose()

    @property
    def silhouette(self) -> Patch:
        return cv2.dilate(self._layers[..., 3], np.ones((5, 5))) > 0.3

    @property
    def axle(self) -> Floats:
        """The middle of a round object, from the point that was given. Zero for any other."""
        weight = self._layers[..., 3] * self._from_background + 1e-9  # a shadow counts for little
        points = np.stack(np.broadcast_arrays(*offsets(self.half))).reshape(2, -1)
        narrow, wide = np.linalg.eigvalsh(np.cov(points, aweights=weight.ravel()))
        return np.average(points, 1, weight.ravel()) * (wide < 2 * narrow)

    def relight(self, gain: Floats) -> None:
        if (gain != 1).any():
            self._first *= gain
            self._recent *= gain
            self._first_behind = self._first_behind * gain
            self._recent_behind *= gain
            self._compose()

    def search(self, image: Image, background: Image, pose: Pose, reach: float) -> list[Match]:
        """The places within `reach` of `pose` that score better than those around, best first."""
        half = self._half(pose)
        size = np.array(image.shape[1::-1])
        low = np.clip(np.floor(pose.center - reach - half), 0, size).astype(int)
        high = np.clip(np.ceil(pose.center + reach + half), 0, size).astype(int)
        if (high - low).min() > 4 * half:  # most of a wide area is unchanged
            low, high = _changed(image, background, low, high, half)
        if (high - low).min() < self.size / 2:
            return []
        box = np.s_[low[1] : high[1], low[0] : high[0]]
        seen, behind, layers = image[box], background[box], self._render(pose, np.zeros(2), half)
        factor = 1
        while self.size / factor >= 2 * _SEARCH_SIZE:
            seen, behind, layers, factor = halved(seen), halved(behind), halved(layers), 2 * factor
        scores = _scores(seen.astype(np.float32), behind.astype(np.float32), layers)
        apart = 2 * round(self.size / factor / 4) + 1
        peaks = np.argwhere(
            (scores == cv2.dilate(scores, np.ones((apart, apart)))) & (scores > 0.2)
        )
        corner = low + half - len(layers) // 2 * factor
        found = [
            Match(pose._replace(center=1.0 * corner + factor * peak[::-1]), float(scores[*peak]))
            for peak in peaks
        ]
        return sorted(found, key=lambda match: -match.score)

    def score(self, image: Image, background: Image, pose: Pose) -> float:
        return self._view(image, background, pose).score()

    def align(self, image: Image, background: Image, pose: Pose) -> Match:
        """Gauss-Newton on the position and the angle, with little weight on what does not fit."""
        for _ in range(_ITERATIONS):
            view = self._view(image, background, pose)
            step = view.step(self.size)
            step /= max(1, np.abs(step).max() / (self.size / 6))
            pose = Pose(pose.center + step[:2], pose.angle + step[2] / self.size, pose.blur)
            if np.abs(step).max() < 0.03:
                break
        return Match(pose, view.score())

    def learn(self, image: Image, background: Image, pose: Pose) -> None:
        view = self._view(image, background, pose)
        back = _turning(pose.angle, np.full(2, self.half), view.center)

        def upright(patch: Patch) -> Patch:
            flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
            side = self._limit.shape
            return cv2.warpAffine(patch, back, side, flags=flags, borderMode=cv2.BORDER_REPLICATE)

        behind = upright(view.behind)
        # What the frame would show without the blur.
        missed = upright((view.change - view.expected) * view.inside[..., None])
        seen = behind + _change(self._layers, behind) + missed
        self._count += 1
        rate = max(_OPACITY_RATE, 1 / self._count)
        for mean, other in (self._from_background, behind), (self._from_template, self._colors):
            mean += rate * (distance(seen, other) - mean)
        self._recent += _COLOR_RATE * (seen - self._recent)
        self._recent_behind += _COLOR_RATE * (behind - self._recent_behind)
        self._compose()

    def _compose(self) -> None:
        self._colors = _ANCHOR * self._first + (1 - _ANCHOR) * self._recent
        own, other = self._from_background**2, self._from_template**2
        floor = _NOISE + self._outskirts * self._from_background[self._core].mean()
        opacity = (self._limit * own / (own + other + floor**2))[..., None]
        behind = _ANCHOR * self._first_behind + (1 - _ANCHOR) * self._recent_behind
        rest = (1 - opacity) * np.minimum(1, 3 * opacity) * (self._colors - behind)
        self._layers = np.dstack([opacity * self._colors + rest, opacity]).astype(np.float32)

    def _half(self, pose: Pose) -> int:
        return self.half + math.ceil(np.abs(pose.blur).max() / 2)

    def _render(self, pose: Pose, offset: Floats, half: int) -> Patch:
        """Colours times opacity, and opacity, with the object `offset` from the square's centre."""
        placing = _turning(pose.angle, np.full(2, self.half), half + offset)
        layers = cv2.warpAffine(self._layers, placing, (2 * half + 1,) * 2, flags=cv2.INTER_CUBIC)
        return cv2.filter2D(layers, -1, _streak(pose.blur)) if pose.blur.any() else layers

    def _view(self, image: Image, background: Image, pose: Pose) -> "_View":
        middle, half = np.round(pose.center), self._half(pose)
        layers = self._render(pose, pose.center - middle, half)
        behind = crop(background, middle, half)
        x, y = (along + at for along, at in zip(offsets(half), middle, strict=True))
        inside = ((x >= 0) & (x < image.shape[1])) & ((y >= 0) & (y < image.shape[0]))
        change, expected = crop(image, middle, half) - behind, _change(layers, behind)
        return _View(half + pose.center - middle, layers, behind, change, expected, inside)


class _View(NamedTuple):
    """A square of the frame, and the object in one pose on it."""

    center: Floats
    layers: Patch
    behind: Patch
    change: Patch
    """The frame less the background."""
    expected: Patch
    """The change that the object would make."""
    inside: Patch
    """Which pixels are within the frame."""

    def score(self) -> float:
        """The lesser of two likenesses, since a hand passes the first and scenery the second.

        One compares the changes to the background, and one the patterns about their mean colours.
        """
        weight = _weights(self.layers) * self.inside
        weight /= weight.sum() + 1e-9

        def mean(a: Patch, b: Patch) -> float:
            return float(np.vdot(weight, dot(a, b)))

        a, b = self.change, self.expected
        change = 2 * mean(a, b) / (mean(a, a) + mean(b, b) + _NOISE**2)
        a, b = (one - np.tensordot(weight, one) for one in (self.behind + a, self.behind + b))
        spreads = (mean(a, a) + _NOISE**2 / 2) * (mean(b, b) + _NOISE**2 / 2)
        return min(change, mean(a, b) / math.sqrt(spreads))

    def step(self, size: float) -> Floats:
        """Towards a better fit: in x, in y, and in the angle times `size`."""
        weight = _weights(self.layers) * self.inside
        residual = self.change - self.expected
        misfit = dot(residual, residual)
        typical = np.vdot(weight, misfit) / (weight.sum() + 1e-9) + _NOISE**2
        weight = weight / (1 + misfit / (2 * typical))
        across, down = (
            _change(cv2.Sobel(self.layers, -1, *order, ksize=1, scale=-0.5), self.behind)
            for order in ((1, 0), (0, 1))
        )
        x, y = (along[..., None] / size for along in offsets(len(weight) // 2))
        # The last is the object's brightness, which is fitted and then forgotten.
        slopes = np.stack([across, down, x * down - y * across, self.expected])
        weighted = (slopes * weight[..., None]).reshape(4, -1)
        normal = (weighted @ slopes.reshape(4, -1).T).astype(float)
        normal += np.eye(4) * (1e-3 * (normal[0, 0] + normal[1, 1]) + 1e-6)
        inverse = np.linalg.inv(normal)
        step = inverse @ (weighted @ residual.ravel())
        # A round object has no angle to find, so a turn must explain a good part of the misfit.
        if step[2] ** 2 / inverse[2, 2] < _WORTH_TURNING * np.vdot(weight, misfit):
            step -= inverse[2] * step[2] / inverse[2, 2]
        return step[:3]


def _segment(patch: Patch, radius: Patch) -> Patch:
    """A first opacity: whether a pixel's colour is commoner in the middle or around the object."""
    colors = patch.reshape(-1, 3)

    def density(where: Patch) -> Floats:
        distances = cdist(colors, patch[where], "sqeuclidean")
        return (
            np.exp(-distances / (2 * (2 * _NOISE) ** 2)).mean(axis=1).reshape(radius.shape) + 1e-3
        )

    prior = 1 / (1 + np.exp((radius - 0.5) / 0.1))
    own, other = prior * density(radius < 0.35), (1 - prior) * density(radius > 0.65)
    return (own / (own + other)).astype(np.float32)


def _change(layers: Patch, behind: Patch) -> Patch:
    return layers[..., :3] - layers[..., 3:] * behind


def _weights(layers: Patch) -> Patch:
    """The object and a rim round it, in which the background must show."""
    opacity = layers[..., 3]
    rim = 2 * max(1, len(layers) // 16) + 1
    return cv2.blur(cv2.dilate(opacity, np.ones((rim, rim))), (rim, rim)) / (opacity.max() + 1e-9)


def _changed(
    image: Image, background: Image, low: Pixel, high: Pixel, margin: int
) -> tuple[Pixel, Pixel]:
    """The corners of the part of a box that differs from the background."""
    box = np.s_[low[1] : high[1], low[0] : high[0]]
    change = halved(cv2.cvtColor(cv2.absdiff(image[box], background[box]), cv2.COLOR_RGB2GRAY))
    x, y, width, height = cv2.boundingRect((change > _NOISE).view(np.uint8))
    if not width:
        return low, low
    start = low + 2 * np.array([x, y])
    return np.maximum(low, start - margin), np.minimum(
        high, start + (2 * width, 2 * height) + margin
    )


def _scores(seen: Patch, behind: Patch, layers: Patch) -> Patch:
    """`_View.score` at every pixel, by correlations."""
    colors, opacity, weight = layers[..., :3], layers[..., 3], _weights(layers)
    change = seen - behind

    def correlate(image: Patch, kernel: Patch, border: int = cv2.BORDER_CONSTANT) -> Patch:
        return cv2.filter2D(image, -1, weight * kernel, borderType=border)

    edge = cv2.BORDER_REPLICATE
    shared = -correlate(dot(change, behind), opacity)
    energy = correlate(dot(change, change), np.float32(1))
    energy += correlate(dot(behind, behind), opacity**2, edge)
    energy += np.vdot(weight, dot(colors, colors) + _NOISE**2)
    for channel in range(3):
        shared += correlate(change[..., channel], colors[..., channel])
        energy -= 2 * correlate(behind[..., channel], opacity * colors[..., channel], edge)
    return 2 * shared / (energy + 1e-9)


def _turning(angle: float, pivot: Floats, to: Floats) -> Floats:
    cos, sin = math.cos(angle), math.sin(angle)
    turn = np.array([[cos, -sin], [sin, cos]])
    return np.column_stack([turn, to - turn @ pivot])


def _streak(blur: Floats) -> Patch:
    """The kernel that smears a picture evenly along `blur`."""
    length = math.hypot(*blur)
    x, y = offsets(math.ceil(length / 2))
    along, aside = (x * blur[0] + y * blur[1]) / length, (x * blur[1] - y * blur[0]) / length
    kernel = np.clip(length / 2 + 0.5 - np.abs(along), 0, 1) * np.clip(1 - np.abs(aside), 0, 1)
    return (kernel / kernel.sum()).astype(np.float32)
