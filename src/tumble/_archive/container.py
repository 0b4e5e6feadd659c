"""The container of both formats: a zip of `tumble.json` and `.npy` arrays."""

import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, TypeVar

from numpy.lib import format as npy
from numpy.typing import NDArray

from tumble._files import FilePath, as_path, atomic_write
from tumble.errors import InputError

Result = TypeVar("Result")
Arrays = dict[str, NDArray[Any]]
"""By names such as `bodies/position`."""

VERSIONS = {"world": (2, 3), "recording": (1, 2)}
"""Those of each format that were released. The last is the one that is written."""
_HEADER = "tumble.json"
_SIGNS_OF_DAMAGE = (
    *(ArithmeticError, AttributeError, EOFError, LookupError, OSError, RuntimeError),
    *(SyntaxError, TokenError, TypeError, ValueError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
)


@dataclass
class Document:
    """What a file holds."""

    version: int
    content: dict[str, Any]
    arrays: Arrays


class _Refusal(InputError):
    """The file is sound, but not one that this call can read."""


def require(holds: object, fault: str) -> None:
    """For use while a file is read."""
    if not holds:
        raise ValueError(fault)


def write_archive(path: FilePath, kind: str, document: Document) -> None:
    header = {
        "format": kind,
        "version": document.version,
        "arrays": list(document.arrays),
        "content": document.content,
    }
    with (
        atomic_write(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_HEADER, json.dumps(header, allow_nan=False))
        for name, array in document.arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > 2**30) as member:
                npy.write_array(member, array, allow_pickle=False)


def read_archive(path: FilePath, kind: str, build: Callable[[Document], Result]) -> Result:
    """Whatever goes wrong, in `build` too, becomes an `InputError` that names the file."""
    source = as_path(path)
    try:
        file = source.open("rb")
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {source}: {reason}. Check the path.") from error
    with file:
        try:
            return build(_read_document(file, source, kind))
        except _Refusal as refusal:
            raise InputError(str(refusal)) from None
        except MemoryError as error:
            raise InputError(
                f"{source} needs more memory than there is, or is damaged. "
                "Use a larger machine, or another copy of the file."
            ) from error
        except _SIGNS_OF_DAMAGE as error:
            fault = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{source} is cut short or damaged ({fault}). Use another copy, or save it again."
            ) from error


def _read_document(file: IO[bytes], source: Path, kind: str) -> Document:
    foreign = _Refusal(f"{source} is not a tumble {kind}. Give a file that {kind}.save wrote.")
    if not b"PK".startswith(file.read(2)):
        raise foreign
    with zipfile.ZipFile(file) as archive:
        if _HEADER not in archive.namelist():
            raise foreign
        header = json.loads(archive.read(_HEADER))
        found, version = header["format"], header["version"]
        if found not in VERSIONS:
            raise foreign
        if found != kind:
            raise _Refusal(f"{source} holds a {found}, not a {kind}. Use tb.{found.title()}.load.")
        if type(version) is int and version > VERSIONS[kind][-1]:
            raise _Refusal(
                f"{source} is from a newer tumble: its format is version {version}, and this "
                f"release reads up to {VERSIONS[kind][-1]}. Upgrade tumble."
            )
        require(version in VERSIONS[kind], f"its version is {version!r}")
        # Each member is read to its end first, which is when the zip checks its sum.
        arrays = {
            name: npy.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
            for name in header["arrays"]
        }
    return Document(version, header["content"], arrays)
