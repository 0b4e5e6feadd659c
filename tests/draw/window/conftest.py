import pygame
import pytest

import tumble as tb


@pytest.fixture
def unseen(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def play(unseen, monkeypatch):
    """Open a window that runs no frames of its own, and hand it to `script`."""

    def play(world, script, **options):
        monkeypatch.setattr("tumble.draw.window.window.Window.run", lambda w, _: script(User(w)))
        if callable(world):
            return world()
        tb.view(world, **options)

    return play


class User:
    def __init__(self, window):
        self.window, self.world = window, window.world

    def wait(self, seconds, frame=1 / 60):
        for _ in range(round(seconds / frame)):
            self.window.frame(frame)

    def send(self, kind, **details):
        pygame.event.post(pygame.event.Event(kind, **details))
        self.window.frame(0)

    def hold(self, key):
        self.send(pygame.KEYDOWN, key=pygame.key.key_code(key))

    def lift(self, key):
        self.send(pygame.KEYUP, key=pygame.key.key_code(key))

    def tap(self, *keys):
        for key in keys:
            self.hold(key)
            self.lift(key)

    def move(self, point):
        self.send(pygame.MOUSEMOTION, pos=tuple(self.window.camera.to_screen(point)), rel=(0, 0))

    def press(self, point, button=1):
        self.move(point)
        self.send(pygame.MOUSEBUTTONDOWN, button=button)

    def release(self, point):
        self.move(point)
        self.send(pygame.MOUSEBUTTONUP, button=1)
