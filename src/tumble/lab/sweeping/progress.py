"""What a sweep tells its user: a bar while it runs, and a summary at the end."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from tumble.lab.sweeping.results import Results

_NOTEBOOK_SECONDS = 0.5


@dataclass(frozen=True)
class Summary:
    rows: int
    computed: int
    """Finished in this run."""
    kept: int
    """Finished in earlier runs."""
    failed: int
    first_failure: str | None
    """Its inputs and its error."""
    seconds: float

    def __str__(self) -> str:
        counts = {"computed": self.computed, "kept from before": self.kept, "failed": self.failed}
        listed = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        line = f"{self.rows:,} row{'s' * (self.rows != 1)} in {self.seconds:.1f} s: {listed}."
        return f"{line}\nThe first to fail was {self.first_failure}" if self.failed else line


def summarise(results: Results, seconds: float) -> Summary:
    failure = None
    if results.first_failure:
        row, error = results.first_failure
        inputs = ", ".join(f"{name}={value!r}" for name, value in results.plan.row(row).items())
        failure = f"row {row} ({inputs}): {error}"
    counts = results.plan.count, results.computed, results.kept, results.failed
    return Summary(*counts, failure, seconds)


@contextmanager
def progress_bar(results: Results, wanted: bool) -> Iterator[Callable[[], None]]:
    """Yield `update()`. The bar shows on standard error if that is a terminal, or in a notebook."""
    console = Console(stderr=True)
    bar = Progress(
        BarColumn(),
        TextColumn("{task.completed:,} of {task.total:,} rows{task.description}"),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (wanted and console.is_terminal) or console.is_jupyter,
    )
    task = bar.add_task("", total=results.plan.count, completed=results.kept)
    redraw = _in_notebook(bar) if wanted and console.is_jupyter else lambda last: None

    def update(last: bool = False) -> None:
        failed = f", {results.failed:,} failed" if results.failed else ""
        tried = results.kept + results.computed + results.failed
        bar.update(task, completed=tried, description=failed)
        redraw(last)

    with bar:
        yield update
        update(last=True)


def _in_notebook(bar: Progress) -> Callable[[bool], None]:
    """Rich's own display there needs ipywidgets."""
    from IPython.display import display

    handle, drawn_at = display(bar.make_tasks_table(bar.tasks), display_id=True), time.monotonic()

    def redraw(last: bool) -> None:
        nonlocal drawn_at
        if last or time.monotonic() > drawn_at + _NOTEBOOK_SECONDS:
            handle.update(bar.make_tasks_table(bar.tasks))
            drawn_at = time.monotonic()

    return redraw
