"""Which worlds are copies of one another, and which of them made a body or a joint."""

import secrets
from typing import Any, TypeVar
from weakref import WeakSet

Listed = TypeVar("Listed")
Identity = tuple[int, int]
"""A branch and a serial number. Twins count on from the same serial, so that is not enough."""


def unique_number() -> int:
    """Not from a seeded generator, which would repeat itself. It never reaches the physics."""
    return secrets.randbits(63)


class WorldId:
    """A world and all its copies share a `root`, and each is a `branch` of its own."""

    def __init__(self) -> None:
        self.root, self.branch = unique_number(), unique_number()

    def __getstate__(self) -> dict[str, int]:
        return {"root": self.root}

    def __setstate__(self, state: dict[str, int]) -> None:
        self.root, self.branch = state["root"], unique_number()


class Retired(WeakSet[Listed]):
    """Entries that have gone, while a handle remains that a restore may bring back to life."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)
