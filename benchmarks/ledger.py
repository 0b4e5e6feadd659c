"""The Ledger table: the energy that tumble cannot account for."""

from collections.abc import Sequence

import numpy as np

import tumble as tb
from benchmarks import speed
from benchmarks.engines.in_tumble import Simulation
from benchmarks.errors import show_share
from benchmarks.report import figure, print_table
from benchmarks.scene import DT
from tumble.scenes.source import built_in_names

PILES = ("pyramid_210", "circles_5000")
CASES = [*built_in_names(), *PILES]


def energy_in_play(run: tb.Recording) -> float:
    """The most that moved, was put in or was lost. Potential energy has an arbitrary zero."""
    energy = run.energy
    return float(np.abs([energy.kinetic, energy.work, energy.lost]).max())


def left_over(run: tb.Recording) -> float:
    """At its worst in the run."""
    return float(np.abs(run.energy.error).max())


def _row(name: str, steps: int) -> list[str]:
    if name in PILES:
        run = Simulation(speed.CASES[name].scene()).world.run(steps * DT, DT, record_every=10 * DT)
    else:
        run = tb.load_scene(name).run()
    error, in_play = left_over(run), energy_in_play(run)
    share = show_share(error / in_play) if in_play else ""
    return [f"`{name}`", figure(run.duration), figure(in_play), figure(error), share]


def report(names: Sequence[str], steps: int) -> None:
    note = (
        "The left-over is the largest `abs(run.energy.error)` of a run. The energy in play is the "
        "largest of kinetic energy, work and losses. `pyramid_210` only stands, so all that is in "
        "play there is its settling."
    )
    header = ["scene", "seconds", "in play, J", "left over, J", "share"]
    print_table("Ledger", note, header, (_row(name, steps) for name in names))
