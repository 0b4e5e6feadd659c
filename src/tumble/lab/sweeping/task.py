"""A function pickled to travel to workers, which may have none of the user's files."""

import io
import pickle
import secrets
import sys
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cloudpickle

from tumble.errors import InputError
from tumble.lab.sweeping.chunk import Columns, Function, Outcome, describe, run_chunk

_CACHED_FUNCTION = type(lru_cache(print))
_loaded = threading.local()


@dataclass(frozen=True)
class PickledTask:
    key: str
    pickled: bytes
    vectorized: bool


def pickle_task(function: Function, own_modules: Collection[str], vectorized: bool) -> PickledTask:
    """The user's own modules go along whole where they can."""
    key = secrets.token_hex()
    with suppress(Exception):  # one holds a lock, say, so workers must import it
        return PickledTask(key, _pickled(function, own_modules), vectorized)
    try:
        return PickledTask(key, _pickled(function, ()), vectorized)
    except Exception as error:
        raise InputError(
            f"The function cannot be sent to workers ({error}). Create that object inside the "
            "function, or give workers=1 to run it in this process."
        ) from error


def run_task(task: PickledTask, inputs: Columns) -> Outcome:
    """Each worker unpickles a task once, so whatever the function caches or compiles lasts."""
    if getattr(_loaded, "key", None) != task.key:
        try:
            _loaded.function, _loaded.key = pickle.loads(task.pickled), task.key
        except Exception as error:
            raise InputError(
                f"A worker cannot load the function ({describe(error)}). Install the same "
                "packages wherever the workers run, or give workers=1 to run it in this process."
            ) from None
    return run_chunk(_loaded.function, task.vectorized, inputs)


def _pickled(function: Function, whole_modules: Collection[str]) -> bytes:
    added = set(whole_modules) - cloudpickle.list_registry_pickle_by_value()
    for name in added:
        cloudpickle.register_pickle_by_value(sys.modules[name])
    try:
        file = io.BytesIO()
        _Pickler(file).dump(function)
        return file.getvalue()
    finally:
        for name in added:
            cloudpickle.unregister_pickle_by_value(sys.modules[name])


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A function under `functools.cache` would go by its name, which workers do not know."""
        if isinstance(value, _CACHED_FUNCTION):
            whole = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
            if value.__module__ in whole or "<locals>" in value.__qualname__:
                return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)
