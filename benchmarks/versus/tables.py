"""The Everyday and Published tables: time a step beside Box2D's, and what the time bought."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from benchmarks.report import figure, print_table
from benchmarks.scene import Floats
from benchmarks.versus.everyday import EVERYDAY
from benchmarks.versus.layout import Scene
from benchmarks.versus.players import PLAYERS, time_steps
from benchmarks.versus.published import PUBLISHED
from benchmarks.versus.quality import Judge

__all__ = ["EVERYDAY", "PUBLISHED", "report_everyday", "report_published"]

_TURNS = 10
_NOTE = (
    "One thread, steps of 1/60 s, both engines at their defaults, and Box2D with 4 substeps. They "
    "take ten turns each. After each turn the widest joint gap and the deepest overlap are found "
    "from the bodies' poses, and the worst of the ten is shown. Where a cell has two figures, "
    "they are {engines}. {limits}"
)


class Result(NamedTuple):
    seconds: Floats
    """Of each step."""
    gap: float
    overlap: float


def measure(scene: Scene, engines: Sequence[str], steps: int, runs: int) -> dict[str, Result]:
    """Each step counts with its least time in any run. Every run is the same motion."""
    seconds, poses = zip(*(_play(scene, engines, steps) for _ in range(runs)), strict=True)
    layout, results = scene.layout(), {}
    for engine in engines:
        start, *later = poses[0][engine]
        judge = Judge(layout, start)
        results[engine] = Result(
            np.min([run[engine] for run in seconds], axis=0),
            max(judge.gaps(pose).max(initial=0) for pose in later) / scene.units_a_metre,
            max(judge.overlaps(pose).max(initial=0) for pose in later) / scene.units_a_metre,
        )
    return results


def _play(
    scene: Scene, engines: Sequence[str], steps: int
) -> tuple[dict[str, list[float]], dict[str, list[Floats]]]:
    players = {engine: PLAYERS[engine](scene) for engine in engines}
    seconds: dict[str, list[float]] = {engine: [] for engine in engines}
    poses = {engine: [player.poses()] for engine, player in players.items()}
    for turn in np.array_split(range(steps), min(_TURNS, steps)):
        for engine, player in players.items():
            seconds[engine] += time_steps(player, len(turn))
            poses[engine].append(player.poses())
    return seconds, poses


def report_everyday(names: Sequence[str], engines: Sequence[str], cut: int | None) -> None:
    limits = (
        "Each step counts with the least of its times in three runs. The limits are a ratio of 2, "
        "a geometric mean of 1.25, and a worst step of 4,000 µs."
    )
    scenes = {name: EVERYDAY[name] for name in names}
    _report("Everyday scenes", limits, scenes, engines, cut, runs=3, with_mean=True)


def report_published(names: Sequence[str], engines: Sequence[str], cut: int | None) -> None:
    limits = (
        "The scenes follow Box2D's own benchmarks. The limit is a ratio of 1. In `spinner`, "
        "Box2D's bodies catch on the ends of the wall's segments, and move far more slowly."
    )
    scenes = {name: PUBLISHED[name] for name in names}
    _report("Published scenes", limits, scenes, engines, cut, runs=1, with_mean=False)


def _report(
    title: str,
    limits: str,
    scenes: dict[str, Scene],
    engines: Sequence[str],
    cut: int | None,
    runs: int,
    with_mean: bool,
) -> None:
    engines = [engine for engine in engines if engine in PLAYERS]
    header = ["scene", "steps", "µs a step", "ratio", "tumble's worst step, µs"]
    header += ["joint gap, mm", "overlap, mm"]

    def rows() -> Iterator[list[str]]:
        ratios = {}
        for name, scene in scenes.items():
            steps = min(scene.steps, cut or scene.steps)
            results = measure(scene, engines, steps, runs)
            means = {engine: result.seconds.mean() for engine, result in results.items()}
            if len(means) == len(PLAYERS):
                ratios[name] = means["tumble"] / means["Box2D"]
            yield [
                f"`{name}`: {scene.build.__doc__}",
                str(steps),
                " / ".join(figure(1e6 * mean) for mean in means.values()),
                f"{ratios[name]:.2f}" if ratios else "",
                figure(1e6 * results["tumble"].seconds.max()) if "tumble" in results else "",
                _millimetres([result.gap for result in results.values()]),
                _millimetres([result.overlap for result in results.values()]),
            ]
        if with_mean and ratios:
            yield ["geometric mean", "", "", f"{geometric_mean(ratios.values()):.2f}", "", "", ""]

    if engines:
        print_table(title, _NOTE.format(engines=" / ".join(engines), limits=limits), header, rows())


def _millimetres(lengths: list[float]) -> str:
    return " / ".join(figure(1000 * metres) for metres in lengths) if any(lengths) else ""
