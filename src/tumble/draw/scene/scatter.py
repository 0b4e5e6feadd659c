"""Grains at one instant, and how they look."""

from dataclasses import dataclass

import numpy as np

from tumble._checks import Floats
from tumble.draw import theme
from tumble.draw.scene import periodic
from tumble.draw.scene.primitives import Discs, Indices, Mask, Polygons, Primitive, Style

_ROUND_FROM = 4  # pixels of radius; below it a hexagon looks the same and is far quicker
_TURNS = np.linspace(0, 2 * np.pi, 7)
_HEXAGON = 1.1 * np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])  # of a unit disc's area


@dataclass(frozen=True)
class Scatter:
    """Some grains at one instant."""

    position: Floats
    radius: Floats
    serial: Indices

    def __getitem__(self, items: Indices | Mask) -> "Scatter":
        return Scatter(self.position[items], self.radius[items], self.serial[items])

    def find(self, serials: Indices) -> Floats:
        """The positions of these grains, or NaN for those that are not here."""
        if not self.serial.size:
            return np.full((len(serials), 2), np.nan)
        # Serial numbers rise, since grains are listed in order of creation.
        index = np.minimum(np.searchsorted(self.serial, serials), len(self.serial) - 1)
        return np.where((self.serial[index] == serials)[:, None], self.position[index], np.nan)


class SandLook:
    def __init__(self, color: Floats, wrap_x: periodic.Boundary) -> None:
        self.color, self.tones, self._boundary = color, theme.grain_tones(color), wrap_x

    def tone_of(self, serials: Indices) -> Indices:
        """Scrambling the serial keeps a grain's tone for life, and leaves no stripes in a fill."""
        scrambled = np.modf(np.abs(np.sin(serials * 12.9898)) * 43758.5453)[0]
        return (scrambled * len(self.tones)).astype(np.intp)

    def discs(self, grains: Scatter, pixel: float, opacity: float = 1.0) -> Discs:
        """The grains, as they should look at `pixel` metres to the pixel."""
        grains = self._with_echoes(grains)
        tone = self.tone_of(grains.serial)
        order = np.argsort(tone, kind="stable")  # renderers draw neighbours of one colour together
        grains, fill = grains[order], theme.fade(self.tones, opacity)[tone[order]]
        radii = grains.radius + theme.GRAIN_BLEED * pixel
        style = Style(fill, np.zeros_like(fill), np.zeros(len(fill)))
        return Discs(grains.position, np.maximum(radii, theme.CROWD_DOT_RADIUS * pixel), style)

    def primitive(self, grains: Scatter, pixel: float, opacity: float = 1.0) -> Primitive:
        """The same for Matplotlib, which is slow at curves."""
        discs = self.discs(grains, pixel, opacity)
        if discs.radii.max(initial=0) >= _ROUND_FROM * pixel:
            return discs
        corners = discs.centers[:, None] + discs.radii[:, None, None] * _HEXAGON
        return Polygons(corners.reshape(-1, 2), np.full(len(corners), len(_HEXAGON)), discs.style)

    def _with_echoes(self, grains: Scatter) -> Scatter:
        if self._boundary is None:
            return grains
        x = periodic.echoes(grains.position[:, 0], grains.radius, self._boundary)
        twice = np.flatnonzero(~np.isnan(x))
        both = grains[np.concatenate([twice, np.arange(len(x))])]
        both.position[: len(twice), 0] = x[twice]
        return both
