"""The decorators that compile kernels. Every Numba option is set here."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from tumble._jit.cache import KernelCache
from tumble._jit.linking import EntryCompiler, KernelCompiler
from tumble._jit.shortcuts import remembering_types

Function = TypeVar("Function", bound=Callable[..., Any])

# Without the runtime there is no reference counting, and a kernel cannot allocate.
_OPTIONS = {
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}


class _Kernel(CPUDispatcher):
    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """One version serves True, False and any other constant. LLVM folds them if it helps."""
        return super().get_call_template(tuple(map(types.unliteral, args)), keywords)


@contextmanager
def _collecting_only_the_young() -> Iterator[None]:
    """Looking again and again at the compiler's millions of objects takes a tenth of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000, 10**9, 10**9)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class _Program(CPUDispatcher):
    def compile(self, signature: Any) -> Any:
        with global_compiler_lock, _collecting_only_the_young(), remembering_types(self.typingctx):
            return super().compile(signature)


def _inner(function: Function, **options: object) -> Function:
    options |= _OPTIONS | {"no_cpython_wrapper": True}
    return cast(Function, _Kernel(function, targetoptions=options, pipeline_class=KernelCompiler))


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return _inner(function, forceinline=False)  # or it would inherit the option from a caller


def inline(function: Function) -> Function:
    """Compile a small kernel into each of its callers."""
    return _inner(function, forceinline=True)


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls. It releases the GIL and is cached on disk."""
    return cast(Function, whole_program(function, nogil=True))


def whole_program(function: Callable[..., Any], **options: object) -> Any:
    dispatcher = _Program(function, targetoptions=_OPTIONS | options, pipeline_class=EntryCompiler)
    dispatcher._cache = KernelCache(function)
    return dispatcher
