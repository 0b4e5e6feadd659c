"""The Speed table: time a step, with the quality that the time bought."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from benchmarks.engines import load_engine
from benchmarks.linkages import grid_sag, joint_grid
from benchmarks.piles import circles_in_bin, floor, overlaps, pyramid, top_drift
from benchmarks.report import figure, print_table
from benchmarks.scene import Box, Circle, Engine, Floats, Group, Scene, advance
from benchmarks.timing import seconds_a_step


def _drift(positions: Floats) -> str:
    return f"top drifts {figure(100 * top_drift(positions))} %"


def _overlap(positions: Floats) -> str:
    millimetres = 1000 * overlaps(positions)
    if not len(millimetres):
        return "no overlap"
    return f"overlap {figure(millimetres.mean())} mm mean, {figure(millimetres.max())} mm worst"


def _sag(positions: Floats) -> str:
    return f"sags {figure(grid_sag(positions))} m"


@dataclass(frozen=True)
class Case:
    scene: Callable[[], Scene]
    quality: Callable[[Floats], str]
    left_out: tuple[str, ...] = ()


CASES = {
    "pyramid_210": Case(partial(pyramid, 20), _drift),
    "pyramid_5050": Case(partial(pyramid, 100), _drift),
    "circles_5000": Case(circles_in_bin, _overlap),
    "joint_grid": Case(joint_grid, _sag, left_out=("pymunk",)),
}


def warm_up(engine: Engine) -> None:
    """Load or compile the engine's code, which is not part of a step's cost."""
    bodies = [Group(Box(1, 1), [(0, 0.5)]), Group(Circle(0.25), [(0, 2), (0.1, 3)])]
    advance(engine(Scene([floor(10), *bodies], sleep=False)), 1)


def report(names: Sequence[str], engines: Sequence[str], steps: int) -> None:
    note = (
        f"Mean over the first {steps} steps, one thread, sleep off, friction 0.5. "
        "`joint_grid` leaves out pymunk, which does not finish it in minutes."
    )
    header = ["scene", "engine", "ms a step", "over Box2D's", f"quality at step {steps}"]
    print_table("Speed", note, header, _rows(names, engines, steps))


def _rows(names: Sequence[str], engines: Sequence[str], steps: int) -> Iterator[list[str]]:
    for engine in engines:
        warm_up(load_engine(engine))
    for name in names:
        case = CASES[name]
        entered = [engine for engine in engines if engine not in case.left_out]
        simulations = {engine: load_engine(engine)(case.scene()) for engine in entered}
        steppers = [simulation.step for simulation in simulations.values()]
        seconds = dict(zip(entered, seconds_a_step(steppers, steps, turn=25), strict=True))
        for engine, simulation in simulations.items():
            ratio = f"{seconds[engine] / seconds['Box2D']:.2f}" if "Box2D" in seconds else ""
            each = figure(1000 * seconds[engine])
            yield [f"`{name}`", engine, each, ratio, case.quality(simulation.positions())]
