"""Motion, energy, momentum and forces against time."""

import math
from collections.abc import Iterable, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.lib.stride_tricks import sliding_window_view

from tumble._checks import Floats, suggest
from tumble._files import FilePath, atomic_write
from tumble.draw import theme
from tumble.draw.figures.figure import DPI, STILL_SUFFIXES, checked_path, tick_labels
from tumble.draw.figures.styling import TITLE, legend_above, style_axes
from tumble.draw.scene.readings import (
    NOISE,
    acceleration_scale,
    denoised,
    energy_scale,
    force_curves,
)
from tumble.draw.scene.shapes import Shapes
from tumble.draw.scene.timing import require_duration
from tumble.draw.scene.units import is_in_metres, labelled, power_of_ten
from tumble.errors import InputError
from tumble.recording.motion import History
from tumble.recording.recording import LabelledGroup, Recording

_WIDTH, _ROW_HEIGHT = 9.5, 3.2  # inches
_LABELS = {
    "position": ("position", "m"),
    "velocity": ("velocity", "m/s"),
    "acceleration": ("acceleration", "m/s²"),
    "energy": ("energy", "J"),
    "body_energy": ("own energy", "J"),
    "momentum": ("momentum", "kg·m/s"),
    "angular_momentum": ("angular momentum", "kg·m²/s"),
    "force": ("force", "N"),
    "torque": ("torque", "N·m"),
}
_USUAL = ("position", "velocity", "acceleration", "energy")
_OWN_PARTS = {"translational": 6, "rotational": 5, "potential": 1}
_DASHES = {"x": (0, (4, 2)), "y": "-"}
_LEDGER = {"kinetic": 0, "potential": 1, "spring": 3, "drag": 6, "friction": 2, "impacts": 4}
_LEDGER |= {"damping": 5, "work": 7}
_LEGEND_COLUMNS = 3
_LASTING = 7  # rows
_SPIKE = 4  # times the span of the lasting accelerations


def graphs(
    run: Recording,
    bodies: Any = None,
    ax: Any = None,
    title: str | None = None,
    *,
    show: str | Sequence[str] | None = None,
) -> tuple[Axes, ...]:
    """Graph `bodies` and the whole world's energy, or what `show` names, and return the Axes.

    `bodies` is a name, a body, a group or a list of them. `ax` is one Axes for each graph, or one
    to divide.
    """
    require_duration(run)
    motions, names = _chosen_motions(run, bodies), _chosen_graphs(run, show, ax is None)
    panels = _panels(ax, len(names))
    reach = Shapes(run.subjects, np.zeros((len(run.subjects), 4))).reach
    size, joules = min(reach[reach > 0], default=0), energy_scale(run, np.arange(len(reach)), reach)
    for panel, name in zip(panels, names, strict=True):
        style_axes(panel, "time (s)")
        panel.set_xlim(run.time[0], run.time[-1])
        if name == "energy":
            _draw_ledger(run, panel, joules)
        elif name in ("force", "torque"):
            loads = force_curves(run)[name == "torque"]
            _draw_curves(run, panel, loads, f"no {name}s")
            _look_past_impacts(panel, np.transpose([0 * run.time, *loads.values()]), "jolts")
        elif name == "angular_momentum":
            spins = {label: one.angular_momentum for label, one in motions.items()}
            _draw_with_total(run, panel, spins, run.angular_momentum, joules * run.duration)
        elif name == "body_energy":
            _draw_own_energy(run, panel, motions, joules)
        else:
            _draw_vectors(run, panel, motions, name, size, name == names[0] or name == "momentum")
        _look_past_rounding(panel)
        quantity, unit = _LABELS[name]
        _label_values(panel, quantity, unit if is_in_metres(run.gravity, run.y_down) else "")
    if title and ax is None:
        panels[0].figure.suptitle(title, x=0.01, ha="left", color=theme.INK, **TITLE)
    elif title:
        legend = panels[0].get_legend()
        rows = math.ceil(len(legend.get_texts()) / _LEGEND_COLUMNS) if legend else 1
        panels[0].set_title(title, loc="left", pad=12 + 14 * rows, **TITLE)
    return panels


def save_graphs(
    run: Recording,
    path: FilePath,
    *,
    bodies: Any = None,
    title: str | None = None,
    show: str | Sequence[str] | None = None,
) -> Path:
    """Write the picture of `graphs` to a file, without pyplot."""
    path = checked_path(path, STILL_SUFFIXES)
    require_duration(run)
    names = _chosen_graphs(run, show, True)
    with atomic_write(path) as temporary:
        figure = Figure(layout="constrained")
        graphs(run, bodies, _divided(figure, len(names)), title, show=names)
        figure.savefig(temporary, dpi=1.5 * DPI, facecolor=theme.PAPER)
    return path


