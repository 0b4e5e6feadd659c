"""Parts of the engine that are compiled only for the worlds that use them.

A kernel of a part is a program of its own, and its callers reach it through a pointer that is
filled in when the part loads. They must first ask `part.is_loaded()`, and return to Python if not.
"""

import ctypes
import inspect
from collections.abc import Callable
from typing import Any, ClassVar, cast

from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from tumble._jit.compile import Function, whole_program
from tumble._jit.lowering import call
from tumble._jit.rows import INT64, RowType, kernel_type


class _Cell:
    """A number that Python sets and kernels read. They find it by name, so they can be cached."""

    def __init__(self, name: str) -> None:
        self.name, self.number = name, ctypes.c_int64()
        llvm.add_symbol(name, ctypes.addressof(self.number))

    def read(self, builder: Any) -> Any:
        module = builder.module
        cell = module.globals.get(self.name) or ir.GlobalVariable(module, INT64, self.name)
        return builder.load(cell)


def call_at(context: Any, builder: Any, address: Any, signature: Any, args: Any) -> Any:
    """Emit a call of the kernel at an address."""
    kind = context.call_conv.get_function_type(signature.return_type, signature.args)
    return call(context, builder, builder.inttoptr(address, kind.as_pointer()), signature, args)


class _PartType(types.Dummy):
    """A kernel knows which part it is given while it compiles."""

    def __init__(self, name: str, loaded: _Cell, bit: int) -> None:
        super().__init__(f"Part_{name}")
        self.loaded, self.bit = loaded, bit


register_model(_PartType)(models.OpaqueModel)


@intrinsic
def lacking(_: Any, part: _PartType, needed: Any) -> Any:
    """The bit of the part's place in `Part.every` if it is needed and not loaded, or else 0."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        absent = builder.icmp_signed("==", part.loaded.read(builder), INT64(0))
        return builder.select(builder.and_(args[1], absent), INT64(part.bit), INT64(0))

    return types.int64(part, types.boolean), emit


class Part:
    """`swaps` replaces kinds of row in the annotations of its kernels."""

    every: ClassVar[list["Part"]] = []

    def __init__(self, name: str, swaps: dict[Any, Any] | None = None) -> None:
        self._loaded = loaded = _Cell(f"tumble.{name}")
        self.name, self._swaps = name, swaps or {}
        self._kernels: list[tuple[Any, Any, _Cell]] = []
        self._numba_type_ = _PartType(name, loaded, 1 << len(self.every))
        self.every.append(self)

        @intrinsic
        def is_loaded(_: Any) -> Any:
            return types.boolean(), lambda context, builder, *_: builder.icmp_signed(
                "!=", loaded.read(builder), INT64(0)
            )

        self.is_loaded: Callable[[], bool] = is_loaded

    def add(self, function: Callable[..., Any]) -> tuple[Any, _Cell]:
        *given, result = (
            types.none if kind is None else kernel_type(self._swaps.get(kind, kind))
            for kind in inspect.get_annotations(function).values()
        )
        signature, cell = result(*given), _Cell(f"{self._loaded.name}.{function.__name__}")
        self._kernels.append((whole_program(function, no_cpython_wrapper=True), signature, cell))
        return signature, cell

    @property
    def loaded(self) -> bool:
        return bool(self._loaded.number.value)

    def load(self) -> None:
        if self.loaded:
            return
        for dispatcher, signature, cell in self._kernels:
            dispatcher.compile(signature)
            compiled = dispatcher.overloads[signature.args]
            name = compiled.fndesc.llvm_func_name
            cell.number.value = compiled.library.get_pointer_to_function(name)
        self._loaded.number.value = 1


def part_of(*parts: Part) -> Callable[[Function], Function]:
    """Make a kernel belong to parts. Its annotations are its signature: rows, numbers and flags."""

    def decorate(function: Function) -> Function:
        versions = [part.add(function) for part in parts]

        def typing(_: Any, *args: Any) -> Any:
            rows = {arg for arg in args if isinstance(arg, RowType)}
            signature, cell = next(one for one in versions if rows <= set(one[0].args))
            return signature, lambda context, builder, _, values: call_at(
                context, builder, cell.read(builder), signature, values
            )

        names = ["typing_context", *inspect.signature(function).parameters]
        parameters = [inspect.Parameter(n, inspect.Parameter.POSITIONAL_OR_KEYWORD) for n in names]
        typing.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        typing.__name__ = function.__name__
        return cast(Function, intrinsic(typing))

    return decorate
