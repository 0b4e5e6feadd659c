"""Calls on a batch that are written down once, and then played again and again."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import POSITIVE, Floats, number, show, suggest
from tumble._engine.batch import types
from tumble.errors import InputError
from tumble.world.batch.bodies import BatchBody
from tumble.world.batch.handle import Attribute, BatchHandle
from tumble.world.batch.pool import Pool
from tumble.world.batch.program import Mask, Program
from tumble.world.bodies.body import Body


class Routine:
    """A list of calls, which `play` makes in one visit to each world, on every core.

    Each call keeps your array, and reads or fills it whenever the routine plays, so change the
    arrays in place. `where` is a mask of the worlds that a call is for, and is read then too.
    """

    __slots__ = ("_pool", "_program")

    def __init__(self, pool: Pool) -> None:
        self._pool, self._program = pool, Program()

    def play(self) -> None:
        """Make the calls. If any value is bad, no world changes."""
        self._pool.replay(self._program)

    def reset(self, where: Mask | None = None) -> None:
        """Put worlds back as they were when the batch was made."""
        self._program.add(types.RESET, where=self._mask(where))

    def step(self, dt: float = 1 / 60, where: Mask | None = None) -> None:
        """Advance by `dt` seconds."""
        dt = number("dt", dt, POSITIVE)
        self._program.add(types.STEP, step_length=dt, where=self._mask(where))
        self._pool.prepare(self._program)

    def set(self, handle: Any, name: str, values: Floats, where: Mask | None = None) -> None:
        """Set an attribute of a body, a joint or the batch."""
        attribute = self._attribute(handle, name)
        self._check(name, values, attribute.shape_in(handle), float)
        attribute.write(handle, self._program, values, self._mask(where))

    def get(self, handle: Any, name: str, out: NDArray[Any], where: Mask | None = None) -> None:
        """Read an attribute of a body, a joint or the batch into `out`."""
        self._read(self._attribute(handle, name), handle, out, where)

    def apply_force(
        self, body: BatchBody, force: Floats, at: Floats | None = None, where: Mask | None = None
    ) -> None:
        """Push during the next step."""
        self._push(body, "force", force, at, where)

    def apply_torque(self, body: BatchBody, torque: Floats, where: Mask | None = None) -> None:
        """Twist during the next step."""
        self._push(body, "torque", torque, None, where)

    def apply_impulse(
        self, body: BatchBody, impulse: Floats, at: Floats | None = None, where: Mask | None = None
    ) -> None:
        """Strike now."""
        self._push(body, "impulse", impulse, at, where)

    def touching(
        self, body: BatchBody, other: Body | str | None, out: Mask, where: Mask | None = None
    ) -> None:
        """Read `body.touching(other)` into `out`."""
        self._read(self._body(body)._contact(types.TOUCHING, other), body, out, where)

    def met(
        self, body: BatchBody, other: Body | str | None, out: Mask, where: Mask | None = None
    ) -> None:
        """Read `body.met(other)` into `out`."""
        self._read(self._body(body)._contact(types.MET, other), body, out, where)

    def __reduce__(self) -> Any:
        raise InputError("A routine is tied to its arrays, so it cannot be copied. Make another.")

    def __repr__(self) -> str:
        return f"<Routine for {self._pool.count:,} worlds>"

    def _own(self, handle: Any) -> None:
        if not (isinstance(handle, BatchHandle) and handle._pool is self._pool):
            raise InputError(
                f"{show(handle)} is not of this batch. Give batch[name] or batch.joint(name)."
            )
        if handle._selection.mask is not None:
            raise InputError(f"{handle!r} is of some worlds only. Choose them with where=.")

    def _body(self, handle: Any) -> BatchBody:
        self._own(handle)
        if not isinstance(handle, BatchBody):
            raise InputError(f"{handle!r} is no body. Give batch[name].")
        return handle

    def _attribute(self, handle: Any, name: str) -> Attribute:
        self._own(handle)
        known = {key: one for key, one in vars(type(handle)).items() if isinstance(one, Attribute)}
        if not isinstance(name, str) or name not in known:
            raise InputError(
                f"{handle!r} has no {show(name)} for a routine. {suggest(name, known)}"
            )
        return known[name]

    def _read(self, attribute: Attribute, handle: Any, out: Any, where: Mask | None) -> None:
        self._check("out", out, attribute.shape_in(handle), attribute.dtype)
        if not out.flags.writeable:
            raise InputError("out is read-only. Give an array of your own, as from np.zeros.")
        attribute.read(handle, self._program, out, self._mask(where))

    def _push(self, body: Any, name: str, values: Any, at: Any, where: Mask | None) -> None:
        shape = self._body(body)._shape_of_push(name)
        self._check(name, values, shape, float)
        if at is not None:
            self._check("at", at, shape, float)
        body._push(self._program, name, values, at, self._mask(where))

    def _mask(self, where: Any) -> Mask | None:
        if where is not None:
            self._check("where", where, (), bool)
        return where

    def _check(self, name: str, array: Any, shape: tuple[int, ...], dtype: type) -> None:
        """It may be a view, such as a column of a larger array."""
        whole, is_array = (self._pool.count, *shape), isinstance(array, np.ndarray)
        if not (is_array and array.shape == whole and array.dtype == dtype):
            given = f"{array.dtype} of shape {array.shape}" if is_array else show(array)
            raise InputError(
                f"{name} is {given}. Give an array of {np.dtype(dtype)} of shape {whole}, "
                "which the routine will keep."
            )
        if hasattr(array, "mask"):
            raise InputError(
                f"{name} is a masked array, and a routine would not see its mask. "
                "Give a plain array, and choose the worlds with where=."
            )
        if not (array.flags.aligned and array[:1].flags.c_contiguous):
            raise InputError(
                f"One world's numbers in {name} do not lie together. Use np.ascontiguousarray."
            )
