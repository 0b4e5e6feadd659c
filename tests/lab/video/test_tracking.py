"""Times, metres, the camera's faults, and bad input."""

import subprocess
import sys
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from benchmarks.filming import Sprite, ball, block, clutter, wall
from tests.lab.video.films import FRAME, SIZE, TIMES, film, misses, rolled, thrown, tracked

SHOT = film()


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return SHOT.save(tmp_path_factory.mktemp("clips") / "throw.mp4", movflags="faststart")


def test_positions_are_metres_from_the_bottom_left_and_times_are_the_clips(clip):
    x, y = SHOT.pixels()[3:21].T
    track = tb.track_video(clip, (x[0], y[0]), SIZE, first=3, last=20, ruler=(0, 0, 30, 40, 0.5))
    assert (track.name, track.source, track.notes) == ("throw", clip, ())
    assert track.frame.tolist() == list(range(3, 21))
    assert track.time == approx(TIMES[3:21])
    assert track.position == approx(0.01 * np.column_stack([x, FRAME[1] - y]), abs=0.007)
    assert track[5:].frame[0] == 8
    assert track[5:].pixel[0] == approx(track.pixel[5])


@pytest.mark.parametrize(
    "storage",
    [{"turns": 1}, {"turns": 2}, {"turns": 3}, {"pixel_shape": Fraction(4, 3)}],
    ids=str,
)
def test_pixels_are_those_that_a_player_shows(storage, tmp_path):
    shot = film(times=TIMES[:8])
    track = tracked(shot, shot.save(tmp_path / "clip.mp4", **storage))
    assert len(track) == 8
    assert misses(track, shot).max() < 0.6


def test_the_shuffled_stamps_of_an_avi_are_put_in_order(tmp_path):
    track = tracked(SHOT, SHOT.save(tmp_path / "clip.avi"))
    assert track.time == approx(TIMES)
    assert misses(track, SHOT).max() < 0.7


def test_a_tag_that_is_not_utf8_does_no_harm(clip, tmp_path):
    content = clip.read_bytes()
    assert b"VideoHandler" in content
    assert b"Lavf" in content
    content = content.replace(b"VideoHandler", b"Vid\xe9oHandler").replace(b"Lavf", b"L\xe4vf")
    (tmp_path / "tagged.mp4").write_bytes(content)
    assert len(tracked(SHOT, tmp_path / "tagged.mp4", last=5)) == 6


DROPPED = np.delete(TIMES, [4, 9, 10, 17])


def test_dropped_frames_leave_gaps_in_time_and_are_not_counted_as_lost(tmp_path):
    shot = film(times=DROPPED)
    track = tracked(shot, shot.save(tmp_path / "clip.mp4"))
    assert (track.time, track.skipped) == (approx(DROPPED), 0)


def test_slow_motion_takes_the_stated_rate_and_keeps_its_gaps(tmp_path):
    shot = film(times=DROPPED)
    assert tracked(shot, shot.save(tmp_path / "clip.mp4"), fps=240).time == approx(DROPPED / 8)


def test_repeats_that_fill_in_for_dropped_frames_are_left_out(tmp_path):
    shot = film(times=DROPPED[np.searchsorted(DROPPED, TIMES, "right") - 1])
    track = tracked(shot, shot.save(tmp_path / "clip.mp4", TIMES))
    assert (track.time, track.skipped) == (approx(DROPPED), 0)
    assert "left out: 4." in track.notes[0]


@pytest.mark.parametrize(("taken", "played"), [(24, 30), (25, 30), (15, 34), (30, 60)])
def test_repeats_that_pad_a_slow_camera_give_back_its_even_times(taken, played, tmp_path):
    stamps = np.arange(int(0.8 * played)) / played
    shot = film(times=np.floor(stamps * taken + 1e-9) / taken)
    track = tracked(shot, shot.save(tmp_path / "clip.mp4", stamps))
    assert len(track) == len(set(shot.times))
    assert np.diff(track.time) == approx(1 / taken, rel=0.02)


@pytest.mark.parametrize(("taken", "played"), [(25, 30), (24, 30), (24, 60)])
def test_padding_is_known_also_at_rest_and_at_turning_points(taken, played, tmp_path):
    def swing(time):
        return 80 + 55 * np.cos(5 * max(time - 0.4, 0)), 50

    stamps = np.arange(2 * played) / played
    times = np.floor(stamps * taken + 1e-9) / taken
    shot = film(Sprite(ball(SIZE), swing), times=times, scenery=clutter((160, 100)))
    track = tracked(shot, shot.save(tmp_path / "clip.mp4", stamps))
    assert track.time == approx(np.unique(times), abs=1e-3)
    assert track.time == approx(times[track.frame], abs=1e-3)


def test_the_top_of_a_vertical_throw_is_not_a_repeat(tmp_path):
    shot = film(Sprite(ball(SIZE), lambda time: (160, 30 + 1000 * (time - 11.5 / 30) ** 2)))
    assert tracked(shot, shot.save(tmp_path / "clip.mp4")).time == approx(TIMES)


def test_a_drifting_camera_is_taken_out_of_the_position_and_left_in_the_pixel(tmp_path):
    shot = film(
        drift=lambda time: (20 * time + 2 * np.sin(15 * time), 9 * np.sin(4 * time), 2 * time)
    )
    path, (x, y) = shot.save(tmp_path / "clip.mp4", quality=15), thrown(TIMES)
    track = tracked(shot, path)
    assert misses(track, shot).max() < 0.6
    assert track.position == approx(np.column_stack([x, FRAME[1] - y]), abs=0.8)
    assert "camera drifted" in track.notes[0]
    assert tracked(shot, path, stabilize=False).position[:, 0] == approx(track.pixel[:, 0])


