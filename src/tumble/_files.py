"""Writing a file so that it appears whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tumble.errors import InputError

FilePath = str | os.PathLike[str]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet runs a cell that starts so

_REMEDIES = {
    errno.ENOENT: "Create its folder first.",
    errno.ENOSPC: "Free some space, or choose another disk.",
    errno.ENAMETOOLONG: "Choose a shorter name.",
}
_clean_ups: list[Callable[[], object]] = []


def as_path(path: FilePath) -> Path:
    """`path` as a Path, with a leading `~` expanded."""
    try:
        return Path(path).expanduser()
    except (TypeError, RuntimeError):
        raise InputError(f"{path!r} is not a file's path. Give a str or a Path.") from None


@contextmanager
def atomic_write(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path, with the same suffix, that replaces `path` if the block succeeds."""
    shown = as_path(path)
    try:
        target = Path(os.path.realpath(shown))  # write through a link, and keep the link
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {shown}: it is a folder or a device. Name a file.")
        temporary = target.with_name(temporary_name() + shown.suffix)
        with cleaning_up(lambda: temporary.unlink(missing_ok=True)):
            temporary.touch(exist_ok=False)
            yield temporary
            if target.exists():
                shutil.copymode(target, temporary)
            with replacing(shown):
                temporary.replace(target)
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "Choose a folder that you can write to.")
        raise InputError(f"Cannot write {shown}: {error.strerror or error}. {remedy}") from error


def temporary_name() -> str:
    """What tempfile makes, and on Windows all that is put in it, is for its owner only."""
    return f".tumble-{secrets.token_hex(6)}"


@contextmanager
def replacing(path: Path) -> Iterator[None]:
    """Around the renaming of a file, which Windows denies while a program has it open."""
    try:
        yield
    except PermissionError as error:
        raise InputError(
            f"Cannot replace {path}: {error.strerror}. Close any program that has it open, such "
            "as a spreadsheet, or write somewhere else."
        ) from error


@contextmanager
def cleaning_up(action: Callable[[], object]) -> Iterator[None]:
    """Do `action` after the block, or else in `discard_unfinished`."""
    _clean_ups.append(action)
    try:
        yield
    finally:
        with suppress(OSError):
            action()
        _clean_ups.remove(action)


def discard_unfinished() -> None:
    """Remove what is half written, for a process about to end without unwinding."""
    for action in _clean_ups[::-1]:
        with suppress(OSError):
            action()
