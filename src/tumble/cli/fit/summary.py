"""What `tumble fit` reports: the same outcomes as JSON, as CSV and for people."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from rich.table import Column, Table

from tumble.cli.terminal import show
from tumble.lab import export
from tumble.lab.fitting.batch import Outcome
from tumble.lab.fitting.drag.motion import LAWS
from tumble.lab.fitting.drag.report import COEFFICIENTS, with_interval
from tumble.lab.fitting.drag.result import Fit
from tumble.lab.fitting.wording import counted

TABLE = "summary.csv"

_FACTS = ("samples", "skipped", "bounces", "mass", "best")
_ESTIMATES = {  # column: (law, or None for the best; quantity)
    "b": ("linear", "coefficient"),
    "c": ("quadratic", "coefficient"),
    "cd": ("quadratic", "cd"),
    "terminal_speed": (None, "terminal_speed"),
    "restitution": (None, "restitution"),
    "gravity": (None, "gravity"),
}
_COLUMNS = (
    *("file", "track", *_FACTS, "rivals"),
    *(f"rms_{law}" for law in LAWS),
    *(f"{column}{end}" for column in _ESTIMATES for end in ("", "_low", "_high")),
    *("reason", "notes", "error", "figure"),
)


def summarise(outcomes: Sequence[Outcome], folder: Path, files: Sequence[str]) -> dict[str, Any]:
    tracks = [
        _identity(outcome) | (outcome.fit.to_dict() if outcome.fit else {}) for outcome in outcomes
    ]
    return {"tracks": tracks, "folder": str(folder), "files": list(files)}


def write_table(outcomes: Sequence[Outcome], path: Path) -> None:
    rows = [_identity(one) | (_numbers(one.fit) if one.fit else {}) for one in outcomes]
    cells = [[_encodable(row.get(column)) for column in _COLUMNS] for row in rows]
    export.write_table(pd.DataFrame(cells, columns=_COLUMNS), path)


def print_summary(outcomes: Sequence[Outcome], folder: Path) -> None:
    """The whole report for one track, and a row each for several."""
    figures = counted(sum(outcome.figure is not None for outcome in outcomes), "figure")
    wrote = f"Wrote {figures} and {TABLE} in {folder}"
    if len(outcomes) == 1:
        show(str(outcomes[0].fit), wrote)
        return
    table = Table(
        Column("track", overflow="fold"),
        Column("best", overflow="fold"),
        Column("RMS (m)", justify="right", no_wrap=True),
        Column("drag (95 % interval)", overflow="fold"),
        box=None,
        pad_edge=False,
    )
    if any(one.fit and with_interval(one.fit["vacuum"], "gravity") for one in outcomes):
        table.add_column("g (m/s²)", overflow="fold")
    remarks = []
    for outcome, label in zip(outcomes, _labels(outcomes), strict=True):
        table.add_row(label, *_cells(outcome.fit)[: len(table.columns) - 1])
        if outcome.fit:
            remarks += [f"{label}: {remark}" for remark in _remarks(outcome.fit)]
    show(table, *remarks, wrote)


def _labels(outcomes: Sequence[Outcome]) -> list[str]:
    """A name such as "Drop 1" does not say whose track it is, so its file goes with it."""
    names = Counter(outcome.name for outcome in outcomes)
    is_one_file = len({outcome.path for outcome in outcomes}) == 1

    def label(path: Path, name: str) -> str:
        if names[name] > 1:
            return f"{path}: {name}"
        return name if is_one_file or name.startswith(path.stem) else f"{path.name}: {name}"

    return [label(outcome.path, outcome.name) for outcome in outcomes]


def _identity(outcome: Outcome) -> dict[str, Any]:
    return {
        "file": str(outcome.path),
        "track": outcome.name,
        "error": outcome.error,
        "figure": outcome.figure,
    }


def _numbers(fit: Fit) -> dict[str, Any]:
    facts = fit.to_dict()
    row = {name: facts[name] for name in (*_FACTS, "reason")}
    row |= {"rivals": " ".join(fit.rivals), "notes": " ".join(fit.notes)}
    row |= {f"rms_{law}": fit[law].rms for law in LAWS}
    if fit.best is None:  # its numbers would pass for measurements in a column of others
        return row | {"bounces": None}
    for column, (law, quantity) in _ESTIMATES.items():
        row[column], interval = fit[law or fit.best].estimate(quantity)
        row[f"{column}_low"], row[f"{column}_high"] = interval or (None, None)
    return row


def _encodable(value: object) -> object:
    """A file's name need not be text."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _cells(fit: Fit | None) -> list[str]:
    if fit is None or fit.best is None:
        return ["error" if fit is None else "none"]
    model = fit[fit.best]
    drag = ""
    if fit.best in COEFFICIENTS:
        symbol, unit = COEFFICIENTS[fit.best]
        drag = f"{symbol} = {with_interval(model, 'coefficient')} {unit}"
    best = fit.best + ("?" if fit.rivals else "")
    return [best, f"{model.rms:.3g}", drag, with_interval(model, "gravity")]


def _remarks(fit: Fit) -> list[str]:
    if fit.reason:
        return [fit.reason]
    remarks = [f"{counted(fit.track.skipped, 'blank sample')} skipped."] * bool(fit.track.skipped)
    if fit.rivals:
        remarks.append(f"The data cannot tell {fit.best} from {' or '.join(fit.rivals)} drag.")
    if fit.bounces:
        remarks.append(f"Restitution {with_interval(fit[fit.best], 'restitution')}.")
    return [*remarks, *fit.notes]
