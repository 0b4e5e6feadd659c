"""Between rows of four singles and lanes of eight."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tumble._jit.lanes import EIGHT, QUAD


def _shuffle(builder: Any, a: Any, b: Any, order: Any) -> Any:
    return builder.shuffle_vector(
        a, b, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), list(order))
    )


@intrinsic
def transpose(_: Any, p: Any, q: Any, r: Any, s: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, rows: Any) -> Any:
        for _round in range(2):  # interleaving twice is a transposition
            rows = [
                _shuffle(builder, rows[i], rows[i + 2], order)
                for i in (0, 1)
                for order in ((0, 4, 1, 5), (2, 6, 3, 7))
            ]
        return context.make_tuple(builder, signature.return_type, rows)

    return types.UniTuple(QUAD, 4)(QUAD, QUAD, QUAD, QUAD), emit


@intrinsic
def join(_: Any, low: Any, high: Any) -> Any:
    return EIGHT(QUAD, QUAD), lambda context, builder, _, args: _shuffle(
        builder, args[0], args[1], range(8)
    )


@intrinsic
def halves(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = [_shuffle(builder, args[0], args[0], range(first, first + 4)) for first in (0, 4)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(QUAD, 2)(EIGHT), emit
