"""Position, velocity and acceleration against time, and the energy ledger."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.lib.stride_tricks import sliding_window_view

from tumble._checks import Floats
from tumble._files import FilePath, atomic_write
from tumble.draw import theme
from tumble.draw.figures.figure import DPI, STILL_SUFFIXES, checked_path
from tumble.draw.figures.styling import TITLE, legend_above, style_axes
from tumble.draw.scene.readings import NOISE, denoised, energy_scale
from tumble.draw.scene.shapes import Shapes
from tumble.draw.scene.timing import require_duration
from tumble.errors import InputError
from tumble.recording.recording import LabelledGroup, Motion, Recording

_SIZE = (9.5, 6.4)
_LABELS = ("position (m)", "velocity (m/s)", "acceleration (m/s²)", "energy (J)")
_DASHES = {"x": (0, (4, 2)), "y": "-"}
_LEDGER = {"kinetic": 0, "potential": 1, "spring": 3, "drag": 6, "friction": 2, "impacts": 4}
_LEDGER |= {"damping": 5, "work": 7}
_LASTING = 7  # rows
_SPIKE = 4  # times the span of the lasting accelerations


def graphs(
    run: Recording, bodies: Any = None, ax: Any = None, title: str | None = None
) -> tuple[Axes, ...]:
    """Graph `bodies` and the whole world's energy, and return the four Axes.

    `bodies` is a name, a body, a group or a list of them. `ax` is four Axes, or one to divide.
    """
    require_duration(run)
    motions = _chosen_motions(run, bodies)
    panels = _panels(ax)
    for panel, label in zip(panels, _LABELS, strict=True):
        style_axes(panel, "time (s)", label)
        panel.set_xlim(run.time[0], run.time[-1])
    reach = Shapes(run.subjects, np.zeros((len(run.subjects), 4))).reach
    _draw_motions(run, motions, panels, min(reach[reach > 0], default=0))
    _draw_ledger(run, panels[3], energy_scale(run, np.arange(len(reach)), reach))
    for panel in panels:
        _look_past_rounding(panel)
    if title and ax is None:
        panels[0].figure.suptitle(title, x=0.01, ha="left", color=theme.INK, **TITLE)
    elif title:
        panels[0].set_title(title, loc="left", pad=26, **TITLE)
    return panels


def save_graphs(
    run: Recording, path: FilePath, *, bodies: Any = None, title: str | None = None
) -> Path:
    """Write the picture of `graphs` to a file, without pyplot."""
    path = checked_path(path, STILL_SUFFIXES)
    with atomic_write(path) as temporary:
        figure = Figure(figsize=_SIZE, layout="constrained")
        graphs(run, bodies, figure.subplots(2, 2), title)
        figure.savefig(temporary, dpi=1.5 * DPI, facecolor=theme.PAPER)
    return path


def _chosen_motions(run: Recording, bodies: Any) -> dict[str, Motion]:
    if bodies is None:
        movable = [index for index, one in enumerate(run.subjects) if one.kind != "static"]
        bodies = [run.subjects[i].label for i in theme.featured(run.subjects) or movable[:3]]
    elif isinstance(bodies, str) or not isinstance(bodies, Iterable | LabelledGroup):
        bodies = [bodies]
    motions = {}
    for body in bodies:
        motion = run[body]
        if not isinstance(motion, Motion) or motion.position.ndim != 2:
            raise InputError(f"bodies holds {body!r}. Give single bodies, or their names.")
        motions[getattr(body, "label", body)] = motion
    if len(motions) > theme.FEW:
        raise InputError(f"bodies holds {len(motions):,} bodies. Graph at most {theme.FEW}.")
    return motions


def _panels(ax: Any) -> tuple[Axes, ...]:
    if ax is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=_SIZE, facecolor=theme.PAPER, layout="constrained")
        return tuple(figure.subplots(2, 2).flat)
    if isinstance(ax, Axes):
        ax.set_axis_off()
        corners = (0.06, 0.58), (0.6, 0.58), (0.06, 0.04), (0.6, 0.04)
        return tuple(ax.inset_axes((x, y, 0.4, 0.36)) for x, y in corners)
    panels = tuple(np.ravel(np.array(ax, dtype=object)))
    if len(panels) != len(_LABELS) or not all(isinstance(panel, Axes) for panel in panels):
        raise InputError(f"ax is {ax!r}. Give four Matplotlib Axes, one to divide, or None.")
    return panels


def _draw_motions(
    run: Recording, motions: dict[str, Motion], panels: Sequence[Axes], size: float
) -> None:
    if not motions:
        for panel in panels[:3]:
            panel.set(yticks=[])
            _remark(panel, "no bodies to graph")
        return
    is_alone = len(motions) == 1
    middles, accelerations = (run.time[1:] + run.time[:-1]) / 2, []
    for (name, motion), color in zip(motions.items(), _colors(run, motions), strict=True):
        accelerations.append(np.diff(motion.velocity, axis=0) / np.diff(run.time)[:, None])
        curves = (
            (run.time, motion.position),
            (run.time, motion.velocity),
            (middles, accelerations[-1]),
        )
        for order, (panel, (time, raw)) in enumerate(zip(panels, curves, strict=False)):
            values = denoised(raw, size / run.duration**order)
            for column, (axis, dashes) in enumerate(_DASHES.items()):
                shade = theme.ACCENTS[1 - column] if is_alone else color
                label = f"{name} {axis}"
                panel.plot(time, values[:, column], ls=dashes, lw=1.6, color=shade, label=label)
    lines = panels[0].get_lines()[-2 * len(motions) :]
    if is_alone:
        _legend(panels[0], {str(line.get_label()): line for line in lines})
        components = dict(zip(_DASHES, lines, strict=True))
    else:
        _legend(panels[0], dict(zip(motions, lines[1::2], strict=True)))
        components = {k: Line2D([], [], ls=ls, color=theme.CAPTION) for k, ls in _DASHES.items()}
    for panel in panels[1:3]:
        _legend(panel, components)
    _look_past_impacts(panels[2], denoised(np.hstack(accelerations), size / run.duration**2))


def _colors(run: Recording, labels: Iterable[str]) -> list[Any]:
    """Those of the other pictures, unless some of the bodies have none of their own there."""
    colors = theme.body_colors(run.subjects, run.frames[0, :, :2])
    own = {run.subjects[i].label: tuple(colors[i]) for i in theme.featured(run.subjects)}
    chosen = [own.get(label) for label in labels]
    return chosen if all(chosen) else list(theme.ACCENTS[: len(chosen)])


def _look_past_impacts(panel: Axes, accelerations: Floats) -> None:
    """Scale to what lasts for several rows, where a blow would flatten the rest of the graph."""
    values = np.nan_to_num(accelerations)
    if len(values) < _LASTING:
        return
    lasting = np.median(sliding_window_view(values, _LASTING, axis=0), axis=-1)
    low, high = min(lasting.min(), 0), max(lasting.max(), 0)
    peak = np.abs(values).max()
    if 1e-6 * peak < high - low < peak / _SPIKE:
        panel.set_ylim(low - 0.3 * (high - low), high + 0.3 * (high - low))
        _remark(panel, "impacts run off the scale")


def _look_past_rounding(panel: Axes) -> None:
    """Errors in the last digits of a constant must not fill the graph."""
    low, high = panel.get_ylim()
    if high - low < NOISE * abs(high):
        panel.set_ylim(low - 0.05 * abs(high), high + 0.05 * abs(high))


def _draw_ledger(run: Recording, panel: Axes, scale: float) -> None:
    energy = run.energy
    parts = {name: denoised(getattr(energy, name), scale) for name in _LEDGER}
    largest = max(np.abs(part).max() for part in parts.values())
    lines = {}
    for name, part in parts.items():
        if name == "kinetic" or np.abs(part).max() > 1e-4 * largest:
            is_held = name in ("kinetic", "potential", "spring")
            label = name if is_held or name == "work" else f"lost to {name}"
            style: dict[str, Any] = {"ls": "-" if is_held else _DASHES["x"], "lw": 1.4}
            (lines[label],) = panel.plot(
                run.time, part, color=theme.ACCENTS[_LEDGER[name]], label=label, **style
            )
    held = denoised(energy.total, scale)
    (total,) = panel.plot(run.time, held, color=theme.INK, lw=1.8, label="total")
    _legend(panel, {"total": total, **lines})


def _legend(panel: Axes, entries: dict[str, Line2D]) -> None:
    legend_above(panel, entries, ncols=3, fontsize=9, columnspacing=1.2)


def _remark(panel: Axes, text: str) -> None:
    panel.text(1, 1.025, text, transform=panel.transAxes, ha="right", size=9, color=theme.CAPTION)
