"""Records and tables that live in NumPy arrays, and that kernels reach through bare pointers.

A `Row` subclass declares its fields once, and gets a NumPy dtype for Python and a type for Numba.
A `Table` field points to an array of rows or integers, so one address hands a kernel the whole
state, with no reference counts. Indices are checked under NUMBA_BOUNDSCHECK=1.
"""

import inspect
import operator
from collections.abc import Callable, Iterator
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    NamedTuple,
    TypeVar,
    get_args,
    get_origin,
)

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
from tumble._jit.compile import inline
from tumble._jit.lanes import EIGHT, LANES, QUAD, SINGLES, VEC, WIDTH, Lanes, Quad, Singles, Vec

Item = TypeVar("Item")
Long = Annotated[int, "64 bits"]
"""A plain `int` field takes 32 bits."""
Small = Annotated[int, "8 bits"]
IndexLanes = Annotated[int, "one in each lane"]
"""Read and written through `lane(row, i)`."""
IndexSingles = Annotated[int, "one in each of the Singles"]
IndexQuad = Annotated[int, "one in each lane of a Quad"]
Single = Annotated[float, "32 bits"]

CACHE_LINE = 64
ANY_FIELD = "value"
"""The one name of a field that may lie over others, as in addresses.py."""
_ITEM = "an item of a table"
BYTE_POINTER = ir.IntType(8).as_pointer()
INT64 = ir.IntType(64)
_TABLE_HEADER = np.dtype(
    [(name, "i8") for name in ("address", "capacity", "count", "needed")], align=True
)

# annotation: (dtype, type in memory, type in a kernel)
_PLAIN: dict[Any, tuple[Any, Any, Any]] = {
    float: ("f8", types.float64, types.float64),
    int: ("i4", types.int32, types.int64),
    Long: ("i8", types.int64, types.int64),
    Small: ("i1", types.int8, types.int64),
    bool: ("?", types.uint8, types.boolean),
    Vec: (("f8", 2), VEC, VEC),
    Lanes: (("f8", WIDTH), LANES, LANES),
    Quad: (("f4", 4), QUAD, QUAD),
    Singles: (("f4", SINGLES), EIGHT, EIGHT),
    Single: ("f4", types.float32, types.float64),
    IndexSingles: (("i4", SINGLES), types.int32, types.int64),
    IndexQuad: (("i4", 4), types.int32, types.int64),
    IndexLanes: (("i8", WIDTH), types.int64, types.int64),
}


class Table(Generic[Item]):
    """The annotation of a field that points to an array. Its first `count` items are in use."""

    capacity: int
    count: int
    needed: int
    """The capacity that a kernel last asked Python for."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> Item: ...
        def __setitem__(self, index: int, value: Item) -> None: ...
        def __iter__(self) -> Iterator[Item]: ...


class View(Table[Item]):
    """The annotation of a field that a kernel points at part of a table, with `carve`."""


class Growth(NamedTuple):
    """How Python sizes a table."""

    least: int = 16
    factor: float = 2.0  # the least by which it grows
    leader: str = ""  # a table that it grows with
    times: int = 1  # its items for each of the leader's


def sized(least: int = 16, factor: float = 2.0) -> Any:
    """The value of a Table field that grows on its own. One with no value is lent by a caller."""
    return Growth(least, factor)


def per(leader: str, times: int = 1) -> Any:
    """The value of a Table field that grows with another."""
    return Growth(leader=leader, times=times)


class RowType(types.Type):
    """A pointer to a record. `fields` maps a name to its offset and annotation."""

    def __init__(self, name: str, fields: dict[str, tuple[int, Any]]) -> None:
        super().__init__(name)
        self.fields = fields

    def __getstate__(self) -> dict[str, Any]:
        """The cache needs only the name, which is the type's identity."""
        return {"name": self.name}


class TableType(RowType, types.IterableType):
    def __init__(self, kind: Any) -> None:
        (self.item,), self.is_view = get_args(kind), get_origin(kind) is View
        name = f"{get_origin(kind).__name__}_{self.item.__name__}"
        super().__init__(name, {"capacity": (8, Long), "count": (16, Long), "needed": (24, Long)})

    @property
    def iterator_type(self) -> Any:
        return _Cursor(self)


class _Cursor(types.SimpleIteratorType):
    def __init__(self, table: TableType) -> None:
        super().__init__(f"Cursor_{table.name}", kernel_type(table.item))
        self.table = table


