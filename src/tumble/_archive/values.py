"""Python values as JSON, and records as named columns."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._archive.container import Arrays, require
from tumble._checks import show
from tumble.errors import InputError


class Codec:
    """Builds only the dataclasses that it is given, so that a file can run no code."""

    def __init__(self, *classes: Any) -> None:
        self._classes = {kind.__name__: kind for kind in classes}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.ndarray):
            plain = value.tolist()
            return {"array": plain if np.isfinite(value).all() else self.encode(plain)}
        if isinstance(value, tuple | list):
            return [self.encode(item) for item in value]
        if isinstance(value, dict):
            return {"dict": {key: self.encode(item) for key, item in value.items()}}
        if self._classes.get(type(value).__name__) is not type(value):
            raise InputError(
                f"A file cannot hold {show(value)}, whose class is not one of tumble's. "
                "Replace it with one that is, or use pickle."
            )
        return {type(value).__name__: self.encode_fields(value)}

    def encode_fields(self, value: Any, leave_out: Iterable[str] = ()) -> dict[str, Any]:
        names = (field.name for field in fields(value) if field.name not in leave_out)
        return {name: self.encode(getattr(value, name)) for name in names}

    def decode(self, value: Any) -> Any:
        """Sequences come back as tuples."""
        if isinstance(value, list):
            return tuple(map(self.decode, value))
        if not isinstance(value, dict):
            return value
        ((tag, inner),) = value.items()
        if tag == "float":
            return float(inner)
        if tag == "array":
            array = np.array(self.decode(inner), np.float64)
            array.flags.writeable = False
            return array
        if tag == "dict":
            return {key: self.decode(item) for key, item in inner.items()}
        return self.decode_fields(self._classes[tag], inner)

    def decode_fields(self, kind: Any, saved: dict[str, Any], **others: Any) -> Any:
        """A field that the class has lost is ignored, and one it has gained takes its default."""
        names = (field.name for field in fields(kind) if field.name not in others)
        return kind(**{name: self.decode(saved[name]) for name in names if name in saved}, **others)


def columns(name: str, rows: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    """A view of each plain field of some records, however deep it lies."""
    if rows.dtype.names is None:
        yield name, rows
    for field in rows.dtype.names or ():
        yield from columns(f"{name}/{field}", rows[field])


def fill_columns(name: str, rows: NDArray[Any], arrays: Arrays) -> None:
    for key, column in columns(name, rows):
        saved = arrays[key]
        fits = saved.shape == column.shape and np.can_cast(saved.dtype, column.dtype, "same_kind")
        require(fits, f"{key} is {saved.shape} of {saved.dtype}")
        column[...] = saved
