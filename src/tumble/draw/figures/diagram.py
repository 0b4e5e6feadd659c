"""Free-body arrows: all to one scale, each with a label where there is room."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from tumble._checks import Floats
from tumble.draw import theme
from tumble.draw.figures.styling import VERBATIM
from tumble.draw.scene.framing import View
from tumble.world.free_body import Force, FreeBody

_NET = "m·a"
_COLORS = {
    "weight": "#d3401c",
    "attraction": "#d3401c",
    "normal": "#1f68bd",
    "friction": "#b97a00",
    "applied": "#0f8563",
    "field": "#0f8563",
    "drag": "#1590b3",
    "lift": "#1590b3",
    "buoyancy": "#1590b3",
    "other": theme.CAPTION,
    _NET: theme.INK,
}
_JOINT_COLOR = "#7b49c4"
_LONGEST = 0.33  # of the picture's longer side
_APART = 9  # pixels
_LETTER, _LINE = 6.8, 17  # pixels that a label takes
_BACKING = {"boxstyle": "round,pad=0.15", "facecolor": theme.PAPER, "linewidth": 0, "alpha": 0.9}


class Diagram:
    def __init__(self, bodies: Sequence[FreeBody], view: View) -> None:
        self.bodies, self._view = bodies, view
        self._arrows = [force for body in bodies for force in body.forces]
        self._arrows += [Force(_NET, one.net, one.body.position) for one in bodies if one.net.any()]
        largest = max((np.hypot(*arrow.vector) for arrow in self._arrows), default=1.0)
        self._metres_per_newton = _LONGEST * max(view.width, view.height) / largest

    def widened_view(self) -> View:
        """The view, with room for the arrows and their labels."""
        if not self._arrows:
            return self._view
        view, tips = self._view, np.array([self._tip(arrow) for arrow in self._arrows])
        room = np.array([0.36, 0.08]) * max(view.width, view.height)
        low, high = (
            np.minimum(view[:2], tips.min(0) - room),
            np.maximum(view[2:], tips.max(0) + room),
        )
        return View(*low.tolist(), *high.tolist())

    def fit_in_view(self) -> None:
        """Shorten all the arrows alike, until those that start in the view also end in it."""
        margin = 0.06 * self._view.height
        low, high = np.add(self._view[:2], margin), np.subtract(self._view[2:], margin)
        for arrow in self._arrows:
            if (low < arrow.point).all() and (arrow.point < high).all():
                room = np.where(arrow.vector > 0, high, low) - arrow.point
                fitting = 1 / (arrow.vector / room).max()
                self._metres_per_newton = min(self._metres_per_newton, fitting)

    def draw(self, ax: Axes, pixel: float, is_in_metres: bool) -> None:
        ends = [np.array([arrow.point, self._tip(arrow)]) / pixel for arrow in self._arrows]
        _set_apart(ends)
        taken = [np.linspace(tail, tip, 30) for tail, tip in ends]
        frame = np.array([ax.get_xbound(), ax.get_ybound()]).T / pixel
        for arrow, (tail, tip) in zip(self._arrows, ends, strict=True):
            color = _COLORS.get(arrow.name, _JOINT_COLOR)
            ax.add_artist(_patch(tail, tip, pixel, color, hollow=arrow.name == _NET))
            size = float(np.hypot(*arrow.vector))
            text = f"{arrow.name} {_newtons(size) if is_in_metres else f'{size:.3g}'}"
            half = np.array([_LETTER * len(text) + 6, _LINE]) / 2
            places = np.clip(
                list(_places(tip, arrow.vector, half)), frame[0] + half, frame[1] - half
            )
            covered = (np.abs(np.concatenate(taken) - places[:, None]) < half + 2).all(axis=2)
            centre = places[covered.sum(axis=1).argmin()]
            across, up = np.meshgrid(np.linspace(-1, 1, 15), (-0.8, 0, 0.8))
            taken.append(centre + half * np.column_stack([across.ravel(), up.ravel()]))
            x, y = centre * pixel
            label = ax.text(x, y, text, ha="center", va="center", size=9.5, **VERBATIM)
            label.set(color=color, zorder=5, bbox=_BACKING, clip_on=True)

    def _tip(self, arrow: Force) -> Floats:
        return arrow.point + arrow.vector * self._metres_per_newton


def _places(tip: Floats, direction: Floats, half: Floats) -> Iterator[Floats]:
    """Centres for a label round an arrow's tip, from straight ahead outwards."""
    heading = np.arctan2(direction[1], direction[0])
    for gap in 4, 16:
        for turn in np.radians([0, 40, -40, 90, -90, 130, -130]):
            way = np.array([np.cos(heading + turn), np.sin(heading + turn)])
            yield tip + gap * way + half * way / np.abs(way).max()


def _set_apart(ends: Sequence[Floats]) -> None:
    """Shift an arrow sideways where it would lie along an earlier one, as normal does on weight."""
    for index, arrow in enumerate(ends):
        length = np.hypot(*(arrow[1] - arrow[0]))
        along = (arrow[1] - arrow[0]) / (length or 1)
        aside = along[::-1] * (1, -1)
        for other in ends[:index]:
            reach = np.clip((other - arrow[0]) @ along, 0, length)
            if np.abs((other - arrow[0]) @ aside).max() < _APART / 2 and np.ptp(reach) > 3:
                arrow += _APART * aside


def _patch(tail: Floats, tip: Floats, pixel: float, color: str, hollow: bool) -> FancyArrowPatch:
    head = min(9.0, 0.5 * np.hypot(*(tip - tail)))  # a short arrow is not all head
    shaft = head * (0.33 if hollow else 0.16)
    return FancyArrowPatch(
        tuple(tail * pixel),
        tuple(tip * pixel),
        arrowstyle=f"simple,head_length={head},head_width={0.9 * head},tail_width={shaft}",
        facecolor=theme.PAPER if hollow else color,
        edgecolor=color,
        linewidth=0.8,
        shrinkA=0,
        shrinkB=0,
        zorder=3 if hollow else 4,
    )


def _newtons(size: float) -> str:
    for unit, scale in ("MN", 1e6), ("kN", 1e3), ("N", 1.0), ("mN", 1e-3):
        if size >= 0.9995 * scale:
            return f"{size / scale:.3g} {unit}"
    return f"{size:.3g} N"
