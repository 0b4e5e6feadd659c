"""How far a long compile has come, on standard error."""

import sys
from contextlib import ExitStack
from typing import Any

_LINES = 5


class Progress(ExitStack):
    """Silent until it is shown. Then it is a bar on a terminal, and a few lines anywhere else."""

    def __init__(self, total: int) -> None:
        super().__init__()
        self.is_shown, self._done, self._total = False, 0, total
        self._bar: Any = None

    def show(self) -> None:
        from rich import progress
        from rich.console import Console

        self.is_shown, console = True, Console(stderr=True)
        if console.is_terminal and not console.is_jupyter:
            columns = progress.BarColumn(), progress.TaskProgressColumn()
            self._bar = progress.Progress(
                *columns,
                progress.TimeElapsedColumn(),
                console=console,
                transient=True,
                redirect_stdout=False,
                refresh_per_second=2,
            )
            self._bar.add_task("", total=self._total, completed=self._done)
            self.enter_context(self._bar)

    def advance(self) -> None:
        self._done += 1
        if self._bar:
            self._bar.advance(*self._bar.task_ids)
        elif self.is_shown and self._done * _LINES % self._total < _LINES:
            print(f"tumble: {self._done / self._total:.0%} compiled", file=sys.stderr, flush=True)
