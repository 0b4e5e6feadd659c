"""Progress bars and results on the terminal. No text is ever read as markup."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn


def show(*parts: RenderableType) -> None:
    """Print results. Lines of text are not wrapped, so that a path can be copied."""
    console = Console(markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        for part in parts:
            console.print(part, soft_wrap=isinstance(part, str))
    # A pipe on Windows has a narrow encoding, and a title may hold any character.
    encoding = console.encoding
    sys.stdout.write(captured.get().encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[float, float], None]]:
    """Yield `report(done, total)`. The bar is on standard error, and only if that is a terminal."""
    console = Console(stderr=True, markup=False)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
