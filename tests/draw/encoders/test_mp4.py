import errno
import io
import subprocess
import sys
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest

import tumble as tb
from tumble.draw.encoders.mp4 import write_video

RED = np.full((31, 45, 3), (200, 30, 30), np.uint8)


def test_frames_of_an_odd_size_play_back(tmp_path):
    path = write_video(tmp_path / "a b.mp4", (RED for _ in range(10)), 25)
    decode = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24"]
    decoded = subprocess.run([*decode, "-"], capture_output=True, check=True)
    frames = np.frombuffer(decoded.stdout, np.uint8).reshape(10, 32, 46, 3)
    assert np.abs(frames - RED[0, 0].astype(int)).max() < 6
    assert b"25 fps" in decoded.stderr


@pytest.mark.parametrize("frames", [[], [RED, RED[1:]], [RED / 255], [RED[..., 0]]])
def test_bad_frames_leave_the_old_file(tmp_path, frames):
    path = tmp_path / "old.mp4"
    path.write_text("old")
    with pytest.raises(tb.InputError, match="Give"):
        write_video(path, frames, 25)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_failing_encoder_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr("tumble.draw.encoders.mp4._ENCODING", "-c:v nonsense")
    with pytest.raises(tb.InputError, match="ffmpeg could not write"):
        write_video(tmp_path / "a.mp4", [RED] * 200, 25)
    assert not list(tmp_path.iterdir())


class WindowsPipe(io.FileIO):
    def write(self, data):
        try:
            return super().write(data)
        except BrokenPipeError:
            raise OSError(errno.EINVAL, "Invalid argument") from None


def test_a_dead_encoder_is_reported_where_its_pipe_gives_einval(tmp_path, monkeypatch):
    class Popen(subprocess.Popen):
        def __init__(self, *args, **options):
            super().__init__(*args, **options)
            self.pipe = self.stdin
            self.stdin = io.BufferedWriter(WindowsPipe(self.pipe.fileno(), "w", closefd=False))
            pipes.append(self.pipe)
            self.wait()

    pipes = []
    imageio_ffmpeg.get_ffmpeg_exe()  # the first call starts a process of its own
    monkeypatch.setattr(subprocess, "Popen", Popen)
    monkeypatch.setattr("tumble.draw.encoders.mp4._ENCODING", "-nonsense 1")
    for count in 1, 200:  # the pipe breaks as it closes, or in mid-write
        with pytest.raises(tb.InputError, match=r"(?s)ffmpeg could not write.*nonsense"):
            write_video(tmp_path / "a.mp4", [RED[:8]] * count, 25)
        pipes.pop().close()
    assert not list(tmp_path.iterdir())


def test_colours_are_tagged_and_stored_as_tagged(tmp_path):
    path = write_video(tmp_path / "a.mp4", [RED] * 3, 25)
    decode = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", path, "-f", "rawvideo", "-"]
    decoded = subprocess.run(decode, capture_output=True, check=True)
    assert b"yuv420p(tv, bt709/bt709/iec61966-2-1" in decoded.stderr
    luma = 16 + 219 / 255 * RED[0, 0] @ (0.2126, 0.7152, 0.0722)  # 73; by BT.601 it is 85
    assert decoded.stdout[0] == pytest.approx(luma, abs=1.5)


def test_the_missing_extra_names_the_checkout(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(tb.InputError, match="pip install") as error:
        write_video(tmp_path / "a.mp4", [RED], 25)
    assert f"{Path(__file__).resolve().parents[3]}[video]" in str(error.value)
