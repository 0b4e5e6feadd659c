"""Which keys a call takes, and what to say about one that it does not."""

import difflib
import inspect
import reprlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, get_args, get_type_hints

from tumble.errors import InputError

Table = dict[str, Any]


def keywords_of(call: Callable[..., object]) -> dict[str, bool]:
    """Each keyword that `call` takes, and whether it is required."""
    keywords: dict[str, bool] = {}
    for name, parameter in inspect.signature(call).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            (options,) = get_args(get_type_hints(call)[name])  # Unpack[a TypedDict]
            keywords |= {key: key in options.__required_keys__ for key in options.__annotations__}
        elif name != "self":
            keywords[name] = parameter.default is parameter.empty
    return keywords


def lower_keys(table: object) -> Table:
    """A copy of `table` with its keys, and those of the tables in it, in lower case."""
    if not isinstance(table, dict):
        raise InputError(f"{reprlib.repr(table)} is not a table. Give keys and their values.")
    lowered: Table = {}
    for key, value in table.items():
        if key.lower() in lowered:
            raise InputError(f"{key!r} is given twice, in different letter case. Remove one.")
        is_ours = isinstance(value, dict) and key.lower() != "data"  # `data` is the user's own
        lowered[key.lower()] = lower_keys(value) if is_ours else value
    return lowered


def check_keys(table: Table, keywords: dict[str, bool]) -> None:
    for key in table:
        check_known(key, keywords, "key")
    if missing := [key for key, required in keywords.items() if required and key not in table]:
        raise InputError(f"{missing[0]!r} is missing. Add `{missing[0]} = ...`.")


def check_known(word: object, known: Collection[str], what: str) -> None:
    if isinstance(word, str) and word in known:
        return
    close = difflib.get_close_matches(str(word), known, n=1)
    remedy = f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(known)}."
    raise InputError(f"unknown {what} {word!r}. {remedy}")


@contextmanager
def blame(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any InputError."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise
