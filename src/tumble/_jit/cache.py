"""A compile cache that belongs to the user and is keyed on every kernel source.

Numba's own cache sits beside the source, and misses an edit to a function in another file.
"""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching

CHECK_BOUNDS = bool(numba.config.BOUNDSCHECK)
PACKAGE = Path(__file__).parent.parent


@cache
def cache_folder() -> Path:
    """Where the machine code for this version of the sources is kept."""
    digest = hashlib.sha256(
        repr((numba.__version__, np.__version__, CHECK_BOUNDS, numba.config.OPT)).encode()
    )
    for source in sorted([*PACKAGE.glob("_jit/**/*.py"), *PACKAGE.glob("_engine/**/*.py")]):
        digest.update(source.relative_to(PACKAGE).as_posix().encode() + source.read_bytes())
    root = os.environ.get("TUMBLE_CACHE_DIR") or platformdirs.user_cache_dir("tumble")
    return Path(root) / digest.hexdigest()[:16]


@cache
def _say_once(message: str) -> None:
    print(f"tumble: {message}", file=sys.stderr, flush=True)


class _Locator:
    def get_cache_path(self) -> str:
        return str(cache_folder())

    def ensure_cache_path(self) -> None:
        cache_folder().mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return cache_folder().name


class _Storage(caching.CompileResultCacheImpl):
    def __init__(self, function: Any) -> None:
        self._lineno = function.__code__.co_firstlineno
        self._locator = _Locator()
        self._filename_base = f"{function.__qualname__}-{sys.implementation.cache_tag}"


class KernelCache(caching.FunctionCache):
    """Stands in for the cache of one entry point."""

    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = super().load_overload(signature, context)
        if compiled is None:
            _say_once("compiling for this machine. This happens once, and can take a minute.")
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError as error:
            _say_once(
                f"cannot keep the compiled code in {cache_folder()} ({error.strerror}). "
                "Set TUMBLE_CACHE_DIR to a folder you can write to."
            )

    def _load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super()._load_overload(signature, context)
        except OSError:
            return None  # saving will fail too, and says why
