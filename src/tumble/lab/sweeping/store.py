"""Where the parts of a sweep are kept: in memory, or in a folder that knows whose they are."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
from filelock import FileLock, Timeout
from pyarrow import parquet

from tumble._files import atomic_write
from tumble.errors import InputError
from tumble.lab.sweeping.chunk import ERROR
from tumble.lab.sweeping.identity import Identity
from tumble.lab.sweeping.plan import Plan

PART_ROWS = 2**16

# Readers of Parquet folders pass over names that start with "_" or ".".
MANIFEST = "_sweep.json"
_LOCK = ".sweep.lock"
_PARTS = f"part-{'[0-9]' * 8}.parquet"
_TEMPORARY = ".tumble-*"
_FORMAT = "tumble sweep 1"


class Store:
    """Parts in memory."""

    def __init__(self) -> None:
        self._tables: dict[int, pa.Table] = {}

    def saved(self) -> list[int]:
        return sorted(self._tables)

    def read(self, index: int) -> pa.Table:
        return self._tables[index]

    def write(self, index: int, table: pa.Table) -> None:
        self._tables[index] = table

    def check_outputs(self, kept: list[str], new: list[str]) -> None:
        """Refuse new rows that do not belong with the kept ones."""


class Folder(Store):
    def __init__(self, path: Path, plan: Plan, function: str, keep_finished: bool) -> None:
        self._path, self._plan = path, plan
        self._manifest = {
            "format": _FORMAT,
            "rows": plan.count,
            "inputs": plan.names,
            "grid": Identity(plan.factors).digest,
            "function": function,
        }
        self._found = read_manifest(path, "Choose another folder")
        self._mended = bool(self._found) and self._found.get("function") != function
        if self._found:
            self._check_same_sweep(keep_finished)

    def saved(self) -> list[int]:
        return sorted(int(part.stem[5:]) for part in self._path.glob(_PARTS))

    def read(self, index: int) -> pa.Table:
        path, inputs = self._part(index), self._plan.names
        with suppress(OSError, pa.ArrowException), parquet.ParquetFile(path) as file:
            table = file.read(use_threads=False)
            names = [*table.column_names[: len(inputs)], table.column_names[-1]]
            rows = min(PART_ROWS, self._plan.count - index * PART_ROWS)
            if names == [*inputs, ERROR] and table.num_rows == rows:
                return table
        raise InputError(f"{path} is damaged. Delete it, and its rows will be run again.")

    def write(self, index: int, table: pa.Table) -> None:
        self.sign()
        with atomic_write(self._part(index)) as temporary:
            parquet.write_table(table, temporary, use_dictionary=[*self._plan.names, ERROR])

    def check_outputs(self, kept: list[str], new: list[str]) -> None:
        if self._mended and set(kept) != set(new):
            raise InputError(
                f"The finished rows in {self._path} have {', '.join(kept)}, and the function now "
                f"returns {', '.join(new)}. Return the same outputs, or choose another folder."
            )

    def sign(self) -> None:
        """From now on the folder belongs to this grid and this function."""
        if self._found != self._manifest:
            with atomic_write(self._path / MANIFEST) as temporary:
                temporary.write_text(json.dumps(self._manifest, indent=1) + "\n")
            self._found = self._manifest

    def _part(self, index: int) -> Path:
        return self._path / f"part-{index:08}.parquet"

    def _check_same_sweep(self, keep_finished: bool) -> None:
        found = self._found
        if found.get("grid") != self._manifest["grid"]:
            raise InputError(
                f"{self._path} holds a sweep over a different grid: {found['rows']:,} rows of "
                f"{', '.join(found['inputs'])}. Choose another folder, or delete it."
            )
        if self._mended and not keep_finished:
            raise InputError(
                f"{self._path} holds a sweep of a different function or scene, or of one that used "
                "other values. Choose another folder, or delete it. If its finished rows are still "
                "right, keep them with keep_finished=True (--keep-finished)."
            )


def read_manifest(folder: Path, remedy: str) -> dict[str, Any]:
    """Empty if the folder is not a sweep's."""
    path = folder / MANIFEST
    if not path.exists():
        return {}
    with suppress(OSError, ValueError):
        match found := json.loads(path.read_bytes()):
            case {"format": version, "rows": int(), "inputs": list(names)} if version == _FORMAT:
                return found | {"inputs": list(map(str, names))}
    raise InputError(f"{path} is damaged, or from a later version of tumble. {remedy}.")


@contextmanager
def open_folder(path: Path, plan: Plan, function: str, keep_finished: bool) -> Iterator[Folder]:
    """Hold the folder against other sweeps. `function` is the digest of what fills it."""
    lock = FileLock(path / _LOCK, timeout=0)
    try:
        _check_usable(path, plan)
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another sweep is writing to {path}. Wait for it, or stop it.") from None
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"Cannot write to {path}: {reason}. Choose another folder.") from error
    try:
        folder = Folder(path, plan, function, keep_finished)
        for leftover in path.glob(_TEMPORARY):  # of a kill in the middle of a write
            if leftover.is_file():
                leftover.unlink()
        yield folder
        folder.sign()
    finally:
        lock.release()


def remove_folder(path: Path) -> None:
    """Remove a sweep's own files, and the folder unless it holds anything else."""
    with suppress(OSError):  # or another program has one open
        for file in (*path.glob(_PARTS), path / MANIFEST, path / _LOCK):
            file.unlink(missing_ok=True)
        path.rmdir()


def _check_usable(path: Path, plan: Plan) -> None:
    if (path / MANIFEST).exists():
        return
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, and a sweep saves to a folder. Choose another name.")
    if strangers := [one.name for one in path.glob("*") if not one.name.startswith(".")]:
        raise InputError(
            f"{path} holds {strangers[0]!r}, and is not a sweep's folder. Choose a new folder."
        )
    existing = next(one for one in (path, *path.absolute().parents) if one.exists())
    if 8 * plan.count > (free := shutil.disk_usage(existing).free):  # for one output alone
        raise InputError(
            f"{plan.count:,} rows will not fit in the {free / 1e9:,.1f} GB free for {path}. "
            "Use a coarser grid, or a sample of its ranges."
        )
