"""Sand's share of both files: a world's catalog, and a recording's grains."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tumble._checks import FRACTION, LENGTH, NOT_NEGATIVE, number, whole_number
from tumble._engine.sand.rows import TILES, WALL
from tumble.air.drag import Drag
from tumble.world.roster import Roster
from tumble.world.sand.catalog import LISTS, Catalog
from tumble.world.sand.devices import checked_rate
from tumble.world.sand.grains import LEAST_CAPACITY
from tumble.world.sand.options import MODEST, checked_point, checked_region
from tumble.world.sand.record import GRAIN, SandRecord
from tumble.world.saving.archive import require
from tumble.world.saving.migrations import Document
from tumble.world.saving.values import columns, decode_fields, encode_fields, fill_columns


def encode_catalog(catalog: Catalog) -> dict[str, Any]:
    lists = {
        name: [[key, encode_fields(entry)] for key, entry in getattr(catalog, name).items()]
        for name in LISTS
    }
    return lists | encode_fields(catalog, leave_out=LISTS)


def decode_catalog(saved: dict[str, Any]) -> Catalog:
    lists = {
        name: {int(key): decode_fields(kind, entry) for key, entry in saved.get(name, ())}
        for name, kind in LISTS.items()
    }
    catalog: Catalog = decode_fields(Catalog, saved, **lists)
    _check_catalog(catalog)
    return catalog


def check_grains(roster: Roster) -> None:
    """What the kernels take on trust."""
    storage, catalog = roster.storage, roster.sand
    grains, (left, right) = storage.used("grains"), storage.state["wrap"]
    require(left == right == 0 or 0 < right - left < np.inf, "wrap_x is garbled")
    require(storage.count("tiles") in (0, TILES), "tiles is garbled")
    if not len(grains):
        return
    roomy = storage.count("tiles") and len(storage.tables["grains"]) >= LEAST_CAPACITY
    require(roomy, "the sand has no room")
    serials = np.concatenate([[0], grains["serial"], [catalog.grains_made + 1]])
    require((np.diff(serials) > 0).all() and serials[-1] <= WALL, "grains/serial is garbled")
    numbers = [sand.number for sand in catalog.sands.values()]
    require(np.isin(grains["sand"], numbers).all(), "a grain has lost its sand")
    for field in ("radius", "mass"):
        require((np.isfinite(grains[field]) & (grains[field] > 0)).all(), f"a {field} is garbled")


def add_sand_records(document: Document, records: Sequence[SandRecord]) -> None:
    document.content["sands"] = [encode_fields(one, leave_out=["rows"]) for one in records]
    for index, record in enumerate(records):
        document.arrays[f"sands/{index}/counts"] = record.counts
        document.arrays.update(columns(f"sands/{index}", np.concatenate(record.rows)))


def read_sand_records(document: Document) -> list[SandRecord]:
    records = []
    for index, saved in enumerate(document.content.get("sands", ())):
        counts = document.arrays[f"sands/{index}/counts"]
        sound = counts.shape == document.arrays["time"].shape and (counts >= 0).all()
        sound &= counts.sum() == len(document.arrays[f"sands/{index}/serial"])
        require(sound and isinstance(saved["label"], str), "a sand is garbled")
        grains = np.empty(counts.sum(), GRAIN)
        fill_columns(f"sands/{index}", grains, document.arrays)
        rows = tuple(np.split(grains, counts.cumsum()[:-1]))
        records.append(decode_fields(SandRecord, saved, rows=rows))
    return records


def _check_catalog(catalog: Catalog) -> None:
    whole_number("grains_made", catalog.grains_made)
    for sand in catalog.sands.values():
        material = sand.material
        sound = whole_number("number", sand.number) <= catalog.sands_made
        sound &= isinstance(material.drag, Drag | None) and isinstance(sand.name, str | None)
        require(sound, "a sand is garbled")
        number("spread", material.spread, FRACTION)
        for name in ("radius", "density"):
            number(name, getattr(material, name), LENGTH)
        for name in ("friction", "rolling", "depth"):
            number(name, getattr(material, name), NOT_NEGATIVE)
    for emitter in catalog.emitters.values():
        require(emitter.sand in catalog.sands, "an emitter has lost its sand")
        checked_point("position", emitter.position)
        checked_point("velocity", emitter.velocity)
        checked_rate(emitter.rate)
        number("width", emitter.width, LENGTH)
        number("owed", emitter.owed, MODEST)
        for name in ("seed", "emitted", "missed"):
            whole_number(name, getattr(emitter, name))
        whole_number("limit", emitter.limit or 0)
    for drain in catalog.drains.values():
        checked_region(drain.region)
    for repeller in catalog.repellers.values():
        checked_point("position", repeller.position)
        number("radius", repeller.radius, LENGTH)
        number("acceleration", repeller.acceleration, MODEST)
    for kick in catalog.kicks.values():
        checked_point("position", kick.position)
        number("radius", kick.radius, LENGTH)
        number("speed", kick.speed, MODEST)
        number("time", kick.time)
