"""How fast and how closely objects are followed through 720p video, beside OpenCV's CSRT."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

import tumble as tb
from benchmarks.filming import Film, Sprite, ball, block, clutter
from benchmarks.report import figure, print_table

_FRAME = (1280, 720)
_TIMES = np.arange(240) / 60

Found = tuple[NDArray[np.intp], NDArray[np.float64]]
"""Frames, and the object's pixel in each."""


def _swinging(time: float) -> tuple[float, float]:
    angle = 0.7 * np.cos(3 * time)
    return 640 + 560 * np.sin(angle), 40 + 560 * np.cos(angle)


def _bouncing(time: float) -> tuple[float, float]:
    return 60 + 290 * time, 130 + 2200 * ((time + 0.5) % 1 - 0.5) ** 2


def _shaking(time: float) -> tuple[float, float, float]:
    return 8 * time + 3 * np.sin(9 * time), 10 * np.sin(2 * time), 0.3 * time


def _films() -> Iterator[tuple[str, Film, int]]:
    scenery, post = clutter(_FRAME), Sprite(block(140, 720), lambda time: (640, 360))
    yield "a pendulum", Film(scenery, [Sprite(ball(60), _swinging)], _TIMES), 60
    bouncer = Sprite(ball(20), _bouncing)
    yield "a small ball, blurred", Film(scenery, [bouncer], _TIMES, shutter=1 / 120), 20
    swinger = Sprite(ball(40), _swinging)
    yield "a hand-held camera", Film(scenery, [swinger], _TIMES, drift=_shaking), 40
    yield "passing behind a post", Film(scenery, [swinger, post], _TIMES), 40


def _with_tumble(path: Path, at: NDArray[np.float64], size: int) -> Found:
    track = tb.track_video(path, at, size, scale=1)
    return track.frame, track.pixel


def _with_csrt(path: Path, at: NDArray[np.float64], size: int) -> Found:
    contrib: Any = cv2
    tracker, found = contrib.TrackerCSRT.create(), {0: at}
    with av.open(path) as video:
        video.streams.video[0].thread_type = "AUTO"
        images = (frame.to_ndarray(format="bgr24") for frame in video.decode(video=0))
        tracker.init(
            next(images), (*np.round(at - (size - 1) / 2).astype(int).tolist(), size, size)
        )
        for number, image in enumerate(images, 1):
            is_found, box = tracker.update(image)
            if is_found:
                found[number] = np.add(box[:2], np.subtract(box[2:], 1) / 2)
    return np.array(list(found)), np.array(list(found.values()))


def _rows(trackers: dict[str, Callable[..., Found]]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for name, film, size in _films():
            path, truth = film.save(Path(folder, "clip.mp4")), film.pixels()
            tb.track_video(path, truth[0], size, last=2, scale=1)  # loads the libraries
            for tracker, follow in trackers.items():
                start = time.perf_counter()
                frames, pixels = follow(path, truth[0], size)
                rate = len(truth) / (time.perf_counter() - start)
                misses = np.hypot(*(pixels - truth[frames]).T)
                right = misses[misses < size / 5]
                counts = len(right), len(truth) - len(frames), len(frames) - len(right)
                rms = f"{np.sqrt(np.mean(right**2)):.2f}"
                yield [name, tracker, figure(rate), *map(str, counts), rms]


def report() -> None:
    note = f"""\
Rendered 720p clips of {len(_TIMES)} frames, decoding included. A position is right within a fifth
of the object's size, and the RMS is of those. The small ball bounces four times while the shutter
is open, and its blur then lies above it. CSRT's rows need `opencv-contrib-python-headless`."""
    trackers: dict[str, Callable[..., Found]] = {"tumble": _with_tumble}
    if hasattr(cv2, "TrackerCSRT"):
        trackers["CSRT"] = _with_csrt
    header = ["clip", "tracker", "frames a second", "right", "lost", "wrong", "RMS, pixels"]
    print_table("Tracking", note, header, _rows(trackers))