class Row:
    """The base of a record's declaration. A `padded` one takes whole cache lines."""

    dtype: ClassVar[np.dtype[np.void]]
    numba_type: ClassVar[RowType]

    def __init_subclass__(cls, padded: bool = False) -> None:
        declared = cls.declared()
        formats = {"names": list(declared), "formats": list(map(dtype_of, declared.values()))}
        size = np.dtype(formats, align=True).itemsize  # type: ignore[call-overload]
        size += -size % CACHE_LINE * padded
        cls.dtype = np.dtype(formats | {"itemsize": size}, align=True)  # type: ignore[call-overload]
        layout: Any = cls.dtype.fields
        fields = {name: (layout[name][1], kind) for name, kind in declared.items()}
        cls.numba_type = RowType(cls.__name__, fields)

    @classmethod
    def declared(cls) -> dict[str, Any]:
        """The annotation of each field, those of its bases included."""
        owners = cls.__mro__[: cls.__mro__.index(Row)]
        return {n: kind for owner in owners for n, kind in inspect.get_annotations(owner).items()}

    @classmethod
    def tables(cls) -> dict[str, np.dtype[Any]]:
        """The dtype of the array behind each Table field."""
        declared = cls.declared().items()
        return {n: dtype_of(get_args(kind)[0]) for n, kind in declared if _is_table(kind)}


def header(array: np.ndarray[Any, Any], count: int | None = None) -> tuple[int, int, int, int]:
    """The value that points a Table field at an array, by default all in use."""
    return array.ctypes.data, array.size, array.size if count is None else count, 0


def retyped(row: type[Row], swaps: dict[Any, Any]) -> Any:
    """A row with the same fields, of other kinds where `swaps` says so, in views too."""
    swaps = swaps | {View[old]: View[new] for old, new in swaps.items()}  # type: ignore[valid-type]
    fields = {name: swaps.get(kind, kind) for name, kind in row.declared().items()}
    padded = row.dtype.itemsize % CACHE_LINE == 0
    return type(f"Single{row.__name__}", (Row,), {"__annotations__": fields}, padded=padded)


def _is_table(kind: Any) -> bool:
    return get_origin(kind) in (Table, View)


def dtype_of(kind: Any) -> np.dtype[Any]:
    if kind in _PLAIN:
        return np.dtype(_PLAIN[kind][0])
    return _TABLE_HEADER if _is_table(kind) else kind.dtype


def kernel_type(kind: Any) -> Any:
    if kind in _PLAIN:
        return _PLAIN[kind][2]
    return TableType(kind) if _is_table(kind) else kind.numba_type


def offset_by(builder: Any, pointer: Any, size: Any) -> Any:
    return builder.gep(pointer, [INT64(size) if isinstance(size, int) else size], inbounds=True)


def _tag(builder: Any, access: Any, name: str) -> None:
    """Tell LLVM that only fields of one name can overlap, so that it keeps more in registers."""
    if name == ANY_FIELD:
        return
    tags, node = vars(builder.module).setdefault("field_tags", {}), builder.module.add_metadata
    if name not in tags:
        scalar = node([name, node(["rows"]), INT64(0)])
        tags[name] = node([scalar, scalar, INT64(0)])
    access.set_metadata("tbaa", tags[name])


def _load(context: Any, builder: Any, pointer: Any, kind: Any, name: str) -> Any:
    if kind not in _PLAIN:
        return pointer
    _, stored, used = _PLAIN[kind]
    typed = builder.bitcast(pointer, context.get_value_type(stored).as_pointer())
    value = builder.load(typed, align=dtype_of(kind).alignment)
    _tag(builder, value, name)
    if kind is bool:
        return builder.icmp_unsigned("!=", value, value.type(0))
    return context.cast(builder, value, stored, used)


def _store(
    context: Any, builder: Any, pointer: Any, kind: Any, name: str, value: Any, given: Any
) -> Any:
    value = context.cast(builder, value, given, _PLAIN[kind][1])
    typed = builder.bitcast(pointer, value.type.as_pointer())
    _tag(builder, builder.store(value, typed, dtype_of(kind).alignment), name)
    return context.get_dummy_value()


@register_model(RowType)
@register_model(TableType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: RowType) -> None:
        super().__init__(manager, row, BYTE_POINTER)


