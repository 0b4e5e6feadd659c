"""Small read-only arrays, made in a `Quick` kernel in a third of the time that Python takes."""

import ctypes
from typing import Any

import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import box, intrinsic, models, register_model
from numpy._core._multiarray_umath import _ARRAY_API  # type: ignore[import-not-found]

from tumble._jit.addresses import pair_at
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec
from tumble._jit.rows import BYTE_POINTER, INT64

_FUNCTIONS = {"PyArray_New": 93, "PyArray_SetBaseObject": 282}
"""Their places in the table of NumPy's C API, which never change."""
_CLASS = "tumble.array_class"
_INT = ir.IntType(32)


def make_arrays_of(kind: type[np.ndarray[Any, Any]]) -> None:
    """Before any kernel that makes one is loaded."""
    opener = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p), ctypes.py_object, ctypes.c_char_p)
    table = opener(("PyCapsule_GetPointer", ctypes.pythonapi))(_ARRAY_API, None)
    for name, place in _FUNCTIONS.items():
        llvm.add_symbol(f"tumble.{name}", table[place])
    llvm.add_symbol(_CLASS, id(kind))


class _Object(types.Type):
    """A new reference to a Python object, which the kernel must return."""


_OBJECT = _Object("new object")
register_model(_Object)(models.OpaqueModel)
box(_Object)(lambda kind, value, context: value)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"tumble.{name}"), args
    )


@intrinsic
def new_array(_: Any, shape: Any) -> Any:
    """An array of floats, and the address at which to put them. It lies in a `bytes`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python, module, null = context.get_python_api(builder), builder.module, BYTE_POINTER(None)
        size = INT64(8)
        for length in cgutils.unpack_tuple(builder, args[0]):
            size = builder.mul(size, length)
        owner = python.bytes_from_string_and_size(null, size)
        start = python.bytes_as_string(owner)
        kind = module.globals.get(_CLASS) or ir.GlobalVariable(module, ir.IntType(8), _CLASS)
        layout = _INT(len(shape)), cgutils.alloca_once_value(builder, args[0])
        items = _INT(np.dtype(float).num), null, start, _INT(0)
        array = _call(builder, "PyArray_New", BYTE_POINTER, kind, *layout, *items, _INT(0), null)
        _call(builder, "PyArray_SetBaseObject", _INT, array, owner)
        result = array, builder.ptrtoint(start, INT64)
        return context.make_tuple(builder, signature.return_type, result)

    return types.Tuple([_OBJECT, types.int64])(types.UniTuple(types.int64, len(shape))), emit


@intrinsic
def no_array(_: Any) -> Any:
    """None, from a kernel that otherwise returns an array."""
    return _OBJECT(), lambda context, builder, *_: context.get_python_api(builder).make_none()


@inline
def vector(value: Vec) -> Any:
    array, start = new_array((2,))
    pair_at(start).value = value
    return array


@inline
def two_vectors(first: Vec, second: Vec) -> Any:
    array, start = new_array((2, 2))
    pair_at(start).value, pair_at(start + 16).value = first, second
    return array
