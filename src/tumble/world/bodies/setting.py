"""An option as an attribute, which reads and writes alike on a body, a group and a part."""

from typing import TYPE_CHECKING, Any

import numpy as np

from tumble._checks import flag, show
from tumble.errors import InputError
from tumble.world.readonly import reading

if TYPE_CHECKING:
    from tumble.world.bodies.group import Bodies


class Setting:
    """Every body of a group is checked before any is changed."""

    absent: Any = None
    """What a removed member of a group reads as. With None, a group gives a list."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, handle: Any, owner: type) -> Any:
        if handle is None:
            return self
        if handle._count is None:
            return self.read(handle, handle._live_slot())
        return self._read_all(handle)

    def __set__(self, handle: Any, value: Any) -> None:
        registry = handle._registry
        registry.lock.acquire()  # faster than `with`
        try:
            if handle._count is not None:
                return self._write_all(handle, value)
            slot = handle._live_slot()
            self.write(handle, slot, self.checked(handle, slot, value))
            registry.storage.mark_edited(slot)
        finally:
            registry.lock.release()

    def _read_all(self, group: "Bodies") -> Any:
        values = [self.absent if x.removed else self.read(x, x._slot) for x in group]
        return values if self.absent is None else reading(np.array(values, type(self.absent)))

    def _write_all(self, group: "Bodies", value: Any) -> None:
        given, checked = zip(group, self.each(group, value), strict=True), []
        for index, (body, one) in enumerate(given):
            try:
                if not body.removed:
                    checked.append((body, self.checked(body, body._slot, one)))
            except InputError as error:
                raise InputError(
                    f"At index {index} of the group, {body.label!r}: {error}"
                ) from None
        for body, one in checked:
            self.write(body, body._slot, one)
            group._registry.storage.mark_edited(body._slot)

    def each(self, group: "Bodies", value: Any) -> list[Any]:
        """From one value for all of a group, or a list with one for each."""
        if not self.is_several(value):
            return [value] * len(group)
        if len(value) != len(group):
            raise InputError(
                f"{self.name} is {show(value)}, and there are {len(group):,} bodies. "
                "Give one value for all, or a list with one for each."
            )
        return list(value)

    def is_several(self, value: Any) -> bool:
        return isinstance(value, list | tuple | np.ndarray)

    def read(self, body: Any, slot: int) -> Any:
        raise NotImplementedError

    def checked(self, body: Any, slot: int, value: Any) -> Any:
        raise NotImplementedError

    def write(self, body: Any, slot: int, value: Any) -> None:
        raise NotImplementedError


class Flag(Setting):
    absent = False

    def checked(self, body: Any, slot: int, value: Any) -> Any:
        return value if type(value) is bool else flag(self.name, value)
