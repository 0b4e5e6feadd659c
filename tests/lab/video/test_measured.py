"""Real clips, beside the tracks that came with them or that another tracker made."""

import os
from pathlib import Path

import numpy as np
import pytest

import tumble as tb

FOLDER = os.environ.get("TUMBLE_MEASURED_DATA")
pytestmark = pytest.mark.skipif(not FOLDER, reason="TUMBLE_MEASURED_DATA names no folder")


@pytest.mark.parametrize(
    ("name", "first", "last", "size", "share"),
    [
        ("ball_toss.mp4", 2, 12, 21, 1),
        ("bounce_1080p.avi", 64, 100, 111, 0.95),
        ("bouncing_cart.mov", 12, 100, 100, 0.95),
        ("car_loop.mp4", 0, 20, 121, 0),  # it may be lost, but not misplaced
        ("pendulum.mp4", 0, 80, 23, 1),
        ("phone_dup.mp4", 52, 79, 55, 1),
        ("phone_spring.mp4", 300, 380, 131, 0.95),
        ("pucks.mp4", 0, 65, 51, 1),
    ],
)
def test_a_real_clip_is_followed_within_a_fifth_of_the_size(name, first, last, size, share):
    video = Path(FOLDER, "video", name)
    rows = np.loadtxt(min(video.parent.glob(f"{video.stem}.*.csv")), delimiter=",", skiprows=1)
    known = {int(frame): pixel for frame, *pixel in rows}
    track = tb.track_video(video, known[first], size, first=first, last=last, scale=1)
    assert len(track) >= share * (len(track) + track.skipped)
    pairs = zip(track.frame, track.pixel, strict=True)
    assert max(np.hypot(*pixel - known[n]) for n, pixel in pairs if n in known) < size / 5
