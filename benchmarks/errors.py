"""Tables of cases with an exact answer: each engine's error, beside tumble's limit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from benchmarks.engines import load_engine
from benchmarks.report import figure, print_table
from benchmarks.scene import Engine


def show_share(error: float) -> str:
    return f"{figure(100 * error)} %" if error >= 1e-4 else f"{error:.1g}"


def show_length(error: float) -> str:
    return f"{figure(1000 * error)} mm" if error >= 1e-5 else f"{error:.1g} m"


@dataclass(frozen=True)
class Case:
    what: str
    error: str
    measure: Callable[[Engine], float]
    limit: float
    """The most that tumble's error may be."""
    show: Callable[[float], str] = show_share


def print_errors(title: str, cases: Sequence[Case], engines: Sequence[str]) -> None:
    note = "Each figure is 0 in ideal physics. Default settings, g = 9.81, steps of 1/60 s."
    print_table(title, note, ["case", "error", *engines, "tumble's limit"], _rows(cases, engines))


def _rows(cases: Sequence[Case], engines: Sequence[str]) -> Iterator[list[str]]:
    for case in cases:
        errors = {engine: case.measure(load_engine(engine)) for engine in engines}
        verdict = "" if errors.get("tumble", 0) <= case.limit else " **missed**"
        cells = map(case.show, errors.values())
        yield [case.what, case.error, *cells, case.show(case.limit) + verdict]