def _chosen_graphs(run: Recording, show: Any, has_room: bool) -> list[str]:
    forces, torques = force_curves(run)
    if show is None:
        return [
            *_USUAL,
            *["force"] * bool(has_room and forces),
            *["torque"] * bool(has_room and torques),
        ]
    names = list(show) if isinstance(show, list | tuple) and show else [show]
    for name in names:
        if not isinstance(name, str) or name not in _LABELS:
            raise InputError(f"show holds {name!r}. {suggest(name, _LABELS)}")
        if name in ("force", "torque") and not forces:
            raise InputError(
                f"show holds {name!r}, and the recording has no forces. "
                "Choose joints or bodies as in world.run(5, forces=[hinge, box])."
            )
    return names


def _chosen_motions(run: Recording, bodies: Any) -> dict[str, History]:
    if bodies is None:
        movable = [index for index, one in enumerate(run.subjects) if one.kind != "static"]
        bodies = [run.subjects[i].label for i in theme.featured(run.subjects) or movable[:3]]
    elif isinstance(bodies, str) or not isinstance(bodies, Iterable | LabelledGroup):
        bodies = [bodies]
    motions = {}
    for body in bodies:
        motion = run[body]
        if not isinstance(motion, History) or motion.position.ndim != 2:
            raise InputError(f"bodies holds {body!r}. Give single bodies, or their names.")
        motions[getattr(body, "label", body)] = motion
    if len(motions) > theme.FEW:
        raise InputError(f"bodies holds {len(motions):,} bodies. Graph at most {theme.FEW}.")
    return motions


