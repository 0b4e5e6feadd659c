"""Turn users' arguments into numbers and arrays, or say what is wrong with them."""

import difflib
import reprlib
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import inf, isfinite, ulp
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._machine import spare_memory
from tumble.errors import InputError

Floats = NDArray[np.float64]
Point = tuple[float, float]
Each = Any
"""A plain number or pair for a body on its own, or an array with one for each of many."""


@dataclass(frozen=True, slots=True)
class Range:
    """The finite numbers that an argument may take."""

    holds: Callable[[Any], Any]
    wanted: str
    least: float = inf
    most: float = -inf
    """Between these two it surely holds, which is quicker to test."""
    advice: str = ""
    """A sentence more, for whoever gave a number outside it."""


def between(least: float, most: float, wanted: str) -> Range:
    return Range(lambda x: (x >= least) & (x <= most), wanted, least, most)


_LARGEST = sys.float_info.max
ANY = Range(lambda x: True, "a finite number", -_LARGEST, _LARGEST)
POSITIVE = between(ulp(0), _LARGEST, "a finite number above 0")
NOT_NEGATIVE = between(0.0, _LARGEST, "a finite number, 0 or more")
LENGTH = between(1e-20, 1e20, "a finite number above 0, from 1e-20 to 1e20")
FRACTION = between(0.0, 1.0, "a number from 0 to 1")

_PLAIN = frozenset((float, int, np.float64))


_BRIEF = reprlib.Repr()
_BRIEF.maxother = 90  # so that a body is named whole


def show(value: object) -> str:
    """A value as it should stand in a message: on one line, and short."""
    return _BRIEF.repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)


# Other engines' words, which are spelt nothing like ours.
_SYNONYMS = {"elasticity": "restitution", "bounce": "restitution", "bounciness": "restitution"}


def suggest(word: object, choices: Iterable[str]) -> str:
    """The remedy for a word that is not among the choices."""
    choices = [choice for choice in choices if choice != word]
    wanted = str(word).lower()
    if _SYNONYMS.get(wanted) in choices:
        wanted = _SYNONYMS[wanted]
    close = difflib.get_close_matches(wanted, choices, n=1)
    if close:
        return f"Did you mean {close[0]!r}?"
    listed = ", ".join(map(repr, choices[:20])) + (", ..." if len(choices) > 20 else "")
    return f"Choose from {listed}." if choices else "There are none to choose from."


def known_options(
    owner: str, given: Mapping[str, Any], declared: type, others: Iterable[str] = ()
) -> None:
    """`declared` is a TypedDict, and `others` are the call's own keywords, to suggest too."""
    known = declared.__annotations__
    for name in given:
        if name not in known:
            raise InputError(f"{owner} has no option {name!r}. {suggest(name, [*known, *others])}")


def element(name: str, wrong: Any) -> tuple[str, tuple[Any, ...]]:
    """The first that is `wrong` in an array, as in "mass[3]", and its index."""
    index = np.unravel_index(np.argmax(wrong), np.shape(wrong))
    return f"{name}[{', '.join(map(str, index))}]" if index else name, index


def check_unmasked(name: str, value: Any) -> None:
    """NumPy would hand over whatever lies under a mask."""
    if hasattr(value, "mask") and np.ma.is_masked(value):  # `np.ma` is slow to load
        raise InputError(
            f"{element(name, np.ma.getmaskarray(value))[0]} is masked. "
            "Give it a value, as with .filled(), or leave it out."
        )


def floats(name: str, value: object, allowed: Range = ANY) -> Floats:
    """An array of any shape. A bad element is named by its index."""
    check_unmasked(name, value)
    try:
        array = np.asarray(value)
        if array.dtype.kind not in "iufO" or value is None:
            raise TypeError
        array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise _not_numbers(name, value, allowed) from None
    good = np.isfinite(array) & allowed.holds(array)
    if not good.all():
        label, index = element(name, ~good)
        given = "None" if np.asarray(value)[index] is None else f"{array[index]:g}"
        raise InputError(f"{label} is {given}. Give {allowed.wanted}. {allowed.advice}".rstrip())
    return array


