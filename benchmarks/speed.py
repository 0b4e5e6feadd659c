"""The Speed table: time a step, with the quality that the time bought."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from benchmarks import crowds
from benchmarks.engines import load_engine
from benchmarks.linkages import grid_sag, joint_grid
from benchmarks.overlap import depths
from benchmarks.piles import circles_in_bin, floor, overlaps, pyramid, top_drift
from benchmarks.report import figure, print_table
from benchmarks.scene import Floats, GameSimulation, Scene, Simulation, advance
from benchmarks.timing import seconds_a_step

Step = Callable[[], object]


def _mean_and_worst(what: str, metres: Floats) -> str:
    if not len(metres):
        return f"no {what}"
    return f"{what} {figure(1000 * metres.mean())} mm mean, {figure(1000 * metres.max())} mm worst"


def _drift(simulation: Simulation) -> str:
    return f"top drifts {figure(100 * top_drift(simulation.positions()))} %"


def _overlap(simulation: Simulation) -> str:
    return _mean_and_worst("overlap", overlaps(simulation.positions()))


def _sag(simulation: Simulation) -> str:
    return f"sags {figure(grid_sag(simulation.positions()))} m"


def _drum_overlap(simulation: Simulation) -> str:
    shapes = crowds.shapes_of(crowds.drum())
    return _mean_and_worst(
        "overlap", depths(shapes, simulation.positions(), simulation.angles())[1]
    )


def _doll_quality(simulation: Simulation) -> str:
    positions, angles = simulation.positions(), simulation.angles()
    dolls = len(angles) // crowds.DOLL_PARTS
    pairs, depth = depths(crowds.shapes_of(crowds.ragdoll()) * dolls, positions, angles)
    apart = np.diff(pairs // crowds.DOLL_PARTS).ravel() != 0  # a doll's parts overlap by design
    gaps = _mean_and_worst("hinges open", crowds.hinge_gaps(positions, angles))
    return f"{gaps}; {_mean_and_worst('overlap', depth[apart])}"


def _sinking(simulation: Simulation) -> str:
    return f"towers sink {figure(1000 * (4.5 - simulation.positions()[-2, 1]))} mm"


def _ray_length(simulation: GameSimulation) -> str:
    return f"mean ray {50 * simulation.cast(*crowds.rays()).mean():.3f} m"


def _stepping(simulation: Simulation) -> Step:
    return simulation.step


def _raining(simulation: GameSimulation) -> Step:
    doll, numbers = crowds.ragdoll(), count()

    def step() -> None:
        number = next(numbers)
        if number >= crowds.DOLL_STEPS:
            simulation.remove_first(crowds.DOLL_PARTS)
        simulation.add(doll, crowds.drop_point(number))
        simulation.step()

    return step


def _once_asleep(simulation: Simulation) -> Step:
    return advance(simulation, 3).step


def _casting(simulation: GameSimulation) -> Step:
    simulation.step()
    return partial(simulation.cast, *crowds.rays())


@dataclass(frozen=True)
class Case:
    scene: Callable[[], Scene]
    quality: Callable[[Any], str]
    play: Callable[[Any], Step] = _stepping
    with_pymunk: bool = False
    most_steps: int = 10**9


CASES = {
    "pyramid_210": Case(partial(pyramid, 20), _drift, with_pymunk=True),
    "pyramid_5050": Case(partial(pyramid, 100), _drift, with_pymunk=True),
    "circles_5000": Case(circles_in_bin, _overlap, with_pymunk=True),
    "joint_grid": Case(joint_grid, _sag),
    "drum": Case(crowds.drum, _drum_overlap),
    "ragdoll_rain": Case(lambda: Scene([floor(200)]), _doll_quality, _raining),
    "sleepers": Case(crowds.sleepers, _sinking, _once_asleep),
    "rays": Case(crowds.forest, _ray_length, _casting, most_steps=50),
}

_NOTE = """Mean over the first {steps} steps, friction 0.5. Quality is that after the last step.
The limit is Box2D's time. Smaller bodies than these take more ticks and substeps here, and the
same number in Box2D, so on them tumble gives up speed to keep its accuracy.

| scene | what |
|---|---|
| `pyramid_210`, `pyramid_5050` | 20 and 100 rows of 1 m boxes, sleep off |
| `circles_5000` | radius 0.25 m, dropped into a 40 m bin, sleep off |
| `joint_grid` | 100 × 100 discs hinged to their neighbours, hung from 11 points, sleep off |
| `drum` | 2,000 discs, boxes, capsules and pentagons of 0.5 m in a turning square, sleep off |
| `ragdoll_rain` | a life-size doll of ten parts is made in every step and removed after 5 s; both are timed. tumble copies a `Prefab`, and Box2D, which has none, builds each doll from Python. Built call by call here too, it would be a loss: see [Single calls](#single-calls) |
| `sleepers` | 10,000 boxes that have fallen asleep, and one disc that rolls |
| `rays` | 10,000 rays through 10,000 shapes, in place of a step; one call here, and a Python loop in Box2D |"""  # noqa: E501


def report(names: Sequence[str], engines: Sequence[str], steps: int) -> None:
    header = ["scene", "engine", "ms, 1 thread", "over Box2D's", "ms, 2 threads", "over Box2D's"]
    rows = (row for name in names for row in _rows(name, engines, steps))
    print_table("Speed", _NOTE.format(steps=steps), [*header, "quality"], rows)


def _rows(name: str, engines: Sequence[str], steps: int) -> Iterator[list[str]]:
    case = CASES[name]
    threaded = [engine for engine in engines if engine != "pymunk"]
    one, quality = measure(case, engines if case.with_pymunk else threaded, steps, 1)
    two, _ = measure(case, threaded, steps, 2)
    for engine in one:
        yield [f"`{name}`", engine, *_cells(engine, one), *_cells(engine, two), quality[engine]]


def _cells(engine: str, seconds: dict[str, float]) -> list[str]:
    if engine not in seconds:
        return ["", ""]
    ratio = f"{seconds[engine] / seconds['Box2D']:.2f}" if "Box2D" in seconds else ""
    return [figure(1000 * seconds[engine]), ratio]


def measure(
    case: Case, engines: Sequence[str], steps: int, threads: int
) -> tuple[dict[str, float], dict[str, str]]:
    """Each engine's seconds a step, and its quality."""
    scene, steps = replace(case.scene(), threads=threads), min(steps, case.most_steps)
    simulations = {engine: load_engine(engine)(scene) for engine in engines}
    steppers = [case.play(simulation) for simulation in simulations.values()]
    seconds = dict(zip(engines, seconds_a_step(steppers, steps, turn=25), strict=True))
    return seconds, {engine: case.quality(one) for engine, one in simulations.items()}
