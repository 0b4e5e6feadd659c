"""Impulses that wait for their time."""

import heapq
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from tumble._checks import Point, number
from tumble.errors import InputError


class Impulse(NamedTuple):
    time: float
    slot: int
    impulse: Point
    at: Point | None
    """In the body's frame. None is its centre of mass, wherever that comes to lie."""


class Agenda:
    """Impulses by their time, and those of one time in the order that they were given."""

    def __init__(self, impulses: Iterable[Impulse] = ()) -> None:
        self._heap: list[tuple[float, int, Impulse]] = []
        self._added = 0
        self.extend(impulses)

    def __len__(self) -> int:
        return len(self._heap)

    def __iter__(self) -> Iterator[Impulse]:
        return (due for _, _, due in sorted(self._heap))

    @property
    def first(self) -> Impulse:
        return self._heap[0][2]

    def extend(self, impulses: Iterable[Impulse]) -> None:
        for due in impulses:
            self._added += 1
            heapq.heappush(self._heap, (due.time, self._added, due))

    def drop_first(self) -> None:
        heapq.heappop(self._heap)

    def keep_only(self, slots: Container[int]) -> None:
        kept = [item for item in self._heap if item[2].slot in slots]
        heapq.heapify(kept)
        self._heap = kept

    def copy(self) -> "Agenda":
        twin = Agenda()
        twin._heap, twin._added = self._heap.copy(), self._added
        return twin


def checked_time(time: float, now: float) -> float:
    time = number("time", time)
    if time < now * (1 - 1e-9):  # a clock that adds up steps may be ahead by rounding
        raise InputError(f"time is {time:g}, which has passed. Give {now:g} or later.")
    return time
