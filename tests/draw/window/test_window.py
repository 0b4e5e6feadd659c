import gc
import itertools
import runpy
import sys
from pathlib import Path

import numpy as np
import pygame
import pytest
from PIL import Image

import tumble as tb
from tumble.cli import main
from tumble.draw.window import playback
from tumble.draw.window.hud import Hud

ROOT = Path(__file__).parents[3]
REGION = (-2, -0.5, 2, 2)


def thrown():
    world = tb.World()
    world.add_ground()
    world.add_circle((0, 1), 0.1, velocity=(0.5, 0), restitution=0.5, name="ball")
    return world


@pytest.mark.parametrize("rate", [24, 144])
def test_the_motion_is_the_same_at_any_frame_rate(play, rate):
    world, reference = thrown(), thrown()

    def compare(world):
        reference.step(1 / 60)
        assert world["ball"].position.tolist() == reference["ball"].position.tolist()

    play(world, lambda user: user.wait(1, 1 / rate), on_step=compare)
    assert world.time > 0.5


def test_a_slow_machine_drops_time_and_says_so(monkeypatch):
    monkeypatch.setattr(playback, "perf_counter", itertools.count().__next__)
    world = thrown()
    clock = playback.Playback(world, 0.01, lambda: world.step(0.01))
    for _ in range(50):
        clock.advance(0.1)
    assert world.time == pytest.approx(0.5)
    assert clock.pace == pytest.approx(0.1, abs=0.02)


def test_frames_between_steps_are_interpolated():
    world = tb.World(gravity=0)
    world.add_circle((0, 0), 0.1, velocity=(1, 0))
    clock = playback.Playback(world, 0.04, lambda: world.step(0.04))
    clock.advance(0.05)
    assert clock.moment().poses[0, 0] == pytest.approx(0.01)


def test_keys_rule_time_wind_and_camera(play):
    def script(user):
        world, window = user.world, user.window
        user.tap("space")
        user.wait(0.1)
        assert world.time == 0
        user.tap(".", ".")
        assert world.time == pytest.approx(2 / 60)
        user.tap("[", "space")
        user.wait(0.4)
        assert world.time == pytest.approx(0.225, abs=0.01)
        user.tap("right", "right", "left")
        assert world.wind.tolist() == [1, 0]
        user.tap("r")
        assert (world.time, world.wind[0]) == (0, 0)

        user.press((1, 1), button=2)
        user.send(pygame.MOUSEWHEEL, y=2)
        assert window.pointer == pytest.approx((1, 1))
        user.send(pygame.MOUSEMOTION, pos=np.add(window.mouse, (30, 5)), rel=(30, 5))
        assert window.pointer == pytest.approx((1, 1))
        user.tap("home", "escape")
        assert window.camera.region == pytest.approx(REGION)
        assert not window.is_open

    play(thrown(), script, region=REGION)


@pytest.mark.parametrize("key", "vfcteh")
def test_each_overlay_comes_and_goes(play, key):
    world = thrown()
    world.add_box((1, 0.1), (0.2, 0.2))

    def script(user):
        user.tap(key)
        user.wait(0.3)
        shown = pygame.image.tobytes(user.window.surface, "RGB")
        user.tap(key)
        assert pygame.image.tobytes(user.window.surface, "RGB") != shown

    play(world, script, region=REGION)


def test_sand_is_poured_and_stirred(play):
    def script(user):
        user.move((-1, 0.3))
        user.hold("s")
        user.wait(0.6)
        user.lift("s")
        user.wait(1)
        (sand,) = user.world.sands
        assert len(sand) > 50
        assert not user.world.emitters
        before = sand.position[:, 0].mean()
        user.press((-1.4, 0.03))
        for x in np.linspace(-1.4, -0.6, 20):
            user.move((x, 0.03))
            user.wait(1 / 60)
        assert sand.position[:, 0].mean() > before + 0.05

    play(thrown(), script, region=REGION)


def test_a_rewind_brings_back_no_grab_or_spout(play):
    def script(user):
        user.press((0, 1))
        user.hold("s")
        user.wait(0.3)
        assert user.world.joints
        user.release((0, 1))
        user.lift("s")
        for _ in range(4):
            user.tap("backspace")
            assert user.world.joints == user.world.emitters == []

    play(thrown(), script, region=REGION)


def test_hooks_come_first_and_may_remove_what_is_held(play):
    keys = []

    def on_key(world, key):
        keys.append(key)
        world.remove(world["ball"])
        return True

    def script(user):
        user.press((0, 1))
        user.tap("space")
        user.wait(0.1)
        user.release((0, 1))
        assert keys == ["space"]
        assert user.world.time > 0

    play(thrown(), script, on_key=on_key, region=REGION)