@infer_getattr
class _Fields(AttributeTemplate):
    key = RowType

    def generic_resolve(self, row: RowType, name: str) -> Any:
        return kernel_type(row.fields[name][1]) if name in row.fields else None


@lower_getattr_generic(RowType)
def _get_field(context: Any, builder: Any, row: RowType, pointer: Any, name: str) -> Any:
    offset, kind = row.fields[name]
    return _load(context, builder, offset_by(builder, pointer, offset), kind, name)


@lower_setattr_generic(RowType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> Any:
    offset, kind = signature.args[0].fields[name]
    pointer = offset_by(builder, args[0], offset)
    return _store(context, builder, pointer, kind, name, args[1], signature.args[1])


def find_item(context: Any, builder: Any, table: TableType, pointer: Any, index: Any) -> Any:
    if CHECK_BOUNDS:
        capacity = _get_field(context, builder, table, pointer, "capacity")
        with builder.if_then(builder.icmp_unsigned(">=", index, capacity), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, (f"outside a {table}",))
    first = builder.load(builder.bitcast(pointer, BYTE_POINTER.as_pointer()))
    _tag(builder, first, "the address of a table")
    if not table.is_view:  # only Python moves it, so LLVM may keep its address in a register
        first.set_metadata("invariant.load", builder.module.add_metadata([]))
    return offset_by(builder, first, builder.mul(index, INT64(dtype_of(table.item).itemsize)))


@declare(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        if isinstance(args[0], TableType):
            return kernel_type(args[0].item)(args[0], types.int64)
        return None


@declare(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        if isinstance(args[0], TableType):
            return types.none(args[0], types.int64, kernel_type(args[0].item))
        return None


@lower_builtin(operator.getitem, TableType, types.int64)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table = signature.args[0]
    return _load(context, builder, find_item(context, builder, table, *args), table.item, _ITEM)


@lower_builtin(operator.setitem, TableType, types.int64, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, _, given = signature.args
    pointer = find_item(context, builder, table, *args[:2])
    return _store(context, builder, pointer, table.item, _ITEM, args[2], given)


@register_model(_Cursor)
class _CursorModel(models.StructModel):
    def __init__(self, manager: Any, cursor: _Cursor) -> None:
        members = [("table", cursor.table), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, cursor, members)


@lower_builtin("getiter", TableType)
def _start_loop(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cursor = context.make_helper(builder, signature.return_type)
    cursor.table, cursor.index = args[0], cgutils.alloca_once_value(builder, INT64(0))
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
        pointer = find_item(context, builder, table, cursor.table, index)
        result.yield_(_load(context, builder, pointer, table.item, _ITEM))
        builder.store(builder.add(index, INT64(1)), cursor.index)


@intrinsic
def lane(_: Any, row: RowType, index: Any) -> Any:
    """One lane of a row of Lanes, as a row of plain numbers."""
    plain = {Lanes: float, IndexLanes: Long, Singles: Single, IndexSingles: int}
    plain |= {Quad: Single, IndexQuad: int}
    fields = {name: (at, plain[kind]) for name, (at, kind) in row.fields.items() if kind in plain}
    (stride,) = {dtype_of(kind).itemsize for _, kind in fields.values()}

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return offset_by(builder, args[0], builder.mul(args[1], INT64(stride)))

    return RowType(f"{row.name}Lane", fields)(row, types.int64), emit


def recaster(row: Any) -> Callable[[Item], Item]:
    """Make the kernel function that sees a row as the `row` that `retyped` made from it."""

    @intrinsic
    def recast(_: Any, given: RowType) -> Any:
        return row.numba_type(given), lambda context, builder, _, args: args[0]

    return recast


def opener(row: type[Item]) -> Callable[[int], Item]:
    """Make the kernel function that finds a `row` at an address."""
    signature = kernel_type(row)(types.int64)

    @intrinsic
    def open_row(_: Any, address: Any) -> Any:
        return signature, lambda context, builder, _, args: builder.inttoptr(args[0], BYTE_POINTER)

    return open_row


@inline
def append(table: Table[int], value: int) -> None:
    table[table.count] = value
    table.count += 1


@inline
def fits(table: Table[Any], count: int) -> bool:
    """If not, the kernel must return to Python, which then grows the table."""
    table.needed = count
    return count <= table.capacity
