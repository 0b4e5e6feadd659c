"""Kernels run without the GIL, so no other thread may move a world's tables under one."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from tumble.errors import InputError

Method = TypeVar("Method", bound=Callable[..., Any])


def exclusive(method: Method) -> Method:
    """Make a method of a world or a handle wait for whatever another thread is doing to it."""

    @wraps(method)
    def locked(self: Any, *args: Any, **keywords: Any) -> Any:
        with self._registry.lock:
            return method(self, *args, **keywords)

    return cast(Method, locked)


def busy_error(call: str) -> InputError:
    return InputError(
        f"world.{call} was called during a step or a run of the same world, from a callback or "
        "from another thread. Call it before or after, or give each thread its own world.copy()."
    )
