"""Writing frames to an MP4 file, through ffmpeg."""

import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tumble._checks import POSITIVE, number
from tumble._extras import require
from tumble._files import FilePath, as_path, atomic_write
from tumble.errors import InputError

Frame = NDArray[np.uint8]

# H.264 in 4:2:0 is what browsers, phones and slide programs all play.
_ENCODING = "-c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p -movflags +faststart -f mp4"
# Untagged, a player guesses the matrix from the picture's size, and shifts every colour.
_COLORS = (
    "scale=out_color_matrix=bt709:out_range=tv,"
    "setparams=colorspace=bt709:range=tv:color_primaries=bt709:color_trc=iec61966-2-1"
)


def write_video(path: FilePath, frames: Iterable[Frame], fps: float) -> Path:
    """Write (height, width, 3) RGB frames as they come, and return the path."""
    fps = number("fps", fps, POSITIVE)
    ffmpeg = _find_ffmpeg()
    with atomic_write(path) as temporary, tempfile.TemporaryFile() as log:
        pictures = _evenly_sized(frames)
        if (first := next(pictures, None)) is None:
            raise InputError(f"There are no frames to write to {path}. Give at least one.")
        height, width, _ = first.shape
        source = f"-y -loglevel error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i -"
        command = [ffmpeg, *source.split(), "-vf", _COLORS, *_ENCODING.split(), str(temporary)]
        encoder = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log)
        try:
            is_whole = all(_send(encoder, picture) for picture in chain([first], pictures))
        finally:
            encoder.communicate()  # closes the pipe, even a broken one, and waits
        if encoder.returncode or not is_whole:
            log.seek(0)
            reason = log.read().decode(errors="replace").strip()[-300:]
            raise InputError(f"ffmpeg could not write {path}: {reason} Try a .gif instead.")
    return as_path(path)


def _send(encoder: subprocess.Popen[bytes], picture: Frame) -> bool:
    assert encoder.stdin is not None
    try:
        encoder.stdin.write(picture.tobytes())
    except OSError:  # ffmpeg has stopped: EPIPE, or EINVAL on Windows
        return False
    return True


def _find_ffmpeg() -> str:
    try:
        return str(require("imageio_ffmpeg", "video").get_ffmpeg_exe())
    except RuntimeError:
        raise InputError(
            "imageio-ffmpeg has no ffmpeg for this system. Install ffmpeg, or write a .gif."
        ) from None


def _evenly_sized(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Checked frames, with the last row or column repeated where 4:2:0 needs an even count."""
    shape = None
    for index, frame in enumerate(map(np.asarray, frames)):
        shape = shape or frame.shape
        if frame.dtype != np.uint8 or frame.shape != shape or shape[2:] != (3,) or not frame.size:
            raise InputError(
                f"Frame {index} is {frame.dtype} of shape {frame.shape}. "
                "Give uint8 arrays of shape (height, width, 3), all of one size."
            )
        yield np.pad(frame, ((0, shape[0] % 2), (0, shape[1] % 2), (0, 0)), "edge")
