"""Impulses that wait for their time."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from tumble._checks import Point, number
from tumble.errors import InputError


class Impulse(NamedTuple):
    time: float
    slot: int
    impulse: Point
    at: Point | None
    """In the body's frame. None is its centre of mass, wherever that comes to lie."""


def in_order(impulses: Iterable[Impulse]) -> tuple[Impulse, ...]:
    return tuple(sorted(impulses, key=attrgetter("time")))


def checked_time(time: float, now: float) -> float:
    time = number("time", time)
    if time < now * (1 - 1e-9):  # a clock that adds up steps may be ahead by rounding
        raise InputError(f"time is {time:g}, which has passed. Give {now:g} or later.")
    return time
