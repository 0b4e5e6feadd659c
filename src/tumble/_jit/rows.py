"""Records and tables that live in NumPy arrays, and that kernels reach through bare pointers.

A `Row` subclass declares its fields once, and gets a NumPy dtype for Python and a type for Numba.
A `Table` field points to an array of rows or integers, so one address hands a kernel the whole
state, with no reference counts. Indices are checked under NUMBA_BOUNDSCHECK=1.
"""

import inspect
import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypeVar, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.core.typing.templates import infer_global as declare
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from tumble._jit.cache import CHECK_BOUNDS
from tumble._jit.lanes import EIGHT, LANES, QUAD, SINGLES, VEC, WIDTH, Lanes, Quad, Singles, Vec

Item = TypeVar("Item")
Long = Annotated[int, "64 bits"]
"""A plain `int` field takes 32 bits."""
IndexLanes = Annotated[int, "one in each lane"]
"""Read and written through `lane(row, i)`."""
IndexSingles = Annotated[int, "one in each of the Singles"]
_Single = Annotated[float, "32 bits"]

_BYTE_POINTER = ir.IntType(8).as_pointer()
_INT64 = ir.IntType(64)
_TABLE_HEADER = np.dtype([("address", "i8"), ("capacity", "i8"), ("count", "i8")])

# annotation: (dtype, type in memory, type in a kernel)
_PLAIN: dict[Any, tuple[Any, Any, Any]] = {
    float: ("f8", types.float64, types.float64),
    int: ("i4", types.int32, types.int64),
    Long: ("i8", types.int64, types.int64),
    bool: ("?", types.uint8, types.boolean),
    Vec: (("f8", 2), VEC, VEC),
    Lanes: (("f8", WIDTH), LANES, LANES),
    Quad: (("f4", 4), QUAD, QUAD),
    Singles: (("f4", SINGLES), EIGHT, EIGHT),
    _Single: ("f4", types.float32, types.float64),
    IndexSingles: (("i4", SINGLES), types.int32, types.int64),
    IndexLanes: (("i8", WIDTH), types.int64, types.int64),
}


class Table(Generic[Item]):
    """The annotation of a field that points to an array. Its first `count` items are in use."""

    capacity: int
    count: int

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> Item: ...
        def __setitem__(self, index: int, value: Item) -> None: ...
        def __iter__(self) -> Iterator[Item]: ...


class RowType(types.Type):
    """A pointer to a record. `fields` maps a name to its offset and annotation."""

    def __init__(self, name: str, fields: dict[str, tuple[int, Any]]) -> None:
        super().__init__(name)
        self.fields = fields


class TableType(RowType, types.IterableType):
    def __init__(self, item: Any) -> None:
        super().__init__(f"Table_{item.__name__}", {"capacity": (8, Long), "count": (16, Long)})
        self.item = item

    @property
    def iterator_type(self) -> Any:
        return _Cursor(self)


class _Cursor(types.SimpleIteratorType):
    def __init__(self, table: TableType) -> None:
        super().__init__(f"Cursor_{table.name}", _kernel_type(table.item))
        self.table = table


class Row:
    """The base of a record's declaration."""

    dtype: ClassVar[np.dtype[np.void]]
    numba_type: ClassVar[RowType]

    def __init_subclass__(cls) -> None:
        declared = inspect.get_annotations(cls)
        cls.dtype = np.dtype(
            [(name, dtype_of(kind)) for name, kind in declared.items()], align=True
        )
        layout: Any = cls.dtype.fields
        fields = {name: (layout[name][1], kind) for name, kind in declared.items()}
        cls.numba_type = RowType(cls.__name__, fields)

    @classmethod
    def tables(cls) -> dict[str, np.dtype[Any]]:
        """The dtype of the array behind each Table field."""
        declared = inspect.get_annotations(cls).items()
        return {n: dtype_of(get_args(kind)[0]) for n, kind in declared if _is_table(kind)}


def _is_table(kind: Any) -> bool:
    return get_origin(kind) is Table


def dtype_of(kind: Any) -> np.dtype[Any]:
    if kind in _PLAIN:
        return np.dtype(_PLAIN[kind][0])
    return _TABLE_HEADER if _is_table(kind) else kind.dtype


def _kernel_type(kind: Any) -> Any:
    if kind in _PLAIN:
        return _PLAIN[kind][2]
    return TableType(*get_args(kind)) if _is_table(kind) else kind.numba_type


def _offset(builder: Any, pointer: Any, size: Any) -> Any:
    return builder.gep(pointer, [_INT64(size) if isinstance(size, int) else size], inbounds=True)


def _load(context: Any, builder: Any, pointer: Any, kind: Any) -> Any:
    if kind not in _PLAIN:
        return pointer
    _, stored, used = _PLAIN[kind]
    typed = builder.bitcast(pointer, context.get_value_type(stored).as_pointer())
    return context.cast(builder, builder.load(typed, align=dtype_of(kind).alignment), stored, used)


def _store(context: Any, builder: Any, pointer: Any, kind: Any, value: Any, given: Any) -> Any:
    value = context.cast(builder, value, given, _PLAIN[kind][1])
    builder.store(
        value, builder.bitcast(pointer, value.type.as_pointer()), dtype_of(kind).alignment
    )
    return context.get_dummy_value()


@register_model(RowType)
@register_model(TableType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: RowType) -> None:
        super().__init__(manager, row, _BYTE_POINTER)


