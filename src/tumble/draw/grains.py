"""How one recorded sand looks. Grains come and go, so rows are matched by serial number."""

from dataclasses import dataclass

import numpy as np

from tumble.draw import seam, theme
from tumble.draw.primitives import Discs, Indices, Mask, Polygons, Primitive, Style
from tumble.world.recording import Floats, Recording
from tumble.world.sand.record import SandRecord

_ROUND_FROM = 4  # pixels of radius; below it a hexagon looks the same and is far quicker
_TURNS = np.linspace(0, 2 * np.pi, 7)
_HEXAGON = 1.1 * np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])  # of a unit disc's area
_BLEED = 0.25  # pixels, so that the background does not wash out a bed of fine grains
_FRAMING_ROWS = 60
_STRAYS = 0.01  # the share of grains, on each side, that may be left out of the picture
_NEAR = 0.25  # of the picture's size: strays this close are shown after all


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
        return _pick(self.position, self.serial, serials)


class Grains:
    def __init__(self, run: Recording, sand: SandRecord, color: Floats) -> None:
        self._time, self._seam, self._sand = run.time, run.wrap_x, sand
        self.color = color
        self._tones = theme.grain_tones(color)
        rows = np.unique(np.linspace(0, len(run.time) - 1, _FRAMING_ROWS).round().astype(int))
        self._samples = [self._row(row) for row in rows.tolist()]
        self.most = int(sand.counts.max())
        """The largest number there at once."""

    def at(self, time: float) -> Scatter:
        """Between rows grains go straight, which is the path least likely to cross a wall."""
        row = max(0, int(np.searchsorted(self._time, time, side="right")) - 1)
        now = self._row(row)
        if row == len(self._time) - 1 or time <= self._time[row]:
            return now
        span = self._time[row + 1] - self._time[row]
        # A grain that is gone by the next row stays where it was last seen until then.
        step = np.nan_to_num(self._row(row + 1).find(now.serial) - now.position)
        if self._seam is not None:
            expected = np.where(step[:, 0] == 0, 0, self._sand.velocity(row)[:, 0] * span)
            step[:, 0] += seam.laps(step[:, 0], expected, self._seam)
        position = now.position + step * (time - self._time[row]) / span
        position[:, 0] = seam.folded(position[:, 0], self._seam)
        return Scatter(position, now.radius, now.serial)

    def moving(self, start: float, end: float, pixel: float) -> Scatter:
        """The grains at `start` that are clear of that place by `end`."""
        before = self.at(start)
        distance = np.hypot(*(self.at(end).find(before.serial) - before.position).T)
        return before[~(distance < 2 * np.maximum(before.radius, pixel))]

    def paths(self, most: int, pixel: float) -> Floats:
        """(times, grains, 2): the paths of a sample of the grains that go somewhere."""
        first = self._samples[0]
        seen = np.unique(np.concatenate([sample.serial for sample in self._samples]))
        travel = np.hypot(*(self._samples[-1].find(seen) - first.find(seen)).T)
        least = 4 * max(pixel, first.radius.max(initial=0))
        chosen = np.random.default_rng(0).permutation(seen[~(travel < least)])[:most]
        rows = np.unique(np.linspace(0, len(self._time) - 1, 600).round().astype(int))
        return np.array([self._row(row).find(chosen) for row in rows.tolist()])

    def bounds(self) -> Floats:
        """Corners of a box round nearly all of the sand at all times, or no points if none."""
        samples = [sample for sample in self._samples if sample.serial.size]
        if not samples:
            return np.empty((0, 2))
        cores = np.concatenate([_core(sample.position) for sample in samples])
        low, high = cores.min(axis=0), cores.max(axis=0)
        slack = _NEAR * (high - low).max()
        points = np.concatenate([sample.position for sample in samples])
        points = points[((low - slack <= points) & (points <= high + slack)).all(axis=1)]
        points = np.concatenate([points, cores])
        rim = max(sample.radius.max() for sample in samples)
        return np.array([points.min(axis=0) - rim, points.max(axis=0) + rim])

    def primitive(self, grains: Scatter, pixel: float, opacity: float = 1.0) -> Primitive:
        """The grains, as they should look at `pixel` metres to the pixel."""
        grains = self._with_echoes(grains)
        # Scrambling the serial keeps a grain's tone for life, and leaves no stripes in a fill.
        scrambled = np.modf(np.abs(np.sin(grains.serial * 12.9898)) * 43758.5453)[0]
        tone = (scrambled * len(self._tones)).astype(np.intp)
        order = np.argsort(tone, kind="stable")  # renderers draw neighbours of one colour together
        grains, fill = grains[order], theme.fade(self._tones, opacity)[tone[order]]
        style = Style(fill, np.zeros_like(fill), np.zeros(len(fill)))
        radius = np.maximum(grains.radius + _BLEED * pixel, theme.CROWD_DOT_RADIUS * pixel)
        if radius.max(initial=0) >= _ROUND_FROM * pixel:
            return Discs(grains.position, radius, style)
        corners = grains.position[:, None] + radius[:, None, None] * _HEXAGON
        return Polygons(corners.reshape(-1, 2), np.full(len(fill), len(_HEXAGON)), style)

    def _with_echoes(self, grains: Scatter) -> Scatter:
        if self._seam is None:
            return grains
        x = seam.echoes(grains.position[:, 0], grains.radius, self._seam)
        twice = np.flatnonzero(~np.isnan(x))
        both = grains[np.concatenate([twice, np.arange(len(x))])]
        both.position[: len(twice), 0] = x[twice]
        return both

    def _row(self, row: int) -> Scatter:
        sand = self._sand
        position, radius = (np.asarray(a, float) for a in (sand.position(row), sand.radius(row)))
        return Scatter(position, radius, np.asarray(sand.serial(row), np.intp))


def _pick(points: Floats, serials: Indices, wanted: Indices) -> Floats:
    """`serials` rise, since grains are listed in order of creation."""
    if not serials.size:
        return np.full((len(wanted), 2), np.nan)
    index = np.minimum(np.searchsorted(serials, wanted), len(serials) - 1)
    return np.where((serials[index] == wanted)[:, None], points[index], np.nan)


def _core(points: Floats) -> Floats:
    strays = int(_STRAYS * len(points))
    return np.sort(points, axis=0)[[strays, -1 - strays]]