def test_gifs_keep_real_time_and_overwrite_nothing(play):
    Path("tumble-1.gif").write_text("mine")

    def script(user):
        user.tap("g")
        user.wait(0.4)
        user.tap("g")

    play(thrown(), script, size=(300, 200))
    assert Path("tumble-1.gif").read_text() == "mine"
    with Image.open("tumble-2.gif") as gif:
        delays = [gif.seek(frame) or gif.info["duration"] for frame in range(gif.n_frames)]
    assert sum(delays) == pytest.approx(420, abs=40)


def test_an_empty_world_opens_and_closes_on_time(unseen):
    world = tb.World()
    tb.view(world, duration=0.05)
    assert world.time == pytest.approx(0.05)


def test_the_command_plays_a_scene(unseen):
    assert main(["view", "cradle", "--duration", "0.05", "--set", "world.gravity=1.62"]) == 0


def test_no_display_points_to_tumble_run(monkeypatch, capsys):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pygame.display, "get_driver", lambda: "offscreen")  # on a desktop too
    assert main(["view", "ball"]) == 1
    assert "tumble run" in capsys.readouterr().err


def test_without_pygame_the_install_command_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(tb.TumbleError, match=r'pip install .*[/\\].*\[view\]"'):
        tb.view(thrown())


@pytest.mark.parametrize(
    "option",
    [{"dt": 0}, {"size": (5, 5)}, {"on_key": 3}, {"region": (1, 1)}, {"background": "nope"}],
)
def test_bad_options_are_named(option):
    with pytest.raises(tb.InputError, match=next(iter(option))):
        tb.view(thrown(), **option)


def example(name):
    return lambda: runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")


def test_the_sand_sketch_kicks_on_a_click(play):
    def script(user):
        user.press((0.2, 0.02))
        user.wait(0.2)
        assert user.world.sands[0].position[:, 1].max() > 0.2

    play(example("sand_sketch.py"), script)


def test_the_slingshot_level_is_won_and_taken_back(play):
    def script(user):
        user.wait(1)
        assert user.world["crown"].position[1] > 2.9
        user.press((3, 3))
        user.move((1.57, 2))
        user.release((1.57, 2))
        user.wait(3)
        assert "The crown is down! Shots: 1" in user.window.message
        user.hold("backspace")
        user.wait(3)
        assert "topple the red crown. Shots: 0" in user.window.message

    play(example("slingshot.py"), script)


def test_the_collector_passes_over_older_objects_only_while_the_window_is_open(play):
    older = []

    def is_watched():
        return any(one is older for one in gc.get_objects())

    in_play = []
    play(tb.World(), lambda user: in_play.append(is_watched()))
    assert (in_play, is_watched()) == ([False], True)


def test_the_scale_has_paper_under_it_on_a_dark_ground(play):
    def script(user):
        user.wait(1 / 60)
        corner = pygame.surfarray.array3d(user.window.surface)[-60:-12, -28:-12]
        assert np.median(corner) > 220

    play(tb.World(), script, region=REGION, background="black")


def test_with_y_down_the_mouse_lifts_a_body_and_the_wind_suits_pixels(play):
    world = tb.World(gravity=(0, 900))
    world.add_ground(y=500)
    ball = world.add_circle((400, 480), 20)

    def script(user):
        assert user.window.camera.to_screen((400, 480)).tolist() == [400, 480]
        user.press((400, 480))
        user.move((400, 200))
        user.wait(1.5)
        assert ball.position == pytest.approx((400, 200), abs=10)
        assert user.window.surface.get_at((700, 100))[:3] == (10, 20, 30)
        user.tap("right")
        assert world.wind.tolist() == [90, 0]

    play(world, script, region=(0, 0, 960, 600), background=pygame.Color(10, 20, 30))


@pytest.mark.parametrize(("gravity", "units"), [(9.81, {"m", "m/s", "J"}), ((0, 900), set())])
def test_only_a_world_in_metres_has_si_units(play, monkeypatch, gravity, units):
    words, render = set(), Hud._render
    monkeypatch.setattr(
        Hud,
        "_render",
        lambda hud, text, color: words.update(text.split()) or render(hud, text, color),
    )
    world = tb.World(gravity=gravity, wind=(1, 0))
    world.add_circle((0, 0), 10)
    play(world, lambda user: user.tap("e"))
    assert words & {"m", "m/s", "J"} == units