def _not_numbers(name: str, value: object, allowed: Range) -> InputError:
    wanted = allowed.wanted
    if isinstance(value, list | tuple | np.ndarray):
        wanted = "numbers only, in rows of equal length"
        with suppress(ValueError):  # of rows that differ in shape
            cells = np.array(value, object)
            if (is_text := np.vectorize(isinstance, [bool])(cells, str)).any():
                name, index = element(name, is_text)
                value, wanted = cells[index], allowed.wanted
    text = "the text " if isinstance(value, str) else ""
    return InputError(f"{name} is {text}{show(value)}. Give {wanted}.")


def number(name: str, value: Any, allowed: Range = ANY) -> float:
    if type(value) is float and allowed.least <= value <= allowed.most:
        return value
    if type(value) in _PLAIN and abs(value) <= _LARGEST and allowed.holds(value):
        return float(value)
    if isinstance(value, list | tuple) or (array := floats(name, value, allowed)).ndim:
        raise InputError(f"{name} is {show(value)}. Give {allowed.wanted}, not several.")
    return float(array)


def whole_number(name: str, value: Any, least: int = 0) -> int:
    if not (is_integer(value) and value >= least):
        raise InputError(f"{name} is {show(value)}. Give a whole number, {least} or more.")
    return int(value)


def is_integer(value: object) -> bool:
    """True and False are not."""
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def pair(name: str, value: object, allowed: Range = ANY) -> Floats:
    array = floats(name, value, allowed)
    if array.shape != (2,):
        raise InputError(f"{name} is {show(value)}. Give a pair of numbers, as in (1, 2).")
    return array


def point(name: str, value: Any, allowed: Range = ANY) -> Point:
    """As `pair`, in plain numbers, which for one pair are many times faster than an array."""
    try:
        x, y = value if type(value) is tuple else _items(value)
        least, most = allowed.least, allowed.most
        if type(x) is float is type(y) and least <= x <= most and least <= y <= most:
            return x, y
        plain = type(x) in _PLAIN and type(y) in _PLAIN and isfinite(x) and isfinite(y)
        if plain and (allowed is ANY or (allowed.holds(x) and allowed.holds(y))):
            return float(x), float(y)
    except (TypeError, ValueError, LookupError, OverflowError):
        pass  # `pair` explains
    x, y = pair(name, value, allowed).tolist()
    return x, y


def _items(value: Any) -> Any:
    """Of an array, or of any sequence, such as pygame's vectors."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    return None if isinstance(value, dict | bytes) or len(value) != 2 else (value[0], value[1])


def derived(name: str, value: Each, allowed: Range) -> Each:
    """Check a number or an array that was worked out from the arguments."""
    return (
        number(name, value, allowed) if isinstance(value, float) else floats(name, value, allowed)
    )


def pairs(name: str, value: object) -> Floats:
    """An (n, 2) array."""
    array = floats(name, value)
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise InputError(f"{name} is {show(value)}. Give a list of (x, y) pairs.")
    return array


def number_each(name: str, value: object, count: int | None, allowed: Range = ANY) -> Floats:
    """One number for each of `count` bodies, or for all of them. None is a body on its own."""
    if count is None:
        return np.array([number(name, value, allowed)])
    return spread_over("bodies", name, floats(name, value, allowed), (count,))


def pair_each(name: str, value: object, count: int | None, allowed: Range = ANY) -> Floats:
    if count is None:
        return pair(name, value, allowed)[None]
    return spread_over("bodies", name, floats(name, value, allowed), (count, 2))


def spread_over(items: str, name: str, array: Floats, shape: tuple[int, ...]) -> Floats:
    """One value for all of some `items`, or one for each, as an array of `shape`."""
    if array.shape not in (shape, shape[1:]):
        raise InputError(
            f"{name} has shape {array.shape}, and there are {shape[0]:,} {items}. "
            f"Give one {'pair' if shape[1:] else 'number'} for all, or an array of shape {shape}."
        )
    return np.broadcast_to(array, shape)


def flag(name: str, value: object) -> bool:
    if type(value) not in (bool, np.bool_):
        raise InputError(f"{name} is {show(value)}. Give True or False.")
    return bool(value)


def check_size(numbers: int, remedy: str) -> None:
    if 8 * numbers > spare_memory(8 * numbers):
        raise InputError(f"The result needs {8e-9 * numbers:,.1f} GB, more than is free. {remedy}.")
