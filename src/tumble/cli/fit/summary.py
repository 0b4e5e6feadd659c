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
from tumble.lab.fitting.result import SceneFit
from tumble.lab.fitting.wording import bracketed, counted, skipped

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
_HEADLINES = "angular_frequency", "acceleration", "restitution", "mass_ratio"
_COLUMNS = (
    *("file", "track", *_FACTS, "rivals"),
    *(f"rms_{law}" for law in LAWS),
    *(f"{column}{end}" for column in _ESTIMATES for end in ("", "_low", "_high")),
    *("reason", "notes", "error", "figure", "overlay", "experiment"),
)


def summarise(outcomes: Sequence[Outcome], folder: Path, files: Sequence[str]) -> dict[str, Any]:
    tracks = [
        _identity(outcome) | (outcome.fit.to_dict() if outcome.fit else {}) for outcome in outcomes
    ]
    return {"tracks": tracks, "folder": str(folder), "files": list(files)}


def write_table(outcomes: Sequence[Outcome], path: Path) -> None:
    """The values of experiments come last, and only those that some row has."""
    rows = [_identity(one) | (_numbers(one.fit) if one.fit else {}) for one in outcomes]
    columns = list(dict.fromkeys([*_COLUMNS, *(column for row in rows for column in row)]))
    cells = [[_encodable(row.get(column)) for column in columns] for row in rows]
    export.write_table(pd.DataFrame(cells, columns=columns), path)


def print_summary(outcomes: Sequence[Outcome], folder: Path) -> None:
    """The whole report for one track, and a row each for several."""
    figures = counted(sum(outcome.figure is not None for outcome in outcomes), "figure")
    videos = sum(outcome.overlay is not None for outcome in outcomes)
    figures += f", {counted(videos, 'video')}" * bool(videos)
    wrote = f"Wrote {figures} and {TABLE} in {folder}"
    if len(outcomes) == 1:
        show(str(outcomes[0].fit), wrote)
        return
    table = Table(
        Column("track", overflow="fold"),
        Column("best", overflow="fold"),
        Column("RMS (m)", justify="right", no_wrap=True),
        Column("result (95 % interval)", overflow="fold"),
        box=None,
        pad_edge=False,
    )
    if any(
        isinstance(one.fit, Fit) and with_interval(one.fit["vacuum"], "gravity") for one in outcomes
    ):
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
        "overlay": outcome.overlay,
    }


def _numbers(fit: Fit | SceneFit) -> dict[str, Any]:
    facts = fit.to_dict()
    row = {name: facts.get(name) for name in (*_FACTS, "experiment", "reason")}
    row["notes"] = " ".join(fit.notes)
    if isinstance(fit, SceneFit):
        row["rms"] = fit.rms
        for name, (low, high) in () if fit.reason else fit.intervals.items():
            row |= {name: fit.values[name], f"{name}_low": low, f"{name}_high": high}
        return row
    row |= {"rivals": " ".join(fit.rivals)} | {f"rms_{law}": fit[law].rms for law in LAWS}
    if fit.best is None:  # its numbers would pass for measurements in a column of others
        return row | {"bounces": None}
    for column, (law, quantity) in _ESTIMATES.items():
        row[column], interval = fit[law or fit.best].estimate(quantity)
        row[f"{column}_low"], row[f"{column}_high"] = interval or (None, None)
    return row


def _encodable(value: object) -> object:
    """A file's name need not be text."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _cells(fit: Fit | SceneFit | None) -> list[str]:
    if fit is None or fit.reason:
        return ["error" if fit is None else "none"]
    if isinstance(fit, SceneFit):
        results = [
            f"{name} = {bracketed(fit.values[name], fit.intervals[name])} {fit.units[name]}".strip()
            for name in _HEADLINES
            if name in fit.values
        ]
        return [fit.experiment, f"{fit.rms:.3g}", "\n".join(results)]
    model = fit[fit.best]
    drag = ""
    if fit.best in COEFFICIENTS:
        symbol, unit = COEFFICIENTS[fit.best]
        drag = f"{symbol} = {with_interval(model, 'coefficient')} {unit}"
    best = model.name + ("?" if fit.rivals else "")
    return [best, f"{model.rms:.3g}", drag, with_interval(model, "gravity")]


def _remarks(fit: Fit | SceneFit) -> list[str]:
    if fit.reason:
        return [fit.reason]
    if isinstance(fit, SceneFit):
        return list(fit.notes)
    remarks = [f"{skipped(fit.track).capitalize()}."] * bool(fit.track.skipped)
    if fit.rivals:
        remarks.append(f"The data cannot tell {fit.best} from {' or '.join(fit.rivals)} drag.")
    if fit.bounces:
        remarks.append(f"Restitution {with_interval(fit[fit.best], 'restitution')}.")
    return [*remarks, *fit.notes]
