"""The window on a real X server, with a real pointer and keyboard."""

import subprocess
import time

import numpy as np
import pygame
import pytest

import tumble as tb

PATIENCE = 60  # seconds, after which a test that hangs fails


@pytest.fixture
def drive(x_server, system_program, monkeypatch):
    """Run the generator `script(desk)`, which yields to let a frame pass."""
    monkeypatch.setenv("DISPLAY", x_server)
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")

    def drive(world, script, **options):
        desk = Desk(system_program("xdotool"))
        steps = script(desk)

        def on_draw(window):
            if desk.window is None:
                desk.attach(window)
            assert time.monotonic() < desk.deadline
            if next(steps, "done") == "done":
                desk.is_done = True
                desk.do("key", "Escape")

        tb.view(world, on_draw=on_draw, size=(600, 400), **options)
        assert desk.is_done

    return drive


class Desk:
    def __init__(self, xdotool):
        self.xdotool, self.window, self.is_done = xdotool, None, False

    def attach(self, window):
        self.window, self.id = window, pygame.display.get_wm_info()["window"]
        self.deadline = time.monotonic() + PATIENCE
        self.do("windowfocus", "--sync", self.id)

    def do(self, *words):
        subprocess.run([self.xdotool, *map(str, words)], check=True, timeout=PATIENCE)

    def until(self, is_so):
        while not is_so():
            yield

    def wait(self, seconds):
        end = self.window.world.time + seconds
        yield from self.until(lambda: self.window.world.time >= end)

    def move(self, point):
        x, y = self.window.camera.to_screen(point).round().astype(int)
        self.do("mousemove", "--window", self.id, x, y)
        yield from self.until(lambda: tuple(self.window.mouse) == (x, y))


def test_a_dragged_body_follows_the_mouse_but_not_through_a_wall(drive):
    world = tb.World()
    world.add_ground()
    world.add_chain([(4, 0), (4, 50)])
    box = world.add_box((1, 0.25), (0.5, 0.5))
    farthest = []

    def script(desk):
        yield from desk.wait(0.2)
        yield from desk.move(box.position)
        desk.do("mousedown", 1)
        yield from desk.until(lambda: world.joints)
        yield from desk.move((2, 2))
        yield from desk.wait(0.8)
        assert box.position == pytest.approx((2, 2), abs=0.03)
        yield from desk.move((5.8, 2))
        yield from desk.wait(0.8)
        assert 3.6 < box.position[0] < 3.76
        desk.do("mouseup", 1)
        yield from desk.until(lambda: box.position[1] < 0.5)

    drive(
        world, script, region=(0, -0.5, 6, 3.5), on_step=lambda _: farthest.append(box.position[0])
    )
    assert max(farthest) < 3.8
    assert not world.joints


def sandpit():
    world = tb.World()
    world.add_chain([(0, 0.4), (0, 0), (0.6, 0), (0.6, 0.4)])
    return world, world.add_sand(region=(0, 0, 0.6, 0.04))


def test_a_kick_throws_sand(drive):
    world, sand = sandpit()

    def script(desk):
        yield from desk.wait(0.3)
        yield from desk.move((0.3, 0.02))
        assert sand.position[:, 1].max() < 0.05
        desk.do("click", 3)
        yield from desk.until(lambda: (sand.position[:, 1] > 0.1).sum() >= 5)

    drive(world, script, region=(0, 0, 0.6, 0.4))


def test_rewind_restores_the_state_exactly_and_play_repeats_it(drive):
    world, sand = sandpit()
    ball = world.add_circle((0.1, 0.1), 0.03, velocity=(1, 0))
    seen = {}

    def state():
        parts = ball.position, ball.velocity, ball.angle, sand.position, sand.velocity
        return np.concatenate([np.ravel(part) for part in parts]).tobytes(), world.energy

    def check(_=None):
        assert seen.setdefault(world.time, state()) == state()

    def script(desk):
        yield from desk.wait(0.8)
        desk.do("key", "space")
        yield from desk.until(lambda: desk.window.playback.paused)
        latest = world.time
        desk.do("keydown", "BackSpace")
        yield from desk.until(lambda: world.time < latest - 0.3)
        desk.do("keyup", "BackSpace")
        yield from desk.until(lambda: not desk.window.is_rewinding)
        assert seen[world.time] == state()
        desk.do("key", "space")
        yield from desk.until(lambda: world.time > latest)

    check()
    drive(world, script, region=(0, 0, 0.6, 0.4), on_step=check)


@pytest.fixture(params=["us", "de", "fr", "ch"])
def layout(request, x_server, system_program):
    command = [system_program("setxkbmap"), "-display", x_server]
    subprocess.run([*command, request.param], check=True)
    yield
    subprocess.run([*command, "us"], check=True)


def test_keys_go_by_the_character_typed_on_any_keyboard(layout, drive):
    world, names = tb.World(), []

    def script(desk):
        window = desk.window

        def press(keysym, name):
            names.clear()
            desk.do("key", keysym)
            yield from desk.until(lambda: names and not window.held)
            assert names[-1] == name

        scale = window.camera.scale
        yield from press("bracketright", "]")
        assert window.playback.speed == 2
        yield from press("bracketleft", "[")
        assert window.playback.speed == 1
        yield from press("period", ".")
        assert world.time == pytest.approx(1 / 60)
        yield from press("minus", "-")
        assert window.camera.scale < 0.9 * scale
        yield from press("plus", "+")
        assert window.camera.scale == pytest.approx(scale)
        yield from press("shift+v", "v")
        assert window.indicators.shown == {"velocity"}

    def on_key(_, name):
        if len(name) == 1:
            names.append(name)

    drive(world, script, region=(0, 0, 6, 4), paused=True, on_key=on_key)
