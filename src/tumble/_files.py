"""Writing a file so that it appears whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tumble.errors import InputError

FilePath = str | os.PathLike[str]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet runs a cell that starts so

_REMEDIES = {
    errno.ENOENT: "Create its folder first.",
    errno.ENOSPC: "Free some space, or choose another disk.",
    errno.ENAMETOOLONG: "Choose a shorter name.",
}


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
        # tempfile would leave the result readable by its owner only.
        temporary = target.with_name(f".tumble-{secrets.token_hex(6)}{shown.suffix}")
        temporary.touch(exist_ok=False)
        try:
            yield temporary
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "Choose a folder that you can write to.")
        raise InputError(f"Cannot write {shown}: {error.strerror or error}. {remedy}") from error