def _panels(ax: Any, count: int) -> tuple[Axes, ...]:
    if ax is None:
        from matplotlib import pyplot

        return _divided(pyplot.figure(facecolor=theme.PAPER, layout="constrained"), count)
    if isinstance(ax, Axes) and count > 1:
        ax.set_axis_off()
        rows = (count + 1) // 2
        corners = [(0.06 + 0.54 * (i % 2), 1.12 - 1.08 * (i // 2 + 1) / rows) for i in range(count)]
        return tuple(ax.inset_axes((x, y, 0.4, 0.72 / rows)) for x, y in corners)
    panels = tuple(np.ravel(np.array(ax, dtype=object)))
    if len(panels) != count or not all(isinstance(panel, Axes) for panel in panels):
        many = "four" if count == 4 else count
        raise InputError(f"ax is {ax!r}. Give {many} Matplotlib Axes, one to divide, or None.")
    return panels


def _divided(figure: Figure, count: int) -> tuple[Axes, ...]:
    """Two to a row. An odd one at the end takes the whole width."""
    rows = (count + 1) // 2
    figure.set_size_inches(_WIDTH, _ROW_HEIGHT * rows)
    grid = figure.add_gridspec(rows, 2)
    cells = [grid[divmod(index, 2)] for index in range(count - count % 2)]
    return tuple(map(figure.add_subplot, cells + [grid[-1, :]] * (count % 2)))


def _draw_vectors(
    run: Recording, panel: Axes, motions: dict[str, History], name: str, size: float, names: bool
) -> None:
    """With `names`, the legend tells the bodies apart, and otherwise their components."""
    curves = {label: _vector(run, one, name, size) for label, one in motions.items()}
    colors = _colors(run, motions)
    if name == "momentum":
        scale = max(
            np.nanmax(np.abs(one), initial=0) for _, one in [(0, run.momentum), *curves.values()]
        )
        curves["whole world"], colors = (
            (run.time, denoised(run.momentum, scale)),
            [*colors, theme.INK],
        )
    if not curves:
        return _draw_curves(run, panel, {}, "no bodies to graph")
    is_alone, lines = len(curves) == 1, []
    for (label, (time, values)), color in zip(curves.items(), colors, strict=False):
        for column, (axis, dashes) in enumerate(_DASHES.items()):
            shade = theme.ACCENTS[1 - column] if is_alone else color
            style: dict[str, Any] = {"ls": dashes, "lw": 1.6, "color": shade}
            lines += panel.plot(time, values[:, column], label=f"{label} {axis}", **style)
    if is_alone:
        keys = [str(line.get_label()) for line in lines] if names else list(_DASHES)
        _legend(panel, dict(zip(keys, lines, strict=True)))
    else:
        axes = {key: Line2D([], [], ls=ls, color=theme.CAPTION) for key, ls in _DASHES.items()}
        bodies = dict(zip(curves, lines[1::2], strict=True))
        _legend(panel, bodies | axes if name == "momentum" else bodies if names else axes)
    if name == "acceleration":
        shortest = min(len(values) for _, values in curves.values())
        _look_past_impacts(panel, np.hstack([values[:shortest] for _, values in curves.values()]))


def _vector(run: Recording, motion: History, name: str, size: float) -> tuple[Floats, Floats]:
    if name == "momentum":
        return run.time, motion.momentum
    if name != "acceleration":
        return run.time, denoised(
            getattr(motion, name), size / run.duration ** (name == "velocity")
        )
    if run._is_followed(motion._indices[0]):
        return run.time, denoised(motion.acceleration, acceleration_scale(run, size))
    mean = np.diff(motion.velocity, axis=0) / np.diff(run.time)[:, None]
    return (run.time[1:] + run.time[:-1]) / 2, denoised(mean, size / run.duration**2)


def _draw_own_energy(
    run: Recording, panel: Axes, motions: dict[str, History], scale: float
) -> None:
    """One body's in its parts, or the total of each of several."""
    energies = {label: motion.energy for label, motion in motions.items()}
    if len(energies) != 1:
        totals = {label: denoised(energy.total, scale) for label, energy in energies.items()}
        return _draw_curves(run, panel, totals, "no bodies to graph", _colors(run, motions))
    ((label, energy),) = energies.items()
    parts = {f"{label} total": energy.total} | {name: getattr(energy, name) for name in _OWN_PARTS}
    colors = [theme.INK, *(theme.ACCENTS[index] for index in _OWN_PARTS.values())]
    return _draw_curves(run, panel, {k: denoised(v, scale) for k, v in parts.items()}, "", colors)


def _draw_with_total(
    run: Recording, panel: Axes, curves: dict[str, Floats], total: Floats, scale: float
) -> None:
    colors = [*_colors(run, curves), theme.INK]
    curves = {name: denoised(one, scale) for name, one in (curves | {"whole world": total}).items()}
    _draw_curves(run, panel, curves, "", colors)


def _draw_curves(
    run: Recording,
    panel: Axes,
    curves: dict[str, Floats],
    if_none: str,
    colors: Sequence[Any] = theme.ACCENTS,
) -> None:
    if not curves:
        panel.set(yticks=[])
        return _remark(panel, if_none)
    lines = {}
    for (name, values), color in zip(curves.items(), cycle(colors)):
        (lines[name],) = panel.plot(run.time, values, color=color, lw=1.6, label=name)
    return _legend(panel, lines)


def _colors(run: Recording, labels: Iterable[str]) -> list[Any]:
    """Those of the other pictures, unless some of the bodies have none of their own there."""
    colors = theme.body_colors(run.subjects, run.frames[0, :, :2])
    own = {run.subjects[i].label: tuple(colors[i]) for i in theme.featured(run.subjects)}
    chosen = [own.get(label) for label in labels]
    return chosen if all(chosen) else list(theme.ACCENTS[: len(chosen)])


def _look_past_impacts(panel: Axes, curves: Floats, blows: str = "impacts") -> None:
    """Scale to what lasts for several rows, where a blow would flatten the rest of the graph."""
    values = np.nan_to_num(curves)
    if len(values) < _LASTING:
        return
    lasting = np.median(sliding_window_view(values, _LASTING, axis=0), axis=-1)
    low, high = min(lasting.min(), 0), max(lasting.max(), 0)
    peak = np.abs(values).max()
    if 1e-6 * peak < high - low < peak / _SPIKE:
        panel.set_ylim(low - 0.3 * (high - low), high + 0.3 * (high - low))
        _remark(panel, f"{blows} run off the scale")


def _look_past_rounding(panel: Axes) -> None:
    """Errors in the last digits of a constant must not fill the graph."""
    low, high = panel.get_ylim()
    if high - low < NOISE * abs(high):
        panel.set_ylim(low - 0.05 * abs(high), high + 0.05 * abs(high))


def _label_values(panel: Axes, quantity: str, unit: str) -> None:
    """A power of ten goes with the unit, since Matplotlib would write it where the legend is."""
    largest = max(map(abs, panel.get_ylim()))
    power = 0 if 1e-3 <= largest < 1e5 else 3 * math.floor(math.log10(largest) / 3)
    panel.yaxis.set_major_formatter(tick_labels(10.0**power))
    panel.yaxis.label.set_text(labelled(quantity, power_of_ten(power), unit))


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
    legend_above(panel, entries, ncols=_LEGEND_COLUMNS, fontsize=9, columnspacing=1.2)


def _remark(panel: Axes, text: str) -> None:
    panel.text(1, 1.025, text, transform=panel.transAxes, ha="right", size=9, color=theme.CAPTION)
