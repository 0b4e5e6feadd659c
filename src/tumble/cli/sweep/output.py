"""Where `tumble sweep` puts its rows: a folder, or a file by way of a folder beside it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

import pyarrow as pa
import typer

from tumble._files import as_path, atomic_write
from tumble.cli.terminal import progress_bar, show
from tumble.errors import InputError
from tumble.lab.export import check_table_path, write_parts
from tumble.lab.sweeping.chunk import ERROR
from tumble.lab.sweeping.progress import Summary
from tumble.lab.sweeping.results import Results
from tumble.lab.sweeping.store import MANIFEST, remove_folder

_SHOWN_ROWS = 5


class Output:
    def __init__(self, out: str, overwrite: bool) -> None:
        self.path, self._overwrite = as_path(out), overwrite
        self._is_file = bool(self.path.suffix) and not out.endswith(("/", os.sep))
        self._is_file &= not (self.path / MANIFEST).exists()
        self.folder = self.path.with_name(f"{self.path.name}.parts") if self._is_file else self.path
        self._receipt = self.folder / ".written.sha256"

    def check(self, rows: int, columns: int) -> None:
        if self._is_file:
            check_table_path(self.path, rows, columns)
            self._refuse_to_replace()

    @contextmanager
    def resumable(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            if (self.folder / MANIFEST).exists():
                hint = f"The finished rows are in {self.folder}. The same command resumes."
                typer.echo(hint, err=True)
            raise

    def write(self, results: Results) -> None:
        if not self._is_file:
            return
        self._refuse_to_replace()  # again, as a sweep can be long
        parts = results.tables()
        first = next(parts)
        with progress_bar(f"Writing {self.path}"):
            write_parts(chain([first], parts), first.schema, self.path)
        if results.failed:  # the next try may replace this file, unless it has been edited
            with atomic_write(self._receipt) as temporary:
                temporary.write_bytes(self._digest())

    def tidy(self, summary: Summary) -> None:
        if self._is_file and not summary.failed:
            self._receipt.unlink(missing_ok=True)
            remove_folder(self.folder)

    def print_summary(self, start: pa.Table, summary: Summary) -> None:
        rows = start[:_SHOWN_ROWS].drop_columns(ERROR).to_pandas()
        table = rows.to_string(index=False, na_rep="", float_format="{:.6g}".format)
        table += "\n..." * (summary.rows > _SHOWN_ROWS)
        again = " The same command tries the failed rows again." * bool(summary.failed)
        show(table, str(summary), f"Wrote {self.path}.{again}")

    def _refuse_to_replace(self) -> None:
        if self.path.is_dir():
            raise InputError(f"{self.path} is a folder. Choose another name with --out.")
        if not self.path.exists() or self._overwrite:
            return
        if not (self._receipt.exists() and self._receipt.read_bytes() == self._digest()):
            raise InputError(f"{self.path} exists. Choose another with --out, or add --overwrite.")

    def _digest(self) -> bytes:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest().encode()
