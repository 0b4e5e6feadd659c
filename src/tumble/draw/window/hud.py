"""The window's text and gauges: status, key help, the scale and the energy bar."""

import math
from functools import lru_cache
from pathlib import Path

import matplotlib
import pygame

from tumble.draw import theme
from tumble.draw.scene.readings import denoised
from tumble.draw.window.surface import color_of
from tumble.recording.energy import Energy

HELP = (
    ("drag", "move a body, or stir sand"),
    ("right click, K", "kick sand"),
    ("hold S", "pour sand"),
    ("← → ↓", "wind left, right, off"),
    ("wheel, + −", "zoom"),
    ("middle or Shift drag", "pan"),
    ("Home", "first view"),
    ("Space", "pause"),
    (".", "one step"),
    ("[ ]", "slower, faster"),
    ("hold Backspace", "rewind"),
    ("R", "reset"),
    ("V, F", "velocity, net force"),
    ("C, T, E", "contacts, trails, energy"),
    ("G", "start or end a GIF"),
    ("Esc", "close"),
)
_MARGIN, _LINE, _BAR = 12, 20, 300  # pixels
_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")  # as in the figures
_ENERGY_COLORS = (*theme.ACCENTS[:2], theme.ACCENTS[3], theme.KINEMATIC)


class Hud:
    def __init__(self, start: Energy[float]) -> None:
        pygame.font.init()
        self._font = pygame.font.Font(_FONT, 13)
        self._text = lru_cache(256)(self._render)
        self._lost_before, self._lowest = start.lost, min(0.0, start.potential)

    def status(self, surface: pygame.Surface, lines: list[str]) -> None:
        for row, line in enumerate(lines):
            self._label(surface, line, _MARGIN, _MARGIN + row * (_LINE + 4))

    def help(self, surface: pygame.Surface, is_open: bool) -> None:
        right = surface.get_width() - _MARGIN
        if not is_open:
            return self._label(surface, "H  help", right - 58, _MARGIN)
        panel = pygame.Rect(right - 345, _MARGIN, 345, _LINE * len(HELP) + 16)
        _card(surface, panel)
        for row, (keys, action) in enumerate(HELP):
            y = panel.top + 10 + row * _LINE
            surface.blit(self._text(keys, theme.INK), (panel.left + 12, y))
            surface.blit(self._text(action, theme.CAPTION), (panel.left + 160, y))

    def ruler(self, surface: pygame.Surface, scale: float, is_in_metres: bool) -> None:
        power = 10.0 ** math.floor(math.log10(120 / scale))
        metres = max(power * n for n in (1, 2, 5) if n == 1 or power * n * scale <= 120)
        right, y = surface.get_width() - _MARGIN, surface.get_height() - _MARGIN
        bar = pygame.Rect(right - metres * scale, y, metres * scale, 2)
        text = self._text(f"{metres:g}" + " m" * is_in_metres, theme.INK)
        label = text.get_rect(bottomright=(right, y - 2))
        _card(surface, bar.union(label).inflate(12, 10))
        surface.fill(color_of(theme.INK), bar)
        surface.blit(text, label)

    def energy(self, surface: pygame.Surface, energy: Energy[float], is_in_metres: bool) -> None:
        """Potential energy may be negative, so its stretch counts from the lowest yet."""
        self._lowest = min(self._lowest, energy.potential)
        parts = {"kinetic": energy.kinetic, "potential": energy.potential, "spring": energy.spring}
        parts["lost"] = energy.lost - self._lost_before
        largest = max(map(abs, [*parts.values(), self._lowest, self._lost_before]))
        parts = {name: float(denoised(joules, largest)) for name, joules in parts.items()}
        stretches = [max(0, j - self._lowest * (name == "potential")) for name, j in parts.items()]
        panel = pygame.Rect(_MARGIN, surface.get_height() - _MARGIN - 78, _BAR + 24, 78)
        _card(surface, panel)
        x = panel.left + 12.0
        for index, (name, joules) in enumerate(parts.items()):
            color, width = _ENERGY_COLORS[index], _BAR * stretches[index] / (sum(stretches) or 1)
            surface.fill(color_of(color), (x, panel.top + 12, math.ceil(width), 12))
            x += width
            left, top = panel.left + 12 + index % 2 * 145, panel.top + 32 + index // 2 * _LINE
            surface.fill(color_of(color), (left, top + 4, 8, 8))
            amount = f"{joules:,.0f}" if 100 <= abs(joules) < 1e6 else f"{joules:.3g}"
            text = self._text(f"{name} {amount}" + " J" * is_in_metres, theme.INK)
            surface.blit(text, (left + 13, top))

    def _label(self, surface: pygame.Surface, line: str, x: int, y: int) -> None:
        text = self._text(line, theme.INK)
        _card(surface, pygame.Rect(x, y, text.get_width() + 12, _LINE + 2))
        surface.blit(text, (x + 6, y + 3))

    def _render(self, text: str, color: str) -> pygame.Surface:
        return self._font.render(text.replace("\0", ""), True, color_of(color))


def _card(surface: pygame.Surface, area: pygame.Rect) -> None:
    pygame.draw.rect(surface, color_of(theme.PAPER), area, border_radius=5)
    pygame.draw.rect(surface, color_of(theme.RULE), area, 1, border_radius=5)
