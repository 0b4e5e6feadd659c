"""Between rows of four numbers, scattered in a table, and lanes that each hold one row's."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tumble._jit.lanes import EIGHT, LANES
from tumble._jit.rows import INT64, RowType, TableType, dtype_of, find_item, kernel_type, offset_by

_INT32 = ir.IntType(32)


def _shuffle(builder: Any, a: Any, b: Any, order: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT32, len(order)), list(order)))


def _transpose(builder: Any, rows: list[Any]) -> list[Any]:
    """Four vectors of four."""
    (p, q), (r, s) = (
        [_shuffle(builder, a, b, order) for order in ((0, 4, 2, 6), (1, 5, 3, 7))]
        for a, b in (rows[:2], rows[2:])
    )
    orders = (0, 1, 4, 5), (2, 3, 6, 7)
    return [_shuffle(builder, a, b, order) for order in orders for a, b in ((p, r), (q, s))]


@intrinsic(prefer_literal=True)
def rows_at(_: Any, table: TableType, batch: RowType, field: Any) -> Any:
    """The rows that a batch's field of indices names, one for each lane."""
    if not isinstance(field, types.StringLiteral):
        return None
    at, kind = batch.fields[field.literal_value]
    size, (width,) = dtype_of(kind).base.itemsize, dtype_of(kind).shape
    result = types.UniTuple(kernel_type(table.item), width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows, stored = [], ir.IntType(8 * size).as_pointer()
        for lane in range(width):
            where = builder.bitcast(offset_by(builder, args[1], at + lane * size), stored)
            index = builder.zext(builder.load(where), INT64)
            rows.append(find_item(context, builder, table, args[0], index))
        return context.make_tuple(builder, result, rows)

    return result(table, batch, field), emit


def _places(builder: Any, rows: Any, values: Any, field: Any) -> list[Any]:
    at, kind = rows.dtype.fields[field.literal_value]
    pointer = kernel_type(kind).vector.as_pointer()
    return [
        builder.bitcast(offset_by(builder, builder.extract_value(values, lane), at), pointer)
        for lane in range(len(rows))
    ]


def _columns_type(rows: Any) -> Any:
    return types.UniTuple(LANES if len(rows) == LANES.width else EIGHT, 4)


@intrinsic(prefer_literal=True)
def columns(_: Any, rows: Any, field: Any) -> Any:
    """The x, y, z and w of a field of those rows, each as lanes."""
    if not isinstance(field, types.StringLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loaded = [builder.load(at, align=4) for at in _places(builder, rows, args[0], field)]
        found = _transpose(builder, loaded[:4])
        if loaded[4:]:
            halves = zip(found, _transpose(builder, loaded[4:]), strict=True)
            found = [_shuffle(builder, low, high, range(8)) for low, high in halves]
        return context.make_tuple(builder, signature.return_type, found)

    return _columns_type(rows)(rows, field), emit


@intrinsic(prefer_literal=True)
def set_columns(_: Any, rows: Any, field: Any, x: Any, y: Any, z: Any, w: Any) -> Any:
    if not isinstance(field, types.StringLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = _places(builder, rows, args[0], field)
        for first in range(0, len(rows), 4):
            four = [_shuffle(builder, lanes, lanes, range(first, first + 4)) for lanes in args[2:]]
            for value, at in zip(_transpose(builder, four), places[first:], strict=False):
                builder.store(value, at, align=4)
        return context.get_dummy_value()

    return types.none(rows, field, *_columns_type(rows)), emit
