"""Objects are found where they were drawn, or else counted as lost."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from benchmarks.filming import SKIN, Sprite, ball, block, clutter, wall
from tests.lab.video.films import FRAME, SIZE, TIMES, film, misses, rolled, thrown, tracked

PLAIN = wall(FRAME)
PAD = (10, 10), (10, 10), (0, 0)
BLACK_AND_WHITE = np.vstack([wall((320, 100), (235,) * 3), wall((320, 100), (25,) * 3)])


def still(x, y):
    return lambda time: (x, y)


def bouncing(time):
    return 30 + 330 * time, 180 - 400 * abs(time - 0.41)


def released(time):
    return 60 + 90 * max(time - 0.3, 0), 30 + 600 * max(time - 0.3, 0) ** 2


ALWAYS_IN_VIEW = {
    "clutter": (film(), SIZE, 0.7),
    "a plain wall": (film(scenery=PLAIN), SIZE, 0.5),
    "a size given too large": (film(), 1.5 * SIZE, 0.7),
    "a size given too small": (film(Sprite(ball(30), thrown)), 21, 1),
    "a large ball": (film(Sprite(ball(56), rolled)), 56, 0.8),
    "grey, from black to white": (
        film(Sprite(ball(SIZE, (140,) * 3), thrown), scenery=BLACK_AND_WHITE),
        SIZE,
        1,
    ),
    "jumps of five sizes": (film(Sprite(ball(8), thrown), times=TIMES[::3]), 8, 0.6),
    "a ring": (film(Sprite(ball(32) * (1 - np.pad(ball(22), PAD)[..., 3:]), thrown)), 32, 1),
    "a bounce": (film(Sprite(ball(SIZE), bouncing)), SIZE, 0.7),
    "held, then blurred": (film(Sprite(ball(SIZE), released), shutter=1 / 40), SIZE, 1),
    "a light that goes out": (film(light=lambda time: 1 if time < 0.3 else 0.5), SIZE, 1),
    "a spot that rolls": (film(Sprite(ball(24, spotted=True), rolled, lambda t: -9 * t)), 24, 1),
    "a tumbling stick": (
        film(Sprite(block(44, 10, (30, 40, 200)), rolled, lambda t: 6 * t)),
        44,
        1,
    ),
    "twins in the scenery": (
        film(*(Sprite(ball(SIZE), path) for path in (rolled, still(90, 122), still(200, 88)))),
        SIZE,
        0.8,
    ),
}


@pytest.mark.parametrize("case", ALWAYS_IN_VIEW)
def test_every_frame_is_found_to_a_fraction_of_a_pixel(case, tmp_path):
    shot, size, limit = ALWAYS_IN_VIEW[case]
    track = tracked(shot, shot.save(tmp_path / "clip.mp4"), size)
    assert (track.frame.tolist(), track.skipped) == (list(range(len(shot.times))), 0)
    assert misses(track, shot).max() < limit


@pytest.mark.parametrize("slip", [(3, 0), (-2, 2), (0.6, -1)])
@pytest.mark.parametrize("picture", [ball(20), block(24, 18, (30, 40, 200))], ids=["ball", "box"])
def test_a_point_beside_the_centre_gives_the_track_of_the_centre(picture, slip, tmp_path):
    shot = film(Sprite(picture, thrown), times=TIMES[:10])
    track = tb.track_video(shot.save(tmp_path / "clip.mp4"), shot.pixels()[0] + slip, 20, scale=1)
    assert len(track) == 10
    assert misses(track, shot)[0] < 0.3
    assert misses(track, shot).max() < 0.7


def test_a_point_on_a_long_object_stays_where_it_was_given(tmp_path):
    shot = film(Sprite(block(70, 8, (30, 40, 200)), thrown), times=TIMES[:6])
    track = tb.track_video(shot.save(tmp_path / "clip.mp4"), (34, 170), 24, scale=1)
    assert track.pixel[0] == approx((34, 170))


@pytest.mark.parametrize("color", [(30, 60, 220), (230, 60, 30)])
def test_a_rise_of_less_than_a_pixel_keeps_its_height(color, tmp_path):
    def swing(time):
        across = np.cos(3.5 * time)
        return 80 + 16 * across, 50 - 0.64 * across**2

    bob = Sprite(ball(18, color), swing)
    shot = film(bob, times=np.arange(108) / 30, scenery=wall((160, 100), (150,) * 3))
    track = tracked(shot, shot.save(tmp_path / "clip.mp4", quality=12), 18)
    assert np.polyfit(shot.pixels()[:, 1], track.pixel[:, 1], 1)[0] == approx(1, abs=0.02)


def test_heavy_compression_is_followed_within_a_fifth_of_the_size(tmp_path):
    shot = film(noise=6)
    track = tracked(shot, shot.save(tmp_path / "clip.mp4", quality=38))
    assert len(track) == len(TIMES)
    assert misses(track, shot).max() < SIZE / 5


POST = Sprite(block(56, 60), still(160, 106))
HIDDEN = {  # the other sprites, and frames in which the ball cannot be seen
    "a post": ([POST], range(11, 14)),
    "a post, with a twin in view": (
        [POST, Sprite(ball(SIZE), lambda time: (60 + 200 * time, 165))],
        range(11, 14),
    ),
    "a hand of nearly its colour": (
        [Sprite(ball(70, SKIN), lambda time: (160, -30 + 340 * time))],
        range(11, 14),
    ),
}


@pytest.mark.parametrize("case", HIDDEN)
def test_a_hidden_object_is_left_out_and_found_again(case, tmp_path):
    others, hidden = HIDDEN[case]
    shot = film(Sprite(ball(SIZE), rolled), *others)
    track = tracked(shot, shot.save(tmp_path / "clip.mp4"))
    assert set(track.frame) >= {*range(7), *range(18, 24)}
    assert set(track.frame).isdisjoint(hidden)
    assert track.skipped == len(TIMES) - len(track)
    assert misses(track, shot).max() < SIZE / 5


def test_a_ball_that_leaves_by_the_top_is_found_as_it_comes_down(tmp_path):
    shot = film(
        Sprite(ball(SIZE), lambda time: (30 + 330 * time, 170 - 1150 * time + 1500 * time**2))
    )
    track = tracked(shot, shot.save(tmp_path / "clip.mp4"))
    assert set(track.frame) >= set(np.flatnonzero(shot.pixels()[:, 1] > SIZE))
    assert track.skipped >= 8
    assert misses(track, shot).max() < SIZE / 5


def test_a_twin_that_comes_in_after_it_has_left_is_not_taken_for_it(tmp_path):
    paths = (lambda time: (220 + 450 * time, 80), lambda time: (-170 + 450 * time, 150))
    shot = film(*(Sprite(ball(SIZE), path) for path in paths))
    track = tracked(shot, shot.save(tmp_path / "clip.mp4"))
    assert track.frame.tolist() in ([*range(7)], [*range(8)])
    assert track.skipped == len(TIMES) - len(track)


def test_twins_that_collide_keep_their_own_tracks(tmp_path):
    def side(sign):
        return lambda time: (160 + sign * (SIZE / 2 + 300 * abs(time - 0.38)), 90 + 40 * time)

    shot = film(Sprite(ball(SIZE), side(-1)), Sprite(ball(SIZE), side(1)))
    starts = [shot.pixels(0)[0], shot.pixels(1)[0]]
    tracks = tb.track_video(shot.save(tmp_path / "pucks.mp4"), starts, SIZE, scale=1)
    assert [track.name for track in tracks] == ["pucks 1", "pucks 2"]
    assert min(map(len, tracks)) >= 23  # one may be in doubt as they touch
    assert max(misses(track, shot, n).max() for n, track in enumerate(tracks)) < 1


def test_a_long_swing_does_not_creep(tmp_path):
    def swing(time):
        return 80 + 6 * np.sin(5 * time), 50

    shot = film(Sprite(ball(SIZE), swing), times=np.arange(150) / 30, scenery=clutter((160, 100)))
    track = tracked(shot, shot.save(tmp_path / "clip.mp4", quality=12))
    assert len(track) == 150
    assert misses(track, shot)[-38:].mean() < 0.5  # the last swing
    assert misses(track, shot).max() < 0.1 * SIZE
