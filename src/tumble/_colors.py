"""Colours as users give them. Inside, one is a CSS name or a #hex code, or packed in an int."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumble._checks import check_unmasked, show
from tumble.errors import InputError

Color = str | ArrayLike
"""A CSS name or code; or red, green, blue and perhaps opacity, from 0 to 255, as in pygame."""
Bytes = NDArray[np.uint8]

SANDS = ("#d2b07a", "#b5653d", "#6f7480", "#e8dcc0", "#7d9468")
"""For sands that have no colour of their own, in order of creation."""

_REMEDY = (
    "Give a CSS name such as 'teal', hex such as '#008080', or 3 or 4 numbers from 0 to 255, "
    "such as (0, 128, 128)."
)
_PACKED = np.dtype("<i4")


def checked_color(name: str, value: Any) -> str:
    """A name or a code stays as it was written."""
    if type(value) is str or (type(value) is tuple and {*map(type, value)} == {int}):
        return _remembered_text(name, value)
    return _text(name, value)


def _text(name: str, value: Any) -> str:
    channels = channels_of(name, value)
    return str(value) if isinstance(value, str) else _code(channels)


_remembered_text = lru_cache(1024)(_text)


def color_each(name: str, value: Any, count: int) -> list[str]:
    """From one colour for all, or one for each."""
    if is_one_color(value):
        return [checked_color(name, value)] * count
    channels = channels_each(name, value, count)
    pairs = zip(value, channels, strict=True)
    return [str(one) if isinstance(one, str) else _code(own) for one, own in pairs]


def channels_of(name: str, value: Any) -> Bytes:
    """Red, green, blue and opacity."""
    if not isinstance(value, str):
        return _from_numbers(name, value, 1)
    from PIL import ImageColor

    try:
        return np.array((*ImageColor.getrgb(value), 255)[:4], np.uint8)
    except (ValueError, OverflowError):
        raise InputError(f"{name} is {show(value)}. {_REMEDY}") from None


def channels_each(name: str, value: Any, count: int) -> Bytes:
    """(count, 4), from one colour for all, or one for each."""
    if is_one_color(value):
        return np.tile(channels_of(name, value), (count, 1))
    if len(value) != count:
        raise InputError(
            f"{name} has {len(value):,} colours. Give one for all, or {count:,}, one for each."
        )
    if isinstance(value, np.ndarray) and value.dtype.kind not in "OU" and count:
        return _from_numbers(name, value, 2)
    each = [channels_of(f"{name}[{index}]", one) for index, one in enumerate(value)]
    return np.array(each, np.uint8).reshape(count, 4)


def is_one_color(value: Any) -> bool:
    """As against a list of them."""
    if not isinstance(value, list | tuple | np.ndarray) or getattr(value, "ndim", 1) == 0:
        return True
    return len(value) > 0 and isinstance(value[0], int | float | np.number)


def packed(channels: Bytes) -> NDArray[np.int32]:
    """An int for each colour. 0 is kept to mean none, so clear black becomes clear white."""
    channels = np.where(channels.any(axis=-1, keepdims=True), channels, (255, 255, 255, 0))
    return np.ascontiguousarray(channels, np.uint8).view(_PACKED)[..., 0]


def unpacked(colors: NDArray[Any]) -> Bytes:
    return colors.astype(_PACKED).view(np.uint8).reshape(-1, 4)


def _from_numbers(name: str, value: Any, dimensions: int) -> Bytes:
    check_unmasked(name, value)
    try:
        numbers = np.asarray(value)
    except ValueError:
        numbers = np.empty(0)
    is_shaped = numbers.ndim == dimensions and numbers.shape[-1] in (3, 4)
    if not (
        is_shaped and numbers.dtype.kind in "iuf" and ((numbers > -0.5) & (numbers < 255.5)).all()
    ):
        raise InputError(f"{name} is {show(value)}. {_REMEDY}")
    # Matplotlib and CSS count to 1, and such a colour would come out black or clear.
    if numbers.dtype.kind == "f" and any(
        0 < part.max(initial=0) <= 1 for part in (numbers[..., :3], numbers[..., 3:])
    ):
        raise InputError(
            f"{name} is {show(value)}, which looks like shares of 1, but colours and opacity go "
            "from 0 to 255. Multiply by 255, or give whole numbers of type int."
        )
    channels = np.full((*numbers.shape[:-1], 4), 255, np.uint8)
    channels[..., : numbers.shape[-1]] = np.rint(numbers)
    return channels


def _code(channels: Bytes) -> str:
    return "#" + channels[: 3 if channels[3] == 255 else 4].tobytes().hex()
