"""Python values as JSON, and records as named columns. Only the classes listed here are built."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import show
from tumble.air.drag import LinearDrag, QuadraticDrag, SphereDrag, TableDrag
from tumble.air.fluid import Fluid
from tumble.errors import InputError
from tumble.world.figures import Figures
from tumble.world.outline import Outline, Subject, Tie
from tumble.world.sand.catalog import Material
from tumble.world.saving.archive import require
from tumble.world.saving.migrations import DEFAULTS

Arrays = dict[str, NDArray[Any]]

_LAWS = (LinearDrag, QuadraticDrag, SphereDrag, TableDrag, Fluid)
_CLASSES: dict[str, Any] = {
    kind.__name__: kind for kind in (*_LAWS, Figures, Material, Outline, Subject, Tie)
}


def encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        return {"array": value.tolist() if np.isfinite(value).all() else encode(value.tolist())}
    if isinstance(value, tuple | list):
        return [encode(item) for item in value]
    if isinstance(value, dict):
        return {"dict": {key: encode(item) for key, item in value.items()}}
    if _CLASSES.get(type(value).__name__) is not type(value):
        raise InputError(
            f"A file cannot hold {show(value)}, whose class is not one of tumble's. "
            "Replace it with one that is, or use pickle."
        )
    return {type(value).__name__: encode_fields(value)}


def encode_fields(value: Any, leave_out: Iterable[str] = ()) -> dict[str, Any]:
    names = (field.name for field in fields(value) if field.name not in leave_out)
    return {name: encode(getattr(value, name)) for name in names}


def decode(value: Any) -> Any:
    """Sequences come back as tuples."""
    if isinstance(value, list):
        return tuple(map(decode, value))
    if not isinstance(value, dict):
        return value
    ((tag, inner),) = value.items()
    if tag == "float":
        return float(inner)
    if tag == "array":
        array = np.array(decode(inner), np.float64)
        array.flags.writeable = False
        return array
    if tag == "dict":
        return {key: decode(item) for key, item in inner.items()}
    return decode_fields(_CLASSES[tag], inner)


def decode_fields(kind: Any, saved: dict[str, Any], **others: Any) -> Any:
    """A field that the class has lost is ignored, and one that it has gained takes its default."""
    names = (field.name for field in fields(kind) if field.name not in others)
    return kind(**{name: decode(saved[name]) for name in names if name in saved}, **others)


def columns(name: str, rows: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    """A view of each plain field of some records, however deep it lies."""
    if rows.dtype.names is None:
        yield name, rows
    for field in rows.dtype.names or ():
        yield from columns(f"{name}/{field}", rows[field])


def fill_columns(name: str, rows: NDArray[Any], arrays: Arrays) -> None:
    for key, column in columns(name, rows):
        if key not in arrays:
            column[...] = DEFAULTS.get(key, 0)
            continue
        saved = arrays[key]
        fits = saved.shape == column.shape and np.can_cast(saved.dtype, column.dtype, "same_kind")
        require(fits, f"{key} is {saved.shape} of {saved.dtype}")
        column[...] = saved
