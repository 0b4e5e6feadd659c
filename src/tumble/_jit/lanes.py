"""Explicit SIMD: values that are LLVM vectors of floats, with the operators of numbers.

`Lanes` holds WIDTH independent numbers and `Vec` one point in the plane. A plain number stands
for itself in every lane, so the same source compiles for floats and for lanes. LLVM splits a
vector that is wider than the hardware's, so one width runs anywhere.
"""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.core.typing.templates import infer_global as declare
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    models,
    register_model,
)

WIDTH, SINGLES = 4, 8
_INT32 = ir.IntType(32)
_COMPONENTS = "xyzw"


class _Packed:
    """The Python face of a vector type: it annotates kernels and has no instances."""

    x: float
    y: float

    if TYPE_CHECKING:
        # A field takes a plain number too, for all of its lanes.
        def __get__(self, row: object, owner: type) -> Self: ...
        def __set__(self, row: object, value: Self | float) -> None: ...
        def __add__(self, other: Self | float) -> Self: ...
        def __sub__(self, other: Self | float) -> Self: ...
        def __mul__(self, other: Self | float) -> Self: ...
        def __truediv__(self, other: Self | float) -> Self: ...
        def __radd__(self, other: float) -> Self: ...
        def __rsub__(self, other: float) -> Self: ...
        def __rtruediv__(self, other: float) -> Self: ...
        def __rmul__(self, other: float) -> Self: ...
        def __neg__(self) -> Self: ...
        def __abs__(self) -> Self: ...


class Vec(_Packed):
    """A point or a direction. Build one with `vec(x, y)`."""


class Lanes(_Packed):
    """WIDTH numbers that are computed on at once. Build them with `pack(x, y, z, w)`."""

    z: float
    w: float


class Quad(Lanes):
    """Four numbers in single precision. Build them with `quad(x, y, z, w)`."""


class Singles(_Packed):
    """SINGLES numbers in single precision, which go twice as fast."""


class PackedType(types.Type):
    def __init__(self, width: int, single: bool = False) -> None:
        super().__init__(f"packed{width}{'s' * single}")
        self.width, self.element = width, types.float32 if single else types.float64
        self.vector = ir.VectorType(ir.FloatType() if single else ir.DoubleType(), width)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        """So that a field of any precision takes a number, or as many numbers in double."""
        narrows = other == LANES and self == QUAD
        return Conversion.unsafe if narrows or isinstance(other, types.Float) else None


VEC, LANES = PackedType(2), PackedType(WIDTH)
QUAD, EIGHT = PackedType(4, single=True), PackedType(SINGLES, single=True)


@register_model(PackedType)
class _PackedModel(models.PrimitiveModel):
    def __init__(self, manager: Any, packed: PackedType) -> None:
        super().__init__(manager, packed, packed.vector)


@infer_getattr
class _Components(AttributeTemplate):
    key = PackedType

    def generic_resolve(self, packed: PackedType, name: str) -> Any:
        return types.float64 if name in _COMPONENTS[: packed.width] else None


@lower_getattr_generic(PackedType)
def _component(context: Any, builder: Any, packed: PackedType, value: Any, name: str) -> Any:
    number = builder.extract_element(value, _INT32(_COMPONENTS.index(name)))
    return context.cast(builder, number, packed.element, types.float64)


def _assemble(builder: Any, packed: PackedType, values: Any) -> Any:
    vector = ir.Constant(packed.vector, ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, _INT32(lane))
    return vector


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if given == wanted:
        return value
    number = context.cast(builder, value, given, getattr(wanted, "element", wanted))
    return (
        number if wanted == types.float64 else _assemble(builder, wanted, [number] * wanted.width)
    )


@lower_cast(types.Float, PackedType)
@lower_cast(PackedType, PackedType)
def _convert(context: Any, builder: Any, given: Any, wanted: PackedType, value: Any) -> Any:
    if isinstance(given, PackedType):
        return builder.fptrunc(value, wanted.vector)
    return _spread(context, builder, value, given, wanted)


