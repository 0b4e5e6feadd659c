"""The Tolerance table and figure: error against time a step, as each engine is asked for more."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from scipy.integrate import solve_ivp

from benchmarks.report import figure, print_table
from benchmarks.scene import DT, Floats, G
from benchmarks.versus.layout import Builder, Scene
from benchmarks.versus.players import PLAYERS, time_steps
from tumble.draw import theme
from tumble.draw.figures.styling import TEXT_SIZE, style_axes

FIGURE = Path(__file__).parents[2] / "docs" / "media" / "tolerance.png"

_SUBSTEPS = (1, 2, 4, 8, 16, 32, 64, 128)
_RUNS = 5
_LINK_LENGTH, _LINK_WIDTH = 0.5, 0.05
_BOXES = 10


class Curve(NamedTuple):
    engine: str
    knob: str
    settings: Sequence[float]
    fixed: dict[str, Any]


_CURVES = {
    "tumble": Curve("tumble", "tolerance", (1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6), {}),
    "Box2D": Curve("Box2D", "substeps", _SUBSTEPS, {}),
    "Box2D stiffened": Curve("Box2D", "substeps", _SUBSTEPS[2:], {"stiffened": True}),
}


class Case(NamedTuple):
    what: str
    scene: Scene
    exact: Callable[[int], Floats]
    """Where the last body's centre is after each of so many steps."""


class Trial(NamedTuple):
    setting: float
    seconds: float
    error: float


def _chain(what: str, masses: Sequence[float], angle_deg: float, steps: int) -> Case:
    """Bars, hinged end to end from the origin, let go in a line at this angle from the vertical."""
    angle = np.radians(angle_deg)
    along = np.array([np.sin(angle), -np.cos(angle)]) * _LINK_LENGTH
    across = np.array([np.cos(angle), np.sin(angle)]) * _LINK_WIDTH / 2

    def build(world: Builder) -> None:
        last = None
        for index, mass in enumerate(masses):
            top, end = index * along, (index + 1) * along
            corners = np.array([top - across, end - across, end + across, top + across])
            link = world.add_polygon(corners, mass=mass, group=1)
            world.add_hinge(last, link, at=top)
            last = link

    return Case(what, Scene(build, steps), cache(lambda count: _swing(masses, angle, count)))


def _swing(masses: Sequence[float], start: float, steps: int) -> Floats:
    """By Lagrange's equations in the bars' angles, which leave no joint to open."""
    count, mass = len(masses), np.array(masses, float)
    levers = _LINK_LENGTH * (np.tri(count) - np.eye(count) / 2)  # of each centre, along each bar
    coupling = levers.T @ (mass[:, None] * levers)
    own = np.diag(mass * (_LINK_LENGTH**2 + _LINK_WIDTH**2) / 12)

    def rates(_: float, state: Any) -> Floats:
        angle, spin = np.split(state, 2)
        between = angle[:, None] - angle
        torque = -G * (mass @ levers) * np.sin(angle) - (coupling * np.sin(between)) @ spin**2
        return np.append(spin, np.linalg.solve(coupling * np.cos(between) + own, torque))

    times, state = DT * np.arange(1, steps + 1), np.repeat([start, 0], count)
    solved = solve_ivp(rates, (0, times[-1]), state, "DOP853", times, rtol=1e-12, atol=1e-12)
    angles = solved.y[:count]
    return np.column_stack([levers[-1] @ np.sin(angles), -levers[-1] @ np.cos(angles)])


def _stack(world: Builder) -> None:
    world.add_ground()
    for level in range(_BOXES):
        world.add_box((0.02 * (-1) ** level, 0.5 * level + 0.25), (0.5, 0.5))


