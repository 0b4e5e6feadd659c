"""Filming the window for a GIF."""

import zlib
from itertools import count
from pathlib import Path

import numpy as np
import pygame

from tumble._files import atomic_write
from tumble.draw.encoders.gif import Pixels, write_gif
from tumble.draw.scene.timing import spread

_TICKS = 4  # hundredths of a second to a frame
_LONGEST = 20  # seconds
_WIDEST = 720  # pixels


class Clip:
    def __init__(self, size: tuple[int, int]) -> None:
        shrink = min(1, _WIDEST / size[0])
        self._size = round(size[0] * shrink), max(1, round(size[1] * shrink))
        self._frames: list[tuple[bytes, int]] = []  # compressed, each with its first tick
        self.seconds = 0.0

    @property
    def is_full(self) -> bool:
        return self.seconds >= _LONGEST

    def add(self, surface: pygame.Surface, elapsed: float) -> None:
        self.seconds += elapsed if self._frames else 0
        tick = int(self.seconds * 100) // _TICKS * _TICKS
        if not self._frames or tick > self._frames[-1][1]:
            small = pygame.transform.smoothscale(surface, self._size)
            self._frames.append((zlib.compress(pygame.image.tobytes(small, "RGBX"), 1), tick))

    def save(self) -> Path | None:
        """Into the current folder, under a name that is free. None if nothing was filmed."""
        if not self._frames:
            return None
        path = next(path for n in count(1) if not (path := Path(f"tumble-{n}.gif")).exists())
        ticks = [tick for _, tick in self._frames]
        delays = np.diff(ticks, append=ticks[-1] + _TICKS).tolist()
        samples = spread(len(ticks), 6).tolist()
        with atomic_write(path) as temporary, temporary.open("wb") as file:
            frames = ((self._pixels(index), delay) for index, delay in enumerate(delays))
            write_gif(file, frames, map(self._pixels, samples))
        return path

    def _pixels(self, index: int) -> Pixels:
        raw = zlib.decompress(self._frames[index][0])
        return np.frombuffer(raw, np.uint32).reshape(self._size[::-1])
