"""What the handles of a batch share: a choice of worlds, and attributes that are arrays."""

from copy import copy
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumble._checks import ANY, Floats, Range, check_unmasked, floats, show, suggest
from tumble.errors import InputError
from tumble.world.batch.pool import Pool
from tumble.world.batch.program import Mask, Program
from tumble.world.readonly import reading
from tumble.world.storage import Indices


def chosen_worlds(worlds: Any, count: int) -> Indices:
    """From a mask, a slice, an index or a list of them."""
    if isinstance(worlds, slice):
        return np.arange(count)[worlds]
    check_unmasked("worlds", worlds)
    try:
        given = np.asarray(worlds)
    except ValueError:
        given = np.asarray(None)
    if given.dtype == bool:
        if given.shape != (count,):
            raise InputError(
                f"The mask has shape {given.shape}, and there are {count:,} worlds. "
                f"Give an array of shape ({count},)."
            )
        return np.flatnonzero(given)
    if given.ndim > 1 or (given.dtype.kind not in "iu" and given.size):
        raise InputError(f"worlds is {show(worlds)}. Give a mask of True and False, or indices.")
    if (outside := (given < -count) | (given >= count)).any():
        raise InputError(
            f"There is no world {given[outside].flat[0]}. Give indices from 0 to {count - 1}."
        )
    indices = np.asarray(given.astype(np.intp) % count)
    if np.unique(indices).size < indices.size:
        raise InputError(
            f"worlds is {show(worlds)}, which has an index twice. If it is a mask, make it boolean."
        )
    return indices


class Selection:
    """Some worlds of a batch, or all. Users' arrays cover those, and the engine's every world."""

    def __init__(self, count: int, worlds: Any = None) -> None:
        self.count, self.indices = count, None if worlds is None else chosen_worlds(worlds, count)
        self.shape = (count,) if self.indices is None else self.indices.shape
        self.mask: Mask | None = None
        if self.indices is not None:
            self.mask = np.zeros(count, bool)
            self.mask[self.indices] = True

    def spread(self, name: str, value: object, shape: tuple[int, ...], allowed: Range) -> Floats:
        """A value of `shape` for each world, from one for each chosen world or one for all."""
        given, whole = floats(name, value, allowed), (*self.shape, *shape)
        # A lone number is never a pair, and an array for each world never one for each body.
        if given.shape not in (whole, shape, shape[-1:] if shape[-1:] == (2,) else ()):
            raise InputError(
                f"{name} has shape {given.shape}. Give {whole}, with the worlds first, or "
                f"{shape or 'one number'} for all of them."
            )
        if given.shape != whole or not self.shape:
            one = np.ascontiguousarray(np.broadcast_to(given, shape)).reshape(shape)
            return np.broadcast_to(one, (self.count, *shape))
        if self.indices is None:
            return np.ascontiguousarray(given)
        values = np.zeros((self.count, *shape))
        values[self.indices] = given
        return values

    def pick(self, values: NDArray[Any]) -> Any:
        chosen = values if self.indices is None else values[self.indices]
        return reading(chosen) if chosen.ndim else chosen.item()


class BatchHandle:
    """`handle[worlds]` is the same thing in only some worlds: a mask, indices or a slice."""

    __slots__ = ("_pool", "_selection")
    _members: tuple[int, ...] = ()
    """The axis that a group adds."""
    _alone: tuple[type, ...] = ()
    """The classes of what it stands for, outside a batch."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._selection = pool, Selection(pool.count)

    def __getitem__(self, worlds: Any) -> Self:
        if self._selection.indices is not None:
            raise InputError("Its worlds are chosen already. Choose them all in one index.")
        narrowed = copy(self)
        narrowed._selection = Selection(self._pool.count, worlds)
        return narrowed

    __iter__ = None

    if not TYPE_CHECKING:  # which would take any name for an attribute

        def __getattr__(self, name: str) -> Any:
            raise self._lacks(name)

        def __setattr__(self, name: str, value: Any) -> None:
            if not (hasattr(type(self), name) or hasattr(self, "__dict__")):
                raise self._lacks(name)
            object.__setattr__(self, name, value)

    def _lacks(self, name: str) -> AttributeError:
        if name.startswith("_"):  # as `copy` and NumPy ask for, which must be quick
            return AttributeError(name)
        remedy = suggest(name, (one for one in dir(type(self)) if not one.startswith("_")))
        if any(hasattr(kind, name) for kind in self._alone):
            remedy = "Use it before the batch is made, or in the copy that batch.world(i) gives."
        return AttributeError(f"A {type(self).__name__} has no {name!r}. {remedy}", name=name)


class Attribute:
    """Something that each world has. A subclass says which operations read and write it."""

    shape: tuple[int, ...] = ()
    dtype: type = float
    allowed = ANY

    def __init__(self, doc: str = "") -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def shape_in(self, handle: Any) -> tuple[int, ...]:
        return *handle._members, *self.shape

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        raise NotImplementedError

    def write(self, handle: Any, program: Program, values: Floats, where: Mask | None) -> None:
        raise InputError(f"{self.name} is measured, so it cannot be set.")

    def values_in(self, handle: Any) -> NDArray[Any]:
        """With zeros for the worlds that are not chosen."""
        out, program = np.zeros((handle._pool.count, *self.shape_in(handle)), self.dtype), Program()
        self.read(handle, program, out, handle._selection.mask)
        handle._pool.play(program)
        return out

    def __get__(self, handle: Any, owner: type) -> Any:
        return self if handle is None else handle._selection.pick(self.values_in(handle))

    def __set__(self, handle: Any, value: ArrayLike) -> None:
        selection, program = handle._selection, Program()
        values = selection.spread(self.name, value, self.shape_in(handle), self.allowed)
        self.write(handle, program, values, selection.mask)
        handle._pool.play(program)