CASES = {
    "pendulum": _chain("a bar of 0.5 m from 90°, for 5 s", [1], 90, steps=300),
    "chain": _chain(
        "ten such bars from 45°, the last ten times as heavy, for 3 s", [1] * 9 + [10], 45, 180
    ),
    "stack": Case(
        "ten boxes of 0.5 m, each 4 cm off the one below, sleep off, for 5 s",
        Scene(_stack, steps=300, sleep=False),
        lambda steps: np.tile((-0.02, 0.5 * _BOXES - 0.25), (steps, 1)),
    ),
}


def _trial(case: Case, curve: Curve, setting: float, steps: int) -> Trial:
    settings = curve.fixed | {curve.knob: setting}
    watched, *timed = (PLAYERS[curve.engine](case.scene, **settings) for _ in range(1 + _RUNS))
    path = []
    for _ in range(steps):
        watched.step()
        path.append(watched.poses()[-1, :2])
    seconds = np.min([time_steps(player, steps) for player in timed], axis=0).mean()
    return Trial(setting, seconds, np.hypot(*(path - case.exact(steps)).T).max())


def _draw(trials: dict[str, dict[str, list[Trial]]]) -> Figure:
    page = Figure(figsize=(11, 4), layout="constrained")
    for ax, (name, curves) in zip(page.subplots(1, len(trials)), trials.items(), strict=True):
        for (label, curve), color in zip(curves.items(), theme.ACCENTS, strict=False):
            points = [(1e6 * trial.seconds, 1000 * trial.error) for trial in curve]
            legend = f"{label}, by {_CURVES[label].knob}"
            ax.loglog(*np.transpose(points), "o-", color=color, markersize=4, label=legend)
            for end in 0, -1:
                text, size = f"{curve[end].setting:g}", TEXT_SIZE - 2
                ax.annotate(
                    text, points[end], (5, 4), textcoords="offset points", c=color, size=size
                )
        style_axes(ax, "µs a step", "error, mm")
        ax.set_title(name, color=theme.INK, loc="left")
        ax.margins(0.12)
        ax.xaxis.set(major_locator=LogLocator(subs=(1, 3)), major_formatter="{x:g}")
        ax.tick_params(which="minor", labelbottom=False, labelleft=False)
    page.legend(
        handles=ax.lines, loc="outside upper left", ncols=3, frameon=False, labelcolor=theme.CAPTION
    )
    return page


def report(names: Sequence[str], engines: Sequence[str], cut: int | None) -> None:
    """Print the table. A whole run also redraws the figure."""
    curves = {label: curve for label, curve in _CURVES.items() if curve.engine in engines}
    trials: dict[str, dict[str, list[Trial]]] = {name: {} for name in names}

    def rows() -> Iterator[list[str]]:
        for name in names:
            case = CASES[name]
            steps = min(case.scene.steps, cut or case.scene.steps)
            for label, curve in curves.items():
                if "stiffened" in curve.fixed and case.scene.layout().joints:
                    continue
                trials[name][label] = [_trial(case, curve, one, steps) for one in curve.settings]
                for setting, seconds, error in trials[name][label]:
                    cells = figure(1e6 * seconds), figure(1000 * error)
                    yield [f"`{name}`", label, f"{curve.knob} {setting:g}", *cells]

    note = (
        "The error is the furthest that the last body gets from where it should be. For the bars "
        "that is SciPy's solution of Lagrange's equations, and a stack should stand still. One "
        f"thread; each step counts with the least of its times in {_RUNS} runs. Box2D's "
        "contacts and joints are springs, which more substeps leave as soft as they were. So its "
        "stack is also shown stiffened, with `contact_hertz` raised in step with the substeps. "
        "pyb2d3 has no such setting for joints.\n\n"
    ) + "\n".join(f"- `{name}`: {CASES[name].what}" for name in names)
    print_table("Tolerance", note, ["case", "engine", "setting", "µs a step", "error, mm"], rows())
    if len(names) == len(CASES) and curves == _CURVES and cut is None:
        _draw(trials).savefig(FIGURE, dpi=90)
        print(f"\n![Error against time a step](media/{FIGURE.name})")
