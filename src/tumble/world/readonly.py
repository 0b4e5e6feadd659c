"""The arrays that handles give out."""

from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._jit.arrays import make_arrays_of
from tumble.errors import InputError

FLOAT = np.dtype(np.float64)
pack_pair = Struct("2d").pack
"""`Reading(2, FLOAT, pack_pair(x, y))` is the fastest way to a vector."""


class Reading(np.ndarray[Any, np.dtype[Any]]):
    """A read-only copy of some state.

    `ball.velocity += dv` makes a new array, which Python then assigns. `ball.position[0] = 1`
    raises, since the world would never see it.
    """

    def __setitem__(self, key: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise InputError(
                f"This array is a copy, so setting its item {key!r} would be lost. "
                "Assign the whole value, as in body.position = (x, y)."
            )
        super().__setitem__(key, value)

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False, /) -> Any:
        return array[()] if scalar else array

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))


def _in_place_if_writeable(name: str) -> Any:
    method = getattr(np.ndarray, name)
    return lambda self, other: method(self, other) if self.flags.writeable else NotImplemented


for _operation in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"):
    setattr(Reading, f"__i{_operation}__", _in_place_if_writeable(f"__i{_operation}__"))
make_arrays_of(Reading)


def pair_reading(pair: bytes) -> NDArray[Any]:
    return Reading(2, FLOAT, pair)


def reading(values: NDArray[Any]) -> NDArray[Any]:
    return Reading(values.shape, values.dtype, values.tobytes())  # bytes cannot be written to
