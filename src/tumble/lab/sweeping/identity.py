"""Telling whether two functions are the same, from one run of Python to the next.

A function is its code and every value that it can see. The user's own functions and classes are
followed into; those of installed packages count by name. Comments and line numbers do not count.
"""

import copyreg
import dis
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

# Python fills these in itself, some of them only once a class has been pickled.
_BOOKKEEPING = {"__doc__", "__module__", "__firstlineno__", "__slotnames__", "_abc_impl"}
# A world tells its copies and its sands apart by random numbers, which never reach the physics.
_TAGS = range(2**40, 2**63)
_BOUND = (MethodType, partial)  # these hold values besides the function
# Saved sweeps know the ready-made jobs by these names, wherever their code lives.
_SAVED_AS = {
    "tumble.lab.sweeping.jobs": "tumble.cli.sweep_job",
    "tumble.lab.sweeping.measures": "tumble.cli.sweep_measures",
}


class Identity:
    """The `digest` of a value, and the user's own `modules` that went into it."""

    def __init__(self, value: object) -> None:
        self.modules: set[str] = set()
        self._hash = hashlib.sha256()
        self._seen: dict[int, tuple[int, object]] = {}  # holding a value keeps its id unique
        self._tags: dict[int, int] = {}
        self._in_world = False
        self._add(value)
        self.digest = self._hash.hexdigest()

    def _add(self, value: Any) -> None:
        if self._in_world and type(value) is int and value in _TAGS:
            self._add(f"tag {self._tags.setdefault(value, len(self._tags))}")
        elif value is None or isinstance(value, str | bytes | int | float | complex):
            self._hash.update(f"{value!r};".encode())
        elif type(value) is np.ndarray and not value.dtype.hasobject:
            self._add((str(value.dtype), value.shape))
            for name in value.dtype.names or ():  # the padding between fields is not data
                self._add(value[name])
            if not value.dtype.names:
                self._hash.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
        elif type(value) in (tuple, frozenset) or isinstance(value, CodeType):
            self._add_all(value)
        elif id(value) in self._seen:
            self._add(f"again {self._seen[id(value)][0]}")
        else:
            self._seen[id(value)] = len(self._seen), value
            self._add_all(value)

    def _add_all(self, value: object) -> None:
        was_in_world = self._in_world
        self._in_world |= type(value).__module__.startswith("tumble.world.")
        self._hash.update(b"(")
        for part in self._parts(value):
            self._add(part)
        self._hash.update(b")")
        self._in_world = was_in_world

    def _parts(self, value: Any) -> Any:
        if type(value) in (tuple, list):
            return value
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, set | frozenset):  # whose order changes from run to run
            members = [Identity(member) for member in value]
            self.modules.update(*(member.modules for member in members))
            return sorted(member.digest for member in members)
        if isinstance(value, CodeType):
            return value.co_varnames, *_instructions(value)
        if isinstance(value, ModuleType):
            return [value.__name__]
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if isinstance(value, type):
            if not self._is_own(value.__module__):
                return _name(value)
            names = sorted(vars(value).keys() - _BOOKKEEPING)
            return value.__bases__, [(name, vars(value)[name]) for name in names]
        return _object_parts(value)

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        yield function.__defaults__, function.__kwdefaults__
        seen = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is not assigned yet
                seen.append(cell.cell_contents)
        if not self._is_own(function.__globals__.get("__name__")):
            yield *_name(function), seen
            return
        code, scope = function.__code__, function.__globals__
        seen += [scope.get(name) for name in _names(code, "LOAD_GLOBAL", "LOAD_NAME")]
        yield code, seen
        attributes = _names(code, "LOAD_ATTR", "LOAD_METHOD")
        modules = [value for value in seen if isinstance(value, ModuleType)]
        for module in modules:  # which grows, as in package.module.function
            if self._is_own(module.__name__):
                used = [vars(module).get(name) for name in attributes]
                modules += [m for m in used if isinstance(m, ModuleType) and m not in modules]
                yield used

    def _is_own(self, name: str | None) -> bool:
        if name is None or name == "__main__" or name not in sys.modules:
            return True
        file = getattr(sys.modules[name], "__file__", None)
        if file is None or any(Path(file).resolve().is_relative_to(root) for root in _installed()):
            return False
        self.modules.add(name)
        return True


def _name(value: type | FunctionType) -> tuple[str, str]:
    return _SAVED_AS.get(value.__module__, value.__module__), value.__qualname__


def _object_parts(value: Any) -> list[object]:
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, cached_property):
        return [value.func]
    if callable(value) and hasattr(value, "__wrapped__") and not isinstance(value, _BOUND):
        return [type(value), value.__wrapped__]  # as by functools.cache or numba.njit
    if isinstance(value, classmethod):
        return [value.__func__]
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        recipe = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:  # such as a lock or an open file, which has no value to compare
        return [type(value)]
    if isinstance(recipe, str):
        return [recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _instructions(code: CodeType) -> Iterator[tuple[str, object]]:
    """With values in place of their indices, which a docstring would shift."""
    for step in dis.get_instructions(code):
        yield step.opname, step.argval


def _names(code: CodeType, *operations: str) -> list[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname in operations}
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names.update(_names(inner, *operations))
    return sorted(names)


@cache
def _installed() -> list[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    tumble = Path(__file__).resolve().parents[2]
    return [tumble, *(Path(folder).resolve() for folder in folders)]
