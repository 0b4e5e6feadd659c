"""Kicks and repellers. Both fade to nothing at their radius, so that they cut no edge."""

import numpy as np

from tumble._checks import Floats, Point
from tumble.world.sand.catalog import KickEntry, RepellerEntry
from tumble.world.sand.grains import set_grains
from tumble.world.storage import Indices, Storage

_LIFT = 1.5  # above 1, so that even the grains under the foot go up


def kick(storage: Storage, entry: KickEntry) -> None:
    indices, away, strength = _within(storage, entry.position, entry.radius)
    gravity = storage.sim["gravity"]
    heading = _unit(away - _LIFT * _unit(gravity[None]))
    _push(storage, indices, entry.speed * strength * heading)


def repel(storage: Storage, repeller: RepellerEntry, duration: float) -> None:
    indices, away, strength = _within(storage, repeller.position, repeller.radius)
    _push(storage, indices, repeller.acceleration * duration * strength * away)


def _within(storage: Storage, centre: Point, radius: float) -> tuple[Indices, Floats, Floats]:
    offset = storage.used("grains")["position"] - centre
    if width := storage.wrap_width:
        offset[:, 0] -= width * np.rint(offset[:, 0] / width)
    strength = 1 - (offset[:, 0] ** 2 + offset[:, 1] ** 2) / radius**2
    indices = np.flatnonzero(strength > 0)
    return indices, _unit(offset[indices]), strength[indices, None]


def _push(storage: Storage, indices: Indices, gain: Floats) -> None:
    set_grains(storage, indices, "velocity", storage.used("grains")["velocity"][indices] + gain)


def _unit(vectors: Floats) -> Floats:
    length = np.hypot(*vectors.T)[:, None]
    return np.asarray(vectors / np.where(length > 0, length, 1))
