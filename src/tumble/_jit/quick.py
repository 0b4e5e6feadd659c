"""Kernels so short that the call is most of their cost, which is a tenth of a microsecond.

They keep the GIL, so no table moves under them, and they can return new arrays.
"""

import inspect
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

from tumble._jit.compile import whole_program
from tumble._jit.rows import kernel_type

Given = ParamSpec("Given")
Result = TypeVar("Result")

_ALL: list["Quick[Any, Any]"] = []


class Quick(Generic[Given, Result]):
    """A decorator. The annotations are the signature, so `call` has no types to work out."""

    __slots__ = ("_function", "_program", "call")
    call: Callable[Given, Result]

    def __init__(self, function: Callable[Given, Result]) -> None:
        self._function, self._program, self.call = function, None, self._load_and_call
        _ALL.append(self)

    def load(self) -> None:
        if self._program is None:
            *given, _ = inspect.get_annotations(self._function).values()
            program = whole_program(self._function)
            self.call, self._program = program.compile(tuple(map(kernel_type, given))), program

    def _load_and_call(self, *args: Given.args, **keywords: Given.kwargs) -> Result:
        self.load()
        return self.call(*args, **keywords)


def load_quick_kernels() -> None:
    for kernel in _ALL:
        kernel.load()
