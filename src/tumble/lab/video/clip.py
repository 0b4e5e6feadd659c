"""Decoding a video into timed frames, upright and with square pixels, as a player shows them."""

import heapq
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble.errors import InputError
from tumble.lab.video.libraries import av, cv2

Image = NDArray[np.uint8]
"""(height, width, 3): red, green and blue."""

_REORDER_DEPTH = 16  # the most frames by which H.264 and HEVC may store one out of order
_SLACK_FRAMES = 3  # by which a whole file may end before the length that its header states
# Cameras write tags in any encoding. PyAV 18 must be told to bear that, and 19 refuses the option.
_ANY_TAGS = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Frame:
    """One picture. `stamp` is in seconds from the clip's start, or NaN if the file has none."""

    def __init__(self, number: int, stamp: float, decoded: Any, clip: "Clip") -> None:
        self.number, self.stamp, self._decoded, self._clip = number, stamp, decoded, clip
        self.source = clip.path

    @cached_property
    def image(self) -> Image:
        return self._clip.displayed(self._decoded)


class Clip:
    """An open video file."""

    def __init__(self, path: Path, container: Any) -> None:
        self.path, self._container = path, container
        self._stream = container.streams.best("video")
        # FFmpeg plays any text file, as a terminal would show it.
        if not (self._stream and self._stream.codec_context) or container.format.name == "tty":
            raise InputError(f"{path} holds no video. Give a clip such as an .mp4, .mov or .avi.")
        self._stream.codec_context.thread_type = "AUTO"
        self._converter = av.video.reformatter.VideoReformatter()
        self._size: tuple[int, int] | None = None
        self._is_whole = True
        self.rate = float(self._stream.average_rate or self._stream.guessed_rate or 25)
        """Frames a second, as the header says."""
        self.count: int = self._stream.frames or round(self._seconds() * self.rate)
        """Roughly how many frames there are, or 0 if the header does not say."""

    def frames(self, first: int = 0, last: int | None = None) -> Iterator[Frame]:
        """From `first` to `last` inclusive, counting from 0. A clip can be read once."""
        number = -1
        for number, (stamp, decoded) in enumerate(self._in_order()):
            if number >= first:
                yield Frame(number, stamp, decoded, self)
            if number == last:
                return
        if number < 0:
            raise _unreadable(self.path)
        if not self._is_whole:
            raise InputError(
                f"{self.path} is cut short or damaged after frame {number}. Copy it from the "
                f"camera again, or pass last={number} to use what there is."
            )
        if number < first:
            raise InputError(
                f"first={first} is past the end of {self.path}, whose frames are 0 to {number}."
            )

    def displayed(self, decoded: Any) -> Image:
        if self._size is None:
            stretch = self._stream.sample_aspect_ratio or 1
            self._size = round(decoded.width * stretch), decoded.height
        image = self._converter.reformat(decoded, *self._size, "rgb24", threads=1).to_ndarray()
        turns = round(decoded.rotation / 90) % 4
        return cv2.rotate(image, _TURNS[turns]) if turns else image

    def _seconds(self) -> float:
        return float((self._container.duration or 0) / av.time_base)

    def _in_order(self) -> Iterator[tuple[float, Any]]:
        """A decoder gives pictures in the right order, but in an AVI their stamps are shuffled."""
        stamps: list[float] = []
        waiting: deque[Any] = deque()
        decoded, start = self._decoded(), None
        while True:
            while len(waiting) <= _REORDER_DEPTH and (frame := next(decoded, None)) is not None:
                waiting.append(frame)
                if frame.time is not None:
                    heapq.heappush(stamps, frame.time)
            # Just before a cut, frames that were stored later are missing, with their stamps.
            if len(waiting) <= (0 if self._is_whole else _SLACK_FRAMES):
                return
            if (frame := waiting.popleft()).time is None:
                yield np.nan, frame
            else:
                start = stamps[0] if start is None else start
                yield heapq.heappop(stamps) - start, frame

    def _decoded(self) -> Iterator[Any]:
        """As far as the file can be read."""
        reached = 0.0
        try:
            for packet in self._container.demux():
                if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                    end = (stamp + (packet.duration or 0)) * packet.time_base
                    reached = max(reached, float(end))
                if packet.stream is self._stream:
                    if packet.is_corrupt:
                        self._is_whole = False
                        return
                    yield from packet.decode()
        except av.FFmpegError:
            self._is_whole = False
        if reached + _SLACK_FRAMES / self.rate < self._seconds():
            self._is_whole = False


@contextmanager
def open_clip(path: Path) -> Iterator[Clip]:
    try:
        # A playlist, or a name such as "http:…", must not make FFmpeg go to the network.
        options = {"protocol_whitelist": "file"}
        container = av.open(f"file:{path}", options=options, **_ANY_TAGS)
    except OSError as error:
        if not path.is_file() or isinstance(error, PermissionError):
            raise InputError(f"Cannot read {path}: {error.strerror}. Name a video file.") from None
        raise _unreadable(path) from None
    except av.FFmpegError:
        raise _unreadable(path) from None
    with container:
        yield Clip(path, container)


def _unreadable(path: Path) -> InputError:
    return InputError(
        f"{path} is not a video, or is cut short so that none of it can be read. "
        "Give a clip such as an .mp4, .mov or .avi, or copy it from the camera again."
    )
