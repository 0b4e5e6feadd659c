"""An output folder in which only tumble's own, unedited files are ever replaced."""

import hashlib
import json
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tumble.errors import InputError

LEDGER = ".tumble-files.json"
"""Holds the SHA-256 of each file that tumble wrote in its folder."""

_FORMAT = "tumble files 1"
_REMEDY = "Move it away, or choose another folder with --out."


@contextmanager
def output_folder(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Yield a place to write the files `names`, which move to `folder` if the block succeeds.

    A folder that cannot take them is refused before the block starts.
    """
    created: list[Path] = []
    try:
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"{folder} is not a folder. {_REMEDY}")
        _refuse_foreign_files(folder, names)
        created = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        with (
            _handling(signal.SIGTERM, signal.default_int_handler),  # so that `kill` tidies up too
            TemporaryDirectory(prefix=".tumble-", dir=folder) as staging,
        ):
            yield Path(staging)
            _move_in(Path(staging), folder, names)
    except OSError as error:
        raise InputError(
            f"cannot write to {folder}: {error.strerror or error}. Choose another with --out."
        ) from error
    finally:
        for path in created:
            with suppress(OSError):  # rmdir takes only an empty folder, as after a failure
                path.rmdir()


def _move_in(staging: Path, folder: Path, names: Sequence[str]) -> None:
    digests = _read_ledger(folder) | {name: _digest(staging / name) for name in names}
    (staging / LEDGER).write_text(json.dumps({"format": _FORMAT, "sha256": digests}, indent=1))
    _refuse_foreign_files(folder, names)  # again, as a run can be long
    # Stopping between two renames would leave the files of two runs mixed.
    with _handling(signal.SIGINT, signal.SIG_IGN), _handling(signal.SIGTERM, signal.SIG_IGN):
        for name in (*names, LEDGER):
            (staging / name).replace(folder / name)


def _refuse_foreign_files(folder: Path, names: Sequence[str]) -> None:
    written = _read_ledger(folder)
    for name in names:
        path = folder / name
        if not os.path.lexists(path):
            continue
        if name not in written or path.is_symlink() or not path.is_file():
            raise InputError(f"{path} exists and tumble did not write it. {_REMEDY}")
        if _digest(path) != written[name]:
            raise InputError(f"{path} has changed since tumble wrote it. {_REMEDY}")


def _read_ledger(folder: Path) -> dict[str, str]:
    path = folder / LEDGER
    if not os.path.lexists(path):
        return {}
    with suppress(ValueError):
        match json.loads(path.read_bytes()):
            case {"format": found, "sha256": dict(digests)} if found == _FORMAT:
                return digests
    raise InputError(f"{path} is not tumble's list of the files that it wrote. {_REMEDY}")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _handling(number: int, handler: Callable[..., object] | signal.Handlers) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield  # signals reach only the main thread
        return
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)
