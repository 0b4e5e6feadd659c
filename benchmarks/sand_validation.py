"""The Laws of sand table and its figure: each experiment beside the published value."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from benchmarks import sand_laws as laws
from benchmarks.report import figure, print_table
from benchmarks.sand_rigs import DIAMETER
from tumble.draw.theme import ACCENTS, CAPTION

FIGURE = Path(__file__).parents[1] / "docs" / "media" / "sand-laws.png"

Rows = Iterator[list[str]]


def _row(what: str, published: str, ours: str, limit: str, met: object) -> list[str]:
    return [what, published, ours, limit, "yes" if met else "**no**"]


def _heap(ax: Axes) -> Rows:
    # The last avalanche leaves one heap a few degrees steeper or flatter than the next.
    angles = []
    for rolling, color in zip((0, 0.1, 0.3, 0.5), ACCENTS, strict=False):
        heaps = [laws.heap(rolling, seed=seed) for seed in range(4)]
        angles.append(np.mean([heap.angle_deg for heap in heaps]))
        label = f"{rolling}: {angles[-1]:.0f}°"
        ax.plot(*heaps[0].surface.T / DIAMETER, color=color, label=label)
    ax.set(title="Poured heaps", xlabel="x / d", ylabel="y / d", ylim=(0, None))
    ax.legend(title="rolling", frameon=False)
    usual = angles[2]
    yield _row(
        "angle of a heap, mean of 4 pourings",
        "dry sand, about 34°",
        f"{usual:.1f}°",
        "31° to 38°",
        31 <= usual <= 38,
    )
    yield _row(
        "the same at `rolling` 0, 0.1, 0.3, 0.5",
        "free discs, under 20°",
        ", ".join(f"{angle:.1f}°" for angle in angles),
        "rises",
        (np.diff(angles) > 0).all(),
    )


def _beverloo(ax: Axes) -> Rows:
    flow = laws.beverloo()
    slots = np.linspace(6, 22)
    _compare(ax, (slots, laws.published_flow(slots)), (flow.slots, flow.rate), "published")
    ax.set(title="Flow through a slot", xlabel="D / d", ylabel="grain area a second, m²/s")
    power, c, change = flow.exponent, flow.coefficient, 100 * flow.unsteadiness
    law = f"flow through a slot, C·√g·(D \N{MINUS SIGN} {laws.BEVERLOO_K} d)ⁿ: n"
    yield _row(law, "1.5", f"{power:.2f}", "1.35 to 1.65", 1.35 <= power <= 1.65)
    yield _row("its C", f"{laws.BEVERLOO_C}", f"{c:.2f}", "1.0 to 1.4", 1 <= c <= 1.4)
    yield _row("its change as the level falls", "none", f"{change:.1f} %", "10 %", change <= 10)


def _janssen(ax: Axes) -> Rows:
    counts = [250, 500, 1000, 2000, 3000]
    # Arches differ from one filling to the next, and the load with them.
    loads = [float(np.mean([laws.janssen(count, seed=s) for s in range(4)])) for count in counts]
    _compare(ax, ([0, 3000], [0, 3000]), (counts, loads), "a liquid")
    ax.set(title="Load on a silo's floor", xlabel="grains in it", ylabel="grains' weights")
    rise = 100 * (loads[-1] / loads[-2] - 1)
    yield _row(
        "floor load in a silo 20 d wide, from 2,000 grains to 3,000, mean of 4 fillings",
        "saturates",
        f"{figure(loads[-2])} to {figure(loads[-1])} grains' weight, {rise:+.1f} %",
        "rises under 15 %",
        rise < 15,
    )


def _run_out(ax: Axes) -> Rows:
    run = laws.run_out()
    aspects = np.linspace(0, 8.5, 200)
    _compare(
        ax, (aspects, laws.published_run_out(aspects)), (run.aspects, run.spreads), "published"
    )
    ax.set(title="Run-out of a column", xlabel="height / half-width", ylabel="advance / half-width")
    low, high = run.shares.min(), run.shares.max()
    yield _row(
        "run-out of a column of aspect a, from 1 to 8",
        "2.5·a below a = 2, then 3.25·a^0.7",
        f"{low:.2f} to {high:.2f} of that",
        "0.5 to 1.1",
        low >= 0.5 and high <= 1.1,
    )
    yield ["its exponent above a = 2", "0.7", f"{run.tall_exponent:.2f}", "none", ""]


def _stillness(ax: Axes) -> Rows:
    speeds = 1000 * laws.stillness()
    ax.semilogy(0.5 * np.arange(1, len(speeds) + 1), speeds, "o-", color=ACCENTS[0], markersize=3)
    ax.axhline(0.1, color=CAPTION, linestyle="--", label="limit")
    ax.set(title="A bed comes to rest", xlabel="time, s", ylabel="RMS speed, mm/s")
    ax.legend(frameon=False)
    last = speeds[-1]
    what = "RMS speed in a bed after 10 s, sleep off"
    yield _row(what, "still", f"{figure(last)} mm/s", "0.1 mm/s", last < 0.1)


def _compare(
    ax: Axes, reference: tuple[ArrayLike, ArrayLike], ours: tuple[ArrayLike, ArrayLike], label: str
) -> None:
    ax.plot(*reference, "--", color=CAPTION, label=label)
    ax.plot(*ours, "o", color=ACCENTS[0], label="tumble")
    ax.legend(frameon=False)


LAWS: dict[str, Callable[[Axes], Rows]] = {
    "heap": _heap,
    "beverloo": _beverloo,
    "janssen": _janssen,
    "run_out": _run_out,
    "stillness": _stillness,
}


def report(names: Sequence[str]) -> None:
    """Print the table. A run of every law also redraws the figure."""
    page = Figure(figsize=(11, 6.4), layout="constrained")
    panels = page.subplot_mosaic(
        [["heap", "heap", "beverloo"], ["janssen", "run_out", "stillness"]]
    )
    for ax in panels.values():
        ax.spines[["top", "right"]].set_visible(False)
    note = (
        "Grains of mean diameter d = 10 mm and friction 0.5, in vacuum, one run a point unless it "
        "says more. The slot and the column use `rolling=0`, like the simulations of discs that "
        "their laws come from. Published values are as commonly quoted. The silo's floor load "
        "depends on the grains' stiffness following their load: a new fill starts stiff, and as it "
        "softens it settles on the walls. At a fixed stiffness the load levels off later, and is "
        "about two and a half times as high."
    )
    header = ["law", "published", "tumble", "limit", "met"]
    rows = (row for name in names for row in LAWS[name](panels[name]))
    print_table("Laws of sand", note, header, rows)
    if set(names) == set(LAWS):
        page.savefig(FIGURE, dpi=90)
        print(f"\n![The five experiments](media/{FIGURE.name})")
