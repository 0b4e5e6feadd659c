"""Reading tracks from the exports of video trackers and spreadsheets."""

from pathlib import Path

import numpy as np

from tumble._checks import show
from tumble._files import FilePath, as_path
from tumble.errors import InputError, NotFoundError
from tumble.lab.reading.calibration import Calibration, metres_per_unit, seconds
from tumble.lab.reading.choice import Columns, parse_choices
from tumble.lab.reading.columns import Subject
from tumble.lab.reading.inventory import Found, find_runs
from tumble.lab.reading.rows import Row
from tumble.lab.reading.runs import FEWEST_SAMPLES, Run
from tumble.lab.reading.table import Table
from tumble.lab.track import Track


def read_track(
    path: FilePath,
    *,
    columns: Columns | None = None,
    fps: float | None = None,
    scale: float | None = None,
    y_down: bool = False,
    decimal: str | None = None,
    run: int | str | None = None,
) -> Track:
    """Read one track from a text or .xlsx file. Units that are not stated are SI.

    Args:
        columns: What the columns hold, where the header does not say: all of them in order, as
            in "t,x,y", or a mapping from "time", "frame", "x" and "y" to names or indices from 0.
        fps: Frames per second, for a file with frame numbers or with no time at all.
        scale: Metres per unit of the file. It overrides the unit that the file states.
        y_down: Whether the file's y points down.
        decimal: "." or ",", for a file that leaves open what 1,234 means.
        run: Which of several runs or objects: its name, or its number counting from 1.
    """
    source, calibration = as_path(path), Calibration.checked(fps, scale, y_down)
    found = _find(source, columns, decimal)
    if run is None:
        # A fault in the file comes before a choice among runs that it may have made up.
        tracks = [_track(each, source, calibration) for each in found]
        if len(tracks) == 1:
            return tracks[0]
    names = [each.name for each in found]
    for order, each in enumerate(found, 1):
        if run.strip().casefold() == each.name.casefold() if isinstance(run, str) else run == order:
            return _track(each, source, calibration)
    listed = ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
    remedy = f"Pass run= with a name ({listed}) or a number from 1 to {len(names)}"
    if run is None:
        raise InputError(f"{source} holds {len(names)} runs. {remedy}, or use read_tracks.")
    raise NotFoundError(f"{source} has no run {show(run)}. {remedy}.")


def read_tracks(
    path: FilePath,
    *,
    columns: Columns | None = None,
    fps: float | None = None,
    scale: float | None = None,
    y_down: bool = False,
    decimal: str | None = None,
) -> list[Track]:
    """Read every run, object and sheet of a file, in order. The options are `read_track`'s."""
    return read_calibrated(as_path(path), Calibration.checked(fps, scale, y_down), columns, decimal)


def read_calibrated(
    source: Path, calibration: Calibration, columns: Columns | None, decimal: str | None
) -> list[Track]:
    return [_track(each, source, calibration) for each in _find(source, columns, decimal)]


def _find(source: Path, columns: Columns | None, decimal: str | None) -> list[Found]:
    return [
        found._replace(name=f"{found.name} {number}") if number else found
        for number, choice in parse_choices(columns).items()
        for found in find_runs(source, choice, decimal)
    ]


def _track(found: Found, source: Path, calibration: Calibration) -> Track:
    if isinstance(found.samples, InputError):
        raise found.samples
    table, (subject, run) = found.table, found.samples
    factors = metres_per_unit(table, subject, calibration)
    position = np.column_stack([table.numbers(axis, run.rows) for axis in subject.axes])
    _check_order(table, subject, run)
    complete = ~np.isnan(position).any(axis=1) & ~np.isnan(run.clock)
    count = int(complete.sum())
    skipped = _count_samples(subject, run.rows) - count
    if count < FEWEST_SAMPLES:
        raise _too_few(table, subject, run, count, skipped)
    table.refuse_totals(np.column_stack([run.clock, position]), run.rows)
    time = seconds(table, subject, run.clock[complete], calibration.fps)
    position = position[complete] * factors
    if calibration.y_down:
        position[:, -1] = 0 - position[:, -1]  # plain negation would print -0
    points = position[:, 0] if subject.x is None else position
    return Track(time, points, found.name, source, skipped)


def _check_order(table: Table, subject: Subject, run: Run) -> None:
    if subject.clock is None:
        return
    timed = np.flatnonzero(~np.isnan(run.clock))
    late = np.flatnonzero(np.diff(run.clock[timed]) <= 0)
    if not late.size:
        return
    before, after = timed[late[0]], timed[late[0] + 1]
    earlier = f"{run.clock[before]:.12g} in row {run.rows[before].number}"
    problem = (
        f"repeats {earlier}. Delete one of the rows, or export the times with more digits."
        if run.clock[after] == run.clock[before]
        else f"runs backwards, to {run.clock[after]:.12g} from {earlier}. "
        "Correct it, or repeat the header above this row if a new run starts here."
    )
    place = table.column_name(subject.clock)
    raise table.error(run.rows[after].number, f"the time in {place} {problem}")


def _count_samples(subject: Subject, rows: list[Row]) -> int:
    """Rows below this object's last cell belong to a longer neighbour, and are not its samples."""
    written = [
        i for i, row in enumerate(rows) if any(row[column] != "" for column in subject.columns)
    ]
    return written[-1] - written[0] + 1 if written else 0


def _too_few(table: Table, subject: Subject, run: Run, count: int, blank: int) -> InputError:
    rows, problem = run.rows, f"{count} complete sample{'s' * (count != 1)}"
    name = f" {show(run.name)}" if run.name else ""  # a stray label, or a total, makes a run
    if blank:
        problem += f", beside {blank} with blank cells"
    for column in subject.columns:
        if all(row[column] == "" for row in rows):
            problem += f"; {table.column_name(column)} is empty"
    return table.error(
        rows[0].number if rows else table.header_row,
        f"the run{name} that starts here has {problem}. A track needs at least {FEWEST_SAMPLES}.",
    )
