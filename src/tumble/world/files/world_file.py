"""The file of a world: the engine's records as arrays, and the roster as JSON."""

import json
from typing import Any

import numpy as np

from tumble._archive.container import Document, read_archive, require, write_archive
from tumble._archive.values import columns, fill_columns
from tumble._checks import POSITIVE, number, show
from tumble._engine.types.state import State
from tumble._files import FilePath
from tumble.errors import InputError
from tumble.world.files.codec import CODEC
from tumble.world.files.sand_file import check_grains, decode_catalog, encode_catalog
from tumble.world.files.validation import check_roster, check_storage
from tumble.world.joints.table import JointEntry
from tumble.world.registry import Entry, Roster
from tumble.world.storage import Contents, Storage
from tumble.world.tables import DTYPES, KEPT_FIELDS, KEPT_TABLES, least_capacities

_BODY_LISTS = ("entries", "departing", "departed")
_POOLED = ("figures", "drag", "data")  # a whole group shares these, so each is stored once
_MOST_ROWS = 2**31 - 1


def write_world(path: FilePath, roster: Roster, depth: float, threads: int | None) -> None:
    if roster.fields:
        raise InputError(
            f"This world has the force field {show(roster.fields[0].function)}, and a file holds "
            "no code. Remove it with world.remove and add it again after loading, or use pickle."
        )
    contents, joints = roster.storage.__getstate__(), roster.joints
    tables = {f"state/{name}": contents.record[name] for name in KEPT_FIELDS} | contents.rows
    arrays = {key: column for table in tables.items() for key, column in columns(*table)}
    content = {
        "depth": depth,
        "threads": CODEC.encode(threads),
        "lineage": roster.lineage.root,
        "capacities": contents.capacities,
        "tables": {
            name: {"rows": len(rows), "count": contents.counts[name]}
            for name, rows in contents.rows.items()
        },
        "bodies": _encode_bodies(roster),
        "joints": {
            "entries": [CODEC.encode_fields(entry) for entry in joints.entries.values()],
            "departed": [CODEC.encode_fields(entry) for entry in joints.departed.values()],
            "free_rows": joints.free_rows,
            "created": joints.created,
        },
        "sand": encode_catalog(roster.sand),
        "layers": roster.filters.layers,
        "groups": list(roster.filters.groups.items()),
        "curves": CODEC.encode(list(roster.curves.items())),
    }
    write_archive(path, "world", Document(2, content, arrays))


def read_world(path: FilePath) -> tuple[Roster, float, int | None]:
    """The roster, the depth and the threads."""
    return read_archive(path, "world", _build)


def _build(document: Document) -> tuple[Roster, float, int | None]:
    content, roster = document.content, Roster(_build_storage(document))
    check_storage(roster.storage)
    roster.lineage.root = int(content["lineage"])
    _decode_bodies(roster, content["bodies"])
    table, joints = roster.joints, content["joints"]
    table.refill([CODEC.decode_fields(JointEntry, saved) for saved in joints["entries"]])
    departed = (CODEC.decode_fields(JointEntry, saved) for saved in joints["departed"])
    table.departed = {entry.serial: entry for entry in departed}
    table.free_rows, table.created = list(joints["free_rows"]), int(joints["created"])
    roster.filters.layers = {name: int(bit) for name, bit in content["layers"].items()}
    roster.filters.groups = {name: int(team) for name, team in content["groups"]}
    roster.curves = dict(CODEC.decode(content["curves"]))
    roster.retire_departed()
    roster.sand = decode_catalog(content.get("sand", {}))
    check_roster(roster)
    check_grains(roster)
    threads = content["threads"]
    require(threads is None or (type(threads) is int and threads >= 1), "threads is garbled")
    return roster, number("depth", content["depth"], POSITIVE), threads


def _build_storage(document: Document) -> Storage:
    record, capacities = np.zeros(1, State.dtype), least_capacities()
    for name in KEPT_FIELDS:
        fill_columns(f"state/{name}", record[name], document.arrays)
    for name, least in capacities.items():
        capacities[name] = max(least, int(document.content["capacities"].get(name, 0)))
        require(capacities[name] <= _MOST_ROWS, f"the room for {name} is {capacities[name]}")
    rows, counts = {}, {}
    for name, (family, share) in KEPT_TABLES.items():
        size = document.content["tables"].get(name, {"rows": 0, "count": 0})
        fits = 0 <= size["count"] <= size["rows"] <= share * capacities[family]
        require(fits, f"{name} does not fit its table")
        rows[name], counts[name] = np.zeros(size["rows"], DTYPES[name]), int(size["count"])
        fill_columns(name, rows[name], document.arrays)
    return Storage.holding(Contents(record, rows, counts, capacities))


def _encode_bodies(roster: Roster) -> dict[str, Any]:
    pools: dict[str, list[Any]] = {name: [] for name in _POOLED}
    places: dict[tuple[str, int], int] = {}

    def place(entry: Entry, name: str, present: bool) -> int:
        value = getattr(entry, name)
        if (name, id(value)) not in places:
            places[name, id(value)] = len(pools[name])
            pools[name].append(
                _plain_data(entry, present) if name == "data" else CODEC.encode(value)
            )
        return places[name, id(value)]

    lists = {
        listed: [
            CODEC.encode_fields(entry, leave_out=_POOLED)
            | {name: place(entry, name, listed == "entries") for name in _POOLED}
            | {"key": key}
            for key, entry in getattr(roster, listed).items()
        ]
        for listed in _BODY_LISTS
    }
    return {**lists, **pools, "created": roster.created}


def _decode_bodies(roster: Roster, saved: dict[str, Any]) -> None:
    pools = {name: saved[name] if name == "data" else CODEC.decode(saved[name]) for name in _POOLED}
    for listed in _BODY_LISTS:
        for body in saved[listed]:
            pooled = {name: pool[body[name]] for name, pool in pools.items()}
            getattr(roster, listed)[body["key"]] = CODEC.decode_fields(Entry, body, **pooled)
    roster.named = {entry.name: slot for slot, entry in roster.entries.items() if entry.name}
    roster.created = int(saved["created"])


def _plain_data(entry: Entry, present: bool) -> Any:
    """JSON would quietly turn a tuple into a list, and a number that is a key into text."""
    try:
        if json.loads(json.dumps(entry.data, allow_nan=False)) == entry.data:
            return entry.data
    except (TypeError, ValueError, RecursionError):
        pass
    if not present:  # a body that has gone should not stand in the way
        return None
    raise InputError(
        f"The data of {entry.label!r} is {show(entry.data)}, which JSON cannot hold as it is. "
        "Use only text, finite numbers, booleans, None, lists and dicts with text keys, "
        "or use pickle."
    )