def _define(build: Callable[..., Any], *functions: Any, on_floats: bool = False) -> None:
    """Give operators a meaning on vectors, and on vectors mixed with numbers."""

    class Typing(AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            packed = {arg for arg in args if not isinstance(arg, types.Number)}
            if not packed:
                return types.float64(*args) if on_floats else None
            result = packed.pop()
            return result(*args) if isinstance(result, PackedType) and not packed else None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        operands = zip(args, signature.args, strict=True)
        return build(
            builder, *(_spread(context, builder, *x, signature.return_type) for x in operands)
        )

    patterns = [(PackedType,), (PackedType, PackedType)]
    patterns += [(PackedType, types.Number), (types.Number, PackedType)]
    patterns += [(types.Number,), (types.Number, types.Number)] * on_floats
    for function in functions:
        declare(function)(type("Typing", (Typing,), {}))
        for pattern in patterns:
            lower_builtin(function, *pattern)(emit)


def larger(a: Any, b: Any) -> Any:
    """The larger in each lane; `b` if either is NaN."""
    return a if a > b else b


def smaller(a: Any, b: Any) -> Any:
    """The smaller in each lane; `b` if either is NaN."""
    return a if a < b else b


def at_least(a: Any, b: Any) -> Any:
    """As `larger`, and quicker, for numbers that are never NaN."""
    return larger(a, b)


def at_most(a: Any, b: Any) -> Any:
    """And as `smaller`."""
    return smaller(a, b)


def if_positive(a: Any, b: Any) -> Any:
    """`b` in each lane where `a` is above zero, and zero in the others."""
    return b if a > 0 else 0.0


def root(a: Any) -> Any:
    """The square root in each lane."""
    return a**0.5


def _llvm(name: str) -> Callable[..., Any]:
    def build(builder: Any, *args: Any) -> Any:
        kind = args[0].type
        packed = isinstance(kind, ir.VectorType)
        suffix = f"v{kind.count}{kind.element.intrinsic_name}" if packed else kind.intrinsic_name
        function = ir.FunctionType(kind, [kind] * len(args))
        return builder.call(
            cgutils.get_or_insert_function(builder.module, function, f"llvm.{name}.{suffix}"), args
        )

    return build


def _choose(comparison: str, with_nan: bool = True) -> Callable[..., Any]:
    def build(builder: Any, a: Any, b: Any) -> Any:
        # Single precision never relies on NaN, and without it this is one instruction.
        single = getattr(a.type, "element", None) == ir.FloatType()
        flags = ("nnan", "nsz") if single or not with_nan else ()
        return builder.select(
            builder.fcmp_ordered(comparison, a, b, flags=flags), a, b, flags=flags
        )

    return build


def _if_positive(builder: Any, a: Any, b: Any) -> Any:
    zero = ir.Constant(a.type, None)
    return builder.select(builder.fcmp_ordered(">", a, zero), b, zero)


_define(_if_positive, if_positive, on_floats=True)
_define(ir.IRBuilder.fadd, operator.add, operator.iadd)
_define(ir.IRBuilder.fsub, operator.sub, operator.isub)
_define(ir.IRBuilder.fmul, operator.mul, operator.imul)
_define(ir.IRBuilder.fdiv, operator.truediv)
_define(ir.IRBuilder.fneg, operator.neg)
_define(_llvm("sqrt"), root, on_floats=True)
_define(_llvm("fabs"), abs)
_define(_choose(">"), larger, on_floats=True)
_define(_choose("<"), smaller, on_floats=True)
_define(_choose(">", with_nan=False), at_least, on_floats=True)
_define(_choose("<", with_nan=False), at_most, on_floats=True)


def _constructor(packed: PackedType) -> Any:
    signature = packed(*[packed.element] * packed.width)
    return signature, lambda context, builder, _, args: _assemble(builder, packed, args)


@intrinsic
def _vec(_: Any, x: Any, y: Any) -> Any:
    return _constructor(VEC)


@intrinsic
def _pack(_: Any, x: Any, y: Any, z: Any, w: Any) -> Any:
    return _constructor(LANES)


@intrinsic
def _quad(_: Any, x: Any, y: Any, z: Any, w: Any) -> Any:
    return _constructor(QUAD)


quad: Callable[[float, float, float, float], Quad] = _quad
vec: Callable[[float, float], Vec] = _vec
pack: Callable[[float, float, float, float], Lanes] = _pack


@intrinsic
def all_at_most(_: Any, a: Any, b: Any) -> Any:
    """Whether a <= b in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(WIDTH))
        return builder.icmp_signed("==", mask, mask.type(-1))

    return types.boolean(LANES, LANES), emit


fused = _llvm("fmuladd")


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one instruction where the machine has it."""

    return a(a, a, a), lambda context, builder, _, args: fused(builder, *args)


def _across(combine: Callable[..., Any]) -> Callable[[Any], float]:
    @intrinsic
    def across(_: Any, packed: PackedType) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            lanes = [builder.extract_element(args[0], _INT32(i)) for i in range(packed.width)]
            while len(lanes) > 1:
                lanes = lanes[2:] + [combine(builder, *lanes[:2])]
            return context.cast(builder, lanes[0], packed.element, types.float64)

        return types.float64(packed), emit

    return across


lane_sum = _across(ir.IRBuilder.fadd)
largest_lane = _across(_choose(">"))
