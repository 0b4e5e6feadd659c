"""What kernels on different threads need: atomic counters, and a job as an address."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from tumble._jit.parts import call_at
from tumble._jit.rows import BYTE_POINTER, INT64, Long, Row, RowType, TableType, find_item


class Counter(Row):
    """For the functions below, which also order the reads and writes around them."""

    value: Long


def _value(builder: Any, counter: Any) -> Any:
    return builder.bitcast(counter, INT64.as_pointer())


@intrinsic
def read(_: Any, counter: RowType) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_value(builder, args[0]), "acquire", 8)

    return types.int64(counter), emit


@intrinsic
def add(_: Any, counter: RowType, amount: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", _value(builder, args[0]), args[1], "acq_rel")

    return types.int64(counter, types.int64), emit


@intrinsic
def replace(_: Any, counter: RowType, old: Any, new: Any) -> Any:
    """Says whether it still held `old`, and so was replaced."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = builder.cmpxchg(_value(builder, args[0]), *args[1:], "acq_rel", "monotonic")
        return builder.extract_value(result, 1)

    return types.boolean(counter, types.int64, types.int64), emit


@intrinsic
def address_of_row(_: Any, table: TableType, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(find_item(context, builder, table, *args), INT64)

    return types.int64(table, types.int64), emit


@intrinsic
def address_of_job(typing: Any, job: Any, state: RowType, row: RowType) -> Any:
    """Of the kernel that `job(state, row)` would call."""
    compiled = job.dispatcher.overloads[job.get_call_type(typing, (state, row), {}).args]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.add_linking_libs([compiled.library])
        return builder.ptrtoint(context.declare_function(builder.module, compiled.fndesc), INT64)

    return types.int64(job, state, row), emit


@intrinsic
def run_job(_: Any, job: Any, state: Any, row: Any) -> Any:
    """`job` and `row` are addresses."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = [args[1], builder.inttoptr(args[2], BYTE_POINTER)]
        return call_at(context, builder, args[0], types.none(state, state), rows)

    return types.none(types.int64, state, types.int64), emit
