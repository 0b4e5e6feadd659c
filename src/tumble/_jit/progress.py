"""How far a long compile has come, on standard error."""

import sys
from contextlib import ExitStack
from threading import Lock
from typing import Any

_LINES = 5


class Progress(ExitStack):
    """Silent until it is shown. Then it is a bar on a terminal, and a few lines anywhere else."""

    def __init__(self, total: int) -> None:
        super().__init__()
        self.is_shown, self._total, self._lock = False, total, Lock()
        self._done: set[int] = set()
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
            self._bar.add_task("", total=self._total, completed=len(self._done))
            self.enter_context(self._bar)

    def finish(self, job: int) -> None:
        """From any thread. A job counts once."""
        with self._lock:
            if job in self._done:
                return
            self._done.add(job)
            done = len(self._done)
            if self._bar:
                self._bar.advance(*self._bar.task_ids)
            elif self.is_shown and done * _LINES % self._total < _LINES:
                print(f"tumble: {done / self._total:.0%} compiled", file=sys.stderr, flush=True)