@pytest.mark.parametrize(
    ("when", "knock"), [(0.35, (-40, 0, 0)), (0.35, (25, 35, 2)), (0.72, (-30, 0, 0))]
)
def test_a_knock_to_the_camera_is_taken_out(when, knock, tmp_path):
    shot = film(Sprite(ball(SIZE), rolled), drift=lambda time: np.multiply(knock, time > when))
    track = tracked(shot, shot.save(tmp_path / "clip.mp4"))
    x, y = rolled(track.time)
    assert len(track) >= 23
    assert track.position == approx(np.column_stack([x, FRAME[1] - y]), abs=1)
    assert "camera drifted" in track.notes[0]


def test_frames_after_a_knock_that_cannot_be_measured_are_left_out(tmp_path):
    shot = film(
        Sprite(ball(SIZE), lambda time: (130 + 40 * time, 100)),
        times=np.arange(50) / 30,
        drift=lambda time: (0, 0, 50 * (time > 0.31)),
    )
    track = tracked(shot, shot.save(tmp_path / "clip.mp4"))
    assert (track.frame.tolist(), track.skipped) == (list(range(10)), 40)
    assert "where the camera points in 40 frames" in track.notes[0]


def test_a_patterned_mover_before_a_plain_wall_is_not_taken_for_the_scenery(tmp_path):
    shirt = block(70, 70)
    shirt[2:-2, 2:-2, :3] = clutter((200, 200))[50:120, 50:120]
    mover = Sprite(shirt, lambda time: (260 - 90 * time, 45))
    shot = film(Sprite(ball(SIZE), rolled), mover, scenery=wall(FRAME))
    track = tracked(shot, shot.save(tmp_path / "clip.mp4"))
    assert track.position[:, 0] == approx(rolled(TIMES)[0], abs=0.4)
    assert "too plain" in track.notes[0]


def test_memory_grows_by_far_less_than_a_frame_for_each_frame(tmp_path):
    def circling(time):
        return 80 + 50 * np.sin(5 * time), 50 + 30 * np.cos(5 * time)

    shot = film(Sprite(ball(10), circling), times=np.arange(90) / 30, scenery=clutter((160, 100)))
    path, held = shot.save(tmp_path / "clip.mp4"), []
    tracemalloc.start()
    tracked(shot, path, 10, progress=lambda *_: held.append(tracemalloc.get_traced_memory()[0]))
    tracemalloc.stop()
    assert len(held) == 89
    assert (held[-1] - held[9]) / 80 < 160 * 100 * 3 / 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": None}, "no scale. Pass either scale="),
        ({"ruler": (0, 0, 9, 9, 1)}, "a scale twice"),
        ({"scale": None, "ruler": (5, 5, 5, 5, 1)}, "two different pixels"),
        ({"at": (320, 50)}, r"\(320, 50\) is outside .* 320 pixels wide and 200 high"),
        ({"at": []}, "Give a pair"),
        ({"size": 0.04}, "width in pixels, 4 or more"),
        ({"size": 500}, "size is 500"),
        ({"size": (16, 16)}, "there are 1 objects"),
        ({"first": 24}, "first=24 is past the end .* 0 to 23"),
        ({"first": 22}, "ends at frame 23"),
        ({"first": 5, "last": 4}, "last is 4"),
        ({"fps": 0}, "fps is 0"),
        ({"name": ["a", "b"]}, "its own name"),
    ],
)
def test_bad_arguments_are_named(clip, options, message):
    with pytest.raises(tb.InputError, match=message):
        tb.track_video(clip, **{"at": (30, 170), "size": SIZE, "scale": 1} | options)


def test_a_point_on_an_empty_wall_is_refused(tmp_path):
    path = film(scenery=wall(FRAME), times=TIMES[:5]).save(tmp_path / "clip.mp4")
    with pytest.raises(tb.InputError, match=r"Nothing stands out at \(250, 40\) in frame 0"):
        tb.track_video(path, (250, 40), SIZE, scale=1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("clip.mp4", b"", "is not a video"),
        ("clip.mp4", b"t,x,y\n0,1,2\n" * 200, "is not a video"),
        ("clip.txt", b"t,x,y\n0,1,2\n" * 200, "no video|not a video"),
        ("clip.mp4", None, "Cannot read .* No such file"),
    ],
)
def test_what_is_not_a_video_is_refused(name, content, message, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(tb.InputError, match=message):
        tracked(SHOT, tmp_path / name)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_clip_cut_short_names_the_frames_that_can_be_used(suffix, tmp_path):
    path = tmp_path / f"clip{suffix}"
    SHOT.save(path, quality=5, **({"movflags": "faststart"} if suffix == ".mp4" else {}))
    path.write_bytes(path.read_bytes()[: int(0.7 * path.stat().st_size)])
    with pytest.raises(tb.InputError, match=r"cut short .* last=\d+ ") as caught:
        tracked(SHOT, path)
    last = int(str(caught.value).split("last=")[1].split()[0])
    track = tracked(SHOT, path, last=last)
    assert len(track) == last + 1 > 4
    assert track.pixel == approx(np.transpose(thrown(track.time)), abs=0.5)


def test_without_the_extra_the_error_gives_the_command(clip):
    program = (
        "import sys, tumble; sys.modules['av'] = None; tumble.track_video('a', (1, 1), 9, scale=1)"
    )
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "InputError: This needs av" in ended.stderr
    assert '[video]"' in ended.stderr
