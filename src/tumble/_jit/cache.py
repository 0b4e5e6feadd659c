"""A compile cache that belongs to the user and is keyed on every kernel source.

Numba's own cache sits beside the source, misses an edit to a function in another file, and runs
whatever it finds there.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import caching, serialize, sigutils
from numba.core.compiler import CompileResult

from tumble._files import atomic_write
from tumble.errors import InputError

CHECK_BOUNDS = bool(numba.config.BOUNDSCHECK)
PACKAGE = Path(__file__).parent.parent
_CHECKSUM_BYTES = hashlib.sha256().digest_size

before_compiling: ContextVar[Callable[[Path], None]] = ContextVar("before_compiling")
"""Is told of each missing entry."""
unsaved: list[Path] = []
"""The entries that this process could not write."""


@cache
def engine_digest() -> str:
    """Of every kernel source."""
    digest = hashlib.sha256()
    for source in sorted([*PACKAGE.glob("_jit/**/*.py"), *PACKAGE.glob("_engine/**/*.py")]):
        digest.update(source.relative_to(PACKAGE).as_posix().encode() + source.read_bytes())
    return digest.hexdigest()


@cache
def cache_folder() -> Path:
    """Where the machine code for this version of the sources is kept."""
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
    key = engine_digest(), versions, CHECK_BOUNDS, numba.config.OPT
    digest = hashlib.sha256(repr(key).encode())
    root = os.environ.get("TUMBLE_CACHE_DIR") or platformdirs.user_cache_dir("tumble")
    return Path(root) / digest.hexdigest()[:16]


@cache
def _say_once(message: str) -> None:
    print(f"tumble: {message}", file=sys.stderr, flush=True)


def _checksum(path: Path, code: bytes) -> bytes:
    """With the entry's name, so that a file is good only where it was written."""
    return hashlib.sha256(f"{path.parent.name}/{path.name}".encode() + code).digest()


class KernelCache(caching.NullCache):
    """The cache of one entry point. Each file is a checksum and the code that it covers.

    There is no index, so processes that fill the cache at once share nothing but whole files.
    """

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context)
        with suppress(Exception):  # whatever is wrong with an entry, compiling again mends it
            content = path.read_bytes()
            checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == _checksum(path, code):
                return CompileResult._rebuild(context, *pickle.loads(code))
        _say_once("compiling a part of the engine. `tumble warm-up` compiles them all, once.")
        if tell := before_compiling.get(None):
            tell(path)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        assert not compiled.library.has_dynamic_globals, "it holds an address of this process"
        path = self._path(signature, compiled.target_context)
        code = serialize.dumps(compiled._reduce())
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as temporary:
                temporary.write_bytes(_checksum(path, code) + code)
        except (OSError, InputError):
            unsaved.append(path)
            _say_once(
                f"cannot keep the compiled code in {path.parent}. "
                "Set TUMBLE_CACHE_DIR to a folder that you can write to, with room to spare."
            )

    def _path(self, signature: Any, context: Any) -> Path:
        function = self._function
        arguments, result = sigutils.normalize_signature(signature)
        key = (
            (function.__module__, function.__qualname__, function.__code__.co_code),
            serialize.dumps([cell.cell_contents for cell in function.__closure__ or ()]),
            [str(kind) for kind in (*arguments, result)],
            context.codegen().magic_tuple(),  # the system, the processor and its features
        )
        digest = hashlib.sha256(repr(key).encode()).hexdigest()
        return cache_folder() / f"{function.__name__}-{digest[:24]}.bin"
