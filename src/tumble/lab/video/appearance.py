"""What an object looks like: a template of colours and opacities, learned as it moves."""

import math
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.lab.video.clip import Image
from tumble.lab.video.images import NOISE, Patch, crop, distance, offsets
from tumble.lab.video.libraries import cv2
from tumble.lab.video.segmentation import CORE, REACH, Segmentation
from tumble.lab.video.sprite import Comparison, Sprite

_COLOR_RATE, _OPACITY_RATE = 0.25, 0.08  # the share that each frame replaces
_ANCHOR = 0.3  # the share that stays as in the first frame, so that the template cannot creep


class Pose(NamedTuple):
    center: Floats
    angle: float
    blur: Floats
    """How far the object moves while the shutter is open, beyond what the template shows."""


class Appearance:
    def __init__(self, image: Image, center: Floats, size: float, parts: Segmentation) -> None:
        middle = len(parts.radius) // 2
        self.size = size
        self.half = int(np.hypot(*offsets(middle))[parts.radius < REACH].max()) + 2
        radius, opacity, behind = (
            crop(part, middle + center - np.round(center), self.half) for part in parts
        )
        self._core, self._limit = radius < CORE, np.clip((REACH - radius) / 0.15, 0, 1)
        self._outskirts = 0.45 * np.minimum(radius / 0.55, 1) ** 2
        seen = crop(image, center, self.half)
        # How far each pixel has lately been from the background, and from the template.
        self._from_background = distance(seen, behind)
        self._from_template = (1 - opacity) * np.maximum(4 * NOISE, self._from_background)
        self._first = np.array([seen, behind])
        self._recent = self._first.copy()
        self._count = 1
        self._compose()

    @property
    def axle(self) -> Floats:
        """The middle of a round object, from the point that was given. Zero for any other."""
        weight = self._layers[..., 3] * self._from_background + 1e-9  # a shadow counts for little
        points = np.stack(np.broadcast_arrays(*offsets(self.half))).reshape(2, -1)
        narrow, wide = np.linalg.eigvalsh(np.cov(points, aweights=weight.ravel()))
        return np.average(points, 1, weight.ravel()) * (wide < 2 * narrow)

    def sprite(self, pose: Pose) -> Sprite:
        half = self.half + math.ceil(np.abs(pose.blur).max() / 2)
        placing = self._turning(pose.angle, np.full(2, half))
        smoothing = cv2.INTER_CUBIC if pose.angle else cv2.INTER_NEAREST
        layers = cv2.warpAffine(self._layers, placing, (2 * half + 1,) * 2, flags=smoothing)
        return Sprite(cv2.filter2D(layers, -1, _streak(pose.blur)) if pose.blur.any() else layers)

    def relight(self, gain: Floats) -> None:
        if (gain != 1).any():
            self._first *= gain
            self._recent *= gain
            self._compose()

    def learn(self, pose: Pose, comparison: Comparison) -> None:
        middle = len(comparison.residual[0]) // 2 + pose.center - np.round(pose.center)
        back = self._turning(pose.angle, middle)

        def upright(planes: Patch) -> Patch:
            flags, edge = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
            picture = cv2.merge(list(planes))
            return cv2.warpAffine(picture, back, self._core.shape, flags=flags, borderMode=edge)

        behind = upright(comparison.behind)
        # What the frame would show without the blur.
        seen = self._layers[..., :3] + (1 - self._layers[..., 3:]) * behind
        seen += upright(comparison.residual)
        self._count += 1
        rate = max(_OPACITY_RATE, 1 / self._count)
        self._from_background += rate * (distance(seen, behind) - self._from_background)
        self._from_template += rate * (distance(seen, self._colors) - self._from_template)
        self._recent += _COLOR_RATE * (np.array([seen, behind]) - self._recent)
        self._compose()

    def _compose(self) -> None:
        """A pixel is opaque if the template foretells it better than the background does."""
        self._colors, behind = _ANCHOR * self._first + (1 - _ANCHOR) * self._recent
        own, other = self._from_background**2, self._from_template**2
        # Far from the middle it takes more contrast, which leaves out shadows.
        floor = NOISE + self._outskirts * self._from_background[self._core].mean()
        opacity = (self._limit * own / (own + other + floor**2))[..., None]
        # The colours at a soft edge are already mixed with what was behind them.
        unmixed = (1 - opacity) * np.minimum(1, 3 * opacity) * (self._colors - behind)
        self._layers: Patch = np.dstack([opacity * self._colors + unmixed, opacity])

    def _turning(self, angle: float, to: Floats) -> Floats:
        """The affine map that turns the template, and puts its centre at `to`."""
        cos, sin = math.cos(angle), math.sin(angle)
        x, y = to[0] - (cos - sin) * self.half, to[1] - (sin + cos) * self.half
        return np.array([[cos, -sin, x], [sin, cos, y]])


def _streak(blur: Floats) -> Patch:
    """The kernel that smears a picture evenly along `blur`."""
    length = math.hypot(*blur)
    x, y = offsets(math.ceil(length / 2))
    along, aside = (x * blur[0] + y * blur[1]) / length, (x * blur[1] - y * blur[0]) / length
    kernel = np.clip(length / 2 + 0.5 - np.abs(along), 0, 1) * np.clip(1 - np.abs(aside), 0, 1)
    return (kernel / kernel.sum()).astype(np.float32)
