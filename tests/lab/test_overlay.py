"""The fit is drawn where the object is."""

import av
import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence
from pytest import approx

import tumble as tb
from benchmarks.filming import Sprite, ball, clutter
from tests.lab.video.films import FRAME, SIZE, TIMES, film, thrown, tracked
from tumble.draw import theme

BLUE = (30, 40, 200)
SCALE = 9.81 / 1600  # so that the throw falls as on Earth


def frames_of(path):
    if path.suffix == ".gif":
        with Image.open(path) as gif:
            return [np.asarray(one.convert("RGB")) for one in ImageSequence.Iterator(gif)]
    with av.open(path) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]


def ring_shows(picture, pixel):
    """Whether the first accent is on all four sides of a pixel of the film."""
    zoom = picture.shape[1] / FRAME[0]
    is_accent = np.abs(picture - np.array(ImageColor.getrgb(theme.ACCENTS[0]))).max(axis=2) < 45
    radii = np.arange(SIZE / 2, SIZE / 2 + 4, 0.25)[:, None, None]
    rays = radii * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) / np.sqrt(2)
    x, y = np.round((pixel + rays + 0.5) * zoom - 0.5).astype(int).T
    return is_accent[y, x].any(axis=1).all()


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    shot = film(Sprite(ball(SIZE, BLUE), thrown), drift=lambda time: (15 * time, -9 * time, 0))
    return shot, tracked(shot, shot.save(tmp_path_factory.mktemp("clips") / "a.mp4"), scale=SCALE)


@pytest.mark.parametrize("name", ["fit.mp4", "fit.gif"])
def test_the_ring_of_a_throw_stays_on_the_ball_as_the_camera_drifts(filmed, name, tmp_path):
    shot, track = filmed
    pictures = frames_of(tb.overlay(tb.fit(track[2:]), tmp_path / name))
    assert len(pictures) == len(TIMES) - 2
    assert all(map(ring_shows, pictures, shot.pixels()[2:]))
    assert not ring_shows(pictures[10], shot.pixels()[11])


def test_an_experiment_is_drawn_and_a_dropped_frame_is_held(tmp_path):
    def bobbing(time):
        return 160, 100 + 60 * np.cos(12 * time)

    times = np.delete(np.arange(40) / 30, 7)
    shot = film(Sprite(ball(SIZE, BLUE), bobbing), times=times, scenery=clutter(FRAME, 1))
    found = tb.fit_experiment(tracked(shot, shot.save(tmp_path / "a.mp4"), scale=0.001), "spring")
    assert found.values["angular_frequency"] == approx(12, rel=1e-3)
    pictures = frames_of(tb.overlay(found, tmp_path / "fit.mp4"))
    assert len(pictures) == 40
    assert all(map(ring_shows, pictures, np.insert(shot.pixels(), 7, shot.pixels()[6], axis=0)))


def test_what_cannot_be_drawn_is_refused_and_the_video_is_kept(filmed, tmp_path):
    _, track = filmed
    before = track.source.read_bytes()
    for found, path, message in [
        (track, track.source, "is the video itself"),
        (track, tmp_path / "a.avi", ".mp4 or .gif"),
        (tb.Track(track.time, track.position), tmp_path / "a.gif", "has no video"),
        ("a.mp4", tmp_path / "a.gif", "Give a fit"),
    ]:
        with pytest.raises(tb.InputError, match=message):
            tb.overlay(found, path)
    assert (track.source.read_bytes(), list(tmp_path.iterdir())) == (before, [])


def test_tracks_of_different_stretches_are_drawn_from_the_first_to_the_last(filmed, tmp_path):
    shot, track = filmed
    late = tb.track_video(track.source, shot.pixels()[15], SIZE, first=15, last=20, scale=SCALE)
    assert len(frames_of(tb.overlay([late, track[3:9]], tmp_path / "both.mp4"))) == 18
