"""Writing a video again, with measured and fitted positions marked on its frames."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, cycle, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ImageColor

from tumble._checks import Floats
from tumble._files import FilePath, atomic_write
from tumble.draw import theme
from tumble.draw.encoders.gif import write_gif
from tumble.draw.encoders.mp4 import write_video
from tumble.draw.figures.figure import checked_path
from tumble.errors import InputError
from tumble.lab.track import Track, filmed
from tumble.lab.video.clip import Image, open_clip
from tumble.lab.video.libraries import cv2
from tumble.lab.video.timing import period

_LONGEST_SIDE = {".mp4": (640, 1920), ".gif": (480, 480)}  # the least and the most, in pixels
_FASTEST = {".mp4": 60, ".gif": 50}  # frames a second; a faster clip plays in slow motion
_TRAIL = 20  # frames
_FINE = 4  # points of the trail to a frame
_BITS = 4  # of a pixel's fraction, as OpenCV draws with integers
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)


class Marked(NamedTuple):
    track: Track
    position_at: Callable[[Floats], Floats] | None = None
    height_only: bool = False
    """Whether the fit says nothing of x, which is then drawn as measured."""


def write_marked(
    marked: Sequence[Marked], path: FilePath, progress: Callable[[int, int], object] | None
) -> Path:
    path = checked_path(path, (".mp4", ".gif"))
    suffix, subjects = path.suffix.lower(), [_Subject(one) for one in marked]
    footage = subjects[0].footage
    if len({one.footage.path for one in subjects}) > 1:
        raise InputError("These tracks are from different videos. Draw each on its own.")
    if path.exists() and footage.path.exists() and path.samefile(footage.path):
        raise InputError(f"{path} is the video itself. Name another file.")
    first, last = min(one.first for one in subjects), max(one.last for one in subjects)
    known = {n: t for one in subjects for n, t in enumerate(one.footage.stamp, one.footage.first)}
    stamps = np.interp(range(first, last + 1), *np.transpose(sorted(known.items())))
    tick = period(footage.stamp)
    # The file has one rate, so the frame before a dropped one is held.
    holds = np.maximum(np.round(np.diff(stamps, append=stamps[-1] + tick) / tick), 1).astype(int)
    rate = min(1 / tick, _FASTEST[suffix])

    def pictures() -> Iterator[Image]:
        with open_clip(footage.path) as clip:
            for frame, hold in zip(clip.frames(first, last), holds, strict=False):
                yield from repeat(_picture(frame.image, frame.number, subjects, suffix), hold)
                if progress:
                    progress(frame.number - first, last - first)

    if suffix == ".mp4":
        return write_video(path, pictures(), rate)
    packed = (cv2.cvtColor(one, cv2.COLOR_RGB2RGBA).view(np.uint32)[..., 0] for one in pictures())
    delays = np.diff(np.round(100 * np.arange(holds.sum() + 1) / rate)).astype(int).tolist()
    with atomic_write(path) as temporary, temporary.open("wb") as file:
        sample = next(packed)
        write_gif(file, zip(chain([sample], packed), delays, strict=False), [sample])
    return path


class _Subject:
    """One object's measured and fitted positions, by frame."""

    def __init__(self, marked: Marked) -> None:
        track = marked.track
        self.footage, frames, _ = filmed(track)
        self.first, self.last = int(frames[0]), int(frames[-1])
        self._track = track
        self._times = self.footage.time[self.first - self.footage.first :][: np.ptp(frames) + 1]
        self._fitted = None
        if marked.position_at:
            count = len(self._times)
            fine = np.interp(np.arange(_FINE * (count - 1) + 1) / _FINE, range(count), self._times)
            self._fitted = marked.position_at(fine)
            if marked.height_only:
                self._fitted[:, 0] = np.interp(fine, track.time, track.position[:, 0])

    def draw(self, image: Image, number: int, zoom: float, color: tuple[int, ...]) -> None:
        if not self.first <= number <= self.last:
            return
        now, since = number - self.first, max(0, number - self.first - _TRAIL)
        width = math.ceil(max(image.shape) / 500)
        style = {"lineType": cv2.LINE_AA, "shift": _BITS}

        def drawn(position: Floats) -> Floats:
            pixels = (self.footage.to_pixels(number, position) + 0.5) * zoom - 0.5
            return np.round(np.clip(pixels, -1e4, 1e4) * 2**_BITS).astype(np.int32)

        if self._fitted is not None:
            trail = drawn(self._fitted[_FINE * since : _FINE * now + 1])
            radius = round((self.footage.size / 2 * zoom + 2 * width) * 2**_BITS)
            cv2.polylines(image, [trail], False, color, width, **style)
            cv2.circle(image, trail[-1].tolist(), radius, color, width + 1, **style)
        time = self._track.time
        recent = (time >= self._times[since]) & (time <= self._times[now])
        for dot in drawn(self._track.position[recent]).tolist():
            cv2.circle(image, dot, (width + 1) << _BITS, _BLACK, cv2.FILLED, **style)
            cv2.circle(image, dot, width << _BITS, _WHITE, cv2.FILLED, **style)


def _picture(image: Image, number: int, subjects: Sequence[_Subject], suffix: str) -> Image:
    longest = max(image.shape)
    zoom = float(np.clip(longest, *_LONGEST_SIDE[suffix]) / longest)
    smoothing = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    picture: Image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=smoothing)
    for subject, color in zip(subjects, cycle(theme.ACCENTS)):
        subject.draw(picture, number, zoom, ImageColor.getrgb(color))
    return picture