@infer_getattr
class _Fields(AttributeTemplate):
    key = RowType

    def generic_resolve(self, row: RowType, name: str) -> Any:
        return _kernel_type(row.fields[name][1]) if name in row.fields else None


@lower_getattr_generic(RowType)
def _get_field(context: Any, builder: Any, row: RowType, pointer: Any, name: str) -> Any:
    offset, kind = row.fields[name]
    return _load(context, builder, _offset(builder, pointer, offset), kind)


@lower_setattr_generic(RowType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> Any:
    offset, kind = signature.args[0].fields[name]
    pointer = _offset(builder, args[0], offset)
    return _store(context, builder, pointer, kind, args[1], signature.args[1])


def _item(context: Any, builder: Any, table: TableType, header: Any, index: Any) -> Any:
    if CHECK_BOUNDS:
        capacity = _get_field(context, builder, table, header, "capacity")
        with builder.if_then(builder.icmp_unsigned(">=", index, capacity), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, (f"outside a {table}",))
    first = builder.load(builder.bitcast(header, _BYTE_POINTER.as_pointer()))
    # Only Python moves a table, so LLVM may keep its address in a register.
    first.set_metadata("invariant.load", builder.module.add_metadata([]))
    return _offset(builder, first, builder.mul(index, _INT64(dtype_of(table.item).itemsize)))


@declare(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        if isinstance(args[0], TableType):
            return _kernel_type(args[0].item)(args[0], types.int64)
        return None


@declare(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        if isinstance(args[0], TableType):
            return types.none(args[0], types.int64, _kernel_type(args[0].item))
        return None


@lower_builtin(operator.getitem, TableType, types.int64)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table = signature.args[0]
    return _load(context, builder, _item(context, builder, table, *args), table.item)


@lower_builtin(operator.setitem, TableType, types.int64, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, _, given = signature.args
    pointer = _item(context, builder, table, *args[:2])
    return _store(context, builder, pointer, table.item, args[2], given)


@register_model(_Cursor)
class _CursorModel(models.StructModel):
    def __init__(self, manager: Any, cursor: _Cursor) -> None:
        members = [("table", cursor.table), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, cursor, members)


@lower_builtin("getiter", TableType)
def _start_loop(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cursor = context.make_helper(builder, signature.return_type)
    cursor.table, cursor.index = args[0], cgutils.alloca_once_value(builder, _INT64(0))
    return cursor._getvalue()


@lower_builtin("iternext", _Cursor)
@iternext_impl(RefType.UNTRACKED)
def _next_item(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    """As with a Python list, a loop also meets the items that are appended while it runs."""
    table = signature.args[0].table
    cursor = context.make_helper(builder, signature.args[0], args[0])
    index = builder.load(cursor.index)
    more = builder.icmp_signed(
        "<", index, _get_field(context, builder, table, cursor.table, "count")
    )
    result.set_valid(more)
    with builder.if_then(more):
        pointer = _item(context, builder, table, cursor.table, index)
        result.yield_(_load(context, builder, pointer, table.item))
        builder.store(builder.add(index, _INT64(1)), cursor.index)


@intrinsic
def lane(_: Any, row: RowType, index: Any) -> Any:
    """One lane of a row of Lanes, as a row of plain numbers."""
    plain = {Lanes: float, IndexLanes: Long, Singles: _Single, IndexSingles: int}
    fields = {name: (at, plain[kind]) for name, (at, kind) in row.fields.items() if kind in plain}
    (stride,) = {dtype_of(kind).itemsize for _, kind in fields.values()}

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _offset(builder, args[0], builder.mul(args[1], _INT64(stride)))

    return RowType(f"{row.name}Lane", fields)(row, types.int64), emit


def _size_of(row: RowType) -> int:
    return max(at + dtype_of(kind).itemsize for at, kind in row.fields.values())


@intrinsic
def clear(_: Any, row: RowType) -> Any:
    """Set every field to zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.memset(builder, args[0], _INT64(_size_of(row)), 0)
        return context.get_dummy_value()

    return types.none(row), emit


@intrinsic
def swap(_: Any, a: RowType, b: RowType) -> Any:
    """Exchange the contents of two rows."""
    size = _size_of(a)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        spare = builder.bitcast(cgutils.alloca_once(builder, ir.IntType(8), size), _BYTE_POINTER)
        for target, source in ((spare, args[0]), args, (args[1], spare)):
            cgutils.raw_memcpy(builder, target, source, _INT64(size), 1)
        return context.get_dummy_value()

    return types.none(a, a), emit


@intrinsic
def prefetch(_: Any, row: RowType, lines: Any) -> Any:
    """Start to load the first `lines` cache lines of a row that will be needed soon."""
    if not isinstance(lines, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [_BYTE_POINTER, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(lines.literal_value):
            builder.call(
                function, [_offset(builder, args[0], 64 * line), flag(0), flag(3), flag(1)]
            )
        return context.get_dummy_value()

    return types.none(row, lines), emit


def opener(row: type[Item]) -> Callable[[int], Item]:
    """Make the kernel function that finds a `row` at an address."""
    signature = _kernel_type(row)(types.int64)

    @intrinsic
    def open_row(_: Any, address: Any) -> Any:
        return signature, lambda context, builder, _, args: builder.inttoptr(args[0], _BYTE_POINTER)

    return open_row
