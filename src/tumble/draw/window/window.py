"""The open window: one frame after another."""

import math
from collections.abc import Sequence

import numpy as np
import pygame
from numpy.typing import ArrayLike

from tumble import _checks as check
from tumble._checks import POSITIVE, Floats
from tumble._colors import Color
from tumble.draw import theme
from tumble.draw.scene.live import world_primitives
from tumble.draw.scene.primitives import Discs, Lines
from tumble.draw.scene.units import is_in_metres
from tumble.draw.window import controls
from tumble.draw.window.camera import Camera
from tumble.draw.window.clip import Clip
from tumble.draw.window.controls import Hooks
from tumble.draw.window.hand import BRUSH, Hand
from tumble.draw.window.hud import Hud
from tumble.draw.window.indicators import Indicators
from tumble.draw.window.playback import Playback
from tumble.draw.window.surface import color_of, paint
from tumble.errors import InputError
from tumble.world.world import World

_MOST_FRAMES = 120  # a second
_REWIND_EVERY = 1 / 40  # seconds
_NOTICE_TIME = 4
_RING = np.column_stack([f(np.linspace(0, 2 * np.pi, 49)) for f in (np.cos, np.sin)])


class Window:
    """What `on_draw` is given."""

    def __init__(
        self,
        world: World,
        surface: pygame.Surface,
        region: Sequence[float],
        dt: float,
        hooks: Hooks,
        background: Color | None = None,
    ) -> None:
        self.world, self.surface, self.hooks = world, surface, hooks
        self.playback = Playback(world, dt, self._step)
        self.hand, self.indicators = Hand(world), Indicators(world)
        self.message = ""
        """A line of yours, under the clock."""
        self.keys_down: dict[int, str] = {}
        self.mouse = surface.get_rect().center
        self.is_open, self.is_panning, self.is_rewinding = True, False, False
        paper = theme.checked_rgba("background", theme.PAPER if background is None else background)
        self._region, self._background = region, color_of(paper)
        self._hud = Hud(world.energy)
        self._clip: Clip | None = None
        self._notice, self._notice_left, self._rewind_due = "", 0.0, 0.0
        self.show_first_view()

    @property
    def pointer(self) -> Floats:
        """The world point under the mouse."""
        return self.camera.to_world(self.mouse)

    @property
    def held(self) -> set[str]:
        """The names of the keys that are down."""
        return set(self.keys_down.values())

    def draw_line(self, points: ArrayLike, color: Color = theme.INK, width: float = 2) -> None:
        """Through world points, `width` pixels wide."""
        path, width = check.pairs("points", points), check.number("width", width, POSITIVE)
        line = Lines.of(path[None], theme.checked_rgba("color", color), width)
        paint(self.surface, [line], self.camera)

    def draw_dots(self, points: ArrayLike, color: Color = theme.INK, radius: float = 2) -> None:
        """At world points, with a radius in pixels."""
        size = check.number("radius", radius, POSITIVE) / self.camera.scale
        dots = Discs.of(check.pairs("points", points), size, theme.checked_rgba("color", color))
        paint(self.surface, [dots], self.camera)

    def close(self) -> None:
        self.is_open = False

    def rewind(self) -> None:
        self.playback.rewind()
        self._after_restore()

    def reset(self) -> None:
        self.playback.reset()
        self._after_restore()

    def show_first_view(self) -> None:
        self.camera = Camera.fit(self._region, self.surface.get_size(), self.world.y_down)

    def toggle_filming(self) -> None:
        clip, self._clip = self._clip, None if self._clip else Clip(self.surface.get_size())
        try:
            if clip and (path := clip.save()):
                self._notice, self._notice_left = f"saved {path}", _NOTICE_TIME
        except InputError as error:  # a full disk should not end the game
            self._notice, self._notice_left = str(error), _NOTICE_TIME

    def run(self, duration: float) -> None:
        clock, elapsed = pygame.time.Clock(), 0.0
        until = self.world.time + duration - self.playback.dt * 1e-6
        try:
            while self.is_open and self.world.time < until:
                self.frame(elapsed, until)
                pygame.display.flip()
                elapsed = clock.tick(_MOST_FRAMES) / 1000
        finally:
            self.hand.let_go()
            if self._clip:
                self.toggle_filming()

    def frame(self, elapsed: float, until: float = math.inf) -> None:
        """Answer the input, let `elapsed` seconds of the wall clock pass, and draw."""
        for event in pygame.event.get():
            controls.handle(self, event)
        if self.is_rewinding:
            self._rewind_due += elapsed
            if self._rewind_due >= _REWIND_EVERY:
                self.rewind()
        else:
            self.playback.advance(elapsed, until)
        self._draw_scene()
        if self.hooks.on_draw:
            self.hooks.on_draw(self)
        if "energy" in self.indicators.shown:
            self._hud.energy(self.surface, self.world.energy, self._is_in_metres)
        self._hud.ruler(self.surface, self.camera.scale, self._is_in_metres)
        if self._clip:
            self._clip.add(self.surface, elapsed)
            if self._clip.is_full:
                self.toggle_filming()
        self._notice_left -= min(elapsed, 0.1)
        self._hud.status(self.surface, self._status())
        self._hud.help(self.surface, "help" in self.indicators.shown)

    def _step(self) -> None:
        dt = self.playback.dt
        self.hand.follow(self.pointer, 1 / self.camera.scale, dt)
        self.world.step(dt)
        self.indicators.watch(dt)
        if self.hooks.on_step:
            self.hooks.on_step(self.world)

    def _after_restore(self) -> None:
        self._rewind_due = 0.0
        self.hand.let_go()
        self.indicators.forget()

    def _draw_scene(self) -> None:
        surface, camera, moment = self.surface, self.camera, self.playback.moment()
        camera.size, pixel = surface.get_size(), 1 / camera.scale
        surface.fill(self._background)
        scene = world_primitives(self.world, pixel, camera.center[0], moment)
        behind, in_front = self.indicators.behind(moment), self.indicators.in_front(moment, pixel)
        paint(surface, [*behind, *scene, *in_front], camera)
        if self.world.wrap_x is not None:  # there is nothing beyond the periodic boundary
            width, height = surface.get_size()
            edges = camera.to_screen([(x, 0) for x in self.world.wrap_x])[:, 0]
            left, right = edges.clip(0, width).round().tolist()
            for area in (0, 0, left, height), (right, 0, width - right, height):
                surface.fill(color_of(theme.GRID), area)
        if self.hand.grab is not None and not self.hand.grab.removed:
            ends = [self.hand.grab.anchors[1], self.pointer]
            self.draw_line(ends, theme.JOINT, theme.CORD_WIDTH)
            self.draw_dots(ends, theme.JOINT, theme.PIN_RADIUS)
        elif self.hand.stirring is not None and moment.sands:
            self.draw_line(self.pointer + _RING * BRUSH * pixel, theme.CAPTION, 1)

    @property
    def _is_in_metres(self) -> bool:
        return is_in_metres(self.world.gravity, self.world.y_down)

    def _status(self) -> list[str]:
        playback, (wind, _) = self.playback, self.world.wind
        unit = " m/s" * self._is_in_metres
        parts = [
            f"{self.world.time:.2f} s",
            "rewinding" if self.is_rewinding else "paused" if playback.paused else "",
            f"{playback.speed:g}× speed" if playback.speed != 1 else "",
            f"slowed to {playback.pace:.0%}" if playback.pace < 0.9 else "",
            f"wind {'←' if wind < 0 else '→'} {abs(wind):.3g}{unit}" if wind else "",
            f"● GIF {self._clip.seconds:.0f} s" if self._clip else "",
        ]
        notice = self._notice if self._notice_left > 0 else ""
        return list(filter(None, ["    ".join(filter(None, parts)), str(self.message), notice]))
