"""Whole rows and tables as memory: clear, copy, prefetch, and take a view."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tumble._jit.rows import (
    BYTE_POINTER,
    CACHE_LINE,
    INT64,
    RowType,
    TableType,
    dtype_of,
    offset_by,
)


def _size_of(row: RowType) -> int:
    return max(at + dtype_of(kind).itemsize for at, kind in row.fields.values())


@intrinsic
def clear(_: Any, row: RowType) -> Any:
    """Set every field to zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.memset(builder, args[0], INT64(_size_of(row)), 0)
        return context.get_dummy_value()

    return types.none(row), emit


@intrinsic
def swap(_: Any, a: RowType, b: RowType) -> Any:
    """Exchange the contents of two rows."""
    size = _size_of(a)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        spare = builder.bitcast(cgutils.alloca_once(builder, ir.IntType(8), size), BYTE_POINTER)
        for target, source in ((spare, args[0]), args, (args[1], spare)):
            cgutils.raw_memcpy(builder, target, source, INT64(size), 1)
        return context.get_dummy_value()

    return types.none(a, a), emit


@intrinsic
def prefetch(_: Any, row: RowType, lines: Any) -> Any:
    """Start to load the first `lines` cache lines of a row that will be needed soon."""
    if not isinstance(lines, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [BYTE_POINTER, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(lines.literal_value):
            builder.call(
                function,
                [offset_by(builder, args[0], CACHE_LINE * line), flag(0), flag(3), flag(1)],
            )
        return context.get_dummy_value()

    return types.none(row, lines), emit


@intrinsic
def copy(_: Any, source: RowType, target: RowType) -> Any:
    """The two may be the same row."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memmove(builder, args[1], args[0], INT64(_size_of(source)), 1)
        return context.get_dummy_value()

    return types.none(source, source), emit


@intrinsic
def carve(_: Any, view: TableType, table: TableType, first: Any, count: Any) -> Any:
    """Point a view at `count` items of a table's memory, counted in the view's own items."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        header, source = (builder.bitcast(arg, INT64.as_pointer()) for arg in args[:2])
        skipped = builder.mul(args[2], INT64(dtype_of(view.item).itemsize))
        for field, value in enumerate([builder.add(builder.load(source), skipped), *args[3:] * 2]):
            builder.store(value, builder.gep(header, [INT64(field)]))
        return context.get_dummy_value()

    return types.none(view, table, types.int64, types.int64), emit
