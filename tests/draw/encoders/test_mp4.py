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


def test_the_missing_extra_names_the_checkout(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(tb.InputError, match="pip install") as error:
        write_video(tmp_path / "a.mp4", [RED], 25)
    assert f"{Path(__file__).resolve().parents[3]}[video]" in str(error.value)
