"""Rendering clips in which every position is known, with a camera's faults."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Picture = NDArray[np.float32]
Color = tuple[float, float, float]

ORANGE, GREY, SKIN = (235, 110, 30), (120, 120, 120), (215, 160, 130)
_TICKS = 90_000  # a second


@dataclass
class Sprite:
    """A picture with opacity, and its centre's pixel and its angle at each time."""

    picture: Picture
    path: Callable[[float], ArrayLike]
    angle: Callable[[float], float] = lambda time: 0.0


def ball(size: float, color: Color = ORANGE, spotted: bool = False) -> Picture:
    """Lit from the top left."""
    y, x = np.ogrid[-math.ceil(size) : math.ceil(size) + 1, -math.ceil(size) : math.ceil(size) + 1]
    shade = 1 - 0.3 * np.hypot(x / size + 0.15, y / size + 0.15)
    if spotted:
        shade = shade * np.where(np.hypot(x / size - 0.22, y / size) < 0.17, 0.3, 1)
    opacity = np.clip(size / 2 + 0.5 - np.hypot(x, y), 0, 1)
    return np.dstack([(shade * opacity)[..., None] * color, opacity]).astype(np.float32)


def block(width: int, height: int, color: Color = GREY) -> Picture:
    solid = np.full((height, width, 4), (*color, 1), np.float32)
    return np.pad(solid, ((2, 2), (2, 2), (0, 0)))


def wall(size: tuple[int, int], color: Color = (200, 200, 190)) -> Picture:
    return np.full((*size[::-1], 3), color, np.float32)


def clutter(size: tuple[int, int], seed: int = 0) -> Picture:
    """Overlapping boxes of every dull colour, as on a laboratory's shelves."""
    random, picture = np.random.default_rng(seed), wall(size)
    for _ in range(150):
        corner = random.uniform(-0.1, 1, 2) * size
        far = corner + random.uniform(0.02, 0.2, 2) * size
        color = random.uniform(40, 210) + random.uniform(-35, 35, 3)
        cv2.rectangle(
            picture, corner.astype(int).tolist(), far.astype(int).tolist(), color.tolist(), -1
        )
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), 0.8), np.float32)


@dataclass
class Film:
    """Later sprites hide earlier ones."""

    scenery: Picture
    sprites: Sequence[Sprite]
    times: Sequence[float] | NDArray[np.float64] = field(default_factory=lambda: np.arange(30) / 30)
    """When each frame's picture was taken."""
    shutter: float = 0.0
    """Seconds."""
    light: Callable[[float], float] = lambda time: 1.0
    drift: Callable[[float], tuple[float, float, float]] | None = None
    """The picture's shift in pixels, and its turn in degrees."""
    noise: float = 2.0

    def pixels(self, sprite: int = 0) -> NDArray[np.float64]:
        """Where a sprite truly is in each frame."""
        path = self.sprites[sprite].path
        return np.array([self._view(time) @ np.append(path(time), 1) for time in self.times])

    def save(
        self,
        path: Path,
        stamps: Sequence[float] | NDArray[np.float64] | None = None,
        *,
        quality: int = 23,
        turns: int = 0,
        pixel_shape: Fraction = Fraction(1),
        **container_options: str,
    ) -> Path:
        """As H.264, stored on its side or squeezed if asked, and tagged so that it plays right."""
        stamps = self.times if stamps is None else stamps
        rate = round(1 / float(np.median(np.diff(stamps))))
        with av.open(path, "w", container_options=container_options) as container:
            stream: Any = container.add_stream(
                "libx264", rate, {"crf": str(quality), "preset": "veryfast"}
            )
            codec = stream.codec_context
            codec.thread_count = 1  # or the pixels depend on the number of cores
            tick = Fraction(1, rate if path.suffix == ".avi" else _TICKS)
            stream.time_base = codec.time_base = tick
            height, width, _ = np.rot90(self.scenery, turns).shape
            codec.width, codec.height = round(width / pixel_shape), height
            codec.sample_aspect_ratio = pixel_shape
            if turns:
                stream.set_display_rotation(-90 * turns)
            for number, (time, stamp) in enumerate(zip(self.times, stamps, strict=True)):
                picture = np.ascontiguousarray(np.rot90(self._picture(time, number), turns))
                frame = av.VideoFrame.from_ndarray(picture, "rgb24")
                frame.pts, frame.time_base = round(stamp / tick), tick
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return path

    def _view(self, time: float) -> NDArray[np.float64]:
        x, y, turn = self.drift(time) if self.drift else (0, 0, 0)
        height, width, _ = self.scenery.shape
        view = cv2.getRotationMatrix2D((width / 2, height / 2), turn, 1)
        return np.asarray(view) + np.array([(0, 0, x), (0, 0, y)])

    def _picture(self, time: float, number: int) -> NDArray[np.uint8]:
        picture: Any = self.scenery.copy()
        for sprite in self.sprites:
            self._paint(picture, sprite, time)
        if self.drift:
            size = picture.shape[1::-1]
            picture = cv2.warpAffine(picture, self._view(time), size, borderMode=cv2.BORDER_REFLECT)
        grain = np.random.default_rng(number).standard_normal((*picture.shape[:2], 1), np.float32)
        return np.clip(picture * self.light(time) + self.noise * grain, 0, 255).astype(np.uint8)

    def _paint(self, picture: Picture, sprite: Sprite, time: float) -> None:
        ends = np.array([sprite.path(time + side * self.shutter / 2) for side in (-1, 0, 1)])
        reach = math.hypot(*sprite.picture.shape[:2]) / 2
        size = picture.shape[1::-1]
        low, high = (
            np.clip(end, 0, size).astype(int) for end in (ends.min(0) - reach, ends.max(0) + reach)
        )
        if (high <= low).any():
            return
        count = 1 + int(np.ptp(ends, axis=0).sum())
        middle = (np.array(sprite.picture.shape[1::-1]) - 1) / 2
        layers = np.zeros((*(high - low)[::-1], 4), np.float32)
        for instant in time + self.shutter * ((np.arange(count) + 0.5) / count - 0.5):
            placing = cv2.getRotationMatrix2D(tuple(middle), math.degrees(sprite.angle(instant)), 1)
            placing[:, 2] += np.asarray(sprite.path(instant)) - low - middle
            layers += cv2.warpAffine(sprite.picture, placing, tuple(high - low)) / count
        box = picture[low[1] : high[1], low[0] : high[0]]
        box[:] = layers[..., :3] + (1 - layers[..., 3:]) * box
