"""Between rows of four numbers, scattered in a table, and lanes that each hold one row's."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tumble._jit.lanes import EIGHT, fused
from tumble._jit.rows import INT64, RowType, TableType, dtype_of, find_item, kernel_type, offset_by

_INT32 = ir.IntType(32)


def _shuffle(builder: Any, a: Any, b: Any, order: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT32, len(order)), list(order)))


def _weave(builder: Any, rows: list[Any]) -> list[Any]:
    """Twice over, this transposes. The first two results need half the shuffles."""
    orders = (0, 4, 1, 5), (2, 6, 3, 7)
    return [_shuffle(builder, a, b, order) for a, b in (rows[::2], rows[1::2]) for order in orders]


def _unweave(builder: Any, rows: list[Any]) -> list[Any]:
    """So does this, and transposes that begin with the same two vectors share their shuffles."""
    orders = (0, 2, 4, 6), (1, 3, 5, 7)
    return [_shuffle(builder, a, b, order) for order in orders for a, b in (rows[:2], rows[2:])]


def _transpose(builder: Any, rows: list[Any], step: Any) -> list[Any]:
    """Four vectors of four, by shuffles that are each one instruction in their precision."""
    if rows[0].type.element == ir.FloatType():
        return list(step(builder, step(builder, rows)))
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


@intrinsic(prefer_literal=True)
def lanes_holding(_: Any, row: RowType, field: Any, index: Any) -> Any:
    """A bit for each lane in which a field of indices holds this one."""
    if not isinstance(field, types.StringLiteral):
        return None
    at, kind = row.fields[field.literal_value]
    stored, (width,) = ir.IntType(8 * dtype_of(kind).base.itemsize), dtype_of(kind).shape

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(stored, width)
        where = builder.bitcast(offset_by(builder, args[0], at), vector.as_pointer())
        one = builder.insert_element(vector(None), builder.trunc(args[2], stored), _INT32(0))
        wanted = _shuffle(builder, one, one, [0] * width)
        equal = builder.icmp_signed("==", builder.load(where, align=4), wanted)
        return builder.zext(builder.bitcast(equal, ir.IntType(width)), INT64)

    return types.int64(row, field, types.int64), emit


def _places(builder: Any, rows: Any, values: Any, field: Any) -> list[Any]:
    at, kind = rows.dtype.fields[field.literal_value]
    pointer = kernel_type(kind).vector.as_pointer()
    return [
        builder.bitcast(offset_by(builder, builder.extract_value(values, lane), at), pointer)
        for lane in range(len(rows))
    ]


def _columns_type(rows: Any, field: Any) -> Any:
    four = kernel_type(rows.dtype.fields[field.literal_value][1])
    return types.UniTuple(four if len(rows) == four.width else EIGHT, 4)


def _load_rows(builder: Any, rows: Any, values: Any, field: Any) -> list[Any]:
    return [builder.load(at, align=4) for at in _places(builder, rows, values, field)]


def _to_columns(builder: Any, rows: list[Any]) -> list[Any]:
    found = _transpose(builder, rows[:4], _weave)
    if rows[4:]:
        halves = zip(found, _transpose(builder, rows[4:], _weave), strict=True)
        found = [_shuffle(builder, low, high, range(8)) for low, high in halves]
    return found


def _to_rows(builder: Any, given: Any) -> Iterator[Any]:
    for first in range(0, given[0].type.count, 4):
        four = [_shuffle(builder, lanes, lanes, range(first, first + 4)) for lanes in given]
        yield from _transpose(builder, four, _unweave)


@intrinsic(prefer_literal=True)
def columns(_: Any, rows: Any, field: Any) -> Any:
    """The x, y, z and w of a field of those rows, each as lanes."""
    if not isinstance(field, types.StringLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        found = _to_columns(builder, _load_rows(builder, rows, args[0], field))
        return context.make_tuple(builder, signature.return_type, found)

    return _columns_type(rows, field)(rows, field), emit


@intrinsic(prefer_literal=True)
def summed_columns(_: Any, rows: Any, others: Any, field: Any, weights: Any) -> Any:
    """The columns of `weights` × those rows + the others, for half the shuffling of both."""
    if not isinstance(field, types.StringLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(*(_load_rows(builder, rows, end, field) for end in args[:2]), strict=True)
        found = _to_columns(builder, [fused(builder, args[3], *pair) for pair in pairs])
        return context.make_tuple(builder, signature.return_type, found)

    return _columns_type(rows, field)(rows, rows, field, weights), emit


@intrinsic(prefer_literal=True)
def set_columns(_: Any, rows: Any, field: Any, x: Any, y: Any, z: Any, w: Any) -> Any:
    if not isinstance(field, types.StringLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = _places(builder, rows, args[0], field)
        for value, at in zip(_to_rows(builder, args[2:]), places, strict=True):
            builder.store(value, at, align=4)
        return context.get_dummy_value()

    return types.none(rows, field, *_columns_type(rows, field)), emit


@intrinsic(prefer_literal=True)
def add_columns(_: Any, rows: Any, field: Any, scale: Any, sign: Any, four: Any) -> Any:
    """Add `sign` × four columns to a field of those rows, scaled by another of their fields."""
    if not (isinstance(field, types.StringLiteral) and isinstance(scale, types.StringLiteral)):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        olds, factors = (_load_rows(builder, rows, args[0], name) for name in (field, scale))
        given = _to_rows(builder, cgutils.unpack_tuple(builder, args[4]))
        sums = [
            fused(builder, builder.fmul(args[3], factor), value, old)
            for value, old, factor in zip(given, olds, factors, strict=True)
        ]
        for value, at in zip(sums, _places(builder, rows, args[0], field), strict=True):
            builder.store(value, at, align=4)
        return context.get_dummy_value()

    return types.none(rows, field, scale, sign, _columns_type(rows, field)), emit
