"""Chooses the bodies that the engine follows between a run's rows, and collects what it kept."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._engine.types.data import NONE, STATIC
from tumble._engine.types.events import Event, Followed
from tumble._machine import spare_memory
from tumble.recording.events import EVENT, NOBODY
from tumble.recording.measures import KNOT
from tumble.world.registry import Registry
from tumble.world.storage import DTYPES

FEW = 50
"""Bodies that can move. In a larger world only the named ones are followed."""
_MOST_BYTES = 50e6  # unless the user chose the bodies
_LOGS, _FIRST_ROOM = ("knots", "event_log"), 4096
_NOBODY = np.zeros(1, Followed.dtype)
_NOBODY["kept"], _NOBODY["last"]["time"] = True, math.nan


class Follower:
    def __init__(self, registry: Registry, chosen: set[int] | None) -> None:
        """`chosen` has serial numbers."""
        self._registry, self._storage, self._chosen = registry, registry.storage, chosen
        self._serials: list[int] = []
        self._rows = _NOBODY[:0]
        spare = spare_memory(math.inf) / 3 if chosen else _MOST_BYTES
        sim = self._storage.sim
        sim["most_logged"], sim["followed_until"] = spare // Event.dtype.itemsize, math.inf

    def consider(self, slots: list[int]) -> None:
        """Bodies that are new to the run."""
        storage, entries = self._storage, self._registry.entries
        if self._chosen is None:
            bodies = storage.used("bodies")
            few = np.count_nonzero(bodies["alive"] & (bodies["kind"] != STATIC)) <= FEW
            kinds = storage.columns["kind"]
            slots = [
                one for one in slots if entries[one].name or (few and kinds.item(one) != STATIC)
            ]
        else:
            slots = [slot for slot in slots if entries[slot].serial in self._chosen]
        if storage.sim["followed_until"] < math.inf or not (slots or self._serials):
            return
        serials, new = [entries[slot].serial for slot in slots], _NOBODY.repeat(len(slots))
        new["body"], new["last"]["serial"] = slots, serials
        if self._serials:
            new = np.concatenate([self._rows[~self._rows["gone"]], new], dtype=Followed.dtype)
        else:
            for name in _LOGS:
                storage.attach(name, np.empty(_FIRST_ROOM, DTYPES[name]), 0)
        self._rows = new
        self._serials += serials
        places = np.full(storage.count("bodies"), NONE, np.int32)
        places[new["body"]] = np.arange(len(new))
        storage.attach("followed", new, len(new))
        storage.attach("follower", places, len(places))

    def measures(self, columns: Mapping[int, int], joints: Mapping[int, str]) -> dict[str, Any]:
        """Fields of `Measures`. `columns` and `joints` go by serial number."""
        knots, events = self._storage.used("knots"), self._storage.used("event_log")
        until = float(self._storage.sim["followed_until"])
        found: dict[str, Any] = {"followed": tuple(map(columns.get, self._serials))}
        if until < math.inf:
            return found | {"followed_until": until}
        serials = np.fromiter(columns, np.int64)
        found["knots"] = _knots(knots, serials)
        if len(events):
            events = events[np.argsort(events["time"], kind="stable")]  # zones take turns
            broken = events["joint"][events["joint"] != 0].tolist()
            found |= {"events": _events(events, serials), "broken": tuple(map(joints.get, broken))}
        return found

    def close(self) -> None:
        if self._serials:
            self._storage.set_count("followed", 0)
            for name in _LOGS:
                self._storage.attach(name, np.empty(1, DTYPES[name]), 0)


def _knots(logged: NDArray[Any], serials: NDArray[Any]) -> NDArray[Any]:
    """`serials` are those of the subjects, which rise."""
    knots = np.empty(len(logged), KNOT)
    knots["subject"], knots["time"] = serials.searchsorted(logged["serial"]), logged["time"]
    knots["state"][:, :3], knots["state"][:, 3:] = logged["pose"][:, :3], logged["rate"][:, :3]
    return knots


def _events(logged: NDArray[Any], serials: NDArray[Any]) -> NDArray[Any]:
    events = np.empty(len(logged), EVENT)
    for name in "kind", "sensor", "part_a", "part_b", "time", "point", "normal", "speed", "impulse":
        events[name] = logged[name]
    for end in "ab":
        wanted = logged[f"serial_{end}"]
        index = serials.searchsorted(wanted)
        events[end] = np.where(serials.take(index, mode="clip") == wanted, index, NOBODY)
    breaks = logged["joint"] != 0
    events["joint"] = np.where(breaks, breaks.cumsum() - 1, NOBODY)
    return events
