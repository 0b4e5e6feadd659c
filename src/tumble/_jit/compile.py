"""The decorators that compile kernels. Every Numba option is set here."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

from tumble._jit.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Without the runtime there is no reference counting, and a kernel cannot allocate.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inline(function: Function) -> Function:
    """Compile a small kernel into each of its callers."""
    return cast(Function, njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = njit(function, nogil=True, **_OPTIONS)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)
